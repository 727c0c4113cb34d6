// -onlyents.
#include "common/format/sidefile.h"
#include "common/sys/file.h"
#include "tests/csg/inspect.h"

TEST(only_entities_are_replaced) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_point(map, "light", vec3(0, 0, 128), "_light=200");
    CHECK_HOLDS(refusal(map, "-onlyents"), "compile once without -onlyents");
    const Compiled before = compile(map, (Flags){.rad = "-bounce 0"});

    map_point(map, "item_battery", vec3(0, 0, 16), "");
    CHECK(map_save(map, "m"));
    file_remove("m.wad");
    SUCCEEDS("csg m -onlyents");
    const Compiled after = load_compiled("m.bsp");
    CHECK(entities_find(&after.entities, "classname", "item_battery"));
    CHECK_TEXT(entity_value(&after.entities.at[0], "wad"), "m.wad;");
    CHECK(after.bsp.lighting.size && bytes_equal(before.bsp.lighting, after.bsp.lighting));
    SideFile side;
    CHECK(side_file_load(test_arena(), "m" SIDE_FILE_EXTENSION, &after.bsp, &side));
    CHECK_EQUAL(side.entities.count, after.entities.count);

    const Bytes good = slurp("m.bsp");
    map_entity(map, "func_wall", "");
    map_box(map, CUBE, "white");
    CHECK_HOLDS(refusal(map, "-onlyents"), "now has 1 brush entities, but the BSP has 0");
    CHECK(bytes_equal(good, slurp("m.bsp")));
}

static MapMaker *room_with_walls(GameId game, int first_x, int second_x) {
    MapMaker *map = standard_room(game, "white");
    map_entity(map, "func_wall", "");
    map_box(map, box_of(first_x, 0, 0, first_x + 8, 8, 8), "white");
    map_entity(map, "func_wall", "");
    map_box(map, box_of(second_x, 0, 0, second_x + 8, 8, 8), "white");
    return map;
}

TEST(entities_that_have_changed_places_get_a_warning) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        compile(room_with_walls(game, 32, 64), (Flags){0});
        CHECK_LACKS(SUCCEEDS("csg m -onlyents"), "warning");
        CHECK(map_save(room_with_walls(game, 64, 32), "m"));
        CHECK_HOLDS(SUCCEEDS("csg m -onlyents"), "not those of model *1");
    }
}

// The limit rises until there is enough, so that memory runs out at every step. Long values make
// the side file the largest thing that is read and written.
TEST(every_failure_for_want_of_memory_leaves_the_old_bsp) {
    if (CHECKS_ADDRESSES) // a sanitizer reserves terabytes
        return;
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    for (int i = 0; i < 600; i++)
        map_point(map, "info_target", vec3(0, 0, 64),
                  text_print(test_arena(), "message=%0900d", i));
    compile(map, (Flags){0});
    const Bytes old = slurp("m.bsp");
    map_point(map, "item_battery", vec3(0, 0, 16), "");
    CHECK(map_save(map, "m"));

    int kilobytes = 2048;
    for (; shell("ulimit -v %d; csg m -onlyents -threads 1", kilobytes).code; kilobytes += 128)
        CHECK(kilobytes < 1 << 17 && bytes_equal(slurp("m.bsp"), old));
    CHECK(!bytes_equal(slurp("m.bsp"), old));
}

// A room with a named light for each letter, which also says where it hangs.
static MapMaker *room_with_lights(GameId game, const char *names) {
    MapMaker *map = standard_room(game, "white");
    for (const char *name = names; *name; name++)
        map_point(map, "light", vec3(16 * (*name - 'a'), 0, 128),
                  text_print(test_arena(), "targetname=%c|_light=200", *name));
    return map;
}

static int style_named(const char *name) {
    const Compiled map = load_compiled("m.bsp");
    return entity_int(NULL, entities_find(&map.entities, "targetname", name), "style", 0);
}

TEST(no_light_gets_the_lightmaps_of_another) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        compile(room_with_lights(game, "abc"), (Flags){.rad = "-bounce 0"});
        CHECK(map_save(room_with_lights(game, "cb"), "m"));
        CHECK_LACKS(SUCCEEDS("csg m -onlyents"), "notice");
        CHECK(style_named("b") == 33 && style_named("c") == 34);

        // The light of style 32 is gone from the entities by now, but not from the faces.
        CHECK(map_save(room_with_lights(game, "dcb"), "m"));
        CHECK_HOLDS(SUCCEEDS("csg m -onlyents"), "the lightmaps lack its light; run rad");
        if (game == GAME_QUAKE)
            SUCCEEDS("rad m -onlyents");
        CHECK(style_named("b") == 33 && style_named("c") == 34 && style_named("d") == 35);
    }
}

TEST(a_new_light_does_not_take_the_own_style_of_a_wall_of_its_name) {
    for (int update = 0; update < 2; update++) {
        MapMaker *map = room_with_lights(GAME_HALFLIFE, update ? "ab" : "b");
        map_entity(map, "func_wall", "targetname=a|style=-2");
        map_box(map, box_of(0, 0, 0, 8, 8, 8), "white");
        if (!update)
            compile(map, (Flags){.rad = "-bounce 0"});
        CHECK(map_save(map, "m"));
    }
    SUCCEEDS("csg m -onlyents");
    const Compiled map = load_compiled("m.bsp");
    CHECK_TEXT(entity_value(entities_find(&map.entities, "model", "*1"), "style"), "-33");
    CHECK(style_named("b") == 32 && style_named("a") == 34);
}
