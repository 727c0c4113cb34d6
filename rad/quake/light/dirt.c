// Dirt: how closely walls crowd round a sample, by the mean length of rays over its hemisphere.
#include "rad/quake/light/lighting.h"

#include "common/base/hash.h"

// The fan of ericw-tools, whose bands maps are tuned to.
enum { AZIMUTHS = 16, RINGS = 3, DIRT_RAYS = AZIMUTHS * RINGS };

typedef struct {
    Vec3f axes[3];
} Frame;

static Frame frame_about(Vec3f normal) {
    Vec3 u, v;
    vec3_basis(vec3_widen(normal), &u, &v);
    return (Frame){{vec3_narrow(u), vec3_narrow(v), normal}};
}

static Vec3f frame_direction(const Frame *frame, Vec3f local) {
    return vec3f_step(vec3f_step(vec3f_scale(frame->axes[0], local.x), frame->axes[1], local.y),
                      frame->axes[2], local.z);
}

// Seeded by the place, so that faces agree on the samples that they share. The odd offset keeps
// samples, which mostly lie on whole and half units, from where rounding would change the seed.
static Frame turned_at_random(Frame frame, Vec3f point) {
    uint64_t seed = 0;
    for (int axis = 0; axis < 3; axis++)
        seed = hash_join(seed,
                         (uint64_t)(int64_t)clamp_double(floor(point.v[axis] + 0.37), -1e9, 1e9));
    const double turn = random_between(&(Random){seed}, 0, 360.0 / AZIMUTHS);
    return (Frame){{frame_direction(&frame, vec3_narrow(vec3_of_angles(turn, 0))),
                    frame_direction(&frame, vec3_narrow(vec3_of_angles(turn + 90, 0))),
                    frame.axes[2]}};
}

static RayFilter dirt_filter(const Canvas *canvas) {
    return (RayFilter){canvas->look->channels, canvas->model, true};
}

// On a flat face each direction is one sweep of the whole tile.
static void sum_sweeps(const Lighting *lighting, const Canvas *canvas, int tile, float *sums) {
    const Frame frame = frame_about(vec3_narrow(canvas->plane.normal));
    for (int ray = 0; ray < DIRT_RAYS; ray++) {
        float distances[TILE_POINTS];
        trace_sweep(lighting->tracer, dirt_filter(canvas), &canvas->tiles[tile],
                    frame_direction(&frame, lighting->dirt_fan[ray]),
                    (float)lighting->settings.world.dirt_depth, distances);
        for (int i = 0; i < TILE_POINTS; i++)
            sums[i] += distances[i];
    }
}

static void sum_rays(const Lighting *lighting, const Canvas *canvas, int tile, float *sums) {
    const WorldSettings *world = &lighting->settings.world;
    const int count = canvas->tiles[tile].count * DIRT_RAYS;
    const ArenaMark mark = arena_mark(canvas->arena);
    Ray *rays = NEW_RAW(canvas->arena, Ray, count);
    RayHit *hits = NEW_RAW(canvas->arena, RayHit, count);
    for (int i = 0; i < canvas->tiles[tile].count; i++) {
        const Vec3f point = tile_point(&canvas->tiles[tile], i);
        Frame frame = frame_about(canvas_normal(canvas, tile * TILE_POINTS + i));
        if (world->dirt_mode)
            frame = turned_at_random(frame, point);
        for (int ray = 0; ray < DIRT_RAYS; ray++)
            rays[i * DIRT_RAYS + ray] = (Ray){
                point, frame_direction(&frame, lighting->dirt_fan[ray]), (float)world->dirt_depth};
    }
    trace_closest(lighting->tracer, dirt_filter(canvas), rays, count, hits);
    for (int i = 0; i < count; i++)
        sums[i / DIRT_RAYS] += hits[i].sky ? rays[i].reach : hits[i].distance;
    arena_release(canvas->arena, mark);
}

float dirt_cleanness(const WorldSettings *world, DirtRule rule, float occlusion, float distance) {
    if (occlusion <= 0)
        return 1;
    const double gain = rule.gain != 0 ? rule.gain : world->dirt_gain;
    const double scale = rule.scale != 0 ? rule.scale : world->dirt_scale;
    const double raised = gain == 1 ? occlusion : min_double(pow_portable(occlusion, gain), 1);
    float dirt = (float)min_double(raised * scale, 1);
    if (rule.on_radius != rule.off_radius)
        dirt *=
            clamp_float((distance - rule.off_radius) / (rule.on_radius - rule.off_radius), 0, 1);
    return 1 - dirt;
}

void dirt_measure(const Lighting *lighting, Canvas *canvas) {
    if (!lighting->dirt_fan || canvas->look->shuns_dirt)
        return;
    const WorldSettings *world = &lighting->settings.world;
    canvas->occlusion = NEW(canvas->arena, float, canvas_size(canvas));
    canvas->cleanness = NEW(canvas->arena, float, canvas_size(canvas));
    for (int tile = 0; tile < canvas->tile_count; tile++) {
        float sums[TILE_POINTS] = {0};
        if (canvas->is_flat && !world->dirt_mode)
            sum_sweeps(lighting, canvas, tile, sums);
        else
            sum_rays(lighting, canvas, tile, sums);
        for (int i = 0, slot = tile * TILE_POINTS; i < canvas->tiles[tile].count; i++, slot++) {
            canvas->occlusion[slot] = 1 - sums[i] / (float)(DIRT_RAYS * world->dirt_depth);
            canvas->cleanness[slot] =
                dirt_cleanness(world, (DirtRule){true}, canvas->occlusion[slot], 0);
        }
    }
}

void dirt_prepare(Lighting *lighting) {
    const WorldSettings *world = &lighting->settings.world;
    const Sources *sources = &lighting->sources;
    bool used = world->dirt > 0 || world->minlight_dirt > 0;
    for (int i = 0; i < sources->lamps.count; i++)
        used |= sources->lamps.at[i].shine.dirt.applies;
    for (int i = 0; i < sources->suns.count; i++)
        used |= sources->suns.at[i].shine.dirt.applies;
    if (!used || lighting->settings.bans_dirt)
        return;
    Vec3f *fan = NEW_RAW(lighting->scene->run->arena, Vec3f, DIRT_RAYS);
    for (int i = 0; i < DIRT_RAYS; i++) {
        const int azimuth = i / RINGS, ring = i % RINGS;
        const double tilt = world->dirt_angle * (ring + 0.5) / RINGS;
        fan[i] = vec3_narrow(vec3_of_angles(360.0 * azimuth / AZIMUTHS, 90 - tilt));
    }
    lighting->dirt_fan = fan;
}
