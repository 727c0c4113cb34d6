// Compiles a test's map and looks into the result. Any surprise fails the test.
#pragma once

#include "common/format/bspquery.h"
#include "common/format/entities.h"
#include "tests/support/check.h"
#include "tests/support/mapmaker.h"

// Flags for each program. One left null is not run, apart from csg and bsp.
typedef struct {
    const char *csg, *bsp, *vis, *rad;
} Flags;

typedef struct {
    Bsp bsp;
    Entities entities;
    const char *output; // of all the programs
} Compiled;

// Saves the map as m.map and compiles it: `compile(map, (Flags){.rad = "-bounce 0"})`.
Compiled compile(MapMaker *map, Flags flags);
Compiled load_compiled(const char *path);

// A room of x and y within 112 and z from 0 to 192, with a player start in a corner.
MapMaker *standard_room(GameId game, const char *textures);

// The face of any model that holds the point and looks along `normal`, or null.
const BspFace *face_at(const Bsp *bsp, Vec3 point, Vec3 normal);

// The sample nearest the point on that face, in one style: black if the face lacks the style.
// Where the lump is grey, all three parts are the same.
Vec3 luxel_at(const Bsp *bsp, Vec3 point, Vec3 normal, int style);

// Whether the PVS of the leaf at `from` holds the leaf at `to`.
bool pvs_holds(const Bsp *bsp, Vec3 from, Vec3 to);

// Whether `read` stops with a fatal error. It gets a silent log and an arena that is freed after.
typedef void (*Parser)(Arena *arena, Log *log, Bytes input);
bool is_refused(Parser read, Bytes input);
