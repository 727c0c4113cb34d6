// The occluders made from a tree's contents, against the contents themselves.
#include "common/base/hash.h"
#include "rad/trace/trace.h"
#include "tests/support/probe.h"

// With faceless walls, sky, water, a see-through brush, and detail at odd angles.
static Bsp tangled_room(void) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white null white white white sky");
    map_box(map, box_of(-112, 40, 0, 0, 112, 50), "!water");
    map_box(map, box_of(50, 50, 20, 90, 90, 60), "skip white");
    for (int i = 0; i < 5; i++) {
        map_entity(map, "func_detail", "zhlt_detaillevel=1");
        Plane sides[6];
        for (int j = 0; j < 6; j++) {
            sides[j].normal = vec3_of_angles(17 * i + 90 * j, j < 4 ? 9 * i : j == 4 ? 80 : -75);
            sides[j].dist = vec3_dot(sides[j].normal, vec3(25 * i - 40, -20, 30 * i + 10)) + 22;
        }
        map_brush(map, sides, 6, i % 2 ? "null" : "white");
    }
    return compile(map, (Flags){0}).bsp;
}

static int contents_along(const Bsp *bsp, Ray ray, float distance) {
    return bsp_contents_at(bsp, 0, 0, vec3_widen(vec3f_step(ray.origin, ray.direction, distance)));
}

TEST(rays_stop_where_contents_change_and_name_the_face) {
    const Bsp bsp = tangled_room();
    Worker *worker = pool_start(test_arena(), 2);
    Occluders occluders = {0};
    occluders_add_boundary(test_arena(), worker, &occluders, &bsp,
                           occluders_add_caster(test_arena(), &occluders, caster_opaque()));
    const Tracer *tracer = tracer_build(test_arena(), worker, &(Log){0}, simd_best(), &occluders);
    pool_stop(worker);

    Random random = {1};
    int faceless = 0, grazing = 0;
    for (int i = 0; i < 3000; i++) {
        Ray ray = {.reach = 1000};
        for (int axis = 0; axis < 3; axis++)
            ray.origin.v[axis] = (float)random_between(&random, -90, 90) + (axis == 2 ? 96.0f : 0);
        // Every other ray is aimed at a vertex, where a crack would be.
        const Vec3f aim = bsp.vertices.at[random_below(&random, bsp.vertices.count)];
        ray.direction = vec3f_unit(i % 2 ? vec3f_sub(aim, ray.origin)
                                         : vec3_narrow(vec3_of_angles(i * 7.3, i * 3.1)));
        const int start = contents_along(&bsp, ray, 0);
        if (contents_are_opaque(start))
            continue;
        const RayHit hit = trace_closest(tracer, ANY_RAY, ray);
        CHECK(hit.caster != NO_CASTER);
        for (int step = 0; step < (int)hit.distance; step += 2)
            CHECK_EQUAL(contents_along(&bsp, ray, (float)step), start);
        if (i % 2)
            continue;
        const int beyond = contents_along(&bsp, ray, hit.distance + 0.01f);
        const BspFace *face = hit.face < 0 ? NULL : &bsp.faces.at[hit.face];
        const Vec3 point = vec3_widen(vec3f_step(ray.origin, ray.direction, hit.distance));
        faceless += !face;
        grazing += beyond == start || hit.sky != (beyond == CONTENTS_SKY) ||
                   (face && face != face_at(&bsp, point, bsp_face_plane(&bsp, face).normal));
    }
    CHECK(faceless > 100 && faceless < 700);
    CHECK(grazing <= 8); // rays that meet a polygon in its overlap
}
