// vis with nothing but a BSP.
#include "tests/vis/fixtures.h"

#define CRC_NOTICE "will refuse players who hold the old file"

static void check_only_visibility_differs(const char *first_path, const char *second_path) {
    const Bsp first = load_bsp(first_path), second = load_bsp(second_path);
    for (int leaf = 0; leaf < first.leaves.count; leaf++)
        second.leaves.at[leaf].vis_offset = first.leaves.at[leaf].vis_offset;
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        CHECK(bytes_equal(bsp_write_lump(test_arena(), &first, lump),
                          bsp_write_lump(test_arena(), &second, lump)) ==
              (lump != LUMP_VISIBILITY));
}

TEST(a_fast_or_absent_pvs_is_tightened_and_nothing_else_changes) {
    for (int i = 0; i < 2 * GAME_COUNT; i++) {
        MapMaker *map = cluttered_hall((GameId)(i / 2), 4, 30);
        map_box(map, box_of(-640, -512, 180, 512, 512, 192), "sky");
        const Bsp before = compile(map, (Flags){.vis = i % 2 ? "-fast" : NULL}).bsp;
        SUCCEEDS("vis m -o with_portals.bsp && cp m.bsp x.bsp");
        const char *output = SUCCEEDS("vis x.bsp");
        CHECK_HOLDS(output, "rebuilt from the tree");
        CHECK_LACKS(output, "leaks");
        check_only_visibility_differs("m.bsp", "x.bsp");
        const Bsp after = load_bsp("x.bsp"), with_portals = load_bsp("with_portals.bsp");
        CHECK(pvs_size(&after) < pvs_size(&before));
        CHECK(pvs_size(&after) <= pvs_size(&with_portals) * 1.02);
        check_clear_lines(&after, 10000);
    }
}

TEST(an_output_name_leaves_the_original_alone) {
    compile(serpent(GAME_HALFLIFE), (Flags){0});
    SUCCEEDS("mkdir in && cp m.bsp in/x.bsp && vis in/x.bsp -o out.bsp && cmp m.bsp in/x.bsp");
    CHECK_TEXT(SUCCEEDS("ls in"), "x.bsp\n");
    check_only_visibility_differs("m.bsp", "out.bsp");
}

// Gives each pair of consecutive leaves, or every leaf, one row that sees all.
static void save_with_shared_offsets(Bsp bsp, bool in_pairs) {
    const int leaves = bsp.models.at[0].visleafs, size = (leaves + 7) / 8;
    Buffer lump = {.arena = test_arena()};
    for (int i = 0; i < leaves * size; i++)
        buffer_u8(&lump, 0xff);
    bsp.visibility = buffer_bytes(&lump);
    for (int leaf = 0; leaf < leaves; leaf++)
        bsp.leaves.at[leaf + 1].vis_offset = in_pairs ? leaf / 2 * size : 0;
    save_bsp("x.bsp", &bsp);
}

TEST(shared_offsets_are_clusters_unless_equal_rows_were_shared) {
    const Bsp bsp = compile(cluttered_hall(GAME_QUAKE, 5, 12), (Flags){0}).bsp;
    const int leaves = bsp.models.at[0].visleafs;
    const char *one_each = text_print(test_arena(), "%d leaves in %d clusters", leaves, leaves);
    save_with_shared_offsets(bsp, false);
    CHECK_HOLDS(SUCCEEDS("vis x"), one_each);
    save_with_shared_offsets(bsp, true);
    CHECK_LACKS(SUCCEEDS("vis x"), one_each);
    const Bsp paired = load_bsp("x.bsp");
    check_clear_lines(&paired, 10000);
}

TEST(a_large_map_with_no_pvs_has_its_small_leaves_grouped) {
    const Bsp before = compile(cluttered_hall(GAME_QUAKE, 10, 650), (Flags){0}).bsp;
    const int leaves = before.models.at[0].visleafs;
    if (leaves < 2200)
        FAIL("the map has only %d leaves", leaves);
    CHECK_LACKS(SUCCEEDS("cp m.bsp x.bsp && vis -fast x"),
                text_print(test_arena(), "in %d clusters", leaves));
    const Bsp after = load_bsp("x.bsp");
    check_clear_lines(&after, 20000);
}

TEST(liquids_stay_as_they_were_unless_a_flag_says) {
    static const struct {
        const char *first, *second; // the first is null for a map never vised
        GameId game;
        bool sees;
    } cases[] = {
        {NULL, "", GAME_HALFLIFE, false},         {NULL, "", GAME_QUAKE, true},
        {"-transwater", "", GAME_HALFLIFE, true}, {"-notranswater", "", GAME_QUAKE, false},
        {"", "-transwater", GAME_HALFLIFE, true}, {"", "-notranswater", GAME_QUAKE, false},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        compile(pool(cases[i].game), (Flags){.vis = cases[i].first});
        CHECK_HOLDS(SUCCEEDS("cp m.bsp x.bsp && vis x %s", cases[i].second),
                    cases[i].sees ? "liquids can be seen" : "liquids cannot be seen");
        const Bsp bsp = load_bsp("x.bsp");
        CHECK_EQUAL(pvs_holds(&bsp, ABOVE_POOL, IN_POOL), cases[i].sees);
        CHECK_EQUAL(pvs_holds(&bsp, IN_POOL, ABOVE_POOL), cases[i].sees);
    }
}

TEST(a_fence_is_seen_through) {
    MapMaker *map = serpent(GAME_QUAKE);
    map_entity(map, "func_detail_fence", "");
    map_box(map, box_of(600, 0, 0, 604, 128, 128), "{fence");
    map_point(map, "info_null", FIRST_END, "");
    compile(map, (Flags){0});
    SUCCEEDS("cp m.bsp x.bsp && vis x");
    const Bsp bsp = load_bsp("x.bsp");
    CHECK(pvs_holds(&bsp, FIRST_START, FIRST_END));
}

TEST(a_leaky_map_is_named_and_gets_a_safe_pvs) {
    MapMaker *map = serpent(GAME_HALFLIFE);
    map_point(map, "light", vec3(500, -300, 64), "");
    compile(map, (Flags){.bsp = "-allowleaks"});
    CHECK_HOLDS(SUCCEEDS("cp m.bsp x.bsp && vis x"), "x.bsp: warning: the map leaks");
    const Bsp bsp = load_bsp("x.bsp");
    check_clear_lines(&bsp, 10000);
    CHECK(pvs_holds(&bsp, vec3(-9000, -9000, 64), vec3(9000, -9000, 9000)));
    CHECK(!pvs_holds(&bsp, FIRST_START, THIRD_END));
}

TEST(a_new_crc_is_announced_and_keepcrc_avoids_it) {
    CHECK_LACKS(compile(cluttered_hall(GAME_HALFLIFE, 6, 20), (Flags){.vis = "-fast"}).output,
                "CRC");
    CHECK_HOLDS(SUCCEEDS("cp m.bsp x.bsp && vis x -o new.bsp"), CRC_NOTICE);
    CHECK(engine_crc("new.bsp", 0) != engine_crc("m.bsp", 0));
    CHECK_LACKS(SUCCEEDS("vis new"), CRC_NOTICE);

    CHECK_LACKS(SUCCEEDS("vis x -keepcrc"), CRC_NOTICE);
    CHECK_EQUAL(engine_crc("x.bsp", 0), engine_crc("m.bsp", 0));
    check_only_visibility_differs("m.bsp", "x.bsp");
    const Bsp kept = load_bsp("x.bsp"), plain = load_bsp("new.bsp");
    CHECK(pvs_covers(&kept, &plain) && pvs_covers(&plain, &kept));
}

TEST(keepcrc_serves_both_readings_of_blue_shift) {
    Bsp bsp = compile(cluttered_hall(GAME_HALFLIFE, 7, 10), (Flags){0}).bsp;
    bsp.blue_shift = true;
    save_with_shared_offsets(bsp, true);
    SUCCEEDS("vis x -keepcrc -o kept.bsp");
    CHECK(load_bsp("kept.bsp").blue_shift);
    check_only_visibility_differs("x.bsp", "kept.bsp");
    for (int skipped = 0; skipped < 2; skipped++)
        CHECK_EQUAL(engine_crc("kept.bsp", skipped), engine_crc("x.bsp", skipped));
}

TEST(bsp2_works_and_quake_needs_no_crc) {
    compile(serpent(GAME_QUAKE), (Flags){.csg = "-bsp2"});
    CHECK_LACKS(SUCCEEDS("cp m.bsp x.bsp && vis x"), "CRC");
    const Bsp bsp = load_bsp("x.bsp");
    CHECK(bsp.format == &format_bsp2 && !pvs_holds(&bsp, FIRST_START, THIRD_END));
    CHECK_HOLDS(SUCCEEDS("vis x -keepcrc"), "-keepcrc is not needed");
}
