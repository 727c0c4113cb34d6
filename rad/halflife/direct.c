#include "rad/halflife/direct.h"

#include "rad/halflife/blur.h"
#include "rad/halflife/shine.h"

typedef struct {
    const Level *level;
    const LightSet *lights;
    const Patches *patches;
    DirectLight result;
} Lighting;

enum { UNUSED = -1, WANTED = -2 };

// A strip of this many rows, taken two columns at a time, fills square tiles, and each eight
// samples that are traced together lie two by four.
enum { STRIP_ROWS = 8 };

// How far the search goes for a face in the open.
enum { MOST_STAND_INS = 64 };

static bool add_once(Arena *arena, Ints *items, int item) {
    for (int i = items->count - 1; i >= 0; i--)
        if (items->at[i] == item)
            return false;
    ARRAY_PUSH(arena, items, item);
    return true;
}

static void add_leaves(const Level *level, Receivers *receivers, Ints *surfaces, int surface) {
    if (!add_once(receivers->arena, surfaces, surface))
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

static Layer filter_layer(Arena *arena, const Blur *blur, int luxels, Layer sampled, float coring) {
    float *values = NEW_RAW(arena, float, 3 * luxels);
    const Layer layer = {sampled.style, {values, values + luxels, values + 2 * luxels}};
    for (int i = 0; i < luxels; i++) {
        Vec3f sum = grey(0);
        for (const Tap *tap = blur->taps + blur->firsts[i]; tap < blur->taps + blur->firsts[i + 1];
             tap++)
            sum = vec3f_step(sum, layer_at(sampled, tap->sample), tap->weight);
        layer_set(layer, i, vec3f_greatest(sum) > coring ? sum : grey(0));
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
                add_once(scratch, &queue, surface->neighbours[edge].surface);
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

// How much of a luxel's width lies in a range; never quite none, for a patch that has no width.
static float overlap(const float range[2], int luxel) {
    const float low = max_float(range[0], (float)luxel - 0.5f);
    return max_float(min_float(range[1], (float)luxel + 0.5f) - low, 1e-6f);
}

static void average_patch(const Lighting *lighting, const FaceLight *face, int index) {
    const Patch *patch = &lighting->patches->at[index];
    const int *size = lighting->level->scene->surfaces.at[patch->surface].extent.size;
    int ends[2][2];
    for (int axis = 0; axis < 2; axis++)
        for (int end = 0; end < 2; end++)
            ends[axis][end] =
                (int)clamp_float(patch->luxels[axis][end] + 0.5f, 0, (float)(size[axis] - 1));
    Mix mix;
    mix_clear(&mix);
    for (const Layer *layer = face->layers; layer < face->layers + face->layer_count; layer++) {
        Vec3f sum = grey(0);
        float total = 0, darkest = 1e30f;
        for (int t = ends[1][0]; t <= ends[1][1]; t++)
            for (int s = ends[0][0]; s <= ends[0][1]; s++) {
                const float weight = overlap(patch->luxels[0], s) * overlap(patch->luxels[1], t);
                const Vec3f colour = layer_at(*layer, t * size[0] + s);
                sum = vec3f_step(sum, colour, weight);
                total += weight;
                darkest = min_float(darkest, mean_of(colour));
            }
        mix_add(&mix, layer->style, vec3f_scale(sum, 1 / total));
        if (layer->style == 0)
            lighting->result.darkest[index] = darkest;
    }
    lighting->result.patches[index] = glow_of_mix(&mix, 1);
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
    for (int i = 0; i < sampled.list.count; i++)
        layers[i] = filter_layer(&worker->arena, &blur, luxels, sampled.list.at[i],
                                 0.1f * level->corings[sampled.list.at[i].style]);
    FaceLight *face = &lighting->result.faces[index];
    *face = (FaceLight){place_luxels(worker, lighting, &blur, index), layers, sampled.list.count};
    const PatchGrid *grid = &lighting->patches->grids[index];
    for (int patch = grid->first; patch < grid->first + grid->count; patch++)
        average_patch(lighting, face, patch);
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
