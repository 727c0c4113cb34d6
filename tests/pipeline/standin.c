// bsp given a map's source: when it starts csg, and what each program is told.
#include "common/sys/file.h"
#include "tests/support/probe.h"

static void save_edition(GameId game, const char *name, const char *edition) {
    MapMaker *map = standard_room(game, "white");
    map_point(map, "info_null", vec3(0, 0, 64), text_print(test_arena(), "message=%s", edition));
    map_entity(map, "func_detail", "");
    map_box(map, box_of(0, 0, 0, 32, 32, 32), "grey");
    CHECK(map_save(map, name));
}

static const char *lump_text(const char *path) {
    return (const char *)load_compiled(path).bsp.entities.data;
}

static bool embeds_textures(void) {
    return load_compiled("m.bsp").bsp.textures.at[0].mips[0] != NULL;
}

TEST(bsp_compiles_a_source_afresh_each_time_and_as_the_two_programs_do) {
    save_edition(GAME_QUAKE, "m", "first");
    SUCCEEDS("csg -omitdetail -bspx m && bsp -subdivide 96 m && mv m.bsp apart.bsp && rm m.csg");
    SUCCEEDS("bsp -omitdetail -subdivide 96 m.map -splitturb -bspx && cmp m.bsp apart.bsp");
    SUCCEEDS("bsp -subdivide 96 m.map");
    CHECK(load_compiled("m.bsp").bsp.faces.count > load_compiled("apart.bsp").bsp.faces.count);
    save_edition(GAME_QUAKE, "m", "second");
    SUCCEEDS("bsp m.map");
    CHECK_HOLDS(lump_text("m.bsp"), "second");
    CHECK_HOLDS(slurp_text("m.log"), "csg: done");
    CHECK_HOLDS(FAILS("bsp -omitdetail m"), "give it to csg");
}

TEST(the_user_s_own_csg_run_stands_until_the_map_changes) {
    save_edition(GAME_HALFLIFE, "m", "first");
    CHECK_LACKS(SUCCEEDS("csg -nowadtextures m.map >out && touch m.map && bsp m.map && bsp m.map"),
                "csg:");
    CHECK(embeds_textures());
    save_edition(GAME_HALFLIFE, "m", "second");
    CHECK_HOLDS(SUCCEEDS("bsp m.map"), "has changed since csg ran");
    CHECK_HOLDS(lump_text("m.bsp"), "second");
    SUCCEEDS("csg m.map && bsp -nowadtextures m.map");
    CHECK(embeds_textures());
}

TEST(the_user_s_own_csg_failure_stands_until_the_map_changes) {
    save_edition(GAME_HALFLIFE, "m", "first");
    FAILS("csg -nonsense m.map");
    CHECK_HOLDS(FAILS("bsp m.map"), "csg failed on this map");
    save_edition(GAME_HALFLIFE, "m", "second");
    SUCCEEDS("bsp m.map && vis m.map");
}

TEST(bsp_answers_for_the_csg_that_it_starts) {
    save_edition(GAME_QUAKE, "m", "first");
    SUCCEEDS("bsp -epsilon 1 -json m.json m.map && cp m.bsp good.bsp");
    CHECK_HOLDS(slurp_text("m.json"), "\"program\": \"bsp\"");
    CHECK_HOLDS(slurp_text("m.json"), "-epsilon has no effect");
    CHECK_HOLDS(FAILS("bsp -scale 0 -json m.json m.map"), "-scale cannot take");
    CHECK_HOLDS(slurp_text("m.json"), "\"ok\": false");
    CHECK_HOLDS(FAILS("vis m"), "run bsp again");
    SUCCEEDS("cmp m.bsp good.bsp && bsp m.map && vis m");
    CHECK_HOLDS(FAILS("bsp -omitdetial m.map"), "did you mean -omitdetail");
}

TEST(the_names_qbsp_and_light_serve_as_links_and_as_copies) {
    save_edition(GAME_QUAKE, "m", "first");
    SUCCEEDS("mkdir links copies 'out $(x)' && ln -s \"$(command -v bsp)\" links/qbsp && "
             "ln -s \"$(command -v rad)\" links/light && cp \"$(command -v bsp)\" copies/bw-qbsp");
    SUCCEEDS("links/qbsp m 'out $(x)/n.bsp' && vis 'out $(x)/n.bsp' && links/light 'out $(x)/n'");
    CHECK(!file_exists("m.bsp") && !file_exists("m.csg") && !file_exists("m.log"));
    CHECK_HOLDS(FAILS("copies/bw-qbsp m.map"), "bw-csg: error: bsp needs this program");
    SUCCEEDS("cp \"$(command -v csg)\" copies/bw-csg && copies/bw-qbsp m.map");
    SUCCEEDS("cd copies && mv bw-qbsp bsp2-bsp && mv bw-csg bsp2-csg && ./bsp2-bsp ../m.map");
}

TEST(onlyents_leaves_bsp_nothing_to_do) {
    save_edition(GAME_QUAKE, "m", "first");
    SUCCEEDS("bsp m.map && vis m");
    const char *const commands[] = {"csg -onlyents m.map && bsp m.map", "csg -onlyents m && bsp m",
                                    "bsp -onlyents m.map"};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        save_edition(GAME_QUAKE, "m", commands[i]);
        SUCCEEDS("%s", commands[i]);
        CHECK_HOLDS(lump_text("m.bsp"), commands[i]);
        CHECK(load_compiled("m.bsp").bsp.visibility.size);
    }
    CHECK_HOLDS(SUCCEEDS("csg -onlyents m && bsp m"), "left bsp nothing to do");
}
