// Two doubles at a time, for any file: every x86-64 has SSE2, so there is nothing to choose at run
// time. Both back ends give the same bits.
//
//   d2(low, high)  d2_swap(a)
//   d2_add  d2_sub  d2_mul
//   d2_min(a, b) is a < b ? a : b, and d2_max(a, b) is a > b ? a : b
//   d2_gt_bits(a, b)   bit i is set if lane i of `a` is greater
#pragma once

#if defined(__SSE2__)
#include <emmintrin.h>

typedef __m128d D2;

static inline D2 d2(double low, double high) {
    return _mm_set_pd(high, low);
}

static inline D2 d2_swap(D2 a) {
    return _mm_shuffle_pd(a, a, 1);
}

static inline D2 d2_add(D2 a, D2 b) {
    return _mm_add_pd(a, b);
}

static inline D2 d2_sub(D2 a, D2 b) {
    return _mm_sub_pd(a, b);
}

static inline D2 d2_mul(D2 a, D2 b) {
    return _mm_mul_pd(a, b);
}

static inline D2 d2_min(D2 a, D2 b) {
    return _mm_min_pd(a, b);
}

static inline D2 d2_max(D2 a, D2 b) {
    return _mm_max_pd(a, b);
}

static inline unsigned d2_gt_bits(D2 a, D2 b) {
    return (unsigned)_mm_movemask_pd(_mm_cmpgt_pd(a, b));
}
#else
typedef struct {
    double low, high;
} D2;

static inline D2 d2(double low, double high) {
    return (D2){low, high};
}

static inline D2 d2_swap(D2 a) {
    return d2(a.high, a.low);
}

static inline D2 d2_add(D2 a, D2 b) {
    return d2(a.low + b.low, a.high + b.high);
}

static inline D2 d2_sub(D2 a, D2 b) {
    return d2(a.low - b.low, a.high - b.high);
}

static inline D2 d2_mul(D2 a, D2 b) {
    return d2(a.low * b.low, a.high * b.high);
}

static inline D2 d2_min(D2 a, D2 b) {
    return d2(a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high);
}

static inline D2 d2_max(D2 a, D2 b) {
    return d2(a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high);
}

static inline unsigned d2_gt_bits(D2 a, D2 b) {
    return (unsigned)(a.low > b.low) | (unsigned)(a.high > b.high) << 1;
}
#endif
