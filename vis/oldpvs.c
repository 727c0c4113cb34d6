// Keeps a released map from getting a looser PVS than it came with.
//
// Two compilers' flows err in different places, and both only towards showing too much. So what
// either hides is hidden, and a leaf may keep just what both rows hold. That fails if the old PVS
// hid things that can be seen, as -maxdistance does. The BSP does not record it, so lines are drawn
// between the leaves in dispute: those that only the new PVS joins.
#include "vis/vis.h"

// A line counts against the old PVS only with this much room around it, since other compilers take
// a gap of up to a few tenths of a unit as closed.
#define LINE_CLEARANCE 0.5

// The first budget of lines is for finding any that is clear, and the second for counting them. A
// pair gets no more than can tell much.
enum { FIRST_LINES = 1 << 17, SECOND_LINES = 1 << 21, MOST_LINES_FOR_A_PAIR = 64 };

// Old compilers drop a pair here and there: 3 on one released map of 2,396 leaves. Up to one for
// this many leaves, only those that were wronged get new rows.
enum { LEAVES_FOR_A_SLIP = 200 };

// Points are drawn from a leaf's box, and a thin diagonal leaf may end up with few or none.
enum { POINTS_IN_A_LEAF = 8, POINT_TRIES = 32 };

typedef struct {
    Vec3 points[POINTS_IN_A_LEAF];
    int point_count;
    int disputed; // leaves that only its new row holds
    int clear;    // of those, the ones that a clear line reaches
    bool gains;   // its new row lacks a leaf that the old one holds
} DisputedLeaf;

typedef struct {
    const Bsp *old, *revised;
    int words;            // in a row
    DisputedLeaf *leaves; // by visleaf
    double lines_per_pair;
} Dispute;

// The other leaves that a visleaf sees in one BSP and not in the other.
static uint64_t *row_difference(Arena *arena, const Bsp *in, const Bsp *not_in, int index) {
    const int words = bitset_words(in->models.at[0].visleafs);
    uint64_t *row = NEW_RAW(arena, uint64_t, words), *other = NEW_RAW(arena, uint64_t, words);
    bsp_leaf_pvs(in, index + 1, row);
    bsp_leaf_pvs(not_in, index + 1, other);
    for (int word = 0; word < words; word++)
        row[word] &= ~other[word];
    bitset_remove(row, index);
    return row;
}

static void prepare_leaf(void *context, int index, Worker *worker) {
    const Dispute *dispute = context;
    const Bsp *bsp = dispute->old;
    const BspLeaf *record = &bsp->leaves.at[index + 1];
    DisputedLeaf *leaf = &dispute->leaves[index];
    Arena *scratch = &worker->scratch;
    leaf->disputed =
        bitset_count(row_difference(scratch, dispute->revised, bsp, index), dispute->words);
    leaf->gains =
        bitset_count(row_difference(scratch, bsp, dispute->revised, index), dispute->words) > 0;
    Random random = {(uint64_t)index};
    for (int i = 0; i < POINT_TRIES && leaf->point_count < POINTS_IN_A_LEAF; i++) {
        Vec3 point;
        for (int axis = 0; axis < 3; axis++)
            point.v[axis] = random_between(&random, record->mins.v[axis], record->maxs.v[axis]);
        if (!contents_are_opaque(record->contents) && bsp_leaf_at(bsp, 0, point) == index + 1)
            leaf->points[leaf->point_count++] = point;
    }
}

// Whether a line, and all within the clearance of it, stays in one kind of contents.
static bool line_is_clear(const Bsp *bsp, int child, int contents, Vec3 from, Vec3 to) {
    if (child < 0)
        return bsp->leaves.at[-1 - child].contents == contents;
    const BspNode *node = &bsp->nodes.at[child];
    const Plane plane = bsp_plane(bsp, node->plane);
    const double start = plane_distance(plane, from), end = plane_distance(plane, to);
    for (int side = 0; side < 2; side++) {
        const double a = (side ? -start : start) + LINE_CLEARANCE;
        const double b = (side ? -end : end) + LINE_CLEARANCE;
        if (a < 0 && b < 0)
            continue;
        const Vec3 crossing = a < 0 || b < 0 ? vec3_lerp(from, to, a / (a - b)) : from;
        if (!line_is_clear(bsp, node->children[side], contents, a < 0 ? crossing : from,
                           b < 0 ? crossing : to))
            return false;
    }
    return true;
}

static void try_lines(void *context, int index, Worker *worker) {
    const Dispute *dispute = context;
    const Bsp *bsp = dispute->old;
    DisputedLeaf *leaf = &dispute->leaves[index];
    if (!leaf->disputed || !leaf->point_count)
        return;
    const uint64_t *row = row_difference(&worker->scratch, dispute->revised, bsp, index);
    Random random = {(uint64_t)index};
    int found = 0;
    double owed = random_between(&random, 0, 1); // since a pair's share may be under one line
    BITSET_EACH(bit, row, dispute->words) {
        const DisputedLeaf *other = &dispute->leaves[bit];
        owed += dispute->lines_per_pair;
        const int lines = (int)owed;
        owed -= lines;
        bool clear = false;
        for (int i = 0; i < lines && other->point_count && !clear; i++) {
            const Vec3 from = leaf->points[random_below(&random, leaf->point_count)];
            const Vec3 to = other->points[random_below(&random, other->point_count)];
            clear = line_is_clear(bsp, bsp->models.at[0].heads[0],
                                  bsp->leaves.at[index + 1].contents, from, to);
        }
        found += clear;
    }
    leaf->clear = max_int(leaf->clear, found);
}

// Shares out the lines among the pairs in dispute, and counts the pairs that one joins.
static int count_clear_pairs(Worker *worker, Dispute *dispute, double budget) {
    const int count = dispute->old->models.at[0].visleafs;
    double pairs = 1;
    for (int i = 0; i < count; i++)
        pairs += dispute->leaves[i].disputed;
    dispute->lines_per_pair = min_double(budget / pairs, MOST_LINES_FOR_A_PAIR);
    parallel_for(worker, count, try_lines, dispute);
    int clear = 0;
    for (int i = 0; i < count; i++)
        clear += dispute->leaves[i].clear;
    return clear;
}

static void settle_row(const void *context, int index, uint64_t *row, Arena *scratch) {
    const Dispute *dispute = context;
    const uint64_t *disputed = row_difference(scratch, dispute->revised, dispute->old, index);
    bsp_leaf_pvs(dispute->revised, index + 1, row);
    BITSET_EACH(other, disputed, dispute->words)
        if (!dispute->leaves[index].clear && !dispute->leaves[other].clear)
            bitset_remove(row, other);
}

Bsp keep_old_pvs(Worker *worker, Log *log, const CompiledMap *map, const Bsp *revised) {
    const int count = map->bsp.models.at[0].visleafs;
    Dispute dispute = {&map->bsp, revised, bitset_words(count),
                       NEW(&worker->arena, DisputedLeaf, count)};
    parallel_for(worker, count, prepare_leaf, &dispute);
    const int most_slips = 1 + count / LEAVES_FOR_A_SLIP;
    int clear = count_clear_pairs(worker, &dispute, FIRST_LINES);
    if (clear && clear <= most_slips)
        clear = count_clear_pairs(worker, &dispute, SECOND_LINES);

    int wronged = 0;
    bool gains = false;
    for (int i = 0; i < count; i++) {
        wronged += dispute.leaves[i].clear > 0;
        gains |= dispute.leaves[i].gains;
    }
    if (clear > most_slips) {
        log_notice(log, place_in(map->path, 0),
                   "the old PVS hides clear lines of sight, as -maxdistance does, so it is "
                   "replaced and more may be in view; give -maxdistance if that was meant");
        return *revised;
    }
    if (clear)
        log_notice(log, place_in(map->path, 0),
                   "the old PVS hides a few clear lines of sight, so the rows of %d leaves are "
                   "replaced",
                   wronged);
    if (gains || clear)
        return store_leaf_rows(worker, revised, settle_row, &dispute);
    // With nothing to gain, the map keeps its bytes, and so its checksum.
    Bsp same = map->bsp;
    same.leaves.at = COPY(&worker->arena, BspLeaf, same.leaves.at, same.leaves.count);
    return same;
}
