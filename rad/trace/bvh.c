// Builds the BVH. A binary tree by the binned surface area heuristic (Wald 2007), then the cheapest
// way to gather it into wide nodes, by dynamic programming (Ylitie, Karras and Laine 2017).
#include "rad/trace/tracer.h"

#include <float.h>

enum {
    BINS = 16,
    FREE_DEPTH = MAX_BVH_DEPTH - 24, // below it ranges are halved, which bounds the depth
    TASK_ITEMS = 512,                // smaller subtrees are not worth a task
};

#define FAR_AWAY 1e15f

typedef struct {
    Bounds bounds;
    int item;
} BvhItem;

// The node between entries i and i + 1 is number i, so subtrees need no shared counter.
typedef struct {
    Bounds bounds;
    int children[2]; // a binary node, or -1 - an entry
    // costs[n - 1] is the least area of wide nodes that shows this subtree in at most n lanes, and
    // left_lanes[n - 1] how many of them the left child then takes, or 0 if it stays one node.
    float costs[BVH_WIDTH];
    uint8_t left_lanes[BVH_WIDTH];
    int node_left_lanes; // the same within its own node
} BinaryNode;

typedef struct {
    BvhItem *entries;
    BinaryNode *binaries;
} BvhBuilder;

typedef struct {
    const BvhBuilder *builder;
    int first, count, depth;
    int root; // the result
} ItemRange;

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
} Binning;

static inline int bin_of(Binning binning, const BvhItem *entry) {
    const float centre = entry->bounds.mins.v[binning.axis] + entry->bounds.maxs.v[binning.axis];
    return (int)((centre - binning.start) * binning.scale);
}

// The cost of the best split along one axis, and the first bin to its right.
static float best_split(const BvhItem *entries, int count, Binning binning, int *split) {
    Bin bins[BINS], right[BINS];
    for (int i = 0; i < binning.bins; i++)
        bins[i] = (Bin){bounds_empty(), 0};
    for (int i = 0; i < count; i++) {
        Bin *bin = &bins[bin_of(binning, &entries[i])];
        *bin = bin_union(*bin, (Bin){entries[i].bounds, 1});
    }
    Bin sum = {bounds_empty(), 0};
    for (int i = binning.bins - 1; i > 0; i--)
        right[i] = sum = bin_union(sum, bins[i]);
    float best = FLT_MAX;
    sum = (Bin){bounds_empty(), 0};
    for (int i = 1; i < binning.bins; i++) {
        sum = bin_union(sum, bins[i - 1]);
        const float cost = bounds_area(sum.bounds) * (float)sum.count +
                           bounds_area(right[i].bounds) * (float)right[i].count;
        if (cost < best && sum.count && right[i].count) {
            best = cost;
            *split = i;
        }
    }
    return best;
}

// Moves the entries into two runs, neither empty, and returns the length of the first.
static int partition(BvhItem *entries, int count) {
    Bounds centres = bounds_empty();
    for (int i = 0; i < count; i++) {
        const Vec3f centre = vec3f_add(entries[i].bounds.mins, entries[i].bounds.maxs);
        centres = bounds_union(centres, (Bounds){centre, centre});
    }
    Binning chosen = {0};
    int chosen_split = 0;
    float best = FLT_MAX;
    for (int axis = 0; axis < 3; axis++) {
        const float length = centres.maxs.v[axis] - centres.mins.v[axis];
        if (length < 0.01f)
            continue;
        const int bins = min_int(BINS, count + 1);
        const Binning binning = {axis, bins, centres.mins.v[axis], ((float)bins - 0.01f) / length};
        int split = 0;
        const float cost = best_split(entries, count, binning, &split);
        if (cost < best) {
            best = cost;
            chosen = binning;
            chosen_split = split;
        }
    }
    if (!chosen_split)
        return count / 2;
    int left = 0;
    for (int i = 0; i < count; i++) {
        const BvhItem entry = entries[i];
        entries[i] = entries[left];
        entries[left] = entry;
        left += bin_of(chosen, &entry) < chosen_split;
    }
    return left;
}

static Bounds child_bounds(const BvhBuilder *builder, int child) {
    return child < 0 ? builder->entries[-1 - child].bounds : builder->binaries[child].bounds;
}

static void price_binary_node(const BvhBuilder *builder, BinaryNode *binary) {
    const float free[BVH_WIDTH] = {0};
    const float *left =
        binary->children[0] < 0 ? free : builder->binaries[binary->children[0]].costs;
    const float *right =
        binary->children[1] < 0 ? free : builder->binaries[binary->children[1]].costs;
    for (int lanes = 2; lanes <= BVH_WIDTH; lanes++) {
        binary->costs[lanes - 1] = FLT_MAX;
        binary->left_lanes[lanes - 1] = 1;
        for (int taken = 1; taken < lanes; taken++) {
            const float cost = left[taken - 1] + right[lanes - taken - 1];
            if (cost < binary->costs[lanes - 1]) {
                binary->costs[lanes - 1] = cost;
                binary->left_lanes[lanes - 1] = (uint8_t)taken;
            }
        }
    }
    binary->node_left_lanes = binary->left_lanes[BVH_WIDTH - 1];
    const float as_node = binary->costs[BVH_WIDTH - 1] + bounds_area(binary->bounds);
    for (int lanes = 1; lanes <= BVH_WIDTH; lanes++)
        if (lanes == 1 || as_node < binary->costs[lanes - 1]) {
            binary->costs[lanes - 1] = as_node;
            binary->left_lanes[lanes - 1] = 0;
        }
}

static void build_range(void *context, int index, Worker *worker) {
    ItemRange *range = (ItemRange *)context + index;
    const BvhBuilder *builder = range->builder;
    if (range->count == 1) {
        range->root = -1 - range->first;
        return;
    }
    const int left = range->count > 2 && range->depth < FREE_DEPTH
                         ? partition(builder->entries + range->first, range->count)
                         : range->count / 2;
    ItemRange halves[2] = {{builder, range->first, left, range->depth + 1},
                           {builder, range->first + left, range->count - left, range->depth + 1}};
    if (range->count >= TASK_ITEMS) {
        parallel_for(worker, 2, build_range, halves);
    } else {
        build_range(halves, 0, worker);
        build_range(halves, 1, worker);
    }
    range->root = range->first + left - 1;
    BinaryNode *binary = &builder->binaries[range->root];
    binary->children[0] = halves[0].root;
    binary->children[1] = halves[1].root;
    binary->bounds =
        bounds_union(child_bounds(builder, halves[0].root), child_bounds(builder, halves[1].root));
    price_binary_node(builder, binary);
}

typedef ARRAY(BvhNode) BvhNodes;

typedef struct {
    int at[BVH_WIDTH];
    int count;
} WideChildren;

static void gather_children(const BvhBuilder *builder, const BinaryNode *binary, int left, int room,
                            WideChildren *lanes) {
    for (int side = 0; side < 2; side++) {
        const int child = binary->children[side], share = side ? room - left : left;
        const int its_left = child < 0 ? 0 : builder->binaries[child].left_lanes[share - 1];
        if (its_left)
            gather_children(builder, &builder->binaries[child], its_left, share, lanes);
        else
            lanes->at[lanes->count++] = child;
    }
}

static int emit_node(Arena *arena, const BvhBuilder *builder, BvhNodes *nodes, WideChildren lanes) {
    const int index = ARRAY_PUSH(arena, nodes, (BvhNode){0});
    BvhNode node = {0};
    for (int i = 0; i < BVH_WIDTH; i++) {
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
        const BinaryNode *binary = &builder->binaries[lanes.at[i]];
        WideChildren below = {0};
        gather_children(builder, binary, binary->node_left_lanes, BVH_WIDTH, &below);
        node.children[i] = (float)emit_node(arena, builder, nodes, below);
    }
    nodes->at[index] = node;
    return index;
}

const BvhNode *bvh_build(Arena *arena, Worker *worker, const Bounds *bounds, const int *items,
                         int count) {
    Arena scratch = {0};
    const BvhBuilder builder = {NEW_RAW(&scratch, BvhItem, count),
                                NEW_RAW(&scratch, BinaryNode, count)};
    for (int i = 0; i < count; i++)
        builder.entries[i] = (BvhItem){bounds[items[i]], items[i]};
    WideChildren top = {.at = {-1}, .count = count == 1};
    if (count > 1) {
        ItemRange all = {&builder, 0, count, 0};
        build_range(&all, 0, worker);
        const BinaryNode *root = &builder.binaries[all.root];
        gather_children(&builder, root, root->node_left_lanes, BVH_WIDTH, &top);
    }
    BvhNodes nodes = {0};
    emit_node(&scratch, &builder, &nodes, top);
    BvhNode *result = aligned_items(arena, nodes.count, sizeof *result);
    for (int i = 0; i < nodes.count; i++)
        result[i] = nodes.at[i];
    arena_free(&scratch);
    return result;
}
