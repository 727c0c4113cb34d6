// Convex volumes, as the corners and edges that are left of a box after cutting it by planes.
#pragma once

#include "common/math/winding.h"

// Only rounding error: doubles hold map coordinates ten thousand times finer.
#define ROUNDING 1e-7

// On every axis.
static inline bool points_within(Vec3 a, Vec3 b, double tolerance) {
    return vec3_greatest(vec3_abs(vec3_sub(a, b))) <= tolerance;
}

// The lowest and the highest that something gets above a plane.
typedef struct {
    double low, high;
} HeightRange;

static inline HeightRange box_heights(const Box *box, const Plane *plane) {
    const Vec3 a = vec3_mul(plane->normal, box->mins), b = vec3_mul(plane->normal, box->maxs);
    const Vec3 low = vec3_min(a, b), high = vec3_max(a, b);
    return (HeightRange){low.x + low.y + low.z - plane->dist,
                         high.x + high.y + high.z - plane->dist};
}

static inline Side heights_side(HeightRange heights, double epsilon) {
    return (Side)((heights.high > epsilon) * SIDE_FRONT | (heights.low < -epsilon) * SIDE_BACK);
}

typedef struct {
    int ends[2];  // corners
    int sides[2]; // on the left and the right of the way from the first to the second, from outside
} CellEdge;

// Exactly three edges meet at each corner; where more would, several corners share one place.
// A cut therefore crosses every side an even number of times, however the arithmetic rounds.
typedef struct {
    const Vec3 *corners;
    const CellEdge *edges;
    int corner_count, edge_count, side_count;
    bool is_box;
    Box bounds;
} Cell;

Cell cell_of_box(Arena *arena, Box box);

// Corners within `epsilon` of the plane count as on it.
static inline Side cell_side(const Cell *cell, Plane plane, double epsilon) {
    if (cell->is_box || normal_axis(plane.normal) != OBLIQUE)
        return heights_side(box_heights(&cell->bounds, &plane), epsilon);
    return winding_side((Winding){cell->corners, cell->corner_count}, plane, epsilon);
}

// Sets the part before the plane, which must cut the cell, and the part behind it.
void cell_split(Arena *arena, const Cell *cell, const Plane *plane, Cell parts[2]);

// The polygon between the parts of a split, wound for its plane. It may have no points.
Winding cell_section(Arena *arena, const Cell *front, const Plane *plane);

// The largest tetrahedron of a cell's corners, roughly.
typedef struct {
    Vec3 centre; // well inside, however the corners crowd
    double length, thickness;
} CellCore;

CellCore cell_core(const Cell *cell);
