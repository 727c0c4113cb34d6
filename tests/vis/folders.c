// Several maps in one run.
#include "common/sys/file.h"
#include "tests/vis/fixtures.h"

#include <string.h>

// The costliest is "b rooms.bsp", then comes Hall.BSP, which is for Quake, and last a-lane.bsp.
static void make_folder(void) {
    compile(cluttered_hall(GAME_QUAKE, 1, 12), (Flags){.vis = ""});
    SUCCEEDS("mkdir maps maps/folder.bsp && cp m.bsp maps/Hall.BSP && cp m.map maps");
    compile(grid_of_rooms(GAME_HALFLIFE, 1), (Flags){.vis = ""});
    SUCCEEDS("cp m.bsp 'maps/b rooms.bsp'");
    compile(serpent(GAME_HALFLIFE), (Flags){.vis = ""});
    SUCCEEDS("cp m.bsp maps/a-lane.bsp && cp m.map maps/._lane.bsp");
}

static void check_order(const char *text, const char *heading) {
    static const char *const names[] = {"b rooms.bsp", "Hall.BSP", "a-lane.bsp"};
    CHECK((text = strstr(text, heading)));
    for (int i = 0; i < COUNT_OF(names); i++)
        CHECK((text = strstr(text, names[i])));
}

TEST(a_folder_gives_one_table_with_the_costliest_first) {
    make_folder();
    const char *listing = SUCCEEDS("ls -a maps");
    const char *output = SUCCEEDS("vis -report -json all.json maps/");
    CHECK_HOLDS(output, "[2/3] a-lane.bsp");
    check_order(output, "it would save");
    check_order(slurp_text("all.json"), "\"maps\": [");
    CHECK_TEXT(SUCCEEDS("ls -a maps"), listing);

    SUCCEEDS("vis -report -json one.json 'maps/b rooms.bsp'");
    static const char *const keys[] = {"cost faces mean", "cost players_sent_percent",
                                       "cost_after faces mean", "saving_percent players"};
    for (int i = 0; i < COUNT_OF(keys); i++)
        CHECK_EQUAL(json_find("all.json", keys[i]), json_find("one.json", keys[i]));
}

TEST(names_and_patterns_do_as_a_folder_does) {
    make_folder();
    static const char *const ways[] = {"maps", "maps/[ab]* maps/Hall.BSP", "'maps/*.bsp'",
                                       "maps/a-lane 'maps/b ?oo*s.*' maps/H*"};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        const char *output = SUCCEEDS("vis -maxfaces 9999 -noprogress %s", ways[i]);
        CHECK_LACKS(output, "[1/");
        CHECK(strstr(output, "b rooms.bsp") < strstr(output, "Hall.BSP"));
        CHECK_HOLDS(output, "a-lane");
    }
    CHECK_HOLDS(SUCCEEDS("mkdir m && vis -maxfaces 9999 m"), "worst places");
    CHECK_HOLDS(FAILS("vis -report m/"), "there is no .bsp file here");
    CHECK_HOLDS(FAILS("vis maps/b rooms.bsp"), "in quotes if it has spaces");
    CHECK_HOLDS(FAILS("vis -report -at 0 0 0 maps"), "-at asks about a point of one map");
}

TEST(a_map_that_fails_is_named_and_stops_no_other) {
    make_folder();
    SUCCEEDS("head -c 3000 m.bsp > maps/a-cut.bsp && : > maps/empty.bsp");
    const char *output = FAILS("vis -maxfaces 9999 -json all.json maps gone.bsp");
    CHECK_HOLDS(output, "maps/a-cut.bsp: error: ");
    CHECK_HOLDS(output, "failed: maps/empty.bsp");
    CHECK_HOLDS(output, "failed: gone.bsp");
    check_order(output, "faces in view");
    CHECK_EQUAL(json_find("all.json", "maps_failed used"), 3);

    output = FAILS("vis -maxfaces 100 maps/Hall.BSP maps/a-lane.bsp");
    CHECK_HOLDS(output, "maps/Hall.BSP: error: ");
    CHECK_LACKS(output, "a-lane.bsp: error: ");
}

TEST(each_map_gets_its_own_heat_map) {
    make_folder();
    CHECK_HOLDS(FAILS("vis -heatmap h.png maps"), "-heatmap must name a folder");
    SUCCEEDS("vis -heatmap pictures maps/a-lane.bsp m.bsp");
    CHECK(file_exists("pictures/a-lane.png"));
    SUCCEEDS("vis -heatmap h.png m.bsp && cmp h.png pictures/m.png");
}
