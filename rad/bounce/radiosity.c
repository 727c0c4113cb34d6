// Radiosity. A few rays from each patch, cast once, carry all the bounces but the last: their noise
// averages out. The last is the one that shows. For it, the first rays of a patch and of those near
// it tell how noisy it would be, and the patch casts as many more as keep that out of sight.
#include "rad/bounce/patches.h"

#include <string.h>

// The first rays from a patch: the least, those from a whole cell, and those under -everyray.
enum { LEAST_RAYS = 16, FIRST_RAYS = 32, EVERY_RAY_FIRST = 256 };

// Bouncing stops early once no patch would change by this many bytes.
#define SETTLED 0.15f

// The most last rays from a patch.
enum { MOST_RAYS = 2048 };

// The noise that may stay, in bytes, by default and under -extra and -fast. These and the next
// two were tuned for the least difference from -everyray for the rays spent.
#define TOLERANCE 0.5f
#define EXTRA_TOLERANCE 0.3f
#define FAST_TOLERANCE 1.5f

// A face much smaller than this, in square reaches, may be noisier: it covers little of the screen.
#define SMALL_AREA 0.08f

// A patch whose first rays all missed a window would never ask for more. So each is taken to have
// at least this share of the variance of those around it.
#define SHARED_VARIANCE 0.25f

// A lattice needs this share of the rays that the power law in rays_needed says. It was tuned on
// real maps: with fewer, the dark ones grow noisier for a few percent of the time.
#define LATTICE_GAIN 0.7f

// The rim of a small opening is as easily missed as the sky in it, and has about this share of its
// brightness. So a patch casts at least this share of the rays that its sky took.
#define RIM_SHARE 0.25f

static void add_sum(PatchLight *light, const StyleSum *more) {
    StyleSum sum;
    sum.used = more->used;
    for (uint64_t left = more->used | 1; left; left &= left - 1)
        sum.rgb[lowest_bit(left)] = more->rgb[lowest_bit(left)];
    sum_add_light(&sum, light, 1);
    *light = light_of_sum(&sum, 1);
}

void patch_receive(const Radiosity *radiosity, int patch, const StyleSum *light) {
    add_sum(&radiosity->lit[patch], light);
    add_sum(&radiosity->received[patch], light);
}

static void light_batch(void *context, int index, Worker *worker) {
    const Radiosity *radiosity = context;
    const PatchBatch batch = batch_of(radiosity->patches, index);
    Samples *samples = samples_begin(&worker->scratch, NULL, 1);
    for (int i = 0; i < batch.count; i++) {
        const Patch *patch = &radiosity->patches->at[batch.at[i]];
        samples_add(samples, patch->origin, patch->normal, patch->face);
        ints_add_once(samples->arena, &samples->leaves, patch->leaf);
    }
    samples_close(radiosity->scene, samples);
    const Layers layers = direct_light_of_set(radiosity->scene, radiosity->set, samples);
    for (int i = 0; i < batch.count && layers.list.count; i++) {
        StyleSum sum;
        sum_clear(&sum);
        for (int layer = 0; layer < layers.list.count; layer++)
            sum_add(&sum, layers.list.at[layer].style, layer_at(layers.list.at[layer], i));
        patch_receive(radiosity, batch.at[i], &sum);
    }
}

static void light_patches(Radiosity *radiosity, const LightSet *set) {
    radiosity->set = set;
    if (set->roots.count)
        run_each(radiosity->scene->run, batch_count(radiosity->patches), light_batch, radiosity);
}

static int first_rays(const Radiosity *radiosity, const Patch *patch) {
    if (radiosity->scene->options.every_ray)
        return EVERY_RAY_FIRST;
    return max_int(rays_rounded(FIRST_RAYS * sqrtf(patch_cells(patch)), FIRST_RAYS), LEAST_RAYS);
}

static void cast_batch(const Radiosity *radiosity, int index, Worker *worker) {
    const PatchBatch batch = batch_of(radiosity->patches, index);
    for (int i = 0; i < batch.count; i++) {
        const int patch = batch.at[i];
        const RayBatch cast = {patch, 0, first_rays(radiosity, &radiosity->patches->at[patch])};
        radiosity->transfers[patch] = transfers_trace(
            radiosity->gatherer, &radiosity->arenas[worker->index], &worker->scratch, cast);
        radiosity->rays[index] += cast.total;
    }
}

// The first rays need no light, so one more task finds the hot spots meanwhile. Only that uses the
// run's arena.
static void cast_or_promote(void *context, int index, Worker *worker) {
    Radiosity *radiosity = context;
    const Scene *scene = radiosity->scene;
    if (index)
        cast_batch(radiosity, index - 1, worker);
    else if (scene->options.bounces && !scene->options.every_ray)
        radiosity->hot_spots = hot_spots_promote(scene, radiosity->patches, radiosity->lit,
                                                 &radiosity->hot_spot_count);
}

// Of `factor` times the light that falls on a face.
static PatchLight reflection_of(const Scene *scene, int face, StyleSum *lit, float factor) {
    const Material *material = material_of(scene, face);
    if (material->bounce_style) {
        const PatchLight light = light_of_sum(lit, factor);
        sum_clear(lit);
        sum_add_filtered(lit, &light, material->reflectivity, material->bounce_style);
        return light_of_sum(lit, 1);
    }
    for (uint64_t left = lit->used | 1; left; left &= left - 1)
        lit->rgb[lowest_bit(left)] = vec3f_mul(lit->rgb[lowest_bit(left)], material->reflectivity);
    return light_of_sum(lit, factor);
}

static void bounce_batch(void *context, int index, Worker *worker) {
    (void)worker;
    const Radiosity *radiosity = context;
    const Scene *scene = radiosity->scene;
    const PatchBatch batch = batch_of(radiosity->patches, index);
    bool changed = !radiosity->leaving;
    for (int i = 0; i < batch.count; i++) {
        const int patch = batch.at[i];
        const Transfers *seen = &radiosity->transfers[patch];
        StyleSum sum;
        sum_clear(&sum);
        sum_add_light(&sum, &radiosity->lit[patch], (float)seen->rays);
        transfers_sum(radiosity->gatherer, patch, seen, radiosity->leaving, &sum);
        radiosity->next[patch] =
            reflection_of(scene, radiosity->patches->at[patch].face, &sum, 1 / (float)seen->rays);
        if (!changed) {
            const float before = light_brightness(&radiosity->leaving[patch]);
            const float rise = light_brightness(&radiosity->next[patch]) - before;
            changed = rise * scene->rules->tone_slope(scene, NULL, before) > SETTLED;
        }
    }
    radiosity->changed[index] = changed;
}

// Returns whether it made a difference.
static bool bounce(Radiosity *radiosity) {
    Run *run = radiosity->scene->run;
    const int batches = batch_count(radiosity->patches);
    parallel_for(run->worker, batches, bounce_batch, radiosity);
    PatchLight *spare = radiosity->leaving;
    radiosity->leaving = radiosity->next;
    radiosity->next =
        spare ? spare : NEW_RAW(radiosity->arenas, PatchLight, radiosity->patches->count);
    bool changed = radiosity->scene->options.every_ray;
    for (int i = 0; i < batches; i++)
        changed |= radiosity->changed[i];
    return changed;
}

static void measure_batch(void *context, int index, Worker *worker) {
    (void)worker;
    const Radiosity *radiosity = context;
    const PatchBatch batch = batch_of(radiosity->patches, index);
    for (int i = 0; i < batch.count; i++) {
        const int patch = batch.at[i];
        const Transfers *seen = &radiosity->transfers[patch];
        const float share = 1 / (float)seen->rays;
        StyleSum sum;
        sum_clear(&sum);
        transfers_sum(radiosity->gatherer, patch, seen, radiosity->leaving, &sum);
        PatchLight *mean = &radiosity->next[patch];
        *mean = light_of_sum(&sum, share);
        const Squares squares =
            transfers_squares(radiosity->gatherer, patch, seen, radiosity->leaving);
        radiosity->moments[patch] = (Moments){{mean_of(mean->rgb[0]), light_brightness(mean)},
                                              {squares.steady * share, squares.all * share}};
    }
}

static float tolerance_of(const RadOptions *options) {
    return options->fast ? FAST_TOLERANCE : options->extra ? EXTRA_TOLERANCE : TOLERANCE;
}

// How many rays keep the noise in a patch's luxels within the tolerance, in bytes.
static int rays_needed(const Radiosity *radiosity, int index, float least_variance) {
    const Scene *scene = radiosity->scene;
    if (scene->options.every_ray)
        return MOST_RAYS;
    const RadOptions *options = &scene->options;
    const Patch *patch = &radiosity->patches->at[index];
    const NearPatches list = radiosity->near_patches[index];
    Moments pooled = {{0}};
    float total = 0, spread = 0;
    for (int i = 0; i < list.count; i++) {
        const Patch *other = &radiosity->patches->at[list.at[i]];
        const Moments *moments = &radiosity->moments[list.at[i]];
        const float weight = kernel_weight(patch, other, patch->origin, patch->normal);
        spread += weight * weight / other->area;
        total += weight;
        for (int k = 0; k < 2; k++) {
            pooled.mean[k] += weight * moments->mean[k];
            pooled.square[k] += weight * moments->square[k];
        }
    }
    const float known = patch_known_light(radiosity, index);
    float noise = 0;
    for (int k = 0; k < 2; k++) {
        const float mean = pooled.mean[k] / total;
        const float deviation =
            sqrtf(max_float(pooled.square[k] / total - mean * mean, least_variance));
        noise =
            max_float(noise, deviation * scene->rules->tone_slope(
                                             scene, material_of(scene, patch->face), known + mean));
    }
    const float excess = noise / tolerance_of(options);
    // A luxel averages the rays of this much area, and as they are evenly spread, their noise falls
    // faster than the square root: about as the power 2/3.
    const float area =
        total * total / spread + SMALL_AREA * patch->whole_reach * patch->whole_reach;
    // On an enlarged texture, patches are few and their blotches large.
    const float width = max_float(patch->whole_reach / (KERNEL_REACH * (float)options->chop), 1);
    const float rays = LATTICE_GAIN * width * excess * sqrtf(excess) * patch->area / area;
    return rays_rounded(max_float(rays, RIM_SHARE * (float)radiosity->gatherer->sky_rays[index]),
                        MOST_RAYS);
}

typedef struct {
    const Radiosity *radiosity;
    RayBatch casts[TILE_POINTS];
} LastRays;

static void finish_patch(void *context, int index, Worker *worker) {
    const LastRays *last = context;
    const Radiosity *radiosity = last->radiosity;
    const RayBatch cast = last->casts[index];
    StyleSum sum;
    sum_clear(&sum);
    sum_add_light(&sum, &radiosity->next[cast.patch], (float)cast.had);
    if (cast.total > cast.had)
        transfers_gather(radiosity->gatherer, worker, cast, radiosity->leaving, &sum);
    sum_add_light(&sum, &radiosity->received[cast.patch], (float)cast.total);
    radiosity->received[cast.patch] = light_of_sum(&sum, 1 / (float)cast.total);
}

static float mean_variance(const Radiosity *radiosity, PatchBatch batch) {
    float sum = 0;
    for (int i = 0; i < batch.count; i++) {
        const Moments *moments = &radiosity->moments[batch.at[i]];
        sum += moments->square[0] - moments->mean[0] * moments->mean[0];
    }
    return max_float(sum / (float)batch.count, 0);
}

static void refine_batch(void *context, int index, Worker *worker) {
    const Radiosity *radiosity = context;
    const PatchBatch batch = batch_of(radiosity->patches, index);
    const float variance = SHARED_VARIANCE * mean_variance(radiosity, batch);
    LastRays last = {radiosity};
    int rays = 0;
    for (int i = 0; i < batch.count; i++) {
        const int patch = batch.at[i], had = radiosity->transfers[patch].rays;
        last.casts[i] =
            (RayBatch){patch, had, max_int(rays_needed(radiosity, patch, variance), had)};
        rays += last.casts[i].total - had;
    }
    radiosity->rays[index] += rays;
    patches_each(worker, batch.count, rays, finish_patch, &last);
}

// Adds the last bounce and the sky to `received`.
static void cast_last_rays(Radiosity *radiosity) {
    Run *run = radiosity->scene->run;
    const int batches = batch_count(radiosity->patches);
    radiosity->moments = NEW_RAW(radiosity->arenas, Moments, radiosity->patches->count);
    parallel_for(run->worker, batches, measure_batch, radiosity);
    run_each(run, batches, refine_batch, radiosity);
}

// It follows the first bounce, which tells where it is dark enough for the sky's noise to show.
static void settle_openings(Radiosity *radiosity) {
    run_pass(radiosity->scene->run, "small openings");
    openings_settle(radiosity);
    for (int i = 0; radiosity->leaving && i < radiosity->patches->count; i++) {
        if (!radiosity->gatherer->sky_rays[i])
            continue;
        StyleSum lit;
        sum_clear(&lit);
        sum_add_light(&lit, &radiosity->lit[i], 1);
        radiosity->leaving[i] =
            reflection_of(radiosity->scene, radiosity->patches->at[i].face, &lit, 1);
    }
}

static void gather(Radiosity *radiosity) {
    const Scene *scene = radiosity->scene;
    Run *run = scene->run;
    const Patches *patches = radiosity->patches;
    const int batches = batch_count(patches);
    radiosity->gatherer = gatherer_new(scene, radiosity->lights, patches);
    radiosity->arenas = NEW(run->arena, Arena, pool_size(run->worker));
    radiosity->transfers = NEW_RAW(radiosity->arenas, Transfers, patches->count);
    radiosity->next = NEW_RAW(radiosity->arenas, PatchLight, patches->count);
    radiosity->changed = NEW(run->arena, bool, batches);
    radiosity->rays = NEW(run->arena, int, batches);
    run_pass(run, "first rays");
    run_each(run, batches + 1, cast_or_promote, radiosity);

    if (scene->options.bounces) {
        run_pass(run, "hot spots");
        log_verbose(run->log, "%d hot spots in %d clusters", radiosity->hot_spot_count,
                    radiosity->hot_spots.roots.count);
        bounce(radiosity);
        // Theirs is the first bounce, so it comes in after.
        light_patches(radiosity, &radiosity->hot_spots);
    }
    if (radiosity->lights->skies.count)
        settle_openings(radiosity);
    if (scene->options.bounces)
        run_pass(run, "bounces");
    for (int done = 1; done < scene->options.bounces; done++)
        if (!bounce(radiosity))
            break;
    run_pass(run, "last rays");
    cast_last_rays(radiosity);
    double rays = 0;
    for (int i = 0; i < batches; i++)
        rays += radiosity->rays[i];
    log_verbose(run->log, "%.0f rays from patches", rays);
    if (radiosity->leaving) // probes need it, and nothing needs `lit` any more
        radiosity->leaving =
            memcpy(radiosity->lit, radiosity->leaving, (size_t)patches->count * sizeof(PatchLight));
    for (int i = 0; i < pool_size(run->worker); i++)
        arena_free(&radiosity->arenas[i]);
}

// The batches and the near patches are found side by side.
static void relate_patches(void *context, int index, Worker *worker) {
    Radiosity *radiosity = context;
    const Scene *scene = radiosity->scene;
    if (index == 0)
        patches_batch(scene, radiosity->patches);
    else
        faces_each(scene, worker, SIMD_PICK(scene->run->simd, find_near_patches), radiosity);
}

Radiosity *radiosity_new(Scene *scene, const Lights *lights) {
    Run *run = scene->run;
    Patches *patches = NEW_RAW(run->arena, Patches, 1);
    *patches = patches_cut(scene);
    log_info(run->log, "%s, %s of texlight, %d patches",
             text_counted(run->arena, lights->entity_count, "light", "lights"),
             text_counted(run->arena, lights->area_count, "piece", "pieces"), patches->count);
    run_tally(run, "patches", patches->count, 0);
    Radiosity *radiosity = NEW_RAW(run->arena, Radiosity, 1);
    *radiosity =
        (Radiosity){scene, lights, patches, NEW_RAW(run->arena, NearPatches, patches->count)};
    radiosity->faces = NEW(run->arena, FaceLight, scene->faces.count);
    radiosity->darkest = NEW(run->arena, float, patches->count);
    radiosity->lit = NEW_RAW(run->arena, PatchLight, patches->count);
    radiosity->received = NEW(run->arena, PatchLight, patches->count);
    parallel_for(run->worker, 2, relate_patches, radiosity);
    return radiosity;
}

void radiosity_solve(Radiosity *radiosity) {
    light_patches(radiosity, &radiosity->lights->by_patch);
    if (radiosity->scene->options.bounces || radiosity->lights->skies.count)
        gather(radiosity);
}
