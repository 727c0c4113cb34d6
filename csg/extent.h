// A box as the distances of its six planes, so that a test between two boxes is the same sum on
// every side. The tests have no branches, since which side fails cannot be predicted.
#pragma once

#include "common/math/box.h"
#include "common/simd/pair.h"

// In the order of box_side: -x +x -y +y -z +z. `side ^ 1` is the opposite one.
typedef union {
    double sides[6];
    struct {
        D2 x, y, z;
    };
} Extent;

static inline Extent extent_of_box(Box box) {
    return (Extent){.x = d2(-box.mins.x, box.maxs.x),
                    .y = d2(-box.mins.y, box.maxs.y),
                    .z = d2(-box.mins.z, box.maxs.z)};
}

static inline Extent extent_of_point(Vec3 point) {
    return extent_of_box((Box){point, point});
}

static inline Box extent_box(const Extent *extent) {
    const double *sides = extent->sides;
    return (Box){vec3(-sides[0], -sides[2], -sides[4]), vec3(sides[1], sides[3], sides[5])};
}

static inline Vec3 extent_size(Extent extent) {
    const double *sides = extent.sides;
    return vec3(sides[1] + sides[0], sides[3] + sides[2], sides[5] + sides[4]);
}

static inline D2 pair_range(D2 sides, double factor) {
    return d2_max(d2_mul(sides, d2(factor, factor)), d2_mul(d2_swap(sides), d2(-factor, -factor)));
}

// How far it reaches against a direction, and along it. It must not be empty.
static inline D2 extent_range(Extent extent, Vec3 direction) {
    return d2_add(d2_add(pair_range(extent.x, direction.x), pair_range(extent.y, direction.y)),
                  pair_range(extent.z, direction.z));
}

static inline Extent extent_add(Extent a, Extent b) {
    return (Extent){.x = d2_add(a.x, b.x), .y = d2_add(a.y, b.y), .z = d2_add(a.z, b.z)};
}

static inline Extent extent_sub(Extent a, Extent b) {
    return (Extent){.x = d2_sub(a.x, b.x), .y = d2_sub(a.y, b.y), .z = d2_sub(a.z, b.z)};
}

static inline Extent extent_union(Extent a, Extent b) {
    return (Extent){.x = d2_max(a.x, b.x), .y = d2_max(a.y, b.y), .z = d2_max(a.z, b.z)};
}

static inline Extent extent_intersection(Extent a, Extent b) {
    return (Extent){.x = d2_min(a.x, b.x), .y = d2_min(a.y, b.y), .z = d2_min(a.z, b.z)};
}

// Each side takes the place of its opposite.
static inline Extent extent_swapped(Extent a) {
    return (Extent){.x = d2_swap(a.x), .y = d2_swap(a.y), .z = d2_swap(a.z)};
}

// The part of `a` behind one side of `b`.
static inline Extent extent_behind(Extent a, Extent b, int side) {
    // Each moves all the sides of `b` but one far out.
    static const Extent openings[6] = {
        {{-1e30, 1e30, 1e30, 1e30, 1e30, 1e30}}, {{1e30, -1e30, 1e30, 1e30, 1e30, 1e30}},
        {{1e30, 1e30, -1e30, 1e30, 1e30, 1e30}}, {{1e30, 1e30, 1e30, -1e30, 1e30, 1e30}},
        {{1e30, 1e30, 1e30, 1e30, -1e30, 1e30}}, {{1e30, 1e30, 1e30, 1e30, 1e30, -1e30}}};
    return extent_intersection(a, extent_union(b, openings[side]));
}

// The part of `a` before one side of `b`.
static inline Extent extent_before(Extent a, Extent b, int side) {
    const D2 flip = d2(-1, -1);
    b = extent_swapped(b);
    return extent_behind(
        a, (Extent){.x = d2_mul(b.x, flip), .y = d2_mul(b.y, flip), .z = d2_mul(b.z, flip)},
        side ^ 1);
}

// How far `a` reaches in behind each side of `b`.
static inline Extent extent_depths(Extent a, Extent b) {
    return extent_add(extent_swapped(a), b);
}

// A bit for each side on which `a` is the greater.
static inline unsigned extent_gt_bits(Extent a, Extent b) {
    return d2_gt_bits(a.x, b.x) | d2_gt_bits(a.y, b.y) << 2 | d2_gt_bits(a.z, b.z) << 4;
}

// Touching counts.
static inline bool extent_meets(Extent a, Extent b) {
    const Extent depths = extent_depths(a, b);
    return !d2_gt_bits(d2(0, 0), d2_min(d2_min(depths.x, depths.y), depths.z));
}
