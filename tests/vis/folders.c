// Several maps in one run.
#include "common/sys/file.h"
#include "tests/vis/fixtures.h"

#include <string.h>

// The costliest is "b rooms.bsp", then comes Hall.BSP, which is for Quake, and last a-lane.bsp.
static void make_folder(void) {
    compile(cluttered_hall(GAME_QUAKE, 1, 5), (Flags){.vis = ""});
    SUCCEEDS("mkdir maps maps/folder.bsp && cp m.bsp maps/Hall.BSP && cp m.map maps");
    compile(grid_of_rooms(GAME_HALFLIFE, 1), (Flags){0});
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
    const char *output = SUCCEEDS("vis -report -addleaves 20 -json all.json maps/");
    CHECK_HOLDS(output, "[2/3] a-lane.bsp");
    check_order(output, "-tighten saves");
    check_order(slurp_text("all.json"), "\"maps\": [");
    CHECK_TEXT(SUCCEEDS("ls -a maps"), listing);

    SUCCEEDS("vis -report -addleaves 20 -json one.json 'maps/b rooms.bsp'");
    static const char *const keys[] = {"cost faces mean", "cost players_sent_percent",
                                       "cost_tightened faces mean",
                                       "tightened_saving_percent players"};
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

    output = FAILS("vis -maxfaces 150 'maps/b rooms.bsp' maps/a-lane.bsp");
    CHECK_HOLDS(output, "maps/b rooms.bsp: error: ");
    CHECK_LACKS(output, "a-lane.bsp: error: ");
}

TEST(a_folder_is_tightened_as_each_map_would_be) {
    make_folder();
    SUCCEEDS("head -c 3000 m.bsp > maps/a-cut.bsp && cp -R maps before");
    const char *output = FAILS("vis -addleaves 10 -o out/ maps/");
    CHECK_HOLDS(output, "failed: a-cut.bsp");
    check_order(output, "saved hearing");
    CHECK_TEXT(SUCCEEDS("diff -r maps before && LC_ALL=C ls out"),
               "Hall.BSP\na-lane.bsp\nb rooms.bsp\n");
    SUCCEEDS("vis -addleaves 10 -o one.bsp 'maps/b rooms.bsp' && cmp one.bsp 'out/b rooms.bsp'");
    CHECK(load_bsp("one.bsp").leaves.count > load_bsp("maps/b rooms.bsp").leaves.count);

    SUCCEEDS("rm maps/a-cut.bsp before/a-cut.bsp && vis -addleaves 10 maps && cmp one.bsp 'maps/b "
             "rooms.bsp'");
    CHECK_TEXT(SUCCEEDS("ls maps"), SUCCEEDS("ls before"));
}

TEST(no_map_is_written_over_another) {
    compile(serpent(GAME_QUAKE), (Flags){0});
    SUCCEEDS("mkdir a b && cp m.bsp a && cp m.bsp b");
    CHECK_HOLDS(FAILS("vis -addleaves 1 -o out a b"), "b/m.bsp: error: a/m.bsp has the same name");
    CHECK(file_exists("out/m.bsp"));
    CHECK_HOLDS(FAILS("vis -addleaves 1 -o out a/m b/m.bsp"), "a/m has the same name");
    CHECK_HOLDS(FAILS("vis -heatmap pictures a b"), "give this map another -heatmap");
    CHECK_HOLDS(FAILS("vis -tighten -o new.bsp a b"), "-o must name a folder");
    CHECK_HOLDS(FAILS("vis -tighten -o m.map a b"), "-o must name a folder");
    SUCCEEDS("vis -addleaves 1 -o lone/ a/*.bsp && test -f lone/m.bsp");
}

TEST(an_items_model_is_left_out) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_box(map, box_of(0, 0, 0, 32, 32, 32), "white");
    compile(map, (Flags){0});
    CHECK_HOLDS(SUCCEEDS("mkdir maps && cp m.bsp maps/b_box.bsp && vis -tighten maps"),
                "item's model");
    SUCCEEDS("cmp m.bsp maps/b_box.bsp");
}

TEST(each_map_gets_its_own_heat_map) {
    make_folder();
    CHECK_HOLDS(FAILS("vis -heatmap h.png maps"), "-heatmap must name a folder");
    SUCCEEDS("vis -heatmap pictures maps/a-lane.bsp m.bsp");
    CHECK(file_exists("pictures/a-lane.png"));
    SUCCEEDS("vis -heatmap h.png m.bsp && cmp h.png pictures/m.png");
}
