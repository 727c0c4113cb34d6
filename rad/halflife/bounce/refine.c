// The last bounce is the one that shows. The first rays of a patch, and of those that it is blended
// with, tell how noisy it would be, and the patch casts as many more as keep that out of sight.
#include "rad/halflife/bounce/radiosity.h"

// The most rays from a patch, and how many go to the tracer together.
enum { MOST_RAYS = 2048, RAYS_A_CAST = 1024 };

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

// Counts of rays are powers of two. One that falls short by less than this is not doubled.
#define RAYS_SHORT 1.2f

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

static float tolerance_of(const HalflifeSettings *settings) {
    return settings->fast ? FAST_TOLERANCE : settings->extra ? EXTRA_TOLERANCE : TOLERANCE;
}

// How many rays keep the noise in a patch's luxels within the tolerance, in bytes.
static int rays_needed(const Radiosity *radiosity, int index, float least_variance) {
    const Level *level = radiosity->level;
    if (level->scene->settings.every_ray)
        return MOST_RAYS;
    const HalflifeSettings *settings = &level->settings;
    const Patch *patch = &radiosity->patches->at[index];
    const BlendList list = radiosity->blend_lists[index];
    Moments pooled = {{0}};
    float total = 0, spread = 0;
    for (int i = 0; i < list.count; i++) {
        const Patch *other = &radiosity->patches->at[list.at[i]];
        const Moments *moments = &radiosity->moments[list.at[i]];
        const float weight = blend_weight(patch, other, patch->origin, patch->normal);
        spread += weight * weight / other->area;
        total += weight;
        for (int k = 0; k < 2; k++) {
            pooled.mean[k] += weight * moments->mean[k];
            pooled.square[k] += weight * moments->square[k];
        }
    }
    // The curve is steepest, and noise shows most, at the darkest luxel.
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
    const float excess = noise / tolerance_of(settings);
    // A luxel averages the rays of this much area, and as they are evenly spread, their noise falls
    // faster than the square root: about as the power 2/3.
    const float area =
        total * total / spread + SMALL_AREA * patch->whole_reach * patch->whole_reach;
    const float rays = excess * sqrtf(excess) * patch->area / area;
    int count = 1;
    while (count < MOST_RAYS && (float)count * RAYS_SHORT < rays)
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

void cast_last_rays(Radiosity *radiosity) {
    Run *run = radiosity->level->run;
    const int batches = batch_count(radiosity->patches);
    radiosity->moments = NEW_RAW(run->arena, Moments, radiosity->patches->count);
    parallel_for(run->worker, batches, measure_batch, radiosity);
    run_each(run, batches, refine_batch, radiosity);
}
