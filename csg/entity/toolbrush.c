#include "csg/entity/toolbrush.h"

#include "csg/brush/survey.h"
#include "csg/entity/keys.h"
#include "csg/game/rules.h"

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

// A layer or group is part of the world, which has no origin. zhlt_transform may scale about one.
static void warn_if_merged(const Job *job, const Entity *keys, Place place) {
    if (rules_merge_class(job->rules, keys) && !entity_has(keys, "zhlt_transform"))
        log_warning(job->log, place,
                    "this brush does nothing in a %s, which joins the world; tie it to the entity "
                    "that it is meant for, or delete it",
                    entity_class(keys));
}

static void apply_tool_brush(const Job *job, MapEntity *entity, const MapBrush *brush, int matter,
                             bool in_world) {
    const Box box = map_brush_bounds(job, brush);
    warn_if_merged(job, &entity->keys, brush->place);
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

static void report_mixed(const Job *job, const TextureRule *textures, const MapBrush *brush,
                         Nature nature) {
    log_problem(job->log, job->flaw, side_place(brush, nature.dissenter),
                "the brush has mixed contents: face %d is %s, but face %d is %s; give all its "
                "faces textures of one kind",
                nature.decider, textures[brush->sides[nature.decider].texture].name,
                nature.dissenter, textures[brush->sides[nature.dissenter].texture].name);
}

void tool_brushes_apply(const Job *job, Map *map, const TextureRule *textures) {
    for (int e = 0; e < map->entities.count; e++) {
        MapEntity *entity = &map->entities.at[e];
        int kept = 0;
        for (int b = 0; b < entity->brushes.count; b++) {
            const MapBrush brush = entity->brushes.at[b];
            const Nature nature = brush_nature(textures, &brush);
            if (nature.dissenter >= 0)
                report_mixed(job, textures, &brush, nature);
            if (nature.matter == MATTER_ORIGIN || nature.matter == MATTER_BOUNDS)
                apply_tool_brush(job, entity, &brush, nature.matter, e == 0);
            else
                entity->brushes.at[kept++] = brush;
        }
        entity->brushes.count = kept;
    }
}
