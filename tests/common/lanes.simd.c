#include "tests/common/lanes.h"

#include "common/simd/simd.h"

void SIMD_NAME(exercise_lanes)(const float *first, const float *second, float *results) {
    static const int32_t order[8] = {7, 0, 3, 3, 4, 1, 6, 2};
    const F8 a = f8_load(first), b = f8_load(second);
    const M8 less = f8_lt(a, b), odd = m8_of_bits(0xaa);
    const U8 words = u8_or_if(u8_or_if(u8(0), less, u8(5)), odd, u8(3));
    uint32_t stored[8];
    u8_store(stored, words);
    const F8 rows[LANE_RESULTS] = {
        f8_madd(a, b, a),
        f8_sub(a, b),
        f8_div(a, b),
        f8_sqrt(f8_abs(a)),
        f8_min(a, b),
        f8_max(a, b),
        f8_select(less, a, b),
        f8_keep(m8_and(f8_le(a, b), odd), a),
        f8_keep(m8_or(f8_eq(a, b), odd), a),
        f8_keep(m8_and_not(odd, less), b),
        f8((float)m8_bits(less)),
        f8_shuffle(a, order),
        f8(f8_sum(a)),
        f8(f8_least(a)),
        f8(f8_greatest(a)),
        v8_cross((V8){a, b, a}, (V8){b, b, a}).y,
        f8((float)(m8_bits(u8_is_zero(words)) << 8 | stored[0] << 4 | stored[7])),
    };
    for (int i = 0; i < LANE_RESULTS; i++)
        f8_store(results + 8 * i, rows[i]);
}
