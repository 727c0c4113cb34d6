// What brushes do to each other's faces.
#include "tests/csg/inspect.h"

#define ON_TOP box_of(0, 0, 32, 16, 16, 48)     // stands on the cube, over CUBE_TOP
#define THROUGH box_of(0, 0, 16, 16, 16, 48)    // passes through its top there
#define LEVEL_WITH box_of(0, 0, 16, 16, 16, 32) // has its own top there

typedef struct {
    const char *first_keys, *first_texture; // the cube, in a func_group
    const char *classname, *keys, *texture;
    Box (*box)(void);
    const char *top; // what is drawn at CUBE_TOP
    const char *flags;
} ClipCase;

static Box on_top(void) {
    return ON_TOP;
}

static Box through(void) {
    return THROUGH;
}

static Box level_with(void) {
    return LEVEL_WITH;
}

// Of the faces at a point, the texture of the one that is drawn, or else what the only one is.
static const char *drawn_at(Built built, Vec3 point, Vec3 normal) {
    const char *seen = seen_at(&built, 0, point, normal);
    CsgFaces *faces = &built.file.models.at[0].hulls[0].faces;
    if (!text_equal(seen, "(several)"))
        return seen;
    int kept = 0;
    for (int i = 0; i < faces->count; i++)
        if (faces->at[i].texinfo >= 0)
            faces->at[kept++] = faces->at[i];
    faces->count = kept;
    return seen_at(&built, 0, point, normal);
}

static Built build_pair(GameId game, const ClipCase *row) {
    MapMaker *map = map_new(test_arena(), game);
    map_entity(map, "func_group", row->first_keys);
    map_box(map, CUBE, row->first_texture);
    map_entity(map, row->classname, row->keys);
    map_box(map, row->box(), row->texture);
    return build(map, row->flags ? row->flags : "");
}

static void check_cases(GameId game, const ClipCase *cases, int count) {
    for (int i = 0; i < count; i++) {
        const char *top = drawn_at(build_pair(game, &cases[i]), CUBE_TOP, UP);
        if (!text_equal(top, cases[i].top))
            FAIL("case %d shows %s, not %s", i, top, cases[i].top);
    }
}

TEST(halflife_overlaps) {
    static const ClipCase cases[] = {
        {"", "a", "func_group", "", "b", on_top, "(none)"},
        {"", "a", "func_group", "", "b", through, "(none)"},
        {"", "a", "func_group", "", "b", level_with, "b"},
        {"", "a", "func_wall", "", "b", through, "a"},
        {"", "a", "func_detail", "", "b", through, "(none)"},
        {"", "a", "func_detail", "zhlt_detaillevel=1", "b", through, "a"},
        {"", "a", "func_detail", "zhlt_detaillevel=1", "b", level_with, "a"},
        {"", "a", "func_detail", "zhlt_detaillevel=1|zhlt_chopdown=1", "b", through, "(null)"},
        {"", "a", "func_detail", "zhlt_detaillevel=2|zhlt_chopdown=1", "b", through, "a"},
        {"zhlt_chopup=1", "a", "func_detail", "zhlt_detaillevel=2|zhlt_chopdown=1", "b", through,
         "(null)"},
        {"zhlt_detaillevel=2", "a", "func_detail", "zhlt_detaillevel=1", "b", through, "(none)"},
        {"zhlt_coplanarpriority=1", "a", "func_group", "", "b", level_with, "a"},
        {"zhlt_detaillevel=1|zhlt_coplanarpriority=9", "a", "func_group", "", "b", level_with, "b"},
        {"", "a", "func_group", "", "!water", through, "a"},
        {"", "a", "func_group", "", "!water", level_with, "a"},
        {"", "!water", "func_group", "", "b", on_top, "(none)"},
        {"", "!lava", "func_group", "", "!water", through, "(none)"},
        {"", "sky", "func_group", "", "b", on_top, "(none)"},
        {"", "a", "func_group", "", "skip b", through, "a"},
        {"", "a", "func_group", "", "clip", through, "a"},
        {"", "skip a", "func_group", "", "b", through, "(none)"},
        {"", "skip hint", "func_group", "", "b", through, "(none)"},
        {"", "solidhint", "func_group", "", "b", on_top, "(steer)"},
    };
    check_cases(GAME_HALFLIFE, cases, COUNT_OF(cases));
}

TEST(quake_overlaps) {
    static const ClipCase cases[] = {
        {"", "a", "func_group", "", "b", level_with, "b"},
        {"_chop_order=1", "a", "func_group", "", "b", level_with, "a"},
        {"_chop=0", "a", "func_group", "", "b", level_with, "a"},
        {"", "a", "func_detail", "", "b", through, "(null)"},
        {"", "a", "func_detail", "", "b", level_with, "b"},
        {"", "a", "func_detail", "", "b", through, "(none)", "-nodetail"},
        {"", "a", "func_detail", "", "b", through, "a", "-omitdetail"},
        {"", "a", "func_detail", "_omitbrushes=1", "b", through, "a"},
        {"", "a", "func_detail_wall", "", "b", through, "a"},
        {"", "a", "func_detail_wall", "", "b", level_with, "a"},
        {"", "a", "func_detail_fence", "", "b", on_top, "a"},
        {"", "a", "func_detail_illusionary", "", "b", through, "a"},
        {"", "a", "func_illusionary_visblocker", "", "b", through, "a"},
        {"", "*water", "func_detail_fence", "", "b", through, "*water"},
        {"", "*water", "func_group", "", "*lava", through, "*water"},
        {"", "*water", "func_group", "", "*lava", level_with, "*lava"},
        {"", "*water", "func_group", "", "*water2", through, "(none)"},
        {"", "*water", "func_group", "_noclipfaces=1", "*water2", through, "*water"},
    };
    check_cases(GAME_QUAKE, cases, COUNT_OF(cases));
}

TEST(quake_detail_classes) {
    static const struct {
        const char *classname, *omit;
        int contents, clip_contents, detail;
        CsgSight sight;
        bool two_sided;
    } cases[] = {
        {"func_group", NULL, CONTENTS_SOLID, CONTENTS_SOLID, 0},
        {"func_detail", "-omitdetail", CONTENTS_SOLID, CONTENTS_SOLID, 1},
        {"func_detail_wall", "-omitdetailwall", CONTENTS_SOLID, CONTENTS_SOLID, 1},
        {"func_detail_fence", "-omitdetailfence", CONTENTS_SOLID, CONTENTS_SOLID, 1, SIGHT_CLEAR},
        {"func_detail_illusionary", "-omitdetailillusionary", CONTENTS_EMPTY, CONTENTS_EMPTY, 1},
        {"func_illusionary_visblocker", NULL, CONTENTS_EMPTY, CONTENTS_EMPTY, 0, SIGHT_BLOCKED,
         true},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = map_new(test_arena(), GAME_QUAKE);
        map_box(map, box_of(200, 0, 0, 216, 16, 16), "a");
        map_entity(map, cases[i].classname, "");
        map_box(map, CUBE, "b");
        Built built = build(map, "");
        const CsgBrush *brush = brush_at(&built, 0, 0, vec3(0, 0, 0));
        int count;
        CHECK_EQUAL(built.file.entities.count, 1);
        CHECK_EQUAL(contents_at(&built, 0, 0, vec3(0, 0, 0)), cases[i].contents);
        CHECK_EQUAL(contents_at(&built, 0, 1, vec3(0, 0, 0)), cases[i].clip_contents);
        CHECK_EQUAL(brush ? brush->sight : SIGHT_NORMAL, cases[i].sight);
        CHECK_EQUAL(faces_on(&built, 0, 0, CUBE_TOP, UP, &count)->detail, cases[i].detail);
        CHECK_TEXT(seen_at(&built, 0, CUBE_TOP, vec3_neg(UP)), cases[i].two_sided ? "b" : "(none)");
        if (cases[i].omit) {
            built = build(map, cases[i].omit);
            CHECK_TEXT(seen_at(&built, 0, CUBE_TOP, UP), "(none)");
        }
    }
}

TEST(faces_are_cut_at_liquids_and_splitface) {
    const Vec3 apart = vec3(-5, -7, 32);
    int count;
    Built built =
        build_pair(GAME_HALFLIFE, &(ClipCase){"", "a", "func_group", "", "!water", on_top});
    CHECK_NEAR(winding_area(faces_on(&built, 0, 0, CUBE_TOP, UP, &count)->winding), 256, 1e-9);
    built = build_pair(GAME_HALFLIFE, &(ClipCase){"", "a", "func_group", "", "sky", on_top});
    CHECK_NEAR(winding_area(faces_on(&built, 0, 0, CUBE_TOP, UP, &count)->winding), 256, 1e-9);
    built = build_pair(GAME_HALFLIFE, &(ClipCase){"", "a", "func_group", "", "splitface", on_top});
    CHECK_EQUAL(faces_on(&built, 0, 0, CUBE_TOP, UP, &count)->group, 0);
    CHECK_EQUAL(faces_on(&built, 0, 0, apart, UP, &count)->group, -1);
}

TEST(detail_levels_reach_the_file) {
    const ClipCase row = {
        "", "a", "func_detail", "zhlt_detaillevel=3|zhlt_clipnodedetaillevel=2", "b", on_top};
    const Built built = build_pair(GAME_HALFLIFE, &row);
    CHECK_EQUAL(brush_at(&built, 0, 0, vec3(8, 8, 40))->detail, 3);
    CHECK_EQUAL(brush_at(&built, 0, 1, vec3(8, 8, 80))->detail, 2);
    int count;
    CHECK(faces_on(&built, 0, 1, vec3(8, 8, 68), UP, &count));
    const ClipCase negative = {"", "a", "func_detail", "zhlt_chopup=-1", "b", on_top};
    CHECK_HOLDS(build_pair(GAME_HALFLIFE, &negative).output,
                "warning: entity 2: zhlt_chopup is -1");
}

// Boxes on a coarse grid, so that many faces coincide; some are cut by slanted planes, and some
// tilted by a hair.
static void add_random_brush(MapMaker *map, Random *random) {
    Plane sides[9] = {0};
    Vec3 centre;
    const double wobble = random_below(random, 3) ? 0 : 0.0005;
    for (int axis = 0; axis < 3; axis++) {
        const double low = 16 * random_below(random, 8),
                     high = low + 16 + 16 * random_below(random, 4);
        centre.v[axis] = (low + high) / 2;
        for (int end = 0; end < 2; end++) {
            Plane *side = &sides[2 * axis + end];
            side->normal.v[axis] = end ? 1 : -1;
            side->normal.v[(axis + 1) % 3] = random_between(random, -wobble, wobble);
            *side = (Plane){vec3_unit(side->normal), end ? high : -low};
        }
    }
    const int count = 6 + random_below(random, 4);
    for (int i = 6; i < count; i++) {
        sides[i].normal =
            vec3_of_angles(random_between(random, 0, 360), random_between(random, -80, 80));
        sides[i].dist = vec3_dot(sides[i].normal, centre) + random_between(random, 2, 20);
    }
    map_brush(map, sides, count, "a");
}

// Follows a line from outside to where it first enters a brush. Null if it enters none.
static const Plane *first_hit(const Built *built, int hull, Vec3 from, Vec3 direction,
                              Vec3 *point) {
    const CsgBrushes *brushes = &built->file.models.at[0].hulls[hull].brushes;
    const Plane *best = NULL;
    double nearest = 1e9;
    for (int i = 0; i < brushes->count; i++) {
        const Plane *entry = NULL;
        double enter = 0, leave = 1e9;
        for (int k = 0; k < brushes->at[i].sides.count; k++) {
            const Plane *plane = &built->file.planes.at[brushes->at[i].sides.at[k]];
            const double speed = vec3_dot(plane->normal, direction);
            const double at = -plane_distance(*plane, from) / speed;
            if (speed < 0 && at > enter) {
                enter = at;
                entry = plane;
            } else if (speed > 0) {
                leave = min_double(leave, at);
            }
        }
        if (entry && enter < leave && enter < nearest) {
            nearest = enter;
            best = entry;
        }
    }
    *point = vec3_step(from, direction, nearest);
    return best;
}

static double depth_in_brushes(const Built *built, int hull, Vec3 point) {
    const CsgBrushes *brushes = &built->file.models.at[0].hulls[hull].brushes;
    double deepest = -1e9;
    for (int i = 0; i < brushes->count; i++) {
        double depth = 1e9;
        for (int k = 0; k < brushes->at[i].sides.count; k++)
            depth = min_double(
                depth, -plane_distance(built->file.planes.at[brushes->at[i].sides.at[k]], point));
        deepest = max_double(deepest, depth);
    }
    return deepest;
}

// Within the tolerance of a crease a ray may slip through, which one in a thousand would not.
TEST(faces_are_the_surface_of_the_brushes) {
    int rays = 0, wrong = 0;
    for (int seed = 0; seed < 6; seed++) {
        Random random = {seed};
        MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
        for (int i = 0; i < 40; i++)
            add_random_brush(map, &random);
        const Built built = build(map, "");
        for (int i = 0; i < 600; i++) {
            const int hull = i % 2;
            const Vec3 direction =
                vec3_of_angles(random_between(&random, 0, 360), random_between(&random, -80, 80));
            const Vec3 target =
                vec3(random_between(&random, 0, 160), random_between(&random, 0, 160), 80);
            Vec3 point;
            const Plane *plane =
                first_hit(&built, hull, vec3_step(target, direction, -500), direction, &point);
            int count = 1;
            if (plane)
                faces_on(&built, 0, hull, point, plane->normal, &count);
            rays += plane != NULL;
            wrong += count != 1;
        }
        for (int hull = 0; hull < 2; hull++) {
            const CsgFaces *faces = &built.file.models.at[0].hulls[hull].faces;
            for (int i = 0; i < faces->count; i++)
                CHECK(depth_in_brushes(&built, hull, winding_centroid(faces->at[i].winding)) <
                      2 * CSG_EPSILON);
        }
    }
    CHECK(rays > 3000);
    CHECK_NEAR(wrong, 0, rays * 0.001);
}

TEST(threads_do_not_change_the_file) {
    Random random = {7};
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    for (int i = 0; i < 200; i++)
        add_random_brush(map, &random);
    build(map, "-threads 1");
    const Bytes first = slurp("m.csg");
    build(map, "-threads 7");
    CHECK(bytes_equal(first, slurp("m.csg")));
}

TEST(a_floor_under_many_crates_keeps_its_area) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_box(map, box_of(0, 0, -16, 640, 640, 0), "floor");
    for (int y = 0; y < 640; y += 32)
        for (int x = 0; x < 640; x += 32)
            map_box(map, box_of(x + 8, y + 8, 0, x + 24, y + 24, 16), "a");
    const Built built = build(map, "-noclip");
    const CsgFaces *faces = &built.file.models.at[0].hulls[0].faces;
    double area = 0;
    for (int i = 0; i < faces->count; i++)
        if (winding_bounds(faces->at[i].winding).mins.z == 0)
            area += winding_area_vector(faces->at[i].winding).z;
    CHECK_NEAR(area, 640 * 640 - 400 * 256, 1e-6);
}

TEST(a_visblocker_under_water_leaves_it_water) {
    MapMaker *map = standard_room(GAME_QUAKE, "a");
    map_box(map, box_of(-112, -112, 0, 112, 112, 192), "*water");
    map_entity(map, "func_illusionary_visblocker", "");
    map_box(map, box_of(-16, -112, 0, 16, 112, 192), "b");
    const Compiled compiled = compile(map, (Flags){.vis = ""});
    CHECK_EQUAL(bsp_contents_at(&compiled.bsp, 0, 0, vec3(0, 0, 64)), CONTENTS_WATER);
    CHECK(!pvs_holds(&compiled.bsp, vec3(-64, 0, 64), vec3(64, 0, 64)));
}

// Each block is a group of its own. If their priorities `differ`, none stands in for another.
static Built build_heap(bool differ) {
    Random random = {1};
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    for (int i = 0; i < 80; i++) {
        const double turn = random_between(&random, 0, 90), half = random_between(&random, 16, 128);
        Plane sides[6] = {{UP, 16 * (1 + random_below(&random, 4))}, {vec3_neg(UP), half}};
        for (int k = 0; k < 4; k++)
            sides[2 + k] =
                (Plane){vec3(cos_degrees(turn + 90 * k), sin_degrees(turn + 90 * k), 0), half};
        map_entity(map, "func_group",
                   text_print(test_arena(), "zhlt_coplanarpriority=%d", differ ? i : 0));
        map_brush(map, sides, 6, i % 2 ? "a" : "b");
    }
    return build(map, "");
}

static double area_of(const Built *built, int hull, const char *texture) {
    const CsgFaces *faces = &built->file.models.at[0].hulls[hull].faces;
    double area = 0;
    for (int i = 0; i < faces->count; i++) {
        const int texinfo = faces->at[i].texinfo;
        if (hull ||
            text_equal(built->textures.at[built->file.texinfos.at[texinfo].texture].name, texture))
            area += winding_area(faces->at[i].winding);
    }
    return area;
}

TEST(a_heap_loses_its_buried_brushes_and_keeps_its_surface) {
    const Built thinned = build_heap(false), whole = build_heap(true);
    CHECK_EQUAL(whole.file.models.at[0].hulls[0].brushes.count, 80);
    CHECK(thinned.file.models.at[0].hulls[0].brushes.count < 40);
    for (int hull = 0; hull < MAX_HULLS; hull++)
        CHECK_NEAR(area_of(&thinned, hull, "a"), area_of(&whole, hull, "a"), 2);
    CHECK_NEAR(area_of(&thinned, 0, "b"), area_of(&whole, 0, "b"), 2);
}
