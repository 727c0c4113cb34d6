// Convex volumes, as the corners and edges that are left of a box after cutting it by planes.
#pragma once

#include "common/math/winding.h"

// Only rounding error: doubles hold map coordinates ten thousand times finer.
#define ROUNDING 1e-7

// On every axis.
static inline bool points_within(Vec3 a, Vec3 b, double tolerance) {
    return vec3_greatest(vec3_abs(vec3_sub(a, b))) <= tolerance;
}

static inline Plane plane_across(int axis, double dist) {
    return (Plane){vec3(axis == 0, axis == 1, axis == 2), dist};
}

enum { OBLIQUE = 3 };

// The axis that a normal lies exactly along, or OBLIQUE.
static inline int normal_axis(Vec3 normal) {
    if (normal.z == 0)
        return normal.y == 0 ? 0 : normal.x == 0 ? 1 : OBLIQUE;
    return normal.x == 0 && normal.y == 0 ? 2 : OBLIQUE;
}

typedef struct {
    int ends[2];  // corners
    int sides[2]; // the numbers of the two sides that meet here
} CellEdge;

// Exactly three edges meet at each corner; where more would, several corners share one place.
// A cut therefore crosses every side an even number of times, however the arithmetic rounds.
typedef struct {
    const Vec3 *corners;
    const CellEdge *edges;
    int corner_count, edge_count, side_count;
    Box bounds;
} Cell;

Cell cell_of_box(Arena *arena, Box box);

// Corners within `epsilon` of the plane count as on it.
Side cell_side(const Cell *cell, Plane plane, double epsilon);

// Sets the part before the plane, which must cut the cell, and the part behind it. Unless it is
// null, `section` is set to the polygon between them, wound for the plane.
void cell_split(Arena *arena, const Cell *cell, Plane plane, Cell parts[2], Winding *section);

// The largest tetrahedron of a cell's corners, roughly.
typedef struct {
    Vec3 centre; // well inside, however the corners crowd
    double length, thickness;
} CellCore;

CellCore cell_core(const Cell *cell);
