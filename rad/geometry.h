// The geometry that rad needs beyond common/math.
#pragma once

#include "common/math/vec3f.h"
#include "common/math/winding.h"

static inline Plane plane_moved(Plane plane, Vec3 offset) {
    return (Plane){plane.normal, plane.dist + vec3_dot(plane.normal, offset)};
}

static inline Vec3 segment_nearest(Vec3 from, Vec3 to, Vec3 point) {
    const Vec3 along = vec3_sub(to, from);
    const double share = vec3_dot(vec3_sub(point, from), along) / vec3_dot(along, along);
    return vec3_step(from, along, clamp_double(share, 0, 1));
}

// A box in single precision.
typedef struct {
    Vec3f mins, maxs;
} Bounds;

static inline Bounds bounds_union(Bounds a, Bounds b) {
    return (Bounds){vec3f_min(a.mins, b.mins), vec3f_max(a.maxs, b.maxs)};
}

static inline Vec3f bounds_nearest(Bounds bounds, Vec3f point) {
    return vec3f_min(vec3f_max(point, bounds.mins), bounds.maxs);
}

// How far the box reaches past `origin` along a unit direction; negative if it is all behind.
static inline float bounds_ahead(Bounds bounds, Vec3f origin, Vec3f direction) {
    const Vec3f foremost = vec3f(direction.x > 0 ? bounds.maxs.x : bounds.mins.x,
                                 direction.y > 0 ? bounds.maxs.y : bounds.mins.y,
                                 direction.z > 0 ? bounds.maxs.z : bounds.mins.z);
    return vec3f_dot(vec3f_sub(foremost, origin), direction);
}
