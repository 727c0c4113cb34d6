// Eight floats at a time, for *.simd.c files (see dispatch.h).
//
// Each back end gives the types F8 (floats) and M8 (a truth per lane) and these operations, with
// the same result to the bit. Nothing is fused or approximate. Memory needs no alignment.
//
//   f8(x)  f8_load(p)  f8_store(p, a)
//   f8_add  f8_sub  f8_mul  f8_div  f8_sqrt  f8_abs
//   f8_min(a, b) is a < b ? a : b, and f8_max(a, b) is a > b ? a : b, so a NaN gives b
//   f8_lt  f8_le  f8_eq           false for a NaN
//   f8_select(m, a, b)            m ? a : b
//   m8_and  m8_or  m8_and_not(a, b) is a && !b
//   m8_bits(m)  m8_of_bits(bits)  lane i is bit i
//   f8_shuffle(a, lanes)          lane i takes a's lane lanes[i], an int32_t from 0 to 7
//
// U8 holds 32 bits a lane:
//
//   u8(bits)  u8_store(p, a)  u8_is_zero(a)
//   u8_or_if(a, m, b)             m ? a | b : a
#pragma once

#include "common/simd/dispatch.h"
#include "common/sys/compiler.h"

#include <stdbool.h>

#if defined(SIMD_BUILD_avx2)
#define SIMD_NAME(name) name##_avx2
#include "common/simd/avx2.h"
#elif defined(SIMD_BUILD_sse2)
#define SIMD_NAME(name) name##_sse2
#include "common/simd/sse2.h"
#elif defined(SIMD_BUILD_neon)
#define SIMD_NAME(name) name##_neon
#include "common/simd/neon.h"
#else
#define SIMD_NAME(name) name##_plain
#include "common/simd/plain.h"
#endif

static ALWAYS_INLINE M8 f8_gt(F8 a, F8 b) {
    return f8_lt(b, a);
}

static ALWAYS_INLINE M8 f8_ge(F8 a, F8 b) {
    return f8_le(b, a);
}

static ALWAYS_INLINE F8 f8_neg(F8 a) {
    return f8_sub(f8(0), a);
}

// a * b + c, rounded twice.
static ALWAYS_INLINE F8 f8_madd(F8 a, F8 b, F8 c) {
    return f8_add(f8_mul(a, b), c);
}

static ALWAYS_INLINE F8 f8_clamp(F8 a, F8 low, F8 high) {
    return f8_min(f8_max(a, low), high);
}

// `a` where the mask holds, and 0 elsewhere.
static ALWAYS_INLINE F8 f8_keep(M8 mask, F8 a) {
    return f8_select(mask, a, f8(0));
}

static ALWAYS_INLINE bool m8_any(M8 mask) {
    return m8_bits(mask) != 0;
}

static ALWAYS_INLINE bool m8_all(M8 mask) {
    return m8_bits(mask) == 0xff;
}

// Folds the lanes with `op`, halves first, so that every build rounds in the same order.
#define F8_FOLD(name, op)                         \
    static ALWAYS_INLINE float name(F8 a) {       \
        a = op(a, f8_swap_halves(a));             \
        a = op(a, f8_swap_pairs(a));              \
        return f8_first(op(a, f8_swap_lanes(a))); \
    }

F8_FOLD(f8_sum, f8_add)
F8_FOLD(f8_least, f8_min)
F8_FOLD(f8_greatest, f8_max)

// Eight vectors, a lane each.
typedef struct {
    F8 x, y, z;
} V8;

static ALWAYS_INLINE V8 v8(float x, float y, float z) {
    return (V8){f8(x), f8(y), f8(z)};
}

static ALWAYS_INLINE V8 v8_load(const float *x, const float *y, const float *z) {
    return (V8){f8_load(x), f8_load(y), f8_load(z)};
}

static ALWAYS_INLINE V8 v8_add(V8 a, V8 b) {
    return (V8){f8_add(a.x, b.x), f8_add(a.y, b.y), f8_add(a.z, b.z)};
}

static ALWAYS_INLINE V8 v8_sub(V8 a, V8 b) {
    return (V8){f8_sub(a.x, b.x), f8_sub(a.y, b.y), f8_sub(a.z, b.z)};
}

static ALWAYS_INLINE V8 v8_scale(V8 a, F8 factor) {
    return (V8){f8_mul(a.x, factor), f8_mul(a.y, factor), f8_mul(a.z, factor)};
}

static ALWAYS_INLINE F8 v8_dot(V8 a, V8 b) {
    return f8_madd(a.z, b.z, f8_madd(a.y, b.y, f8_mul(a.x, b.x)));
}

static ALWAYS_INLINE V8 v8_cross(V8 a, V8 b) {
    return (V8){f8_sub(f8_mul(a.y, b.z), f8_mul(a.z, b.y)),
                f8_sub(f8_mul(a.z, b.x), f8_mul(a.x, b.z)),
                f8_sub(f8_mul(a.x, b.y), f8_mul(a.y, b.x))};
}
