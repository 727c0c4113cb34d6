// Each key of info_compile_parameters does what its flag does. The vis suite has those of vis.
#include "tests/support/probe.h"

// What an editor writes for a compile with no flags; an absent key would read as 0.
#define PLAIN "hlcsg=1|hlbsp=1|hlvis=2|hlrad=1|cliptype=2|wadautodetect=1|"

// Something for every key to change: sky, a texlight, a rock with skew edges, tinted glass that
// needs no hulls, and a WAD that is not used.
static MapMaker *hall(const char *parameters) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_world_keys(map, "wad=m.wad;idle.wad");
    map_room(map, box_of(-256, -256, 0, 256, 256, 128), "white");
    map_box(map, box_of(-256, -256, 112, -128, -128, 128), "sky");
    map_box(map, box_of(-64, -256, 120, 64, -160, 128), "lamp");
    Plane rock[4] = {{vec3(0, 0, -1), 0}};
    for (int i = 1; i < COUNT_OF(rock); i++)
        rock[i] = (Plane){vec3_of_angles(120 * i + 25, 20 * i), 32};
    map_brush(map, rock, COUNT_OF(rock), "white");
    map_entity(map, "func_illusionary", "zhlt_lightflags=2|zhlt_customshadow=1 0.5 0");
    map_box(map, box_of(0, -256, 40, 128, -144, 44), "white");
    map_point(map, "info_player_start", vec3(200, -200, 40), "");
    map_point(map, "info_texlights", vec3(200, -200, 40), "lamp=400");
    if (parameters)
        map_point(map, "info_compile_parameters", vec3(200, -200, 40), parameters);
    return map;
}

static void write_side_files(void) {
    CHECK(map_save(standard_room(GAME_HALFLIFE, "idle"), "idle"));
    spit_text("hulls.txt", "8 8 8\n16 16 16\n4 4 4\n");
    spit_text("wad.cfg", "mod { include m.wad }\n");
    spit_text("wads.txt", "include m.wad\n");
}

// Of the entities only the list of WADs counts, since one of the two has the parameters too.
static bool are_alike(const Compiled *a, const Compiled *b) {
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        if (lump != LUMP_ENTITIES && !bytes_equal(bsp_write_lump(test_arena(), &a->bsp, lump),
                                                  bsp_write_lump(test_arena(), &b->bsp, lump)))
            return false;
    return text_equal(entity_value(&a->entities.at[0], "wad"),
                      entity_value(&b->entities.at[0], "wad"));
}

typedef struct {
    const char *keys;
    Flags flags;
} KeyCase;

// `plain` runs the programs that the cases are about.
static void check_cases(Flags plain, const KeyCase *cases, int count) {
    write_side_files();
    const Compiled by_default = compile(hall(NULL), plain);
    const Compiled unchanged = compile(hall(PLAIN), plain);
    CHECK(are_alike(&unchanged, &by_default));
    for (int i = 0; i < count; i++) {
        const Compiled by_flag = compile(hall(NULL), cases[i].flags);
        const Compiled by_key =
            compile(hall(text_print(test_arena(), PLAIN "%s", cases[i].keys)), plain);
        if (are_alike(&by_key, &by_default))
            FAIL("%s changes nothing", cases[i].keys);
        if (!are_alike(&by_key, &by_flag))
            FAIL("%s does not do what its flag does", cases[i].keys);
    }
}

TEST(the_keys_of_csg_and_bsp) {
    static const KeyCase cases[] = {
        {"cliptype=0", {"-cliptype smallest"}},
        {"cliptype=1", {"-cliptype normalized"}},
        {"cliptype=3", {"-cliptype precise"}},
        {"cliptype=4", {"-cliptype legacy"}},
        {"noclipeconomy=1", {"-clipeconomy"}},
        {"nocliphull=1", {"-noclip", "-noclip"}},
        {"noskyclip=1", {"-noskyclip"}},
        {"hullfile=hulls.txt", {"-hullfile hulls.txt"}},
        {"wadautodetect=0", {"-nowadautodetect"}},
        {"wadconfig=mod", {"-wadconfig mod"}},
        {"wadcfgfile=wads.txt", {"-wadcfgfile wads.txt"}},
    };
    check_cases((Flags){0}, cases, COUNT_OF(cases));
}

TEST(the_keys_of_rad) {
    static const KeyCase cases[] = {
        {"hlrad=2", {.rad = "-extra -bounce 1"}},
        {"bounce=2", {.rad = "-bounce 2"}},
        {"ambient=0.1 0 0", {.rad = "-bounce 1 -ambient 0.1 0 0"}},
        {"dscale=2", {.rad = "-bounce 1 -dscale 2"}},
        {"chop=128", {.rad = "-bounce 1 -chop 128"}},
        {"texchop=64", {.rad = "-bounce 1 -texchop 64"}},
        {"circus=1", {.rad = "-bounce 1 -circus"}},
        {"customshadowwithbounce=1", {.rad = "-bounce 1 -customshadowwithbounce"}},
        {"customshadowwithbounce=1|rgbtransfers=1",
         {.rad = "-bounce 1 -customshadowwithbounce -rgbtransfers"}},
    };
    check_cases((Flags){.rad = "-bounce 1"}, cases, COUNT_OF(cases));
}

static MapMaker *room(const char *keys) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_point(map, "light", vec3(0, 0, 128), "_light=200");
    map_point(map, "info_compile_parameters", vec3(0, 0, 64),
              text_print(test_arena(), PLAIN "%s", keys));
    return map;
}

TEST(a_program_whose_key_is_0_stops) {
    static const char *const keys[] = {"hlcsg", "hlbsp", "hlvis", "hlrad"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        CHECK(map_save(room(text_print(test_arena(), "%s=0", keys[i])), "m"));
        CHECK_HOLDS(FAILS("csg m && bsp m && vis m && rad m"),
                    text_print(test_arena(), "turns this program off; set its \"%s\"", keys[i]));
    }
}

TEST(hlcsg_2_replaces_only_the_entities) {
    const Bsp lit = compile(room(""), (Flags){.rad = "-bounce 0"}).bsp;
    CHECK(map_save(room("hlcsg=2"), "m"));
    SUCCEEDS("csg m");
    const Compiled after = load_compiled("m.bsp");
    CHECK(entities_find(&after.entities, "hlcsg", "2"));
    CHECK(bytes_equal(after.bsp.lighting, lit.lighting));
}

TEST(hlbsp_2_lets_no_leak_pass) {
    for (int hlbsp = 1; hlbsp <= 2; hlbsp++) {
        MapMaker *map = room(text_print(test_arena(), "hlbsp=%d", hlbsp));
        map_point(map, "light", vec3(900, 0, 0), "");
        CHECK(map_save(map, "m"));
        CHECK_EQUAL(shell("csg m && bsp -noleakpicture -allowleaks m").code, hlbsp == 2);
    }
}

TEST(verbose_gives_the_time_of_each_pass) {
    CHECK_LACKS(compile(room(""), (Flags){.vis = ""}).output, "flow");
    CHECK_HOLDS(compile(room("verbose=1"), (Flags){.vis = ""}).output, "flow");
}

TEST(obsolete_keys_change_nothing) {
    const Flags all = {.vis = "", .rad = "-bounce 1"};
    const Compiled plain = compile(room(""), all);
    const Compiled keyed =
        compile(room("texdata=1|lightdata=1|noopt=1|sparse=1|smooth=1|estimate=1"), all);
    CHECK(are_alike(&keyed, &plain));
    CHECK_LACKS(keyed.output, "warning");
}
