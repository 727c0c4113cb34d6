// Models, their origins and bounds, and the rewriting of the entity lump.
#include "tests/csg/inspect.h"

#include "common/sys/file.h"

#define ZERO vec3(0, 0, 0)
#define DOOR box_of(100, 0, 0, 164, 16, 96)
#define CHECK_KEY(entity, key, value) CHECK_TEXT(entity_value(entity, key), value)

static void check_bounds(const Built *built, int model, Box wanted) {
    for (int axis = 0; axis < 3; axis++) {
        CHECK_NEAR(built->file.models.at[model].bounds.mins.v[axis], wanted.mins.v[axis], 1e-6);
        CHECK_NEAR(built->file.models.at[model].bounds.maxs.v[axis], wanted.maxs.v[axis], 1e-6);
    }
}

static MapMaker *door_map(GameId game, const char *classname, const char *keys) {
    MapMaker *map = cube_map(game, "a");
    map_entity(map, classname, keys);
    map_box(map, DOOR, "b");
    return map;
}

TEST(models_are_numbered_in_file_order) {
    MapMaker *map = door_map(GAME_HALFLIFE, "func_door", "model=*9");
    map_box(map, box_of(100, 0, 96, 164, 16, 128), "clip");
    map_box(map, box_of(0, 0, 0, 500, 500, 500), "skip");
    map_point(map, "light", ZERO, "");
    map_entity(map, "func_wall", "");
    map_box(map, CUBE, "b");
    const Built built = build(map, "");
    CHECK_KEY(&built.file.entities.at[0], "compiler", "Brushwork");
    CHECK_KEY(entity_named(&built, "classname", "func_door"), "model", "*1");
    CHECK_KEY(entity_named(&built, "classname", "func_wall"), "model", "*2");
    CHECK_EQUAL(built.file.models.at[2].entity, 3);
    check_bounds(&built, 1, box_of(100, 0, 0, 164, 16, 128));
}

TEST(origin_brushes) {
    MapMaker *map = door_map(GAME_HALFLIFE, "func_door_rotating", "light_origin=lamp");
    map_box(map, box_of(99, -3, 0, 102, 0, 8), "origin");
    Built built = build(map, "");
    CHECK_KEY(&built.file.entities.at[1], "origin", "100 -1 4");
    CHECK_KEY(&built.file.entities.at[1], "model_center", "32 9 44");
    check_bounds(&built, 1, box_of(0, 1, -4, 64, 17, 92));
    CHECK_NEAR(texel_at(&built, 1, vec3(10, 5, 92), UP, 0), 110, 1e-4);
    map = door_map(GAME_HALFLIFE, "func_door", "origin=1 2 3");
    map_box(map, CUBE, "origin");
    CHECK_HOLDS(refusal(map, ""), "brush 1: the entity has an origin already");
    CHECK_HOLDS(refusal(cube_map(GAME_HALFLIFE, "origin"), ""), "part of the world");

    map = door_map(GAME_QUAKE, "func_door", "");
    map_box(map, box_of(99, -3, 0, 102, 0, 8), "origin");
    built = build(map, "");
    CHECK_KEY(&built.file.entities.at[1], "origin", "100.5 -1.5 4");
    check_bounds(&built, 1, box_of(0.5, 2.5, -3, 62.5, 16.5, 91));
}

TEST(only_halflife_pivots_on_an_origin_key) {
    Built built = build(door_map(GAME_HALFLIFE, "func_wall", "origin=100 0 0"), "");
    check_bounds(&built, 1, box_of(0, 0, 0, 64, 16, 96));
    built = build(door_map(GAME_QUAKE, "func_wall", "origin=100 0 0"), "");
    check_bounds(&built, 1, box_padded(DOOR, -1));
}

TEST(rotating_entities_pivot_on_their_target) {
    MapMaker *map = door_map(GAME_QUAKE, "rotate_object", "target=hinge");
    map_point(map, "info_rotate", vec3(100, 0, 16), "targetname=hinge");
    Built built = build(map, "");
    CHECK_KEY(&built.file.entities.at[1], "origin", "100 0 16");
    check_bounds(&built, 1, box_of(-79, -79, -79, 79, 79, 79));
    CHECK_NEAR(texel_at(&built, 1, vec3(10, 5, 80), UP, 0), 110, 1e-4);
    built = build(map, "-oldrottex");
    CHECK_NEAR(texel_at(&built, 1, vec3(10, 5, 80), UP, 0), 10, 1e-4);
}

TEST(bounding_box_brush) {
    MapMaker *map = door_map(GAME_HALFLIFE, "func_door", "origin=100 0 0");
    map_box(map, box_of(90, -10, -10, 200, 30, 120), "boundingbox");
    const Built built = build(map, "");
    CHECK_KEY(&built.file.entities.at[1], "zhlt_minsmaxs", "90 -10 -10 200 30 120");
    check_bounds(&built, 1, box_of(-10, -10, -10, 100, 30, 120));
    CHECK_EQUAL(built.file.models.at[1].hulls[0].brushes.count, 1);
}

TEST(transform_and_scale) {
    Built built =
        build(door_map(GAME_HALFLIFE, "func_wall", "origin=100 0 0|zhlt_transform=2 1 2 3"), "");
    check_bounds(&built, 1, box_of(1, 2, 3, 129, 34, 195));
    CHECK_NEAR(texel_at(&built, 1, vec3(21, 5, 195), UP, 0), 110, 1e-4);
    CHECK(!entity_pair(&built.file.entities.at[1], "zhlt_transform"));
    built = build(door_map(GAME_HALFLIFE, "func_wall", "zhlt_transform=0 0 8"), "");
    check_bounds(&built, 1, box_moved(DOOR, vec3(0, 0, 8)));
    built = build(door_map(GAME_HALFLIFE, "func_wall", "zhlt_transform=1 2"), "");
    CHECK_HOLDS(built.output, "m.map:16: warning: entity 1: zhlt_transform is ignored");

    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = cube_map(game, "a");
        map_point(map, "light", vec3(3, 10, -20), "");
        built = build(map, "-scale 1.5");
        CHECK_NEAR(texel_at(&built, 0, vec3(15, 0, 48), UP, 0), 10, 1e-4);
        CHECK_KEY(&built.file.entities.at[1], "origin",
                  game == GAME_QUAKE ? "4.5 15 -30" : "5 15 -30");
    }
}

TEST(world_extent) {
    CHECK_HOLDS(refusal(door_map(GAME_HALFLIFE, "func_wall", ""), "-worldextent 300"), "+-150");
    CHECK_HOLDS(refusal(door_map(GAME_QUAKE, "func_wall", ""), "-worldextent 150"), "+-150");
    MapMaker *map = cube_map(GAME_QUAKE, "a");
    CHECK(!build(map, "").file.wide_format);
    CHECK(build(map, "-bsp2").file.wide_format);
    map_box(map, box_moved(CUBE, vec3(40000, 0, 0)), "a");
    CHECK(build(map, "").file.wide_format);
}

TEST(the_original_engines_reach_4096) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "a");
    map_box(map, box_of(4096, 0, 0, 4112, 16, 16), "a");
    CHECK_LACKS(build(map, "").output, "warning");
    map_box(map, box_of(0, -5000, 0, 16, 0, 16), "a");
    CHECK_HOLDS(build(map, "").output, "brush 2: this brush at (16 -5000 16)");
    CHECK_LACKS(build(map, "-limits xash3d").output, "warning");
}

TEST(quake_styles_are_counted_before_rad) {
    MapMaker *map = cube_map(GAME_QUAKE, "a");
    for (int i = 0; i < 33; i++)
        map_point(map, "light", ZERO, text_print(test_arena(), "targetname=n%d", i));
    CHECK_HOLDS(refusal(map, ""), "65 light styles");
}

TEST(models_are_reused) {
    MapMaker *map = door_map(GAME_HALFLIFE, "func_wall", "targetname=copy|zhlt_usemodel=first");
    map_box(map, CUBE, "origin");
    map_entity(map, "func_wall", "targetname=none|zhlt_usemodel=null");
    map_box(map, CUBE, "b");
    map_entity(map, "func_wall", "targetname=first");
    map_box(map, CUBE, "b");
    map_point(map, "light", ZERO, "");
    const Built built = build(map, "");
    CHECK_EQUAL(built.file.models.count, 2);
    CHECK_EQUAL(built.file.models.at[1].entity, 2);
    CHECK(!entity_pair(&built.file.entities.at[1], "model"));
    CHECK_KEY(&built.file.entities.at[3], "targetname", "copy");
    CHECK_KEY(&built.file.entities.at[3], "model", "*1");
    CHECK_HOLDS(refusal(door_map(GAME_HALFLIFE, "func_wall", "zhlt_usemodel=lost"), ""),
                "\"lost\"");
}

TEST(switched_lights_take_styles) {
    static const char *const rows[][4] = {
        // class, keys, style, targetname
        {"light", "style=5", "5", ""},
        {"light", "targetname=a|style=5", "32", ""},
        {"light_spot", "targetname=b", "33", "b"},
        {"light_spot", "targetname=a", "32", "a"},
        {"light", "targetname=c|zhlt_usestyle=b", "33", "c"},
        {"light", "targetname=d|zhlt_usestyle=null", "", "d"},
        {"func_wall", "style=-1", "34", ""},
        {"func_wall", "style=-2", "-35", ""},
        {"func_wall", "style=-3|targetname=a", "32", "a"},
        {"func_wall", "style=-3", "0", ""},
        {"func_wall", "targetname=e", "", "e"},
    };
    MapMaker *map = cube_map(GAME_HALFLIFE, "a");
    for (int i = 0; i < COUNT_OF(rows); i++)
        map_point(map, rows[i][0], ZERO, rows[i][1]);
    Built built = build(map, "");
    for (int i = 0; i < COUNT_OF(rows); i++) {
        CHECK_KEY(&built.file.entities.at[i + 1], "style", rows[i][2]);
        CHECK_KEY(&built.file.entities.at[i + 1], "targetname", rows[i][3]);
    }
    built = build(map, "-nolightopt");
    CHECK_KEY(&built.file.entities.at[2], "targetname", "a");

    for (int i = 0; i < 29; i++)
        map_point(map, "light", ZERO, text_print(test_arena(), "targetname=n%d", i));
    CHECK_HOLDS(refusal(map, ""), "65 light styles");
}

TEST(compiler_lights_are_converted) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "a");
    map_point(map, "info_sunlight", ZERO, "target=spot");
    map_point(map, "light_environment", ZERO, "angles=10 20 0|pitch=-60");
    map_point(map, "light_surface", ZERO, "_tex=a|convertto=light_spot");
    map_point(map, "light_shadow", ZERO, "");
    map_point(map, "light_bounce", ZERO, "");
    map_point(map, "info_target", vec3(0, 10, -10), "targetname=spot");
    const Built built = build(map, "");
    const Entity *entities = built.file.entities.at;
    CHECK_KEY(&entities[1], "angles", "-60 20 0");
    CHECK(!entity_pair(&entities[1], "pitch") && !entity_pair(&entities[2], "convertto"));
    CHECK_KEY(&entities[2], "classname", "light_spot");
    CHECK_KEY(&entities[3], "classname", "light");
    CHECK_KEY(&entities[3], "convertfrom", "light_shadow");
    CHECK_KEY(&entities[4], "convertfrom", "light_bounce");
    CHECK_KEY(&entities[6], "classname", "light_environment");
    CHECK_KEY(&entities[6], "_fake", "1");
    CHECK_KEY(&entities[6], "angles", "-45 90 0");
}

TEST(too_many_models_are_blamed_on_their_class) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "a");
    for (int i = 0; i < 512; i++) {
        map_entity(map, "func_breakable", "");
        map_box(map, CUBE, "a");
    }
    CHECK_HOLDS(refusal(map, ""), "func_breakable");
    CHECK_EQUAL(build_saved("-limits xash3d").file.models.count, 513);
}

TEST(compile_parameters_override_flags) {
    MapMaker *map = door_map(GAME_HALFLIFE, "func_illusionary", "");
    map_point(map, "info_compile_parameters", ZERO, "hlcsg=1|noclipeconomy=1|hullfile=h.txt");
    spit_text("h.txt", "2 2 2\n2 2 2\n2 2 2\n");
    const Built built = build(map, "-noclip");
    CHECK_NEAR(solid_reach(&built, 0, 1, ZERO, UP), 33, 1e-4);
    CHECK_EQUAL(built.file.models.at[1].hulls[1].brushes.count, 0);

    map = cube_map(GAME_HALFLIFE, "a");
    map_point(map, "info_compile_parameters", ZERO, "cliptype=2");
    CHECK_HOLDS(refusal(map, ""), "turns this program off");
}

TEST(groups_keep_their_lighting_keys) {
    static const char *const rows[][2] = {{"func_group", "_tb_id=1"},
                                          {"func_detail", "_phong=1|_tb_id=2"},
                                          {"func_group", "_phong=1"},
                                          {"func_detail_illusionary", ""}};
    static const int wanted[] = {-1, 0, 0, 1};
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    for (int i = 0; i < COUNT_OF(rows); i++) {
        map_entity(map, rows[i][0], rows[i][1]);
        map_box(map, box_moved(CUBE, vec3(100 * i, 0, 0)), "a");
    }
    const Built built = build(map, "");
    for (int i = 0, count; i < COUNT_OF(rows); i++)
        CHECK_EQUAL(faces_on(&built, 0, 0, vec3(100 * i, 0, 32), UP, &count)->group, wanted[i]);
    CHECK_KEY(&built.file.groups.at[0], "_phong", "1");
    CHECK_KEY(&built.file.groups.at[1], "classname", "func_detail_illusionary");
}

TEST(external_maps) {
    MapMaker *part = door_map(GAME_QUAKE, "func_detail", "");
    SUCCEEDS("mkdir parts");
    CHECK(map_save(part, "parts/door"));
    MapMaker *map = cube_map(GAME_QUAKE, "a");
    map_texture(map, "b");
    map_point(map, "misc_external_map", vec3(0, 0, 500),
              "_external_map=parts\\door.map|_external_map_classname=func_wall|"
              "_external_map_angle=90|_external_map_scale=1 -1 2");
    const Built built = build(map, "");
    CHECK_KEY(&built.file.entities.at[1], "classname", "func_wall");
    CHECK_KEY(&built.file.entities.at[1], "origin", "");
    check_bounds(&built, 1, box_padded(box_of(-32, -32, 436, 32, 164, 692), -1));
    CHECK_NEAR(texel_at(&built, 1, vec3(5, 110, 692), UP, 0), 110, 1e-4);
    CHECK_NEAR(texel_at(&built, 1, vec3(5, 110, 692), UP, 1), -5, 1e-4);
    file_remove("parts/door.map");
    CHECK_HOLDS(FAILS("csg m"), "m.map:17: error: entity 1: the external map");
}

TEST(aliases_and_renamed_textures) {
    spit_text("a.def",
              "my_door\n{\n\"classname\" \"func_door\"\n\"speed\" \"5\"\n\"wait\" \"1\"\n}\n");
    spit_text("t.def", "B a\na clip 0 0\n");
    const Built built =
        build(door_map(GAME_QUAKE, "my_door", "wait=9"), "-aliasdef a.def -texturedefs t.def");
    CHECK_KEY(entity_named(&built, "classname", "func_door"), "speed", "5");
    CHECK_KEY(entity_named(&built, "classname", "func_door"), "wait", "9");
    CHECK_TEXT(seen_at(&built, 1, vec3(110, 5, 96), UP), "a");
    CHECK_TEXT(seen_at(&built, 0, CUBE_TOP, UP), "(none)");
}

TEST(triggers_without_models) {
    MapMaker *map = cube_map(GAME_QUAKE, "a");
    map_entity(map, "trigger_once", "");
    map_box(map, DOOR, "trigger");
    const Built built = build(map, "-notriggermodels");
    CHECK_EQUAL(built.file.models.count, 1);
    CHECK_KEY(&built.file.entities.at[1], "maxs", "164 16 96");
}

TEST(region_brushes) {
    MapMaker *map = cube_map(GAME_QUAKE, "a");
    map_box(map, box_padded(CUBE, 100), "region");
    map_box(map, box_moved(CUBE, vec3(500, 0, 0)), "a");
    map_box(map, box_of(60, 60, 60, 90, 90, 90), "antiregion");
    map_point(map, "light", vec3(500, 0, 64), "");
    map_point(map, "light", vec3(70, 70, 70), "");
    map_point(map, "light", vec3(0, 0, 64), "");
    const Built built = build(map, "");
    CHECK_EQUAL(built.file.entities.count, 2);
    CHECK_EQUAL(contents_at(&built, 0, 0, vec3(0, 0, 64)), CONTENTS_EMPTY);
    CHECK_EQUAL(contents_at(&built, 0, 0, vec3(70, 70, 70)), CONTENTS_SOLID);
    CHECK_EQUAL(contents_at(&built, 0, 0, vec3(0, -140, 0)), CONTENTS_SOLID);
    CHECK_EQUAL(contents_at(&built, 0, 0, vec3(500, 0, 0)), CONTENTS_EMPTY);
}
