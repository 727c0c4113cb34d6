#include "rad/halflife/direct/direct.h"

#include "rad/halflife/direct/blur.h"
#include "rad/halflife/direct/shine.h"

typedef struct {
    const Level *level;
    const LightSet *lights;
    const Patches *patches;
    DirectLight result;
} Lighting;

// A sample is dropped at this share of the coring, as in SDHLT.
#define SAMPLE_CORING 0.1f

// A sample that has no entry among the receivers: no luxel uses it, or it has yet to be packed.
enum { UNUSED = -1, WANTED = -2 };

// A strip of this many rows, taken two columns at a time, fills square tiles, and each eight
// samples that are traced together lie two by four.
enum { STRIP_ROWS = 8 };

// How far the search goes for a face in the open.
enum { MOST_STAND_INS = 64 };

static void add_leaves(const Level *level, Receivers *receivers, Ints *surfaces, int surface) {
    if (!ints_add_once(receivers->arena, surfaces, surface))
        return;
    const Ints leaves = sampler_leaves(level->sampler, surface);
    for (int i = 0; i < leaves.count; i++)
        ARRAY_PUSH(receivers->arena, &receivers->leaves, leaves.at[i]);
}

// Packs the samples that some luxel uses into tiles, and points the taps at their entries.
static Receivers pack_samples(Arena *arena, const Level *level, const Blur *blur, int luxels) {
    const Samples *samples = &blur->samples;
    const int width = blur->size[0], height = blur->size[1];
    int *entries = NEW_RAW(arena, int, samples->count);
    for (int i = 0; i < samples->count; i++)
        entries[i] = UNUSED;
    for (int i = 0; i < blur->firsts[luxels]; i++)
        entries[blur->taps[i].sample] = WANTED;

    Receivers receivers =
        receivers_new(arena, samples->count / TILE_POINTS + height / STRIP_ROWS + 2);
    Ints surfaces = {0};
    for (int top = 0; top < height; top += STRIP_ROWS) {
        if (width > 2 * STRIP_ROWS)
            receivers_next_tile(&receivers);
        for (int left = 0; left < width; left += 2)
            for (int t = top; t < min_int(top + STRIP_ROWS, height); t++)
                for (int i = t * width + left; i < t * width + min_int(left + 2, width); i++) {
                    if (entries[i] == UNUSED)
                        continue;
                    entries[i] = receivers_add(&receivers, sample_point(samples, i),
                                               sample_normal(samples, i), samples->surface[i]);
                    add_leaves(level, &receivers, &surfaces, samples->surface[i]);
                }
    }
    for (int i = 0; i < blur->firsts[luxels]; i++)
        blur->taps[i].sample = entries[blur->taps[i].sample];
    return receivers;
}

// Also takes away what negative lights leave below black.
static void core_layer(Layer layer, const Receivers *receivers, float least) {
    for (int t = 0; t < receivers->count; t++)
        for (int i = t * TILE_POINTS; i < t * TILE_POINTS + receivers->tiles[t].count; i++)
            if (vec3f_greatest(layer_at(layer, i)) <= least)
                layer_set(layer, i, grey(0));
}

static Layer filter_layer(Arena *arena, const Blur *blur, int luxels, Layer sampled) {
    float *values = NEW_RAW(arena, float, 3 * luxels);
    const Layer layer = {sampled.style, {values, values + luxels, values + 2 * luxels}};
    for (int i = 0; i < luxels; i++) {
        Vec3f sum = grey(0);
        for (const Tap *tap = blur->taps + blur->firsts[i]; tap < blur->taps + blur->firsts[i + 1];
             tap++)
            sum = vec3f_step(sum, layer_at(sampled, tap->sample), tap->weight);
        layer_set(layer, i, sum);
    }
    return layer;
}

// A face that is wholly in a wall may come out of it, as a door's does. So it borrows from the
// nearest face of its smooth surface that is in the open.
static int lit_stand_in(Arena *scratch, const Lighting *lighting, int buried) {
    const Surface *surfaces = lighting->level->scene->surfaces.at;
    Ints queue = {0};
    ARRAY_PUSH(scratch, &queue, buried);
    for (int i = 0; i < min_int(queue.count, MOST_STAND_INS); i++) {
        const Surface *surface = &surfaces[queue.at[i]];
        if (lighting->patches->grids[queue.at[i]].count)
            return queue.at[i];
        for (int edge = 0; edge < surface->winding.count; edge++)
            if (surface->neighbours[edge].surface >= 0)
                ints_add_once(scratch, &queue, surface->neighbours[edge].surface);
    }
    return buried;
}

static const LuxelPlace *place_luxels(Worker *worker, const Lighting *lighting, const Blur *blur,
                                      int index) {
    const Patches *patches = lighting->patches;
    const int luxels = surface_luxel_count(&lighting->level->scene->surfaces.at[index]);
    const int home = lit_stand_in(&worker->scratch, lighting, index);
    LuxelPlace *places = NEW_RAW(&worker->arena, LuxelPlace, luxels);
    for (int i = 0; i < luxels; i++) {
        const Vec3f point = sample_point(&blur->samples, blur->centres[i]);
        const int patch = patch_at(patches, blur->samples.surface[blur->centres[i]], point);
        const int borrowed = patch < 0 ? patch_at(patches, home, point) : -1;
        places[i] = borrowed < 0 ? (LuxelPlace){point, patch}
                                 : (LuxelPlace){patches->at[borrowed].origin, borrowed};
    }
    return places;
}

static void light_face(void *context, int index, Worker *worker) {
    const Lighting *lighting = context;
    const Level *level = lighting->level;
    const int luxels = surface_luxel_count(&level->scene->surfaces.at[index]);
    if (!luxels)
        return;
    const Blur blur = blur_surface(&worker->scratch, level, index);
    Receivers receivers = pack_samples(&worker->scratch, level, &blur, luxels);
    const Layers sampled = shine(level, lighting->lights, &receivers);

    Layer *layers = NEW_RAW(&worker->arena, Layer, sampled.list.count);
    for (int i = 0; i < sampled.list.count; i++) {
        core_layer(sampled.list.at[i], &receivers,
                   SAMPLE_CORING * level->corings[sampled.list.at[i].style]);
        layers[i] = filter_layer(&worker->arena, &blur, luxels, sampled.list.at[i]);
    }
    lighting->result.faces[index] =
        (FaceLight){place_luxels(worker, lighting, &blur, index), layers, sampled.list.count};
    average_patches(&worker->scratch, level, lighting->patches, index, &lighting->result);
}

DirectLight light_directly(const Level *level, const LightSet *lights, const Patches *patches) {
    Run *run = level->run;
    const int faces = level->scene->surfaces.count;
    Lighting lighting = {level,
                         lights,
                         patches,
                         {NEW(run->arena, FaceLight, faces),
                          NEW_RAW(run->arena, Glow, patches->count),
                          NEW(run->arena, float, patches->count)}};
    run_each(run, faces, light_face, &lighting);
    return lighting.result;
}
