// Pieces of one face, and the taking of a convex brush out of them.
#pragma once

#include "common/base/array.h"
#include "common/math/winding.h"

// Most pieces are rectangles along the axes, and those are cut as boxes, with no points at all.
typedef struct {
    Box box;
    Winding winding; // no polygon if the box itself is the piece
} Patch;

typedef ARRAY(Patch) Patches;

// A plane that cuts. What lies within `epsilon` of it counts as behind it.
typedef struct {
    Plane plane;
    double epsilon;
} Blade;

// The plane of the face, and room to work in.
typedef struct {
    Arena *scratch;
    Vec3 normal;
    double wall_epsilons[6]; // of the blades -x +x -y +y -z +z
    ARRAY(Blade) active;
    Patches outside; // what the latest cut left
} Bench;

void bench_face(Bench *bench, Vec3 normal);
Blade bench_blade(const Bench *bench, Plane plane);

Patch patch_of_winding(Winding winding);
int patch_point_count(const Patch *patch);
void patch_points(const Bench *bench, const Patch *patch, Vec3 *points);

// A box that overlaps the bounds of every brush that could cover some of the patch.
Box patch_reach(const Bench *bench, const Patch *patch);

// Never SIDE_ON. For a box, SIDE_BACK is wholly within it and SIDE_FRONT wholly without.
Side patch_side(const Patch *patch, const Blade *blade);
Side patch_box_side(const Bench *bench, const Patch *patch, const Box *box);

// Shrinks the patch to its part within the box and behind the blades, and sets `outside` to the
// rest. False, with the patch as it was, if there is no such part.
bool patch_cut(Bench *bench, Patch *patch, const Box *box, const Blade *blades, int count);
