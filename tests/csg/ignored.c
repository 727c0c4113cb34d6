// What csg does not act on, it speaks of.
#include "tests/csg/inspect.h"

static const char *output_with(GameId game, const char *classname, const char *keys) {
    MapMaker *map = cube_map(game, "white");
    for (int i = 0; i < 2; i++) {
        map_entity(map, classname, keys);
        map_box(map, box_of(64, 0, 0, 72, 8, 8), "white");
    }
    return build(map, "").output;
}

TEST(a_key_without_effect_gets_one_notice) {
    static const char *const keys[] = {"_super_detail", "zhlt_noclip"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        const char *output =
            output_with(GAME_QUAKE, "func_detail", text_print(test_arena(), "%s=2", keys[i]));
        CHECK_HOLDS(output,
                    text_print(test_arena(), "notice: entity 1: \"%s\" has no effect", keys[i]));
        CHECK_LACKS(output, "entity 2");
    }
    CHECK_LACKS(output_with(GAME_QUAKE, "func_detail", "_super_detail=0"), "notice");

    MapMaker *map = cube_map(GAME_HALFLIFE, "white");
    map_point(map, "info_compile_parameters", vec3(0, 0, 64), "hlcsg=1|texdata=8192|sparse=0");
    const char *output = build(map, "").output;
    CHECK_HOLDS(output, "\"texdata\" has no effect");
    CHECK_LACKS(output, "sparse");
}

TEST(a_class_of_the_other_game_s_compiler_gets_a_warning) {
    CHECK_HOLDS(output_with(GAME_HALFLIFE, "func_detail_illusionary", ""),
                "warning: entity 2: func_detail_illusionary is a class of another game");
    CHECK_HOLDS(output_with(GAME_QUAKE, "info_hullshape", ""), "so Quake drops it");
}

static Built build_with_null_file(const char *text) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "white");
    map_entity(map, "func_wall", "targetname=my wall");
    map_box(map, CUBE, "white");
    spit_text("null.txt", text);
    return build(map, "-nullfile null.txt");
}

TEST(a_null_file_hides_what_it_names_or_says_why_not) {
    static const char *const hiding[] = {"func_wall // walls", "\t\"my wall\" ; one",
                                         "func_door\nmy wall \n"};
    for (int i = 0; i < COUNT_OF(hiding); i++) {
        const Built built = build_with_null_file(hiding[i]);
        CHECK_LACKS(built.output, "warning");
        CHECK_TEXT(seen_at(&built, 1, CUBE_TOP, UP), "(null)");
    }
    static const char *const near[] = {"func_door, func_wall", "FUNC_WALL",
                                       "\"func_door\" \"func_wall\""};
    for (int i = 0; i < COUNT_OF(near); i++) {
        const Built built = build_with_null_file(near[i]);
        CHECK_HOLDS(built.output, "null.txt:1: warning: no entity is called");
        CHECK_HOLDS(built.output, "to hide \"func_wall\"");
    }
    CHECK_HOLDS(build_with_null_file("").output, "the file lists nothing");
}

TEST(what_follows_the_last_size_in_a_hull_file_gets_a_warning) {
    static const char *const files[][2] = {
        {"0 0 0\n32 32 72\n64 64 64\n32 32 36\n", "hulls.txt:4: warning"},
        {"32 32 72\n64 64 64\n32 32 36,5\n", "before ',5', so the rest is ignored"},
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        spit_text("hulls.txt", files[i][0]);
        CHECK_HOLDS(build(cube_map(GAME_HALFLIFE, "white"), "-hullfile hulls.txt").output,
                    files[i][1]);
    }
    spit_text("hulls.txt", "32 32 72 // standing\n64 64 64\n32 32 36\n// the end");
    CHECK_LACKS(build_saved("-hullfile hulls.txt").output, "warning");
}

TEST(an_origin_brush_in_a_layer_gets_a_warning) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = cube_map(game, "white");
        map_entity(map, "func_group", "_tb_type=_tb_layer");
        map_box(map, box_of(64, 0, 0, 72, 8, 8), "origin");
        CHECK_HOLDS(build(map, "").output,
                    "warning: entity 1, brush 0: this brush does nothing in a func_group");
    }
}
