// A binary tree by the binned surface area heuristic (Wald 2007), then the cheapest way to gather
// it into wide nodes, by dynamic programming (Ylitie, Karras and Laine 2017).
#include "rad/trace/tree.h"

#include <float.h>

enum {
    BINS = 16,
    FREE_DEPTH = MAX_TREE_DEPTH - 24, // below it ranges are halved, which bounds the depth
    FORK_ITEMS = 512,                 // smaller subtrees are not worth a task
};

#define FAR_AWAY 1e15f

typedef struct {
    Bounds bounds;
    int item;
} Entry;

// The fork between entries i and i + 1 is number i, so subtrees need no shared counter.
typedef struct {
    Bounds bounds;
    int children[2]; // a fork, or -1 - an entry
    // costs[n - 1] is the least area of wide nodes that shows this subtree in at most n lanes, and
    // left_lanes[n - 1] how many of them the left child then takes, or 0 if it stays one node.
    float costs[TREE_WIDTH];
    uint8_t left_lanes[TREE_WIDTH];
    int node_left_lanes; // the same within its own node
} Fork;

typedef struct {
    Entry *entries;
    Fork *forks;
} Builder;

typedef struct {
    const Builder *builder;
    int first, count, depth;
    int root; // the result
} Range;

typedef struct {
    Bounds bounds;
    int count;
} Bin;

static Bounds bounds_empty(void) {
    return (Bounds){vec3f(FAR_AWAY, FAR_AWAY, FAR_AWAY), vec3f(-FAR_AWAY, -FAR_AWAY, -FAR_AWAY)};
}

static inline float bounds_area(Bounds bounds) {
    const Vec3f size = vec3f_sub(bounds.maxs, bounds.mins);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static inline Bin bin_union(Bin a, Bin b) {
    return (Bin){bounds_union(a.bounds, b.bounds), a.count + b.count};
}

// Sorts entries into bins by their centres along one axis.
typedef struct {
    int axis, bins;
    float start, scale;
} Ruler;

static inline int bin_of(Ruler ruler, const Entry *entry) {
    const float centre = entry->bounds.mins.v[ruler.axis] + entry->bounds.maxs.v[ruler.axis];
    return (int)((centre - ruler.start) * ruler.scale);
}

// The cost of the best cut along a ruler, and the first bin to its right.
static float best_cut(const Entry *entries, int count, Ruler ruler, int *cut) {
    Bin bins[BINS], right[BINS];
    for (int i = 0; i < ruler.bins; i++)
        bins[i] = (Bin){bounds_empty(), 0};
    for (int i = 0; i < count; i++) {
        Bin *bin = &bins[bin_of(ruler, &entries[i])];
        *bin = bin_union(*bin, (Bin){entries[i].bounds, 1});
    }
    Bin sum = {bounds_empty(), 0};
    for (int i = ruler.bins - 1; i > 0; i--)
        right[i] = sum = bin_union(sum, bins[i]);
    float best = FLT_MAX;
    sum = (Bin){bounds_empty(), 0};
    for (int i = 1; i < ruler.bins; i++) {
        sum = bin_union(sum, bins[i - 1]);
        const float cost = bounds_area(sum.bounds) * (float)sum.count +
                           bounds_area(right[i].bounds) * (float)right[i].count;
        if (cost < best && sum.count && right[i].count) {
            best = cost;
            *cut = i;
        }
    }
    return best;
}

// Moves the entries into two runs, neither empty, and returns the length of the first.
static int partition(Entry *entries, int count) {
    Bounds centres = bounds_empty();
    for (int i = 0; i < count; i++) {
        const Vec3f centre = vec3f_add(entries[i].bounds.mins, entries[i].bounds.maxs);
        centres = bounds_union(centres, (Bounds){centre, centre});
    }
    Ruler chosen = {0};
    int chosen_cut = 0;
    float best = FLT_MAX;
    for (int axis = 0; axis < 3; axis++) {
        const float length = centres.maxs.v[axis] - centres.mins.v[axis];
        if (length < 0.01f)
            continue;
        const int bins = min_int(BINS, count + 1);
        const Ruler ruler = {axis, bins, centres.mins.v[axis], ((float)bins - 0.01f) / length};
        int cut = 0;
        const float cost = best_cut(entries, count, ruler, &cut);
        if (cost < best) {
            best = cost;
            chosen = ruler;
            chosen_cut = cut;
        }
    }
    if (!chosen_cut)
        return count / 2;
    int left = 0;
    for (int i = 0; i < count; i++) {
        const Entry entry = entries[i];
        entries[i] = entries[left];
        entries[left] = entry;
        left += bin_of(chosen, &entry) < chosen_cut;
    }
    return left;
}

static Bounds child_bounds(const Builder *builder, int child) {
    return child < 0 ? builder->entries[-1 - child].bounds : builder->forks[child].bounds;
}

static void price_fork(const Builder *builder, Fork *fork) {
    const float free[TREE_WIDTH] = {0};
    const float *left = fork->children[0] < 0 ? free : builder->forks[fork->children[0]].costs;
    const float *right = fork->children[1] < 0 ? free : builder->forks[fork->children[1]].costs;
    for (int lanes = 2; lanes <= TREE_WIDTH; lanes++) {
        fork->costs[lanes - 1] = FLT_MAX;
        fork->left_lanes[lanes - 1] = 1;
        for (int taken = 1; taken < lanes; taken++) {
            const float cost = left[taken - 1] + right[lanes - taken - 1];
            if (cost < fork->costs[lanes - 1]) {
                fork->costs[lanes - 1] = cost;
                fork->left_lanes[lanes - 1] = (uint8_t)taken;
            }
        }
    }
    fork->node_left_lanes = fork->left_lanes[TREE_WIDTH - 1];
    const float as_node = fork->costs[TREE_WIDTH - 1] + bounds_area(fork->bounds);
    for (int lanes = 1; lanes <= TREE_WIDTH; lanes++)
        if (lanes == 1 || as_node < fork->costs[lanes - 1]) {
            fork->costs[lanes - 1] = as_node;
            fork->left_lanes[lanes - 1] = 0;
        }
}

static void build_range(void *context, int index, Worker *worker) {
    Range *range = (Range *)context + index;
    const Builder *builder = range->builder;
    if (range->count == 1) {
        range->root = -1 - range->first;
        return;
    }
    const int left = range->count > 2 && range->depth < FREE_DEPTH
                         ? partition(builder->entries + range->first, range->count)
                         : range->count / 2;
    Range halves[2] = {{builder, range->first, left, range->depth + 1},
                       {builder, range->first + left, range->count - left, range->depth + 1}};
    if (range->count >= FORK_ITEMS) {
        parallel_for(worker, 2, build_range, halves);
    } else {
        build_range(halves, 0, worker);
        build_range(halves, 1, worker);
    }
    range->root = range->first + left - 1;
    Fork *fork = &builder->forks[range->root];
    fork->children[0] = halves[0].root;
    fork->children[1] = halves[1].root;
    fork->bounds =
        bounds_union(child_bounds(builder, halves[0].root), child_bounds(builder, halves[1].root));
    price_fork(builder, fork);
}

typedef ARRAY(TreeNode) TreeNodes;

typedef struct {
    int at[TREE_WIDTH];
    int count;
} Lanes;

static void spread_fork(const Builder *builder, const Fork *fork, int left, int room,
                        Lanes *lanes) {
    for (int side = 0; side < 2; side++) {
        const int child = fork->children[side], share = side ? room - left : left;
        const int its_left = child < 0 ? 0 : builder->forks[child].left_lanes[share - 1];
        if (its_left)
            spread_fork(builder, &builder->forks[child], its_left, share, lanes);
        else
            lanes->at[lanes->count++] = child;
    }
}

static int emit_node(Arena *arena, const Builder *builder, TreeNodes *nodes, Lanes lanes) {
    const int index = ARRAY_PUSH(arena, nodes, (TreeNode){0});
    TreeNode node = {0};
    for (int i = 0; i < TREE_WIDTH; i++) {
        const Bounds bounds = i < lanes.count ? child_bounds(builder, lanes.at[i]) : bounds_empty();
        for (int axis = 0; axis < 3; axis++) {
            node.bounds[axis][i] = bounds.mins.v[axis];
            node.bounds[axis + 3][i] = bounds.maxs.v[axis];
        }
    }
    for (int i = 0; i < lanes.count; i++) {
        if (lanes.at[i] < 0) {
            node.children[i] = (float)(-1 - builder->entries[-1 - lanes.at[i]].item);
            continue;
        }
        const Fork *fork = &builder->forks[lanes.at[i]];
        Lanes below = {0};
        spread_fork(builder, fork, fork->node_left_lanes, TREE_WIDTH, &below);
        node.children[i] = (float)emit_node(arena, builder, nodes, below);
    }
    nodes->at[index] = node;
    return index;
}

const TreeNode *tree_build(Arena *arena, Worker *worker, const Bounds *bounds, const int *items,
                           int count) {
    Arena scratch = {0};
    const Builder builder = {NEW_RAW(&scratch, Entry, count), NEW_RAW(&scratch, Fork, count)};
    for (int i = 0; i < count; i++)
        builder.entries[i] = (Entry){bounds[items[i]], items[i]};
    Lanes top = {.at = {-1}, .count = count == 1};
    if (count > 1) {
        Range all = {&builder, 0, count, 0};
        build_range(&all, 0, worker);
        const Fork *root = &builder.forks[all.root];
        spread_fork(&builder, root, root->node_left_lanes, TREE_WIDTH, &top);
    }
    TreeNodes nodes = {0};
    emit_node(&scratch, &builder, &nodes, top);
    TreeNode *result = aligned_items(arena, nodes.count, sizeof *result);
    for (int i = 0; i < nodes.count; i++)
        result[i] = nodes.at[i];
    arena_free(&scratch);
    return result;
}
