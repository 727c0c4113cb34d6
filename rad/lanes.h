// What rad's kernels add to common/simd. For *.simd.c files.
#pragma once

#include "common/simd/simd.h"
#include "rad/model.h"
#include "rad/trace/trace.h"

static ALWAYS_INLINE V8 v8_of(Vec3f a) {
    return v8(a.x, a.y, a.z);
}

static ALWAYS_INLINE V8 v8_abs(V8 a) {
    return (V8){f8_abs(a.x), f8_abs(a.y), f8_abs(a.z)};
}

// As f8_min and f8_max, these give `b` where `a` is not a number.
static ALWAYS_INLINE V8 v8_min(V8 a, V8 b) {
    return (V8){f8_min(a.x, b.x), f8_min(a.y, b.y), f8_min(a.z, b.z)};
}

static ALWAYS_INLINE V8 v8_max(V8 a, V8 b) {
    return (V8){f8_max(a.x, b.x), f8_max(a.y, b.y), f8_max(a.z, b.z)};
}

static ALWAYS_INLINE V8 v8_select(M8 mask, V8 a, V8 b) {
    return (V8){f8_select(mask, a.x, b.x), f8_select(mask, a.y, b.y), f8_select(mask, a.z, b.z)};
}

static ALWAYS_INLINE V8 v8_keep(M8 mask, V8 a) {
    return v8_select(mask, a, v8(0, 0, 0));
}

static ALWAYS_INLINE F8 v8_length(V8 a) {
    return f8_sqrt(v8_dot(a, a));
}

static ALWAYS_INLINE void v8_store(float *x, float *y, float *z, V8 a) {
    f8_store(x, a.x), f8_store(y, a.y), f8_store(z, a.z);
}

static ALWAYS_INLINE Vec3f v8_first(V8 a) {
    return vec3f(f8_first(a.x), f8_first(a.y), f8_first(a.z));
}

// A bit for each of the first `count` lanes, or for all.
static ALWAYS_INLINE unsigned first_lanes(int count) {
    return (1u << min_int(count, 8)) - 1;
}

// The eight colours from `first` on.
static ALWAYS_INLINE V8 colours_at(const Layer *layer, int first) {
    return v8_load(layer->rgb[0] + first, layer->rgb[1] + first, layer->rgb[2] + first);
}

static ALWAYS_INLINE void set_colours(const Layer *layer, int first, V8 colours) {
    v8_store(layer->rgb[0] + first, layer->rgb[1] + first, layer->rgb[2] + first, colours);
}

// The eight points from `first` on.
static ALWAYS_INLINE V8 tile_points(const Tile *tile, int first) {
    return v8_load(tile->x + first, tile->y + first, tile->z + first);
}
