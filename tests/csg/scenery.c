// -mergeentities, -autonull and -texchart.
#include "tests/csg/inspect.h"

static int models_of_pair(const char *first_keys, const char *second_keys, const char *texture,
                          int second_x, const char *flags) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "white");
    map_entity(map, "func_wall", first_keys);
    map_box(map, box_of(64, 0, 0, 96, 32, 32), texture);
    map_entity(map, "func_wall", second_keys);
    map_box(map, box_of(second_x, 0, 0, second_x + 32, 32, 32), texture);
    const Built built = build(map, text_print(test_arena(), "-mergeentities %s", flags));
    const int last = built.file.models.count - 1;
    CHECK_EQUAL(built.file.entities.count, last + 1);
    CHECK_EQUAL(contents_at(&built, 1, 0, vec3(70, 8, 8)), CONTENTS_SOLID);
    CHECK_EQUAL(contents_at(&built, last, 0, vec3(second_x + 30, 8, 8)), CONTENTS_SOLID);
    return last;
}

TEST(only_scenery_that_is_alike_and_near_is_merged) {
    static const struct {
        const char *first, *second, *texture;
        int x;
        const char *flags;
        int models;
    } cases[] = {
        {"a=1|b=2", "b=2|_tb_layer=3|a=1", "white", 128, "", 1},
        {"a=1", "a=2", "white", 128, "", 2},
        {"targetname=a", "targetname=a", "white", 128, "", 2},
        {"zhlt_nomerge=1", "zhlt_nomerge=1", "white", 128, "", 2},
        {"", "", "white", 1056, "", 1},
        {"", "", "white", 1057, "", 2},
        {"", "", "white", 1057, "-mergesize 0", 1},
        {"", "", "white", 128, "-mergesize 64", 2},
        {"rendermode=2", "rendermode=2", "white", 128, "", 2},
        {"rendermode=2", "rendermode=2", "white", 128, "-mergeblend", 1},
        {"rendermode=4", "rendermode=4", "{grate", 96, "", 1},
        {"rendermode=4", "rendermode=4", "{grate", 80, "", 2},
        {"", "", "white", 80, "", 1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        if (models_of_pair(cases[i].first, cases[i].second, cases[i].texture, cases[i].x,
                           cases[i].flags) != cases[i].models)
            FAIL("case %d does not leave %d models", i, cases[i].models);
    CHECK_HOLDS(build(cube_map(GAME_HALFLIFE, "white"), "-mergeblend").output,
                "no effect without -mergeentities");
}

// The cube's top, under a wall of two brushes that reaches from x = -32 to `end`.
static const char *top_under(const char *classname, const char *keys, const char *textures,
                             int end) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "white");
    map_entity(map, classname, keys);
    map_box(map, box_of(-32, -32, 32, 0, 32, 48), textures);
    map_box(map, box_of(0, -32, 32, end, 32, 48), textures);
    const Built built = build(map, "-autonull");
    CHECK_TEXT(seen_at(&built, 0, vec3(32, 0, 0), EAST), "white");
    return seen_at(&built, 0, CUBE_TOP, UP);
}

TEST(autonull_drops_only_what_can_never_be_seen) {
    CHECK_TEXT(top_under("func_wall", "", "grey", 32), "(null)");
    CHECK_TEXT(top_under("func_wall", "", "grey grey grey grey null grey", 32), "(null)");
    CHECK_TEXT(top_under("func_wall", "", "grey grey grey grey grey null", 32), "white");
    CHECK_TEXT(top_under("func_wall", "", "grey", 31), "white");
    CHECK_TEXT(top_under("func_wall", "", "{grate", 32), "white");
    CHECK_TEXT(top_under("func_wall", "rendermode=2", "grey", 32), "white");
    CHECK_TEXT(top_under("func_wall", "targetname=a", "grey", 32), "white");
    CHECK_TEXT(top_under("func_wall", "zhlt_invisible=1", "grey", 32), "white");
    CHECK_TEXT(top_under("func_door", "", "grey", 32), "white");
}

TEST(autonull_drops_a_covered_part_that_a_wall_sets_apart) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "white");
    map_box(map, box_of(-8, -32, 32, 0, 32, 64), "white");
    map_entity(map, "func_wall", "");
    map_box(map, box_of(0, -32, 32, 32, 32, 48), "grey");
    const Built built = build(map, "-autonull");
    CHECK_TEXT(seen_at(&built, 0, CUBE_TOP, UP), "(null)");
    CHECK_TEXT(seen_at(&built, 0, vec3(-16, 0, 32), UP), "white");
}

TEST(the_texture_chart_gives_bytes_area_twins_and_waste) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "white");
    map_box(map, box_of(64, 0, 0, 72, 8, 8), "red");
    map_box(map, box_of(128, 0, 0, 160, 32, 32), "twin");
    const char *output = build(map, "-texchart -nowadtextures").output;
    CHECK_HOLDS(output, "white               64x64      6252  33.3%       24576\n");
    CHECK_HOLDS(output, "6144  (the same picture as white)");
    CHECK_HOLDS(output, "384  (larger than its use: the map shows 9% of it)");
    CHECK_HOLDS(build(map, "-texchart").output, "24576  (in its WAD)");
}

TEST(flags_that_change_nothing_say_so) {
    const char *output =
        build(cube_map(GAME_HALFLIFE, "white"), "-nodeterministic -noconvexfix -convexgap 0.5")
            .output;
    CHECK_HOLDS(output, "-nodeterministic has no effect");
    CHECK_HOLDS(output, "-noconvexfix has no effect");
    CHECK_HOLDS(output, "-convexgap has no effect");
}
