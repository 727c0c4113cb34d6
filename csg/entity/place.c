#include "csg/entity/place.h"

#include "csg/entity/keys.h"
#include "csg/game/rules.h"
#include "csg/map/transform.h"

static void scale_entity(const Job *job, MapEntity *entity) {
    const double scale = job->settings->scale;
    const Transform transform = transform_about(vec3(0, 0, 0), scale, vec3(0, 0, 0));
    transform_brushes(&transform, entity);
    if (entity_has(&entity->keys, "origin")) {
        const Vec3 origin = vec3_scale(origin_of(&entity->keys), scale);
        set_vector(job->arena, &entity->keys, "origin",
                   job->rules->whole_origins ? rounded(origin) : origin);
    }
}

Vec3 entity_pivot(const Job *job, const MapEntity *entity) {
    const bool pivots = entity->pivots && entity->has_model &&
                        !entity_is(&entity->keys, "worldspawn") &&
                        !rules_merge_class(job->rules, &entity->keys);
    return pivots ? origin_of(&entity->keys) : vec3(0, 0, 0);
}

static void make_relative(const Job *job, MapEntity *entity) {
    const Vec3 pivot = entity_pivot(job, entity);
    if (vec3_equal(pivot, vec3(0, 0, 0)))
        return;
    Transform transform = transform_about(vec3(0, 0, 0), 1, vec3_neg(pivot));
    transform.slides_textures = job->settings->unlocked_rotation;
    transform_brushes(&transform, entity);
}

void entities_place(const Job *job, Map *map) {
    for (int i = 0; i < map->entities.count; i++)
        job->rules->place(job, map, &map->entities.at[i]);
    for (int i = 0; i < map->entities.count; i++) {
        if (job->settings->scale != 1)
            scale_entity(job, &map->entities.at[i]);
        make_relative(job, &map->entities.at[i]);
    }
}
