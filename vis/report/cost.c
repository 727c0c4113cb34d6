#include "vis/report/cost.h"

#include "common/base/bitset.h"

typedef struct {
    const Bsp *bsp;
    const Survey *survey;
    Ints leaves; // one for each distinct row
    Load *loads;
} Job;

Sight sight_from(Arena *arena, const Bsp *bsp, const Survey *survey, int leaf) {
    const int visleafs = bsp->models.at[0].visleafs, words = bitset_words(visleafs);
    const Sight sight = {NEW(arena, uint64_t, words),
                         NEW(arena, uint64_t, bitset_words(bsp->faces.count)),
                         NEW(arena, uint64_t, bitset_words(survey->actors.count))};
    bsp_leaf_pvs(bsp, leaf, sight.leaves);
    BITSET_EACH(bit, sight.leaves, words) {
        const BspLeaf *seen = &bsp->leaves.at[bit + 1];
        for (int i = 0; i < seen->mark_count; i++)
            bitset_add(sight.faces, bsp->marks.at[seen->first_mark + i]);
    }
    for (int i = 0; i < survey->actors.count; i++) {
        const Ints leaves = survey->actors.at[i].leaves;
        for (int k = 0; k < leaves.count && !bitset_has(sight.actors, i); k++)
            if (bitset_has(sight.leaves, leaves.at[k] - 1))
                bitset_add(sight.actors, i);
    }
    return sight;
}

Load sight_load(const Bsp *bsp, const Survey *survey, Sight sight) {
    return (Load){bitset_count(sight.leaves, bitset_words(bsp->models.at[0].visleafs)),
                  bitset_count(sight.faces, bitset_words(bsp->faces.count)),
                  bitset_count(sight.actors, bitset_words(survey->actors.count))};
}

static void load_task(void *context, int index, Worker *worker) {
    const Job *job = context;
    const int leaf = job->leaves.at[index];
    const Sight sight = sight_from(&worker->scratch, job->bsp, job->survey, leaf);
    job->loads[leaf] = sight_load(job->bsp, job->survey, sight);
}

// Leaves that share a row are measured once.
static Load *measure_leaves(Arena *arena, Worker *worker, const Bsp *bsp, const Survey *survey,
                            const bool *wanted) {
    uint64_t *keys = NEW(arena, uint64_t, bsp->leaves.count);
    int count = 0;
    for (int leaf = 1; leaf <= bsp->models.at[0].visleafs; leaf++)
        if (!wanted || wanted[leaf])
            keys[count++] = (uint64_t)(uint32_t)bsp->leaves.at[leaf].vis_offset << 32 | leaf;
    sort_u64(arena, keys, count);

    Job job = {bsp, survey, .loads = NEW(arena, Load, bsp->leaves.count)};
    for (int i = 0; i < count; i++)
        if (!i || keys[i] >> 32 != keys[i - 1] >> 32)
            ARRAY_PUSH(arena, &job.leaves, (int)(uint32_t)keys[i]);
    parallel_for(worker, job.leaves.count, load_task, &job);
    for (int i = 1; i < count; i++)
        if (keys[i] >> 32 == keys[i - 1] >> 32)
            job.loads[(uint32_t)keys[i]] = job.loads[(uint32_t)keys[i - 1]];
    return job.loads;
}

static Spread spread_of(Arena *arena, const Survey *survey, const Load *loads, bool of_faces) {
    const int count = survey->stands.count;
    if (!count)
        return (Spread){0};
    uint64_t *values = NEW_RAW(arena, uint64_t, count), sum = 0;
    for (int i = 0; i < count; i++) {
        const Load load = loads[survey->stands.at[i].leaf];
        sum += values[i] = (uint64_t)(of_faces ? load.faces : load.entities);
    }
    sort_u64(arena, values, count);
    return (Spread){(double)sum / count, (int)values[0],
                    (int)values[((int64_t)count * 95 + 99) / 100 - 1], (int)values[count - 1]};
}

// For each leaf, its stand nearest the middle of them all, or null.
static const Stand **central_stands(Arena *arena, const Bsp *bsp, Stands stands) {
    const Stand **central = NEW(arena, const Stand *, bsp->leaves.count);
    Box *bounds = NEW(arena, Box, bsp->leaves.count);
    for (int i = 0; i < bsp->leaves.count; i++)
        bounds[i] = box_empty();
    for (int i = 0; i < stands.count; i++)
        bounds[stands.at[i].leaf] = box_with_point(bounds[stands.at[i].leaf], stands.at[i].eye);
    for (int i = 0; i < stands.count; i++) {
        const Stand *stand = &stands.at[i], **best = &central[stand->leaf];
        const Vec3 middle = box_centre(bounds[stand->leaf]);
        if (!*best || vec3_distance(stand->eye, middle) < vec3_distance((*best)->eye, middle))
            *best = stand;
    }
    return central;
}

static bool are_alike(const Bsp *bsp, const Stand *a, const Stand *b, double apart) {
    const bool share_row = bsp->leaves.at[a->leaf].vis_offset == bsp->leaves.at[b->leaf].vis_offset;
    return vec3_distance(a->eye, b->eye) < apart * (share_row ? 4 : 1);
}

static void find_worst(Arena *arena, const Bsp *bsp, Stands stands, double apart, double least,
                       Cost *cost) {
    cost->worst.count = 0;
    const Stand **candidates = central_stands(arena, bsp, stands);
    while (cost->worst.count < WORST_PLACES) {
        const Stand *worst = NULL;
        for (int leaf = 0; leaf < bsp->leaves.count; leaf++)
            if (candidates[leaf] &&
                (!worst || cost->loads[leaf].faces > cost->loads[worst->leaf].faces))
                worst = candidates[leaf];
        if (!worst || cost->loads[worst->leaf].faces < least)
            break;
        ARRAY_PUSH(arena, &cost->worst, *worst);
        for (int leaf = 0; leaf < bsp->leaves.count; leaf++)
            if (candidates[leaf] && are_alike(bsp, candidates[leaf], worst, apart))
                candidates[leaf] = NULL;
    }
}

Cost cost_measure(Arena *arena, Worker *worker, const Bsp *bsp, const Survey *survey,
                  bool every_leaf) {
    bool *stood_in = NEW(arena, bool, bsp->leaves.count);
    for (int i = 0; i < survey->stands.count; i++)
        stood_in[survey->stands.at[i].leaf] = true;
    Cost cost = {measure_leaves(arena, worker, bsp, survey, every_leaf ? NULL : stood_in)};
    cost.faces = spread_of(arena, survey, cost.loads, true);
    cost.entities = spread_of(arena, survey, cost.loads, false);
    // Neighbouring leaves cost much the same, and ten of them would tell no more than one.
    // A small map has to make do with nearer ones, and in the end with some below the mean.
    for (int apart = 256; apart >= 32 && cost.worst.count < WORST_PLACES; apart /= 2)
        find_worst(arena, bsp, survey->stands, apart, apart > 32 ? cost.faces.mean : 0, &cost);
    return cost;
}
