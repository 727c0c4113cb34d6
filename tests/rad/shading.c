// Dirt, ambient occlusion, -pcf and -blurclamp, each in both games.
#include "tests/rad/halflife_sketch.h"

#include <string.h>

static const GameId games[] = {GAME_HALFLIFE, GAME_QUAKE};

// Under a sun straight overhead, with a roof whose shadow ends at x = 62.
static MapMaker *yard(GameId game) {
    MapMaker *map = standard_room(game, "white white white white white sky");
    map_box(map, box_of(-62, -62, 96, 62, 62, 104), "white");
    if (game == GAME_QUAKE)
        map_world_keys(map, "_sunlight=300");
    else
        map_point(map, "light_environment", vec3(0, 0, 170),
                  "_light=60|pitch=-90|_diffuse_light=0");
    return map;
}

static Compiled relit(const char *flags) {
    const char *output = SUCCEEDS("rad m -bounce 0 %s", flags);
    Compiled lit = load_compiled("m.bsp");
    lit.output = output;
    return lit;
}

static double floor_byte(Compiled lit, double x, double y) {
    return luxel_at(&lit.bsp, vec3(x, y, 0), UP, 0).x;
}

// The share of its light that a luxel has kept, before the game's curve.
static double share_kept(Compiled lit, Compiled plain, double x, double y) {
    const double ratio = floor_byte(lit, x, y) / floor_byte(plain, x, y);
    return lit.bsp.format->light_channels == 3 ? pow(ratio, 1 / 0.55) : ratio;
}

// A wall at half the rays' length cuts a segment of 19.6% from their disc, and one at a
// quarter 34.3%.
TEST(ambient_occlusion_takes_the_share_of_the_view_that_near_walls_fill) {
    for (int i = 0; i < COUNT_OF(games); i++) {
        compile(yard(games[i]), (Flags){0});
        const char *sharp = games[i] == GAME_QUAKE ? "" : "-blur 1";
        const Compiled plain = relit(sharp);
        static const struct {
            const char *flags;
            double kept;
        } rows[] = {{"-ao", 0.804},
                    {"-aoall", 0.804},
                    {"-ao -aolevel 5 -aoopacity 0.5", 0.902},
                    {"-ao -aogain 2", 0.962},
                    {"-ao -aoscale 15", 1},
                    {"-ao -aoscale 64", 0.657}};
        for (int k = 0; k < COUNT_OF(rows); k++) {
            const Compiled lit = relit(text_print(test_arena(), "%s %s", sharp, rows[k].flags));
            CHECK_NEAR(share_kept(lit, plain, 96, 0), rows[k].kept, 0.025);
        }
        CHECK_HOLDS(relit("-ao -aostats").output, "66 rays a sample");
    }
}

TEST(only_aoall_and_dirt_dim_texlights_and_neither_dims_a_door) {
    compile(sketch(PANEL "line lamp 1000;with func_door;box 80 -16 0 112 16 8 white;"
                         "with func_wall zhlt_noao=1;box -112 -16 0 -80 16 8 white;"
                         "with func_wall;box -16 80 0 16 112 8 white"),
            (Flags){0});
    const Compiled plain = relit("");
    CHECK(bytes_equal(relit("-ao").bsp.lighting, plain.bsp.lighting));
    const char *const flags[] = {"-aoall", "-dirt", "-dirt -extra -bounce 0", "-fast -ao"};
    for (int i = 0; i < COUNT_OF(flags); i++) {
        const Compiled lit = relit(flags[i]);
        CHECK(share_kept(lit, plain, 96, 96) < 0.85);
        for (int k = 0; k < 3 && i < 2; k++) {
            const Vec3 top = k < 2 ? vec3(k ? 96 : -96, 0, 8) : vec3(0, 96, 8);
            CHECK_EQUAL(luxel_at(&lit.bsp, top, UP, 0).x < luxel_at(&plain.bsp, top, UP, 0).x,
                        k == 2);
        }
    }
    const Compiled red = relit("-aoall -aocolor 255 0 0");
    const Vec3 corner = luxel_at(&red.bsp, vec3(96, 96, 0), UP, 0);
    CHECK(corner.x == floor_byte(plain, 96, 96) && corner.y < 0.9 * corner.x);
}

// Of the nine rays round the luxel at 64, six are past the shadow's edge.
TEST(pcf_lights_a_luxel_as_far_as_it_is_out_of_the_shadow) {
    for (int i = 0; i < COUNT_OF(games); i++) {
        compile(yard(games[i]), (Flags){0});
        const bool is_quake = games[i] == GAME_QUAKE;
        const Compiled plain = relit(is_quake ? "" : "-blur 1");
        const Compiled soft = relit(is_quake ? "-pcf 3" : "-blur 1 -pcf 3");
        CHECK_NEAR(share_kept(soft, plain, 64, 0), 6.0 / 9, 0.02);
        CHECK_NEAR(share_kept(soft, plain, 80, 0), 1, 0.01);
        CHECK_EQUAL(floor_byte(soft, 48, 0), 0);
    }
}

TEST(pcf_carries_no_light_through_a_thin_wall) {
    const Compiled lit = light_sketch("light 40 0 30 _light=400;info_target -64 64 64;"
                                      "with func_detail zhlt_detaillevel=1;"
                                      "box 2 -128 -16 4 128 208 white",
                                      "-pcf 4");
    CHECK(floor_byte(lit, 16, 0) > 200);
    CHECK_EQUAL(floor_byte(lit, 0, 0), 0);
}

TEST(blurclamp_keeps_the_blur_out_of_a_shadow) {
    for (int i = 0; i < COUNT_OF(games); i++) {
        compile(yard(games[i]), (Flags){0});
        const char *blur = games[i] == GAME_QUAKE ? "-soft 1" : "";
        const Compiled plain = relit(blur);
        const Compiled half = relit(text_print(test_arena(), "%s -blurclamp 0.5", blur));
        const Compiled whole = relit(text_print(test_arena(), "%s -blurclamp 1", blur));
        CHECK_NEAR(share_kept(half, plain, 48, 0), 0.57, 0.05);
        CHECK_EQUAL(floor_byte(whole, 48, 0), 0);
        CHECK_NEAR(share_kept(whole, plain, 64, 0), 1, 0.01);
    }
}

TEST(a_face_that_is_wholly_buried_takes_every_effect_without_harm) {
    for (int i = 0; i < COUNT_OF(games); i++) {
        MapMaker *map = yard(games[i]);
        map_entity(map, "func_wall", "zhlt_lightflags=2|_shadow=1");
        map_box(map, box_of(80, 80, -8, 96, 96, 8), "white");
        compile(map, (Flags){0});
        CHECK(floor_byte(relit("-pcf 2 -ao -dirt -blurclamp 1 -extra"), -96, 0) > 0);
        CHECK(floor_byte(relit("-pcf 2 -aoall -aostats"), -96, 0) > 0);
    }
}

TEST(quake_takes_them_as_keys_of_the_world) {
    MapMaker *map = yard(GAME_QUAKE);
    compile(map, (Flags){0});
    const Bytes by_flags = relit("-ao -aoscale 64 -pcf 2").bsp.lighting;
    map_world_keys(map, "_ao=1|_aoscale=64|_pcf=2");
    const Compiled by_keys = compile(map, (Flags){.rad = ""});
    CHECK(bytes_equal(by_keys.bsp.lighting, by_flags));
    CHECK(!strstr(by_keys.output, "_ao"));
}

TEST(flags_that_will_do_nothing_say_so) {
    compile(sketch(LAMP), (Flags){0});
    const char *output = relit("-aoscale 8 -dirtgain 2 -blur 1 -blurclamp 1 -skylevel 7 -gpu "
                               "-gpuadapter 0 -aominweight 0 -aostudiomode fast -profile")
                             .output;
    const char *const told[] = {"-aoscale",     "-dirtgain",     "-blurclamp",
                                "-skylevel",    "-gpu ",         "-gpuadapter",
                                "-aominweight", "-aostudiomode", "-profile"};
    for (int i = 0; i < COUNT_OF(told); i++)
        CHECK_HOLDS(output, told[i]);
}

// The lamp brings 48 to the middle of the floor, and 16 to a corner.
TEST(lightskip_drops_faint_light_and_skylevel_refines_a_sampled_sky) {
    const Compiled skipped = light_sketch(LAMP, "-bounce 0 -lightskip 30");
    CHECK_NEAR(floor_byte(skipped, 0, 0), 150, 1);
    CHECK_EQUAL(floor_byte(skipped, 96, 96), 0);

    compile(sketch("room white white white white white sky;"
                   "light_environment 0 0 128 _light=0|_diffuse_light=2000|pitch=-90"),
            (Flags){0});
    const Compiled exact = relit("-extra -bounce 0 -chop 32"),
                   fine = relit("-softsky 0 -skylevel 6");
    CHECK(!bytes_equal(fine.bsp.lighting, relit("-softsky 0").bsp.lighting));
    CHECK_NEAR(share_kept(fine, exact, 0, 0), 1, 0.02);
}

TEST(keys_that_will_do_nothing_say_so) {
    const char *output =
        light_sketch(LAMP "light 0 0 64 _light=9|_falloff=1|_spread=4|_cone=30;"
                          "light_shadow 0 0 64 target=gate|style=2;cycler 0 0 8 light_origin=gate;"
                          "with func_wall targetname=gate|zhlt_customshadow=0.5|zhlt_lightflags=1|"
                          "zhlt_studioshadow=1;" SHELF
                          "white;with func_detail zhlt_noao=1;box 0 0 0 8 8 8 white",
                     "-bounce 0")
            .output;
    const char *const told[] = {"_falloff",         "_spread",         "_cone",
                                "light_origin",     "zhlt_lightflags", "zhlt_customshadow",
                                "zhlt_studioshadow"};
    for (int i = 0; i < COUNT_OF(told); i++)
        CHECK_HOLDS(output, text_print(test_arena(), "%s does not act", told[i]));
    CHECK_HOLDS(output, "zhlt_noao has no effect on a func_detail");
    CHECK_HOLDS(output, "this light_shadow switches nothing");
    const Compiled usual = light_sketch("light 0 0 64 _light=99|_falloff=0|_fade=1.0", "-bounce 0");
    CHECK(!strstr(usual.output, "does not act"));
}
