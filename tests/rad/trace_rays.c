// The tracer's fast paths against its plain twin, and the twin against no tree at all.
#include "common/base/hash.h"
#include "rad/trace/trace.h"
#include "tests/support/probe.h"

#include <string.h>

enum { OPAQUE, TINTED, SWITCHED, SECOND_CHANNEL, FOR_MODEL_3, CASTER_KINDS };

static Vec3 random_point(Random *random, double reach) {
    const double x = random_between(random, -reach, reach),
                 y = random_between(random, -reach, reach);
    return vec3(x, y, random_between(random, -reach, reach));
}

static Occluder *add_disc(Occluders *occluders, Vec3 centre, Vec3 normal, double radius,
                          int corners) {
    Vec3 u, v, *points = NEW(test_arena(), Vec3, corners);
    vec3_basis(normal, &u, &v);
    for (int i = 0; i < corners; i++)
        points[i] = vec3_step(vec3_step(centre, u, radius * cos_degrees(-360.0 * i / corners)), v,
                              radius * sin_degrees(-360.0 * i / corners));
    const int face = occluders->polygons.count;
    ARRAY_PUSH(test_arena(), &occluders->polygons,
               (Occluder){{points, corners}, {normal, vec3_dot(normal, centre)}, face});
    return &occluders->polygons.at[face];
}

static Occluders with_casters(void) {
    Occluders occluders = {0};
    for (int i = 0; i < CASTER_KINDS; i++)
        occluders_add_caster(test_arena(), &occluders, caster_opaque());
    occluders.casters.at[TINTED].tint = vec3f(1, 0.5f, 0.25f);
    occluders.casters.at[SWITCHED].style = 40;
    occluders.casters.at[SECOND_CHANNEL].channels = 2;
    occluders.casters.at[FOR_MODEL_3].receiver = 3;
    return occluders;
}

// Clear wherever x is from 0 to 16, 32 to 48, and so on.
static const AlphaMask *stripes(void) {
    static const uint8_t pixels[] = {CLEAR_TEXEL, 0};
    static const AlphaMask mask = {{{1.0f / 16}}, 2, 1, pixels, NULL, true};
    return &mask;
}

static Occluders clutter(int count, bool varied) {
    Occluders occluders = with_casters();
    Random random = {7};
    for (int i = 0; i < count; i++) {
        Vec3 normal = vec3_unit(random_point(&random, 1));
        if (i % 2) {
            normal = vec3(0, 0, 0);
            normal.v[i % 3] = i % 4 == 1 ? 1 : -1;
        }
        const Vec3 centre = random_point(&random, 600);
        Occluder *disc = add_disc(&occluders, centre, normal, 20 + i % 60, 3 + i % 17);
        disc->one_sided = i % 5 == 0;
        if (varied) {
            disc->sky = i % 7 == 0;
            disc->caster = disc->sky || i % 3 ? OPAQUE : i / 3 % CASTER_KINDS;
            disc->alpha_mask = i % 11 == 0 ? stripes() : NULL;
        }
    }
    add_disc(&occluders, vec3(0, 0, 300), vec3(0, 0, -1), 900, 4)->sky = true;
    return occluders;
}

static const Tracer *build(const Occluders *occluders, Simd simd, int threads) {
    Worker *worker = pool_start(test_arena(), threads);
    const Tracer *tracer = tracer_build(test_arena(), worker, &(Log){0}, simd, occluders);
    pool_stop(worker);
    return tracer;
}

static Ray *random_rays(int count) {
    Random random = {11};
    Ray *rays = NEW(test_arena(), Ray, count);
    for (int i = 0; i < count; i++) {
        rays[i].origin = vec3_narrow(random_point(&random, 500));
        rays[i].direction = vec3_narrow(random_point(&random, 1));
        if (i % 4 == 0)
            rays[i].direction.v[i % 3] = 0;
        rays[i].direction = vec3f_unit(rays[i].direction);
        rays[i].reach = i % 5 ? 4000 : 150;
    }
    return rays;
}

// With every polygon grown by `margin`.
static double closest_by_trying_all(const Occluders *occluders, Ray ray, double margin) {
    const Vec3 origin = vec3_widen(ray.origin), direction = vec3_widen(ray.direction);
    double best = ray.reach;
    for (int i = 0; i < occluders->polygons.count; i++) {
        const Occluder *occluder = &occluders->polygons.at[i];
        const double height = plane_distance(occluder->plane, origin);
        const double distance = -height / vec3_dot(occluder->plane.normal, direction);
        bool inside = distance > 0 && distance < best && (height > 0 || !occluder->one_sided);
        const Winding winding = occluder->winding;
        for (int j = 0; j < winding.count && inside; j++) {
            const Vec3 edge = vec3_sub(winding.points[(j + 1) % winding.count], winding.points[j]);
            inside = vec3_dot(vec3_unit(vec3_cross(edge, occluder->plane.normal)),
                              vec3_sub(vec3_step(origin, direction, distance), winding.points[j])) >
                     -margin;
        }
        best = inside ? distance : best;
    }
    return best;
}

TEST(closest_hits_are_those_of_trying_every_polygon) {
    enum { COUNT = 600 };
    const Occluders occluders = clutter(700, false);
    const Ray *rays = random_rays(COUNT);
    const Tracer *tracer = build(&occluders, simd_best(), 2);
    int met = 0;
    for (int i = 0; i < COUNT; i++) {
        const RayHit hit = trace_closest(tracer, ANY_RAY, rays[i]);
        CHECK(hit.distance <= closest_by_trying_all(&occluders, rays[i], 0) + 0.05);
        CHECK(hit.distance >= closest_by_trying_all(&occluders, rays[i], 0.1) - 0.05);
        if (hit.caster == NO_CASTER)
            continue;
        met++;
        const Plane plane = occluders.polygons.at[hit.face].plane;
        const Vec3f point = vec3f_step(rays[i].origin, rays[i].direction, hit.distance);
        CHECK_NEAR(plane_distance(plane, vec3_widen(point)), 0, 0.01);
        CHECK(hit.behind == (plane_distance(plane, vec3_widen(rays[i].origin)) < 0));
    }
    CHECK(met > COUNT / 3 && met < COUNT);
}

TEST(closest_hits_are_the_same_at_any_threads_and_instruction_set) {
    enum { COUNT = 3000 };
    const Occluders occluders = clutter(1500, true);
    const Ray *rays = random_rays(COUNT);
    const RayFilter filter = {1, 3, false};
    const Tracer *best = build(&occluders, simd_best(), 3),
                 *slow = build(&occluders, SIMD_PLAIN, 1);
    for (int i = 0; i < COUNT; i++) {
        const RayHit a = trace_closest(best, filter, rays[i]),
                     b = trace_closest(slow, filter, rays[i]);
        CHECK(a.distance == b.distance && a.face == b.face && a.sky == b.sky &&
              a.caster != SECOND_CHANNEL);
    }
}

TEST(pencils_equal_the_twin_at_any_instruction_set) {
    enum { PENCILS = 99 };
    const Occluders occluders = clutter(1500, true);
    const Tracer *fast = build(&occluders, simd_best(), 1),
                 *slow = build(&occluders, SIMD_PLAIN, 1);
    const Tracer *const tracers[] = {fast, slow, tracer_plain(test_arena(), fast)};
    const Ray *rays = random_rays(PENCILS + PENCIL_RAYS);
    int met = 0;
    for (int p = 0; p < PENCILS; p++) {
        Pencil pencil = {.origin = rays[p].origin, .reach = rays[p].reach};
        for (; pencil.count < p % (PENCIL_RAYS + 1); pencil.count++) {
            const Vec3f way = rays[p + pencil.count].direction;
            pencil.x[pencil.count] = way.x;
            pencil.y[pencil.count] = way.y;
            pencil.z[pencil.count] = way.z;
        }
        RayHit hits[COUNT_OF(tracers)][PENCIL_RAYS];
        for (int i = 0; i < COUNT_OF(tracers); i++)
            trace_pencil(tracers[i], (RayFilter){1, 3, false}, &pencil, hits[i]);
        for (int i = 0; i < pencil.count; i++) {
            const RayHit hit = hits[0][i], twin = hits[2][i];
            CHECK(hit.distance == hits[1][i].distance && hit.face == hits[1][i].face);
            CHECK(hit.face == twin.face && hit.sky == twin.sky && hit.behind == twin.behind);
            CHECK_NEAR(hit.distance, twin.distance, 0.01);
            met += hit.face >= 0;
        }
    }
    CHECK(met > 1000);
}

enum { TILES = 18 };

// Side by side on a plane that is level for an even seed.
static void lay_tiles(Tile *tiles, Random *random, int seed) {
    const Vec3 corner = random_point(random, 400);
    Vec3 u, v;
    vec3_basis(seed % 2 ? vec3_unit(random_point(random, 1)) : vec3(0, 0, 1), &u, &v);
    for (int t = 0; t < TILES; t++) {
        tiles[t].count = t % 3 ? TILE_POINTS : 1 + random_below(random, TILE_POINTS);
        for (int i = 0; i < tiles[t].count; i++) {
            const int column = t % 4 * 8 + i % 8, row = t / 4 * 8 + i / 8;
            const Vec3f point =
                vec3_narrow(vec3_step(vec3_step(corner, u, 6 * column), v, 6 * row));
            tiles[t].x[i] = point.x;
            tiles[t].y[i] = point.y;
            tiles[t].z[i] = point.z;
        }
        tile_close(&tiles[t]);
    }
}

typedef struct {
    int points, lit, partial, differing;
} Census;

static void compare_bundles(const Tracer *tracer, const Tile *tiles, int seed, Vec3f light,
                            Census *census) {
    const Tracer *twins[2] = {tracer, tracer_plain(test_arena(), tracer)};
    uint64_t lit[2][TILES];
    TileTransmission *transmissions = NEW(test_arena(), TileTransmission, 2 * TILES);
    for (int i = 0; i < 2; i++) {
        for (int t = 0; t < TILES; t++)
            lit[i][t] = tile_mask(&tiles[t]) & ~(UINT64_C(1) << t);
        const Vec3f up = vec3f_unit(vec3f(light.x, seed % 2 ? 0 : light.y, 400));
        // As one packet, as two, or tile by tile.
        const int size = (int[]){TILES, TILES / 2, 1}[seed / 3 % 3];
        RayPacket packets[TILES];
        for (int t = 0; t < TILES; t += size)
            packets[t / size] = (RayPacket){tiles + t,
                                            size,
                                            {1 + seed % 3, seed % 4, false},
                                            lit[i] + t,
                                            seed % 5 ? transmissions + i * TILES + t : NULL,
                                            seed % 3 ? light : up};
        (seed % 3 ? trace_to_points : trace_to_sky)(twins[i], packets, TILES / size);
    }
    for (int t = 0; t < TILES; t++) {
        CHECK(!(lit[0][t] >> t & 1));
        census->points += tiles[t].count;
        census->lit += count_bits(lit[0][t]);
        census->partial += count_bits(transmissions[t].partial);
        census->differing +=
            count_bits((lit[0][t] ^ lit[1][t]) |
                       (transmissions[t].partial ^ transmissions[TILES + t].partial));
    }
}

TEST(shafts_equal_the_twin) {
    const Occluders occluders = clutter(500, true);
    const Tracer *tracer = build(&occluders, simd_best(), 1);
    Random random = {3};
    Census census = {0};
    for (int seed = 0; seed < 150; seed++) {
        Tile tiles[TILES];
        lay_tiles(tiles, &random, seed);
        Vec3f light = vec3_narrow(random_point(&random, 500));
        if (seed % 4 == 1) // over the tiles, where the shaft narrows from both sides
            light = vec3f_add(tile_point(&tiles[5], 0), vec3f(0, 0, 150));
        compare_bundles(tracer, tiles, seed, light, &census);
    }
    CHECK(census.lit > census.points / 5 && census.lit < census.points * 4 / 5);
    CHECK(census.partial > 1000);
    CHECK(census.differing <= 3); // rays along an edge, where the two round differently
}

// Directions within some degrees of one.
static void scatter_ways(Tile *ways, Random *random, Vec3f way, int count) {
    ways->count = 0;
    for (int i = 0; i < count; i++)
        tile_add(ways, vec3f_unit(vec3f_add(way, vec3_narrow(random_point(random, 0.2)))));
    tile_close(ways);
}

TEST(fans_equal_the_twin) {
    const Occluders occluders = clutter(1500, true);
    const Tracer *tracer = build(&occluders, simd_best(), 1);
    Random random = {5};
    int met = 0, differing = 0;
    for (int seed = 0; seed < 24; seed++) {
        Tile tiles[TILES], ways[FAN_SWEEPS];
        lay_tiles(tiles, &random, seed);
        Fan fan = {.count = FAN_SWEEPS - 2 * seed, .reach = 200, .filter = {1, 0, seed % 3 == 0}};
        for (int k = 0; k < fan.count; k++) {
            const Tile *from = &tiles[k / 4 % 2];
            const Vec3f way = vec3f_unit(vec3_narrow(random_point(&random, 1)));
            scatter_ways(&ways[k], &random, way, from->count);
            fan.sweeps[k] = (Sweep){from, k % 3 ? NULL : &ways[k], way};
        }
        float fast[FAN_SWEEPS][TILE_POINTS], plain[FAN_SWEEPS][TILE_POINTS];
        trace_fan(tracer, &fan, fast);
        trace_fan(tracer_plain(test_arena(), tracer), &fan, plain);
        for (int k = 0; k < fan.count; k++)
            for (int i = 0; i < fan.sweeps[k].from->count; i++) {
                met += fast[k][i] < 200;
                differing += fabsf(fast[k][i] - plain[k][i]) > 0.05f;
            }
    }
    CHECK(met > 2000 && differing <= 1);
}

static bool passes(const Tracer *tracer, RayFilter filter, float x, float z, Transmission *passed) {
    return trace_clear(tracer, filter, vec3f(x, 0, 0), vec3f(x, 0, z), passed);
}

TEST(casters_filter_tint_and_switch) {
    Occluders occluders = with_casters();
    for (int kind = 0; kind < CASTER_KINDS; kind++)
        for (int z = 50; z <= 60; z += 10)
            add_disc(&occluders, vec3(200 * kind, 0, z), vec3(0, 0, 1), 50, 6)->caster = kind;
    add_disc(&occluders, vec3(-320, 0, 50), vec3(0, 0, 1), 50, 6)->alpha_mask = stripes();
    const Tracer *tracer = build(&occluders, simd_best(), 1);
    Transmission passed;
    CHECK(!passes(tracer, ANY_RAY, 200 * OPAQUE, 100, &passed));
    CHECK(passes(tracer, ANY_RAY, 200 * OPAQUE, 50, &passed)); // an end on a polygon
    CHECK(passes(tracer, ANY_RAY, 200 * TINTED, 100, &passed));
    CHECK(vec3f_equal(passed.tint, vec3f(1, 0.5f, 0.25f)) && !passed.style); // once, not twice
    CHECK(!passes(tracer, ANY_RAY, 200 * TINTED, 100, NULL));
    CHECK(passes(tracer, (RayFilter){1, 0, true}, 200 * TINTED, 100, NULL));
    CHECK(passes(tracer, ANY_RAY, 200 * SWITCHED, 100, &passed));
    CHECK(passed.style == 40 && !passed.several_styles && passed.tint.z == 1);
    CHECK(passes(tracer, (RayFilter){1, 0, false}, 200 * SECOND_CHANNEL, 100, NULL));
    CHECK(!passes(tracer, (RayFilter){3, 0, false}, 200 * SECOND_CHANNEL, 100, NULL));
    CHECK(passes(tracer, (RayFilter){1, 2, false}, 200 * FOR_MODEL_3, 100, NULL));
    CHECK(!passes(tracer, (RayFilter){1, 3, false}, 200 * FOR_MODEL_3, 100, NULL));
    CHECK(passes(tracer, ANY_RAY, -320 + 8, 100, NULL));
    CHECK(!passes(tracer, ANY_RAY, -320 - 8, 100, NULL));
}

static void add_square(Occluders *occluders, int column, int row, int caster) {
    const double x = 32 * column, y = 32 * row;
    const Vec3 corners[] = {vec3(x, y, 50), vec3(x, y + 16, 50), vec3(x, y + 32, 50),
                            vec3(x + 32, y + 32, 50), vec3(x + 32, y, 50)};
    ARRAY_PUSH(
        test_arena(), &occluders->polygons,
        (Occluder){{COPY(test_arena(), Vec3, corners, 5), 5}, {vec3(0, 0, 1), 50}, -1, caster});
}

TEST(merging_joins_only_what_casts_one_convex_shadow) {
    const char *const rows[] = {"0000", "0000", "00..", "1100", "0.00"}; // casters
    Occluders occluders = with_casters();
    for (int row = 0; row < COUNT_OF(rows); row++)
        for (int column = 0; column < 4; column++)
            if (rows[row][column] != '.')
                add_square(&occluders, column, row, rows[row][column] - '0');
    Worker *worker = pool_start(test_arena(), 2);
    occluders_merge(test_arena(), worker, &occluders);
    int left = 0;
    for (int i = 0; i < occluders.polygons.count; i++)
        left += occluders.polygons.at[i].winding.count > 0;
    CHECK_EQUAL(left, 5);
    const Tracer *tracer = build(&occluders, simd_best(), 1);
    pool_stop(worker);
    for (int row = 0; row < COUNT_OF(rows); row++)
        for (int column = 0; column < 4; column++) {
            const Vec3f from = vec3f((float)(32 * column + 30), (float)(32 * row + 30), 0);
            CHECK_EQUAL(trace_closest(tracer, ANY_RAY, (Ray){from, vec3f(0, 0, 1), 99}).caster,
                        rows[row][column] == '.' ? NO_CASTER : rows[row][column] - '0');
        }
}

TEST(empty_and_piled_up_scenes_trace) {
    Occluders occluders = with_casters();
    CHECK(passes(build(&occluders, simd_best(), 1), ANY_RAY, 0, 100, NULL));
    for (int i = 0; i < 3000; i++) {
        add_disc(&occluders, vec3(0, 0, 50), vec3(0, 0, 1), i % 2 ? 50 : 0, 4);
        if (i == 1 || i == 2999)
            CHECK(!passes(build(&occluders, simd_best(), 2), ANY_RAY, 0, 100, NULL));
    }
}

TEST(each_of_many_tinted_casters_counts_once) {
    Occluders occluders = {0};
    for (int i = 0; i < 50; i++) {
        Caster glass = caster_opaque();
        glass.tint = vec3f(1, 0.5f, 1);
        const int caster = occluders_add_caster(test_arena(), &occluders, glass);
        for (int side = 1; side <= 2; side++)
            add_disc(&occluders, vec3(0, 0, 4 * i + side), vec3(0, 0, 1), 50, 4)->caster = caster;
    }
    Transmission passed;
    CHECK(passes(build(&occluders, simd_best(), 1), ANY_RAY, 0, 300, &passed));
    CHECK_EQUAL(passed.tint.y, 0x1p-50);
}

TEST(a_polygon_too_far_away_to_trace_is_reported) {
    Occluders occluders = with_casters();
    add_disc(&occluders, vec3(0, 0, 2e7), vec3(0, 0, 1), 50, 4);
    Log log = {0};
    Worker *worker = pool_start(test_arena(), 1);
    tracer_build(test_arena(), worker, &log, simd_best(), &occluders);
    pool_stop(worker);
    CHECK_EQUAL(log.problems.count, 1);
    CHECK_HOLDS(log.problems.at[0].text, "cast no shadow");
    log_free(&log);
}
