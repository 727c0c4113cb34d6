// Where players can stand in a map, and which of its entities a server could send them.
#include "vis/report/report.h"

// The server sends only what has a model. The game's code gives one to these classes, and a
// "model" key to others.
static const char *const modelled_classes[] = {
    "monster_",      "item_",       "weapon_",     "ammo_",       "armoury_",  "hostage_",
    "xen_",          "cycler",      "world_items", "env_beam",    "env_laser", "misc_explobox",
    "misc_fireball", "light_torch", "light_flame", "light_globe", NULL};
static const char *const passable_classes[] = {"func_illusionary", "func_water", NULL};

// The game decides a point entity's size; most items and monsters are about a player's width.
#define POINT_ENTITY_RADIUS 16

double eye_above_floor(const Game *game) {
    return game->eye_height - game->hulls[PLAYER_HULL].mins.z;
}

// A player's box may rest above the floor at its middle: on a slope, the next stair or a clip
// brush. With `use_hull` off, room for the eye is enough.
static bool stand_at(const Bsp *bsp, const Game *game, Vec3 floor, bool use_hull,
                     Viewpoint *viewpoint) {
    // A unit clear of the floor, of a low step, of the highest (18), and of a corner on a slope.
    static const double lifts[] = {1, 9, 19, 33};
    for (int i = 0; i < COUNT_OF(lifts); i++) {
        // Whole numbers, so that the coordinates as printed lead back to the same leaf.
        const Vec3 eye = vec3(floor.x, floor.y, round(floor.z + lifts[i] + eye_above_floor(game)));
        const Vec3 origin = vec3(eye.x, eye.y, eye.z - game->eye_height);
        if (use_hull && bsp_contents_at(bsp, 0, PLAYER_HULL, origin) == CONTENTS_SOLID)
            continue;
        *viewpoint = (Viewpoint){floor, eye, bsp_leaf_at(bsp, 0, eye), viewpoint->polygon};
        const int contents = bsp->leaves.at[viewpoint->leaf].contents;
        return viewpoint->leaf && !contents_are_opaque(contents) && contents != CONTENTS_LAVA;
    }
    return false;
}

static bool bears_weight(const PlayArea *area, const Bsp *bsp, const Polygon *polygon) {
    const SceneryFace *placed = &area->scenery.faces.at[polygon->tag];
    const char *texture = bsp_face_texture(bsp, &bsp->faces.at[placed->face])->name;
    return plane_is_floor(polygon->plane) && !game_texture_is_sky(texture) &&
           !game_texture_is_liquid(area->game, texture) &&
           (placed->entity < 0 ||
            !entity_class_starts(&area->entities.at[placed->entity], passable_classes));
}

static Viewpoints sample_floors(Arena *arena, const PlayArea *area, const Bsp *bsp, bool use_hull) {
    Viewpoints viewpoints = {0};
    Points points = {0};
    for (int i = 0; i < area->scenery.polygons.count; i++) {
        const Polygon *polygon = &area->scenery.polygons.at[i];
        points.count = 0;
        if (bears_weight(area, bsp, polygon))
            sample_from_above(arena, polygon, area->spacing, &points);
        Viewpoint viewpoint = {.polygon = i};
        for (int k = 0; k < points.count; k++)
            if (stand_at(bsp, area->game, points.at[k], use_hull, &viewpoint))
                ARRAY_PUSH(arena, &viewpoints, viewpoint);
    }
    return viewpoints;
}

// Empty for one that is never sent.
static Box point_entity_box(const Entity *entity) {
    const bool is_sent =
        entity_class_starts(entity, modelled_classes) || entity_has(entity, "model");
    if (!is_sent || !entity_has(entity, "origin") || entity_model(entity) >= 0)
        return box_empty();
    const Vec3 origin = entity_origin(entity);
    return box_padded((Box){origin, origin}, POINT_ENTITY_RADIUS);
}

static SentEntities find_sent(Arena *arena, const PlayArea *area, const Bsp *bsp) {
    Box *boxes = NEW(arena, Box, area->entities.count);
    for (int i = 0; i < area->entities.count; i++)
        boxes[i] = point_entity_box(&area->entities.at[i]);
    for (int i = 0; i < area->scenery.faces.count; i++) {
        const int entity = area->scenery.faces.at[i].entity;
        if (entity >= 0) // the engines pad a model's box by 1
            boxes[entity] = box_union(
                boxes[entity], box_padded(winding_bounds(area->scenery.polygons.at[i].winding), 1));
    }

    SentEntities sent = {0};
    for (int i = 0; i < area->entities.count; i++)
        if (!box_is_empty(boxes[i])) {
            const SentEntity entity = {i, boxes[i], bsp_leaves_in_box(arena, bsp, boxes[i])};
            ARRAY_PUSH(arena, &sent, entity);
        }
    return sent;
}

PlayArea play_area_find(Arena *arena, Log *log, const CompiledMap *map) {
    const Bsp *bsp = &map->bsp;
    PlayArea area = {map->target.game, map->entities,
                     scenery_of_bsp(arena, log, bsp, &map->entities)};
    area.spacing = floor_spacing(area.scenery.polygons);
    area.viewpoints = sample_floors(arena, &area, bsp, true);
    const bool has_hull = area.viewpoints.count > 0;
    if (!has_hull)
        area.viewpoints = sample_floors(arena, &area, bsp, false);
    area.sent = find_sent(arena, &area, bsp);

    const bool knows_reach = has_hull && mark_reachable(map, &area);
    if (area.viewpoints.count && !knows_reach)
        log_notice(log, place_in(map->path, 0),
                   "where players can go cannot be told from the map's starts and hulls, so every "
                   "floor counts");
    for (int i = 0; i < area.viewpoints.count; i++) {
        area.viewpoints.at[i].reachable |= !knows_reach;
        if (area.viewpoints.at[i].reachable)
            ARRAY_PUSH(arena, &area.reached, area.viewpoints.at[i]);
    }
    return area;
}

PlayArea play_area_in(Arena *arena, const PlayArea *area, const Bsp *bsp) {
    PlayArea moved = *area;
    moved.reached.at = COPY(arena, Viewpoint, area->reached.at, area->reached.count);
    for (int i = 0; i < moved.reached.count; i++)
        moved.reached.at[i].leaf = bsp_leaf_at(bsp, 0, moved.reached.at[i].eye);
    moved.viewpoints = moved.reached;
    moved.sent = find_sent(arena, area, bsp);
    return moved;
}
