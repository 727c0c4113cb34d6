// What a misc_external_map brings besides brushes.
#include "tests/csg/inspect.h"

// The prefab is turned by 90 degrees and moved to x = 512.
static Built import(MapMaker *prefab, const char *keys) {
    CHECK(map_save(prefab, "prefab"));
    MapMaker *map = cube_map(GAME_QUAKE, "white");
    map_point(map, "misc_external_map", vec3(512, 0, 0),
              text_print(test_arena(), "_external_map=prefab.map|_external_map_angle=90|%s", keys));
    return build(map, "");
}

TEST(lights_are_moved_and_aimed_with_the_brushes) {
    MapMaker *prefab = cube_map(GAME_QUAKE, "white");
    map_point(prefab, "light", vec3(64, 0, 8), "light=1|mangle=0 -30 0|targetname=lamp");
    map_point(prefab, "light", vec3(64, 0, 64), "light=2|target=spot");
    map_point(prefab, "info_null", vec3(64, 64, 0), "targetname=spot");
    map_point(prefab, "light", vec3(0, 0, 64), "_sun=1");
    map_point(prefab, "info_player_start", vec3(0, 0, 64), "");
    Built built = import(prefab, "_external_map_classname=func_detail");
    CHECK_EQUAL(built.file.entities.count, 3);
    CHECK_TEXT(entity_value(entity_named(&built, "targetname", "lamp"), "origin"), "512 64 8");
    CHECK_TEXT(entity_value(entity_named(&built, "light", "1"), "mangle"), "90 -30 0");
    CHECK_TEXT(entity_value(entity_named(&built, "light", "2"), "mangle"), "180 -45 0");
    CHECK(!entity_has(entity_named(&built, "light", "2"), "target"));
    CHECK_HOLDS(built.output, "this light, and 1 more, are left out");

    built = import(prefab, "_external_map_classname=func_detail|_external_map_lights=0");
    CHECK_EQUAL(built.file.entities.count, 1);
}

static const Entity *group_at(const Built *built, int model, Vec3 point) {
    int count;
    const CsgFace *face = faces_on(built, model, 0, point, UP, &count);
    CHECK(face && face->group >= 0);
    return &built->file.groups.at[face->group];
}

TEST(each_part_keeps_its_lighting_keys) {
    MapMaker *prefab = cube_map(GAME_QUAKE, "white");
    map_world_keys(prefab, "_phong=1|_minlight=5|_sunlight=300");
    map_entity(prefab, "func_group", "_minlight=60");
    map_box(prefab, box_of(64, -8, 0, 80, 8, 8), "white");
    for (int model = 0; model < 2; model++) {
        const Built built = import(
            prefab, model ? "_external_map_classname=func_wall|_minlight=20|_dirt=-1|alpha=0.5"
                          : "_external_map_classname=func_detail|_minlight=20|_dirt=-1");
        const Entity *world = group_at(&built, model, vec3(512, 0, 32));
        const Entity *group = group_at(&built, model, vec3(512, 72, 8));
        CHECK(entity_has(world, "_phong") && !entity_has(world, "_sunlight"));
        CHECK_TEXT(entity_value(world, "_minlight"), "20");
        CHECK_TEXT(entity_value(group, "_minlight"), "60");
        CHECK(entity_has(group, "_dirt") && !entity_has(group, "_phong"));
        CHECK(entity_has(group, "alpha") == model);
    }
}

TEST(rad_lights_the_parts_of_an_imported_model_by_their_own_keys) {
    MapMaker *prefab = map_new(test_arena(), GAME_QUAKE);
    map_box(prefab, box_of(-64, 0, 16, -32, 32, 48), "white");
    map_entity(prefab, "func_group", "_minlight=60");
    map_box(prefab, box_of(32, 0, 16, 64, 32, 48), "white");
    CHECK(map_save(prefab, "prefab"));
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_point(map, "misc_external_map", vec3(0, 0, 0),
              "_external_map=prefab.map|_external_map_classname=func_wall|_minlight=20");
    const Compiled lit = compile(map, (Flags){.rad = ""});
    CHECK_NEAR(luxel_at(&lit.bsp, vec3(-48, 16, 48), UP, 0).x, 10, 1);
    CHECK_NEAR(luxel_at(&lit.bsp, vec3(48, 16, 48), UP, 0).x, 30, 1);
}
