// Half-Life's textures and keys that take more than one program to have their effect, as seen in
// the finished BSP.
#include "tests/support/probe.h"

#define UP vec3(0, 0, 1)
#define DOWN vec3(0, 0, -1)
#define CUBE box_of(-16, -16, 80, 16, 16, 112)
#define IN_CUBE vec3(0, 0, 96)

static MapMaker *white_room(void) {
    return standard_room(GAME_HALFLIFE, "white");
}

// Brushes go to the world after this.
static MapMaker *lit_room(void) {
    MapMaker *map = white_room();
    map_point(map, "light", vec3(0, 0, 160), "_light=200");
    return map;
}

TEST(tool_textures_match_by_their_start_in_any_case) {
    enum { E = CONTENTS_EMPTY, S = CONTENTS_SOLID };
    static const struct {
        const char *texture;
        int contents[MAX_HULLS];
        bool drawn;
    } cases[] = {
        {"wall", {S, S, S, S}, true},
        {"Skyline", {CONTENTS_SKY, S, S, S}, true},
        {"Env_Sky2", {CONTENTS_SKY, S, S, S}},
        {"!Slimy", {-3, -3, -3, -3}, true},
        {"!Slime2", {-4, -4, -4, -4}, true},
        {"!Lava2", {-5, -5, -5, -5}, true},
        {"!Cur_Up2", {-13, -13, -13, -13}, true},
        {"Translucent2", {-15, -15, -15, -15}, true},
        {"Null2", {S, S, S, S}},
        {"AAATrigger2", {S, S, S, S}},
        {"SolidHint2", {S, S, S, S}},
        {"NoClip2", {S, E, E, E}},
        {"Clipper", {E, S, S, S}},
        {"ClipHull2b", {E, E, S, E}},
        {"Skipper", {E, E, E, E}},
        {"ContentWater2", {-3, -3, -3, -3}},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = white_room();
        map_box(map, CUBE, cases[i].texture);
        const Bsp bsp = compile(map, (Flags){0}).bsp;
        for (int hull = 0; hull < MAX_HULLS; hull++)
            if (bsp_contents_at(&bsp, 0, hull, IN_CUBE) != cases[i].contents[hull])
                FAIL("%s has the wrong contents in hull %d", cases[i].texture, hull);
        if (cases[i].drawn != (face_at(&bsp, vec3(0, 0, 112), UP) != NULL))
            FAIL("%s is %s", cases[i].texture, cases[i].drawn ? "not drawn" : "drawn");
    }
}

TEST(skyclip_undoes_noskyclip) {
    MapMaker *map = white_room();
    map_box(map, CUBE, "sky");
    const Bsp bsp = compile(map, (Flags){"-noskyclip -skyclip"}).bsp;
    CHECK_EQUAL(bsp_contents_at(&bsp, 0, 1, IN_CUBE), CONTENTS_SOLID);
}

TEST(env_sky_has_no_faces_but_admits_the_sun) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white white white white white env_sky");
    map_point(map, "light_environment", vec3(0, 0, 128), "_light=50|pitch=-90");
    const Bsp bsp = compile(map, (Flags){.rad = "-bounce 0 -sky 0"}).bsp;
    CHECK(!face_at(&bsp, vec3(0, 0, 192), DOWN));
    CHECK_NEAR(luxel_at(&bsp, vec3(0, 0, 0), UP, 0).x, 153, 2);
}

TEST(unlit_faces_are_not_subdivided_and_get_no_light) {
    static const char *const floors[] = {"white", "sky", "*old", "aaatrigger"};
    for (int i = 0; i < COUNT_OF(floors); i++) {
        MapMaker *map = lit_room();
        map_box(map, box_of(-112, -112, 0, 112, 112, 8), floors[i]);
        const Bsp bsp =
            compile(map, (Flags){"-nonullifytrigger", "-subdivide 64", .rad = "-bounce 0"}).bsp;
        const BspFace *corner = face_at(&bsp, vec3(-100, -100, 8), UP);
        CHECK_EQUAL(corner == face_at(&bsp, vec3(100, 100, 8), UP), i > 0);
        CHECK_EQUAL(corner->light_offset<0, i> 0);
    }
}

TEST(a_liquid_is_lit_from_both_sides) {
    MapMaker *map = white_room();
    map_box(map, box_of(-112, -112, 0, 112, 112, 96), "!water");
    map_point(map, "light", vec3(0, 0, 160), "_light=100 0 0");
    map_point(map, "light", vec3(0, 0, 32), "_light=0 0 100");
    const Bsp bsp = compile(map, (Flags){.rad = "-bounce 0"}).bsp;
    const Vec3 above = luxel_at(&bsp, vec3(0, 0, 96), UP, 0);
    const Vec3 below = luxel_at(&bsp, vec3(0, 0, 96), DOWN, 0);
    CHECK(above.x > 50 && above.z == 0 && below.z > 50 && below.x == 0);
}

TEST(a_hidden_face_is_lit_though_no_leaf_lists_it) {
    MapMaker *map = lit_room();
    map_box(map, CUBE, "wall_hidden");
    const Bsp bsp = compile(map, (Flags){.rad = "-bounce 0"}).bsp;
    CHECK(luxel_at(&bsp, vec3(0, 0, 112), UP, 0).x > 200);
    for (int i = 0; i < bsp.marks.count; i++)
        CHECK_TEXT(bsp_face_texture(&bsp, &bsp.faces.at[bsp.marks.at[i]])->name, "white");
}

TEST(splitface_cuts_the_floor_and_adds_no_leaf) {
    MapMaker *map = white_room();
    map_box(map, box_of(-16, -16, 0, 16, 16, 32), "splitface");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    const BspFace *under = face_at(&bsp, vec3(0, 0, 0), UP);
    CHECK_NEAR(winding_area(bsp_face_winding(test_arena(), &bsp, under)), 32 * 32, 0.01);
    CHECK_EQUAL(bsp.models.at[0].visleafs, 1);
}

// The standard room, but its ceiling is an entity's.
static MapMaker *room_with_lid(const char *keys, const char *texture) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(-112, -112, 0, 112, 112, 192), "white white white white white skip");
    map_entity(map, "func_detail", keys);
    map_box(map, box_of(-112, -112, 192, 112, 112, 208), texture);
    map_point(map, "info_player_start", vec3(0, 0, 48), "");
    return map;
}

TEST(a_bare_func_detail_seals_and_one_with_a_level_does_not) {
    compile(room_with_lid("", "white"), (Flags){0});
    CHECK(map_save(room_with_lid("zhlt_detaillevel=1", "white"), "m"));
    CHECK_HOLDS(FAILS("csg m && bsp -noleakpicture m"), "leak: info_player_start");
}

TEST(each_collision_hull_is_tested_for_leaks) {
    static const char *const other_hulls[] = {"cliphull2 cliphull3", "cliphull1 cliphull3",
                                              "cliphull1 cliphull2"};
    for (int hull = 1; hull < MAX_HULLS; hull++) {
        MapMaker *map = room_with_lid("", "noclip");
        map_box(map, box_of(-112, -112, 192, 112, 112, 208), other_hulls[hull - 1]);
        CHECK(map_save(map, "m"));
        CHECK_HOLDS(FAILS("csg m && bsp -noleakpicture m"),
                    text_print(test_arena(), "leak in collision hull %d", hull));
    }
}

// The first plane of hull 1 that has open space on both sides.
static BspPlane first_parting_plane(const Bsp *bsp) {
    const BspClipnode *node = &bsp->clipnodes.at[bsp->models.at[0].heads[1]];
    while (node->children[0] == CONTENTS_SOLID || node->children[1] == CONTENTS_SOLID)
        node = &bsp->clipnodes.at[max_int(node->children[0], node->children[1])];
    return bsp->planes.at[node->plane];
}

TEST(a_lower_clipnode_detail_level_is_cut_first) {
    for (int first = 0; first < 2; first++) {
        MapMaker *map = white_room();
        for (int side = 0; side < 2; side++) { // two posts, of which no plane lies on the other's
            const double at = side ? 40 : -48;
            map_entity(map, "func_detail",
                       side == first ? "zhlt_clipnodedetaillevel=1" : "zhlt_clipnodedetaillevel=2");
            map_box(map, box_of(at, at, 0, at + 8, at + 8, 192), "white");
        }
        const Bsp bsp = compile(map, (Flags){0}).bsp;
        CHECK_EQUAL(first_parting_plane(&bsp).dist > 0, first);
    }
}

static Bsp compile_model(const char *classname, const char *keys, const char *flags) {
    MapMaker *map = white_room();
    map_entity(map, classname, keys);
    map_box(map, CUBE, "white");
    return compile(map, (Flags){flags}).bsp;
}

static void check_model_bounds(const char *keys, Box wanted) {
    const BspModel model = compile_model("func_wall", keys, "").models.at[1];
    CHECK(vec3_equal(vec3_widen(model.mins), wanted.mins));
    CHECK(vec3_equal(vec3_widen(model.maxs), wanted.maxs));
}

TEST(a_model_s_bounds_are_exact_unless_a_key_sets_them) {
    check_model_bounds("", CUBE);
    check_model_bounds("zhlt_minsmaxs=-1 -2 -3 4 5 6", box_of(-1, -2, -3, 4, 5, 6));
    check_model_bounds("zhlt_transform=0.5", box_of(-8, -8, 40, 8, 8, 56));
}

TEST(clipeconomy_strips_the_classes_that_can_be_passable) {
    static const char *const movers[] = {"func_door",   "func_door_rotating", "func_water",
                                         "func_train",  "func_tracktrain",    "func_pendulum",
                                         "func_vehicle"};
    for (int i = 0; i < 2 * COUNT_OF(movers); i++) {
        const bool passable = i % 2;
        const Bsp bsp =
            compile_model(movers[i / 2], passable ? "spawnflags=8" : "", "-clipeconomy");
        if ((bsp_contents_at(&bsp, 1, 1, IN_CUBE) == CONTENTS_EMPTY) != passable)
            FAIL("%s is %s", movers[i / 2], passable ? "solid" : "passable");
    }
    const Bsp trigger = compile_model("trigger_once", "spawnflags=8", "-clipeconomy");
    for (int hull = 0; hull < MAX_HULLS; hull++)
        CHECK_EQUAL(bsp_contents_at(&trigger, 1, hull, IN_CUBE), CONTENTS_SOLID);
}

// The byte in one style, on the floor under a texlight that shines 156 there.
static double under_panel(const char *panel_keys, const char *surface_keys, int style) {
    MapMaker *map = white_room();
    map_entity(map, "func_wall", panel_keys);
    map_box(map, box_of(-32, -32, 128, 32, 32, 136), "null null null null lamp null");
    if (surface_keys)
        map_point(map, "light_surface", vec3(0, 0, 100), surface_keys);
    else
        map_point(map, "info_texlights", vec3(0, 0, 100), "lamp=1000");
    const Bsp bsp = compile(map, (Flags){.rad = "-bounce 0"}).bsp;
    return luxel_at(&bsp, vec3(0, 0, 0), UP, style).x;
}

TEST(a_texlight_takes_the_style_that_csg_gave_or_light_surface_names) {
    CHECK_NEAR(under_panel("style=-1", NULL, 32), 156, 2);
    CHECK_NEAR(under_panel("style=-2", NULL, 32), 156, 2);
    CHECK_NEAR(under_panel("", "_tex=lamp|_light=1000|style=6", 6), 156, 2);
}

TEST(lights_that_share_a_style_by_zhlt_usestyle_add_up_in_it) {
    MapMaker *map = white_room();
    map_point(map, "light", vec3(0, 0, 128), "_light=200|targetname=a");
    map_point(map, "light", vec3(0, 0, 128), "_light=200|targetname=b|zhlt_usestyle=a");
    const Bsp bsp = compile(map, (Flags){.rad = "-bounce 0"}).bsp;
    CHECK_NEAR(luxel_at(&bsp, vec3(0, 0, 0), UP, 32).x, 220, 2);
}

TEST(noopaque_is_nopaque) {
    MapMaker *map = lit_room();
    map_entity(map, "func_wall", "zhlt_lightflags=2");
    map_box(map, CUBE, "white");
    Bsp bsp = compile(map, (Flags){.rad = "-bounce 0"}).bsp;
    CHECK_EQUAL(luxel_at(&bsp, vec3(0, 0, 0), UP, 0).x, 0);
    bsp = compile(map, (Flags){.rad = "-bounce 0 -noopaque"}).bsp;
    CHECK(luxel_at(&bsp, vec3(0, 0, 0), UP, 0).x > 100);
}
