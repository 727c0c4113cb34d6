// Vectors in double precision, for building geometry.
#pragma once

#include "common/math/scalar.h"

typedef union {
    struct {
        double x, y, z;
    };
    double v[3];
} Vec3;

static inline Vec3 vec3(double x, double y, double z) {
    return (Vec3){{x, y, z}};
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline Vec3 vec3_mul(Vec3 a, Vec3 b) {
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline Vec3 vec3_scale(Vec3 a, double factor) {
    return vec3(a.x * factor, a.y * factor, a.z * factor);
}

static inline Vec3 vec3_neg(Vec3 a) {
    return vec3(0 - a.x, 0 - a.y, 0 - a.z);
}

// From `a`, `distance` times along `direction`.
static inline Vec3 vec3_step(Vec3 a, Vec3 direction, double distance) {
    return vec3_add(a, vec3_scale(direction, distance));
}

static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, double t) {
    return vec3_step(a, vec3_sub(b, a), t);
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return vec3(min_double(a.x, b.x), min_double(a.y, b.y), min_double(a.z, b.z));
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return vec3(max_double(a.x, b.x), max_double(a.y, b.y), max_double(a.z, b.z));
}

static inline Vec3 vec3_abs(Vec3 a) {
    return vec3(fabs(a.x), fabs(a.y), fabs(a.z));
}

static inline double vec3_least(Vec3 a) {
    return min_double(a.x, min_double(a.y, a.z));
}

static inline double vec3_greatest(Vec3 a) {
    return max_double(a.x, max_double(a.y, a.z));
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double vec3_length(Vec3 a) {
    return sqrt(vec3_dot(a, a));
}

static inline double vec3_distance(Vec3 a, Vec3 b) {
    return vec3_length(vec3_sub(a, b));
}

// A zero vector stays zero.
static inline Vec3 vec3_unit(Vec3 a) {
    const double length = vec3_length(a);
    return length > 0 ? vec3(a.x / length, a.y / length, a.z / length) : a;
}

static inline bool vec3_equal(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// The axis of the largest magnitude, the lowest on a tie.
static inline int vec3_major_axis(Vec3 a) {
    a = vec3_abs(a);
    return a.x >= a.y && a.x >= a.z ? 0 : a.y >= a.z ? 1 : 2;
}

// Two unit vectors that, with the unit `normal` third, make a right-handed frame.
static inline void vec3_basis(Vec3 normal, Vec3 *u, Vec3 *v) {
    const Vec3 up = vec3_major_axis(normal) == 2 ? vec3(0, 1, 0) : vec3(0, 0, 1);
    *u = vec3_unit(vec3_cross(up, normal));
    *v = vec3_cross(normal, *u);
}

// The unit vector at a yaw from +x towards +y and a pitch upwards, in degrees.
static inline Vec3 vec3_of_angles(double yaw, double pitch) {
    const double flat = cos_degrees(pitch);
    return vec3(flat * cos_degrees(yaw), flat * sin_degrees(yaw), sin_degrees(pitch));
}

// For a message: `log_error(log, place, "a gap at " VEC3_FORMAT, VEC3_PARTS(point))`.
#define VEC3_FORMAT "(%.6g %.6g %.6g)"
#define VEC3_PARTS(a) (double)(a).x + 0.0, (double)(a).y + 0.0, (double)(a).z + 0.0
