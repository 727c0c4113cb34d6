// Makes the entities what the entity lump will hold: numbers and text that the engines can read,
// and a style for each name of a switched light.
#include "csg/csg.h"

#include <string.h>

// Up to six decimals, and never an exponent.
static const char *number_text(Arena *arena, double value) {
    char *text = text_print(arena, "%.6f", round(clamp_double(value, -1e9, 1e9) * 1e6) / 1e6 + 0.0);
    size_t length = strlen(text);
    while (text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
    return text;
}

void set_vector(Arena *arena, Entity *keys, const char *key, Vec3 vector) {
    entity_set(arena, keys, key,
               text_print(arena, "%s %s %s", number_text(arena, vector.x),
                          number_text(arena, vector.y), number_text(arena, vector.z)));
}

void set_given_bounds(Arena *arena, Entity *keys, Box box) {
    const Vec3 mins = rounded(box.mins), maxs = rounded(box.maxs);
    entity_set(
        arena, keys, "zhlt_minsmaxs",
        text_print(arena, "%.0f %.0f %.0f %.0f %.0f %.0f", VEC3_PARTS(mins), VEC3_PARTS(maxs)));
}

// What "style" means on a brush entity, for the light of its textures.
enum { STYLE_OWN = -1, STYLE_OWN_INVERTED = -2, STYLE_BY_NAME = -3 };

// An empty name takes a style of its own each time.
static int find_style(Arena *arena, NameTable *styles, const char *name) {
    return FIRST_SWITCHED_STYLE +
           (*name ? name_table_find(arena, styles, name) : ARRAY_PUSH(arena, &styles->names, name));
}

static const char *switch_name(const Entity *entity) {
    const char *other = entity_value(entity, "zhlt_usestyle");
    return !*other ? entity_value(entity, "targetname") : text_alike(other, "null") ? "" : other;
}

static void set_style(Arena *arena, Entity *entity, int style) {
    entity_set(arena, entity, "style", text_print(arena, "%d", style));
}

static void assign_style(Arena *arena, NameTable *styles, Entity *entity) {
    const bool is_light = text_starts_alike(entity_class(entity), "light");
    const int asked = is_light ? STYLE_BY_NAME : entity_int(NULL, entity, "style", 0);
    const char *name = switch_name(entity);
    if (asked == STYLE_OWN || asked == STYLE_OWN_INVERTED)
        set_style(arena, entity, find_style(arena, styles, "") * (asked == STYLE_OWN ? 1 : -1));
    else if (asked && *name)
        set_style(arena, entity, find_style(arena, styles, name));
    else if (asked == STYLE_BY_NAME && !is_light)
        set_style(arena, entity, 0);
}

void styles_assign(const CsgJob *job, CsgScene *scene) {
    const Entities *entities = &scene->entities;
    NameTable styles = {0};
    for (int i = 1; i < entities->count; i++)
        assign_style(job->arena, &styles, &entities->at[i]);
    scene->switched_styles = styles.names;
}

void styles_count(const CsgJob *job, CsgScene *scene) {
    const Entities *entities = &scene->entities;
    NameTable styles = {0};
    for (int i = 1; i < entities->count; i++) {
        const Entity *light = &entities->at[i];
        if (text_starts(entity_class(light), "light") && entity_has(light, "targetname"))
            find_style(job->arena, &styles, entity_value(light, "targetname"));
    }
    // With either key the map chooses its own range of styles, which rad checks.
    if (!entity_has(&entities->at[0], "_compilerstyle_start") &&
        !entity_has(&entities->at[0], "_compilerstyle_max"))
        scene->switched_styles = styles.names;
}

enum { LONGEST_TOKEN = 1023 }; // the engines' parser has a buffer of 1024 bytes

static const char *make_token_safe(const CsgJob *job, Place place, const char *key,
                                   const char *token) {
    if (strlen(token) > LONGEST_TOKEN) {
        log_warning(job->log, place,
                    "\"%.64s\" would crash the engine, and is cut to %d bytes; shorten it", key,
                    LONGEST_TOKEN);
        token = text_copy_n(job->arena, token, LONGEST_TOKEN);
    }
    if (*token == '}') {
        log_warning(job->log, place,
                    "the engine would end the entity at the } that starts \"%.64s\", so it "
                    "becomes ); remove it",
                    key);
        token = text_print(job->arena, ")%s", token + 1);
    }
    if (strchr(token, '"'))
        log_warning(job->log, place,
                    "the engine cannot read a quote within \"%.64s\", so it becomes an apostrophe; "
                    "write one",
                    key);
    return token;
}

// An editor's list of whole paths is often too long for the engine, but it never gets there.
static bool is_rewritten(const CsgJob *job, const Entity *entity, const char *key) {
    return !job->rules->embeds_textures && text_equal(key, "wad") &&
           entity_is(entity, "worldspawn");
}

static void clean_pairs(const CsgJob *job, Entity *entity) {
    int kept = 0;
    for (int i = 0; i < entity->pairs.count; i++) {
        KeyValue pair = entity->pairs.at[i];
        if (!*pair.key || text_starts(pair.key, "_tb_"))
            continue;
        Place place = entity->place;
        place.line = pair.line ? pair.line : place.line;
        if (!is_rewritten(job, entity, pair.key))
            pair.value = make_token_safe(job, place, pair.key, pair.value);
        pair.key = make_token_safe(job, place, pair.key, pair.key);
        entity->pairs.at[kept++] = pair;
    }
    entity->pairs.count = kept;
}

// Rewriting may move other entities past those that own models, but keeps these in order.
static void find_owners(CsgScene *scene, const Place *places) {
    for (int i = 1, next = 1; i < scene->entities.count && next < scene->models.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (entity->place.entity == places[next].entity && entity->place.file == places[next].file)
            scene->models.at[next++].entity = i;
    }
}

static void check_entity(const CsgJob *job, const CsgScene *scene, const Entity *entity) {
    if (!entity_has(entity, "classname"))
        log_warning(job->log, entity->place,
                    "the entity has no classname, so the game drops it; give it one or delete it");
    // A decompiler leaves the number behind when it finds no brushes.
    if (entity_model(entity) >= scene->models.count)
        log_warning(job->log, entity_place(entity, "model"),
                    "the map has no model *%d, which stops the game; give the entity brushes, or "
                    "delete it",
                    entity_model(entity));
}

void entities_finish(const CsgJob *job, CsgScene *scene) {
    Place *places = NEW(job->arena, Place, scene->models.count);
    for (int i = 0; i < scene->models.count; i++)
        places[i] = scene->entities.at[scene->models.at[i].entity].place;
    job->rules->finish_entities(job, scene);
    find_owners(scene, places);
    for (int i = 0; i < scene->entities.count; i++) {
        check_entity(job, scene, &scene->entities.at[i]);
        clean_pairs(job, &scene->entities.at[i]);
    }
}
