// snags [-list] [-scatter] A.bsp [B.bsp ...]: counts the false stops in builds of one map. Every
// build gets the same slides, across the seams of all of them.
#include "tests/support/slide.h"

enum { SCATTER_COPIES = 10 };

typedef ARRAY(Bsp) Builds;

static bool all_have_footing(Builds builds, Slide slide) {
    HullTrace stop;
    for (int i = 0; i < builds.count; i++)
        if (slide_try(&builds.at[i], slide, &stop) == SLIDE_NO_FOOTING)
            return false;
    return true;
}

static void count_stops(const char *path, const Bsp *bsp, Slides slides, bool lists) {
    static const char *const names[] = {[SLIDE_PHANTOM] = "hard false stop",
                                        [SLIDE_NUDGE] = "slight false stop",
                                        [SLIDE_GRAZE] = "graze",
                                        [SLIDE_LIP] = "lip"};
    int counts[SLIDE_OUTCOMES] = {0};
    for (int i = 0; i < slides.count; i++) {
        const Slide slide = slides.at[i];
        HullTrace stop;
        const SlideOutcome outcome = slide_try(bsp, slide, &stop);
        counts[outcome]++;
        if (lists && outcome != SLIDE_CLEAN)
            printf("%s: %s in hull %d at " VEC3_FORMAT ", on " VEC3_FORMAT ", going " VEC3_FORMAT
                   ", against " VEC3_FORMAT "\n",
                   path, names[outcome], slide.hull, VEC3_PARTS(stop.end), VEC3_PARTS(slide.normal),
                   VEC3_PARTS(slide.direction), VEC3_PARTS(stop.plane.normal));
    }
    printf("%s: %d slides, %d false stops (%d hard), %d grazes, %d lips\n", path, slides.count,
           counts[SLIDE_PHANTOM] + counts[SLIDE_NUDGE], counts[SLIDE_PHANTOM], counts[SLIDE_GRAZE],
           counts[SLIDE_LIP]);
}

int main(int argc, char **argv) {
    bool lists = false, scatters = false;
    char **paths = argv + (argc > 0);
    for (; *paths && (text_equal(*paths, "-list") || text_equal(*paths, "-scatter")); paths++)
        *(text_equal(*paths, "-list") ? &lists : &scatters) = true;
    if (!*paths) {
        puts("usage: snags [-list] [-scatter] A.bsp [B.bsp ...]");
        return 1;
    }
    Arena arena = {0};
    Log log = {.program = "snags", .terminal = stdout};
    Builds builds = {0};
    Slides found = {0}, shared = {0};
    for (int i = 0; paths[i]; i++) {
        const Bsp bsp = bsp_load(&arena, &log, paths[i]);
        ARRAY_PUSH(&arena, &builds, bsp);
        slides_find(&arena, &bsp, &found);
    }
    slides_scatter(&arena, &found, scatters ? SCATTER_COPIES : 0);
    for (int i = 0; i < found.count; i++)
        if (all_have_footing(builds, found.at[i]))
            ARRAY_PUSH(&arena, &shared, found.at[i]);
    for (int i = 0; i < builds.count; i++)
        count_stops(paths[i], &builds.at[i], shared, lists);
    log_free(&log);
    arena_free(&arena);
    return 0;
}
