// info_overview_point, info_portal and info_leaf.
#include "tests/vis/fixtures.h"

TEST(an_overview_point_sees_all_or_is_seen_by_all) {
    for (int reverse = 0; reverse < 2; reverse++) {
        MapMaker *map = serpent(GAME_HALFLIFE);
        map_point(map, "info_overview_point", THIRD_END, reverse ? "reverse=1" : "");
        const Bsp bsp = compile(map, (Flags){.vis = ""}).bsp;
        CHECK_EQUAL(pvs_holds(&bsp, THIRD_END, FIRST_START), !reverse);
        CHECK_EQUAL(pvs_holds(&bsp, FIRST_START, THIRD_END), reverse);
    }
}

TEST(an_info_portal_and_its_neighbours_see_the_target_one_way) {
    for (int spread = 0; spread < 2; spread++) {
        MapMaker *map = long_corridor();
        const Vec3 target = vec3(1200, 64, 64);
        map_point(map, "info_portal", FIRST_START, spread ? "target=end|neighbor=1" : "target=end");
        map_point(map, "info_leaf", target, "targetname=end");
        const Bsp bsp = compile(map, (Flags){.vis = "-maxdistance 100"}).bsp;
        CHECK(pvs_holds(&bsp, FIRST_START, target) && !pvs_holds(&bsp, target, FIRST_START));
        CHECK_EQUAL(pvs_holds(&bsp, vec3(300, 64, 64), target), spread);
        CHECK(!pvs_holds(&bsp, vec3(600, 64, 64), target));
    }
}

// Hints cut a floor into squares, so that most are reached by several ways, some of them long.
TEST(an_info_portal_reaches_every_cluster_within_its_steps) {
    enum { SIDE = 5, SQUARE = 128, STEPS = 3 };
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    const Box floor = box_of(0, 0, 0, SIDE * SQUARE, SIDE * SQUARE, 128);
    map_room(map, floor, "white");
    for (int at = SQUARE; at < SIDE * SQUARE; at += SQUARE) {
        map_box(map, box_of(at, 0, 0, at + 8, floor.maxs.y, 128), "hint skip");
        map_box(map, box_of(0, at, 0, floor.maxs.x, at + 8, 128), "skip skip hint skip");
    }
    const Vec3 closet = vec3(-192, 64, 64);
    map_room(map, box_padded((Box){closet, closet}, 64), "white");
    map_point(map, "info_leaf", closet, "targetname=closet");
    map_point(map, "info_portal", vec3(64, 64, 64),
              text_print(test_arena(), "target=closet|neighbor=%d", STEPS));
    const Bsp bsp = compile(map, (Flags){.vis = ""}).bsp;
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE; y++)
            CHECK_EQUAL(pvs_holds(&bsp, vec3(x * SQUARE + 64, y * SQUARE + 64, 64), closet),
                        x + y <= STEPS);
}

// The point is on one side of the pillar, and the rest of its cluster is cut into other leaves.
TEST(an_overview_point_among_detail_serves_its_whole_cluster) {
    for (int reverse = 0; reverse < 2; reverse++) {
        MapMaker *map = serpent(GAME_HALFLIFE);
        const Vec3 before = vec3(390, 24, 64), behind = vec3(426, 24, 64);
        map_point(map, "info_overview_point", before, reverse ? "reverse=1" : "");
        const Bsp bsp = compile(map, (Flags){.vis = ""}).bsp;
        CHECK(bsp_leaf_at(&bsp, 0, before) != bsp_leaf_at(&bsp, 0, behind));
        CHECK_EQUAL(pvs_holds(&bsp, behind, THIRD_END), !reverse);
        CHECK_EQUAL(pvs_holds(&bsp, THIRD_END, behind), reverse);
    }
}

TEST(a_vis_entity_that_cannot_work_is_named_by_line) {
    MapMaker *map = serpent(GAME_HALFLIFE);
    map_point(map, "info_portal", FIRST_START, "target=nothing|neighbor=40");
    map_point(map, "info_overview_point", vec3(500, 136, 64), "");
    const char *output = compile(map, (Flags){.vis = ""}).output;
    CHECK_HOLDS(output, "m.map:");
    CHECK_HOLDS(output, "no info_leaf is named \"nothing\"");
    CHECK_HOLDS(output, "neighbor 40 is taken as 16");
    CHECK_HOLDS(output, "(500 136 64) is in solid");
}
