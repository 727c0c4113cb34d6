// Whole lightmaps: seams, leaks, black faces, resolution, and the fast path against its plain twin.
#include "tests/rad/halflife_sketch.h"

#include <stdlib.h>

static double floor_byte(const Compiled *lit, double x, double y) {
    return luxel_at(&lit->bsp, vec3(x, y, 0), UP, 0).x;
}

// A room with something of everything: lamps close to walls, a window to the sky, a texlight, a
// switched light, and things that cast shadows.
static MapMaker *busy_hall(void) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(-384, -256, 0, 384, 256, 256), "grey grey red grey grey sky");
    map_box(map, box_of(-384, -256, 192, 256, 256, 208), "grey");
    map_box(map, box_of(-136, -256, 0, -120, 128, 192), "grey");
    map_box(map, box_of(-64, -64, 184, 64, 64, 192), "grey grey grey grey lamp grey");
    for (int i = 0; i < 4; i++)
        map_box(map, box_of(40 + 70 * i, 100, 0, 63 + 70 * i, 131, 50 + 30 * i), "white");
    map_entity(map, "func_wall", "zhlt_lightflags=2");
    map_box(map, box_of(100, -200, 0, 104, -60, 96), "{fence");
    map_point(map, "info_player_start", vec3(0, 0, 48), "");
    map_point(map, "info_texlights", vec3(0, 0, 64), "lamp=255 220 180 300");
    map_point(map, "light", vec3(-376, -200, 150), "_light=255 200 150 160");
    map_point(map, "light", vec3(200, -248, 100), "_light=120|targetname=a");
    map_point(map, "light_environment", vec3(300, 0, 220),
              "_light=90|pitch=-50|angle=170|_spread=3");
    return map;
}

TEST(the_fast_path_is_held_to_every_ray) {
    const Bsp fast = compile(busy_hall(), (Flags){.vis = "", .rad = ""}).bsp;
    SUCCEEDS("rad m -everyray");
    const Bsp plain = load_compiled("m.bsp").bsp;
    double sums[2] = {0, 0}, squares = 0, count = 0;
    int worst = 0;
    for (int i = 0; i < fast.faces.count; i++) {
        const BspFace *a = &fast.faces.at[i], *b = &plain.faces.at[i];
        CHECK_EQUAL(a->styles[0], b->styles[0]);
        const LightmapExtent extent = bsp_face_extent(&fast, a);
        const int bytes = 3 * extent.size[0] * extent.size[1];
        for (int slot = 0;
             slot < 2 && a->styles[slot] != NO_STYLE && a->styles[slot] == b->styles[slot]; slot++)
            for (int k = slot * bytes; k < (slot + 1) * bytes; k++, count++) {
                const int x = fast.lighting.data[a->light_offset + k];
                const int y = plain.lighting.data[b->light_offset + k];
                sums[0] += x, sums[1] += y;
                squares += (x - y) * (x - y);
                worst = max_int(worst, abs(x - y));
            }
    }
    CHECK(count > 10000);
    CHECK_NEAR(sums[0] / sums[1], 1, 0.005);
    CHECK_NEAR(sqrt(squares / count), 0, 1);
    CHECK_NEAR(worst, 0, 8);
}

TEST(threads_instruction_sets_and_a_missing_pvs_change_no_byte) {
    const Bytes first = compile(busy_hall(), (Flags){.rad = "-threads 1"}).bsp.lighting;
    const char *const commands[] = {"rad m -threads 7", "rad m -threads 2 -simd off"};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        SUCCEEDS("%s", commands[i]);
        CHECK(bytes_equal(load_compiled("m.bsp").bsp.lighting, first));
    }
    SUCCEEDS("vis m && rad m");
    CHECK(bytes_equal(load_compiled("m.bsp").bsp.lighting, first));
}

// The floor is larger than a face may be, and the boxes cut it further.
TEST(faces_of_one_floor_agree_on_the_luxels_that_they_share) {
    const Bsp bsp = compile(busy_hall(), (Flags){.rad = ""}).bsp;
    int shared = 0;
    for (int x = -368; x <= 368; x += 16)
        for (int y = -240; y <= 80; y += 16) {
            const Vec3 here = vec3(x + 7, y + 7, 0), there = vec3(x - 7, y - 7, 0);
            const BspFace *a = face_at(&bsp, here, UP), *b = face_at(&bsp, there, UP);
            if (!a || !b || a == b || x == -128) // the last is under a wall
                continue;
            shared++;
            CHECK_NEAR(luxel_at(&bsp, here, UP, 0).x, luxel_at(&bsp, there, UP, 0).x, 1);
        }
    CHECK(shared > 20);
}

// The walls are thin, and stand between two rows of luxels.
TEST(no_light_passes_a_wall) {
    const char *const walls[] = {"", "with func_detail zhlt_detaillevel=1;",
                                 "with func_wall zhlt_lightflags=2;"};
    const char *const flags[] = {"", "-extra", "-blur 4"};
    for (int i = 0; i < COUNT_OF(walls) * COUNT_OF(flags); i++) {
        const char *text = text_print(test_arena(),
                                      "light 40 0 30 _light=400;info_target -64 64 64;%s"
                                      "box 6 -128 -16 8 128 208 white",
                                      walls[i / COUNT_OF(flags)]);
        const Compiled lit = light_sketch(text, flags[i % COUNT_OF(flags)]);
        CHECK(floor_byte(&lit, 16, 0) > 200);
        for (int y = -112; y <= 112; y += 16)
            for (int x = -64; x <= 0; x += 16)
                if (floor_byte(&lit, x, y) > 0)
                    FAIL("case %d has %g at %d %d", i, floor_byte(&lit, x, y), x, y);
    }
}

TEST(slivers_and_buried_parts_are_not_black) {
    const Compiled lit = light_sketch(LAMP "box 3 3 0 5 5 40 white;"
                                           "with func_door;box -100 40 20 -90 600 60 white",
                                      "");
    CHECK(luxel_at(&lit.bsp, vec3(4, 4, 40), UP, 0).x > 200);
    CHECK(luxel_at(&lit.bsp, vec3(5, 4, 20), vec3(1, 0, 0), 0).x > 60);
    CHECK(luxel_at(&lit.bsp, vec3(-90, 150, 40), vec3(1, 0, 0), 0).x > 60);
    CHECK(luxel_at(&lit.bsp, vec3(-90, 590, 40), vec3(1, 0, 0), 0).x > 60);
}

// How far the light jumps over the ridge of a roof whose two halves meet at 28 degrees.
static double step_over_ridge(const char *textures, const char *text, const char *flags) {
    const Vec3 left = vec3_unit(vec3(-1, 0, 4)), right = vec3_unit(vec3(1, 0, 4));
    const Plane sides[] = {{left, 32 * left.z}, {right, 32 * right.z}, {vec3(0, 0, -1), 0},
                           {vec3(0, 1, 0), 64}, {vec3(0, -1, 0), 64},  {vec3(1, 0, 0), 64},
                           {vec3(-1, 0, 0), 64}};
    MapMaker *map = sketch(text_print(test_arena(), "light 96 0 96 _light=200;%s", text));
    map_brush(map, sides, COUNT_OF(sides), textures);
    const Bsp bsp =
        compile(map, (Flags){.rad = text_print(test_arena(), "-bounce 0 %s", flags)}).bsp;
    return luxel_at(&bsp, vec3(1, 0, 31.75), right, 0).x -
           luxel_at(&bsp, vec3(-1, 0, 31.75), left, 0).x;
}

TEST(edges_are_smoothed_by_angle_and_texture) {
    CHECK_NEAR(step_over_ridge("a", "", ""), 0, 1);
    CHECK(step_over_ridge("a", "", "-smooth 25") > 40);
    CHECK(step_over_ridge("a", "info_smoothvalue 0 0 64 a=25", "") > 40);
    CHECK_NEAR(step_over_ridge("a", "info_smoothvalue 0 0 64 a=30", "-smooth 0"), 0, 1);
    CHECK(step_over_ridge("a b", "", "") > 40);
    CHECK_NEAR(step_over_ridge("a b", "", "-smooth2 30"), 0, 1);
    CHECK_NEAR(step_over_ridge("a b", "", "-smooth2 -1"), 0, 1);
}

// A post hides the middle of the texlight from the middle of the floor, and none of the rest.
TEST(texchop_sets_the_resolution_of_texlights) {
    const char *const text = PANEL "box -4 -4 100 4 4 104 white;line lamp 1000";
    const Compiled whole = light_sketch(text, "-bounce 0 -blur 1 -texchop 64");
    CHECK_HOLDS(whole.output, " 1 piece of texlight");
    CHECK_EQUAL(floor_byte(&whole, 0, 0), 0);
    const Compiled fine = light_sketch(text, "-bounce 0 -blur 1 -texchop 8");
    CHECK_HOLDS(fine.output, " 64 pieces of texlight");
    CHECK_NEAR(floor_byte(&fine, 0, 0), 149, 2);
}

// The slab is too small for any patch to notice. Under it, a fifth of the sky shows.
TEST(a_hard_sky_has_shadows_finer_than_patches) {
    const char *const text =
        SKY_ROOM "box -17 -17 9 17 17 10 null;"
                 "light_environment 64 64 128 _light=0|_diffuse_light=400|pitch=-90";
    const Compiled hard = light_sketch(text, "-bounce 0 -blur 1 -softsky 0");
    CHECK_NEAR(floor_byte(&hard, 0, 0), 57, 6);
    const Compiled soft = light_sketch(text, "-bounce 0 -blur 1");
    CHECK_NEAR(floor_byte(&soft, 0, 0), 152, 3);
}

TEST(patches_and_pieces_take_their_size_from_flags_and_keys) {
    const struct {
        const char *sketch, *flags, *counts;
    } cases[] = {
        {LAMP, "", " 80 patches"},
        {LAMP, "-chop 112", " 24 patches"},
        {LAMP "info_chopscale 0 0 64 white=1.75", "", " 24 patches"},
        {PANEL "line lamp 1000", "", " 4 pieces"},
        {PANEL "line lamp 10", "", " 1 piece "},
        {PANEL "line lamp 10", "-dlight 5", " 4 pieces"},
        {PANEL "light_surface 0 0 64 _tex=lamp|_light=10|_fast=2", "", " 4 pieces"},
        {PANEL "light_surface 0 0 64 _tex=lamp|_light=1000|_fast=1", "", " 1 piece "},
        {PANEL "light_surface 0 0 64 _tex=lamp|_light=1000|_chop=16", "", " 16 pieces"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        CHECK_HOLDS(light_sketch(cases[i].sketch, cases[i].flags).output, cases[i].counts);
    // Twice the size, textures and all.
    CHECK_HOLDS(compile(sketch(LAMP), (Flags){.csg = "-scale 2", .rad = ""}).output, " 80 patches");
    CHECK_HOLDS(SUCCEEDS("rad m -notexscale"), " 266 patches");
}

TEST(a_face_too_long_for_its_chop_is_reported) {
    CHECK_HOLDS(light_sketch(LAMP, "-fast -chop 3").output, "a face is too long for patches");
    CHECK_HOLDS(
        light_sketch(LAMP "light_surface 0 0 64 _tex=white|_light=9|_chop=3", "-chop 999").output,
        "a texlight is too long for pieces");
}

TEST(a_face_keeps_its_brightest_styles_and_warns_of_the_rest) {
    const Compiled lit =
        light_sketch("light 0 0 128 _light=50;light 0 0 128 _light=100|style=1;"
                     "light 0 0 128 _light=60|style=2;light 0 0 128 _light=120|style=3;"
                     "light 0 0 128 _light=140|style=4",
                     "");
    CHECK_HOLDS(lit.output, "warning: too many light styles on 6 faces");
    CHECK_HOLDS(lit.output, "style 2 on");
    const uint8_t *styles = face_at(&lit.bsp, vec3(0, 0, 0), UP)->styles;
    CHECK(styles[0] == 0 && styles[1] == 1 && styles[2] == 3 && styles[3] == 4);
}

TEST(a_black_face_has_no_styles_but_an_offset) {
    const Compiled lit = light_sketch(LAMP SHELF "white", "-bounce 0");
    const BspFace *underside = face_at(&lit.bsp, vec3(0, 0, 64), vec3(0, 0, -1));
    CHECK(underside->styles[0] == NO_STYLE && underside->light_offset >= 0);
}

TEST(jitter_and_circus_paint_luxels) {
    const Compiled grey = light_sketch("", "-minlight 100 -jitter 40 40 40");
    const Compiled coloured = light_sketch("", "-minlight 100 -colourjitter 40 40 0");
    const Compiled circus = light_sketch(LAMP SHELF "white", "-circus");
    int moved = 0, tinted = 0;
    for (int x = -96; x <= 96; x += 16) {
        const Vec3 a = luxel_at(&grey.bsp, vec3(x, 0, 0), UP, 0);
        const Vec3 b = luxel_at(&coloured.bsp, vec3(x, 0, 0), UP, 0);
        CHECK(a.x == a.y && a.y == a.z && fabs(a.x - 100) <= 20 && b.z == 100);
        moved += a.x != 100;
        tinted += b.x != b.y;
    }
    CHECK(moved > 8 && tinted > 8);
    // The floor has 15 by 15 luxels, so the colours' period is 7, and its middle one is the 112th.
    CHECK(vec3_equal(luxel_at(&circus.bsp, vec3(0, 0, 0), UP, 0), vec3(255, 255, 255)));
    const Vec3 next = luxel_at(&circus.bsp, vec3(16, 0, 0), UP, 0);
    CHECK(next.x == 255 && next.y < 16 && next.z < 16);
    CHECK(vec3_greatest(luxel_at(&circus.bsp, vec3(96, 96, 0), UP, 0)) < 255);
}
