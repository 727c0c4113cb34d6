// Players slide over our hulls without being stopped by what is not there.
#include "tests/support/probe.h"
#include "tests/support/randommap.h"
#include "tests/support/slide.h"

static int count_slides(const Bsp *bsp, SlideOutcome outcome) {
    Slides slides = {0};
    slides_find(test_arena(), bsp, &slides);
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
    return (Bsp){.format = BSP_30,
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

// Now and then a player at a crest is turned a little by the ground beyond it, which is not felt.
TEST(terrain_has_no_false_walls) {
    for (int seed = 0; seed < 6; seed++) {
        MapMaker *map =
            random_terrain(test_arena(), (GameId)(seed % GAME_COUNT), (uint64_t)seed, 5);
        const Bsp bsp = compile(map, (Flags){0}).bsp;
        Slides slides = {0};
        slides_find(test_arena(), &bsp, &slides);
        int turns = 0;
        HullTrace stop;
        for (int i = 0; i < slides.count; i++)
            if (slide_try(&bsp, slides.at[i], &stop) == SLIDE_PHANTOM) {
                CHECK(stop.plane.normal.z >= 0.7);
                turns++;
            }
        CHECK(slides.count > 1000 && turns < slides.count / 1000);
    }
}
