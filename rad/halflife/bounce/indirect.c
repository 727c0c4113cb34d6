// A few rays from each patch, cast once, carry all the bounces but the last: their noise averages
// out. refine.c casts more for the last.
#include "rad/halflife/bounce/radiosity.h"

#include "rad/halflife/direct/shine.h"

// The first rays from a patch, by default and under -everyray.
enum { FIRST_RAYS = 32, EVERY_RAY_FIRST = 256 };

// A patch of less than this, in square reaches, casts half as many. It is a fifth of a whole cell.
#define SMALL_PATCH 0.125f

// Bouncing stops early once no patch would change by this many bytes.
#define SETTLED 0.15f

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
    const bool is_small = patch->area <= SMALL_PATCH * patch->whole_reach * patch->whole_reach;
    return is_small ? FIRST_RAYS / 2 : FIRST_RAYS;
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

static void gather(Radiosity *radiosity, const Sources *sources) {
    const Level *level = radiosity->level;
    Run *run = level->run;
    const Patches *patches = radiosity->patches;
    const int batches = batch_count(patches);
    radiosity->viewer = viewer_new(level, sources, patches);
    radiosity->views = NEW_RAW(run->arena, View, patches->count);
    radiosity->changed = NEW(run->arena, bool, batches);
    radiosity->rays = NEW(run->arena, int, batches);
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
        for (int done = 1; done < level->settings.bounces; done++)
            if (!bounce(radiosity))
                break;
    }
    run_pass(run, "last rays");
    cast_last_rays(radiosity);
    double rays = 0;
    for (int i = 0; i < batches; i++)
        rays += radiosity->rays[i];
    log_verbose(run->log, "%.0f rays from patches", rays);
}

const Glow *light_indirectly(const Level *level, const Sources *sources, const Patches *patches,
                             const BlendList *blend_lists, const DirectLight *direct) {
    Radiosity radiosity = {level,
                           patches,
                           blend_lists,
                           direct->darkest,
                           .lit = direct->patches,
                           .received = NEW(level->run->arena, Glow, patches->count)};
    shine_patches(&radiosity, &sources->by_patch);
    if (level->settings.bounces || sources->domes.count)
        gather(&radiosity, sources);
    return radiosity.received;
}
