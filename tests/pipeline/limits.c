// The limits of the engines: which program stops, whom it blames, and what -limits lifts.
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
    CHECK_LACKS(SUCCEEDS("csg -limits xash3d m && bsp m"), "warning");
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
    SUCCEEDS("csg -limits xash3d m && bsp m");
}

// Hints cut the room into 21 slices each way.
TEST(too_many_leaves_warn) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    for (int i = 0; i < 3 * 20; i++) {
        static const char *const low_side[] = {"hint skip", "skip skip hint skip",
                                               "skip skip skip skip hint skip"};
        Box slab = box_of(-112, -112, 0, 112, 112, 192);
        slab.mins.v[i / 20] += 8 * (1 + i % 20);
        map_box(map, slab, low_side[i / 20]);
    }
    const char *output = compile(map, (Flags){0}).output;
    CHECK_HOLDS(output, "warning: the map has 9261 world leaves");
    CHECK_HOLDS(output, "the space around (0 0 0) (100%)");
    CHECK_LACKS(SUCCEEDS("bsp -limits rehlds m"), "warning");
}

// Gems of unlike sizes share no clipnodes, and each takes 26 in each of three hulls.
TEST(too_many_clipnodes_fail_in_bsp) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    for (int gem = 0; gem < 450; gem++) {
        Plane sides[8];
        for (int i = 0; i < COUNT_OF(sides); i++)
            sides[i] = (Plane){vec3_unit(vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1)),
                               8 + gem / 8.0};
        map_entity(map, "func_breakable", "");
        map_brush(map, sides, COUNT_OF(sides), "null");
    }
    CHECK(map_save(map, "m"));
    const char *output = FAILS("csg m && bsp m");
    CHECK_HOLDS(output, "clipnodes, and GoldSrc allows 32767");
    CHECK_HOLDS(output, "small func_breakable entities (100%)");
    SUCCEEDS("bsp -nohull2 m");
}

TEST(a_face_too_large_to_light_fails_in_bsp_and_names_its_texture) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(0, 0, 0, 400, 400, 128), "sky sky sky sky rock sky");
    map_point(map, "info_player_start", vec3(64, 64, 48), "");
    CHECK(map_save(map, "m"));
    const char *output = FAILS("csg m && bsp -subdivide 512 m");
    CHECK_HOLDS(output, "GoldSrc allows 256");
    CHECK_HOLDS(output, "rock");
    SUCCEEDS("bsp -subdivide 512 -limits rehlds m");
}

TEST(every_program_refuses_an_unknown_engine) {
    compile(standard_room(GAME_HALFLIFE, "white"), (Flags){0});
    static const char *const programs[] = {"rad", "vis", "bsp", "csg"};
    for (int i = 0; i < COUNT_OF(programs); i++)
        CHECK_HOLDS(FAILS("%s -limits bogus m", programs[i]), "rehlds");
}

TEST(the_engine_named_to_csg_carries_to_the_later_programs) {
    CHECK(map_save(room_with_models(GAME_HALFLIFE, 4), "m"));
    SUCCEEDS("csg -limits xash3d m");
    CHECK_HOLDS(SUCCEEDS("bsp m"), "limits of Xash3D");
    CHECK_HOLDS(SUCCEEDS("vis -chart m"), "limits of Xash3D");
    CHECK_HOLDS(SUCCEEDS("rad -chart m"), "limits of Xash3D");
    CHECK_HOLDS(SUCCEEDS("bsp -limits rehlds m"), "limits of ReHLDS");
    CHECK_HOLDS(SUCCEEDS("rm m.src && vis -chart m"), "limits of GoldSrc");
    CHECK_HOLDS(FAILS("bsp -game quake m"), "this map was built for Half-Life");
}

TEST(brush_models_must_leave_the_game_its_own_slots) {
    CHECK(map_save(room_with_models(GAME_HALFLIFE, 420), "m"));
    CHECK_HOLDS(SUCCEEDS("csg m"), "warning: the map's 421 brush models leave 90");
    CHECK_LACKS(SUCCEEDS("csg -limits sven m"), "warning");
}

TEST(sven_co_op_takes_large_faces_far_from_the_origin) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(19456, -544, 0, 20544, 544, 192), "white");
    map_point(map, "info_player_start", vec3(20000, 0, 40), "");
    CHECK(map_save(map, "m"));
    CHECK_HOLDS(SUCCEEDS("csg m"), "beyond the +-4096");
    CHECK_HOLDS(FAILS("bsp -subdivide 528 m"), "-limits sven");
    CHECK_LACKS(SUCCEEDS("csg -limits sven m && bsp -subdivide 528 m"), "warning");
}
