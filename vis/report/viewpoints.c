// Where players can stand in a map, and which of its entities a server could send them.
#include "vis/report/report.h"

// The server sends only what has a model. The game's code gives one to these classes, and a
// "model" key to others.
static const char *const modelled_classes[] = {
    "monster_",      "item_",       "weapon_",     "ammo_",       "armoury_",  "hostage_",
    "xen_",          "cycler",      "world_items", "env_beam",    "env_laser", "misc_explobox",
    "misc_fireball", "light_torch", "light_flame", "light_globe", NULL};
static const char *const passable_classes[] = {"func_illusionary", "func_water", NULL};

enum { PLAYER_HULL = 1 };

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
    const Vec3 origin = entity_vec3(NULL, entity, "origin", vec3(0, 0, 0));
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
            const SentEntity entity = {i, box_centre(boxes[i]),
                                       bsp_leaves_in_box(arena, bsp, boxes[i])};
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
    if (!area.viewpoints.count) // as in a map built without hulls
        area.viewpoints = sample_floors(arena, &area, bsp, false);
    area.sent = find_sent(arena, &area, bsp);
    return area;
}

static const double CLIMB = 48; // about what a player jumps

// Much of a roof lies over walls, and over floor too near a wall to stand on.
enum { HANGING_PERCENT = 40 };

// Sets of viewpoints that are joined by walking.
typedef struct {
    Viewpoints viewpoints;
    HashTable columns;
    int *parents, *sizes;
} Islands;

static uint64_t column_hash(double x, double y) {
    return hash_join(hash_u64((uint64_t)(int64_t)x), (uint64_t)(int64_t)y);
}

static bool next_in_column(const Islands *islands, HashProbe *probe, double x, double y) {
    while (hash_next(probe)) {
        const Vec3 floor = islands->viewpoints.at[probe->index].floor;
        if (floor.x == x && floor.y == y)
            return true;
    }
    return false;
}

static int island_of(const Islands *islands, int viewpoint) {
    int *parents = islands->parents;
    while (parents[viewpoint] != viewpoint)
        viewpoint = parents[viewpoint] = parents[parents[viewpoint]];
    return viewpoint;
}

static Islands find_islands(Arena *arena, Viewpoints viewpoints, double spacing) {
    Islands islands = {
        viewpoints, {0}, NEW(arena, int, viewpoints.count), NEW(arena, int, viewpoints.count)};
    for (int i = 0; i < viewpoints.count; i++) {
        islands.parents[i] = i;
        hash_insert(arena, &islands.columns,
                    column_hash(viewpoints.at[i].floor.x, viewpoints.at[i].floor.y), i);
    }
    // Two squares away as well as one, to step over a gap in a grating or a door's sill.
    static const int steps[][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}, {2, 0}, {0, 2}};
    for (int i = 0; i < viewpoints.count; i++)
        for (int k = 0; k < COUNT_OF(steps); k++) {
            const Vec3 floor = viewpoints.at[i].floor;
            const double x = floor.x + steps[k][0] * spacing, y = floor.y + steps[k][1] * spacing;
            for (HashProbe probe = hash_probe(&islands.columns, column_hash(x, y));
                 next_in_column(&islands, &probe, x, y);)
                if (fabs(viewpoints.at[probe.index].floor.z - floor.z) <= CLIMB) {
                    const int other = island_of(&islands, probe.index);
                    islands.parents[island_of(&islands, i)] = other;
                }
        }
    for (int i = 0; i < viewpoints.count; i++)
        islands.sizes[island_of(&islands, i)]++;
    return islands;
}

static bool hangs_over_larger(const Islands *islands, int viewpoint) {
    const Vec3 floor = islands->viewpoints.at[viewpoint].floor;
    const int size = islands->sizes[island_of(islands, viewpoint)];
    for (HashProbe probe = hash_probe(&islands->columns, column_hash(floor.x, floor.y));
         next_in_column(islands, &probe, floor.x, floor.y);)
        if (islands->viewpoints.at[probe.index].floor.z < floor.z &&
            islands->sizes[island_of(islands, probe.index)] > size)
            return true;
    return false;
}

const bool *find_roofs(Arena *arena, const PlayArea *area) {
    const int count = area->viewpoints.count;
    const Islands islands = find_islands(arena, area->viewpoints, area->spacing);
    int *hanging = NEW(arena, int, count);
    for (int i = 0; i < count; i++)
        hanging[island_of(&islands, i)] += hangs_over_larger(&islands, i);
    bool *is_roof = NEW(arena, bool, count);
    for (int i = 0; i < count; i++) {
        const int island = island_of(&islands, i);
        is_roof[i] =
            100 * (int64_t)hanging[island] > HANGING_PERCENT * (int64_t)islands.sizes[island];
    }
    return is_roof;
}
