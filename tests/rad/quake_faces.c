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

// Samples above the tip go round and round it, and must come to rest on their own side.
TEST(the_tip_of_a_round_spire_is_lit_on_the_side_of_the_light) {
    for (int count = 12; count <= 20; count += 4) {
        MapMaker *map = standard_room(GAME_QUAKE, "white");
        map_entity(map, "func_detail", "_phong=1");
        const Vec3 tip = vec3(0, 0, 140);
        Plane sides[21] = {{vec3_neg(UP), 0}};
        for (int i = 1; i <= count; i++) {
            const double angle = 360.0 * i / count;
            const Vec3 normal = vec3_unit(vec3(cos_degrees(angle), sin_degrees(angle), 0.125));
            sides[i] = (Plane){normal, vec3_dot(normal, tip)};
        }
        map_brush(map, sides, count + 1, "white");
        map_point(map, "light", vec3(100, 0, 128), "light=200|delay=3|_anglescale=1");
        const Bsp bsp = compile(map, LIT).bsp;
        // The luxel nearest these points is at a height of 144.
        const Vec3 front = sides[count].normal, back = sides[count / 2].normal;
        CHECK(luxel_at(&bsp, vec3(0.25, 0, 138), front, 0).x > 70);
        CHECK(luxel_at(&bsp, vec3(-0.25, 0, 138), back, 0).x < 10);
    }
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

// The mean difference in bytes from the light that -everyray gives.
static double cost_of_short_cuts(const char *flags) {
    SUCCEEDS("rad m %s -o fast && rad m %s -everyray -visapprox none -o plain", flags, flags);
    return mean_difference("fast.bsp", "plain.bsp");
}

TEST(fast_paths_match_tracing_every_ray) {
    compile(busy_map(), (Flags){.vis = ""});
    CHECK_NEAR(cost_of_short_cuts("-dirt"), 0, 0.02);
    CHECK_NEAR(cost_of_short_cuts("-extra -soft -dirt -bounce -sunsamples 8"), 0, 0.5);
}

TEST(faint_suns_that_take_turns_match_tracing_every_ray) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_world_keys(map, "_sunlight=120|_sun_mangle=31 -57 0|_sunlight_penumbra=10|_sunlight2=60");
    map_room(map, box_of(-64, -64, 0, 64, 64, 96), "white white white white white sky1");
    map_box(map, box_of(-64, -3, 40, 64, 3, 46), "white"); // thinner than a luxel
    map_point(map, "info_player_start", vec3(-32, -32, 48), "");
    compile(map, (Flags){.vis = ""});
    CHECK_NEAR(cost_of_short_cuts("-extra4 -sunsamples 31"), 0, 0.75); // nearly all is penumbra
}

TEST(delegates_match_tracing_every_emitter) {
    compile(busy_map(), (Flags){.vis = ""});
    CHECK_NEAR(cost_of_short_cuts("-dirt -bounce 2"), 0, 0.25);
    CHECK_NEAR(cost_of_short_cuts("-bounce -emissivequality high"), 0, 0.25);
}

TEST(delegates_are_the_same_without_the_pvs) {
    compile(busy_map(), (Flags){.vis = ""});
    SUCCEEDS("f='-extra -bounce 2 -emissivequality high'; rad m $f -o a && "
             "rad m $f -visapprox none -o b && cmp a.lit b.lit");
}

TEST(bytes_are_equal_at_any_threads_and_without_simd) {
    compile(busy_map(), (Flags){.vis = ""});
    SUCCEEDS("f='-extra -soft -dirt -dirtmode 1 -bounce 3'; rad m $f -threads 1 -o a && "
             "rad m $f -threads 7 -simd off -o b && cmp a.bsp b.bsp && cmp a.lit b.lit");
}

// The floor's light under a ceiling panel in the shape of an L, and in a long room that bounces.
static Vec3 light_under_cuts(const char *bsp_flags, const char *light_keys, const char *rad_flags) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(-320, -128, 0, 320, 128, 128), "white");
    map_box(map, box_of(-288, -96, 120, 288, -32, 128), "grey");
    map_box(map, box_of(-288, -32, 120, -224, 96, 128), "grey");
    map_point(map, "info_player_start", vec3(0, 0, 40), "");
    map_point(map, "light", vec3(0, 0, 64), light_keys);
    const Compiled compiled = compile(map, (Flags){.bsp = bsp_flags, .rad = rad_flags});
    return vec3(floor_light(&compiled, -256, 64), floor_light(&compiled, 0, 0),
                floor_light(&compiled, 272, 96));
}

TEST(surfaces_shine_alike_however_their_faces_are_cut) {
    const char *const lights[][2] = {{"_surface=grey|light=80|delay=5", ""},
                                     {"_surface=grey|light=200|_surface_radiosity=1", ""},
                                     {"light=80|delay=3", "-bounce 4 -bouncedebug"}};
    for (int i = 0; i < COUNT_OF(lights); i++) {
        const Vec3 whole = light_under_cuts("", lights[i][0], lights[i][1]);
        const Vec3 diced = light_under_cuts("-subdivide 64", lights[i][0], lights[i][1]);
        CHECK_NEAR(vec3_greatest(whole), 135, 115); // neither dark nor clipped
        for (int k = 0; k < 3; k++)
            CHECK_NEAR(diced.v[k], whole.v[k], 1 + 0.03 * whole.v[k]);
    }
}

TEST(a_strip_gets_the_copies_of_a_surface_light_that_ericw_tools_gives_it) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(-256, -64, 0, 256, 64, 128), "white");
    map_box(map, box_of(-240, -16, 120, 208, 16, 128), "grey");
    map_point(map, "info_player_start", vec3(0, 0, 40), "");
    map_point(map, "light", vec3(0, 0, 64), "_surface=grey");
    // Cut at x = -16, and then at -128, 0 and 128, the length is in five. The bottom is also cut at
    // y = 0, and so are the two ends: 10 + 2 * 5 + 2 * 2.
    CHECK_HOLDS(compile(map, LIT).output, "lights 24,");
}

TEST(the_floor_under_a_fence_s_holes_is_lit_as_without_it) {
    const char *const fences[][2] = {{NULL}, {"func_detail_fence", ""}, {"func_wall", "_shadow=1"}};
    double bare[2] = {0};
    for (int i = 0; i < COUNT_OF(fences); i++) {
        MapMaker *map = standard_room(GAME_QUAKE, "white");
        if (i) {
            map_entity(map, fences[i][0], fences[i][1]);
            map_box(map, box_of(-96, -96, 0, 96, 96, 2), "{grate");
        }
        map_point(map, "light", vec3(-48, 0, 160), "light=300");
        const Compiled compiled = compile(map, LIT);
        for (int k = 0; k < 2; k++) {
            const double under_hole = floor_light(&compiled, k ? 80 : -48, 0);
            bare[k] = i ? bare[k] : under_hole;
            CHECK_NEAR(under_hole, bare[k], 1);
        }
    }
    CHECK(bare[0] > bare[1] + 12);
}

TEST(a_phong_angle_over_90_rounds_a_box) {
    for (int angle = 90; angle <= 100; angle += 10) {
        MapMaker *map = standard_room(GAME_QUAKE, "white");
        map_entity(map, "func_detail", text_print(test_arena(), "_phong_angle=%d", angle));
        map_box(map, box_of(-32, -32, 32, 32, 32, 96), "white");
        map_point(map, "light", vec3(104, 0, 120), "light=300");
        const Bsp bsp = compile(map, LIT).bsp;
        const Vec3 edge = vec3(32, 0, 96);
        const double step =
            luxel_at(&bsp, edge, vec3(1, 0, 0), 0).x - luxel_at(&bsp, edge, UP, 0).x;
        CHECK(angle > 90 ? fabs(step) <= 1 : step > 20);
    }
}

static double bounced_onto_ceiling(const char *keys) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_point(map, "light", vec3(0, 0, 128),
              text_print(test_arena(), "light=900|mangle=0 -90 0|angle=90|%s", keys));
    const Bsp bsp = compile(map, (Flags){.rad = "-bounce"}).bsp;
    return luxel_at(&bsp, vec3(0, 0, 192), vec3(0, 0, -1), 0).x;
}

TEST(a_light_s_bouncescale_scales_its_bounce) {
    const double whole = bounced_onto_ceiling("");
    CHECK(whole > 10);
    CHECK_NEAR(bounced_onto_ceiling("_bouncescale=0.5"), whole / 2, 1);
    CHECK_EQUAL(bounced_onto_ceiling("_bouncescale=0"), 0);
}

static Compiled glowing_block(const char *keys) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_point(map, "light", vec3(0, 0, 128),
              "_surface=grey|_surface_radiosity=1|_color=1 1 1|light=100|_surflight_atten=100");
    map_point(map, "light", vec3(0, 0, 128), "targetname=hall|_nostaticlight=1");
    map_entity(map, "func_group", keys);
    map_box(map, box_of(-32, -32, 64, 32, 32, 96), "grey");
    return compile(map, LIT);
}

static double glow(const char *keys, int style) {
    const Bsp bsp = glowing_block(keys).bsp;
    return luxel_at(&bsp, vec3(16, 16, 96), UP, style).x;
}

TEST(brushes_override_the_keys_of_their_glow) {
    CHECK_NEAR(glow("", 0), 50, 1);
    CHECK_NEAR(glow("_surflight_color=128 128 128", 0), 25, 1);
    CHECK_NEAR(glow("_surflight_minlight_scale=2", 0), 100, 1);
    CHECK_NEAR(glow("_surflight_style=5", 5), 50, 1);
    CHECK_NEAR(glow("_surflight_targetname=hall", 32), 50, 1);
    CHECK_HOLDS(glowing_block("_surflight_targetname=hal").output, "no light is named \"hal\"");
}

static Bytes lit_with(const char *world, const char *flags) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_world_keys(map, world);
    map_box(map, box_of(0, 0, 0, 24, 24, 96), "white");
    map_point(map, "light", vec3(-64, -40, 128), "");
    return compile(map, (Flags){.rad = flags}).bsp.lighting;
}

TEST(the_flags_of_quality_are_worldspawn_keys_too) {
    const char *const pairs[][2] = {{"_extra=1", "-extra"},
                                    {"_extra4=1", "-extra4"},
                                    {"_soft=1", "-soft 1"},
                                    {"_gate=100", "-gate 100"}};
    const Bytes plain = lit_with("_extra4=0", "");
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        const Bytes by_key = lit_with(pairs[i][0], "");
        CHECK(!bytes_equal(by_key, plain) && bytes_equal(by_key, lit_with("", pairs[i][1])));
    }
    CHECK(bytes_equal(lit_with("_soft=1", "-soft 0"), plain));
}

TEST(a_lone_bsp_with_one_light_left_is_not_blacked_out) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_point(map, "light", vec3(-96, -96, 16), "light=40");
    map_point(map, "light", vec3(0, 0, 96), "light=300");
    Compiled compiled = compile(map, LIT);
    SUCCEEDS("rm m.src && rad -range 0.05 -o dim.bsp m");
    compiled.entities.count--;
    compiled.bsp.entities = entities_write(test_arena(), &compiled.entities);
    spit("m.bsp", bsp_write(test_arena(), &compiled.bsp));
    CHECK_HOLDS(FAILS("rad m"), "-allowdark");
    SUCCEEDS("rad -allowdark m");
}
