#include "tests/support/probe.h"

static MapMaker *room_with_models(GameId game, int count) {
    MapMaker *map = standard_room(game, "white");
    for (int i = 0; i < count; i++) {
        map_entity(map, i % 4 ? "func_wall" : "func_door", "");
        map_box(map, box_of(0, 0, 0, 8, 8, 8), "grey");
    }
    return map;
}

TEST(too_many_models_fail_in_csg_unless_the_engine_is_more_generous) {
    CHECK(map_save(room_with_models(GAME_HALFLIFE, 600), "m"));
    const char *output = FAILS("csg m");
    CHECK_HOLDS(output, "601 brush models, and GoldSrc allows 511");
    CHECK_HOLDS(output, "func_wall");
    CHECK_HOLDS(output, "-limits xash3d");
    CHECK_LACKS(SUCCEEDS("csg -limits xash3d m && bsp -limits xash3d m"), "warning");
}

TEST(passing_only_the_original_quake_s_limit_warns_unless_it_is_named) {
    CHECK(map_save(room_with_models(GAME_QUAKE, 300), "m"));
    CHECK_HOLDS(SUCCEEDS("csg m && bsp m"),
                "warning: the map has 301 brush models, and the original Quake allows 255");
    CHECK_LACKS(SUCCEEDS("csg -limits quakespasm m && bsp -limits quakespasm m"), "warning");
    FAILS("csg -limits quake m");
}

TEST(too_many_entities_warn_and_unnamed_lights_do_not_count) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    for (int i = 0; i < 1000; i++) {
        map_point(map, "light", vec3(0, 0, 128), "_light=1");
        map_point(map, "item_battery", vec3(0, 0, 64), "");
    }
    const char *output = compile(map, (Flags){0}).output;
    CHECK_HOLDS(output, "warning: the map has 1002 entities");
    CHECK_HOLDS(output, "item_battery (100%)");
    CHECK_LACKS(SUCCEEDS("bsp -limits hl25 m"), "warning");
}

TEST(a_full_atlas_fails_before_vis_and_names_the_texture) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(-4000, -4000, -4000, 4000, 4000, 4000), "rock rock rock rock rock sky");
    map_point(map, "info_player_start", vec3(0, 0, 0), "");
    CHECK(map_save(map, "m"));
    const char *output = FAILS("csg m && bsp m");
    CHECK_HOLDS(output, "AllocBlock");
    CHECK_HOLDS(output, "rock (100%)");
    SUCCEEDS("csg -limits xash3d m && bsp -limits xash3d m");
}
