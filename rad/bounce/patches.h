// What the steps of radiosity share: patches, the cells that take slowly varying light and reflect
// all light; the light on them; and the transfers between them.
#pragma once

#include "rad/bounce/bounce.h"
#include "rad/bounce/spread.h"

// One more than a face can store, so that a face still learns when it has too many.
enum { PATCH_STYLES = MAX_FACE_STYLES + 1 };

// Light at one place: style 0 and the brightest others. A zeroed light is black.
typedef struct {
    uint8_t styles[PATCH_STYLES - 1]; // of the slots after the first; 0 ends the list
    Vec3f rgb[PATCH_STYLES];
} PatchLight;

// A sum in all styles. Start one with sum_clear.
typedef struct {
    uint64_t used; // the styles besides 0 whose entry is set
    Vec3f rgb[ENGINE_STYLES];
} StyleSum;

static inline bool light_has(const PatchLight *light, int slot) {
    return slot == 0 || (slot < PATCH_STYLES && light->styles[slot - 1]);
}

static inline int light_style(const PatchLight *light, int slot) {
    return slot ? light->styles[slot - 1] : 0;
}

static inline void sum_clear(StyleSum *sum) {
    sum->used = 0;
    sum->rgb[0] = grey(0);
}

// A negative style is light that was lost.
static inline void sum_add(StyleSum *sum, int style, Vec3f colour) {
    if (style < 0)
        return;
    if (style && !(sum->used >> style & 1)) {
        sum->used |= UINT64_C(1) << style;
        sum->rgb[style] = grey(0);
    }
    sum->rgb[style] = vec3f_add(sum->rgb[style], colour);
}

static inline void sum_add_light(StyleSum *sum, const PatchLight *light, float factor) {
    sum->rgb[0] = vec3f_step(sum->rgb[0], light->rgb[0], factor);
    for (int slot = 1; light_has(light, slot); slot++)
        sum_add(sum, light_style(light, slot), vec3f_scale(light->rgb[slot], factor));
}

// Adds a light that has passed a filter, and a `gate` as style_through has it.
void sum_add_filtered(StyleSum *sum, const PatchLight *light, Vec3f filter, int gate);

PatchLight light_of_sum(const StyleSum *sum, float factor);

// The mean over the channels, with every style on.
static inline float light_brightness(const PatchLight *light) {
    float sum = 0;
    for (int slot = 0; light_has(light, slot); slot++)
        sum += mean_of(light->rgb[slot]);
    return sum;
}

// patches.c

typedef struct {
    Vec3f origin; // lifted, and in the open
    Vec3f normal;
    float area, radius;
    float reach;       // of its share in the light of luxels; see kernel_weight
    float whole_reach; // the same for a whole cell
    int face, cell, leaf;
    float luxels[2][2]; // its least and greatest luxel coordinate on each axis
} Patch;

// In cells. Any less and the cells show; any more only blurs.
#define KERNEL_REACH 1.25f

// Its area, in whole cells or thereabouts.
static inline float patch_cells(const Patch *patch) {
    return patch->area * (KERNEL_REACH * KERNEL_REACH) / (patch->whole_reach * patch->whole_reach);
}

// A detail wall or an opaque entity can stand across a cell without cutting its face. One patch on
// both sides would carry light through it, so such a cell is taken apart.
// A convex part of a cell that is in the open, lifted. Those that touch share a `group`.
typedef struct {
    Winding winding;
    int group; // from 0
} CellPart;

typedef struct {
    CellPart *at;
    int count;
    int groups;
} CellParts;

// The group that a point of the cell is in, or nearest to.
int parts_group_at(const CellParts *parts, Vec3f point);

// A cell that is empty or buried is given the patch of one nearby.
typedef struct {
    int patch;              // counted from the face's first
    const CellParts *parts; // if not null, it has a patch for each group, from `patch` on
} PatchCell;

// The patches of one face.
typedef struct {
    ChopGrid grid;
    int first, count;
    const PatchCell *cells;
} PatchGrid;

typedef struct {
    Patch *at;
    int count;
    PatchGrid *grids; // for each face

    // Batch b is order[batches.at[b]] up to order[batches.at[b + 1]]: at most a tile of
    // patches that lie close together, whatever their face.
    int *order;
    Ints batches;
} Patches;

typedef struct {
    const int *at;
    int count;
} PatchBatch;

static inline int batch_count(const Patches *patches) {
    return patches->batches.count - 1;
}

static inline PatchBatch batch_of(const Patches *patches, int batch) {
    const int *firsts = patches->batches.at;
    return (PatchBatch){patches->order + firsts[batch], firsts[batch + 1] - firsts[batch]};
}

Patches patches_cut(Scene *scene);
void patches_batch(const Scene *scene, Patches *patches);

// The patch as convex pieces on its face.
Windings patch_outline(Arena *arena, const Scene *scene, const Patches *patches, int index);

// The patch at a point of a face, or -1 if the face has none.
static inline int patch_at(const Patches *patches, int face, Vec3f point) {
    const PatchGrid *grid = &patches->grids[face];
    if (!grid->count)
        return -1;
    const PatchCell *cell = &grid->cells[grid_index(&grid->grid, point)];
    return grid->first + cell->patch + (cell->parts ? parts_group_at(cell->parts, point) : 0);
}

// gather.c

// A ray that was filtered or gated on its way, or that counts for more or less than one.
typedef struct {
    int patch; // -1 for sky
    int gate;
    Vec3f filter;
    Vec3f direction;
} FilteredTransfer;

// What a patch sees.
typedef struct {
    int *plain; // the patches met by plain rays
    const FilteredTransfer *filtered;
    int plain_count, filtered_count;
    int rays;
    int sky_count;
    Vec3f sky_directions; // their sum
} Transfers;

static inline int sky_hits(const Transfers *seen) {
    int hits = seen->sky_count;
    for (int i = 0; i < seen->filtered_count; i++)
        hits += seen->filtered[i].patch < 0;
    return hits;
}

// Some of a patch's rays; see spread_rays.
typedef struct {
    int patch;
    int had, total;
} RayBatch;

// Counts of rays are powers of two. One that falls short by less than this is not doubled.
#define RAYS_SHORT 1.2f

static inline int rays_rounded(float rays, int most) {
    int count = 1;
    while (count < most && (float)count * RAYS_SHORT < rays)
        count *= 2;
    return count;
}

typedef struct {
    const Scene *scene;
    const Lights *lights;
    const Patches *patches;
    int *sky_rays; // for each patch: those that gave it its sky, so that others bring none; or 0
    const Turns *turns;
} PatchGatherer;

const PatchGatherer *gatherer_new(const Scene *scene, const Lights *lights, const Patches *patches);

// The lists are in `arena`, which must not be `scratch`.
Transfers transfers_trace(const PatchGatherer *gatherer, Arena *arena, Arena *scratch,
                          RayBatch cast);

// Adds the sum over the rays. With null `leaving`, that is the sky's light alone.
void transfers_sum(const PatchGatherer *gatherer, int patch, const Transfers *seen,
                   const PatchLight *leaving, StyleSum *sum);

// Traces and sums rays that need not be kept, and returns how many met the sky.
int transfers_gather(const PatchGatherer *gatherer, Worker *worker, RayBatch cast,
                     const PatchLight *leaving, StyleSum *sum);

// Runs a task for each of some patches, which cast so many rays together: on several threads if
// that is worth it.
void patches_each(Worker *worker, int count, int rays, Task task, void *context);

// The sum over the rays of their brightness squared: in style 0, and with every style on.
typedef struct {
    float steady, all;
} Squares;

Squares transfers_squares(const PatchGatherer *gatherer, int patch, const Transfers *seen,
                          const PatchLight *leaving);

// near.simd.c

// The patches that have a share in the light at the points of one patch, itself first.
typedef struct {
    const int *at;
    int count;
} NearPatches;

// A task for each face, which sets its patches' lists in a Radiosity.
SIMD_DECLARE(void, find_near_patches, (void *context, int face, Worker *worker));

// Where normals differ by this cosine, the weight is gone: light must not run round a pillar.
#define KERNEL_LEAST_COSINE 0.5f

// A fine patch beside a coarse one lets it reach only so many times its own reach.
static inline float kernel_reach(const Patch *own, float reach) {
    return min_float(reach, 2 * own->whole_reach);
}

// The weight of `other` at a point of `own`.
static inline float kernel_weight(const Patch *own, const Patch *other, Vec3f point, Vec3f normal) {
    const Vec3f gap = vec3f_sub(other->origin, point);
    const float reach = kernel_reach(own, other->reach), inverse = 1 / (reach * reach);
    const float bend = (1 - vec3f_dot(normal, other->normal)) * (1 / (1 - KERNEL_LEAST_COSINE));
    const float left = max_float(1 - vec3f_dot(gap, gap) * inverse - bend, 0);
    return left * left * other->area * inverse;
}

// interpolate.c

// Where a luxel came to lie, which may be on a neighbour.
typedef struct {
    Vec3f point;
    int patch; // -1 if it is buried
} LuxelPlace;

typedef struct {
    LuxelPlace *at;
    Vec3f *normals; // set only for those that lie on curved faces
} LuxelPlaces;

// blend.simd.c: adds the weighted mean of what the near patches have received.
SIMD_DECLARE(void, add_patch_light,
             (const Radiosity *radiosity, LuxelPlaces places, Layers *layers));

// A face's direct light, as it is kept.
typedef struct {
    LuxelPlaces places;
    Layers layers;
} FaceLight;

// radiosity.c

// A patch's first rays, by style 0 and by all styles.
typedef struct {
    float mean[2], square[2];
} Moments;

struct Radiosity {
    const Scene *scene;
    const Lights *lights;
    Patches *patches;
    NearPatches *near_patches; // for each patch, as are most of the rest
    FaceLight *faces;
    float *darkest;       // the least brightness of its luxels in style 0
    PatchLight *lit;      // all that it reflects, apart from what its rays bring
    PatchLight *received; // the same, less what its luxels already have; at last, the result

    LightSet hot_spots;
    int hot_spot_count;
    const LightSet *set; // whose light the patches are being given
    const PatchGatherer *gatherer;
    Arena *arenas; // one for each worker, for what is needed only while solving
    Transfers *transfers;
    PatchLight *leaving; // null until there is a bounce
    PatchLight *next;    // room for the next bounce; at last, the mean of the first rays
    Moments *moments;
    bool *changed; // for each batch, by the last bounce
    int *rays;     // for each batch
};

// Gives a patch light that its luxels lack, and that it reflects.
void patch_receive(const Radiosity *radiosity, int patch, const StyleSum *light);

// The brightness of a patch's darkest luxel in style 0, apart from what its rays bring. The curve
// is steepest there, and noise shows most.
static inline float patch_known_light(const Radiosity *radiosity, int patch) {
    return radiosity->darkest[patch] * (float)radiosity->scene->options.direct_scale +
           mean_of(radiosity->received[patch].rgb[0]);
}

// hotspots.c

// Takes the hot spots' light from `lit`, and gives it as `count` area lights.
LightSet hot_spots_promote(const Scene *scene, const Patches *patches, PatchLight *lit, int *count);

// openings.c

// Gives their sky to the patches that see it through small openings. Needs their first rays.
void openings_settle(const Radiosity *radiosity);
