// The direct light that a patch reflects is the mean of the luxels under it, so it costs no rays of
// its own and has all their detail.
#include "rad/halflife/direct/blur.h"
#include "rad/halflife/direct/direct.h"

// How much of a luxel's width lies in a range; never quite none, for a patch that has no width.
static float overlap(const float range[2], int luxel) {
    const float low = max_float(range[0], (float)luxel - 0.5f);
    return max_float(min_float(range[1], (float)luxel + 0.5f) - low, 1e-6f);
}

// The luxels under a patch, with the share of it that each covers.
static int cover_patch(const Level *level, const Patch *patch, int margin, Tap *taps) {
    const int *size = level->scene->surfaces.at[patch->surface].extent.size;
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
static int keep_in_sight(const Level *level, const FaceLight *face, const Patch *patch, Tap *taps,
                         int count) {
    int kept = 0;
    for (int first = 0; first < count; first += TILE_POINTS) {
        Tile tile;
        tile.count = 0;
        for (int i = first; i < min_int(first + TILE_POINTS, count); i++)
            tile_add(&tile, face->places[taps[i].sample].point);
        for (uint64_t seen = points_in_sight(level, &tile, patch->origin); seen; seen &= seen - 1)
            taps[kept++] = taps[first + lowest_bit(seen)];
    }
    return kept;
}

// `taps` has room for all the face's luxels.
static Glow average_patch(const Level *level, const FaceLight *face, const Patch *patch, Tap *taps,
                          float *darkest) {
    int count = cover_patch(level, patch, 0, taps);
    if (face->layer_count && !sampler_is_clear(level->sampler, patch->surface)) {
        count = keep_in_sight(level, face, patch, taps, count);
        if (!count) // it is narrower than a luxel, so look one further out
            count = keep_in_sight(level, face, patch, taps, cover_patch(level, patch, 1, taps));
    }
    Mix mix;
    mix_clear(&mix);
    for (const Layer *layer = face->layers; count && layer < face->layers + face->layer_count;
         layer++) {
        Vec3f sum = grey(0);
        float total = 0, least = 1e30f;
        for (int i = 0; i < count; i++) {
            const Vec3f colour = layer_at(*layer, taps[i].sample);
            sum = vec3f_step(sum, colour, taps[i].weight);
            total += taps[i].weight;
            least = min_float(least, mean_of(colour));
        }
        mix_add(&mix, layer->style, vec3f_scale(sum, 1 / total));
        if (layer->style == 0)
            *darkest = least;
    }
    return glow_of_mix(&mix, 1);
}

void average_patches(Arena *scratch, const Level *level, const Patches *patches, int surface,
                     const DirectLight *direct) {
    const PatchGrid *grid = &patches->grids[surface];
    Tap *taps = NEW_RAW(scratch, Tap, surface_luxel_count(&level->scene->surfaces.at[surface]));
    for (int i = grid->first; i < grid->first + grid->count; i++)
        direct->patches[i] = average_patch(level, &direct->faces[surface], &patches->at[i], taps,
                                           &direct->darkest[i]);
}
