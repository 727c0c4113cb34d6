// Gives a light style to each thing that the game can switch on and off. A face has a lightmap for
// each style that reaches it, and the game switches a light by dimming its style.
#include "csg/csg.h"

#include <stdlib.h>

// All that is switched by one name, or one nameless entity that is switched by itself.
typedef struct {
    const char *name;
    const Entity *first;
    const Entity *first_light; // that can start off; null if there is none
    int style;                 // 0 until it has one
} StyleSwitch;

// A key that is to hold a switch's style.
typedef struct {
    Entity *entity;
    const char *key;
    int sign;
    int index; // of the switch
} StyleUse;

typedef struct {
    const CsgJob *job;
    int first_style;
    NameTable names; // by switch
    ARRAY(StyleSwitch) switches;
    ARRAY(StyleUse) uses;
    bool claimed[NO_STYLE]; // by a switch, from the old BSP
} Switchboard;

// The keys that may hold one. The second is Quake's, for a shadow that is switched.
static const char *const style_keys[] = {"style", "switchshadstyle"};

static bool is_light(const Entity *entity) {
    return text_starts_alike(entity_class(entity), "light");
}

static int style_of(const Entity *entity, const char *key) {
    return abs(clamp_int(entity_int(NULL, entity, key, 0), -NO_STYLE, NO_STYLE));
}

static const char *switch_name(const CsgJob *job, const Entity *entity) {
    const char *other = job->rules->rad_gives_styles ? "" : entity_value(entity, "zhlt_usestyle");
    return !*other ? entity_value(entity, "targetname") : text_alike(other, "null") ? "" : other;
}

static bool starts_off(const Entity *light) {
    return entity_int(NULL, light, "spawnflags", 0) & 1;
}

static void check_named_light(const CsgJob *job, StyleSwitch *own, const Entity *light) {
    const int flicker = entity_int(NULL, light, "style", 0);
    if (flicker > 0 && flicker < FIRST_SWITCHED_STYLE)
        log_notice(job->log, entity_place(light, "style"),
                   "this light is switched by the name \"%s\", which takes the place of its style "
                   "%d; remove the one or the other",
                   own->name, flicker);
    if (!entity_has(light, "targetname") ||
        !class_is_among(light, (const char *const[]){"light", "light_spot", "light_fluoro", NULL}))
        return;
    if (!own->first_light)
        own->first_light = light;
    else if (starts_off(own->first_light) != starts_off(light))
        log_warning(job->log, entity_place(light, "spawnflags"),
                    "this light starts %s, but entity %d, which is also switched by \"%s\", does "
                    "not, and the game cannot do both; give them the same spawnflags, or two names",
                    starts_off(light) ? "off" : "on", own->first_light->place.entity, own->name);
}

// An empty name makes a switch of its own each time.
static void request(Switchboard *board, Entity *entity, const char *key, const char *name,
                    int sign) {
    Arena *arena = board->job->arena;
    const int index = *name ? name_table_find(arena, &board->names, name)
                            : ARRAY_PUSH(arena, &board->names.names, name);
    if (index == board->switches.count)
        ARRAY_PUSH(arena, &board->switches, (StyleSwitch){name, entity});
    ARRAY_PUSH(arena, &board->uses, (StyleUse){entity, key, sign, index});
    if (is_light(entity))
        check_named_light(board->job, &board->switches.at[index], entity);
}

static bool is_same_place(const Entity *a, const Entity *b) {
    return entity_model(a) == entity_model(b) && vec3_equal(entity_origin(a), entity_origin(b));
}

// How an entity of the old BSP shows which style was a switch's, from the surest sign down. The
// lump does not tell whether a named brush entity had its name's style or one of its own.
typedef enum { BY_LIGHT_NAME, BY_PLACE, BY_ANY_NAME, STYLE_CLUE_COUNT } StyleClue;

static bool is_clue(const CsgJob *job, StyleClue clue, const StyleSwitch *own, const Entity *old) {
    if (clue == BY_PLACE)
        return !*own->name && is_same_place(own->first, old);
    return *own->name && text_equal(own->name, switch_name(job, old)) &&
           (clue == BY_ANY_NAME || is_light(old));
}

static void recall_style(Switchboard *board, StyleClue clue, StyleSwitch *own) {
    const Entities *old = &board->job->old_entities;
    for (int i = 0; i < old->count && !own->style; i++) {
        if (!is_clue(board->job, clue, own, &old->at[i]))
            continue;
        for (int k = 0; k < COUNT_OF(style_keys) && !own->style; k++) {
            const int style = style_of(&old->at[i], style_keys[k]);
            if (style >= board->first_style && style < NO_STYLE && !board->claimed[style]) {
                own->style = style;
                board->claimed[style] = true;
            }
        }
    }
}

// The lightmaps stay as they are, so each switch gets back the style that it had. No other may take
// a style that is still on some face, though its light is gone.
static void recall_styles(Switchboard *board) {
    const CsgJob *job = board->job;
    for (StyleClue clue = 0; clue < STYLE_CLUE_COUNT; clue++)
        for (int i = 0; i < min_int(board->switches.count, NO_STYLE);
             i++) // more is an error anyway
            recall_style(board, clue, &board->switches.at[i]);
    for (int i = 0; i < job->old_bsp->faces.count; i++)
        for (int slot = 0; slot < MAX_FACE_STYLES; slot++)
            if (job->old_bsp->faces.at[i].styles[slot] < NO_STYLE)
                board->claimed[job->old_bsp->faces.at[i].styles[slot]] = true;
}

static const char *source_text(Arena *arena, const Entity *entity, const char *key) {
    const Vec3 at = entity_origin(entity);
    return text_print(arena, "%d %d " VEC3_FORMAT, style_of(entity, key), entity_model(entity),
                      VEC3_PARTS(at));
}

static void report_unlit(const Switchboard *board) {
    const CsgJob *job = board->job;
    NameTable lit = {0};
    for (int i = 0; i < job->old_entities.count; i++)
        for (int k = 0; k < COUNT_OF(style_keys); k++)
            name_table_find(job->arena, &lit,
                            source_text(job->arena, &job->old_entities.at[i], style_keys[k]));
    const int known = lit.names.count;
    for (int i = 0; i < board->uses.count; i++) {
        const StyleUse *use = &board->uses.at[i];
        if (name_table_find(job->arena, &lit, source_text(job->arena, use->entity, use->key)) >=
            known)
            log_notice(
                job->log, use->entity->place,
                "this switched %s is new, renamed or moved, so the lightmaps lack its light; "
                "run rad",
                entity_class(use->entity));
    }
}

static void hand_out(Switchboard *board, CsgScene *scene) {
    const CsgJob *job = board->job;
    const bool is_lit = job->old_bsp && job->old_bsp->lighting.size;
    if (is_lit)
        recall_styles(board);
    for (int i = 0, next = board->first_style; i < board->switches.count; i++) {
        StyleSwitch *own = &board->switches.at[i];
        while (next < NO_STYLE && board->claimed[next])
            next++;
        if (!own->style)
            own->style = next++;
        scene->style_count = max_int(scene->style_count, own->style + 1);
    }
    scene->switch_names = board->names.names;
    for (int i = 0; i < board->uses.count && (job->old_bsp || !job->rules->rad_gives_styles); i++) {
        const StyleUse *use = &board->uses.at[i];
        entity_set(job->arena, use->entity, use->key,
                   text_print(job->arena, "%d", use->sign * board->switches.at[use->index].style));
    }
    if (is_lit)
        report_unlit(board);
}

void styles_assign_halflife(const CsgJob *job, CsgScene *scene) {
    // What "style" means on a brush entity, for the light of its textures.
    enum { STYLE_OWN = -1, STYLE_OWN_INVERTED = -2, STYLE_BY_NAME = -3 };
    Switchboard board = {job, FIRST_SWITCHED_STYLE};
    for (int i = 1; i < scene->entities.count; i++) {
        Entity *entity = &scene->entities.at[i];
        const int asked = is_light(entity) ? STYLE_BY_NAME : entity_int(NULL, entity, "style", 0);
        const char *name = switch_name(job, entity);
        if (asked == STYLE_OWN || asked == STYLE_OWN_INVERTED)
            request(&board, entity, "style", "", asked == STYLE_OWN ? 1 : -1);
        else if (asked && *name)
            request(&board, entity, "style", name, 1);
        else if (asked == STYLE_BY_NAME && !is_light(entity))
            entity_set(job->arena, entity, "style", "0");
    }
    hand_out(&board, scene);
}

void styles_assign_quake(const CsgJob *job, CsgScene *scene) {
    const Entity *world = &scene->entities.at[0];
    const int first = entity_int(NULL, world, "_compilerstyle_start", FIRST_SWITCHED_STYLE);
    Switchboard board = {job, clamp_int(first, 1, NO_STYLE)};
    for (int i = 1; i < scene->entities.count; i++) {
        Entity *entity = &scene->entities.at[i];
        const char *name = switch_name(job, entity);
        if (is_light(entity) && *name)
            request(&board, entity, "style", name, 1);
        if (entity_int(NULL, entity, "_switchableshadow",
                       entity_int(NULL, entity, "switchableshadow", 0)) == 1)
            request(&board, entity, "switchshadstyle", name, 1);
    }
    hand_out(&board, scene);
    // With either key the map chooses its own range of styles, which rad checks.
    if (entity_has(world, "_compilerstyle_start") || entity_has(world, "_compilerstyle_max"))
        scene->style_count = 0;
}
