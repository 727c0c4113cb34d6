#include "vis/report/cost.h"

#include "common/base/bitset.h"

// The worst places are a room apart, or in a small map as little as a player's width. Those that
// share a row of the PVS cost exactly the same, and are kept further apart still.
enum { ROOM_APART = 256, LEAST_APART = 32, SAME_ROW_FACTOR = 4 };

typedef struct {
    const Bsp *bsp;
    const Survey *survey;
    Ints leaves; // one for each distinct row
    Load *loads;
} Job;

InView in_view_from(Arena *arena, const Bsp *bsp, const Survey *survey, int leaf) {
    const int visleafs = bsp->models.at[0].visleafs, words = bitset_words(visleafs);
    const InView view = {NEW(arena, uint64_t, words),
                         NEW(arena, uint64_t, bitset_words(bsp->faces.count)),
                         NEW(arena, uint64_t, bitset_words(survey->actors.count))};
    bsp_leaf_pvs(bsp, leaf, view.leaves);
    BITSET_EACH(bit, view.leaves, words) {
        const BspLeaf *seen = &bsp->leaves.at[bit + 1];
        for (int i = 0; i < seen->mark_count; i++)
            bitset_add(view.faces, bsp->marks.at[seen->first_mark + i]);
    }
    for (int i = 0; i < survey->actors.count; i++) {
        const Ints leaves = survey->actors.at[i].leaves;
        for (int k = 0; k < leaves.count && !bitset_has(view.actors, i); k++)
            if (bitset_has(view.leaves, leaves.at[k] - 1))
                bitset_add(view.actors, i);
    }
    return view;
}

Load in_view_load(const Bsp *bsp, const Survey *survey, InView view) {
    return (Load){bitset_count(view.leaves, bitset_words(bsp->models.at[0].visleafs)),
                  bitset_count(view.faces, bitset_words(bsp->faces.count)),
                  bitset_count(view.actors, bitset_words(survey->actors.count))};
}

static void load_task(void *context, int index, Worker *worker) {
    const Job *job = context;
    const int leaf = job->leaves.at[index];
    const InView view = in_view_from(&worker->scratch, job->bsp, job->survey, leaf);
    job->loads[leaf] = in_view_load(job->bsp, job->survey, view);
}

// Leaves that share a row are measured once. `wanted` is by leaf, or null for all.
static Load *measure_leaves(Arena *arena, Worker *worker, const Bsp *bsp, const Survey *survey,
                            const bool *wanted) {
    Job job = {bsp, survey, .loads = NEW(arena, Load, bsp->leaves.count)};
    int *twins = NEW(arena, int, bsp->leaves.count); // the first leaf with the same row
    HashTable rows = {0};
    for (int leaf = 1; leaf <= bsp->models.at[0].visleafs; leaf++) {
        if (wanted && !wanted[leaf])
            continue;
        const int offset = bsp->leaves.at[leaf].vis_offset;
        const uint64_t hash = hash_u64((uint64_t)offset);
        for (HashProbe probe = hash_probe(&rows, hash); !twins[leaf] && hash_next(&probe);)
            if (bsp->leaves.at[probe.index].vis_offset == offset)
                twins[leaf] = probe.index;
        if (!twins[leaf]) {
            twins[leaf] = leaf;
            hash_insert(arena, &rows, hash, leaf);
            ARRAY_PUSH(arena, &job.leaves, leaf);
        }
    }
    parallel_for(worker, job.leaves.count, load_task, &job);
    for (int leaf = 1; leaf < bsp->leaves.count; leaf++)
        job.loads[leaf] = job.loads[twins[leaf]];
    return job.loads;
}

static Spread spread_of(Arena *arena, const Survey *survey, const Load *loads, bool of_faces) {
    const int count = survey->stands.count;
    if (!count)
        return (Spread){0};
    uint64_t *values = NEW_RAW(arena, uint64_t, count), sum = 0;
    for (int i = 0; i < count; i++) {
        const Load load = loads[survey->stands.at[i].leaf];
        values[i] = (uint64_t)(of_faces ? load.faces : load.entities);
        sum += values[i];
    }
    sort_u64(arena, values, count);
    const int64_t p95_rank = ((int64_t)count * 95 + 99) / 100; // rounded up, from 1
    return (Spread){(double)sum / count, (int)values[0], (int)values[p95_rank - 1],
                    (int)values[count - 1]};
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
    return vec3_distance(a->eye, b->eye) < apart * (share_row ? SAME_ROW_FACTOR : 1);
}

// Lists places that are this far `apart` and see at `least` this many faces.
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
    for (int apart = ROOM_APART; apart >= LEAST_APART; apart /= 2) {
        const double least = apart > LEAST_APART ? cost.faces.mean : 0;
        find_worst(arena, bsp, survey->stands, apart, least, &cost);
        if (cost.worst.count == WORST_PLACES)
            break;
    }
    return cost;
}
