// A few rays from each patch carry all the bounces but the last: their noise averages out. They
// also show how noisy the last would be, and each patch then casts as many more as it needs.
#include "rad/halflife/bounce/indirect.h"

#include "rad/halflife/bounce/view.h"
#include "rad/halflife/direct/shine.h"

// Rays from a patch: at first (half for a small one), at first under -everyray, and at most.
enum { FIRST_RAYS = 32, EVERY_RAY_FIRST = 256, MOST_RAYS = 2048, RAYS_A_CAST = 1024 };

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

// Bouncing stops early once no patch would change by this many bytes.
#define SETTLED 0.15f

// A patch's first rays, by style 0 and by all styles.
typedef struct {
    float mean[2], square[2];
} Moments;

typedef struct {
    const Level *level;
    const Patches *patches;
    const Circle *circles;
    const float *darkest;
    const Viewer *viewer;
    const LightSet *lights; // being shone
    Glow *lit;              // all that a patch reflects, apart from what its rays bring
    Glow *received;         // the same, less what its luxels already have; at last, the result
    View *views;
    Glow *leaving, *next; // null until there is a bounce
    bool *changed;        // for each batch, by the last bounce
    Moments *moments;
    int *rays; // for each batch
} Radiosity;

static void add_mix(Glow *glow, Mix mix) {
    mix_add_glow(&mix, glow, 1);
    *glow = glow_of_mix(&mix, 1);
}

static void shine_batch(void *context, int index, Worker *worker) {
    const Radiosity *radiosity = context;
    const Batch batch = batch_of(radiosity->patches, index);
    Receivers receivers = receivers_new(&worker->scratch, 1);
    for (int i = 0; i < batch.count; i++) {
        const Patch *patch = &radiosity->patches->at[batch.at[i]];
        receivers_add(&receivers, patch->origin, patch->normal, patch->surface);
        if (!i || patch->leaf != receivers.leaves.at[receivers.leaves.count - 1])
            ARRAY_PUSH(receivers.arena, &receivers.leaves, patch->leaf);
    }
    const Layers layers = shine(radiosity->level, radiosity->lights, &receivers);
    for (int i = 0; i < batch.count && layers.list.count; i++) {
        Mix mix;
        mix_clear(&mix);
        for (int layer = 0; layer < layers.list.count; layer++)
            mix_add(&mix, layers.list.at[layer].style, layer_at(layers.list.at[layer], i));
        add_mix(&radiosity->lit[batch.at[i]], mix);
        add_mix(&radiosity->received[batch.at[i]], mix);
    }
}

static void shine_patches(Radiosity *radiosity, const LightSet *lights) {
    radiosity->lights = lights;
    if (lights->roots.count)
        run_each(radiosity->level->run, batch_count(radiosity->patches), shine_batch, radiosity);
}

static int first_rays(const Radiosity *radiosity, const Patch *patch) {
    if (radiosity->level->scene->settings.every_ray)
        return EVERY_RAY_FIRST;
    return patch->area * 8 > patch->whole_reach * patch->whole_reach ? FIRST_RAYS : FIRST_RAYS / 2;
}

static void cast_batch(void *context, int index, Worker *worker) {
    const Radiosity *radiosity = context;
    const Batch batch = batch_of(radiosity->patches, index);
    Volley volleys[TILE_POINTS] = {{0}};
    View views[TILE_POINTS];
    for (int i = 0; i < batch.count; i++)
        volleys[i] =
            (Volley){batch.at[i], 0, first_rays(radiosity, &radiosity->patches->at[batch.at[i]])};
    views_cast(radiosity->viewer, &worker->arena, &worker->scratch, volleys, batch.count, views);
    for (int i = 0; i < batch.count; i++) {
        radiosity->views[batch.at[i]] = views[i];
        radiosity->rays[index] += views[i].rays;
    }
}

static Glow reflection_of(const Level *level, int surface, Glow lit) {
    Mix mix;
    mix_clear(&mix);
    mix_add_filtered(&mix, &lit, reflectivity_of(level, surface),
                     body_of(level, surface)->bounce_style);
    return glow_of_mix(&mix, 1);
}

static void bounce_batch(void *context, int index, Worker *worker) {
    (void)worker;
    const Radiosity *radiosity = context;
    const Level *level = radiosity->level;
    const Batch batch = batch_of(radiosity->patches, index);
    bool changed = !radiosity->leaving;
    for (int i = 0; i < batch.count; i++) {
        const int patch = batch.at[i];
        const View *view = &radiosity->views[patch];
        Mix mix;
        mix_clear(&mix);
        mix_add_glow(&mix, &radiosity->lit[patch], (float)view->rays);
        view_sum(radiosity->viewer, patch, view, radiosity->leaving, &mix);
        radiosity->next[patch] = reflection_of(level, radiosity->patches->at[patch].surface,
                                               glow_of_mix(&mix, 1 / (float)view->rays));
        if (!changed) {
            const float before = glow_brightness(&radiosity->leaving[patch]);
            const float rise = glow_brightness(&radiosity->next[patch]) - before;
            changed = rise * tone_slope(level->tone, before, 0) > SETTLED;
        }
    }
    radiosity->changed[index] = changed;
}

// Returns whether it made a difference.
static bool bounce(Radiosity *radiosity) {
    Run *run = radiosity->level->run;
    const int batches = batch_count(radiosity->patches);
    if (!radiosity->next)
        radiosity->next = NEW_RAW(run->arena, Glow, radiosity->patches->count);
    parallel_for(run->worker, batches, bounce_batch, radiosity);
    Glow *spare = radiosity->leaving;
    radiosity->leaving = radiosity->next;
    radiosity->next = spare;
    bool changed = radiosity->level->scene->settings.every_ray;
    for (int i = 0; i < batches; i++)
        changed |= radiosity->changed[i];
    return changed;
}

static void measure_batch(void *context, int index, Worker *worker) {
    (void)worker;
    const Radiosity *radiosity = context;
    const Batch batch = batch_of(radiosity->patches, index);
    for (int i = 0; i < batch.count; i++) {
        const int patch = batch.at[i];
        const View *view = &radiosity->views[patch];
        const float share = 1 / (float)view->rays;
        Mix mix;
        mix_clear(&mix);
        view_sum(radiosity->viewer, patch, view, radiosity->leaving, &mix);
        const Glow mean = glow_of_mix(&mix, share);
        float squares[2];
        view_squares(radiosity->viewer, patch, view, radiosity->leaving, squares);
        radiosity->moments[patch] = (Moments){{mean_of(mean.rgb[0]), glow_brightness(&mean)},
                                              {squares[0] * share, squares[1] * share}};
    }
}

// How many rays keep the noise in a patch's luxels within the tolerance, in bytes.
static int rays_needed(const Radiosity *radiosity, int index, float least_variance) {
    const Level *level = radiosity->level;
    if (level->scene->settings.every_ray)
        return MOST_RAYS;
    const HalflifeSettings *settings = &level->settings;
    const Patch *patch = &radiosity->patches->at[index];
    const Circle circle = radiosity->circles[index];
    Moments pooled = {{0}};
    float total = 0, spread = 0;
    for (int i = 0; i < circle.count; i++) {
        const Patch *other = &radiosity->patches->at[circle.at[i]];
        const Moments *moments = &radiosity->moments[circle.at[i]];
        const float weight = blend_weight(patch, other, patch->origin, patch->normal);
        spread += weight * weight / other->area;
        total += weight;
        for (int k = 0; k < 2; k++) {
            pooled.mean[k] += weight * moments->mean[k];
            pooled.square[k] += weight * moments->square[k];
        }
    }
    const float known = radiosity->darkest[index] * (float)settings->direct_scale +
                        mean_of(radiosity->received[index].rgb[0]);
    float noise = 0;
    for (int k = 0; k < 2; k++) {
        const float mean = pooled.mean[k] / total;
        const float deviation =
            sqrtf(max_float(pooled.square[k] / total - mean * mean, least_variance));
        noise = max_float(noise, deviation * tone_slope(level->tone, known + mean,
                                                        minlight_of(level, patch->surface)));
    }
    const float excess = noise / (settings->fast    ? FAST_TOLERANCE
                                  : settings->extra ? EXTRA_TOLERANCE
                                                    : TOLERANCE);
    // A luxel averages the rays of this much area, and as they are evenly spread, their noise falls
    // faster than the square root: about as the power 2/3.
    const float area =
        total * total / spread + SMALL_AREA * patch->whole_reach * patch->whole_reach;
    const float rays = excess * sqrtf(excess) * patch->area / area;
    int count = 1;
    while (count < MOST_RAYS && (float)count * 1.2f < rays)
        count *= 2;
    return count;
}

static void finish_patch(const Radiosity *radiosity, int patch, const View *more) {
    const View *view = &radiosity->views[patch];
    const float rays = (float)(view->rays + more->rays);
    Mix mix;
    mix_clear(&mix);
    mix_add_glow(&mix, &radiosity->received[patch], rays);
    view_sum(radiosity->viewer, patch, view, radiosity->leaving, &mix);
    view_sum(radiosity->viewer, patch, more, radiosity->leaving, &mix);
    radiosity->received[patch] = glow_of_mix(&mix, 1 / rays);
}

static float mean_variance(const Radiosity *radiosity, Batch batch) {
    float sum = 0;
    for (int i = 0; i < batch.count; i++) {
        const Moments *moments = &radiosity->moments[batch.at[i]];
        sum += moments->square[0] - moments->mean[0] * moments->mean[0];
    }
    return max_float(sum / (float)batch.count, 0);
}

static void refine_batch(void *context, int index, Worker *worker) {
    const Radiosity *radiosity = context;
    const Batch batch = batch_of(radiosity->patches, index);
    const float variance = SHARED_VARIANCE * mean_variance(radiosity, batch);
    Volley volleys[TILE_POINTS];
    View views[TILE_POINTS];
    for (int i = 0, count = 0, rays = 0; i < batch.count; i++) {
        const int patch = batch.at[i], cast = radiosity->views[patch].rays;
        const int more = rays_needed(radiosity, patch, variance) - cast;
        if (more > 0) {
            volleys[count++] = (Volley){patch, cast, more};
            rays += more;
        } else {
            finish_patch(radiosity, patch, &(View){0});
        }
        if (rays < RAYS_A_CAST && i + 1 < batch.count)
            continue;
        const ArenaMark mark = arena_mark(&worker->arena);
        views_cast(radiosity->viewer, &worker->arena, &worker->scratch, volleys, count, views);
        for (int volley = 0; volley < count; volley++)
            finish_patch(radiosity, volleys[volley].patch, &views[volley]);
        arena_release(&worker->arena, mark);
        radiosity->rays[index] += rays;
        count = rays = 0;
    }
}

static void gather(Radiosity *radiosity, const Sources *sources) {
    const Level *level = radiosity->level;
    Run *run = level->run;
    const Patches *patches = radiosity->patches;
    const int batches = batch_count(patches);
    radiosity->viewer = viewer_new(level, sources, patches);
    radiosity->views = NEW_RAW(run->arena, View, patches->count);
    radiosity->changed = NEW(run->arena, bool, batches);
    radiosity->rays = NEW(run->arena, int, batches);
    radiosity->moments = NEW_RAW(run->arena, Moments, patches->count);
    run_pass(run, "first rays");
    run_each(run, batches, cast_batch, radiosity);

    if (level->settings.bounces) {
        run_pass(run, "hot spots");
        LightSet hot_spots = {0};
        if (!level->scene->settings.every_ray)
            hot_spots = promote_hot_spots(level, patches, radiosity->lit);
        bounce(radiosity);
        shine_patches(radiosity, &hot_spots); // theirs is the first bounce, so it comes in after
        run_pass(run, "bounces");
        for (int done = 1; done < level->settings.bounces && bounce(radiosity);)
            done++;
    }
    run_pass(run, "last rays");
    parallel_for(run->worker, batches, measure_batch, radiosity);
    run_each(run, batches, refine_batch, radiosity);
    double rays = 0;
    for (int i = 0; i < batches; i++)
        rays += radiosity->rays[i];
    log_verbose(run->log, "%.0f rays from patches", rays);
}

const Glow *light_indirectly(const Level *level, const Sources *sources, const Patches *patches,
                             const Circle *circles, const DirectLight *direct) {
    Radiosity radiosity = {level,
                           patches,
                           circles,
                           direct->darkest,
                           .lit = direct->patches,
                           .received = NEW(level->run->arena, Glow, patches->count)};
    shine_patches(&radiosity, &sources->by_patch);
    if (level->settings.bounces || sources->domes.count)
        gather(&radiosity, sources);
    return radiosity.received;
}
