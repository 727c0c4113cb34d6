// Writes small maps and their WAD, for tests, benchmarks and fuzzers.
//
//     MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
//     map_room(map, box_of(-112, -112, 0, 112, 112, 192), "white");
//     map_point(map, "light", vec3(0, 0, 128), "_light=255 255 255 200|style=2");
//     map_entity(map, "func_wall", "");
//     map_box(map, box_of(0, 0, 0, 32, 32, 32), "grey");
//     map_save(map, "m");
#pragma once

#include "common/format/miptex.h"
#include "common/game/game.h"
#include "common/math/plane.h"

typedef struct {
    const Game *game;
    Arena *arena;
    Buffer world_keys, world_brushes, entities;
    bool in_entity;
    double texture_scale; // of the brushes to come; 0 for 1
    Miptexes textures;
} MapMaker;

static inline Box box_of(double x0, double y0, double z0, double x1, double y1, double z1) {
    return (Box){vec3(x0, y0, z0), vec3(x1, y1, z1)};
}

MapMaker *map_new(Arena *arena, GameId game);

// Keys are written "key=value|key=value".
void map_world_keys(MapMaker *map, const char *keys);
void map_point(MapMaker *map, const char *classname, Vec3 origin, const char *keys);

// Brushes go to the world, or after map_entity to that entity, until map_world or map_point.
void map_entity(MapMaker *map, const char *classname, const char *keys);
void map_world(MapMaker *map);

// `textures` is one name, or a name for each side with spaces between; a short list repeats its
// last. A box's sides are -x +x -y +y -z +z. Textures lie along the world's axes at scale 1.
void map_box(MapMaker *map, Box box, const char *textures);
void map_brush(MapMaker *map, const Plane *sides, int count, const char *textures);

// Six slabs, 16 thick, around `inside`, textured in the order of a box's sides.
void map_room(MapMaker *map, Box inside, const char *textures);

// Any text, such as a brush written out, where the next brush would go.
void map_text(MapMaker *map, const char *text);

// Every texture that a brush names is put in the WAD, 64 by 64: mid-grey if its name holds
// "grey", red if "red", and otherwise white. A name that starts with { has its left half clear.
// This adds one that no brush names, or returns the one there is, to be changed.
Miptex *map_texture(MapMaker *map, const char *name);

// Writes NAME.map and NAME.wad. False if it could not.
bool map_save(MapMaker *map, const char *name);
