// Dirt: how closely walls crowd round a sample, by the mean length of rays over its hemisphere.
#include "rad/lights.h"

// The fan of ericw-tools, whose bands maps are tuned to.
enum { AZIMUTHS = 16, RINGS = 3, DIRT_RAYS = AZIMUTHS * RINGS };

typedef struct {
    Vec3f axes[3];
} DirtFrame;

static DirtFrame frame_about(Vec3f normal) {
    Vec3 u, v;
    vec3_basis(vec3_widen(normal), &u, &v);
    return (DirtFrame){{vec3_narrow(u), vec3_narrow(v), normal}};
}

static Vec3f frame_direction(const DirtFrame *frame, Vec3f local) {
    return vec3f_step(vec3f_step(vec3f_scale(frame->axes[0], local.x), frame->axes[1], local.y),
                      frame->axes[2], local.z);
}

// Seeded by the place, so that faces agree on the samples that they share. The odd offset keeps
// samples, which mostly lie on whole and half units, from where rounding would change the seed.
static DirtFrame turned_at_random(DirtFrame frame, Vec3f point) {
    uint64_t seed = 0;
    for (int axis = 0; axis < 3; axis++)
        seed = hash_join(seed,
                         (uint64_t)(int64_t)clamp_double(floor(point.v[axis] + 0.37), -1e9, 1e9));
    const double turn = random_between(&(Random){seed}, 0, 360.0 / AZIMUTHS);
    return (DirtFrame){{frame_direction(&frame, vec3_narrow(vec3_of_angles(turn, 0))),
                        frame_direction(&frame, vec3_narrow(vec3_of_angles(turn + 90, 0))),
                        frame.axes[2]}};
}

static RayFilter dirt_filter(const Samples *samples) {
    return (RayFilter){samples->material->channels, samples->model, true};
}

// On a flat face each direction is one sweep of the whole tile.
static void sum_sweeps(const Scene *scene, const Samples *samples, int tile, float *sums) {
    const DirtFrame frame = frame_about(samples->normal);
    for (int ray = 0; ray < DIRT_RAYS; ray++) {
        float distances[TILE_POINTS];
        trace_sweep(scene->tracer, dirt_filter(samples), &samples->tiles[tile],
                    frame_direction(&frame, scene->dirt_rays[ray]),
                    (float)scene->options.dirt_depth, distances);
        for (int i = 0; i < TILE_POINTS; i++)
            sums[i] += distances[i];
    }
}

static void sum_rays(const Scene *scene, const Samples *samples, int tile, float *sums) {
    const RadOptions *options = &scene->options;
    const int count = samples->tiles[tile].count * DIRT_RAYS;
    const ArenaMark mark = arena_mark(samples->arena);
    Ray *rays = NEW_RAW(samples->arena, Ray, count);
    RayHit *hits = NEW_RAW(samples->arena, RayHit, count);
    for (int i = 0; i < samples->tiles[tile].count; i++) {
        const Vec3f point = tile_point(&samples->tiles[tile], i);
        DirtFrame frame = frame_about(sample_normal(samples, tile * TILE_POINTS + i));
        if (options->dirt_mode)
            frame = turned_at_random(frame, point);
        for (int ray = 0; ray < DIRT_RAYS; ray++)
            rays[i * DIRT_RAYS + ray] = (Ray){point, frame_direction(&frame, scene->dirt_rays[ray]),
                                              (float)options->dirt_depth};
    }
    trace_closest(scene->tracer, dirt_filter(samples), rays, count, hits);
    for (int i = 0; i < count; i++)
        sums[i / DIRT_RAYS] += hits[i].sky ? rays[i].reach : hits[i].distance;
    arena_release(samples->arena, mark);
}

float dirt_cleanness(const RadOptions *options, DirtRule rule, float occlusion, float distance) {
    if (occlusion <= 0)
        return 1;
    const double gain = rule.gain != 0 ? rule.gain : options->dirt_gain;
    const double scale = rule.scale != 0 ? rule.scale : options->dirt_scale;
    const double raised = gain == 1 ? occlusion : min_double(pow_portable(occlusion, gain), 1);
    float dirt = (float)min_double(raised * scale, 1);
    if (rule.on_radius != rule.off_radius)
        dirt *=
            clamp_float((distance - rule.off_radius) / (rule.on_radius - rule.off_radius), 0, 1);
    return 1 - dirt;
}

static void measure(const Scene *scene, Samples *samples) {
    const RadOptions *options = &scene->options;
    for (int tile = 0; tile < samples->tile_count; tile++) {
        float sums[TILE_POINTS] = {0};
        if (samples->is_flat && !options->dirt_mode)
            sum_sweeps(scene, samples, tile, sums);
        else
            sum_rays(scene, samples, tile, sums);
        for (int i = 0, slot = tile * TILE_POINTS; i < samples->tiles[tile].count; i++, slot++) {
            samples->occlusion[slot] = 1 - sums[i] / (float)(DIRT_RAYS * options->dirt_depth);
            samples->cleanness[slot] =
                dirt_cleanness(options, (DirtRule){true}, samples->occlusion[slot], 0);
        }
    }
}

static void make_room(Samples *samples) {
    samples->occlusion = NEW(samples->arena, float, samples_size(samples));
    samples->cleanness = NEW(samples->arena, float, samples_size(samples));
}

void dirt_measure(const Scene *scene, Samples *diffuse, Samples *samples) {
    if (!scene->dirt_rays || samples->material->shuns_dirt)
        return;
    make_room(diffuse);
    measure(scene, diffuse);
    if (diffuse == samples)
        return;
    make_room(samples);
    samples_add_resampled(diffuse, diffuse->occlusion, samples, samples->occlusion);
    samples_add_resampled(diffuse, diffuse->cleanness, samples, samples->cleanness);
}

void dirt_prepare(Scene *scene, const Lights *lights) {
    const RadOptions *options = &scene->options;
    const LightArray *all = &lights->by_sample.lights;
    bool used = options->dirt > 0 || options->minlight_dirt > 0;
    // An emitter takes the dirt that there is, but asks for none.
    for (int i = 0; i < all->count; i++)
        used |= all->at[i].dirt.applies && all->at[i].kind != LIGHT_EMITTER;
    if (!used || options->bans_dirt)
        return;
    Vec3f *rays = NEW_RAW(scene->run->arena, Vec3f, DIRT_RAYS);
    for (int i = 0; i < DIRT_RAYS; i++) {
        const int azimuth = i / RINGS, ring = i % RINGS;
        const double tilt = options->dirt_angle * (ring + 0.5) / RINGS;
        rays[i] = vec3_narrow(vec3_of_angles(360.0 * azimuth / AZIMUTHS, 90 - tilt));
    }
    scene->dirt_rays = rays;
}
