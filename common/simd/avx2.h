// The AVX2 back end of simd.h.
#pragma once

#include <immintrin.h>

typedef __m256 F8;
typedef __m256 M8;

static ALWAYS_INLINE F8 f8(float x) {
    return _mm256_set1_ps(x);
}

static ALWAYS_INLINE F8 f8_load(const float *from) {
    return _mm256_loadu_ps(from);
}

static ALWAYS_INLINE void f8_store(float *to, F8 a) {
    _mm256_storeu_ps(to, a);
}

static ALWAYS_INLINE F8 f8_add(F8 a, F8 b) {
    return _mm256_add_ps(a, b);
}

static ALWAYS_INLINE F8 f8_sub(F8 a, F8 b) {
    return _mm256_sub_ps(a, b);
}

static ALWAYS_INLINE F8 f8_mul(F8 a, F8 b) {
    return _mm256_mul_ps(a, b);
}

static ALWAYS_INLINE F8 f8_div(F8 a, F8 b) {
    return _mm256_div_ps(a, b);
}

static ALWAYS_INLINE F8 f8_min(F8 a, F8 b) {
    return _mm256_min_ps(a, b);
}

static ALWAYS_INLINE F8 f8_max(F8 a, F8 b) {
    return _mm256_max_ps(a, b);
}

static ALWAYS_INLINE F8 f8_sqrt(F8 a) {
    return _mm256_sqrt_ps(a);
}

static ALWAYS_INLINE F8 f8_abs(F8 a) {
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0f), a);
}

static ALWAYS_INLINE F8 f8_swap_pairs(F8 a) {
    return _mm256_shuffle_ps(a, a, _MM_SHUFFLE(1, 0, 3, 2));
}

static ALWAYS_INLINE F8 f8_swap_lanes(F8 a) {
    return _mm256_shuffle_ps(a, a, _MM_SHUFFLE(2, 3, 0, 1));
}

static ALWAYS_INLINE float f8_first(F8 a) {
    return _mm256_cvtss_f32(a);
}

static ALWAYS_INLINE M8 f8_lt(F8 a, F8 b) {
    return _mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

static ALWAYS_INLINE M8 f8_le(F8 a, F8 b) {
    return _mm256_cmp_ps(a, b, _CMP_LE_OQ);
}

static ALWAYS_INLINE M8 f8_eq(F8 a, F8 b) {
    return _mm256_cmp_ps(a, b, _CMP_EQ_OQ);
}

static ALWAYS_INLINE F8 f8_select(M8 mask, F8 a, F8 b) {
    return _mm256_blendv_ps(b, a, mask);
}

static ALWAYS_INLINE M8 m8_and(M8 a, M8 b) {
    return _mm256_and_ps(a, b);
}

static ALWAYS_INLINE M8 m8_or(M8 a, M8 b) {
    return _mm256_or_ps(a, b);
}

static ALWAYS_INLINE M8 m8_and_not(M8 a, M8 b) {
    return _mm256_andnot_ps(b, a);
}

static ALWAYS_INLINE unsigned m8_bits(M8 mask) {
    return (unsigned)_mm256_movemask_ps(mask);
}

static ALWAYS_INLINE M8 m8_of_bits(unsigned bits) {
    const __m256i lanes = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    const __m256i set = _mm256_and_si256(_mm256_set1_epi32((int)bits), lanes);
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(set, lanes));
}

static ALWAYS_INLINE F8 f8_swap_halves(F8 a) {
    return _mm256_permute2f128_ps(a, a, 1);
}

static ALWAYS_INLINE F8 f8_shuffle(F8 a, const int32_t *lanes) {
    return _mm256_permutevar8x32_ps(a, _mm256_loadu_si256((const void *)lanes));
}

typedef __m256i U8;

static ALWAYS_INLINE U8 u8(uint32_t x) {
    return _mm256_set1_epi32((int)x);
}

static ALWAYS_INLINE U8 u8_or_if(U8 a, M8 mask, U8 b) {
    return _mm256_or_si256(a, _mm256_and_si256(_mm256_castps_si256(mask), b));
}

static ALWAYS_INLINE M8 u8_is_zero(U8 a) {
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(a, _mm256_setzero_si256()));
}

static ALWAYS_INLINE void u8_store(uint32_t *to, U8 a) {
    _mm256_storeu_si256((void *)to, a);
}
