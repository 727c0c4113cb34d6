#include "bsp/bsp.h"
#include "tests/support/check.h"

static Winding tile(int x, int y) {
    const Vec3 points[] = {vec3(x, y, 0), vec3(x, y + 1, 0), vec3(x + 1, y + 1, 0),
                           vec3(x + 1, y, 0)};
    return (Winding){COPY(test_arena(), Vec3, points, 4), 4};
}

TEST(merging_stops_short_of_a_concave_face) {
    Winding square[] = {tile(0, 0), tile(1, 0), tile(0, 1), tile(1, 1)};
    CHECK_EQUAL(merge_windings(test_arena(), square, 4, vec3(0, 0, 1)), 1);
    CHECK_EQUAL(square[0].count, 4);
    CHECK_EQUAL(winding_area(square[0]), 4);

    Winding bent[] = {tile(0, 0), tile(1, 0), tile(0, 1)};
    CHECK_EQUAL(merge_windings(test_arena(), bent, 3, vec3(0, 0, 1)), 2);
    CHECK_EQUAL(winding_area(bent[0]) + winding_area(bent[1]), 3);
}
