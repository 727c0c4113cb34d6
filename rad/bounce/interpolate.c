// Between luxels and patches. The direct light that a patch reflects is the mean of the luxels
// under it, so it costs no rays of its own and has all their detail. The light that a luxel gets
// back is a weighted mean over the nearby patches that smooth edges join to its face: one kernel
// both interpolates and evens out the noise of their rays.
#include "common/base/bitset.h"
#include "rad/bounce/patches.h"

// A face that is wholly in a wall may come out of it, as a door's does. So it borrows from the
// nearest face that smooth edges join to it and that is in the open.
static int lit_stand_in(Arena *scratch, const Radiosity *radiosity, int buried) {
    const Scene *scene = radiosity->scene;
    if (radiosity->patches->grids[buried].count)
        return buried;
    uint64_t *queued = NEW(scratch, uint64_t, bitset_words(scene->faces.count));
    Ints queue = {0};
    ARRAY_PUSH(scratch, &queue, buried);
    for (int i = 0; i < queue.count; i++) {
        const LitFace *face = &scene->faces.at[queue.at[i]];
        if (radiosity->patches->grids[face->index].count)
            return face->index;
        for (int edge = 0; edge < face->winding.count; edge++) {
            const int other = face->neighbours[edge].face;
            if (other >= 0 && !bitset_has(queued, other)) {
                bitset_add(queued, other);
                ARRAY_PUSH(scratch, &queue, other);
            }
        }
    }
    return buried;
}

static LuxelPlaces place_luxels(Arena *arena, Arena *scratch, const Radiosity *radiosity,
                                const Filter *filter) {
    const LitFace *faces = radiosity->scene->faces.at, *face = filter->grid->face;
    const Patches *patches = radiosity->patches;
    const int home = lit_stand_in(scratch, radiosity, face->index);
    LuxelPlaces places = {NEW_RAW(arena, LuxelPlace, luxel_count(face))};
    for (int t = 0, i = 0; t < face->extent.size[1]; t++)
        for (int s = 0; s < face->extent.size[0]; s++, i++) {
            GridPoint centre = filter->grid->at[filter_centre(filter, s, t)];
            int patch = patch_at(patches, centre.face, centre.point);
            if (patch < 0 && (patch = patch_at(patches, home, centre.point)) >= 0) {
                centre.face = home;
                centre.point = patches->at[patch].origin;
                centre.normal = face_normal_at(radiosity->scene, &faces[home], centre.point);
            }
            places.at[i] = (LuxelPlace){centre.point, patch};
            if (!faces[centre.face].normals)
                continue;
            if (!places.normals)
                places.normals = NEW_RAW(arena, Vec3f, luxel_count(face));
            places.normals[i] = centre.normal;
        }
    return places;
}

typedef struct {
    int sample;
    float weight;
} Tap;

// How much of a luxel's width lies in a range; never quite none, for a patch that has no width.
static float overlap(const float range[2], int luxel) {
    const float low = max_float(range[0], (float)luxel - 0.5f);
    return max_float(min_float(range[1], (float)luxel + 0.5f) - low, 1e-6f);
}

// The luxels under a patch, with the share of it that each covers.
static int cover_patch(const Scene *scene, const Patch *patch, int margin, Tap *taps) {
    const int *size = scene->faces.at[patch->face].extent.size;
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
static int keep_luxels_in_sight(const Scene *scene, const FaceLight *face, const Patch *patch,
                                Tap *taps, int count) {
    int kept = 0;
    for (int first = 0; first < count; first += TILE_POINTS) {
        Tile tile;
        tile.count = 0;
        for (int i = first; i < min_int(first + TILE_POINTS, count); i++)
            tile_add(&tile, face->places.at[taps[i].sample].point);
        for (uint64_t seen = points_in_sight(scene, &tile, patch->origin); seen; seen &= seen - 1)
            taps[kept++] = taps[first + lowest_bit(seen)];
    }
    return kept;
}

// `taps` has room for all the face's luxels.
static PatchLight average_patch(const Scene *scene, const FaceLight *face, const Patch *patch,
                                Tap *taps, float *darkest) {
    int count = cover_patch(scene, patch, 0, taps);
    if (face->layers.list.count && !face_is_clear(scene, patch->face)) {
        count = keep_luxels_in_sight(scene, face, patch, taps, count);
        if (!count) // it is narrower than a luxel, so look one further out
            count =
                keep_luxels_in_sight(scene, face, patch, taps, cover_patch(scene, patch, 1, taps));
    }
    StyleSum mean;
    sum_clear(&mean);
    for (int l = 0; count && l < face->layers.list.count; l++) {
        const Layer *layer = &face->layers.list.at[l];
        Vec3f sum = grey(0);
        float total = 0, least = 1e30f;
        for (int i = 0; i < count; i++) {
            const Vec3f colour = layer_at(*layer, taps[i].sample);
            sum = vec3f_step(sum, colour, taps[i].weight);
            total += taps[i].weight;
            least = min_float(least, mean_of(colour));
        }
        sum_add(&mean, layer->style, vec3f_scale(sum, 1 / total));
        if (layer->style == 0)
            *darkest = least;
    }
    return light_of_sum(&mean, 1);
}

void radiosity_keep_direct(Radiosity *radiosity, Worker *worker, const Filter *filter,
                           const Layers *luxels) {
    const int index = filter->grid->face->index;
    FaceLight *face = &radiosity->faces[index];
    *face = (FaceLight){place_luxels(&worker->arena, &worker->scratch, radiosity, filter),
                        layers_copy(&worker->arena, luxels)};
    const PatchGrid *grid = &radiosity->patches->grids[index];
    Tap *taps = NEW_RAW(&worker->scratch, Tap, luxels->size);
    for (int i = grid->first; i < grid->first + grid->count; i++)
        radiosity->lit[i] = average_patch(radiosity->scene, face, &radiosity->patches->at[i], taps,
                                          &radiosity->darkest[i]);
}

Layers radiosity_kept_direct(const Radiosity *radiosity, Arena *arena, int face) {
    return layers_copy(arena, &radiosity->faces[face].layers);
}

void radiosity_interpolate(const Radiosity *radiosity, int face, const Filter *filter,
                           Layers *layers) {
    const LuxelPlaces places = filter
                                   ? place_luxels(layers->arena, layers->arena, radiosity, filter)
                                   : radiosity->faces[face].places;
    SIMD_PICK(radiosity->scene->run->simd, add_patch_light)(radiosity, places, layers);
}
