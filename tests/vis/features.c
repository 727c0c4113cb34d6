// Flags, entities and ambient sounds.
#include "tests/vis/fixtures.h"

// A corridor along x, with a leaf for each 256 units.
static MapMaker *long_corridor(void) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(0, 0, 0, 1280, 128, 128), "white");
    for (int x = 256; x < 1280; x += 256)
        map_box(map, box_of(x, 0, 0, x + 8, 128, 128), "hint skip");
    map_point(map, "info_player_start", FIRST_START, "");
    return map;
}

TEST(maxdistance_hides_leaves_that_far_apart) {
    const Vec3 fourth = vec3(800, 64, 64), fifth = vec3(1200, 64, 64);
    Bsp bsp = compile(long_corridor(), (Flags){.vis = "-maxdistance 513"}).bsp;
    CHECK(pvs_holds(&bsp, FIRST_START, fourth));
    CHECK(!pvs_holds(&bsp, FIRST_START, fifth) && !pvs_holds(&bsp, fifth, FIRST_START));
    bsp = compile(long_corridor(), (Flags){.vis = "-visdist 512"}).bsp;
    CHECK(!pvs_holds(&bsp, FIRST_START, fourth));
    CHECK_HOLDS(FAILS("vis m -maxdistance -5"), "-maxdistance");
}

TEST(maxdistance_keeps_every_line_that_is_shorter) {
    const Bsp all = compile(cluttered_hall(GAME_QUAKE, 8, 20), (Flags){.vis = ""}).bsp;
    SUCCEEDS("vis m -maxdistance 300");
    const Bsp near = load_bsp("m.bsp");
    CHECK(pvs_size(&near) < pvs_size(&all));
    Random random = {1};
    for (int i = 0; i < 5000; i++) {
        const double x = random_between(&random, -500, 500), y = random_between(&random, -500, 500);
        const Vec3 from = vec3(x, y, 170),
                   way = vec3_of_angles(random_between(&random, 0, 360), -20);
        const Vec3 to = vec3_step(from, way, 299);
        if (bsp_leaf_at(&all, 0, from) && bsp_leaf_at(&all, 0, to))
            CHECK_EQUAL(pvs_holds(&near, from, to), pvs_holds(&all, from, to));
    }
}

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

TEST(level_0_is_fast_and_any_other_is_the_default) {
    compile(cluttered_hall(GAME_QUAKE, 9, 20), (Flags){.vis = ""});
    SUCCEEDS("vis m -level 1 -o one.bsp && cmp one.bsp m.bsp");
    SUCCEEDS("vis m -fast -o fast.bsp && vis m -level 0 -o zero.bsp && cmp zero.bsp fast.bsp");
    FAILS("cmp zero.bsp m.bsp");
    CHECK_HOLDS(FAILS("vis m -level many"), "-level");
}

TEST(hlvis_chooses_the_quality_over_the_flags) {
    static const char *const qualities[] = {"-fast", "-normal", "-full"};
    for (int i = 0; i < COUNT_OF(qualities); i++) {
        const char *own = qualities[i], *other = qualities[(i + 1) % COUNT_OF(qualities)];
        MapMaker *map = cluttered_hall(GAME_HALFLIFE, 1, 30);
        const Bytes wanted = compile(map, (Flags){.vis = own}).bsp.visibility;
        CHECK(!bytes_equal(compile(map, (Flags){.vis = other}).bsp.visibility, wanted));
        map_point(map, "info_compile_parameters", vec3(-590, 0, 100),
                  text_print(test_arena(), "hlcsg=1|hlbsp=1|hlvis=%d", i + 1));
        CHECK(bytes_equal(compile(map, (Flags){.vis = other}).bsp.visibility, wanted));
    }
}

TEST(the_peers_other_flags_are_answered_by_name) {
    static const char *const harmless[] = {"nofixprt", "nostate", "noautoclean",
                                           "targetchecks 0.5"};
    static const char *const refused[] = {"phsonly", "server", "noambient"};
    compile(serpent(GAME_HALFLIFE), (Flags){0});
    for (int i = 0; i < COUNT_OF(harmless); i++)
        CHECK_HOLDS(SUCCEEDS("vis -%s m", harmless[i]),
                    text_split(test_arena(), harmless[i], " ").at[0]);
    for (int i = 0; i < COUNT_OF(refused); i++) {
        const char *output = FAILS("vis -%s m", refused[i]);
        CHECK_HOLDS(output, refused[i]);
        CHECK_LACKS(output, "unknown flag");
    }
}

static const uint8_t *ambient_at(const Bsp *bsp, Vec3 point) {
    return bsp->leaves.at[bsp_leaf_at(bsp, 0, point)].ambient;
}

TEST(leaves_hear_the_sky_and_liquids_that_they_see) {
    static const struct {
        const char *texture, *group_keys, *flags;
        GameId game;
        uint32_t levels; // water, sky, slime, lava, from the low byte
    } cases[] = {
        {"*water1", "", "", GAME_QUAKE, 0xff},
        {"*04water1", "", "-noambientsky", GAME_QUAKE, 0xff},
        {"sky1", "", "", GAME_QUAKE, 0xff00},
        {"*slime0", "", "-noambientwater", GAME_QUAKE, 0xff},
        {"*lava1", "", "-noambientslime", GAME_QUAKE, 0xff000000},
        {"*teleport", "", "", GAME_QUAKE, 0},
        {"*water1", "", "-noambientwater", GAME_QUAKE, 0},
        {"sky1", "", "-noambientsky", GAME_QUAKE, 0},
        {"*slime0", "", "-noambientslime", GAME_QUAKE, 0},
        {"*lava1", "", "-noambientlava", GAME_QUAKE, 0},
        {"sky1", "", "-noambient", GAME_QUAKE, 0},
        {"*water1", "_noambient=1", "", GAME_QUAKE, 0},
        {"sky", "", "", GAME_HALFLIFE, 0},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = serpent(cases[i].game);
        map_entity(map, "func_group", cases[i].group_keys);
        map_box(map, box_of(0, 0, 0, 64, 128, 16), cases[i].texture);
        const Bsp bsp = compile(map, (Flags){.vis = cases[i].flags}).bsp;
        if (load_u32(ambient_at(&bsp, FIRST_END)) != cases[i].levels)
            FAIL("case %d has levels %x", i, (unsigned)load_u32(ambient_at(&bsp, FIRST_END)));
        CHECK_EQUAL(load_u32(ambient_at(&bsp, THIRD_END)), 0);
    }
}

TEST(a_lone_bsp_loses_sounds_only_to_a_flag_and_never_gains_one) {
    MapMaker *map = pool(GAME_QUAKE);
    map_box(map, box_of(-112, -112, 240, 112, 112, 256), "sky1");
    compile(map, (Flags){.vis = "-noambientwater"});
    SUCCEEDS("cp m.bsp x.bsp && vis x && vis x -noambientsky -o silent.bsp");
    const Bsp kept = load_bsp("x.bsp"), silent = load_bsp("silent.bsp");
    CHECK_EQUAL(load_u32(ambient_at(&kept, ABOVE_POOL)), 0xff00);
    CHECK_EQUAL(load_u32(ambient_at(&silent, ABOVE_POOL)), 0);
}
