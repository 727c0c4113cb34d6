// The rays that patches cast.
#include "rad/bounce/spread.h"
#include "tests/support/probe.h"

typedef struct {
    Vec3 sum;
    int count, in_window;
} Tally;

#define NORMAL vec3f(0.6f, 0, 0.8f)

static void tally_rays(const Turns *turns, float x, float power, int had, int total, Tally *tally) {
    RaySpread spread = spread_rays(vec3f(x, 0, 0), NORMAL, power, had, total);
    for (Pencil pencil; aim_pencil(turns, &spread, &pencil);)
        for (int i = 0; i < pencil.count; i++) {
            const Vec3f way = pencil_ray(&pencil, i).direction;
            CHECK(fabsf(vec3f_length(way) - 1) < 1e-5f && vec3f_dot(way, NORMAL) > 0);
            tally->sum = vec3_add(tally->sum, vec3_widen(way));
            tally->in_window += way.y > 0 && vec3f_dot(way, NORMAL) > 0.9f;
            tally->count++;
        }
}

TEST(more_rays_fill_the_gaps_between_the_first) {
    const Turns *turns = turns_new(test_arena());
    for (int total = 16; total <= 512; total *= 2) {
        Tally whole = {0}, parts = {0};
        tally_rays(turns, 1, 1, 0, total, &whole);
        tally_rays(turns, 1, 1, 0, 8, &parts);
        tally_rays(turns, 1, 1, 8, total, &parts);
        CHECK(whole.count == total && parts.count == total);
        CHECK_NEAR(vec3_distance(whole.sum, parts.sum), 0, 1e-4);
    }
}

// The window holds 9.5% of the rays. Random ones would miss that by 4.7 of 256.
TEST(rays_are_spread_evenly_by_the_cosine) {
    const Turns *turns = turns_new(test_arena());
    for (int x = 0; x < 20; x++) {
        Tally plain = {0}, faded = {0};
        tally_rays(turns, (float)x, 1, 0, 256, &plain);
        tally_rays(turns, (float)x, 3, 0, 256, &faded);
        CHECK_NEAR(plain.in_window, 0.095 * 256, 2.5);
        CHECK_NEAR(vec3_distance(plain.sum, vec3_scale(vec3_widen(NORMAL), 256 * 2.0 / 3)), 0, 1.5);
        CHECK_NEAR(vec3_distance(faded.sum, vec3_scale(vec3_widen(NORMAL), 256 * 4.0 / 5)), 0, 1.5);
    }
}
