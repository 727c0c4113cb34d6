#include "csg/entity/lights.h"

#include "common/game/limits.h"
#include "csg/entity/place.h"

enum { FIRST_SWITCHED_STYLE = 32 };

// What "style" means on a brush entity, for the light of its textures.
enum { STYLE_OWN = -1, STYLE_OWN_INVERTED = -2, STYLE_BY_NAME = -3 };

typedef struct {
    Strings names; // by style; "" where a style has none
    HashTable lookup;
} Styles;

static int find_style(Arena *arena, Styles *styles, const char *name) {
    const uint64_t hash = hash_text_alike(name);
    for (HashProbe p = hash_probe(&styles->lookup, hash); hash_next(&p);)
        if (text_equal(styles->names.at[p.index], name))
            return FIRST_SWITCHED_STYLE + p.index;
    const int index = ARRAY_PUSH(arena, &styles->names, name);
    if (*name)
        hash_insert(arena, &styles->lookup, hash, index);
    return FIRST_SWITCHED_STYLE + index;
}

static const char *switch_name(const Entity *entity) {
    const char *other = entity_value(entity, "zhlt_usestyle");
    return !*other ? entity_value(entity, "targetname") : text_alike(other, "null") ? "" : other;
}

static void set_style(Arena *arena, Entity *entity, int style) {
    entity_set(arena, entity, "style", text_print(arena, "%d", style));
}

static void assign_style(Arena *arena, Styles *styles, Entity *entity) {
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

static void check_styles(const Job *job, const Styles *styles) {
    const int count = styles->names.count;
    if (count)
        limits_check_one(job->run, LIMIT_STYLES, FIRST_SWITCHED_STYLE + count,
                         text_print(job->arena, "%d names of switched lights, the last \"%s\"",
                                    count, styles->names.at[count - 1]));
}

static void assign_styles(const Job *job, Entities *entities) {
    Styles styles = {0};
    for (int i = 1; i < entities->count; i++)
        assign_style(job->arena, &styles, &entities->at[i]);
    check_styles(job, &styles);
}

void lights_count_styles(const Job *job, Entities *entities) {
    Styles styles = {0};
    for (int i = 1; i < entities->count; i++) {
        const Entity *light = &entities->at[i];
        if (text_starts(entity_class(light), "light") && entity_has(light, "targetname"))
            find_style(job->arena, &styles, entity_value(light, "targetname"));
    }
    // With either key the map chooses its own range of styles, which rad checks.
    if (!entity_has(&entities->at[0], "_compilerstyle_start") &&
        !entity_has(&entities->at[0], "_compilerstyle_max"))
        check_styles(job, &styles);
}

// The game lights models from "angles" alone.
static void fold_direction(const Job *job, const Entities *entities, Entity *sun) {
    Vec3 angles = entity_vec3(NULL, sun, "angles", vec3(0, 0, 0));
    const double pitch = entity_number(job->log, sun, "pitch", 0);
    if (pitch != 0)
        angles.x = pitch;
    const Entity *target = entity_has(sun, "target")
                               ? entities_find(entities, "targetname", entity_value(sun, "target"))
                               : NULL;
    const Vec3 way = target ? vec3_sub(origin_of(target), origin_of(sun)) : vec3(0, 0, 0);
    const double length = vec3_length(way), flat = sqrt(way.x * way.x + way.y * way.y);
    if (length > 1e-5 && length < 1e9)
        angles = vec3(atan2_degrees(way.z, flat), flat > 0 ? atan2_degrees(way.y, way.x) : 0, 0);
    set_vector(job->arena, sun, "angles", angles);
    entity_remove(sun, "pitch");
}

// The game keeps the last light_environment that spawns, so info_sunlight goes to the end.
static void rewrite_suns(const Job *job, Entities *entities) {
    for (int i = 1; i < entities->count; i++)
        if (entity_is(&entities->at[i], "light_environment") ||
            entity_is(&entities->at[i], "info_sunlight"))
            fold_direction(job, entities, &entities->at[i]);

    Entities fakes = {0};
    int kept = 0;
    for (int i = 0; i < entities->count; i++) {
        Entity entity = entities->at[i];
        if (entity_is(&entity, "info_sunlight") && entity_model(&entity) < 0) {
            entity_set(job->arena, &entity, "classname", "light_environment");
            entity_set(job->arena, &entity, "_fake", "1");
            ARRAY_PUSH(job->arena, &fakes, entity);
        } else {
            entities->at[kept++] = entity;
        }
    }
    for (int i = 0; i < fakes.count; i++)
        entities->at[kept++] = fakes.at[i];
}

static void convert_class(const Job *job, Entity *entity) {
    const char *old = entity_class(entity);
    const bool is_surface = text_equal(old, "light_surface");
    if (!is_surface && !text_equal(old, "light_shadow") && !text_equal(old, "light_bounce"))
        return;
    const char *new = entity_has(entity, "convertto") ? entity_value(entity, "convertto") : "light";
    if (!is_surface)
        entity_set(job->arena, entity, "convertfrom", old);
    else if (!text_starts(new, "light"))
        log_error(job->log, entity_place(entity, "convertto"),
                  "a light_surface cannot become a %s; give a class that starts with \"light\"",
                  new);
    else if (!entity_has(entity, "_tex")) // no texture has this name, so it lights nothing
        entity_set(job->arena, entity, "_tex", "                ");
    entity_set(job->arena, entity, "classname", new);
    entity_remove(entity, "convertto");
}

// The game removes nameless lights, and one light is enough to switch a style.
static void drop_repeated_names(const Job *job, Entities *entities) {
    HashTable named = {0};
    for (int i = entities->count - 1; i > 0; i--) {
        Entity *light = &entities->at[i];
        const char *name = entity_value(light, "targetname");
        if (!*name || !(entity_is(light, "light") || entity_is(light, "light_spot") ||
                        entity_is(light, "light_environment")))
            continue;
        const int style = entity_int(NULL, light, "style", 0);
        const uint64_t hash = hash_join(hash_text_alike(name), (uint64_t)style);
        bool repeated = false;
        for (HashProbe p = hash_probe(&named, hash); !repeated && hash_next(&p);)
            repeated = text_equal(entity_value(&entities->at[p.index], "targetname"), name) &&
                       entity_int(NULL, &entities->at[p.index], "style", 0) == style;
        if (repeated)
            entity_remove(light, "targetname");
        else
            hash_insert(job->arena, &named, hash, i);
    }
}

void lights_rewrite(const Job *job, Entities *entities) {
    assign_styles(job, entities);
    rewrite_suns(job, entities);
    for (int i = 1; i < entities->count; i++)
        convert_class(job, &entities->at[i]);
    if (!job->settings->keep_light_names)
        drop_repeated_names(job, entities);
}
