// usage: generate FOLDER
// Writes the benchmark's maps: open ones that are hard for vis, and two sizes of one town of rooms.
#include "common/base/hash.h"
#include "common/sys/file.h"
#include "tests/support/mapmaker.h"

#include <stdio.h>

static double on_grid(Random *random, int low, int high) {
    const int steps = (high - low) / 16;
    return low + 16 * random_below(random, steps + 1);
}

static void add_light(MapMaker *map, Vec3 origin) {
    map_point(map, "light", origin,
              map->game->id == GAME_HALFLIFE ? "_light=255 240 220 200" : "light=300");
}

// Boxes stand one to a cell of a grid, at any size and place within it.
static void scatter_boxes(MapMaker *map, int columns, int rows, int cell, int tallest) {
    Random random = {(uint64_t)columns};
    for (int i = 0; i < columns * rows; i++) {
        const int x = (i % columns) * cell - columns * cell / 2;
        const int y = (i / columns) * cell - rows * cell / 2;
        Box box;
        for (int axis = 0; axis < 2; axis++) {
            const double size = on_grid(&random, 48, cell / 2);
            box.mins.v[axis] = (axis ? y : x) + on_grid(&random, 16, cell - (int)size - 16);
            box.maxs.v[axis] = box.mins.v[axis] + size;
        }
        box.mins.z = 0;
        box.maxs.z = on_grid(&random, 48, tallest);
        map_box(map, box, "grey");
    }
}

static MapMaker *hall(Arena *arena, GameId game) {
    MapMaker *map = map_new(arena, game);
    map_room(map, box_of(-1120, -1024, 0, 1120, 1024, 384), "wall");
    scatter_boxes(map, 11, 10, 192, 256);
    map_point(map, "info_player_start", vec3(-1088, -992, 48), "");
    for (int i = 0; i < 16; i++)
        add_light(map, vec3(-768 + 512 * (i & 3), -768 + 512 * (i >> 2), 330));
    return map;
}

static MapMaker *square(Arena *arena, GameId game) {
    MapMaker *map = map_new(arena, game);
    map_room(map, box_of(-2624, -2624, 0, 2624, 2624, 512), "sky sky sky sky grey sky");
    scatter_boxes(map, 20, 20, 256, 320);
    map_point(map, "info_player_start", vec3(-2592, -2592, 48), "");
    if (map->game->id == GAME_HALFLIFE)
        map_point(map, "light_environment", vec3(0, 0, 400),
                  "_light=255 240 220 80|pitch=-50|angle=30");
    else
        map_world_keys(map, "_sunlight=200|_sun_mangle=30 -50 0");
    return map;
}

enum { ROOM = 192, ROOM_HEIGHT = 160, DOOR_WIDTH = 80, DOOR_HEIGHT = 112 };

// A wall along the low side of a room on one axis, with a doorway unless it is outer. Doorways
// alternate between the wall's ends, so that a room sees as far in a small town as in a large one.
static void add_wall(MapMaker *map, Random *random, Box room, int axis, bool outer) {
    Box wall = room;
    wall.maxs.v[axis] = wall.mins.v[axis] + 16;
    if (outer) {
        map_box(map, wall, "wall");
        return;
    }
    const bool odd = (int)floor(room.mins.v[axis] / ROOM) % 2 != 0;
    const double door = room.mins.v[!axis] + (odd ? 80 : 16) + on_grid(random, 0, 16);
    Box before = wall, after = wall, lintel = wall;
    before.maxs.v[!axis] = lintel.mins.v[!axis] = door;
    after.mins.v[!axis] = lintel.maxs.v[!axis] = door + DOOR_WIDTH;
    lintel.mins.z = DOOR_HEIGHT;
    map_box(map, before, "wall");
    map_box(map, after, "wall");
    map_box(map, lintel, "wall");
}

// Nine brushes and a light to a room.
static MapMaker *rooms(Arena *arena, int side) {
    MapMaker *map = map_new(arena, GAME_QUAKE);
    Random random = {1};
    const double half = side * ROOM / 2.0;
    for (int i = 0; i < side * side; i++) {
        const int column = i % side, row = i / side;
        const double x = column * ROOM - half, y = row * ROOM - half;
        const Box room = box_of(x, y, 0, x + ROOM, y + ROOM, ROOM_HEIGHT);
        add_wall(map, &random, room, 0, column == 0);
        add_wall(map, &random, room, 1, row == 0);
        map_box(map, box_of(x, y, -16, x + ROOM, y + ROOM, 0), "grey");
        map_box(map, box_of(x, y, ROOM_HEIGHT, x + ROOM, y + ROOM, ROOM_HEIGHT + 16), "wall");
        map_box(map, box_of(x + 88, y + 88, 0, x + 120, y + 120, ROOM_HEIGHT), "red");
        add_light(map, vec3(x + 56, y + 56, 120));
    }
    map_box(map, box_of(half, -half, 0, half + 16, half, ROOM_HEIGHT), "wall");
    map_box(map, box_of(-half, half, 0, half, half + 16, ROOM_HEIGHT), "wall");
    map_point(map, "info_player_start", vec3(52 - half, 52 - half, 40), "");
    return map;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    Arena arena = {0};
    const struct {
        const char *name;
        MapMaker *map;
    } maps[] = {
        {"hall_halflife", hall(&arena, GAME_HALFLIFE)},
        {"hall_quake", hall(&arena, GAME_QUAKE)},
        {"square_halflife", square(&arena, GAME_HALFLIFE)},
        {"square_quake", square(&arena, GAME_QUAKE)},
        {"rooms_1500", rooms(&arena, 13)},
        {"rooms_15000", rooms(&arena, 41)},
    };
    bool saved = true;
    for (int i = 0; saved && i < COUNT_OF(maps); i++)
        saved = map_save(maps[i].map, path_join(&arena, argv[1], maps[i].name));
    if (!saved)
        fprintf(stderr, "cannot write to %s\n", argv[1]);
    arena_free(&arena);
    return !saved;
}
