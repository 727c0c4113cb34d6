#include "rad/halflife/direct/direct.h"

#include "rad/halflife/direct/blur.h"
#include "rad/halflife/direct/shine.h"
#include "rad/ints.h"

typedef struct {
    const Level *level;
    const LightSet *lights;
    const Patches *patches;
    DirectLight result;
} Lighting;

// A sample is dropped at this share of the coring.
#define SAMPLE_CORING 0.1f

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

// How much of a luxel's width lies in a range; never quite none, for a patch that has no width.
static float overlap(const float range[2], int luxel) {
    const float low = max_float(range[0], (float)luxel - 0.5f);
    return max_float(min_float(range[1], (float)luxel + 0.5f) - low, 1e-6f);
}

// The luxels under a patch, with the share of it that each covers.
static int cover_patch(const Lighting *lighting, const Patch *patch, int margin, Tap *taps) {
    const int *size = lighting->level->scene->surfaces.at[patch->surface].extent.size;
    int ends[2][2];
    for (int axis = 0; axis < 2; axis++)
        for (int end = 0; end < 2; end++) {
            const float luxel = patch->luxels[axis][end] + 0.5f + (float)(end ? margin : -margin);
            ends[axis][end] = (int)clamp_float(luxel, 0, (float)(size[axis] - 1));
        }
    int count = 0;
    for (int t = ends[1][0]; t <= ends[1][1]; t++)
        for (int s = ends[0][0]; s <= ends[0][1]; s++)
            taps[count++] =
                (Tap){t * size[0] + s, overlap(patch->luxels[0], s) * overlap(patch->luxels[1], t)};
    return count;
}

// Drops the luxels that a wall hides from the patch.
static int keep_in_sight(const Lighting *lighting, const FaceLight *face, const Patch *patch,
                         Tap *taps, int count) {
    int kept = 0;
    for (int first = 0; first < count; first += TILE_POINTS) {
        Tile tile;
        tile.count = 0;
        for (int i = first; i < min_int(first + TILE_POINTS, count); i++)
            tile_add(&tile, face->places[taps[i].sample].point);
        for (uint64_t seen = points_in_sight(lighting->level, &tile, patch->origin); seen;
             seen &= seen - 1)
            taps[kept++] = taps[first + lowest_bit(seen)];
    }
    return kept;
}

// `taps` has room for all the face's luxels.
static void average_patch(const Lighting *lighting, const FaceLight *face, int index, Tap *taps) {
    const Patch *patch = &lighting->patches->at[index];
    int count = cover_patch(lighting, patch, 0, taps);
    if (face->layer_count && !sampler_is_clear(lighting->level->sampler, patch->surface)) {
        count = keep_in_sight(lighting, face, patch, taps, count);
        if (!count)
            count =
                keep_in_sight(lighting, face, patch, taps, cover_patch(lighting, patch, 1, taps));
    }
    Mix mix;
    mix_clear(&mix);
    for (const Layer *layer = face->layers; count && layer < face->layers + face->layer_count;
         layer++) {
        Vec3f sum = grey(0);
        float total = 0, darkest = 1e30f;
        for (int i = 0; i < count; i++) {
            const Vec3f colour = layer_at(*layer, taps[i].sample);
            sum = vec3f_step(sum, colour, taps[i].weight);
            total += taps[i].weight;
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
    for (int i = 0; i < sampled.list.count; i++) {
        core_layer(sampled.list.at[i], &receivers,
                   SAMPLE_CORING * level->corings[sampled.list.at[i].style]);
        layers[i] = filter_layer(&worker->arena, &blur, luxels, sampled.list.at[i]);
    }
    FaceLight *face = &lighting->result.faces[index];
    *face = (FaceLight){place_luxels(worker, lighting, &blur, index), layers, sampled.list.count};
    const PatchGrid *grid = &lighting->patches->grids[index];
    Tap *taps = NEW_RAW(&worker->scratch, Tap, luxels);
    for (int patch = grid->first; patch < grid->first + grid->count; patch++)
        average_patch(lighting, face, patch, taps);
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
