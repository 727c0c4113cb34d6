// The NEON back end of simd.h: four lanes, which halves.h doubles. Its own min and max treat NaN
// and -0 unlike x86's, so they are spelt as selections.
#pragma once

#include <arm_neon.h>

typedef float32x4_t F4;
typedef uint32x4_t M4;

static ALWAYS_INLINE F4 f4(float x) {
    return vdupq_n_f32(x);
}

static ALWAYS_INLINE F4 f4_load(const float *from) {
    return vld1q_f32(from);
}

static ALWAYS_INLINE void f4_store(float *to, F4 a) {
    vst1q_f32(to, a);
}

static ALWAYS_INLINE F4 f4_add(F4 a, F4 b) {
    return vaddq_f32(a, b);
}

static ALWAYS_INLINE F4 f4_sub(F4 a, F4 b) {
    return vsubq_f32(a, b);
}

static ALWAYS_INLINE F4 f4_mul(F4 a, F4 b) {
    return vmulq_f32(a, b);
}

static ALWAYS_INLINE F4 f4_div(F4 a, F4 b) {
    return vdivq_f32(a, b);
}

static ALWAYS_INLINE F4 f4_min(F4 a, F4 b) {
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

static ALWAYS_INLINE F4 f4_max(F4 a, F4 b) {
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

static ALWAYS_INLINE F4 f4_sqrt(F4 a) {
    return vsqrtq_f32(a);
}

static ALWAYS_INLINE F4 f4_abs(F4 a) {
    return vabsq_f32(a);
}

static ALWAYS_INLINE F4 f4_swap_pairs(F4 a) {
    return vextq_f32(a, a, 2);
}

static ALWAYS_INLINE F4 f4_swap_lanes(F4 a) {
    return vrev64q_f32(a);
}

static ALWAYS_INLINE float f4_first(F4 a) {
    return vgetq_lane_f32(a, 0);
}

static ALWAYS_INLINE M4 f4_lt(F4 a, F4 b) {
    return vcltq_f32(a, b);
}

static ALWAYS_INLINE M4 f4_le(F4 a, F4 b) {
    return vcleq_f32(a, b);
}

static ALWAYS_INLINE M4 f4_eq(F4 a, F4 b) {
    return vceqq_f32(a, b);
}

static ALWAYS_INLINE F4 f4_select(M4 mask, F4 a, F4 b) {
    return vbslq_f32(mask, a, b);
}

static ALWAYS_INLINE M4 m4_and(M4 a, M4 b) {
    return vandq_u32(a, b);
}

static ALWAYS_INLINE M4 m4_or(M4 a, M4 b) {
    return vorrq_u32(a, b);
}

static ALWAYS_INLINE M4 m4_and_not(M4 a, M4 b) {
    return vbicq_u32(a, b);
}

static ALWAYS_INLINE unsigned m4_bits(M4 mask) {
    return vaddvq_u32(vandq_u32(mask, (M4){1, 2, 4, 8}));
}

static ALWAYS_INLINE M4 m4_of_bits(unsigned bits) {
    return vtstq_u32(vdupq_n_u32(bits), (M4){1, 2, 4, 8});
}

typedef uint32x4_t U4;

static ALWAYS_INLINE U4 u4(uint32_t x) {
    return vdupq_n_u32(x);
}

static ALWAYS_INLINE U4 u4_or_if(U4 a, M4 mask, U4 b) {
    return vorrq_u32(a, vandq_u32(mask, b));
}

static ALWAYS_INLINE M4 u4_is_zero(U4 a) {
    return vceqzq_u32(a);
}

static ALWAYS_INLINE void u4_store(uint32_t *to, U4 a) {
    vst1q_u32(to, a);
}

#include "common/simd/halves.h"
