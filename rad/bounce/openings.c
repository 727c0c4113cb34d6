// Sky that is seen through a small opening. A patch's first rays meet it too seldom to tell how
// much there is, or even that there is any, and the few that do would be blotches. So the patches
// of a batch pool their rays to find the opening's size. Where it would still be noisy, each patch
// measures its sky once and for all, with enough rays that several go through. Those
// beside it then follow, so that a batch that missed the opening leaves no dark island.
#include "rad/bounce/patches.h"

// A patch is indoors if no more of its first rays than this met the sky.
enum { INDOOR_HITS = 1 };

// A batch looks for an opening until one that it has not found would give less than MISSED_BYTES,
// or until it has met the sky so often that it knows the size.
#define MISSED_BYTES 3.0f
enum { ENOUGH_HITS = 8 };

// The noise that may stay, in bytes. It is the same at any quality, as it shows in a dark room.
#define SKY_TOLERANCE 0.7f

// A luxel is the mean of about 2.5 patches, and has the noise of one over the root of that.
#define KERNEL_GAIN 1.6f

// A patch follows its neighbour if it would otherwise be darker by this many bytes.
#define LEAST_STEP 1.5f

// The last rays serve a patch that needs no more than the first of these. The second is as many
// as their lattice was chosen for.
enum { FEW_SKY_RAYS = 512, MOST_SKY_RAYS = 1 << 15 };

typedef struct {
    int patch;
    float cells;    // its area, in whole cells
    float contrast; // in bytes, of a whole hemisphere of sky, if the curve were straight from here
} IndoorPatch;

typedef struct {
    IndoorPatch at[TILE_POINTS];
    int count;
    float cells, contrast; // in all, and at most
    int rays, hits;
} Indoors;

typedef struct {
    const Radiosity *radiosity;
    // The share of sky in the view of each patch that the last round measured, and that this one
    // has; 0 for the others.
    float *found, *finding;
} OpeningSearch;

static float brightest_sky(const Lights *lights) {
    float sum = 0;
    for (int i = 0; i < lights->skies.count; i++)
        sum += max_float(mean_of(lights->skies.at[i].toward), mean_of(lights->skies.at[i].away));
    return sum;
}

// Of the curve, at the light that the patch is known to have.
static float slope_at(const Radiosity *radiosity, int index) {
    const Scene *scene = radiosity->scene;
    const Transfers *seen = &radiosity->transfers[index];
    float known = patch_known_light(radiosity, index);
    for (int i = 0; radiosity->leaving && i < seen->plain_count; i++)
        known += mean_of(radiosity->leaving[seen->plain[i]].rgb[0]) / (float)seen->rays;
    return scene->rules->tone_slope(scene, material_of(scene, radiosity->patches->at[index].face),
                                    known);
}

static IndoorPatch indoor_patch(const Radiosity *radiosity, int index) {
    return (IndoorPatch){index, patch_cells(&radiosity->patches->at[index]),
                         brightest_sky(radiosity->lights) * slope_at(radiosity, index)};
}

static Indoors find_indoors(const Radiosity *radiosity, PatchBatch batch) {
    Indoors indoors = {0};
    for (int i = 0; i < batch.count; i++) {
        const Transfers *seen = &radiosity->transfers[batch.at[i]];
        const int hits = sky_hits(seen);
        if (hits > INDOOR_HITS)
            continue;
        const IndoorPatch indoor = indoor_patch(radiosity, batch.at[i]);
        indoors.at[indoors.count++] = indoor;
        indoors.cells += indoor.cells;
        indoors.contrast = max_float(indoors.contrast, indoor.contrast);
        indoors.rays += seen->rays;
        indoors.hits += hits;
    }
    return indoors;
}

// An opening that n rays have missed is likely to take up less than 1 / n of the view.
static void seek_opening(const Radiosity *radiosity, Worker *worker, Indoors *indoors) {
    const float wanted = indoors->contrast / MISSED_BYTES * min_float(indoors->cells, 1);
    StyleSum unused;
    sum_clear(&unused);
    for (int first = radiosity->transfers[indoors->at[0].patch].rays;
         (float)indoors->rays < wanted && indoors->hits < ENOUGH_HITS && first < MOST_SKY_RAYS;
         first *= 2)
        for (int i = 0; i < indoors->count; i++) {
            const RayBatch cast = {indoors->at[i].patch, first, 2 * first};
            indoors->hits += transfers_gather(radiosity->gatherer, worker, cast, NULL, &unused);
            indoors->rays += first;
        }
}

// For a whole cell that has sky in this share of its view. The noise in k rays that get through is
// the root of k while they are few. Once there are several, evenly spread, only those at the
// opening's rim are in doubt, and it is the fourth root.
static float sky_rays_needed(const Radiosity *radiosity, const IndoorPatch *indoor, float share) {
    const Scene *scene = radiosity->scene;
    const Material *material = material_of(scene, radiosity->patches->at[indoor->patch].face);
    const float sky = brightest_sky(radiosity->lights);
    const float contrast =
        min_float(indoor->contrast, sky * scene->rules->tone_slope(scene, material, sky * share));
    const float excess = contrast * share / (KERNEL_GAIN * SKY_TOLERANCE);
    return (excess < 1 ? excess * excess : (float)pow_portable(excess, 4.0 / 3)) / share;
}

// The patches of a batch that are to be given their sky.
typedef struct {
    const OpeningSearch *search;
    RayBatch casts[TILE_POINTS];
    int count, rays;
} SkyCasts;

// Lists a patch, unless the last rays will do.
static void plan_sky(SkyCasts *sky, const IndoorPatch *indoor, float share) {
    const float needed = sky_rays_needed(sky->search->radiosity, indoor, share);
    if (needed <= FEW_SKY_RAYS)
        return;
    const int rays = max_int(rays_rounded(needed * indoor->cells, MOST_SKY_RAYS), FEW_SKY_RAYS / 8);
    sky->casts[sky->count++] = (RayBatch){indoor->patch, 0, rays};
    sky->rays += rays;
}

static void measure_sky(void *context, int index, Worker *worker) {
    const SkyCasts *sky = context;
    const Radiosity *radiosity = sky->search->radiosity;
    const RayBatch cast = sky->casts[index];
    StyleSum sum;
    sum_clear(&sum);
    const int hits = transfers_gather(radiosity->gatherer, worker, cast, NULL, &sum);
    const PatchLight light = light_of_sum(&sum, 1 / (float)cast.total);
    sum_clear(&sum);
    sum_add_light(&sum, &light, 1);
    patch_receive(radiosity, cast.patch, &sum);
    radiosity->gatherer->sky_rays[cast.patch] = cast.total;
    sky->search->finding[cast.patch] = (float)hits / (float)cast.total;
}

static void settle_batch(void *context, int index, Worker *worker) {
    SkyCasts sky = {context};
    const Radiosity *radiosity = sky.search->radiosity;
    Indoors indoors = find_indoors(radiosity, batch_of(radiosity->patches, index));
    if (!indoors.count)
        return;
    const int first_rays = indoors.rays;
    seek_opening(radiosity, worker, &indoors);
    for (int i = 0; i < indoors.count && indoors.hits; i++)
        plan_sky(&sky, &indoors.at[i], (float)indoors.hits / (float)indoors.rays);
    radiosity->rays[index] += indoors.rays - first_rays + sky.rays;
    patches_each(worker, sky.count, sky.rays, measure_sky, &sky);
}

static void follow_neighbours(void *context, int index, Worker *worker) {
    const OpeningSearch *search = context;
    const Radiosity *radiosity = search->radiosity;
    const PatchBatch batch = batch_of(radiosity->patches, index);
    SkyCasts sky = {search};
    for (int i = 0; i < batch.count; i++) {
        const int patch = batch.at[i];
        const NearPatches near = radiosity->near_patches[patch];
        float share = 0;
        for (int k = 0; k < near.count; k++)
            share = max_float(share, search->found[near.at[k]]);
        search->finding[patch] = 0;
        if (share == 0 || radiosity->gatherer->sky_rays[patch] ||
            sky_hits(&radiosity->transfers[patch]) > INDOOR_HITS)
            continue;
        const IndoorPatch indoor = indoor_patch(radiosity, patch);
        if (indoor.contrast * share > LEAST_STEP)
            plan_sky(&sky, &indoor, share);
    }
    radiosity->rays[index] += sky.rays;
    patches_each(worker, sky.count, sky.rays, measure_sky, &sky);
}

static bool has_any(const float *shares, int count) {
    for (int i = 0; i < count; i++)
        if (shares[i] > 0)
            return true;
    return false;
}

void openings_settle(const Radiosity *radiosity) {
    Run *run = radiosity->scene->run;
    const int count = radiosity->patches->count, batches = batch_count(radiosity->patches);
    OpeningSearch search = {radiosity, NEW(run->arena, float, count),
                            NEW(run->arena, float, count)};
    run_each(run, batches, settle_batch, &search);
    while (has_any(search.finding, count)) {
        search = (OpeningSearch){radiosity, search.finding, search.found};
        parallel_for(run->worker, batches, follow_neighbours, &search);
    }
}
