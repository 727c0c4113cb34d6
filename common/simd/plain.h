// The plain C back end of simd.h, which defines what the others must compute.
#pragma once

#include <math.h>
#include <string.h>

typedef struct {
    float lane[8];
} F8;
typedef unsigned M8;

#define LANEWISE(value)           \
    F8 result;                    \
    for (int i = 0; i < 8; i++)   \
        result.lane[i] = (value); \
    return result

#define BITWISE(truth)              \
    M8 result = 0;                  \
    for (int i = 0; i < 8; i++)     \
        result |= (M8)(truth) << i; \
    return result

static inline F8 f8(float x) {
    LANEWISE(x);
}

static inline F8 f8_load(const float *from) {
    LANEWISE(from[i]);
}

static inline void f8_store(float *to, F8 a) {
    memcpy(to, a.lane, sizeof a.lane);
}

static inline F8 f8_add(F8 a, F8 b) {
    LANEWISE(a.lane[i] + b.lane[i]);
}

static inline F8 f8_sub(F8 a, F8 b) {
    LANEWISE(a.lane[i] - b.lane[i]);
}

static inline F8 f8_mul(F8 a, F8 b) {
    LANEWISE(a.lane[i] * b.lane[i]);
}

static inline F8 f8_div(F8 a, F8 b) {
    LANEWISE(a.lane[i] / b.lane[i]);
}

static inline F8 f8_min(F8 a, F8 b) {
    LANEWISE(a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]);
}

static inline F8 f8_max(F8 a, F8 b) {
    LANEWISE(a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]);
}

static inline F8 f8_sqrt(F8 a) {
    LANEWISE(sqrtf(a.lane[i]));
}

static inline F8 f8_abs(F8 a) {
    LANEWISE(fabsf(a.lane[i]));
}

static inline F8 f8_swap_pairs(F8 a) {
    LANEWISE(a.lane[i ^ 2]);
}

static inline F8 f8_swap_lanes(F8 a) {
    LANEWISE(a.lane[i ^ 1]);
}

static inline float f8_first(F8 a) {
    return a.lane[0];
}

static inline M8 f8_lt(F8 a, F8 b) {
    BITWISE(a.lane[i] < b.lane[i]);
}

static inline M8 f8_le(F8 a, F8 b) {
    BITWISE(a.lane[i] <= b.lane[i]);
}

static inline M8 f8_eq(F8 a, F8 b) {
    BITWISE(a.lane[i] == b.lane[i]);
}

static inline F8 f8_select(M8 mask, F8 a, F8 b) {
    LANEWISE((mask >> i) & 1 ? a.lane[i] : b.lane[i]);
}

static inline M8 m8_and(M8 a, M8 b) {
    return a & b;
}

static inline M8 m8_or(M8 a, M8 b) {
    return a | b;
}

static inline M8 m8_and_not(M8 a, M8 b) {
    return a & ~b;
}

static inline unsigned m8_bits(M8 mask) {
    return mask;
}

static inline M8 m8_of_bits(unsigned bits) {
    return bits & 0xff;
}

static inline F8 f8_swap_halves(F8 a) {
    LANEWISE(a.lane[i ^ 4]);
}

static inline F8 f8_shuffle(F8 a, const int32_t *lanes) {
    LANEWISE(a.lane[lanes[i]]);
}

typedef struct {
    uint32_t lane[8];
} U8;

static inline U8 u8(uint32_t x) {
    return (U8){{x, x, x, x, x, x, x, x}};
}

static inline U8 u8_or_if(U8 a, M8 mask, U8 b) {
    for (int i = 0; i < 8; i++)
        a.lane[i] |= (mask >> i) & 1 ? b.lane[i] : 0;
    return a;
}

static inline M8 u8_is_zero(U8 a) {
    BITWISE(a.lane[i] == 0);
}

static inline void u8_store(uint32_t *to, U8 a) {
    memcpy(to, a.lane, sizeof a.lane);
}
