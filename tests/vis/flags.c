// -maxdistance, the choice of quality, and the flags that only other compilers have.
#include "tests/vis/fixtures.h"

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
        const Vec3 from = vec3(x, y, 170);
        const Vec3 way = vec3_of_angles(random_between(&random, 0, 360), -20);
        const Vec3 to = vec3_step(from, way, 299);
        if (bsp_leaf_at(&all, 0, from) && bsp_leaf_at(&all, 0, to))
            CHECK_EQUAL(pvs_holds(&near, from, to), pvs_holds(&all, from, to));
    }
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

TEST(other_compilers_flags_are_answered_by_name) {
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
