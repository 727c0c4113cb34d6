#include "common/math/winding.h"
#include "tests/support/check.h"
#include "tests/support/solid.h"

TEST(portable_functions_agree_with_libm) {
    Random random = {1};
    for (int i = 0; i < 20000; i++) {
        const double a = random_between(&random, -800, 800), b = random_between(&random, -4, 4);
        CHECK_NEAR(sin_degrees(a), sin(a * PI / 180), 1e-14);
        CHECK_NEAR(cos_degrees(a), cos(a * PI / 180), 1e-14);
        CHECK_NEAR(atan2_degrees(a, 200 * b), atan2(a, 200 * b) * 180 / PI, 1e-12);
        CHECK_NEAR(acos_degrees(b / 4), acos(b / 4) * 180 / PI, 1e-12);
        CHECK_NEAR(pow_portable(fabs(a), b) / pow(fabs(a), b), 1, 1e-13);
    }
}

TEST(right_angles_are_exact) {
    for (int quarter = -9; quarter <= 9; quarter++) {
        CHECK_EQUAL(sin_degrees(90 * quarter), round(sin(quarter * PI / 2)));
        CHECK_EQUAL(cos_degrees(90 * quarter), round(cos(quarter * PI / 2)));
    }
    CHECK_EQUAL(atan2_degrees(0, -1), 180);
    CHECK_EQUAL(atan2_degrees(-1, 0), -90);
}

static Plane random_plane(Random *random, double reach) {
    const double yaw = random_between(random, 0, 360), pitch = random_between(random, -90, 90);
    return (Plane){vec3_of_angles(yaw, pitch), random_between(random, -reach, reach)};
}

TEST(a_plane_s_winding_faces_its_way) {
    Random random = {2};
    for (int i = 0; i < 100; i++) {
        const Plane plane = random_plane(&random, 100);
        const Winding square = winding_of_plane(test_arena(), plane, 10);
        CHECK_NEAR(vec3_dot(winding_area_vector(square), plane.normal), 400, 1e-9);
        Plane again;
        CHECK(plane_through(square.points[0], square.points[1], square.points[2], &again));
        CHECK_NEAR(again.dist, plane.dist, 1e-9);
    }
}

TEST(a_split_keeps_the_area_and_parts_the_sides) {
    Random random = {3};
    int splits = 0;
    for (int i = 0; i < 500; i++) {
        const Winding whole = winding_of_plane(test_arena(), random_plane(&random, 10), 100);
        const Plane knife = random_plane(&random, 50);
        Winding front, back;
        splits += winding_split(test_arena(), whole, knife, 1e-6, &front, &back) == SIDE_BOTH;
        CHECK_NEAR(winding_area(front) + winding_area(back), winding_area(whole), 1e-6);
        CHECK(!(winding_side(front, knife, 1e-6) & SIDE_BACK));
        CHECK(!(winding_side(back, knife, 1e-6) & SIDE_FRONT));
    }
    CHECK(splits > 300);
}

TEST(the_plane_table_welds_rounding_and_pairs_opposites) {
    Random random = {4};
    PlaneTable table = {0};
    for (int i = 0; i < 3000; i++) {
        const Plane plane = random_plane(&random, 4000);
        Vec3 u, v;
        vec3_basis(plane.normal, &u, &v);
        const Vec3 near = vec3_step(vec3_scale(plane.normal, plane.dist), u, 3000);
        const int index = plane_table_find(test_arena(), &table, plane, near);
        const Vec3 turned = vec3_unit(vec3_step(plane.normal, u, 4e-6));
        const Plane noisy = {turned, vec3_dot(turned, near) + 0.001};
        CHECK_EQUAL(plane_table_find(test_arena(), &table, plane_flipped(noisy), near), index ^ 1);
        const Vec3 even = table.planes.at[index & ~1].normal;
        CHECK(even.v[vec3_major_axis(even)] > 0);
    }
    CHECK_EQUAL(table.planes.count, 6000);
}

TEST(the_plane_table_keeps_a_hundredth_of_a_unit) {
    PlaneTable table = {0};
    const Vec3 up = vec3(0, 0, 1);
    CHECK_EQUAL(plane_table_find(test_arena(), &table, (Plane){vec3(1e-9, 0, 1), 64.0001}, up), 0);
    CHECK(vec3_equal(table.planes.at[0].normal, up) && table.planes.at[0].dist == 64);
    CHECK_EQUAL(plane_table_find(test_arena(), &table, (Plane){up, 64.01}, up), 2);
}

TEST(the_plane_table_gives_an_axial_plane_one_number_on_and_off_the_grid) {
    static const double dists[] = {0, 64, -8192, 8191, 8192, -20000, 0.5};
    PlaneTable table = {0};
    for (int i = 0; i < 3 * COUNT_OF(dists); i++) {
        const int axis = i % 3;
        const Vec3 normal = vec3(axis == 0, axis == 1, axis == 2);
        const Plane plane = {normal, dists[i / 3]};
        const Vec3 near = vec3_scale(normal, plane.dist);
        const Plane noisy = {vec3_add(normal, vec3_scale(vec3_sub(vec3(1, 1, 1), normal), 1e-9)),
                             plane.dist};
        CHECK_EQUAL(plane_table_find(test_arena(), &table, noisy, near), 2 * i);
        CHECK_EQUAL(plane_table_find_axial(test_arena(), &table, axis, plane.dist + 0.001), 2 * i);
        CHECK_EQUAL(plane_table_find_axial(test_arena(), &table, axis, plane.dist), 2 * i);
        CHECK_EQUAL(plane_table_find(test_arena(), &table, plane_flipped(plane), near), 2 * i + 1);
    }
}
