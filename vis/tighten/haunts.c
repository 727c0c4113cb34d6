// Where players spend their time: on the floors, and at the surface of water.
#include "vis/tighten/tighten.h"

enum { MOST_HAUNTS = 40000, HAUNTS_PER_SQUARE = 8, HAUNTS_PER_LEAF = 16 };

// A player who swims, or jumps in, has his origin up to this far from the surface.
#define SURFACE_BAND 40

// A square of the grid that floors are sampled on.
typedef struct {
    Vec3 origin;
    double depth; // that a player may be below that
} HauntSquare;

typedef ARRAY(HauntSquare) HauntSquares;

static bool has_room(const CompiledMap *map, Vec3 origin) {
    const Vec3 eye = vec3_add(origin, vec3(0, 0, map->target.game->eye_height));
    return bsp_contents_at(&map->bsp, 0, PLAYER_HULL, origin) != CONTENTS_SOLID &&
           !contents_are_opaque(bsp_contents_at(&map->bsp, 0, 0, eye));
}

static void add_water(Arena *arena, const CompiledMap *map, const PlayArea *area,
                      HauntSquares *squares) {
    Points points = {0};
    for (int i = 0; i < area->scenery.polygons.count; i++) {
        const Polygon *polygon = &area->scenery.polygons.at[i];
        const BspFace *face = &map->bsp.faces.at[area->scenery.faces.at[polygon->tag].face];
        if (plane_is_floor(polygon->plane) &&
            game_texture_is_liquid(area->game, bsp_face_texture(&map->bsp, face)->name))
            sample_from_above(arena, polygon, area->spacing, &points);
    }
    for (int i = 0; i < points.count; i++) {
        const Vec3 under = vec3_sub(points.at[i], vec3(0, 0, 1));
        const Vec3 over = vec3_add(points.at[i], vec3(0, 0, SURFACE_BAND));
        if (bsp_contents_at(&map->bsp, 0, 0, under) != CONTENTS_LAVA && has_room(map, over))
            ARRAY_PUSH(arena, squares, (HauntSquare){over, 2 * SURFACE_BAND});
    }
}

// Cuts would be fitted to a grid, so the haunts are scattered over its squares.
Haunts find_haunts(Arena *arena, Log *log, const CompiledMap *map, int added) {
    const Game *game = map->target.game;
    const PlayArea area = play_area_find(arena, log, map);
    HauntSquares squares = {0};
    for (int i = 0; i < area.viewpoints.count; i++) {
        const Vec3 origin = vec3_sub(area.viewpoints.at[i].eye, vec3(0, 0, game->eye_height));
        // A floor that seems out of reach counts for half: a boost or a rocket may get there.
        for (int copy = 0; copy < 1 + area.viewpoints.at[i].reachable; copy++)
            ARRAY_PUSH(arena, &squares, (HauntSquare){origin});
    }
    add_water(arena, map, &area, &squares);
    if (!squares.count)
        return (Haunts){game};

    const int leaves = added < 0 ? MOST_HAUNTS : map->bsp.models.at[0].visleafs + added;
    const int most = min_int(HAUNTS_PER_LEAF * min_int(leaves, MOST_HAUNTS), MOST_HAUNTS);
    const int count = min_int(HAUNTS_PER_SQUARE * min_int(squares.count, most), most);
    const Haunts haunts = {game, NEW(arena, Vec3, count), count};
    Random random = {0};
    for (int i = 0; i < count; i++) {
        const double along = (i + random_between(&random, 0, 1)) / count;
        const HauntSquare square =
            squares.at[min_int((int)(along * squares.count), squares.count - 1)];
        Vec3 origin = square.origin;
        origin.x += random_between(&random, -0.5, 0.5) * area.spacing;
        origin.y += random_between(&random, -0.5, 0.5) * area.spacing;
        origin.z -= random_between(&random, 0, square.depth);
        haunts.at[i] = has_room(map, origin) ? origin : square.origin;
    }
    return haunts;
}
