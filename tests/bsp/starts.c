#include "tests/support/probe.h"

TEST(a_start_is_reported_only_where_the_engine_could_not_free_the_player) {
    const struct {
        GameId game;
        Vec3 origin;
        const char *said; // or null
    } cases[] = {
        {GAME_HALFLIFE, {{-64, 64, 36}}, NULL}, // on the floor
        {GAME_HALFLIFE, {{96, -64, 30}}, NULL}, // against a wall, and a little sunk
        {GAME_HALFLIFE,
         {{-64, 64, 24}},
         "notice: entity 3: info_player_coop at (-64 64 24) is in a wall"},
        {GAME_HALFLIFE,
         {{-64, 64, 1}},
         "warning: entity 3: info_player_coop at (-64 64 1) is in a wall"},
        {GAME_HALFLIFE, {{104, -64, 40}}, "would be stuck"},
        {GAME_QUAKE, {{-64, 64, 8}}, NULL},
        {GAME_QUAKE, {{32, 32, 40}}, "would be stuck"},
        {GAME_QUAKE, {{32, -48, 40}}, "is in the func_wall on line "},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = standard_room(cases[i].game, "white");
        map_world(map);
        map_box(map, box_of(0, 0, 0, 64, 64, 192), "grey");
        map_entity(map, "func_wall", "");
        map_box(map, box_of(16, -64, 0, 48, -32, 192), "grey");
        map_point(map, "info_player_coop", cases[i].origin, "");
        const char *output = compile(map, (Flags){0}).output;
        if (cases[i].said)
            CHECK_HOLDS(output, cases[i].said);
        else
            CHECK_LACKS(output, "info_player");
    }
}
