#include "common/base/hash.h"
#include "tests/common/lanes.h"
#include "tests/support/check.h"

static float awkward_float(Random *random) {
    const float special[] = {0.0f, -0.0f, 1, -1, INFINITY, NAN, 1e-40f};
    const int pick = random_below(random, 40);
    return pick < COUNT_OF(special) ? special[pick] : (float)random_between(random, -100, 100);
}

TEST(every_instruction_set_computes_what_the_plain_one_does) {
    const Simd sets[] = {simd_best(), simd_best() == SIMD_AVX2 ? SIMD_SSE2 : SIMD_PLAIN};
    Random random = {1};
    for (int round = 0; round < 4000; round++) {
        float inputs[16], plain[8 * LANE_RESULTS], fast[8 * LANE_RESULTS];
        for (int i = 0; i < 16; i++)
            inputs[i] = awkward_float(&random);
        exercise_lanes_plain(inputs, inputs + 8, plain);
        SIMD_PICK(sets[round % 2], exercise_lanes)(inputs, inputs + 8, fast);
        for (int i = 0; i < 8 * LANE_RESULTS; i++)
            CHECK(isnan(plain[i]) ? isnan(fast[i])
                                  : plain[i] == fast[i] && !signbit(plain[i]) == !signbit(fast[i]));
    }
}

TEST(the_plain_lanes_compute_what_their_names_say) {
    const float a[8] = {1, -2, 3, 4, 5, 6, 7, 8}, b[8] = {2, 2, 2, 2, 2, 2, 2, 9};
    const float first_lanes[LANE_RESULTS] = {3, -1,   0.5f, 1,  1,  2, 1, 0,     0,
                                             0, 0x83, 8,    32, -2, 8, 1, 0x5457};
    float results[8 * LANE_RESULTS];
    exercise_lanes_plain(a, b, results);
    for (int i = 0; i < LANE_RESULTS; i++)
        CHECK_EQUAL(results[8 * i], first_lanes[i]);
}
