// Small parts of vis, each alone.
#include "common/base/hash.h"
#include "tests/support/check.h"
#include "vis/flow/flow.h"

TEST(a_matrix_becomes_symmetric) {
    enum { SIZE = 150 };
    for (Symmetry rule = KEEP_IF_BOTH; rule <= KEEP_IF_EITHER; rule++) {
        const BitMatrix before = matrix_new(test_arena(), SIZE, SIZE);
        const BitMatrix after = matrix_new(test_arena(), SIZE, SIZE);
        Random random = {1};
        for (int i = 0; i < SIZE * SIZE / 2; i++) {
            const int row = random_below(&random, SIZE), column = random_below(&random, SIZE);
            bitset_add(matrix_row(before, row), column);
            bitset_add(matrix_row(after, row), column);
        }
        matrix_make_symmetric(after, rule);
        for (int a = 0; a < SIZE; a++)
            for (int b = 0; b < SIZE; b++) {
                const int ways =
                    bitset_has(matrix_row(before, a), b) + bitset_has(matrix_row(before, b), a);
                CHECK_EQUAL(bitset_has(matrix_row(after, a), b), ways > (rule == KEEP_IF_BOTH));
            }
    }
}

TEST(a_hull_keeps_only_its_corners_and_runs_clockwise) {
    Vec3 grid[25];
    for (int i = 0; i < COUNT_OF(grid); i++) {
        const int row = i / 5;
        grid[i] = vec3(i % 5 * 8, row * 4 + i % 3 * 1e-6, 3);
    }
    const Winding hull = convex_hull(test_arena(), grid, COUNT_OF(grid), vec3(0, 0, -1));
    CHECK_EQUAL(hull.count, 4);
    CHECK_NEAR(winding_area_vector(hull).z, -32 * 16, 0.01);
}
