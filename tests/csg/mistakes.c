// Mistakes in entities that spoil play or stop an engine, and the line that names a map's game.
#include "tests/csg/inspect.h"

#include <string.h>

static Built build_points(GameId game, const char *classname, const char *keys,
                          const char *other_class, const char *other_keys, const char *flags) {
    MapMaker *map = cube_map(game, "white");
    map_point(map, other_class, vec3(0, 0, 96), other_keys);
    map_point(map, classname, vec3(0, 0, 64), keys);
    return build(map, flags);
}

static void check_warning(const char *output, const char *warning) {
    if (warning)
        CHECK_HOLDS(output, warning);
    else
        CHECK_LACKS(output, "warning");
}

TEST(a_target_that_names_nothing_gets_a_warning) {
    static const char *const cases[][4] = {
        {"trigger_relay", "target=vault", "targetname=vault", NULL},
        {"trigger_relay", "target=valut", "targetname=vault",
         "\"valut\" as its target, but nothing is called that; did you mean \"vault\"?"},
        {"trigger_relay", "target=Vault", "targetname=vault", "did you mean \"vault\"?"},
        {"trigger_relay", "killtarget=door", "target=door",
         "as its killtarget, but nothing is called that; correct"},
        {"trigger_relay", "master=lock", "", "as its master"},
        {"trigger_relay", "target=child", "netname=child", NULL},
        {"trigger_camera", "target=player", "", NULL},
        {"multi_manager", "vault=0|vault#1=2.5|wait=1|spawnflags=1", "targetname=vault", NULL},
        {"multi_manager", "gate#1=0.5", "targetname=vault", "names \"gate\" as its target"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_warning(
            build_points(GAME_HALFLIFE, cases[i][0], cases[i][1], "info_target", cases[i][2], "")
                .output,
            cases[i][3]);
    CHECK_HOLDS(build_points(GAME_QUAKE, "path_corner", "target=p2", "info_null", "", "").output,
                "warning: entity 2: this path_corner names \"p2\"");
}

TEST(named_lights_that_cannot_have_their_way_are_reported) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        CHECK_HOLDS(build_points(game, "light", "targetname=a|style=10", "light", "", "").output,
                    "takes the place of its style 10");
        CHECK_LACKS(
            build_points(game, "light", "targetname=a|style=32", "light", "style=10", "").output,
            "notice");
        CHECK_HOLDS(
            build_points(game, "light", "targetname=a|spawnflags=1", "light", "targetname=a", "")
                .output,
            "entity 2: this light starts off, but entity 1");
        CHECK_LACKS(
            build_points(game, "light", "targetname=a|spawnflags=1", "light", "targetname=b", "")
                .output,
            "warning");
    }
}

static const char *stored(GameId game, const char *key, const char *value, const char *flags,
                          const char *warning) {
    const Built built = build_points(
        game, "info_null", text_print(test_arena(), "%s=%s", key, value), "info_null", "", flags);
    check_warning(built.output, warning);
    return entity_value(&built.file.entities.at[2], key);
}

TEST(text_that_would_stop_an_engine_is_mended_or_named_whole) {
    Arena *arena = test_arena();
    CHECK_TEXT(stored(GAME_HALFLIFE, "a", "b\\", "", "backslash, which stops Xash3D"), "b\\");
    CHECK_TEXT(stored(GAME_HALFLIFE, "a", "b\\", "-limits xash3d", "backslash"), "b\\ ");
    CHECK_TEXT(stored(GAME_QUAKE, "a", "b\\", "", NULL), "b\\");
    CHECK_TEXT(stored(GAME_QUAKE, "angle", text_print(arena, "90.%040d", 0), "", NULL), "90");
    CHECK_TEXT(stored(GAME_QUAKE, "mangle", text_print(arena, "1 2 3.5%0130d", 0), "", NULL),
               "1 2 3.5");
    const char *path = text_print(arena, "models/%053d.mdl", 1),
               *key = text_print(arena, "k%0255d", 1);
    CHECK_TEXT(stored(GAME_HALFLIFE, "model", path, "", path), path);
    CHECK_TEXT(stored(GAME_HALFLIFE, "model", path + 1, "", NULL), path + 1);
    CHECK_TEXT(stored(GAME_QUAKE, key, "1", "", key), "");
    CHECK_TEXT(stored(GAME_QUAKE, key + 1, "1", "", NULL), "1");
    CHECK_HOLDS(build_points(GAME_QUAKE, "func_door", "", "info_null", "", "").output,
                "this func_door has no brushes");
}

TEST(only_halflife_keeps_mapversion) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = cube_map(game, "white");
        map_world_keys(map, "mapversion=220");
        const Built built = build(map, "");
        CHECK(entity_has(&built.file.entities.at[0], "mapversion") == (game == GAME_HALFLIFE));
    }
}

TEST(the_game_comment_counts_where_no_wad_tells) {
    static const struct {
        const char *comment, *wad;
        GameId game;
        const char *notice;
    } cases[] = {
        {"// Game: Quake\r\n// Format: Valve\r\n", "", GAME_QUAKE},
        {"\n// mine\n//game:  Quake (Copper)\n", "", GAME_QUAKE},
        {"// Game: Half-Life\n", "", GAME_HALFLIFE},
        {"// Game: Quake 2\n", "", GAME_HALFLIFE, "no WAD tells the game"},
        {"// Game: Quake\n", "three.wad", GAME_HALFLIFE, "says that it is for Quake"},
        {"// Game: Quake\n", "three.wad;two.wad", GAME_QUAKE},
    };
    CHECK(map_save(cube_map(GAME_HALFLIFE, "white"), "three"));
    CHECK(map_save(cube_map(GAME_QUAKE, "white"), "two"));
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *text = replaced((const char *)slurp("two.map").data, "two.wad", cases[i].wad);
        spit_text("m.map", text_print(test_arena(), "%s%s", cases[i].comment, text));
        const Built built = build_saved("");
        CHECK_EQUAL(built.file.target.game->id, cases[i].game);
        CHECK(cases[i].notice ? strstr(built.output, cases[i].notice) != NULL
                              : !strstr(built.output, "notice"));
    }
}
