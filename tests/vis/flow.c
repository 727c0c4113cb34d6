// The PVS hides what is hidden, and nothing else.
#include "tests/support/randommap.h"
#include "tests/vis/fixtures.h"
#include "vis/vis.h"

TEST(walls_hide_and_corridors_do_not) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        const Bsp bsp = compile(serpent(game), (Flags){.vis = ""}).bsp;
        CHECK(pvs_holds(&bsp, FIRST_START, FIRST_START));
        CHECK(pvs_holds(&bsp, FIRST_START, FIRST_END));
        CHECK(pvs_holds(&bsp, FIRST_END, SECOND_START));
        CHECK(!pvs_holds(&bsp, FIRST_START, THIRD_END));
        CHECK(!pvs_holds(&bsp, THIRD_END, FIRST_START));
    }
}

TEST(each_quality_is_safe_and_tighter_than_the_last) {
    static const char *const qualities[] = {"-fast", "", "-full"};
    compile(cluttered_hall(GAME_QUAKE, 1, 30), (Flags){0});
    int sizes[3], joined = 0;
    for (int i = 0; i < COUNT_OF(qualities); i++) {
        SUCCEEDS("vis m %s", qualities[i]);
        const Bsp bsp = load_bsp("m.bsp");
        joined = check_clear_lines(&bsp, 60000);
        sizes[i] = pvs_size(&bsp);
    }
    CHECK(sizes[0] > sizes[1]);
    CHECK(sizes[1] > sizes[2]);
    CHECK(joined > sizes[2] / 4); // or the lines tested little
}

TEST(an_open_map_is_hurried_safely_and_with_a_notice) {
    const Compiled closely = compile(cluttered_hall(GAME_QUAKE, 1, 30), (Flags){.vis = ""});
    CHECK_LACKS(closely.output, "hurried");
    CHECK_LACKS(SUCCEEDS("vis m -budget 0 -o same.bsp && cmp m.bsp same.bsp"), "hurried");
    CHECK_HOLDS(SUCCEEDS("vis m -budget 16 -threads 1"), "clusters were hurried");
    SUCCEEDS("vis m -budget 16 -threads 5 -simd off -o other.bsp && cmp m.bsp other.bsp");
    const Bsp hurried = load_bsp("m.bsp");
    check_clear_lines(&hurried, 30000);
    CHECK(pvs_size(&hurried) > pvs_size(&closely.bsp));
    CHECK(pvs_size(&hurried) < 1.1 * pvs_size(&closely.bsp));
}

TEST(only_wide_views_are_hurried_and_only_the_widest_go_unsearched) {
    CHECK_EQUAL(budget_pace(768, 2000, 100, 10, true), PACE_USUAL);
    CHECK_EQUAL(budget_pace(768, 2000, 100, 50, false), PACE_FAST);
    CHECK_EQUAL(budget_pace(768, 2000, 100, 50, true), PACE_BORROW);
    CHECK_EQUAL(budget_pace(768, 2000, 100, 90, false), PACE_SEE_ALL);
    CHECK_EQUAL(budget_pace(768, 2000, 10, 10, false), PACE_FAST);
}

TEST(whoever_asks_for_the_tightest_is_not_hurried_unless_they_say_so) {
    CHECK(options_for_flow(&(VisOptions){.quality = QUALITY_NORMAL, .budget = -1}).budget > 0);
    CHECK_EQUAL(options_for_flow(&(VisOptions){.quality = QUALITY_FULL, .budget = -1}).budget, 0);
    CHECK_EQUAL(options_for_flow(&(VisOptions){.tighten = true, .budget = -1}).budget, 0);
    CHECK_EQUAL(options_for_flow(&(VisOptions){.quality = QUALITY_FULL, .budget = 9}).budget, 9);
}

TEST(hard_geometry_hides_no_clear_line) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        const Bsp bsp = compile(random_map(test_arena(), seed).map, (Flags){.vis = "-full"}).bsp;
        check_clear_lines(&bsp, 5000);
        SUCCEEDS("vis m -budget 1 -o hurried.bsp");
        const Bsp hurried = load_bsp("hurried.bsp");
        check_clear_lines(&hurried, 1000);
        SUCCEEDS("rm m.prt && vis m");
        const Bsp lone = load_bsp("m.bsp");
        check_clear_lines(&lone, 5000);
    }
}

// The portals on the two sides of such a leaf are closer than any tolerance.
TEST(a_very_thin_leaf_passes_sight) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(-256, -64, 0, 256, 64, 128), "white");
    for (int x = -128; x <= 128; x += 128)
        map_box(map, box_of(x, -64, 0, x + 1, 64, 128), "hint hint skip");
    map_point(map, "info_player_start", vec3(-200, 0, 48), "");
    Bsp bsp = compile(map, (Flags){0}).bsp;
    int moved = 0;
    for (int i = 0; i < bsp.planes.count; i++)
        if (bsp.planes.at[i].normal.x == 1 && bsp.planes.at[i].dist == 1) {
            bsp.planes.at[i].dist = 0.004f;
            moved++;
        }
    CHECK_EQUAL(moved, 1);
    save_bsp("thin.bsp", &bsp);
    for (int fast = 0; fast < 2; fast++) {
        SUCCEEDS("vis thin %s", fast ? "-fast" : "");
        bsp = load_bsp("thin.bsp");
        CHECK(pvs_holds(&bsp, vec3(-64, 0, 64), vec3(200, 0, 64)));
        CHECK(pvs_holds(&bsp, vec3(0.002, 0, 64), vec3(-200, 0, 64)));
    }
}

TEST(threads_and_instruction_sets_give_the_same_bytes) {
    static const char *const ways[] = {"-threads 2", "-threads 7", "-simd off"};
    compile(cluttered_hall(GAME_HALFLIFE, 2, 40), (Flags){0});
    SUCCEEDS("cp m.bsp lone.bsp");
    for (int lone = 0; lone < 2; lone++) {
        const char *name = lone ? "lone" : "m";
        SUCCEEDS("vis %s -threads 1 -o first.bsp", name);
        for (int i = 0; i < COUNT_OF(ways); i++)
            SUCCEEDS("vis %s %s -o other.bsp && cmp first.bsp other.bsp", name, ways[i]);
    }
}

TEST(undecided_pairs_are_counted) {
    CHECK_HOLDS(compile(serpent(GAME_QUAKE), (Flags){.vis = ""}).output, " 0 of them undecided");
    const char *open =
        compile(cluttered_hall(GAME_QUAKE, 3, 30), (Flags){.vis = "-json m.json"}).output;
    CHECK_HOLDS(open, "of them undecided");
    CHECK_LACKS(open, " 0 of them undecided");
    CHECK_HOLDS(slurp_text("m.json"), "\"undecided_pairs\"");
}

TEST(equal_rows_are_stored_once) {
    const Bsp bsp = compile(pool(GAME_QUAKE), (Flags){.vis = ""}).bsp;
    CHECK(bsp.models.at[0].visleafs > 1);
    CHECK_EQUAL(bsp.visibility.size, 1);
}

// A long corridor opens into one end of a room, which a wall of detail parts.
TEST(detail_leaves_are_seen_one_by_one) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(0, 0, 0, 960, 512, 128), "white");
    map_box(map, box_of(0, 32, 0, 832, 512, 128), "white");
    map_box(map, box_of(200, 0, 0, 208, 32, 128), "hint skip");
    map_entity(map, "func_detail", "");
    map_box(map, box_of(832, 256, 0, 960, 272, 120), "white");
    map_point(map, "info_player_start", vec3(900, 100, 48), "");
    const Vec3 afar = vec3(16, 16, 64), in_line = vec3(900, 16, 64), aside = vec3(900, 400, 64);
    Bsp bsp = compile(map, (Flags){.vis = "-fast"}).bsp;
    CHECK(pvs_holds(&bsp, afar, aside));
    bsp = compile(map, (Flags){.vis = ""}).bsp;
    CHECK(pvs_holds(&bsp, afar, in_line) && pvs_holds(&bsp, in_line, afar));
    CHECK(!pvs_holds(&bsp, afar, aside) && !pvs_holds(&bsp, aside, afar));
}

// Its portals have more corners than SIMD has lanes.
TEST(a_round_tunnel_is_seen_through) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(-128, -128, 0, 128, 128, 768), "white");
    for (int side = 0; side < 20; side++) {
        const Vec3 out = vec3_of_angles(18 * side, 0), along = vec3_of_angles(18 * side + 90, 0);
        const Plane slab[] = {{vec3_neg(out), -96},   {out, 200},           {along, 100},
                              {vec3_neg(along), 100}, {vec3(0, 0, 1), 512}, {vec3(0, 0, -1), -256}};
        map_brush(map, slab, COUNT_OF(slab), "white");
    }
    map_point(map, "info_player_start", vec3(0, 0, 48), "");
    const Bsp bsp = compile(map, (Flags){.vis = "-strict"}).bsp;
    CHECK_HOLDS(slurp_text("m.prt"), "\n20 ");
    CHECK(pvs_holds(&bsp, vec3(0, 0, 48), vec3(0, 0, 700)));
    check_clear_lines(&bsp, 5000);
}
