// Players slide over our hulls without being stopped by what is not there.
#include "tests/support/probe.h"
#include "tests/support/randommap.h"
#include "tests/support/slide.h"

static int count_slides(const Bsp *bsp, SlideOutcome outcome) {
    Slides slides = {0};
    slides_find(test_arena(), bsp, &slides);
    slides_scatter(test_arena(), &slides, 4);
    int count = 0;
    HullTrace stop;
    for (int i = 0; i < slides.count; i++)
        count += slide_try(bsp, slides.at[i], &stop) == outcome;
    return count;
}

// A hull split at x = 0, with the ground at z = 0 on the near side and `beyond` on the far.
static Bsp split_hull(BspPlane beyond) {
    const BspPlane planes[] = {{{{1, 0, 0}}, 0, 0}, {{{0, 0, 1}}, 0, 2}, beyond};
    const BspClipnode nodes[] = {
        {0, {2, 1}}, {1, {CONTENTS_EMPTY, CONTENTS_SOLID}}, {2, {CONTENTS_EMPTY, CONTENTS_SOLID}}};
    const BspModel world = {.heads = {0, 0, CONTENTS_EMPTY, CONTENTS_EMPTY}};
    return (Bsp){.format = &format_bsp30,
                 .planes = {COPY(test_arena(), BspPlane, planes, 3), 3},
                 .clipnodes = {COPY(test_arena(), BspClipnode, nodes, 3), 3},
                 .models = {COPY(test_arena(), BspModel, &world, 1), 1}};
}

TEST(the_trace_stops_short_by_the_engines_epsilon) {
    const Bsp bsp = split_hull((BspPlane){{{0, 0, 1}}, 0, 2});
    const HullTrace trace = hull_trace(&bsp, 1, vec3f(-8, 0, 8), vec3f(-8, 0, -8));
    CHECK_EQUAL(trace.end.z, 1.0 / 32);
    CHECK_EQUAL(trace.plane.normal.z, 1);
    CHECK(count_slides(&bsp, SLIDE_CLEAN) > 0);
    CHECK_EQUAL(count_slides(&bsp, SLIDE_PHANTOM) + count_slides(&bsp, SLIDE_LIP), 0);
}

TEST(slides_find_a_brink_and_a_lip_but_not_a_step) {
    const Bsp brink = split_hull((BspPlane){{{0.8f, 0, 0.6f}}, 0, 3});
    CHECK(count_slides(&brink, SLIDE_PHANTOM) > 0);
    const Bsp lip = split_hull((BspPlane){{{0, 0, 1}}, 0.125f, 2});
    CHECK(count_slides(&lip, SLIDE_LIP) > 0);
    const Bsp step = split_hull((BspPlane){{{0, 0, 1}}, 8, 2});
    CHECK_EQUAL(count_slides(&step, SLIDE_PHANTOM) + count_slides(&step, SLIDE_LIP), 0);
}

// What is left are a few slight turns at crests that are too narrow to be worth their guards.
TEST(terrain_has_no_false_walls) {
    int clean = 0, slight = 0, clipnodes = 0;
    for (int seed = 0; seed < 6; seed++) {
        MapMaker *map =
            random_terrain(test_arena(), (GameId)(seed % GAME_COUNT), (uint64_t)seed, 5);
        const Bsp bsp = compile(map, (Flags){0}).bsp;
        CHECK_EQUAL(count_slides(&bsp, SLIDE_PHANTOM), 0);
        clean += count_slides(&bsp, SLIDE_CLEAN);
        slight += count_slides(&bsp, SLIDE_NUDGE);
        clipnodes += bsp.clipnodes.count;
    }
    CHECK(clean > 100000);
    CHECK(slight <= 2);
    CHECK(clipnodes < 1800);
}

// Dives along the wall at y = -112, past the top of the panel where it starts.
static int count_dives_stopped(MapMaker *map, const char *flags) {
    const Bsp bsp = compile(map, (Flags){.bsp = flags}).bsp;
    int count = 0;
    HullTrace stop;
    for (int i = 0; i < 400; i++) {
        const Slide dive = {1, vec3(i / 10.0 - 20, -96, 96 + 36), vec3(0, 1, 0),
                            vec3(0.8, 0, -0.6)};
        count += slide_try(&bsp, dive, &stop) == SLIDE_PHANTOM;
    }
    return count;
}

// The panel comes out of the wall at one degree, so its top is a ledge that starts from nothing.
TEST(a_player_who_skims_a_wall_is_not_stopped_above_a_panel) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    Plane sides[6];
    for (int k = 0; k < 6; k++)
        sides[k] = box_side(box_of(-112, -128, 0, 112, 0, 96), k);
    sides[3].normal = vec3_unit(vec3(-0.02, 1, 0));
    sides[3].dist = vec3_dot(sides[3].normal, vec3(0, -112, 0));
    map_brush(map, sides, 6, "white");
    CHECK(count_dives_stopped(map, "-nobrink") > 0);
    CHECK_EQUAL(count_dives_stopped(map, ""), 0);
}

// Between slopes that all but coincide, the tree has to ask the survey, whose brushes are grown.
TEST(terrain_has_none_of_the_surveys_skin) {
    for (int seed = 0; seed < 6; seed += 2) {
        const Bsp bsp =
            compile(random_terrain(test_arena(), GAME_HALFLIFE, (uint64_t)seed, 8), (Flags){0}).bsp;
        for (int i = 0; i < bsp.planes.count; i++)
            for (int k = 0; k < i && bsp.planes.at[i].type > 2; k++) {
                const Plane a = bsp_plane(&bsp, i), b = bsp_plane(&bsp, k);
                CHECK(!vec3_equal(a.normal, b.normal) ||
                      fabs(fabs(a.dist - b.dist) - 0.025) > 1e-4);
            }
    }
}
