// How closely walls crowd round a sample, by a fan of short rays over its hemisphere. Dirt goes by
// their mean length, and ambient occlusion by the share of them that meet anything.
#include "rad/lights.h"

#include <string.h>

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

// A fan's rays from one tile of samples, and what those of each point add up to.
typedef struct {
    const Scene *scene;
    const RayFan *fan;
    FanFrame usual; // of flat samples
    float sums[TILE_POINTS];
    Fan waiting;
    Tile ways[FAN_SWEEPS];
} FanCast;

static void trace_waiting(FanCast *cast) {
    float distances[FAN_SWEEPS][TILE_POINTS];
    trace_fan(cast->scene->tracer, &cast->waiting, distances);
    SIMD_PICK(cast->scene->run->simd, add_fan_lengths)
    (&cast->waiting, distances, cast->fan->by_length ? 0 : cast->fan->reach, cast->sums);
    cast->waiting.count = 0;
}

// Each axis of the frame of each point of tile `t`. False if all have the usual one.
static bool find_frames(const FanCast *cast, const Samples *samples, int t, Tile frames[3]) {
    const Vec3f usual = cast->usual.axes[2];
    bool differ = cast->fan->is_turned;
    if (!differ && samples->is_flat && vec3f_equal(samples->normal, usual))
        return false;
    const Tile *tile = &samples->tiles[t];
    frames[0].count = frames[1].count = frames[2].count = 0;
    for (int i = 0; i < tile->count; i++) {
        const Vec3f normal = sample_normal(samples, t * TILE_POINTS + i);
        const bool is_usual = vec3f_equal(normal, usual);
        FanFrame frame = is_usual ? cast->usual : frame_about(normal);
        if (cast->fan->is_turned)
            frame = turned_at_random(frame, tile_point(tile, i));
        for (int axis = 0; axis < 3; axis++)
            tile_add(&frames[axis], frame.axes[axis]);
        differ |= !is_usual;
    }
    for (int axis = 0; axis < 3; axis++)
        tile_close(&frames[axis]);
    return differ;
}

// Casts ray `first`, and every `stride`th after it, from each point of a tile.
static void cast_rays(FanCast *cast, const Samples *samples, int t, int first, int stride) {
    Tile frames[3];
    const bool has_frames = find_frames(cast, samples, t, frames);
    for (int ray = first; ray < cast->fan->count; ray += stride) {
        if (cast->waiting.count == FAN_SWEEPS)
            trace_waiting(cast);
        const Vec3f local = cast->fan->rays[ray];
        Tile *ways = has_frames ? &cast->ways[cast->waiting.count] : NULL;
        if (ways)
            SIMD_PICK(cast->scene->run->simd, aim_fan_ray)(frames, local, ways);
        cast->waiting.sweeps[cast->waiting.count++] =
            (Sweep){&samples->tiles[t], ways, frame_direction(&cast->usual, local)};
    }
}

// For each slot, from 0 in the open to 1. The `turns` are samples with the same slots, which share
// out the fan's rays.
static float *measure_in_turns(const Scene *scene, const RayFan *fan, const LitFace *face,
                               const Samples *const *turns, int turn_count) {
    const Samples *samples = turns[0];
    float *occlusion = NEW(samples->arena, float, samples_size(samples));
    FanCast *cast = NEW_RAW(samples->arena, FanCast, 1);
    cast->scene = scene;
    cast->fan = fan;
    cast->waiting.filter = (RayFilter){samples->material->channels, samples->model, true};
    cast->usual = frame_about(samples->is_flat ? samples->normal : vec3_narrow(face->plane.normal));
    cast->waiting.reach = fan->reach;
    cast->waiting.count = 0;
    for (int tile = 0; tile < samples->tile_count; tile++) {
        memset(cast->sums, 0, sizeof cast->sums);
        for (int turn = 0; turn < turn_count; turn++)
            cast_rays(cast, turns[turn], tile, turn, turn_count);
        trace_waiting(cast);
        for (int i = 0; i < samples->tiles[tile].count; i++)
            occlusion[tile * TILE_POINTS + i] =
                1 - cast->sums[i] / ((float)fan->count * fan->reach);
    }
    return occlusion;
}

static float *measure(const Scene *scene, const RayFan *fan, const Samples *samples) {
    return measure_in_turns(scene, fan, samples->grid->face, &samples, 1);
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

static void set_dirt(const Scene *scene, Samples *samples, float *occlusion) {
    samples->occlusion = occlusion;
    samples->cleanness = NEW(samples->arena, float, samples_size(samples));
    for (int tile = 0; tile < samples->tile_count; tile++)
        for (int i = 0, slot = tile * TILE_POINTS; i < samples->tiles[tile].count; i++, slot++)
            samples->cleanness[slot] = plain_cleanness(scene, occlusion[slot]);
}

// Faces take different rays, so that their errors cancel.
static float *measure_roughly(const Scene *scene, const Samples *samples) {
    const int first = samples->grid->face->index % ROUGH_STRIDE;
    Vec3f rays[DIRT_RAYS];
    RayFan fewer = *scene->dirt_fan;
    fewer.rays = rays;
    fewer.count /= ROUGH_STRIDE;
    for (int i = 0; i < fewer.count; i++)
        rays[i] = scene->dirt_fan->rays[first + i * ROUGH_STRIDE];
    return measure(scene, &fewer, samples);
}

void dirt_measure(const Scene *scene, Samples *samples) {
    if (!scene->dirt_fan || scene->options.dirt_on_all || samples->material->shuns_dirt)
        return;
    const SparseSamples sparse = samples->sparse;
    if (!sparse.count) {
        set_dirt(scene, samples,
                 samples->is_rough ? measure_roughly(scene, samples)
                                   : measure(scene, scene->dirt_fan, samples));
        return;
    }
    Samples *first = sparse.turns[0];
    set_dirt(scene, first,
             measure_in_turns(scene, scene->dirt_fan, samples->grid->face,
                              (const Samples *const *)sparse.turns, sparse.count));
    for (int turn = 1; turn < sparse.count; turn++) {
        sparse.turns[turn]->occlusion = first->occlusion;
        sparse.turns[turn]->cleanness = first->cleanness;
    }
    samples->occlusion = NEW(samples->arena, float, samples_size(samples));
    samples->cleanness = NEW(samples->arena, float, samples_size(samples));
    sparse_spread(samples, first->occlusion, samples->occlusion);
    sparse_spread(samples, first->cleanness, samples->cleanness);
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
        "func_door",      "func_plat",     "func_train",    "func_track",
        "func_rot",       "func_pendulum", "func_pushable", "func_button",
        "func_vehicle",   "func_tank",     "func_water",    "momentary_",
        "func_guntarget", "func_movewall", "rotate_",       NULL};
    return entity_class_starts(entity, classes);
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
