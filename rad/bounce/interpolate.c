// Between luxels and patches. The direct light that a patch reflects is the mean of the luxels
// under it, so it costs no rays of its own and has all their detail. The light that a luxel gets
// back is a weighted mean over the nearby patches that smooth edges join to its face: one kernel
// both interpolates and evens out the noise of their rays.
#include "common/base/bitset.h"
#include "rad/bounce/patches.h"

// A patch has one list for all its points. It holds the patches that reach this share of its radius
// from its centre: any others have little weight even at its corners.
#define LIST_MARGIN 0.75f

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

static const LuxelPlace *place_luxels(Arena *arena, Arena *scratch, const Radiosity *radiosity,
                                      const Filter *filter) {
    const Patches *patches = radiosity->patches;
    const LitFace *face = filter->grid->face;
    const int home = lit_stand_in(scratch, radiosity, face->index);
    LuxelPlace *places = NEW_RAW(arena, LuxelPlace, luxel_count(face));
    for (int t = 0, i = 0; t < face->extent.size[1]; t++)
        for (int s = 0; s < face->extent.size[0]; s++, i++) {
            const GridPoint *centre = &filter->grid->at[filter_centre(filter, s, t)];
            const int patch = patch_at(patches, centre->face, centre->point);
            const int borrowed = patch < 0 ? patch_at(patches, home, centre->point) : -1;
            places[i] = borrowed < 0 ? (LuxelPlace){centre->point, patch}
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
            tile_add(&tile, face->places[taps[i].sample].point);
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

typedef struct {
    const Scene *scene;
    const Patches *patches;
    NearPatches *near_patches;
} NearSearch;

// Spreads over smooth edges to the faces whose patches could reach this one.
static Ints find_near_faces(Arena *scratch, const NearSearch *search, int index) {
    const LitFace *faces = search->scene->faces.at, *own = &faces[index];
    const Patches *patches = search->patches;
    Ints near = {0};
    ARRAY_PUSH(scratch, &near, index);
    for (int i = 0; i < near.count; i++)
        for (int edge = 0; edge < faces[near.at[i]].winding.count; edge++) {
            const int other = faces[near.at[i]].neighbours[edge].face;
            if (other < 0 || !patches->grids[other].count || ints_hold(near.at, near.count, other))
                continue;
            const float reach = kernel_reach(&patches->at[patches->grids[index].first],
                                             patches->at[patches->grids[other].first].whole_reach);
            // Half the cosine, since a luxel's smoothed normal leans towards its neighbours.
            if (vec3_dot(own->plane.normal, faces[other].plane.normal) > KERNEL_LEAST_COSINE / 2 &&
                box_overlaps(box_padded(own->bounds, reach), faces[other].bounds))
                ARRAY_PUSH(scratch, &near, other);
        }
    return near;
}

// Appends the patches of a face that are in reach of `own`.
static void add_in_reach(Arena *scratch, const Patches *patches, const Patch *own, int face,
                         Ints *list) {
    const PatchGrid *grid = &patches->grids[face];
    const Patch *first = &patches->at[grid->first], *end = first + grid->count;
    const float margin = LIST_MARGIN * own->radius;
    int ends[2][2];
    for (int axis = 0; axis < 2; axis++) {
        const float centre = grid_coordinate(&grid->grid, axis, own->origin);
        const float cells =
            (kernel_reach(own, first->whole_reach) + margin) * vec3f_length(grid->grid.axes[axis]);
        ends[axis][0] = grid_clamp(&grid->grid, axis, centre - cells);
        ends[axis][1] = grid_clamp(&grid->grid, axis, centre + cells);
    }
    for (int t = ends[1][0]; t <= ends[1][1]; t++)
        for (int s = ends[0][0]; s <= ends[0][1]; s++) {
            const int cell = t * grid->grid.size[0] + s;
            for (const Patch *patch = first + grid->cells[cell].patch;
                 patch < end && patch->cell == cell; patch++) {
                const Vec3f gap = vec3f_sub(patch->origin, own->origin);
                const float reach = kernel_reach(own, patch->reach) + margin;
                if (vec3f_dot(gap, gap) < reach * reach && patch != own)
                    ARRAY_PUSH(scratch, list, (int)(patch - patches->at));
            }
        }
}

// Drops the patches that are behind a wall. Over a bend the rays are raised, to clear the ridge,
// but by no more than a quarter of a reach, lest they clear a wall as well.
static int keep_patches_in_sight(const NearSearch *search, int *list, int count) {
    const Patch *patches = search->patches->at, *own = &patches[list[0]];
    float rise = 0;
    for (int i = 1; i < count; i++)
        rise = max_float(rise,
                         vec3f_dot(own->normal, vec3f_sub(own->origin, patches[list[i]].origin)));
    rise = min_float(rise, own->whole_reach / 4);
    const Vec3f eye = vec3f_step(own->origin, own->normal, rise);
    int kept = 1;
    for (int first = 1; first < count; first += TILE_POINTS) {
        Tile tile;
        tile.count = 0;
        for (int i = first; i < min_int(first + TILE_POINTS, count); i++)
            tile_add(&tile, vec3f_step(patches[list[i]].origin, patches[list[i]].normal, rise));
        for (uint64_t seen = points_in_sight(search->scene, &tile, eye); seen; seen &= seen - 1)
            list[kept++] = list[first + lowest_bit(seen)];
    }
    return kept;
}

static void list_face(void *context, int index, Worker *worker) {
    const NearSearch *search = context;
    const Patches *patches = search->patches;
    const PatchGrid *grid = &patches->grids[index];
    if (!grid->count)
        return;
    Arena *scratch = &worker->scratch;
    const Ints near = find_near_faces(scratch, search, index);
    Ints list = {0};
    for (int patch = grid->first; patch < grid->first + grid->count; patch++) {
        list.count = 0;
        ARRAY_PUSH(scratch, &list, patch);
        add_in_reach(scratch, patches, &patches->at[patch], index, &list);
        const int surely_seen = face_is_clear(search->scene, index) ? list.count : 1;
        for (int i = 1; i < near.count; i++)
            add_in_reach(scratch, patches, &patches->at[patch], near.at[i], &list);
        if (list.count > surely_seen)
            list.count = keep_patches_in_sight(search, list.at, list.count);
        search->near_patches[patch] =
            (NearPatches){COPY(&worker->arena, int, list.at, list.count), list.count};
    }
}

const NearPatches *find_near_patches(const Scene *scene, const Patches *patches) {
    NearSearch search = {scene, patches, NEW_RAW(scene->run->arena, NearPatches, patches->count)};
    parallel_for(scene->run->worker, scene->faces.count, list_face, &search);
    return search.near_patches;
}

// Sets `sum` to that of the weighted lights at a point, and returns the factor that makes it their
// mean.
static float interpolate_at(const Patches *patches, NearPatches list, const PatchLight *lights,
                            Vec3f point, Vec3f normal, StyleSum *sum) {
    const Patch *own = &patches->at[list.at[0]];
    // Where no patch reaches, the point's own has it all.
    float total = 1e-9f;
    sum_clear(sum);
    sum_add_light(sum, &lights[list.at[0]], total);
    for (int i = 0; i < list.count; i++) {
        const float weight = kernel_weight(own, &patches->at[list.at[i]], point, normal);
        sum_add_light(sum, &lights[list.at[i]], weight);
        total += weight;
    }
    return 1 / total;
}

void radiosity_interpolate(const Radiosity *radiosity, int face, const Filter *filter,
                           Layers *layers) {
    const Scene *scene = radiosity->scene;
    const LuxelPlace *places = filter
                                   ? place_luxels(layers->arena, layers->arena, radiosity, filter)
                                   : radiosity->faces[face].places;
    const Layer steady = layers_get(layers, 0);
    for (int i = 0; i < layers->size; i++) {
        if (places[i].patch < 0)
            continue;
        const Patch *patch = &radiosity->patches->at[places[i].patch];
        const Vec3f normal =
            face_normal_at(&scene->faces.at[patch->face], vec3_widen(places[i].point));
        StyleSum sum;
        const float factor =
            interpolate_at(radiosity->patches, radiosity->near_patches[places[i].patch],
                           radiosity->received, places[i].point, normal, &sum);
        layer_set(steady, i, vec3f_step(layer_at(steady, i), sum.rgb[0], factor));
        for (uint64_t left = sum.used; left; left &= left - 1) {
            const int style = lowest_bit(left);
            const Layer layer = layers_get(layers, style);
            const Vec3f light = vec3f_step(layer_at(layer, i), sum.rgb[style], factor);
            if (vec3f_greatest(light) >= scene->corings[style])
                layer_set(layer, i, light);
        }
    }
}
