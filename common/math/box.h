// Axis-aligned boxes.
#pragma once

#include "common/math/vec3.h"

typedef struct {
    Vec3 mins, maxs;
} Box;

// Holds nothing, and gives way to the first point added.
static inline Box box_empty(void) {
    return (Box){vec3(1e30, 1e30, 1e30), vec3(-1e30, -1e30, -1e30)};
}

static inline bool box_is_empty(Box box) {
    return box.mins.x > box.maxs.x || box.mins.y > box.maxs.y || box.mins.z > box.maxs.z;
}

static inline Box box_union(Box a, Box b) {
    return (Box){vec3_min(a.mins, b.mins), vec3_max(a.maxs, b.maxs)};
}

static inline Box box_intersection(Box a, Box b) {
    return (Box){vec3_max(a.mins, b.mins), vec3_min(a.maxs, b.maxs)};
}

static inline Box box_with_point(Box box, Vec3 point) {
    return box_union(box, (Box){point, point});
}

static inline Box box_padded(Box box, double margin) {
    const Vec3 pad = vec3(margin, margin, margin);
    return (Box){vec3_sub(box.mins, pad), vec3_add(box.maxs, pad)};
}

static inline Box box_moved(Box box, Vec3 offset) {
    return (Box){vec3_add(box.mins, offset), vec3_add(box.maxs, offset)};
}

static inline Vec3 box_centre(Box box) {
    return vec3_scale(vec3_add(box.mins, box.maxs), 0.5);
}

static inline Vec3 box_size(Box box) {
    return vec3_sub(box.maxs, box.mins);
}

// How far from the origin it extends along any axis.
static inline double box_reach(Box box) {
    return vec3_greatest(vec3_max(vec3_abs(box.mins), vec3_abs(box.maxs)));
}

// How far apart two boxes are on the axis where that is most; negative if they overlap. It has no
// branches, and so beats box_overlaps where the answer is hard to predict.
static inline double box_gap(Box a, Box b) {
    return vec3_greatest(vec3_max(vec3_sub(a.mins, b.maxs), vec3_sub(b.mins, a.maxs)));
}

// Touching counts.
static inline bool box_overlaps(Box a, Box b) {
    return a.mins.x <= b.maxs.x && b.mins.x <= a.maxs.x && a.mins.y <= b.maxs.y &&
           b.mins.y <= a.maxs.y && a.mins.z <= b.maxs.z && b.mins.z <= a.maxs.z;
}

static inline bool box_holds(Box box, Vec3 point) {
    return box_overlaps(box, (Box){point, point});
}

// The corner furthest along a direction.
static inline Vec3 box_support(Box box, Vec3 direction) {
    return vec3(direction.x > 0 ? box.maxs.x : box.mins.x,
                direction.y > 0 ? box.maxs.y : box.mins.y,
                direction.z > 0 ? box.maxs.z : box.mins.z);
}
