#include "tests/support/probe.h"

static MapMaker *pillared_hall(GameId game, int rows, const char *pillar_class) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(0, 0, 0, 160 * rows + 96, 160 * rows + 96, 160), "white");
    if (pillar_class)
        map_entity(map, pillar_class, "zhlt_detaillevel=1");
    for (int x = 96; x < 160 * rows; x += 160)
        for (int y = 96; y < 160 * rows; y += 160)
            map_box(map, box_of(x, y, 0, x + 32, y + 32, 160), "grey");
    map_point(map, "info_player_start", vec3(48, 48, 48), "");
    return map;
}

static int prt_line(int index) {
    double value = -1;
    CHECK(parse_number(text_split(test_arena(), slurp_text("m.prt"), "\n").at[index], &value));
    return (int)value;
}

static void check_as_engines_assume(const Bsp *bsp) {
    int *parents = NEW(test_arena(), int, bsp->leaves.count);
    for (int i = 0; i < bsp->nodes.count; i++) {
        const BspNode *node = &bsp->nodes.at[i];
        CHECK(node->children[0] != node->children[1]);
        for (int k = 0; k < 2; k++)
            if (node->children[k] < -1)
                CHECK(!parents[-1 - node->children[k]]++);
    }
    for (int i = 0; i < bsp->planes.count; i++)
        CHECK(bsp->planes.at[i].type > 2 ||
              bsp->planes.at[i].normal.v[bsp->planes.at[i].type] == 1);
    for (int i = 0; i < bsp->clipnodes.count; i++)
        for (int k = 0; k < 2; k++)
            CHECK(bsp->clipnodes.at[i].children[k] < 0 || bsp->clipnodes.at[i].children[k] > i);
    for (int i = 0; i < bsp->models.count; i++) {
        CHECK(bsp->models.at[i].heads[0] >= 0);
        for (int hull = 1; hull < bsp->format->hull_count; hull++)
            CHECK(bsp->models.at[i].heads[hull] < max_int(bsp->clipnodes.count - 1, 0));
    }
}

TEST(trees_are_as_engines_assume) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = pillared_hall(game, 3, "func_detail");
        map_entity(map, "func_wall", "");
        map_box(map, box_of(8, 8, 100, 40, 40, 120), "CLIP"); // nothing at all in hull 0
        map_entity(map, "func_wall", "");
        map_box(map, box_of(8, 48, 100, 40, 80, 120), "red");
        const Bsp bsp = compile(map, (Flags){0}).bsp;
        check_as_engines_assume(&bsp);
        CHECK_EQUAL(bsp_contents_at(&bsp, 1, 0, vec3(20, 20, 110)), CONTENTS_EMPTY);
        CHECK_EQUAL(bsp_contents_at(&bsp, 1, 1, vec3(20, 20, 110)), CONTENTS_SOLID);
        CHECK_EQUAL(bsp_contents_at(&bsp, 2, 0, vec3(20, 60, 110)), CONTENTS_SOLID);
        CHECK_EQUAL(bsp_contents_at(&bsp, 2, 1, vec3(-7, 60, 110)), CONTENTS_SOLID);
        CHECK_EQUAL(bsp_contents_at(&bsp, 2, 1, vec3(-9, 60, 110)), CONTENTS_EMPTY);
    }
}

TEST(detail_adds_leaves_but_no_portals) {
    const Bsp plain = compile(pillared_hall(GAME_QUAKE, 2, NULL), (Flags){0}).bsp;
    CHECK(text_starts(slurp_text("m.prt"), "PRT1\n"));
    CHECK_EQUAL(prt_line(1), plain.models.at[0].visleafs);
    CHECK(prt_line(2) >= prt_line(1));

    const Bsp detailed = compile(pillared_hall(GAME_QUAKE, 2, "func_detail"), (Flags){0}).bsp;
    CHECK(text_starts(slurp_text("m.prt"), "PRT2\n"));
    CHECK(detailed.models.at[0].visleafs > 4);
    CHECK_EQUAL(prt_line(1), detailed.models.at[0].visleafs);
    CHECK(prt_line(2) == 1 && prt_line(3) == 0);

    SUCCEEDS("bsp -forceprt1 m");
    CHECK_TEXT(slurp_text("m.prt"), "PRT1\n1\n0\n");
}

TEST(a_hint_makes_a_portal_that_faces_its_first_leaf) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_world(map);
    map_box(map, box_of(-112, -112, 80, 112, 112, 100.5), "SKIP SKIP SKIP SKIP SKIP HINT");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    CHECK_EQUAL(bsp_leaf_at(&bsp, 0, vec3(0, 0, 101)), 1);
    CHECK_EQUAL(bsp_leaf_at(&bsp, 0, vec3(0, 0, 100)), 2);
    CHECK_TEXT(slurp_text("m.prt"), "PRT1\n2\n1\n4 0 1 (-112 -112 100.5 ) (-112 112 100.5 ) "
                                    "(112 112 100.5 ) (112 -112 100.5 ) \n");
}

TEST(a_lower_detail_level_is_cut_first) {
    for (int first = 0; first < 2; first++) {
        MapMaker *map = standard_room(GAME_HALFLIFE, "white");
        for (int i = 0; i < 2; i++) { // two fins, each across the other's planes
            map_entity(map, "func_detail",
                       i == first ? "zhlt_detaillevel=1" : "zhlt_detaillevel=2");
            map_box(map, i ? box_of(-32, 60, 0, 32, 68, 192) : box_of(-4, -32, 0, 4, 32, 192),
                    "grey");
        }
        const Bsp bsp = compile(map, (Flags){0}).bsp;
        const BspFace *face = face_at(&bsp, vec3(20, 68, 9), vec3(0, 1, 0));
        CHECK(first == 0 || face == face_at(&bsp, vec3(-20, 68, 9), vec3(0, 1, 0)));
        int node = 0;
        while (bsp.nodes.at[node].children[0] == -1 || bsp.nodes.at[node].children[1] == -1)
            node = max_int(bsp.nodes.at[node].children[0], bsp.nodes.at[node].children[1]);
        const BspPlane cut = bsp.planes.at[bsp.nodes.at[node].plane];
        CHECK_EQUAL(cut.type == 0 ? fabsf(cut.dist) == 32 : cut.dist >= 60, first);
    }
}

TEST(liquid_has_portals_only_where_it_is_seen_through) {
    const struct {
        const char *texture, *flags;
        GameId game;
        bool is_seen;
    } cases[] = {
        {"!water", "", GAME_HALFLIFE, false},
        {"!water", "-transwater", GAME_HALFLIFE, true},
        {"*water", "", GAME_QUAKE, true},
        {"*water", "-notranswater", GAME_QUAKE, false},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = standard_room(cases[i].game, "white");
        map_world(map);
        map_box(map, box_of(-112, -112, 0, 112, 112, 16), cases[i].texture);
        const Bsp bsp = compile(map, (Flags){.bsp = cases[i].flags, .vis = ""}).bsp;
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(0, 0, 8)), CONTENTS_WATER);
        CHECK(face_at(&bsp, vec3(0, 0, 16), vec3(0, 0, 1)) &&
              face_at(&bsp, vec3(0, 0, 16), vec3(0, 0, -1)));
        CHECK_EQUAL(pvs_holds(&bsp, vec3(0, 0, 99), vec3(0, 0, 8)), cases[i].is_seen);
    }
}

TEST(a_visblocker_stops_sight_and_nothing_else) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_entity(map, "func_illusionary_visblocker", "");
    map_box(map, box_of(0, -112, 0, 8, 112, 192), "grey");
    const Bsp bsp = compile(map, (Flags){.vis = ""}).bsp;
    for (int x = -60; x <= 68; x += 64)
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(x, 0, 99)), CONTENTS_EMPTY);
    CHECK(!pvs_holds(&bsp, vec3(-60, 0, 99), vec3(68, 0, 99)));
}

static double root_cut(const char *flags) {
    const Bsp bsp = compile(pillared_hall(GAME_QUAKE, 1, NULL), (Flags){.bsp = flags}).bsp;
    return bsp.planes.at[bsp.nodes.at[0].plane].dist;
}

TEST(a_large_node_is_cut_across_its_middle) {
    CHECK_EQUAL(root_cut("-maxnodesize 300"), 128);
    CHECK(root_cut("-maxnodesize 0") != 128);
    CHECK(root_cut("-maxnodesize 300 -forcegoodtree") != 128);
}

static int depth_of(const Bsp *bsp, int node) {
    const int32_t *children = node < 0 ? NULL : bsp->nodes.at[node].children;
    return children ? 1 + max_int(depth_of(bsp, children[0]), depth_of(bsp, children[1])) : 0;
}

TEST(a_round_room_does_not_make_a_deep_tree) {
    enum { WALLS = 720 };
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_box(map, box_of(-3100, -3100, -16, 3100, 3100, 0), "sky");
    map_box(map, box_of(-3100, -3100, 128, 3100, 3100, 144), "sky");
    for (int i = 0; i < WALLS; i++) {
        const Vec3 out = vec3_of_angles(360.0 * i / WALLS, 0), along = vec3(-out.y, out.x, 0);
        const Plane sides[] = {{vec3_neg(out), -3000}, {out, 3016},          {along, 16},
                               {vec3_neg(along), 16},  {vec3(0, 0, 1), 128}, {vec3(0, 0, -1), 0}};
        map_brush(map, sides, COUNT_OF(sides), "white");
    }
    map_point(map, "info_player_start", vec3(0, 0, 48), "");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    CHECK(depth_of(&bsp, 0) < WALLS / 3);
}

TEST(a_buried_solidhint_offers_its_plane) {
    for (int is_hinted = 0; is_hinted < 2; is_hinted++) {
        MapMaker *map = standard_room(GAME_HALFLIFE, "white");
        map_world(map);
        for (int x = -48; x < 48; x += 24) // one slab, in strips
            map_box(map, box_of(x, -48, 0, x + 24, 48, 16),
                    is_hinted && x == -24 ? "grey SOLIDHINT grey"
                    : is_hinted && !x     ? "SOLIDHINT grey"
                                          : "grey");
        const Bsp bsp = compile(map, (Flags){.bsp = "-maxnodesize 250"}).bsp;
        const BspPlane root = bsp.planes.at[bsp.nodes.at[0].plane];
        CHECK_EQUAL(root.type == 0 && root.dist == 0, is_hinted);
    }
}

TEST(hulls_can_be_left_out) {
    const struct {
        const char *flags, *parameters;
        unsigned kept;
    } cases[] = {
        {"", NULL, 0xe},
        {"-nohull2", NULL, 0xa},
        {"-nohull3", NULL, 0x6},
        {"-noclip", NULL, 0},
        {"", "hlcsg=1|hlbsp=1|nocliphull=1", 0},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = standard_room(GAME_HALFLIFE, "white");
        if (cases[i].parameters)
            map_point(map, "info_compile_parameters", vec3(0, 0, 64), cases[i].parameters);
        const Bsp bsp = compile(map, (Flags){.bsp = cases[i].flags}).bsp;
        for (int hull = 1; hull < MAX_HULLS; hull++)
            CHECK_EQUAL(bsp_contents_at(&bsp, 0, hull, vec3(0, 0, 1)),
                        cases[i].kept >> hull & 1 ? CONTENTS_SOLID : CONTENTS_EMPTY);
    }
}

TEST(sharing_clipnodes_saves_some_and_changes_nothing) {
    MapMaker *map = pillared_hall(GAME_HALFLIFE, 4, NULL);
    const Bsp shared = compile(map, (Flags){0}).bsp;
    const Bsp plain = compile(map, (Flags){.bsp = "-noclipnodemerge"}).bsp;
    CHECK(shared.clipnodes.count < plain.clipnodes.count);
    check_as_engines_assume(&shared);
    Random random = {3};
    for (int i = 0; i < 3000; i++) {
        const Vec3 point = vec3(random_between(&random, -9, 750), random_between(&random, -9, 750),
                                random_between(&random, -9, 170));
        CHECK_EQUAL(bsp_contents_at(&shared, 0, 1 + i % 3, point),
                    bsp_contents_at(&plain, 0, 1 + i % 3, point));
    }
}

TEST(the_wide_formats_are_written_on_request_or_at_need) {
    MapMaker *room = standard_room(GAME_QUAKE, "white");
    CHECK(compile(room, (Flags){0}).bsp.format == &format_bsp29);
    CHECK(compile(room, (Flags){.bsp = "-bsp2"}).bsp.format == &format_bsp2);
    CHECK(compile(room, (Flags){.csg = "-bsp2"}).bsp.format == &format_bsp2);
    CHECK(compile(room, (Flags){.bsp = "-2psb"}).bsp.format == &format_2psb);

    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(-4240, -4240, -4240, 4240, 4240, 4240), "white");
    map_point(map, "info_player_start", vec3(0, 0, 48), "");
    const Compiled large = compile(map, (Flags){.bsp = "-subdivide 64"});
    CHECK(large.bsp.format == &format_bsp2);
    CHECK_HOLDS(large.output, "so this is a BSP2 file");
    FAILS("bsp -subdivide 64 -noallowupgrade m");
}

// The file could hold these, but engines read a face's texinfo as signed.
TEST(more_texinfos_than_engines_load_from_bsp29_make_a_bsp2) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_entity(map, "func_wall", "");
    for (int i = 0; i < 5500; i++) {
        const int x = i % 20, y = i / 20 % 20, z = i / 400;
        map_text(map, "{\n");
        for (int side = 0; side < 6; side++) {
            const Plane plane =
                box_side(box_moved(box_of(0, 0, 0, 4, 4, 4), vec3(8 * x, 8 * y, 8 * z)), side);
            const Winding square = winding_of_plane(test_arena(), plane, 8);
            for (int k = 0; k < 3; k++)
                map_text(map,
                         text_print(test_arena(), "( %g %g %g ) ", VEC3_PARTS(square.points[k])));
            map_text(map,
                     text_print(test_arena(), "white 0 0 0 %.4f 1\n", 1 + (6 * i + side) * 1e-3));
        }
        map_text(map, "}\n");
    }
    const Compiled result = compile(map, (Flags){.csg = "-noclip"});
    CHECK(result.bsp.texinfos.count > 32768);
    CHECK_EQUAL(bsp_overflow(&result.bsp, &format_bsp29), LUMP_COUNT);
    CHECK(result.bsp.format == &format_bsp2);
    CHECK_HOLDS(result.output, "do not fit BSP 29");
}

TEST(quake_has_no_hull_3_to_leave_out) {
    CHECK_HOLDS(compile(standard_room(GAME_QUAKE, "white"), (Flags){.bsp = "-nohull3"}).output,
                "-nohull3 has no effect");
}
