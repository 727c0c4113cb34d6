#include "common/format/sidefile.h"
#include "tests/support/probe.h"

static const Vec3 up = {{0, 0, 1}};

static MapMaker *hall(GameId game, double width) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(0, 0, 0, width, width, 128), "white");
    map_point(map, "info_player_start", vec3(40, 40, 40), "");
    return map;
}

// Blocks of many sizes, whose corners fall along each other's edges.
static MapMaker *cluttered_room(GameId game) {
    MapMaker *map = standard_room(game, "white");
    map_world(map);
    for (int i = 0; i < 9; i++)
        map_box(map, box_of(-60 + 16 * i, 20 - 7 * i, 0, -44 + 16 * i, 112, 20 + 37 * i % 90),
                i % 2 ? "grey" : "red");
    return map;
}

static int largest_extent(const Bsp *bsp) {
    int largest = 0;
    for (int i = 0; i < bsp->faces.count; i++) {
        const LightmapExtent extent = bsp_face_extent(bsp, &bsp->faces.at[i]);
        largest = max_int(largest, (max_int(extent.size[0], extent.size[1]) - 1) * LUXEL_SIZE);
    }
    return largest;
}

static double total_area(const Bsp *bsp) {
    double area = 0;
    for (int i = 0; i < bsp->faces.count; i++)
        area += winding_area(bsp_face_winding(test_arena(), bsp, &bsp->faces.at[i]));
    return area;
}

static int count_t_junctions(const Bsp *bsp) {
    int count = 0;
    for (int i = 1; i < bsp->edges.count; i++) {
        const Vec3 a = vec3_widen(bsp->vertices.at[bsp->edges.at[i].vertices[0]]);
        const Vec3 b = vec3_widen(bsp->vertices.at[bsp->edges.at[i].vertices[1]]);
        for (int k = 0; k < bsp->vertices.count; k++) {
            const Vec3 point = vec3_widen(bsp->vertices.at[k]);
            const double to_a = vec3_distance(point, a), to_b = vec3_distance(point, b);
            count += to_a > 0 && to_b > 0 && to_a + to_b < vec3_distance(a, b) + 1e-6;
        }
    }
    return count;
}

static bool is_listed_at(const Bsp *bsp, const BspFace *face, Vec3 point) {
    const BspLeaf *leaf = &bsp->leaves.at[bsp_leaf_at(bsp, 0, point)];
    for (int i = 0; i < leaf->mark_count; i++)
        if (&bsp->faces.at[bsp->marks.at[leaf->first_mark + i]] == face)
            return true;
    return false;
}

TEST(faces_are_cut_to_the_extent_asked_for) {
    const struct {
        const char *flags;
        int least, most;
    } cases[] = {
        {"", 192, 256},
        {"-subdivide 64", 48, 80},
        {"-nosoftware", 272, 512},
        {"-nosubdivide -limits quakespasm", 1000, 1008},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Bsp bsp = compile(hall(GAME_QUAKE, 1000), (Flags){.bsp = cases[i].flags}).bsp;
        CHECK(largest_extent(&bsp) >= cases[i].least && largest_extent(&bsp) <= cases[i].most);
        CHECK_NEAR(total_area(&bsp), 2 * 1000 * 1000 + 4 * 1000 * 128, 1);
    }
    CHECK_HOLDS(FAILS("bsp -subdivide 8 m"), "-subdivide 8 is too small");
}

TEST(a_face_is_cut_only_if_it_passes_a_full_lightmap) {
    CHECK_EQUAL(compile(hall(GAME_HALFLIFE, 256), (Flags){0}).bsp.faces.count, 6);
    CHECK_EQUAL(compile(hall(GAME_HALFLIFE, 255.97), (Flags){0}).bsp.faces.count, 6);
    CHECK(compile(hall(GAME_HALFLIFE, 256.03), (Flags){0}).bsp.faces.count > 6);
}

TEST(a_vanishing_texture_scale_is_refused_by_name) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_world(map);
    map_texture(map, "grey");
    const char *const sides[] = {
        "( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) white", "( 99 0 0 ) ( 99 0 1 ) ( 99 1 0 ) white",
        "( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) white", "( 0 99 0 ) ( 1 99 0 ) ( 0 99 1 ) white",
        "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) white",
    };
    map_text(map, "{\n( 0 0 8 ) ( 0 1 8 ) ( 1 0 8 ) grey 0 0 0 0.0002 0.0002\n");
    for (int i = 0; i < COUNT_OF(sides); i++)
        map_text(map, text_print(test_arena(), "%s 0 0 0 1 1\n", sides[i]));
    map_text(map, "}\n");
    CHECK(map_save(map, "m"));
    const char *output = FAILS("csg m && bsp m");
    CHECK_HOLDS(output, "AllocBlock");
    CHECK_HOLDS(output, "grey");
}

TEST(faces_in_one_plane_are_merged_unless_their_groups_differ) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_world(map);
    for (int x = 0; x < 48; x += 16) {
        if (x == 32)
            map_entity(map, "func_group", "_minlight=50");
        map_box(map, box_of(x, 0, 0, x + 16, 16, 16), "grey");
    }
    const Bsp apart = compile(map, (Flags){.bsp = "-nomerge"}).bsp;
    CHECK(face_at(&apart, vec3(8, 8, 16), up) != face_at(&apart, vec3(24, 8, 16), up));

    const Bsp bsp = compile(map, (Flags){0}).bsp;
    const BspFace *plain = face_at(&bsp, vec3(8, 8, 16), up);
    const BspFace *grouped = face_at(&bsp, vec3(40, 8, 16), up);
    CHECK(plain == face_at(&bsp, vec3(24, 8, 16), up) && plain != grouped);
    SideFile side;
    CHECK(side_file_load(test_arena(), "m" SIDE_FILE_EXTENSION, &bsp, &side));
    CHECK_EQUAL(side.face_groups.at[plain - bsp.faces.at], -1);
    const int group = side.face_groups.at[grouped - bsp.faces.at];
    CHECK(group >= 0);
    CHECK_TEXT(entity_value(&side.groups.at[group], "_minlight"), "50");
}

TEST(t_junctions_are_mended) {
    const Bsp mended = compile(cluttered_room(GAME_HALFLIFE), (Flags){0}).bsp;
    CHECK_EQUAL(count_t_junctions(&mended), 0);
    const char *const flags[] = {"-notjunc", "-tjunc none"};
    for (int i = 0; i < COUNT_OF(flags); i++) {
        const Bsp left = compile(cluttered_room(GAME_HALFLIFE), (Flags){.bsp = flags[i]}).bsp;
        CHECK(count_t_junctions(&left) > 0);
    }
    CHECK_HOLDS(SUCCEEDS("bsp -tjunc mwt m"), "no further than rotate");
}

TEST(a_mended_face_starts_where_its_fan_has_no_flat_triangle) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_world(map);
    map_box(map, box_of(0, 0, 0, 64, 64, 32), "grey grey grey grey grey red");
    map_box(map, box_of(0, 64, 0, 24, 96, 32), "grey");
    const Bsp bsp = compile(map, (Flags){.bsp = "-tjunc rotate"}).bsp;
    const Winding top = bsp_face_winding(test_arena(), &bsp, face_at(&bsp, vec3(50, 9, 32), up));
    CHECK(top.count > 4);
    for (int i = 2; i < top.count; i++) {
        const Vec3 triangle[] = {top.points[0], top.points[i - 1], top.points[i]};
        CHECK(winding_area((Winding){triangle, 3}) > 1);
    }
}

TEST(maxedges_cuts_faces_without_losing_any_of_them) {
    const Bsp whole = compile(cluttered_room(GAME_QUAKE), (Flags){0}).bsp;
    const Bsp cut = compile(cluttered_room(GAME_QUAKE), (Flags){.bsp = "-maxedges 5"}).bsp;
    CHECK(cut.faces.count > whole.faces.count);
    for (int i = 0; i < cut.faces.count; i++)
        CHECK(cut.faces.at[i].edge_count <= 5);
    CHECK_NEAR(total_area(&cut), total_area(&whole), 0.01);
}

TEST(an_edge_serves_one_face_each_way) {
    const Bsp bsp = compile(cluttered_room(GAME_QUAKE), (Flags){0}).bsp;
    CHECK_EQUAL(bsp.surfedges.count, 2 * (bsp.edges.count - 1));
    bool *used = NEW(test_arena(), bool, 2 * bsp.edges.count);
    for (int i = 0; i < bsp.surfedges.count; i++) {
        CHECK(bsp.surfedges.at[i] && !used[bsp.edges.count + bsp.surfedges.at[i]]);
        used[bsp.edges.count + bsp.surfedges.at[i]] = true;
    }
    const Bsp apart = compile(cluttered_room(GAME_QUAKE), (Flags){.bsp = "-noedgereuse"}).bsp;
    CHECK_EQUAL(apart.surfedges.count, apart.edges.count - 1);
}

TEST(every_face_is_listed_by_the_leaves_before_it) {
    const Bsp bsp = compile(cluttered_room(GAME_HALFLIFE), (Flags){0}).bsp;
    for (int i = 0; i < bsp.faces.count; i++) {
        const BspFace *face = &bsp.faces.at[i];
        const Winding winding = bsp_face_winding(test_arena(), &bsp, face);
        const Vec3 normal = bsp_face_plane(&bsp, face).normal, middle = winding_centroid(winding);
        for (int k = 0; k < winding.count; k++)
            CHECK(is_listed_at(&bsp, face,
                               vec3_step(vec3_lerp(middle, winding.points[k], 0.93), normal, 0.1)));
    }
}

TEST(a_hidden_face_is_stored_but_not_listed) {
    const Bsp bsp =
        compile(standard_room(GAME_HALFLIFE, "white white white white a_HIDDEN white"), (Flags){0})
            .bsp;
    const BspFace *floor = face_at(&bsp, vec3(0, 0, 0), up);
    CHECK(floor && !is_listed_at(&bsp, floor, vec3(0, 0, 1)));
}

TEST(a_face_behind_a_fence_is_drawn_and_one_behind_a_wall_is_not) {
    for (int is_fence = 0; is_fence < 2; is_fence++) {
        MapMaker *map = standard_room(GAME_QUAKE, "white");
        map_world(map);
        map_box(map, box_of(0, 0, 0, 32, 32, 32), "grey");
        map_entity(map, is_fence ? "func_detail_fence" : "func_detail_wall", "");
        map_box(map, box_of(0, 0, 32, 32, 32, 192), "{bars");
        const Bsp bsp = compile(map, (Flags){.vis = ""}).bsp;
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(16, 16, 64)), CONTENTS_SOLID);
        const BspFace *top = face_at(&bsp, vec3(16, 16, 32), up);
        CHECK_EQUAL(top != NULL, is_fence);
        CHECK(!top || is_listed_at(&bsp, top, vec3(16, -1, 40)));
    }
}

// Walks from front to back as the engines do, but only through the leaves along one line, which
// are all that is sure to be in view. Returns whether one lists the face before its node is drawn.
static bool is_drawn_along(const Bsp *bsp, const BspFace *face, Vec3 eye, Vec3 target) {
    const int steps = (int)vec3_distance(eye, target) * 4;
    for (int i = 0; i < steps; i++) {
        const Vec3 point = vec3_lerp(eye, target, (double)i / steps);
        if (bsp_contents_at(bsp, 0, 0, point) != CONTENTS_SOLID && is_listed_at(bsp, face, point))
            return true;
    }
    return false;
}

TEST(a_face_within_a_fence_is_listed_by_an_open_leaf_on_every_line_to_it) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_entity(map, "func_detail", "");
    const Box crate = box_of(0, 0, 0, 32, 32, 32);
    map_box(map, crate, "grey");
    map_entity(map, "func_detail_fence", "");
    map_box(map, box_of(-40, -24, 0, 64, 72, 80), "{bars");
    map_box(map, box_of(64, -24, 0, 112, 16, 64), "{bars");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    Random random = {5};
    int tried = 0;
    for (int i = 0; i < 600; i++) {
        const Plane side = box_side(crate, i % 5 + (i % 5 == 4));
        const Vec3 inner = vec3(random_between(&random, 1, 31), random_between(&random, 1, 31),
                                random_between(&random, 1, 31));
        const Vec3 target = vec3_step(inner, side.normal, -plane_distance(side, inner));
        const Vec3 eye = vec3(random_between(&random, -110, 110),
                              random_between(&random, -110, 110), random_between(&random, 2, 190));
        if (plane_distance(side, eye) < 1 || bsp_contents_at(&bsp, 0, 0, eye) == CONTENTS_SOLID)
            continue;
        const BspFace *face = face_at(&bsp, target, side.normal);
        CHECK(face && is_drawn_along(&bsp, face, eye, target));
        tried++;
    }
    CHECK(tried > 200);
}

// Crates with their textures fitted at awkward scales, so that each corner is all but on a line.
TEST(extents_are_the_same_in_single_and_double_precision) {
    MapMaker *map = hall(GAME_HALFLIFE, 1500);
    map_world(map);
    for (int i = 0; i < 24; i++) {
        const double scale = 0.3 + 0.03 * i, x = 100.1 + 57.3 * i, end = x + 32 * scale;
        map_text(map, text_print(test_arena(),
                                 "{\n( 0 0 32 ) ( 0 1 32 ) ( 1 0 32 ) white %.9g 0 0 %g %g\n"
                                 "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) white 0 0 0 1 1\n"
                                 "( %.9g 0 0 ) ( %.9g 1 0 ) ( %.9g 0 1 ) white 0 0 0 1 1\n"
                                 "( %.9g 0 0 ) ( %.9g 0 1 ) ( %.9g 1 0 ) white 0 0 0 1 1\n"
                                 "( 0 99 0 ) ( 0 99 1 ) ( 1 99 0 ) white 0 0 0 1 1\n"
                                 "( 0 120 0 ) ( 1 120 0 ) ( 0 120 1 ) white 0 0 0 1 1\n}\n",
                                 -x / scale, scale, scale, x, x, x, end, end, end));
    }
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    for (int i = 0; i < bsp.faces.count; i++) {
        const BspFace *face = &bsp.faces.at[i];
        const LightmapExtent extent = bsp_face_extent(&bsp, face);
        const float *axis = bsp.texinfos.at[face->texinfo].axes[0];
        float low = 1e9f, high = -1e9f;
        for (int k = 0; k < face->edge_count; k++) {
            const Vec3f corner = bsp.vertices.at[bsp_face_vertex(&bsp, face, k)];
            const float texel =
                corner.x * axis[0] + corner.y * axis[1] + corner.z * axis[2] + axis[3];
            low = min_float(low, texel);
            high = max_float(high, texel);
        }
        CHECK_EQUAL(floorf(low / LUXEL_SIZE), extent.first[0]);
        CHECK_EQUAL(ceilf(high / LUXEL_SIZE), extent.first[0] + extent.size[0] - 1);
        if (bsp.vertices.at[bsp_face_vertex(&bsp, face, 0)].z == 32 &&
            bsp_face_plane(&bsp, face).normal.z == 1)
            CHECK(high - low > 33 || (low > -0.01f && high < 32.01f)); // the texture stays in place
    }
}

TEST(a_face_in_the_open_is_drawn) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_entity(map, "func_detail_illusionary", "");
    map_box(map, box_of(0, 0, 32, 32, 32, 64), "grey");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    const BspFace *top = face_at(&bsp, vec3(16, 16, 64), up);
    CHECK(top && is_listed_at(&bsp, top, vec3(16, 16, 65)));
    CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(16, 16, 48)), CONTENTS_EMPTY);
}

TEST(an_entity_keeps_its_inward_faces) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_entity(map, "func_illusionary", "_mirrorinside=1");
    map_box(map, box_of(0, 0, 32, 32, 32, 64), "grey");
    CHECK_EQUAL(compile(map, (Flags){0}).bsp.models.at[1].face_count, 12);
}
