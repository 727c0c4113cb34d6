// Runs csg alone and looks into x.csg. Any surprise fails the test.
#pragma once

#include "common/format/csgfile.h"
#include "tests/support/probe.h"

typedef struct {
    CsgFile file;
    Miptexes textures;
    const char *output;
} Built;

#define UP vec3(0, 0, 1)
#define EAST vec3(1, 0, 0)

// A cube about the origin, which most tests put alone in the world.
#define CUBE box_of(-32, -32, -32, 32, 32, 32)
#define CUBE_TOP vec3(5, 7, 32)

MapMaker *cube_map(GameId game, const char *textures);

Built build(MapMaker *map, const char *flags); // saves it as m.map
Built build_saved(const char *flags);          // m.map as it is
const char *refusal(MapMaker *map, const char *flags);

// `text` with every `old` replaced, of which there must be one at least.
const char *replaced(const char *text, const char *old, const char *new);

int contents_at(const Built *built, int model, int hull, Vec3 point);
const CsgBrush *brush_at(const Built *built, int model, int hull, Vec3 point); // or null

// The faces of a hull that hold the point and look along the normal. Gives the last, or null.
const CsgFace *faces_on(const Built *built, int model, int hull, Vec3 point, Vec3 normal,
                        int *count);

// The texture of the one face there in hull 0, or else "(null)", "(hint)", "(steer)" or "(none)".
const char *seen_at(const Built *built, int model, Vec3 point, Vec3 normal);
const BspTexinfo *texinfo_at(const Built *built, int model, Vec3 point, Vec3 normal);
double texel_at(const Built *built, int model, Vec3 point, Vec3 normal, int axis);

// How far a hull is solid from a point along a direction.
double solid_reach(const Built *built, int model, int hull, Vec3 from, Vec3 direction);

const Entity *entity_named(const Built *built, const char *key, const char *value);
const Miptex *texture_named(const Built *built, const char *name); // or null
