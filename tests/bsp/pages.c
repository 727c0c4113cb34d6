// Faces are cut and ordered so that their lightmaps fill few of the engine's pages.
#include "bsp/bsp.h"
#include "common/game/atlas.h"
#include "tests/support/probe.h"

static const BspTexinfo flat = {{{1, 0, 0, 0}, {0, 1, 0, 0}}};

static Winding rectangle(double x0, double y0, double x1, double y1) {
    const Vec3 points[] = {vec3(x0, y0, 0), vec3(x0, y1, 0), vec3(x1, y1, 0), vec3(x1, y0, 0)};
    return (Winding){COPY(test_arena(), Vec3, points, 4), 4};
}

static Windings parts_of(Winding winding, const BspTexinfo *texinfo) {
    Windings parts = {0};
    subdivide_winding(test_arena(), winding, texinfo, 16, &parts);
    return parts;
}

// A hall of crates of many sizes.
static MapMaker *crate_hall(double width, int crates, double texture_scale) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map->texture_scale = texture_scale;
    map_room(map, box_of(0, 0, 0, width, width, 384), "white");
    Random random = {1};
    for (int i = 0; i < crates; i++) {
        const Vec3 corner = vec3(128 + i % 8 * 224, 128 + (i >> 3) * 224, 0);
        Box crate = {corner, corner};
        for (int axis = 0; axis < 3; axis++)
            crate.maxs.v[axis] += 16 + random_below(&random, 192);
        map_box(map, crate, "grey");
    }
    map_point(map, "info_player_start", vec3(40, 40, 40), "");
    return map;
}

TEST(a_cut_falls_on_a_luxel_line_only_where_that_is_exact) {
    const Windings exact = parts_of(rectangle(0, 0, 512, 64), &flat);
    CHECK_EQUAL(exact.count, 2);
    CHECK_EQUAL(winding_bounds(exact.at[0]).maxs.x, 256);

    const BspTexinfo odd = {{{0.9f, 0, 0, 0}, {0, 1, 0, 0}}};
    const Windings between = parts_of(rectangle(0, 0, 512, 64), &odd);
    CHECK_EQUAL(between.count, 2);
    CHECK_NEAR(winding_bounds(between.at[0]).maxs.x * 0.9, 248, 0.001);
}

TEST(parts_fit_and_cover_their_face_at_any_scale_and_angle) {
    Random random = {15};
    for (int i = 0; i < 200; i++) {
        const double scale = i % 2 ? random_between(&random, 0.3, 5) : 1 << i % 3;
        const double angle = i % 5 ? 0 : random_between(&random, 0, 90);
        const float c = (float)(scale * cos_degrees(angle)),
                    s = (float)(scale * sin_degrees(angle));
        const BspTexinfo texinfo = {{{c, s, 0, (float)i}, {s, -c, 0, 0.25f}}};
        Winding face = rectangle(-i, 0, random_between(&random, 1, 700), 1 + 3 * i);
        face.count -= i % 7 < 3;
        const Windings parts = parts_of(face, &texinfo);
        double area = 0;
        for (int k = 0; k < parts.count; k++) {
            CHECK(lightmap_fits(parts.at[k], &texinfo, 16));
            area += winding_area(parts.at[k]);
        }
        CHECK_NEAR(area, winding_area(face), 0.001);
    }
}

TEST(a_large_triangle_is_cut_to_save_luxels_and_a_small_one_is_not) {
    for (int side = 64; side <= 240; side += 176) {
        Winding triangle = rectangle(0, 0, side, side);
        triangle.count = 3;
        const Windings parts = parts_of(triangle, &flat);
        double cost = 0;
        for (int i = 0; i < parts.count; i++)
            cost += lightmap_cost(parts.at[i], &flat, 16);
        CHECK(side == 64 ? parts.count == 1 : cost < 0.85 * lightmap_cost(triangle, &flat, 16));
    }
}

// The top of an L is two faces. Its arms meet along 128 units or along 32.
TEST(an_l_is_divided_by_its_shorter_border) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_world(map);
    map_box(map, box_of(-64, -32, 0, 64, 0, 16), "grey");
    map_box(map, box_of(-64, 0, 0, 96, 32, 16), "grey");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    const Vec3 up = vec3(0, 0, 1);
    CHECK(face_at(&bsp, vec3(0, -16, 16), up) == face_at(&bsp, vec3(0, 16, 16), up));
    CHECK(face_at(&bsp, vec3(80, 16, 16), up) != face_at(&bsp, vec3(0, 16, 16), up));
}

// The second face has a corner just past the first's, and gets there first.
TEST(a_full_lightmap_that_welding_widens_is_cut_again) {
    BspTexinfo texinfo = flat;
    const CsgFile csg = {.texinfos = {&texinfo, 1}};
    const CsgFace source = {0};
    NodeFace faces[] = {{rectangle(256.01, 0.5, 300, 64.5), .source = &source},
                        {rectangle(0, 0.5, 256, 64.5), .source = &source}};
    Worker *worker = pool_start(test_arena(), 1);
    const NodeArenas arenas = node_arenas_new(worker);
    const FaceBatches batches = {&(NodeFaces){faces, 2}, 1};
    const FaceMesh mesh =
        fix_tjunctions(worker, arenas, batches, &csg, &(BspOptions){.subdivide = 240});
    CHECK_EQUAL(mesh.loops.count, 3);
    node_arenas_free(arenas);
    pool_stop(worker);
}

// 48 units at this scale are 64 texels and a thousandth.
TEST(a_face_that_passes_a_line_by_a_rounding_error_gets_no_row_for_it) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_world(map);
    map->texture_scale = 0.749988;
    map_box(map, box_of(0, 0, 0, 48, 48, 16), "grey");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    const LightmapExtent top = bsp_face_extent(&bsp, face_at(&bsp, vec3(9, 9, 16), vec3(0, 0, 1)));
    CHECK(top.size[0] == 5 && top.size[1] == 5);
}

TEST(ordered_faces_fill_their_pages_and_stay_with_their_nodes) {
    const Bsp bsp = compile(crate_hall(2048, 64, 0.5), (Flags){0}).bsp;
    const Game *game = game_of_id(GAME_HALFLIFE);
    double filled = 0;
    int listed = 0;
    for (int i = 0; i < bsp.nodes.count; i++)
        for (int k = 0; k < bsp.nodes.at[i].face_count; k++, listed++) {
            const BspFace *face = &bsp.faces.at[bsp.nodes.at[i].first_face + k];
            CHECK_EQUAL(face->plane, bsp.nodes.at[i].plane);
            filled += (double)atlas_luxels(game, &bsp, face) / (ATLAS_SIDE * ATLAS_SIDE);
        }
    CHECK_EQUAL(listed, bsp.faces.count);
    CHECK(atlas_pages(test_arena(), game, &bsp, 64) <= ceil(filled / 0.93));
    CHECK_HOLDS(SUCCEEDS("bsp -lmoptimize -gridsubdivide m"), "always");
}

// SDHLT needs 58 pages for this hall.
TEST(a_finely_lit_hall_fits_the_pages) {
    const Bsp bsp = compile(crate_hall(2048, 0, 0.25), (Flags){0}).bsp;
    CHECK(atlas_pages(test_arena(), game_of_id(GAME_HALFLIFE), &bsp, 64) <= 54);
}
