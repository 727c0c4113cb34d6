// Where the files that stand beside a map are sought: with the map, with the programs, and then in
// the working folder.
#include "common/sys/file.h"
#include "tests/support/probe.h"

#define UP vec3(0, 0, 1)

static const char *const folders[] = {"maps", "tools", "."};

// A room with a panel that may shine and a crate of each texture, as maps/m.map.
static void lay_out(void) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_box(map, box_of(-32, -32, 128, 32, 32, 136), "null null null null lamp null");
    for (int i = 0; i < COUNT_OF(folders); i++) {
        map_entity(map, "func_wall", text_print(test_arena(), "targetname=crate%d", i));
        map_box(map, box_of(80, 32 * i, 0, 96, 32 * i + 16, 16), "white");
    }
    SUCCEEDS("mkdir maps tools && for p in csg bsp rad; do cp \"$(command -v $p)\" tools; done");
    CHECK(map_save(map, "maps/m"));
}

static Compiled compile_there(const char *csg_flags, const char *rad_flags) {
    SUCCEEDS("tools/csg maps/m %s && tools/bsp maps/m", csg_flags);
    if (rad_flags)
        SUCCEEDS("tools/rad maps/m -bounce 0 %s", rad_flags);
    return load_compiled("maps/m.bsp");
}

// Writes a file in each folder, the last first, so that each in turn must win over those before.
// `found` tells from the compile whose it read.
static void check_order(const char *name, const char *const texts[], int (*found)(void)) {
    for (int i = COUNT_OF(folders) - 1; i >= 0; i--) {
        spit_text(path_join(test_arena(), folders[i], name), texts[i]);
        CHECK_EQUAL(found(), i);
    }
}

static const char *const primaries[] = {"lamp 999 0 0\n", "lamp 0 999 0\n", "lamp 0 0 999\n"};

static int lit_channel(const char *flags) {
    const Bsp bsp = compile_there("", flags).bsp;
    const Vec3 light = luxel_at(&bsp, vec3(0, 0, 0), UP, 0);
    CHECK(vec3_greatest(light) > 100);
    return vec3_major_axis(light);
}

static int lights_rad_found(void) {
    return lit_channel("");
}

static int extra_rad_found(void) {
    return lit_channel("-lights elsewhere/more");
}

TEST(lights_rad) {
    lay_out();
    check_order("lights.rad", primaries, lights_rad_found);
}

TEST(the_lights_flag_unless_its_path_is_right) {
    lay_out();
    check_order("more.rad", primaries, extra_rad_found);
    SUCCEEDS("mkdir elsewhere && mv tools/more.rad elsewhere");
    CHECK_EQUAL(extra_rad_found(), 1);
}

// By how far above the floor hull 1 is solid.
static int hull_file_found(void) {
    const Bsp bsp = compile_there("-hullfile hulls.txt", NULL).bsp;
    int height = 0;
    while (bsp_contents_at(&bsp, 0, 1, vec3(0, 0, height + 1.5)) == CONTENTS_SOLID)
        height++;
    return height;
}

TEST(a_hull_file) {
    static const char *const texts[] = {"8 8 2\n8 8 8\n8 8 8\n", "8 8 4\n8 8 8\n8 8 8\n",
                                        "8 8 6\n8 8 8\n8 8 8\n"};
    lay_out();
    check_order("hulls.txt", texts, hull_file_found);
}

static int null_file_found(void) {
    const Bsp bsp = compile_there("-nullfile null.txt", NULL).bsp;
    int crate = 0;
    while (crate < COUNT_OF(folders) && bsp.models.at[1 + crate].face_count)
        crate++;
    return crate;
}

TEST(a_null_file) {
    static const char *const texts[] = {"crate0\n", "crate1\n", "crate2\n"};
    lay_out();
    check_order("null.txt", texts, null_file_found);
}

static int wad_cfg_found(void) {
    const Compiled compiled = compile_there("-wadconfig mod", NULL);
    return *entity_value(&compiled.entities.at[0], "wad") - '0';
}

TEST(wad_cfg) {
    static const char *const texts[] = {"mod { 0.wad }", "mod { 1.wad }", "mod { 2.wad }"};
    lay_out();
    SUCCEEDS("for i in 0 1 2; do cp maps/m.wad maps/$i.wad; done");
    check_order("wad.cfg", texts, wad_cfg_found);
}

TEST(entities_void_may_stand_with_the_programs) {
    lay_out();
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_point(map, "light", vec3(900, 0, 0), "");
    CHECK(map_save(map, "maps/m"));
    CHECK_HOLDS(FAILS("tools/csg maps/m && tools/bsp maps/m"), "light at (900 0 0)");
    spit_text("tools/entities.void", "light\n");
    SUCCEEDS("tools/bsp maps/m");
}

// A room of two textures, each in a WAD of its own in a folder of its own.
static void save_room_with_two_wads(void) {
    SUCCEEDS("mkdir a b");
    CHECK(map_save(standard_room(GAME_HALFLIFE, "red"), "a/first"));
    CHECK(map_save(standard_room(GAME_HALFLIFE, "white"), "b/second"));
    MapMaker *map = standard_room(GAME_HALFLIFE, "red white");
    map_world_keys(map, "wad=a/first.wad;b/second.wad");
    map_point(map, "light", vec3(0, 0, 128), "_light=200");
    CHECK(map_save(map, "m"));
    file_remove("m.wad");
}

TEST(wadinclude_and_waddir_may_be_repeated) {
    save_room_with_two_wads();
    SUCCEEDS("csg m -wadinclude first -wadinclude second && bsp m");
    CHECK_TEXT(entity_value(&load_compiled("m.bsp").entities.at[0], "wad"), "");
    SUCCEEDS("csg m && bsp m && rm m.src");
    CHECK_HOLDS(FAILS("rad m -strict -waddir a"), "second.wad");
    SUCCEEDS("rad m -strict -waddir a -waddir b");
}
