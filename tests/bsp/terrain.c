#include "tests/support/probe.h"
#include "tests/support/randommap.h"
#include "tests/support/slide.h"

// The false stops against planes too steep to walk up. To skim a crest within the trace's epsilon,
// and be turned by the ground itself, is beyond any guard.
static int count_phantoms(MapMaker *map, const char *flags) {
    const Bsp bsp = compile(map, (Flags){.bsp = flags}).bsp;
    Slides slides = {0};
    slides_find(test_arena(), &bsp, &slides);
    int count = 0;
    HullTrace stop;
    for (int i = 0; i < slides.count; i++)
        count += slide_try(&bsp, slides.at[i], &stop) == SLIDE_PHANTOM && stop.plane.normal.z < 0.7;
    return count;
}

TEST(guards_remove_the_snags_that_nobrink_leaves) {
    int unguarded = 0;
    for (uint64_t seed = 20; seed < 24; seed++) {
        MapMaker *map = random_terrain(test_arena(), GAME_HALFLIFE, seed, 6);
        unguarded += count_phantoms(map, "-nobrink");
        CHECK_EQUAL(count_phantoms(map, ""), 0);
    }
    CHECK(unguarded > 0);
}

// Large enough that the survey, the flood and the partition all fork.
TEST(threads_and_vectors_change_no_byte) {
    compile(random_terrain(test_arena(), GAME_QUAKE, 1, 20),
            (Flags){.bsp = "-threads 1 -simd off"});
    SUCCEEDS("bsp -threads 7 m -o n.bsp");
    CHECK(bytes_equal(slurp("m.bsp"), slurp("n.bsp")));
    CHECK(bytes_equal(slurp("m.prt"), slurp("n.prt")));
}
