// The report counts the places that players can get to, and no others.
#include "tests/vis/fixtures.h"
#include "vis/report/report.h"

#define ON_TOWER vec3(384, 0, 256)

// A yard under the sky, with a player start, and a tower of 256 by 256 whose top is at z 256.
static MapMaker *yard(GameId game) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(-768, -256, 0, 512, 256, 640), "white white white white white sky");
    map_box(map, box_of(256, -128, 0, 512, 128, 256), "white");
    map_point(map, "info_player_start", vec3(-700, 0, 40), "");
    return map;
}

static PlayArea area_of(MapMaker *maker) {
    const Compiled compiled = compile(maker, (Flags){0});
    const CompiledMap map = {"m.bsp", compiled.bsp, .entities = compiled.entities,
                             .target = {maker->game}};
    Log log = {0};
    const PlayArea area = play_area_find(test_arena(), &log, &map);
    log_free(&log);
    return area;
}

static bool reaches(MapMaker *map, Vec3 floor) {
    const PlayArea area = area_of(map);
    for (int i = 0; i < area.viewpoints.count; i++)
        if (vec3_distance(area.viewpoints.at[i].floor, floor) < 14)
            return area.viewpoints.at[i].reachable;
    FAIL("no player could stand at " VEC3_FORMAT, VEC3_PARTS(floor));
}

TEST(a_roof_counts_only_once_a_player_starts_there_or_is_lured) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = yard(game);
        CHECK(!reaches(map, ON_TOWER) && reaches(map, vec3(384, 200, 0)));
        SUCCEEDS("vis -maxfaces 999 -json low.json m");
        map_point(map, game ? "item_armor1" : "info_player_deathmatch",
                  vec3(400, 0, game ? 256 : 300), "");
        CHECK(reaches(map, ON_TOWER));
        SUCCEEDS("vis -maxfaces 999 -json high.json m");
        CHECK(json_find("high.json", "cost places") > json_find("low.json", "cost places") + 200);
    }
}

TEST(crates_are_climbed_as_high_as_the_game_jumps) {
    static const struct {
        GameId game;
        int rise;
        const char *class;
        bool reaches;
    } cases[] = {
        {GAME_QUAKE, 40, NULL, true},           {GAME_QUAKE, 56, NULL, false},
        {GAME_HALFLIFE, 56, NULL, true},        {GAME_HALFLIFE, 72, NULL, false},
        {GAME_HALFLIFE, 56, "func_wall", true}, {GAME_HALFLIFE, 56, "func_illusionary", false}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = yard(cases[i].game);
        if (cases[i].class)
            map_entity(map, cases[i].class, "");
        for (int top = 256 - cases[i].rise, x = 192; top > 0; top -= cases[i].rise, x -= 64)
            map_box(map, box_of(x, -64, 0, x + 64, 64, top), "white");
        CHECK_EQUAL(reaches(map, ON_TOWER), cases[i].reaches);
    }
}

TEST(a_ramp_is_climbed_unless_it_is_too_steep) {
    for (int run = 192; run <= 384; run += 192) {
        MapMaker *map = yard(GAME_HALFLIFE);
        const Vec3 up = vec3_unit(vec3(-256, 0, run));
        const Plane sides[] = {{up, vec3_dot(up, vec3(256, 0, 256))},
                               {vec3(1, 0, 0), 256},
                               {vec3(0, 0, -1), 0},
                               {vec3(0, 1, 0), 64},
                               {vec3(0, -1, 0), 64}};
        map_brush(map, sides, COUNT_OF(sides), "white");
        CHECK_EQUAL(reaches(map, ON_TOWER), run > 256);
    }
}

TEST(a_gap_is_jumped_unless_it_is_too_wide) {
    for (int gap = 192; gap <= 384; gap += 192) {
        MapMaker *map = yard(GAME_QUAKE);
        map_box(map, box_of(128 - gap, -64, 0, 256 - gap, 64, 256), "white");
        map_point(map, "info_player_deathmatch", vec3(192 - gap, 0, 290), "");
        CHECK_EQUAL(reaches(map, ON_TOWER), gap < 256);
    }
}

TEST(ladders_lifts_pushes_and_teleporters_lead_up) {
    static const struct {
        GameId game;
        const char *class, *keys;
        int bottom, top;
        bool reaches;
    } cases[] = {
        {GAME_HALFLIFE, "func_ladder", "", 0, 256, true},
        {GAME_HALFLIFE, "func_ladder", "", 0, 128, false},
        {GAME_HALFLIFE, "func_ladder", "", 160, 256, false},
        {GAME_HALFLIFE, "func_water", "skin=-3", 0, 256, true},
        {GAME_QUAKE, "func_plat", "height=240", 240, 256, true},
        {GAME_QUAKE, "func_plat", "height=40", 240, 256, false},
        {GAME_QUAKE, "func_door", "angle=-2", 0, 256, true},
        {GAME_HALFLIFE, "func_door", "angles=-90 0 0|lip=-240", 0, 8, true},
        {GAME_QUAKE, "func_door", "angle=90", 0, 256, false},
        {GAME_QUAKE, "func_train", "target=low", 0, 8, true},
        {GAME_QUAKE, "trigger_push", "angle=-1|speed=70", 0, 32, true},
        {GAME_QUAKE, "trigger_push", "angle=-1|speed=30", 0, 32, false},
        {GAME_QUAKE, "trigger_teleport", "target=roof", 0, 64, true},
        {GAME_QUAKE, "trigger_teleport", "target=roof", 400, 464, false},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = yard(cases[i].game);
        map_point(map, "path_corner", vec3(192, -32, 8), "targetname=low|target=high");
        map_point(map, "path_corner", vec3(192, -32, 248), "targetname=high|target=low");
        map_point(map, "info_teleport_destination", vec3(400, 0, 264), "targetname=roof");
        map_entity(map, cases[i].class, cases[i].keys);
        map_box(map, box_of(192, -32, cases[i].bottom, 256, 32, cases[i].top), "white");
        if (reaches(map, ON_TOWER) != cases[i].reaches)
            FAIL("%s with %s", cases[i].class, cases[i].keys);
    }
}

TEST(a_player_swims_up) {
    MapMaker *map = yard(GAME_QUAKE);
    map_box(map, box_of(0, -256, 0, 512, 256, 240), "*water");
    CHECK(reaches(map, ON_TOWER));
}

TEST(a_player_ducks_and_squeezes_through_but_clip_stops_him) {
    static const struct {
        int width, height;
        bool reaches;
    } doors[] = {{42, 40, true}, {42, 128, true}, {24, 128, false}, {128, 32, false}};
    for (int i = 0; i < COUNT_OF(doors); i++) {
        MapMaker *map = yard(GAME_HALFLIFE);
        map_box(map, box_of(0, -256, 0, 4, 3 * i, 640), "clip");
        map_box(map, box_of(0, 3 * i + doors[i].width, 0, 4, 256, 640), "clip");
        map_box(map, box_of(0, -256, doors[i].height, 4, 256, 640), "clip");
        CHECK_EQUAL(reaches(map, vec3(128, 0, 0)), doors[i].reaches);
    }
}

TEST(with_no_start_every_floor_counts) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(-256, -256, 0, 512, 256, 640), "white");
    map_box(map, box_of(256, -128, 0, 512, 128, 256), "white");
    map_point(map, "light", vec3(0, 0, 40), "");
    CHECK(reaches(map, ON_TOWER));
    CHECK_HOLDS(SUCCEEDS("vis -maxfaces 999 m"), "so every floor counts");
}
