// The same input gives the same bytes, whatever the threads and instructions.
#include "common/base/hash.h"
#include "common/simd/dispatch.h"
#include "common/sys/file.h"
#include "tests/support/probe.h"

// Rooms for vis to cut, off-grid brushes, detail, water, a model, sky, and every kind of light.
static MapMaker *busy_map(GameId game, const char *water) {
    MapMaker *map = map_new(test_arena(), game);
    Random random = {7};
    map_world_keys(map, "_sunlight=150|_sun_mangle=20 -60 0|_sunlight2=60");
    map_room(map, box_of(-384, -192, 0, 384, 192, 192), "wall wall lamp wall grey sky");
    map_box(map, box_of(-136, -192, 0, -120, 96, 192), "red");
    map_box(map, box_of(120, -96, 0, 136, 192, 192), "red");
    map_box(map, box_of(200, -192, 0, 384, 0, 24), water);
    for (int i = 0; i < 12; i++) {
        if (i == 6)
            map_entity(map, "func_detail", "zhlt_detaillevel=1|_phong=1");
        const double x = -320 + 56 * i, y = random_between(&random, -120, 160);
        Plane sides[6] = {{vec3(0, 0, -1), 0}};
        for (int k = 1; k < 6; k++) {
            const Vec3 normal = vec3_of_angles(72 * k + 7 * i, 15);
            sides[k] = (Plane){normal, vec3_dot(normal, vec3(x, y, 80))};
        }
        map_brush(map, sides, 6, "grey");
    }
    map_entity(map, "func_wall", "zhlt_lightflags=2|_shadow=1");
    map_box(map, box_of(-64, -64, 100, 64, 64, 104), "{grate");
    map_point(map, "light", vec3(-256, 0, 150), "_light=255 200 100 200|_color=1 0.8 0.4");
    map_point(map, "light", vec3(256, 0, 150), "_light=200|style=2");
    map_point(map, "info_player_start", vec3(-340, -160, 40), "");
    return map;
}

static void check_same_bytes(const char *rad_flags) {
    const char *const ways[] = {"-threads 1", "-threads 2", "-threads 7", "-simd off",
                                simd_best() == SIMD_AVX2 ? "-simd sse2" : ""};
    const char *const outputs[] = {"m.bsp", "m.prt", "m.lit", "m.png"};
    for (int way = 0; way < COUNT_OF(ways); way++) {
        SUCCEEDS("f='%s'; csg $f m && bsp $f m && vis $f m && rad $f %s -preview m.png "
                 "-previewsize 96 64 m",
                 ways[way], rad_flags);
        for (int i = 0; i < COUNT_OF(outputs); i++)
            if (file_exists(outputs[i]))
                SUCCEEDS("%s %s first-%s", way ? "cmp" : "cp", outputs[i], outputs[i]);
    }
    const Bsp bsp = load_compiled("m.bsp").bsp;
    CHECK(bsp.lighting.size > 0 && !pvs_holds(&bsp, vec3(-370, -180, 180), vec3(370, 180, 180)));
}

TEST(half_life_gives_equal_bytes_at_1_2_and_7_threads_and_without_simd) {
    MapMaker *map = busy_map(GAME_HALFLIFE, "!water");
    map_point(map, "light_environment", vec3(0, 0, 170),
              "_light=255 240 200 60|pitch=-60|_spread=2");
    spit_text("m.rad", "lamp 255 255 255 30\n");
    CHECK(map_save(map, "m"));
    check_same_bytes("-extra");
}

TEST(quake_gives_equal_bytes_at_1_2_and_7_threads_and_without_simd) {
    CHECK(map_save(busy_map(GAME_QUAKE, "*water"), "m"));
    check_same_bytes("-extra -bounce -dirt");
    CHECK(file_exists("first-m.lit"));
}

TEST(a_map_is_lit_the_same_whether_or_not_its_textures_are_embedded) {
    MapMaker *map = busy_map(GAME_HALFLIFE, "!water");
    const Bsp embedded = compile(map, (Flags){.csg = "-nowadtextures", .rad = ""}).bsp;
    const Bsp external = compile(map, (Flags){.rad = ""}).bsp;
    CHECK(embedded.texture_lump.size > external.texture_lump.size);
    CHECK(embedded.lighting.size > 0 && bytes_equal(embedded.lighting, external.lighting));
}
