// Hammer's and J.A.C.K.'s own files build what their exports build.
#include "csg/editors/editors.h"
#include "common/format/wad.h"
#include "common/sys/file.h"
#include "tests/csg/inspect.h"
#include "tests/support/editormaker.h"

#include <string.h>

static const int versions[] = {RMF_1_6, RMF_1_8, RMF_2_2, JMF_121, JMF_122};

static const char *name_for(int version) {
    return version >= JMF_121 ? "m.jmf" : "m.rmf";
}

static void save(SavedMap map, int version) {
    file_remove("m.rmf");
    file_remove("m.jmf");
    spit(name_for(version), editor_file_make(test_arena(), map, version));
}

// A WAD of one texture, 64 wide.
static void save_wad(const char *path, GameId game, const char *name, int height) {
    MapMaker *map = map_new(test_arena(), game);
    map_texture(map, name)->height = height;
    spit(path, wad_write(test_arena(), map->game->wad_version, &map->textures));
}

static Built build_editors(SavedMap map, int version, const char *flags) {
    save_wad("any.wad", GAME_HALFLIFE, "white", 64);
    save(map, version);
    return build_saved(flags);
}

static Built build_brush(SavedBrush brush, int version) {
    const SavedBrush brushes[] = {brush, {.texture = NULL}};
    return build_editors((SavedMap){(SavedEntity[]){{"worldspawn", .brushes = brushes}, {0}}},
                         version, "");
}

// The specimen's world with other entities.
static SavedMap room_with(SavedEntity first, SavedEntity second) {
    const SavedEntity entities[] = {saved_specimen().entities[0], first, second, {0}};
    return (SavedMap){COPY(test_arena(), SavedEntity, entities, 4)};
}

// "key=value|key=value", in order.
static const char *keys_of(const Built *built, int entity) {
    Buffer text = {.arena = test_arena()};
    CHECK(entity < built->file.entities.count);
    const Entity *keys = &built->file.entities.at[entity];
    for (int i = 0; i < keys->pairs.count; i++)
        buffer_print(&text, "%s%s=%s", i ? "|" : "", keys->pairs.at[i].key,
                     keys->pairs.at[i].value);
    return buffer_text(&text);
}

TEST(every_version_builds_the_bsp_of_its_export) {
    const SavedMap saved = saved_specimen();
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    for (const SavedBrush *wall = saved.entities[0].brushes; wall->texture; wall++)
        map_box(map, wall->box, "white");
    map_point(map, "info_player_start", vec3(32, 32, 40), "");
    map_point(map, "path_corner", saved.stops[1].origin, "");
    map_entity(map, "func_door", "");
    map_box(map, saved.entities[2].brushes[0].box, "white");
    const Bsp exported = compile(map, (Flags){0}).bsp;
    for (int i = 0; i < COUNT_OF(versions); i++) {
        save(saved, versions[i]);
        const char *name = name_for(versions[i]);
        CHECK_HOLDS(SUCCEEDS("csg %s && bsp %s", name, name), "hidden in the editor are built");
        const Bsp bsp = load_compiled("m.bsp").bsp;
        CHECK_EQUAL(bsp.faces.count, exported.faces.count);
        CHECK_EQUAL(bsp.planes.count, exported.planes.count);
        CHECK_EQUAL(bsp.clipnodes.count, exported.clipnodes.count);
        CHECK(!memcmp(bsp.planes.at, exported.planes.at,
                      sizeof *bsp.planes.at * (size_t)bsp.planes.count));
        CHECK_TEXT(bsp.textures.at[0].name, "white");
    }
    SUCCEEDS("rm m.csg m.bsp && bsp m.jmf && vis m.jmf && rad m.jmf -bounce 0");
    CHECK(file_exists("m.log") && !file_exists("m.jmf.log"));
}

TEST(entities_have_the_keys_and_order_of_the_export) {
    Built built = build_editors(saved_specimen(), RMF_2_2, "");
    CHECK_HOLDS(keys_of(&built, 0),
                "classname=worldspawn|message=A room|MaxRange=4096|mapversion=220");
    CHECK_TEXT(keys_of(&built, 1), "classname=info_player_start|angles=0 90 0|origin=32 32 40");
    CHECK_HOLDS(keys_of(&built, 2), "classname=func_door|spawnflags=32|speed=50");
    CHECK_LACKS(keys_of(&built, 2), "origin");
    CHECK_TEXT(keys_of(&built, 3), "classname=light|_light=255 255 255 100|origin=64 64 100.5");

    const SavedMap zeros = room_with(
        (SavedEntity){"monster_zombie", "renderamt=0|own=0", .angle = 90},
        (SavedEntity){"multi_manager", "delay=0|origin=1 1 1", {{1234.5678, -1e-6, 0.1}}});
    built = build_editors(zeros, RMF_1_8, "");
    CHECK_LACKS(keys_of(&built, 0), "mapversion");
    CHECK_TEXT(keys_of(&built, 1), "classname=monster_zombie|own=0|angle=90|origin=0 0 0");
    CHECK_TEXT(keys_of(&built, 2), "classname=multi_manager|delay=0|origin=1234.568 -1e-006 0.1");
    built = build_editors(zeros, JMF_121, "");
    CHECK_TEXT(keys_of(&built, 1), "classname=monster_zombie|renderamt=0|own=0|origin=0 0 0");
}

TEST(a_path_becomes_a_chain_of_entities) {
    static const SavedEntity stops[] = {
        {"", "", {{1, 1, 1}}}, {"mid", "wait=2", {{2, 2, 2}}}, {"", "", {{3, 3, 3}}}, {0}};
    static const char *const ends[] = {"way02|origin", "way02|target=way|", "way02|target=way03|"};
    for (int i = 0; i < 2 * COUNT_OF(ends); i++) {
        SavedMap map = room_with((SavedEntity){"info_null"}, (SavedEntity){0});
        map.stops = stops;
        map.direction = i / 2;
        const Built built = build_editors(map, i % 2 ? JMF_122 : RMF_2_2, "");
        CHECK_EQUAL(built.file.entities.count, map.direction == 2 ? 6 : 5);
        CHECK_TEXT(keys_of(&built, 2),
                   "classname=path_corner|targetname=way|target=mid|origin=1 1 1");
        CHECK_HOLDS(keys_of(&built, 3), "wait=2|targetname=mid|target=way02|");
        CHECK_HOLDS(keys_of(&built, 4), ends[map.direction]);
        if (map.direction == 2)
            CHECK_HOLDS(keys_of(&built, 5), "wait=2|targetname=way03|target=way|origin=2 2 2");
    }
}

TEST(points_are_not_rounded_and_textures_lie_as_saved) {
    const double top = 1000.3984375;
    for (int i = 0; i < COUNT_OF(versions); i++) {
        const Built built = build_brush(
            (SavedBrush){box_of(0, 0, 990, 64, 64, top), "white", 3, 90, 0.3}, versions[i]);
        CHECK_EQUAL(brush_at(&built, 0, 0, vec3(8, 8, 995))->bounds.maxs.z, top);
        // Only the versions without axes are turned by the rotation.
        const Vec3 point = vec3(6, 12, top);
        CHECK_NEAR(texel_at(&built, 0, point, UP, 0), versions[i] < RMF_2_2 ? 43 : 23, 1e-4);
        CHECK_NEAR(texel_at(&built, 0, point, UP, 1), versions[i] < RMF_2_2 ? 17 : -43, 1e-4);
        if (versions[i] >= RMF_2_2)
            CHECK_EQUAL(texinfo_at(&built, 0, vec3(64, 8, 995), EAST)->axes[0][0], 0);
    }
}

TEST(a_bent_face_takes_the_plane_that_the_export_gives_it) {
    const Built built = build_brush((SavedBrush){CUBE, "white", .bend = 8}, JMF_121);
    CHECK_EQUAL(brush_at(&built, 0, 0, vec3(0, 0, 0))->bounds.maxs.z, 32);
}

TEST(wads_come_from_the_config_the_wadpath_and_the_folder) {
    save(saved_specimen(), RMF_2_2);
    CHECK_HOLDS(build_saved("").output, "put its WAD beside the map or give -wadpath");
    SUCCEEDS("mkdir far listed");
    save_wad("near.WAD", GAME_HALFLIFE, "white", 16);
    save_wad("far/far.wad", GAME_HALFLIFE, "white", 32);
    save_wad("listed/a.wad", GAME_HALFLIFE, "white", 48);
    save_wad("unused.wad", GAME_HALFLIFE, "grey", 64);
    save_wad("gfx.wad", GAME_QUAKE, "grey", 64);
    spit_text("broken.wad", "WAD");
    Built built = build_saved("-strict");
    CHECK_TEXT(entity_value(&built.file.entities.at[0], "wad"), "near.WAD;");
    CHECK_HOLDS(built.output, "broken.wad: notice");
    CHECK_EQUAL(build_saved("-wadpath far").textures.at[0].height, 32);

    static const char *const configs[] = {"listed/a.wad\n", "mod { listed/a.wad }",
                                          "other { far/far.wad }\nM { listed/a.wad }"};
    for (int i = 0; i < COUNT_OF(configs); i++) {
        spit_text("wad.cfg", configs[i]);
        CHECK_EQUAL(build_saved("-wadpath far").textures.at[0].height, 48);
    }
    spit_text("wad.cfg", "one { listed/a.wad } two { far/far.wad }");
    CHECK_HOLDS(build_saved("").output, "choose one with -wadconfig");
    CHECK_EQUAL(build_saved("-wadconfig two").textures.at[0].height, 32);
}

TEST(the_wads_that_have_the_textures_tell_the_game) {
    save(saved_specimen(), JMF_121);
    save_wad("a.wad", GAME_HALFLIFE, "grey", 64);
    save_wad("b.wad", GAME_QUAKE, "white", 32);
    CHECK_TEXT(build_saved("").file.target.game->name, "quake");
    save_wad("a.wad", GAME_HALFLIFE, "white", 64);
    CHECK_HOLDS(FAILS("csg m"), "the game is in doubt");
    CHECK_EQUAL(build_saved("-game quake").textures.at[0].height, 32);
    CHECK_EQUAL(build_saved("-game halflife").textures.at[0].height, 64);
}

TEST(a_bare_name_means_the_map_and_then_an_editors_file) {
    CHECK_HOLDS(build_editors(saved_specimen(), JMF_121, "").output, "reading m.jmf");
    CHECK_HOLDS(FAILS("csg m.map"), "m.map: error: cannot read");
    CHECK_HOLDS(FAILS("csg m.rmf"), "m.rmf: error: cannot read");
    spit("m.RMF", editor_file_make(test_arena(), saved_specimen(), RMF_2_2));
    CHECK_HOLDS(FAILS("csg m"), "give its name with the extension");
    SUCCEEDS("csg m.RMF && bsp m.RMF");
    CHECK_EQUAL(build(cube_map(GAME_HALFLIFE, "white"), "").file.entities.count, 1);
}

TEST(every_program_places_a_problem_by_its_coordinates) {
    const SavedBrush flat[] = {{box_of(0, 0, 8, 16, 32, 8), "white"}, {.texture = NULL}};
    save(room_with((SavedEntity){"func_wall", .brushes = flat}, (SavedEntity){0}), RMF_2_2);
    CHECK_HOLDS(FAILS("csg m -json m.json"), "m.rmf: error: entity 1, brush 0 at (8 16 8): ");
    CHECK_HOLDS(slurp_text("m.json"),
                "\"line\": null, \"entity\": 1, \"brush\": 0, \"point\": [8, 16, 8]");

    build_editors(room_with((SavedEntity){"light", "_light=red", {{64, 64, 64}}}, (SavedEntity){0}),
                  JMF_121, "");
    CHECK_HOLDS(SUCCEEDS("bsp m && rad m -bounce 0"), "m.jmf: warning: entity 1 at (64 64 64): ");
    build_editors(
        room_with((SavedEntity){"info_player_start", "", {{500, 0, 0}}}, (SavedEntity){0}), JMF_121,
        "");
    CHECK_HOLDS(FAILS("bsp m"), "m.jmf: error: entity 1 at (500 0 0): ");
    const SavedBrush block[] = {{box_of(48, 48, 0, 80, 80, 96), "white"}, {.texture = NULL}};
    build_editors(room_with((SavedEntity){"info_player_start", "", {{64, 64, 40}}},
                            (SavedEntity){"func_wall", .brushes = block}),
                  RMF_2_2, "");
    CHECK_HOLDS(SUCCEEDS("bsp m"), "is in the func_wall at (64 64 48)");
}

static void read_editors(Arena *arena, Log *log, Bytes input) {
    Map map = {0};
    EditorFile file = {arena, log, &map, "m", {input}};
    (bytes_start_with(input, "JHMF") ? jmf_read : rmf_read)(&file);
}

// An .rmf may end before its cameras, and a .jmf after any entity.
TEST(every_truncation_is_refused) {
    const SavedBrush brushes[] = {{CUBE, "white"}, {.texture = NULL}};
    const SavedMap map = {
        (SavedEntity[]){{"worldspawn", "a=b", .brushes = brushes}, {"light"}, {0}},
        saved_specimen().stops};
    for (int i = 0; i < COUNT_OF(versions); i++) {
        const Bytes whole = editor_file_make(test_arena(), map, versions[i]);
        CHECK(!is_refused(read_editors, whole));
        int accepted = 0;
        for (size_t size = 0; size < whole.size; size++)
            accepted += !is_refused(read_editors, bytes_slice(whole, 0, size));
        CHECK_EQUAL(accepted, 1);
    }
}

TEST(damage_unknown_versions_and_excess_are_named) {
    save(saved_specimen(), 14);
    CHECK_HOLDS(FAILS("csg m"), "m.rmf: error: this .rmf is of version 1.4");
    save(saved_specimen(), 123);
    CHECK_HOLDS(FAILS("csg m"), "m.jmf: error: this .jmf is of version 123");
    spit("m.jmf", bytes_slice(editor_file_make(test_arena(), saved_specimen(), JMF_121), 0, 999));
    CHECK_HOLDS(FAILS("csg m"), "is cut short");
    spit_text("m.jmf", "{\n}\n");
    CHECK_HOLDS(FAILS("csg m"), "give it the extension .map");
    save(room_with((SavedEntity){"light", "", {{NAN, 0, 0}}}, (SavedEntity){0}), RMF_2_2);
    CHECK_HOLDS(FAILS("csg m"), "a coordinate is absurd");
    save(room_with((SavedEntity){"light", .groups = 100000}, (SavedEntity){0}), RMF_2_2);
    CHECK_HOLDS(FAILS("csg m"), "more than 256 groups within one another");
}
