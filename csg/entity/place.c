#include "csg/entity/place.h"

#include "csg/brush/shape.h"
#include "csg/game/rules.h"
#include "csg/map/transform.h"

void set_vector(Arena *arena, Entity *keys, const char *key, Vec3 vector) {
    // Six decimals at most, since the engines read no exponents.
    Buffer text = {.arena = arena};
    for (int i = 0; i < 3; i++) {
        char *number = text_print(arena, "%.6f",
                                  round(clamp_double(vector.v[i], -1e9, 1e9) * 1e6) / 1e6 + 0.0);
        size_t length = bytes_of_text(number).size;
        while (number[length - 1] == '0')
            length--;
        buffer_print(&text, "%s%.*s", i ? " " : "", (int)length - (number[length - 1] == '.'),
                     number);
    }
    entity_set(arena, keys, key, buffer_text(&text));
}

static Vec3 rounded(Vec3 point) {
    return vec3(round(point.x), round(point.y), round(point.z));
}

void set_given_bounds(Arena *arena, Entity *keys, Box box) {
    const Vec3 mins = rounded(box.mins), maxs = rounded(box.maxs);
    entity_set(
        arena, keys, "zhlt_minsmaxs",
        text_print(arena, "%.0f %.0f %.0f %.0f %.0f %.0f", VEC3_PARTS(mins), VEC3_PARTS(maxs)));
}

static void apply_origin_brush(const Job *job, MapEntity *entity, Place place, Box box) {
    entity->pivots = true;
    if (entity_has(&entity->keys, "origin")) {
        log_problem(job->log, job->flaw, place,
                    "the entity has an origin already; remove this origin brush, the other one, or "
                    "the origin key");
        return;
    }
    const Vec3 centre = box_centre(box);
    set_vector(job->arena, &entity->keys, "origin",
               job->rules->whole_origins ? vec3(trunc(centre.x), trunc(centre.y), trunc(centre.z))
                                         : centre);
}

static void apply_tool_brush(const Job *job, MapEntity *entity, const MapBrush *brush, int matter,
                             bool in_world) {
    const Box box = map_brush_bounds(job, brush);
    if (in_world)
        log_problem(job->log, job->flaw, brush->place,
                    "this %s brush is part of the world; tie it to the entity that it is "
                    "meant for, or delete it",
                    matter == MATTER_ORIGIN ? "origin" : "bounding box");
    else if (box_is_empty(box))
        log_problem(job->log, job->flaw, brush->place,
                    "the brush encloses nothing; delete it and draw it again");
    else if (matter == MATTER_ORIGIN)
        apply_origin_brush(job, entity, brush->place, box);
    else if (entity_has(&entity->keys, "zhlt_minsmaxs"))
        log_problem(job->log, job->flaw, brush->place,
                    "the entity has a bounding box already; remove one of them");
    else
        set_given_bounds(job->arena, &entity->keys, box);
}

void tool_brushes_apply(const Job *job, Map *map, const TextureRule *textures) {
    for (int e = 0; e < map->entities.count; e++) {
        MapEntity *entity = &map->entities.at[e];
        int kept = 0;
        for (int b = 0; b < entity->brushes.count; b++) {
            const MapBrush brush = entity->brushes.at[b];
            const Nature nature = brush_nature(textures, &brush);
            if (nature.dissenter >= 0)
                log_problem(job->log, job->flaw, side_place(&brush, nature.dissenter),
                            "the brush has mixed contents: face %d is %s, but face %d is "
                            "%s; give all its faces textures of one kind",
                            nature.decider, textures[brush.sides[nature.decider].texture].name,
                            nature.dissenter, textures[brush.sides[nature.dissenter].texture].name);
            if (nature.matter == MATTER_ORIGIN || nature.matter == MATTER_BOUNDS)
                apply_tool_brush(job, entity, &brush, nature.matter, e == 0);
            else
                entity->brushes.at[kept++] = brush;
        }
        entity->brushes.count = kept;
    }
}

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
