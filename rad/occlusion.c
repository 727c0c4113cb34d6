// How closely walls crowd round a sample, by a fan of short rays over its hemisphere. Dirt goes by
// their mean length, and ambient occlusion by the share of them that meet anything.
#include "rad/lights.h"

// The fan of dirt is that of ericw-tools, whose bands maps are tuned to.
enum { AZIMUTHS = 16, RINGS = 3, DIRT_RAYS = AZIMUTHS * RINGS };

struct RayFan {
    const Vec3f *rays; // about the z axis
    int count;
    float reach;
    bool by_length; // a ray that is stopped counts as far as it got, and otherwise not at all
    bool is_turned; // at random for each sample
};

typedef struct {
    Vec3f axes[3];
} FanFrame;

static FanFrame frame_about(Vec3f normal) {
    Vec3 u, v;
    vec3_basis(vec3_widen(normal), &u, &v);
    return (FanFrame){{vec3_narrow(u), vec3_narrow(v), normal}};
}

static Vec3f frame_direction(const FanFrame *frame, Vec3f local) {
    return vec3f_step(vec3f_step(vec3f_scale(frame->axes[0], local.x), frame->axes[1], local.y),
                      frame->axes[2], local.z);
}

// Seeded by the place, so that faces agree on the samples that they share. The odd offset keeps
// samples, which mostly lie on whole and half units, from where rounding would change the seed.
static FanFrame turned_at_random(FanFrame frame, Vec3f point) {
    uint64_t seed = 0;
    for (int axis = 0; axis < 3; axis++)
        seed = hash_join(seed,
                         (uint64_t)(int64_t)clamp_double(floor(point.v[axis] + 0.37), -1e9, 1e9));
    const double turn = random_between(&(Random){seed}, 0, 360.0 / AZIMUTHS);
    return (FanFrame){{frame_direction(&frame, vec3_narrow(vec3_of_angles(turn, 0))),
                       frame_direction(&frame, vec3_narrow(vec3_of_angles(turn + 90, 0))),
                       frame.axes[2]}};
}

static RayFilter fan_filter(const Samples *samples) {
    return (RayFilter){samples->material->channels, samples->model, true};
}

static float length_counted(const RayFan *fan, float distance) {
    return fan->by_length || distance >= fan->reach ? distance : 0;
}

// On a flat face each direction is one sweep of the whole tile.
static void sum_sweeps(const Scene *scene, const RayFan *fan, const Samples *samples, int tile,
                       float *sums) {
    const FanFrame frame = frame_about(samples->normal);
    for (int ray = 0; ray < fan->count; ray++) {
        float distances[TILE_POINTS];
        trace_sweep(scene->tracer, fan_filter(samples), &samples->tiles[tile],
                    frame_direction(&frame, fan->rays[ray]), fan->reach, distances);
        for (int i = 0; i < TILE_POINTS; i++)
            sums[i] += length_counted(fan, distances[i]);
    }
}

static void sum_rays(const Scene *scene, const RayFan *fan, const Samples *samples, int tile,
                     float *sums) {
    const ArenaMark mark = arena_mark(samples->arena);
    Ray *rays = NEW_RAW(samples->arena, Ray, fan->count);
    RayHit *hits = NEW_RAW(samples->arena, RayHit, fan->count);
    for (int i = 0; i < samples->tiles[tile].count; i++) {
        const Vec3f point = tile_point(&samples->tiles[tile], i);
        FanFrame frame = frame_about(sample_normal(samples, tile * TILE_POINTS + i));
        if (fan->is_turned)
            frame = turned_at_random(frame, point);
        for (int ray = 0; ray < fan->count; ray++)
            rays[ray] = (Ray){point, frame_direction(&frame, fan->rays[ray]), fan->reach};
        trace_closest(scene->tracer, fan_filter(samples), rays, fan->count, hits);
        for (int ray = 0; ray < fan->count; ray++)
            sums[i] += hits[ray].sky ? fan->reach : length_counted(fan, hits[ray].distance);
    }
    arena_release(samples->arena, mark);
}

// For each slot, from 0 in the open to 1.
static float *measure(const Scene *scene, const RayFan *fan, const Samples *samples) {
    float *occlusion = NEW(samples->arena, float, samples_size(samples));
    for (int tile = 0; tile < samples->tile_count; tile++) {
        float sums[TILE_POINTS] = {0};
        if (samples->is_flat && !fan->is_turned)
            sum_sweeps(scene, fan, samples, tile, sums);
        else
            sum_rays(scene, fan, samples, tile, sums);
        for (int i = 0; i < samples->tiles[tile].count; i++)
            occlusion[tile * TILE_POINTS + i] = 1 - sums[i] / ((float)fan->count * fan->reach);
    }
    return occlusion;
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

static float plain_cleanness(const Scene *scene, float occlusion) {
    return dirt_cleanness(&scene->options, (DirtRule){true}, occlusion, 0);
}

void dirt_measure(const Scene *scene, Samples *diffuse, Samples *samples) {
    if (!scene->dirt_fan || scene->options.dirt_on_all || samples->material->shuns_dirt)
        return;
    diffuse->occlusion = measure(scene, scene->dirt_fan, diffuse);
    diffuse->cleanness = NEW(diffuse->arena, float, samples_size(diffuse));
    for (int slot = 0; slot < samples_size(diffuse); slot++)
        diffuse->cleanness[slot] = plain_cleanness(scene, diffuse->occlusion[slot]);
    if (diffuse == samples)
        return;
    samples->occlusion = NEW(samples->arena, float, samples_size(samples));
    samples->cleanness = NEW(samples->arena, float, samples_size(samples));
    samples_add_resampled(diffuse, diffuse->occlusion, samples, samples->occlusion);
    samples_add_resampled(diffuse, diffuse->cleanness, samples, samples->cleanness);
}

// A sum of equal floats can miss their product by this share.
#define ROUNDING 1e-3f

Layer occlusion_shade(const Scene *scene, const Samples *samples, bool has_ao, bool has_dirt) {
    const RadOptions *options = &scene->options;
    const float *ao = has_ao ? measure(scene, scene->ao_fan, samples) : NULL;
    const float *dirt = has_dirt ? measure(scene, scene->dirt_fan, samples) : NULL;
    const Vec3f tint = vec3_narrow(vec3_scale(options->ao_colour, 1.0 / 255));
    const Layer shade = layer_new(samples->arena, 0, samples_size(samples));
    float lost = 0;
    for (int slot = 0; slot < samples_size(samples); slot++) {
        const float share =
            ao && ao[slot] > ROUNDING
                ? (float)(options->ao_opacity * pow_portable(ao[slot], options->ao_gain))
                : 0;
        const float cleanness = dirt ? plain_cleanness(scene, dirt[slot]) : 1;
        layer_set(shade, slot, vec3f_scale(vec3f_lerp(grey(1), tint, share), cleanness));
        lost += share;
    }
    if (has_ao && scene->ao_means) {
        int count = 0;
        for (int tile = 0; tile < samples->tile_count; tile++)
            count += samples->tiles[tile].count;
        scene->ao_means[samples->grid->face->index] = lost / (float)max_int(count, 1);
    }
    return shade;
}

void occlusion_report(const Scene *scene) {
    if (!scene->ao_means)
        return;
    int count = 0;
    double area = 0, lost = 0;
    for (int i = 0; i < scene->faces.count; i++)
        if (scene->ao_means[i] > 0) {
            count++;
            area += scene->faces.at[i].area;
            lost += scene->faces.at[i].area * scene->ao_means[i];
        }
    log_info(scene->run->log,
             "ambient occlusion: %d rays a sample; %d of %d faces dimmed, by %.1f%% on average",
             scene->ao_fan->count, count, scene->faces.count, 100 * lost / max_double(area, 1));
}

static const RayFan *dirt_fan(Arena *arena, const RadOptions *options) {
    Vec3f *rays = NEW_RAW(arena, Vec3f, DIRT_RAYS);
    for (int i = 0; i < DIRT_RAYS; i++) {
        const int azimuth = i / RINGS, ring = i % RINGS;
        const double tilt = options->dirt_angle * (ring + 0.5) / RINGS;
        rays[i] = vec3_narrow(vec3_of_angles(360.0 * azimuth / AZIMUTHS, 90 - tilt));
    }
    const RayFan fan = {rays, DIRT_RAYS, (float)options->dirt_depth, true, options->dirt_mode};
    return COPY(arena, RayFan, &fan, 1);
}

// Spread as the cosine is, so that each ray stands for the same share of the light.
static const RayFan *ao_fan(Arena *arena, const RadOptions *options) {
    const int count = directions_at_level(options->ao_level);
    Vec3f *rays = NEW_RAW(arena, Vec3f, count);
    for (int i = 0; i < count; i++)
        rays[i] = spiral_direction(vec3f(0, 0, 1), i, sqrt((i + 0.5) / count));
    const RayFan fan = {rays, count, (float)options->ao_reach};
    return COPY(arena, RayFan, &fan, 1);
}

// A door would carry the dark of its frame out into the open.
static bool moves(const Entity *entity) {
    static const char *const classes[] = {
        "func_door",     "func_plat",     "func_train",     "func_track",    "func_rot",
        "func_pendulum", "func_pushable", "func_button",    "func_vehicle",  "func_tank",
        "func_water",    "momentary_",    "func_guntarget", "func_movewall", "rotate_"};
    for (int i = 0; i < COUNT_OF(classes); i++)
        if (text_starts(entity_class(entity), classes[i]))
            return true;
    return false;
}

static void exempt_entities(Scene *scene) {
    for (int model = 0; model < scene->bsp.models.count; model++) {
        const Entity *entity = scene->models[model].entity;
        const BspModel *stored = &scene->bsp.models.at[model];
        const bool is_exempt = moves(entity) || entity_int(scene->run->log, entity, "zhlt_noao", 0);
        for (int i = stored->first_face; i < stored->first_face + stored->face_count; i++) {
            Material *material = &scene->materials[i];
            material->shuns_ao = is_exempt || material->shuns_dirt;
            material->shuns_dirt |= is_exempt && scene->options.dirt_on_all;
        }
    }
}

void occlusion_prepare(Scene *scene, const Lights *lights) {
    Arena *arena = scene->run->arena;
    const RadOptions *options = &scene->options;
    const LightArray *all = &lights->by_sample.lights;
    bool has_dirt = options->dirt > 0 || options->minlight_dirt > 0;
    // An emitter takes the dirt that there is, but asks for none.
    for (int i = 0; i < all->count; i++)
        has_dirt |= all->at[i].dirt.applies && all->at[i].kind != LIGHT_EMITTER;
    if (has_dirt && !options->bans_dirt)
        scene->dirt_fan = dirt_fan(arena, options);
    if (options->ao)
        scene->ao_fan = ao_fan(arena, options);
    if (options->ao && options->ao_stats)
        scene->ao_means = NEW(arena, float, scene->faces.count);
    exempt_entities(scene);
}
