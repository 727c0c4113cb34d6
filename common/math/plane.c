#include "common/math/plane.h"

// Two planes are one if their normals differ by less than this on each axis, which over the 8192
// units of a full-sized map is under a tenth of a unit...
#define SAME_NORMAL 1e-5
// ...and they pass within this of each other where they matter. Editors print three decimals or
// more, so this welds their rounding and leaves gaps that a mapper could have meant.
#define SAME_DIST 0.005

int plane_type(Plane plane) {
    const int axis = normal_axis(plane.normal);
    return axis == OBLIQUE ? 3 + vec3_major_axis(plane.normal) : axis;
}

// Makes a nearly axial plane exactly so, turning it about `anchor`, and rounds a nearly whole
// distance: the grid is what the mapper meant.
static Plane snapped(Plane plane, Vec3 anchor) {
    Vec3 normal = plane.normal;
    for (int axis = 0; axis < 3; axis++)
        if (fabs(normal.v[axis]) < SAME_NORMAL)
            normal.v[axis] = 0;
    if (!vec3_equal(normal, plane.normal)) {
        normal = vec3_unit(normal);
        plane.dist = vec3_dot(normal, anchor);
    }
    plane.normal = normal;
    if (plane_type(plane) < 3 && fabs(plane.dist - round(plane.dist)) < SAME_DIST)
        plane.dist = round(plane.dist) + 0.0;
    return plane;
}

// A plane is filed under one number that mixes its normal and distance, whichever way it faces.
// Planes that are the same have close keys, so a search covers a short range of cells.
// The weights share no ratio, so that the planes of a regular solid fall in different cells.
#define KEY_WEIGHTS vec3(613.7, 1031.3, 1699.1)
#define KEY_WEIGHTS_LENGTH 2100 // rounded up

static double filing_key(Plane plane) {
    return fabs(plane.dist + vec3_dot(plane.normal, KEY_WEIGHTS));
}

static int64_t cell_of(double key) {
    return (int64_t)clamp_double(key, 0, 1e15);
}

static bool is_same(Plane known, Plane plane, Vec3 anchor) {
    return vec3_greatest(vec3_abs(vec3_sub(known.normal, plane.normal))) < SAME_NORMAL &&
           fabs(plane_distance(known, anchor) - plane_distance(plane, anchor)) < SAME_DIST;
}

static int find_same(const PlaneTable *table, Plane plane, Vec3 anchor) {
    const double key = filing_key(plane);
    const double reach =
        SAME_DIST + 2 * SAME_NORMAL * (min_double(vec3_length(anchor), 1e6) + KEY_WEIGHTS_LENGTH);
    int first = -1;
    for (int64_t cell = cell_of(key - reach); cell <= cell_of(key + reach); cell++) {
        for (HashProbe p = hash_probe(&table->lookup, hash_u64((uint64_t)cell)); hash_next(&p);) {
            const int index =
                p.index + (vec3_dot(table->planes.at[p.index].normal, plane.normal) < 0);
            if ((first < 0 || index < first) && is_same(table->planes.at[index], plane, anchor))
                first = index;
        }
    }
    return first;
}

static int find_or_add(Arena *arena, PlaneTable *table, Plane plane, Vec3 near) {
    const Vec3 anchor = vec3_step(near, plane.normal, -plane_distance(plane, near));
    plane = snapped(plane, anchor);
    const int known = find_same(table, plane, anchor);
    if (known >= 0)
        return known;

    const bool backward = plane.normal.v[vec3_major_axis(plane.normal)] < 0;
    const Plane forward = backward ? plane_flipped(plane) : plane;
    const int index = ARRAY_PUSH(arena, &table->planes, forward);
    ARRAY_PUSH(arena, &table->planes, plane_flipped(forward));
    hash_insert(arena, &table->lookup, hash_u64((uint64_t)cell_of(filing_key(plane))), index);
    return index + backward;
}

// Most planes are axial and a whole number of units out. Such a one is the same as no other.
int plane_table_find_axial(Arena *arena, PlaneTable *table, int axis, double dist) {
    enum { GRID_REACH = 8192 }; // twice a full-sized map's; planes beyond it are only slower
    const int whole = (int)clamp_double(dist, -GRID_REACH, GRID_REACH - 1);
    if (!table->on_grid)
        table->on_grid = NEW(arena, int, 2 * GRID_REACH * 3);
    int *const known = &table->on_grid[(whole + GRID_REACH) * 3 + axis];
    if (whole == dist && *known)
        return *known - 1;
    const Plane plane = plane_across(axis, dist);
    const int number = find_or_add(arena, table, plane, vec3_scale(plane.normal, dist));
    if (whole == dist)
        *known = number + 1;
    return number;
}

int plane_table_find(Arena *arena, PlaneTable *table, Plane plane, Vec3 near) {
    const int axis = normal_axis(plane.normal);
    if (axis == OBLIQUE)
        return find_or_add(arena, table, plane, near);
    const double sign = plane.normal.v[axis];
    return plane_table_find_axial(arena, table, axis, sign * plane.dist) ^ (sign < 0);
}
