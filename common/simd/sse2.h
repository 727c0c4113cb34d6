// The SSE2 back end of simd.h: four lanes, which halves.h doubles.
#pragma once

#include <emmintrin.h>

typedef __m128 F4;
typedef __m128 M4;

static ALWAYS_INLINE F4 f4(float x) {
    return _mm_set1_ps(x);
}

static ALWAYS_INLINE F4 f4_load(const float *from) {
    return _mm_loadu_ps(from);
}

static ALWAYS_INLINE void f4_store(float *to, F4 a) {
    _mm_storeu_ps(to, a);
}

static ALWAYS_INLINE F4 f4_add(F4 a, F4 b) {
    return _mm_add_ps(a, b);
}

static ALWAYS_INLINE F4 f4_sub(F4 a, F4 b) {
    return _mm_sub_ps(a, b);
}

static ALWAYS_INLINE F4 f4_mul(F4 a, F4 b) {
    return _mm_mul_ps(a, b);
}

static ALWAYS_INLINE F4 f4_div(F4 a, F4 b) {
    return _mm_div_ps(a, b);
}

static ALWAYS_INLINE F4 f4_min(F4 a, F4 b) {
    return _mm_min_ps(a, b);
}

static ALWAYS_INLINE F4 f4_max(F4 a, F4 b) {
    return _mm_max_ps(a, b);
}

static ALWAYS_INLINE F4 f4_sqrt(F4 a) {
    return _mm_sqrt_ps(a);
}

static ALWAYS_INLINE F4 f4_abs(F4 a) {
    return _mm_andnot_ps(_mm_set1_ps(-0.0f), a);
}

static ALWAYS_INLINE F4 f4_swap_pairs(F4 a) {
    return _mm_shuffle_ps(a, a, _MM_SHUFFLE(1, 0, 3, 2));
}

static ALWAYS_INLINE F4 f4_swap_lanes(F4 a) {
    return _mm_shuffle_ps(a, a, _MM_SHUFFLE(2, 3, 0, 1));
}

static ALWAYS_INLINE float f4_first(F4 a) {
    return _mm_cvtss_f32(a);
}

static ALWAYS_INLINE M4 f4_lt(F4 a, F4 b) {
    return _mm_cmplt_ps(a, b);
}

static ALWAYS_INLINE M4 f4_le(F4 a, F4 b) {
    return _mm_cmple_ps(a, b);
}

static ALWAYS_INLINE M4 f4_eq(F4 a, F4 b) {
    return _mm_cmpeq_ps(a, b);
}

static ALWAYS_INLINE F4 f4_select(M4 mask, F4 a, F4 b) {
    return _mm_or_ps(_mm_and_ps(mask, a), _mm_andnot_ps(mask, b));
}

static ALWAYS_INLINE M4 m4_and(M4 a, M4 b) {
    return _mm_and_ps(a, b);
}

static ALWAYS_INLINE M4 m4_or(M4 a, M4 b) {
    return _mm_or_ps(a, b);
}

static ALWAYS_INLINE M4 m4_and_not(M4 a, M4 b) {
    return _mm_andnot_ps(b, a);
}

static ALWAYS_INLINE unsigned m4_bits(M4 mask) {
    return (unsigned)_mm_movemask_ps(mask);
}

static ALWAYS_INLINE M4 m4_of_bits(unsigned bits) {
    const __m128i lanes = _mm_setr_epi32(1, 2, 4, 8);
    const __m128i set = _mm_and_si128(_mm_set1_epi32((int)bits), lanes);
    return _mm_castsi128_ps(_mm_cmpeq_epi32(set, lanes));
}

typedef __m128i U4;

static ALWAYS_INLINE U4 u4(uint32_t x) {
    return _mm_set1_epi32((int)x);
}

static ALWAYS_INLINE U4 u4_or_if(U4 a, M4 mask, U4 b) {
    return _mm_or_si128(a, _mm_and_si128(_mm_castps_si128(mask), b));
}

static ALWAYS_INLINE M4 u4_is_zero(U4 a) {
    return _mm_castsi128_ps(_mm_cmpeq_epi32(a, _mm_setzero_si128()));
}

static ALWAYS_INLINE void u4_store(uint32_t *to, U4 a) {
    _mm_storeu_si128((void *)to, a);
}

#include "common/simd/halves.h"
