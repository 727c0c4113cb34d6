// The files that rad reads and writes for Quake, its flags, and its messages.
#include "common/sys/file.h"
#include "tests/support/probe.h"

#include <string.h>

#define LIT ((Flags){.rad = ""})

static MapMaker *room_with_light(const char *keys) {
    MapMaker *map = standard_room(GAME_QUAKE, "white white white white white grey");
    map_point(map, "light", vec3(0, 0, 128), keys);
    return map;
}

static double middle_light(const char *path) {
    const Bsp bsp = load_compiled(path).bsp;
    return luxel_at(&bsp, vec3(0, 0, 0), vec3(0, 0, 1), 0).x;
}

TEST(a_lit_is_written_for_colour_and_removed_once_stale) {
    compile(room_with_light("_color=1 0 0"), LIT);
    CHECK(file_exists("m.lit"));
    SUCCEEDS("rad m -nolights -minlight 10");
    CHECK(!file_exists("m.lit"));
    SUCCEEDS("rad m -nolights -minlight 10 -lit");
    CHECK(file_exists("m.lit"));
}

TEST(litonly_colours_the_lightmaps_that_there_are) {
    compile(room_with_light("_color=1 0 0"), LIT);
    SUCCEEDS("cp m.bsp old.bsp && mv m.lit old.lit && rad m -litonly && cmp m.lit old.lit && "
             "rad m -litonly -range 1 && cmp m.bsp old.bsp && ! cmp -s m.lit old.lit");
}

static const BspxLump *find_lump(const Bsp *bsp, const char *name) {
    for (int i = 0; i < bsp->bspx.count; i++)
        if (text_equal(bsp->bspx.at[i].name, name))
            return &bsp->bspx.at[i];
    return NULL;
}

TEST(unknown_bspx_lumps_stay_and_outdated_ones_go) {
    Bsp bsp = compile(room_with_light("_color=1 0 0"), (Flags){.rad = "-bspxlit"}).bsp;
    const Bytes lit = slurp("m.lit");
    CHECK(bytes_equal(find_lump(&bsp, "RGBLIGHTING")->data, bytes_slice(lit, 8, lit.size - 8)));
    ARRAY_PUSH(test_arena(), &bsp.bspx, (BspxLump){"STRANGER", bytes_of_text("hello")});
    spit("m.bsp", bsp_write(test_arena(), &bsp));
    SUCCEEDS("rad m");
    bsp = load_compiled("m.bsp").bsp;
    CHECK(bytes_equal(find_lump(&bsp, "STRANGER")->data, bytes_of_text("hello")));
    CHECK(!find_lump(&bsp, "RGBLIGHTING"));
}

TEST(onlyents_gives_styles_and_leaves_the_light) {
    MapMaker *map = room_with_light("targetname=a|_color=1 0 0");
    map_point(map, "light_torch_small_walltorch", vec3(64, 0, 128), "targetname=b|message=x\\by");
    map_point(map, "light", vec3(-64, 0, 128), "targetname=a");
    const Bytes before = compile(map, LIT).bsp.lighting;
    CHECK(
        !strstr(SUCCEEDS("csg m -onlyents && rad m -onlyents -compilerstyle_max 60"), "no effect"));
    CHECK_HOLDS(SUCCEEDS("rad m -onlyents -range 2"), "-range has no effect: -onlyents");
    const Compiled after = load_compiled("m.bsp");
    CHECK(bytes_equal(before, after.bsp.lighting) && file_exists("m.lit"));
    CHECK_TEXT(entity_value(&after.entities.at[2], "style"), "32");
    CHECK_TEXT(entity_value(&after.entities.at[3], "style"), "33");
    CHECK_TEXT(entity_value(&after.entities.at[3], "message"), "x\xf9");
    CHECK_TEXT(entity_value(&after.entities.at[4], "style"), "32");
}

TEST(too_many_switchable_lights_is_an_error_at_the_line) {
    MapMaker *map = room_with_light("");
    for (int i = 0; i <= 4; i++)
        map_point(map, "light", vec3(i, 0, 64), text_print(test_arena(), "targetname=lamp%d", i));
    compile(map, (Flags){0});
    const char *output = FAILS("rad m -compilerstyle_start 60");
    CHECK_HOLDS(output, "m.map:");
    CHECK_HOLDS(output, "no style is left for the switchable light \"lamp4\"");
    SUCCEEDS("rad m -compilerstyle_start 59");
}

TEST(a_limit_that_changes_the_light_is_reported) {
    CHECK_HOLDS(compile(room_with_light("_deviance=4|_samples=5000"), LIT).output,
                "_samples is 5000, and is taken as 4096");
    // A black emitter casts no ray, however many points it has.
    compile(room_with_light("_surface=white|_surface_radiosity=1|light=0"), LIT);
    const char *notice = "too long for the grid of -emissivequality high";
    CHECK_HOLDS(SUCCEEDS("rad m -emissivequality high -surflightsubdivision 1"), notice);
    CHECK(!strstr(SUCCEEDS("rad m -emissivequality high"), notice));
}

TEST(a_lone_bsp_relights_unless_its_lights_are_gone) {
    MapMaker *map = room_with_light("");
    map_point(map, "light_torch_small_walltorch", vec3(96, 96, 170), "light=60");
    Compiled compiled = compile(map, LIT);
    SUCCEEDS("mkdir far && cp m.bsp far && rad far/m.bsp && cmp m.bsp far/m.bsp");
    entity_set(test_arena(), &compiled.entities.at[2], "classname", "info_null");
    compiled.bsp.entities = entities_write(test_arena(), &compiled.entities);
    spit("bare.bsp", bsp_write(test_arena(), &compiled.bsp));
    CHECK_HOLDS(FAILS("rad bare.bsp"), "stripped");
    CHECK_EQUAL(middle_light("bare.bsp"), 86);
    SUCCEEDS("rad bare.bsp -allowdark");
    CHECK_EQUAL(middle_light("bare.bsp"), 0);
}

TEST(rad_files_make_surface_lights) {
    compile(standard_room(GAME_QUAKE, "white white white white white grey"), (Flags){0});
    CHECK_HOLDS(SUCCEEDS("rad m"), "nothing lights the map");
    spit_text("m.rad", "\xef\xbb\xbf// lamps\r\nGREY 255 255 255 250\r\nwhite 1 2\r\n");
    CHECK_HOLDS(SUCCEEDS("rad m"), "m.rad:3: warning");
    const double once = middle_light("m.bsp");
    CHECK_NEAR(once, 87, 2);
    SUCCEEDS("cp m.rad more.txt && rad m -radlights more.txt");
    CHECK_NEAR(middle_light("m.bsp"), 2 * once, 2);
}

TEST(rad_files_are_read_as_people_save_them) {
    const char *const forms[] = {
        "grey 255 255 255 250//warm",
        "\"grey\" \"255 255 255 250\"\r",
        "grey\xc2\xa0+255\t255 255 250\x1a",
    };
    compile(standard_room(GAME_QUAKE, "white white white white white grey"), (Flags){0});
    for (int i = 0; i < COUNT_OF(forms); i++) {
        spit_text("LIGHTS.RAD", forms[i]);
        SUCCEEDS("rad m -strict");
        CHECK_NEAR(middle_light("m.bsp"), 87, 2);
    }
    CHECK_HOLDS(FAILS("rad m -radlights m.bsp"), "not a text file");
}

TEST(bad_keys_warn_at_their_line) {
    static const char *const rows[][2] = {
        {"delay=9", "there is no delay 9"},
        {"style=-3", "there is no style -3"},
        {"delay=1|_falloff=100", "_falloff works only with delay 0"},
        {"_surface=nothing", "no face has the texture nothing"},
        {"_project_texture=nothing", "no texture nothing to project"},
        {"_sun=1", "this sun has no direction"},
        {"light=bright", "bright"},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        const char *output = compile(room_with_light(rows[i][0]), LIT).output;
        CHECK_HOLDS(output, rows[i][1]);
        CHECK_HOLDS(output, "m.map:");
    }
}

TEST(extreme_values_stay_finite) {
    MapMaker *map =
        room_with_light("light=1e30|delay=2|wait=1e-30|_color=1e30 -1e30 0|_deviance=1e30");
    map_world_keys(map, "_sunlight=1e6|_bounce=100|_bouncescale=100|_gamma=0.01|_dirt=1|_dist=0");
    map_point(map, "light", vec3(0, 0, 1), "light=-1e30|delay=1|_dirtgain=-1e30|_dirtscale=-1e30");
    compile(map, LIT);
    SUCCEEDS("rad m -simd off -o plain && cmp m.bsp plain.bsp");
}

TEST(the_peers_flags_work_or_are_answered_by_name) {
    compile(room_with_light(""), (Flags){0});
    CHECK_HOLDS(SUCCEEDS("rad m -novanilla -lux -lightgrid -lmshift 3"), "-novanilla");
    CHECK_EQUAL(middle_light("m.bsp"), 86);
    CHECK_HOLDS(FAILS("rad m -lit2"), "version 1");
    CHECK_HOLDS(FAILS("rad m -debugface 1 2 3"), "-debugface");
    CHECK_HOLDS(FAILS("rad m -texchop 16"), "Half-Life");
}
