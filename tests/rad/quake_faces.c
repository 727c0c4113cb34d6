// What takes more than one luxel to see: smoothing, patterns, styles, and the fast paths.
#include "tests/support/probe.h"

#include <string.h>

#define UP vec3(0, 0, 1)
#define LIT ((Flags){.rad = ""})

static double floor_light(const Compiled *compiled, double x, double y) {
    return luxel_at(&compiled->bsp, vec3(x, y, 0), UP, 0).x;
}

// The light on the level side of a ridge, where the other side falls away at 45 degrees.
static double ridge_light(const char *class, const char *keys, const char *world,
                          const char *flags) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_world_keys(map, world);
    map_entity(map, class, keys);
    const Plane sides[] = {{vec3(-1, 0, 0), 64},
                           {vec3(0, -1, 0), 64},
                           {vec3(0, 1, 0), 64},
                           {vec3(0, 0, -1), 0},
                           {UP, 64},
                           {vec3_unit(vec3(1, 0, 1)), 64 / sqrt(2)}};
    map_brush(map, sides, COUNT_OF(sides), "white");
    map_point(map, "light", vec3(0, 0, 180), "light=200|delay=3|_anglescale=1");
    const Bsp bsp = compile(map, (Flags){.rad = flags}).bsp;
    return luxel_at(&bsp, vec3(0, 0, 64), UP, 0).x;
}

TEST(phong_bends_normals_up_to_its_angle) {
    const double flat = 100, bent = 92;
    CHECK_NEAR(ridge_light("func_detail", "", "", ""), flat, 1);
    CHECK_NEAR(ridge_light("func_detail", "_phong=1", "", ""), bent, 5);
    CHECK_NEAR(ridge_light("func_wall", "_phong_angle=50", "", ""), bent, 5);
    CHECK_NEAR(ridge_light("func_wall", "_phong=1|_phong_angle=40", "", ""), flat, 1);
    CHECK_NEAR(ridge_light("func_group", "", "_phong=1", ""), bent, 5);
    CHECK_NEAR(ridge_light("func_wall", "_phong=1", "", "-phong 0"), flat, 1);
    CHECK_NEAR(ridge_light("func_wall", "_phong_group=1", "", ""), bent, 5);
}

// The light on the floor at the foot of a ramp, which rises at 45 degrees.
static double valley_light(const char *world, const char *ramp) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_world_keys(map, world);
    map_entity(map, "func_group", ramp);
    const Plane sides[] = {{vec3(1, 0, 0), 112},
                           {vec3(0, -1, 0), 112},
                           {vec3(0, 1, 0), 112},
                           {vec3(0, 0, -1), 0},
                           {vec3_unit(vec3(-1, 0, 1)), 0}};
    map_brush(map, sides, COUNT_OF(sides), "white");
    map_point(map, "light", vec3(0, 0, 180), "light=200|delay=3|_anglescale=1");
    const Compiled compiled = compile(map, LIT);
    return floor_light(&compiled, -0.5, 0);
}

TEST(phong_has_its_own_angle_for_concave_edges_and_stays_within_a_group) {
    const double flat = 100, bent = 92;
    CHECK_NEAR(valley_light("_phong_angle=50", "_phong_angle=50"), bent, 5);
    CHECK_NEAR(valley_light("_phong_angle=50", "_phong_angle=50|_phong_angle_concave=40"), flat, 1);
    CHECK_NEAR(valley_light("_phong_angle=50", "_phong_angle=50|_phong_group=1"), flat, 1);
}

// The texture's quarter towards its first texel is dark.
static Compiled with_slide(const char *keys) {
    MapMaker *map = standard_room(GAME_QUAKE, "white white white white white slide");
    Miptex *slide = map_texture(map, "slide");
    uint8_t *pixels = NEW(test_arena(), uint8_t, 64 * 64);
    for (int i = 0; i < 64 * 64; i++)
        pixels[i] = i % 64 < 32 && i / 64 < 32 ? 0 : 8;
    slide->mips[0] = pixels;
    map_point(map, "light", vec3(0, 0, 64),
              text_print(test_arena(), "light=200|delay=3|_anglescale=0|_project_texture=slide|%s",
                         keys));
    return compile(map, LIT);
}

TEST(a_projected_texture_lands_the_right_way_round) {
    const Compiled compiled = with_slide("_project_mangle=0 -90 30");
    CHECK_EQUAL(floor_light(&compiled, 48, -16), 0);
    CHECK_NEAR(floor_light(&compiled, 16, 48), 96, 4);
    CHECK_NEAR(floor_light(&compiled, -32, 16), 96, 4);
    CHECK_EQUAL(floor_light(&compiled, -96, 0), 0);
}

TEST(a_projected_texture_spans_its_field_of_view) {
    const Compiled narrow = with_slide("_project_mangle=0 -90 0|_project_fov=60");
    CHECK_NEAR(floor_light(&narrow, -32, 16), 96, 4);
    CHECK_EQUAL(floor_light(&narrow, -48, 16), 0);
    const Compiled wide = with_slide("_project_mangle=0 -90 0|_project_fov=120");
    CHECK_NEAR(floor_light(&wide, -96, 16), 96, 4);
}

TEST(mottle_varies_minlight) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_world_keys(map, "light=40|_minlight_mottle=1");
    const Compiled compiled = compile(map, LIT);
    double least = 255, most = 0;
    for (int x = -96; x <= 96; x += 16) {
        least = min_double(least, floor_light(&compiled, x, 0));
        most = max_double(most, floor_light(&compiled, x, 0));
    }
    CHECK(least >= 20 && most <= 44 && most - least > 8);
}

TEST(bounce_takes_the_textures_colour_if_asked) {
    MapMaker *map = standard_room(GAME_QUAKE, "red");
    map_point(map, "light", vec3(0, 0, 128), "");
    compile(map, (Flags){.rad = "-bounce"});
    FAILS("test -e m.lit");
    SUCCEEDS("rad m -bouncedebug -bouncecolorscale 1");
    const Bytes lit = slurp("m.lit");
    CHECK(lit.data[8] > 2 * lit.data[9] + 5);
}

static double hidden_part_of_a_lift(const char *keys) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_room(map, box_of(160, -112, 0, 400, 112, 192), "white");
    map_entity(map, "func_plat", keys);
    map_box(map, box_of(-32, -32, -48, 32, 32, 112), "white");
    map_point(map, "light", vec3(-96, 0, 128), "light=200|delay=3|_anglescale=0");
    map_point(map, "info_null", vec3(256, 0, 64), "targetname=next_door");
    map_point(map, "light", vec3(256, 0, 128), "light=80|delay=3|_anglescale=0");
    const Bsp bsp = compile(map, LIT).bsp;
    return luxel_at(&bsp, vec3(32, 0, -32), vec3(1, 0, 0), 0).x;
}

TEST(the_hidden_part_of_an_entity_takes_the_light_at_its_centre) {
    CHECK_NEAR(hidden_part_of_a_lift(""), 50, 2);
    CHECK_EQUAL(hidden_part_of_a_lift("_autominlight=0"), 0);
    CHECK_NEAR(hidden_part_of_a_lift("_autominlight_target=next_door"), 20, 2);
}

static MapMaker *map_of_named_lights(const char *world, int count) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_world_keys(map, world);
    for (int i = 0; i < count; i++)
        map_point(map, "light", vec3(0, 0, 128),
                  text_print(test_arena(), "targetname=n%d|light=%d", i, i == 32 ? 300 : 1));
    return map;
}

TEST(compilerstyle_max_moves_the_end_of_the_named_styles) {
    const Bsp bsp = compile(map_of_named_lights("_compilerstyle_max=65", 33), LIT).bsp;
    CHECK_NEAR(luxel_at(&bsp, vec3(0, 0, 0), UP, 64).x, 86, 2);
    compile(map_of_named_lights("_compilerstyle_max=34", 3), (Flags){0});
    CHECK_HOLDS(FAILS("rad m"), "there are only 2");
}

TEST(a_face_keeps_its_four_brightest_styles_and_says_so) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    for (int style = 1; style <= 5; style++)
        map_point(
            map, "light", vec3(0, 0, 128),
            text_print(test_arena(), "delay=3|style=%d|light=%d", style, style == 3 ? 20 : 100));
    const Compiled compiled = compile(map, LIT);
    CHECK(!memcmp(face_at(&compiled.bsp, vec3(0, 0, 0), UP)->styles, "\1\2\4\5", 4));
    CHECK_HOLDS(compiled.output, "style 3");
}

TEST(a_face_too_faint_to_show_has_no_lightmap) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_point(map, "light", vec3(0, 0, 128), "light=128");
    const Bsp bsp = compile(map, LIT).bsp;
    CHECK_EQUAL(face_at(&bsp, vec3(0, 0, 0), UP)->light_offset, -1);
    CHECK(face_at(&bsp, vec3(0, 0, 192), vec3(0, 0, -1))->light_offset >= 0);
}

// Two rooms that do not see each other, with most of what the model has.
static MapMaker *busy_map(void) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_world_keys(map, "_sunlight=120|_sun_mangle=31 -57 0|_sunlight2=60|light=8");
    map_room(map, box_of(-112, -112, 0, 112, 112, 192), "white white white white white sky1");
    map_room(map, box_of(160, -112, 0, 400, 112, 192), "white");
    map_point(map, "info_player_start", vec3(-72, -72, 48), "");
    for (int i = 0; i < 6; i++) {
        map_entity(map, "func_detail", "_phong=1");
        const Plane sides[] = {{vec3_of_angles(10, 0), 30 * i - 70},
                               {vec3_of_angles(75, 5), 20},
                               {vec3_of_angles(190, 0), 85 - 30 * i},
                               {vec3_of_angles(275, 0), 23},
                               {UP, 50 + 9 * i},
                               {vec3_neg(UP), 0}};
        map_brush(map, sides, COUNT_OF(sides), "white");
    }
    map_entity(map, "func_wall", "_shadow=1|alpha=0.5");
    map_box(map, box_of(201, -50, 61, 250, 50, 67), "red");
    map_entity(map, "func_wall", "_switchableshadow=1");
    map_box(map, box_of(301, -50, 61, 350, 50, 67), "{bars");
    map_point(map, "light", vec3(-13, 71, 121), "_color=1 .6 .3|_deviance=6|_samples=3|light=150");
    map_point(map, "light", vec3(277, 3, 151), "delay=2");
    return map;
}

static double mean_difference(const char *one, const char *other) {
    const Bytes a = load_compiled(one).bsp.lighting, b = load_compiled(other).bsp.lighting;
    CHECK_EQUAL(a.size, b.size);
    double sum = 0;
    for (size_t i = 0; i < a.size; i++)
        sum += fabs((double)a.data[i] - b.data[i]);
    return sum / (double)a.size;
}

TEST(fast_paths_match_tracing_every_ray) {
    compile(busy_map(), (Flags){.vis = ""});
    SUCCEEDS("rad m -dirt -bounce 2 -o fast && rad m -dirt -bounce 2 -everyray -visapprox none -o "
             "plain");
    CHECK_NEAR(mean_difference("fast.bsp", "plain.bsp"), 0, 0.02);
    SUCCEEDS(
        "rad m -extra4 -dirt -bounce -o fast && rad m -extra4 -dirt -bounce -everyray -o plain");
    CHECK_NEAR(mean_difference("fast.bsp", "plain.bsp"), 0, 0.5);
}

TEST(bytes_are_equal_at_any_threads_and_without_simd) {
    compile(busy_map(), (Flags){.vis = ""});
    SUCCEEDS("f='-extra -soft -dirt -dirtmode 1 -bounce 3'; rad m $f -threads 1 -o a && "
             "rad m $f -threads 7 -simd off -o b && cmp a.bsp b.bsp && cmp a.lit b.lit");
}
