// Maps and measures that the tests of vis share.
#pragma once

#include "tests/support/probe.h"

// A corridor that doubles back twice, 128 wide and high, with a pillar of detail in its first leg.
// The legs lie side by side along y, and run along x from 0 to 1024.
MapMaker *serpent(GameId game);

// Points at head height: where a walk along the serpent starts or ends one of its legs.
#define FIRST_START vec3(32, 64, 64)
#define FIRST_END vec3(992, 64, 64)
#define SECOND_START vec3(992, 208, 64)
#define THIRD_END vec3(992, 352, 64)

// For Half-Life, along x from 0 to 1280, with a leaf for each 256 units.
MapMaker *long_corridor(void);

// A room with a pool, whose surface is at z 64.
MapMaker *pool(GameId game);

#define ABOVE_POOL vec3(0, 0, 150)
#define IN_POOL vec3(0, 0, 30)

// Sixteen rooms, 256 apart in x and y from 0 to 1024, with a door at random in each wall.
MapMaker *grid_of_rooms(GameId game, uint64_t seed);

// A hall of boxes that stand at random, some turned and every third detail. Past 100, all are
// small.
MapMaker *cluttered_hall(GameId game, uint64_t seed, int boxes);

Bsp load_bsp(const char *path);
void save_bsp(const char *path, const Bsp *bsp);

// The number after the last of some keys in a JSON file, which come in this order.
double json_find(const char *path, const char *keys);

// How many bits the PVS has set, over all leaves.
int pvs_size(const Bsp *bsp);
// Of two BSPs with the same leaves.
bool pvs_covers(const Bsp *outer, const Bsp *inner);

// Follows random lines until each nears solid, and fails if the PVS parts the ends of one. Returns
// how many pairs of leaves the lines joined.
int check_clear_lines(const Bsp *bsp, int lines);

// As the engine has it, from the file's bytes: every slot of the header but one.
uint32_t engine_crc(const char *path, int skipped_slot);
