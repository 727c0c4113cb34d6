// Eight lanes as two halves of four, for instruction sets with 128-bit registers.
#pragma once

typedef struct {
    F4 low, high;
} F8;

typedef struct {
    M4 low, high;
} M8;

#define UNARY(op)                                     \
    static ALWAYS_INLINE F8 f8_##op(F8 a) {           \
        return (F8){f4_##op(a.low), f4_##op(a.high)}; \
    }

#define BINARY(Result, Operand, wide, narrow)                          \
    static ALWAYS_INLINE Result wide(Operand a, Operand b) {           \
        return (Result){narrow(a.low, b.low), narrow(a.high, b.high)}; \
    }

UNARY(sqrt)
UNARY(abs)
UNARY(swap_pairs)
UNARY(swap_lanes)
BINARY(F8, F8, f8_add, f4_add)
BINARY(F8, F8, f8_sub, f4_sub)
BINARY(F8, F8, f8_mul, f4_mul)
BINARY(F8, F8, f8_div, f4_div)
BINARY(F8, F8, f8_min, f4_min)
BINARY(F8, F8, f8_max, f4_max)
BINARY(M8, F8, f8_lt, f4_lt)
BINARY(M8, F8, f8_le, f4_le)
BINARY(M8, F8, f8_eq, f4_eq)
BINARY(M8, M8, m8_and, m4_and)
BINARY(M8, M8, m8_or, m4_or)
BINARY(M8, M8, m8_and_not, m4_and_not)

#undef UNARY
#undef BINARY

static ALWAYS_INLINE F8 f8(float x) {
    return (F8){f4(x), f4(x)};
}

static ALWAYS_INLINE F8 f8_load(const float *from) {
    return (F8){f4_load(from), f4_load(from + 4)};
}

static ALWAYS_INLINE void f8_store(float *to, F8 a) {
    f4_store(to, a.low);
    f4_store(to + 4, a.high);
}

static ALWAYS_INLINE float f8_first(F8 a) {
    return f4_first(a.low);
}

static ALWAYS_INLINE F8 f8_swap_halves(F8 a) {
    return (F8){a.high, a.low};
}

static ALWAYS_INLINE F8 f8_select(M8 mask, F8 a, F8 b) {
    return (F8){f4_select(mask.low, a.low, b.low), f4_select(mask.high, a.high, b.high)};
}

static ALWAYS_INLINE unsigned m8_bits(M8 mask) {
    return m4_bits(mask.low) | m4_bits(mask.high) << 4;
}

static ALWAYS_INLINE M8 m8_of_bits(unsigned bits) {
    return (M8){m4_of_bits(bits), m4_of_bits(bits >> 4)};
}

static ALWAYS_INLINE F8 f8_shuffle(F8 a, const int32_t *lanes) {
    float from[8], to[8];
    f8_store(from, a);
    for (int i = 0; i < 8; i++)
        to[i] = from[lanes[i]];
    return f8_load(to);
}

typedef struct {
    U4 low, high;
} U8;

static ALWAYS_INLINE U8 u8(uint32_t x) {
    return (U8){u4(x), u4(x)};
}

static ALWAYS_INLINE U8 u8_or_if(U8 a, M8 mask, U8 b) {
    return (U8){u4_or_if(a.low, mask.low, b.low), u4_or_if(a.high, mask.high, b.high)};
}

static ALWAYS_INLINE M8 u8_is_zero(U8 a) {
    return (M8){u4_is_zero(a.low), u4_is_zero(a.high)};
}

static ALWAYS_INLINE void u8_store(uint32_t *to, U8 a) {
    u4_store(to, a.low);
    u4_store(to + 4, a.high);
}
