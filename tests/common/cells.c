#include "common/tree/cell.h"
#include "tests/support/check.h"
#include "tests/support/mapmaker.h"

static void check_three_edges_a_corner(const Cell *cell) {
    int *degrees = NEW(test_arena(), int, cell->corner_count);
    for (int i = 0; i < cell->edge_count; i++)
        for (int k = 0; k < 2; k++)
            degrees[cell->edges[i].ends[k]]++;
    for (int i = 0; i < cell->corner_count; i++)
        CHECK_EQUAL(degrees[i], 3);
}

// Planes with small whole coefficients keep passing through the corners that earlier ones made.
TEST(cutting_through_corners_and_edges_keeps_a_cell_whole) {
    Random random = {7};
    for (int round = 0; round < 300; round++) {
        Cell cell = cell_of_box(test_arena(), box_of(-2, -2, -2, 2, 2, 2));
        for (int cut = 0; cut < 12; cut++) {
            const Vec3 way = vec3(random_below(&random, 3) - 1, random_below(&random, 3) - 1,
                                  random_below(&random, 3) - 1);
            const Vec3 corner = cell.corners[random_below(&random, cell.corner_count)];
            const Plane plane = {vec3_unit(way), vec3_dot(vec3_unit(way), corner)};
            if (vec3_length(way) == 0 || cell_side(&cell, plane, 0.01) != SIDE_BOTH)
                continue;
            Cell parts[2];
            cell_split(test_arena(), &cell, &plane, parts);
            const Winding section = cell_section(test_arena(), &parts[0], &plane);
            CHECK(vec3_dot(vec3_unit(winding_area_vector(section)), plane.normal) > 0.999);
            for (int k = 0; k < 2; k++) {
                CHECK_EQUAL(cell_side(&parts[k], plane, 1e-6), k ? SIDE_BACK : SIDE_FRONT);
                CHECK(cell_core(&parts[k]).thickness > 0);
                check_three_edges_a_corner(&parts[k]);
            }
            cell = parts[random_below(&random, 2)];
        }
    }
}

TEST(a_box_is_cut_as_any_other_cell_is) {
    const Cell box = cell_of_box(test_arena(), box_of(0, 0, 0, 2, 3, 5));
    Cell plain = box;
    plain.is_box = false;
    for (int side = 0; side < 6; side++) {
        Plane plane = {vec3(side / 2 == 0, side / 2 == 1, side / 2 == 2), 1};
        plane = side % 2 ? plane_flipped(plane) : plane;
        Cell fast[2], slow[2];
        cell_split(test_arena(), &box, &plane, fast);
        cell_split(test_arena(), &plain, &plane, slow);
        const Winding sections[2] = {cell_section(test_arena(), &fast[0], &plane),
                                     cell_section(test_arena(), &slow[0], &plane)};
        CHECK(vec3_equal(winding_area_vector(sections[0]), winding_area_vector(sections[1])));
        for (int k = 0; k < 2; k++)
            CHECK(vec3_equal(fast[k].bounds.mins, slow[k].bounds.mins) &&
                  vec3_equal(fast[k].bounds.maxs, slow[k].bounds.maxs));
    }
}
