// What a run says when it cannot go on, and what it says only once.
#include "common/sys/file.h"
#include "tests/support/probe.h"

TEST(a_json_file_that_cannot_be_written_stops_the_run_before_its_work) {
    CHECK(map_save(standard_room(GAME_HALFLIFE, "white"), "m"));
    CHECK_HOLDS(FAILS("csg m -json absent/m.json"), "give -json another");
    CHECK(!file_exists("m.csg"));
    CHECK_HOLDS(FAILS("csg m -json ."), "It is a folder");
    CHECK_LACKS(SUCCEEDS("csg m -json m.json && ls"), ".tmp");
}

TEST(a_later_stage_repeats_the_first_cause_and_counts_the_rest) {
    CHECK(map_save(standard_room(GAME_HALFLIFE, "white"), "m"));
    FAILS("csg m -one -two -three");
    const char *output = FAILS("bsp m");
    CHECK_HOLDS(output, "unknown flag -one");
    CHECK_HOLDS(output, "(and 2 more, in this file)");

    spit_text("m.err", "hlcsg: Error:\r\nbad brush\r\n");
    CHECK_HOLDS(FAILS("bsp m"), "delete this file: hlcsg: Error: | bad brush");
    SUCCEEDS("csg m && bsp m");
}

TEST(a_map_with_its_extension_in_capitals_has_a_log) {
    CHECK(map_save(standard_room(GAME_HALFLIFE, "white"), "m"));
    SUCCEEDS("mv m.map n.MAP && csg n");
    CHECK_HOLDS(slurp_text("n.log"), "csg: done");
}

TEST(counts_that_csg_warns_of_are_not_repeated_by_bsp) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    for (int i = 0; i < 700; i++) {
        map_entity(map, "func_wall", "");
        map_box(map, box_of(0, 0, 0, 8, 8, 8), "white");
    }
    CHECK(map_save(map, "m"));
    const char *output = SUCCEEDS("csg m");
    CHECK_HOLDS(output, "warning: the map has 701 brush models");
    CHECK_HOLDS(output, "warning: the map has 702 entities");
    CHECK_LACKS(SUCCEEDS("bsp m"), "warning");
    CHECK_HOLDS(FAILS("bsp m -limits quake"), "error: the map has 701 brush models");
}
