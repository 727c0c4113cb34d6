// Looks for player starts that are in a wall, by asking the finished hulls as the engine will.
#include "bsp/bsp.h"

enum { STANDING_HULL = 1 };

bool is_player_start(const Entity *entity) {
    return text_starts_alike(entity_class(entity), "info_player_") ||
           text_alike(entity_class(entity), "testplayerstart");
}

// A func_wall that is always there: no flag leaves it out of some games, and nothing can remove it.
static bool is_fixed_wall(const Entity *entity) {
    return entity_is(entity, "func_wall") && !entity_has(entity, "targetname") &&
           !entity_int(NULL, entity, "spawnflags", 0) && !entity_int(NULL, entity, "skin", 0);
}

typedef struct {
    const Game *game;
    const Bsp *bsp;
    const Entities *entities;
    Ints walls; // among the entities
} Obstacles;

// The world or the wall that leaves a player no room at a point, or null.
static const Entity *obstacle_at(const Obstacles *all, int hull, Vec3 point) {
    if (bsp_contents_at(all->bsp, WORLD, hull, point) == CONTENTS_SOLID)
        return &all->entities->at[0];
    for (int i = 0; i < all->walls.count; i++) {
        const Entity *wall = &all->entities->at[all->walls.at[i]];
        const Vec3 local = vec3_sub(point, entity_origin(wall));
        if (bsp_contents_at(all->bsp, entity_model(wall), hull, local) == CONTENTS_SOLID)
            return wall;
    }
    return NULL;
}

// Both games put the player a unit above the start, and then try to nudge one who is stuck.
static const Entity *obstacle_for(const Obstacles *all, int hull, Vec3 origin) {
    const Vec3 spawn = vec3_add(origin, vec3(0, 0, 1)), reach = all->game->unstick_reach;
    for (int z = 0; z <= reach.z; z++)
        for (int x = -1; x <= 1; x++)
            for (int y = -1; y <= 1; y++)
                if (!obstacle_at(all, hull, vec3_add(spawn, vec3(x * reach.x, y * reach.y, z))))
                    return NULL;
    return obstacle_at(all, hull, spawn);
}

static void check_start(Arena *arena, Log *log, const Obstacles *all, const Entity *start) {
    const Vec3 origin = entity_origin(start);
    const Entity *obstacle = obstacle_for(all, STANDING_HULL, origin);
    if (!obstacle)
        return;
    const int crouching = all->game->crouch_hull;
    const bool can_duck =
        all->bsp->models.at[WORLD].heads[crouching] >= 0 && !obstacle_for(all, crouching, origin);
    const Box player = all->game->hulls[STANDING_HULL];
    log_problem(log, can_duck ? SEVERITY_NOTICE : SEVERITY_WARNING, start->place,
                "%s at " VEC3_FORMAT " is in %s, so the player would %s; move it to "
                "where it has %g units free on each side, %g below and %g above",
                entity_class(start), VEC3_PARTS(origin),
                obstacle == all->entities->at
                    ? "a wall, floor or ceiling"
                    : text_print(arena, "the func_wall %s", place_phrase(arena, obstacle->place)),
                can_duck ? "have to duck to get free" : "be stuck", player.maxs.x, -player.mins.z,
                player.maxs.z);
}

void check_player_starts(Arena *arena, Log *log, const Game *game, const Bsp *bsp,
                         const Entities *entities) {
    Obstacles all = {game, bsp, entities};
    for (int i = 1; i < entities->count; i++) {
        const int model = entity_model(&entities->at[i]);
        if (model > 0 && model < bsp->models.count && is_fixed_wall(&entities->at[i]))
            ARRAY_PUSH(arena, &all.walls, i);
    }
    for (int i = 1; i < entities->count; i++)
        if (is_player_start(&entities->at[i]))
            check_start(arena, log, &all, &entities->at[i]);
}
