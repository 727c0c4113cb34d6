// The convex hull of points in a plane, which makes one polygon of several portals.
#include "vis/flow/flow.h"

// A corner this near the line through its neighbours is no corner.
#define STRAIGHT_EPSILON 0.002

// The slope of the sweep. Along an edge, rounding would decide the order of the edge's points, so
// it is one that no mapper draws: near the golden section, and so far from every simple fraction.
#define SWEEP_SKEW 0.3819

// How far `middle` stands out from the chord that joins its neighbours, times the chord's length.
static double bulge(Vec3 before, Vec3 middle, Vec3 after, Vec3 normal) {
    return vec3_dot(vec3_cross(vec3_sub(after, before), vec3_sub(middle, before)), normal);
}

// The tip of a sliver is near that line too, but not between the neighbours.
static bool is_straight(Vec3 before, Vec3 middle, Vec3 after, Vec3 normal) {
    const double chord = vec3_distance(before, after);
    return bulge(before, middle, after, normal) <= STRAIGHT_EPSILON * chord &&
           max_double(vec3_distance(before, middle), vec3_distance(middle, after)) <=
               chord + STRAIGHT_EPSILON;
}

static int drop_straight_corners(Vec3 *ring, int count, Vec3 normal) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const Vec3 before = ring[kept ? kept - 1 : count - 1], after = ring[(i + 1) % count];
        if (!is_straight(before, ring[i], after, normal))
            ring[kept++] = ring[i];
    }
    return kept;
}

static int compare_along(const void *a, const void *b, const void *axes) {
    const Vec3 apart = vec3_sub(*(const Vec3 *)a, *(const Vec3 *)b), *axis = axes;
    const int order = COMPARE(vec3_dot(apart, axis[0]), 0);
    return order ? order : COMPARE(vec3_dot(apart, axis[1]), 0);
}

// Andrew's monotone chain.
Winding convex_hull(Arena *arena, const Vec3 *points, int count, Vec3 normal) {
    if (count < 3)
        return (Winding){0};
    Vec3 u, v;
    vec3_basis(normal, &u, &v);
    const Vec3 axes[2] = {vec3_step(u, v, SWEEP_SKEW), v};
    Vec3 *sorted = COPY(arena, Vec3, points, count);
    sort_stable(arena, sorted, count, sizeof *sorted, compare_along, axes);

    Vec3 *ring = NEW_RAW(arena, Vec3, 2 * count);
    int size = 0;
    for (int way = 0; way < 2; way++) {
        const int start = size;
        for (int i = 0; i < count; i++) {
            const Vec3 point = sorted[way ? count - 1 - i : i];
            while (size > start + 1 && bulge(ring[size - 2], ring[size - 1], point, normal) <= 0)
                size--;
            ring[size++] = point;
        }
        size--; // the other way starts with that point
    }
    size = drop_straight_corners(ring, size, normal);
    return (Winding){ring, size < 3 ? 0 : size};
}
