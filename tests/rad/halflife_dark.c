// Places where light is scarce, so that a leak or a blotch shows at once.
#include "tests/rad/halflife_sketch.h"

static double floor_byte(const Bsp *bsp, double x, double y) {
    return luxel_at(bsp, vec3(x, y, 0), UP, 0).x;
}

// A room, `reach` each way and as high, whose roof has a square vent. The floor gets an eighth of
// the sky's light times the vent's form factor.
static void check_vent(double reach, double vent, double sky, const char *flags) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    const double r = reach, v = vent / 2;
    map_room(map, box_of(-r, -r, 0, r, r, r + 64), "null null null null white sky");
    map_box(map, box_of(-r, -r, r, -v, r, r + 1), "null");
    map_box(map, box_of(v, -r, r, r, r, r + 1), "null");
    map_box(map, box_of(-v, -r, r, v, -v, r + 1), "null");
    map_box(map, box_of(-v, v, r, v, r, r + 1), "null");
    map_point(map, "light_environment", vec3(0, 0, r + 32),
              text_print(test_arena(), "_light=0|pitch=-90|_diffuse_light=%g", sky));
    const Bsp bsp = compile(map, (Flags){.rad = flags}).bsp;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++) {
            const double square = r * r * (1 + (x * x + y * y) / 16.0);
            const double light = sky / 8 * vent * vent * r * r / (PI * square * square);
            CHECK_NEAR(floor_byte(&bsp, x * r / 4, y * r / 4), 256 * pow(2 * light / 256, 0.55), 3);
        }
}

TEST(sky_through_a_small_opening_is_smooth_and_as_bright_as_it_should_be) {
    check_vent(192, 12, 3500, "-bounce 0");
    check_vent(192, 12, 3500, "-fast");
}

// Under a dim sky, some batches of patches look too briefly to find the vent.
TEST(no_part_of_a_large_floor_misses_a_small_opening) {
    check_vent(256, 32, 600, "-bounce 0");
}

// Its walls stand on luxels, beside them and between them, and do not cut the floor.
TEST(no_sun_gets_into_a_closed_hut) {
    static const struct {
        const char *owner, *flags;
        int half, wall;
    } huts[] = {{"func_detail zhlt_detaillevel=1", "", 44, 16},
                {"func_detail zhlt_detaillevel=1", "", 47, 4},
                {"func_detail zhlt_detaillevel=1", "-extra", 41, 16},
                {"func_detail zhlt_detaillevel=1", "-blur 3", 36, 30},
                {"func_wall zhlt_lightflags=2", "", 44, 16}};
    for (int i = 0; i < COUNT_OF(huts); i++) {
        MapMaker *map = sketch(text_print(
            test_arena(), SKY_ROOM SUN "|_light=400;info_target 0 0 40;with %s", huts[i].owner));
        const double in = huts[i].half, out = in + huts[i].wall;
        map_box(map, box_of(-out, -out, 0, -in, out, 80), "white");
        map_box(map, box_of(in, -out, 0, out, out, 80), "white");
        map_box(map, box_of(-in, -out, 0, in, -in, 80), "white");
        map_box(map, box_of(-in, in, 0, in, out, 80), "white");
        map_box(map, box_of(-out, -out, 80, out, out, 96), "white");
        const Bsp bsp = compile(map, (Flags){.rad = huts[i].flags}).bsp;
        CHECK(floor_byte(&bsp, 0, 96) > 200);
        for (int y = -32; y <= 32; y += 16)
            for (int x = -32; x <= 32; x += 16)
                if (floor_byte(&bsp, x, y) + luxel_at(&bsp, vec3(x, y, 80), vec3(0, 0, -1), 0).x >
                    0)
                    FAIL("hut %d has light at %d %d", i, x, y);
    }
}

// A { texture is clear where x is from 0 to 32, and again every 64 units.
TEST(the_floor_under_a_grating_has_the_light_that_its_holes_let_through) {
    const char *const gratings[] = {"{grate", "white white white white null {grate"};
    const Bsp bare = light_sketch("light -48 0 96 _light=200", "-bounce 0 -blur 1").bsp;
    for (int i = 0; i < COUNT_OF(gratings); i++) {
        const Bsp bsp =
            light_sketch(text_print(test_arena(),
                                    "light -48 0 96 _light=200;with func_wall zhlt_lightflags=2;"
                                    "box -100 -80 0 100 80 4 %s",
                                    gratings[i]),
                         "-bounce 0 -blur 1")
                .bsp;
        for (int x = -48; x <= 80; x += 64)
            CHECK_NEAR(floor_byte(&bsp, x, 0), floor_byte(&bare, x, 0), 1);
        CHECK_EQUAL(floor_byte(&bsp, 48, 0), 0);
    }
}

// One patch at this scale would be 2,560 units wide, and give the whole floor the same light.
TEST(ground_with_huge_luxels_is_still_shaded_by_what_stands_over_it) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map->texture_scale = 40;
    map_room(map, box_of(0, 0, 0, 1280, 1280, 256), "sky sky sky sky white sky");
    map_box(map, box_of(900, 0, 32, 1280, 1280, 48), "null");
    map_point(map, "light_environment", vec3(64, 64, 128), "_light=0|_diffuse_light=200");
    const Bsp bsp = compile(map, (Flags){.rad = "-bounce 0"}).bsp;
    CHECK_NEAR(floor_byte(&bsp, 8, 640), 104, 4);
    CHECK(floor_byte(&bsp, 1272, 640) < 52);
}
