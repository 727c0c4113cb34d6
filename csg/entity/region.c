#include "csg/entity/region.h"

#include "common/sys/file.h"
#include "csg/brush/survey.h"
#include "csg/game/rules.h"
#include "csg/map/projection.h"

enum { WALL_THICKNESS = 16 };

static bool is_textured(const Map *map, const MapBrush *brush, const char *name) {
    for (int i = 0; i < brush->side_count; i++) {
        const char *texture = map->textures.at[brush->sides[i].texture];
        if (!text_alike(path_name(texture), name))
            return false;
    }
    return true;
}

static MapBrush box_brush(Arena *arena, Box box, const MapBrush *like) {
    MapBrush brush = {NEW(arena, MapSide, 6), 6, like->place};
    for (int i = 0; i < 6; i++) {
        const int axis = i / 2, positive = i % 2;
        MapSide *side = &brush.sides[i];
        *side = like->sides[0];
        side->points[0] = side->points[1] = side->points[2] = positive ? box.maxs : box.mins;
        side->points[0].v[(axis + 2 - positive) % 3] += 1;
        side->points[2].v[(axis + 1 + positive) % 3] += 1;
        side->projection = projection_standard(side_direction(side), PLAIN_ALIGNMENT, false);
        side->in_tiles = false;
    }
    return brush;
}

static void add_walls(Arena *arena, MapEntity *world, const MapBrush *region, Box inside) {
    for (int i = 0; i < 6; i++) {
        Box wall = box_padded(inside, WALL_THICKNESS);
        if (i % 2)
            wall.mins.v[i / 2] = inside.maxs.v[i / 2];
        else
            wall.maxs.v[i / 2] = inside.mins.v[i / 2];
        const MapBrush brush = box_brush(arena, wall, region);
        ARRAY_PUSH(arena, &world->brushes, brush);
    }
}

static bool is_dropped(Box thing, Box box, bool within) {
    return within ? box_holds(box, thing.mins) && box_holds(box, thing.maxs)
                  : !box_overlaps(box, thing);
}

static void drop(const Job *job, Map *map, Box box, bool within) {
    int kept_entities = 0;
    for (int e = 0; e < map->entities.count; e++) {
        MapEntity entity = map->entities.at[e];
        const Vec3 origin = origin_of(&entity.keys);
        if (e && !entity.brushes.count && is_dropped((Box){origin, origin}, box, within))
            continue;
        if (!e || rules_merge_class(job->rules, &entity.keys)) {
            int kept = 0;
            for (int b = 0; b < entity.brushes.count; b++)
                if (!is_dropped(map_brush_bounds(job, &entity.brushes.at[b]), box, within))
                    entity.brushes.at[kept++] = entity.brushes.at[b];
            entity.brushes.count = kept;
        }
        map->entities.at[kept_entities++] = entity;
    }
    map->entities.count = kept_entities;
}

void regions_apply(const Job *job, Map *map) {
    MapEntity *world = &map->entities.at[0];
    ARRAY(MapBrush) regions = {0};
    int kept = 0;
    for (int b = 0; b < world->brushes.count; b++) {
        const MapBrush brush = world->brushes.at[b];
        if (is_textured(map, &brush, "region") || is_textured(map, &brush, "antiregion"))
            ARRAY_PUSH(job->arena, &regions, brush);
        else
            world->brushes.at[kept++] = brush;
    }
    world->brushes.count = kept;

    for (int i = 0; i < regions.count; i++) {
        const MapBrush *region = &regions.at[i];
        const Box box = map_brush_bounds(job, region);
        const bool anti = is_textured(map, region, "antiregion");
        if (box_is_empty(box))
            continue;
        log_notice(job->log, region->place, "what lies %s this region brush is left out",
                   anti ? "within" : "outside");
        drop(job, map, box, anti);
        if (anti)
            ARRAY_PUSH(job->arena, &world->brushes, box_brush(job->arena, box, region));
        else
            add_walls(job->arena, world, region, box);
    }
}
