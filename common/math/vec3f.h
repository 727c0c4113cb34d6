// Vectors in single precision, as files store them and as rays and colours use them.
#pragma once

#include "common/math/vec3.h"

typedef union {
    struct {
        float x, y, z;
    };
    float v[3];
} Vec3f;

static inline Vec3f vec3f(float x, float y, float z) {
    return (Vec3f){{x, y, z}};
}

static inline Vec3f vec3f_add(Vec3f a, Vec3f b) {
    return vec3f(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline Vec3f vec3f_sub(Vec3f a, Vec3f b) {
    return vec3f(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline Vec3f vec3f_mul(Vec3f a, Vec3f b) {
    return vec3f(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline Vec3f vec3f_scale(Vec3f a, float factor) {
    return vec3f(a.x * factor, a.y * factor, a.z * factor);
}

static inline Vec3f vec3f_neg(Vec3f a) {
    return vec3f(0 - a.x, 0 - a.y, 0 - a.z);
}

// From `a`, `distance` times along `direction`.
static inline Vec3f vec3f_step(Vec3f a, Vec3f direction, float distance) {
    return vec3f_add(a, vec3f_scale(direction, distance));
}

static inline Vec3f vec3f_lerp(Vec3f a, Vec3f b, float t) {
    return vec3f_step(a, vec3f_sub(b, a), t);
}

static inline Vec3f vec3f_min(Vec3f a, Vec3f b) {
    return vec3f(min_float(a.x, b.x), min_float(a.y, b.y), min_float(a.z, b.z));
}

static inline Vec3f vec3f_max(Vec3f a, Vec3f b) {
    return vec3f(max_float(a.x, b.x), max_float(a.y, b.y), max_float(a.z, b.z));
}

static inline Vec3f vec3f_abs(Vec3f a) {
    return vec3f(fabsf(a.x), fabsf(a.y), fabsf(a.z));
}

static inline float vec3f_greatest(Vec3f a) {
    return max_float(a.x, max_float(a.y, a.z));
}

static inline float vec3f_dot(Vec3f a, Vec3f b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline float vec3f_length(Vec3f a) {
    return sqrtf(vec3f_dot(a, a));
}

static inline float vec3f_distance(Vec3f a, Vec3f b) {
    return vec3f_length(vec3f_sub(a, b));
}

// A zero vector stays zero.
static inline Vec3f vec3f_unit(Vec3f a) {
    const float length = vec3f_length(a);
    return length > 0 ? vec3f(a.x / length, a.y / length, a.z / length) : a;
}

static inline bool vec3f_equal(Vec3f a, Vec3f b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline Vec3f vec3_narrow(Vec3 a) {
    return vec3f((float)a.x, (float)a.y, (float)a.z);
}

static inline Vec3 vec3_widen(Vec3f a) {
    return vec3(a.x, a.y, a.z);
}
