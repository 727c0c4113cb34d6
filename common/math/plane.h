// Planes, and the table that gives each distinct plane one number.
#pragma once

#include "common/base/array.h"
#include "common/base/hash.h"
#include "common/math/box.h"

// The points p with normal . p = dist. The normal is a unit vector and points to the front.
typedef struct {
    Vec3 normal;
    double dist;
} Plane;

typedef ARRAY(Plane) Planes;

enum { OBLIQUE = 3 };

// The axis that a normal lies exactly along, or OBLIQUE.
static inline int normal_axis(Vec3 normal) {
    static const uint8_t axes[8] = {0, 0, 1, OBLIQUE, 2, OBLIQUE, OBLIQUE, OBLIQUE};
    return axes[(fabs(normal.x) > 0) | (fabs(normal.y) > 0) << 1 | (fabs(normal.z) > 0) << 2];
}

static inline Plane plane_across(int axis, double dist) {
    return (Plane){vec3(axis == 0, axis == 1, axis == 2), dist};
}

static inline double plane_distance(Plane plane, Vec3 point) {
    return vec3_dot(plane.normal, point) - plane.dist;
}

static inline Plane plane_flipped(Plane plane) {
    return (Plane){vec3_neg(plane.normal), 0 - plane.dist};
}

// Whether a box reaches a plane's front. Touching counts.
static inline bool box_is_before(Box box, Plane plane) {
    return plane_distance(plane, box_support(box, plane.normal)) >= 0;
}

static inline bool box_straddles(Box box, Plane plane) {
    return box_is_before(box, plane) && box_is_before(box, plane_flipped(plane));
}

// Sides 0 to 5 face out along -x, +x, -y, +y, -z and +z.
static inline Plane box_side(Box box, int side) {
    const int axis = side / 2;
    Plane plane = {.dist = side % 2 ? box.maxs.v[axis] : -box.mins.v[axis]};
    plane.normal.v[axis] = side % 2 ? 1 : -1;
    return plane;
}

// The engines let a player stand on nothing steeper.
#define FLOOR_Z 0.7

static inline bool plane_is_floor(Plane plane) {
    return plane.normal.z >= FLOOR_Z;
}

// As a BSP stores it: 0 to 2 for a normal exactly along x, y or z, else 3 plus the nearest axis.
int plane_type(Plane plane);

// Planes in pairs: `index ^ 1` is the same plane flipped, and the even one of a pair faces the
// positive way along its major axis, as a BSP needs. A zeroed table is empty.
typedef struct {
    Planes planes;
    HashTable lookup;
    int *on_grid; // for each whole distance and axis, the number of that plane plus one, or 0
} PlaneTable;

// The number of a plane, added unless the table has one that is the same within a tolerance.
// `near` is where the plane matters, such as the middle of its face: two planes at a slight
// angle are the same only close to where they cross. The first of its kind wins, so call in an
// order that does not depend on timing.
int plane_table_find(Arena *arena, PlaneTable *table, Plane plane, Vec3 near);

// The same for the plane at `dist` that faces the positive way along an axis.
int plane_table_find_axial(Arena *arena, PlaneTable *table, int axis, double dist);
