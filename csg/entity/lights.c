#include "csg/entity/lights.h"

#include "csg/entity/keys.h"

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
    rewrite_suns(job, entities);
    for (int i = 1; i < entities->count; i++)
        convert_class(job, &entities->at[i]);
    if (!job->settings->keep_light_names)
        drop_repeated_names(job, entities);
}
