// Builds the BVH. A binary tree by the binned surface area heuristic (Wald 2007), then the cheapest
// way to gather it into wide nodes, by dynamic programming (Ylitie, Karras and Laine 2017).
#include "common/simd/simd.h"
#include "rad/trace/tracer.h"

#include <float.h>
#include <string.h>

enum {
    BINS = 16,
    FREE_DEPTH = MAX_BVH_DEPTH - 24, // below it ranges are halved, which bounds the depth
    FEW_ITEMS = 4,    // so many are halved too: they nearly always end in one wide node
    TASK_ITEMS = 256, // smaller subtrees are not worth a task
};

#define FAR_AWAY 1e15f

// Centres that spread less than this along an axis are not split along it.
#define LEAST_SPREAD 0.01f

// A box as a row of lanes: its mins from lane 0, and its maxs, negated, from lane 4. The least of
// two rows is then their union.
typedef struct {
    float lanes[8];
} BoxRow;

typedef struct {
    BoxRow box;
    float centre[3]; // doubled
    int item;
} BvhItem;

// The node between entries i and i + 1 is number i, so subtrees need no shared counter.
typedef struct {
    BoxRow box;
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

static ALWAYS_INLINE float box_area(F8 box) {
    float sizes[8];
    f8_store(sizes, f8_add(box, f8_swap_halves(box)));
    return sizes[0] * sizes[1] + sizes[1] * sizes[2] + sizes[2] * sizes[0];
}

// Entries, sorted by their centres along one axis.
typedef struct {
    F8 boxes[BINS];
    int counts[BINS];
    float start, scale;
} Bins;

static ALWAYS_INLINE int bin_of(const Bins *bins, float centre) {
    return (int)((centre - bins->start) * bins->scale);
}

typedef struct {
    float cost;
    int axis;
    int bin; // the first to its right; 0 if there is no split
} Split;

static ALWAYS_INLINE void try_splits(const Bins *bins, int bin_count, int count, int axis,
                                     Split *best) {
    float right_areas[BINS];
    F8 box = f8(FAR_AWAY);
    for (int i = bin_count - 1; i > 0; i--) {
        box = f8_min(box, bins->boxes[i]);
        right_areas[i] = box_area(box);
    }
    box = f8(FAR_AWAY);
    for (int i = 1, left = 0; i < bin_count; i++) {
        box = f8_min(box, bins->boxes[i - 1]);
        left += bins->counts[i - 1];
        const float cost = box_area(box) * (float)left + right_areas[i] * (float)(count - left);
        if (cost < best->cost && left < count)
            *best = (Split){cost, axis, i};
    }
}

// Moves the entries into two runs, neither empty, and returns the length of the first.
static int partition(BvhItem *entries, int count) {
    F8 low = f8(INFINITY), high = f8(-INFINITY);
    for (int i = 0; i < count; i++) {
        const F8 box = f8_load(entries[i].box.lanes), centre = f8_sub(box, f8_swap_halves(box));
        low = f8_min(low, centre);
        high = f8_max(high, centre);
    }
    float starts[8], lengths[8];
    f8_store(starts, low);
    f8_store(lengths, f8_sub(high, low));
    const int bin_count = min_int(BINS, count + 1);
    Bins axes[3];
    Split best = {FLT_MAX};
    for (int axis = 0; axis < 3; axis++) {
        if (lengths[axis] < LEAST_SPREAD)
            continue;
        Bins *bins = &axes[axis];
        bins->start = starts[axis];
        bins->scale = ((float)bin_count - 0.01f) / lengths[axis]; // the last stays in a bin
        memset(bins->counts, 0, sizeof bins->counts);
        for (int i = 0; i < bin_count; i++)
            bins->boxes[i] = f8(FAR_AWAY);
        for (int i = 0; i < count; i++) {
            const int bin = bin_of(bins, entries[i].centre[axis]);
            bins->boxes[bin] = f8_min(bins->boxes[bin], f8_load(entries[i].box.lanes));
            bins->counts[bin]++;
        }
        try_splits(bins, bin_count, count, axis, &best);
    }
    if (!best.bin)
        return count / 2;
    int left = 0;
    for (int i = 0; i < count; i++) {
        const BvhItem entry = entries[i];
        entries[i] = entries[left];
        entries[left] = entry;
        left += bin_of(&axes[best.axis], entry.centre[best.axis]) < best.bin;
    }
    return left;
}

static const float *child_box(const BvhBuilder *builder, int child) {
    return child < 0 ? builder->entries[-1 - child].box.lanes : builder->binaries[child].box.lanes;
}

static ALWAYS_INLINE F8 child_costs(const BvhBuilder *builder, int child) {
    return child < 0 ? f8(0) : f8_load(builder->binaries[child].costs);
}

static void price_binary_node(const BvhBuilder *builder, BinaryNode *binary) {
    // Read `taken` places early, the right child's costs are those of the lanes left to it.
    float left[BVH_WIDTH], right[2 * BVH_WIDTH], shares[BVH_WIDTH];
    f8_store(left, child_costs(builder, binary->children[0]));
    f8_store(right, f8(INFINITY));
    f8_store(right + BVH_WIDTH, child_costs(builder, binary->children[1]));
    F8 costs = f8(FLT_MAX), best = f8(1);
    for (int taken = 1; taken < BVH_WIDTH; taken++) {
        const F8 cost = f8_add(f8(left[taken - 1]), f8_load(right + BVH_WIDTH - taken));
        best = f8_select(f8_lt(cost, costs), f8((float)taken), best);
        costs = f8_min(cost, costs);
    }
    f8_store(binary->costs, costs);
    f8_store(shares, best);
    binary->node_left_lanes = (int)shares[BVH_WIDTH - 1];
    const F8 as_node = f8(binary->costs[BVH_WIDTH - 1] + box_area(f8_load(binary->box.lanes)));
    f8_store(binary->costs, f8_min(as_node, costs));
    f8_store(shares, f8_select(f8_lt(as_node, costs), f8(0), best));
    for (int i = 0; i < BVH_WIDTH; i++)
        binary->left_lanes[i] = (uint8_t)shares[i];
}

static void build_range(void *context, int index, Worker *worker) {
    ItemRange *range = (ItemRange *)context + index;
    const BvhBuilder *builder = range->builder;
    if (range->count == 1) {
        range->root = -1 - range->first;
        return;
    }
    const int left = range->count > FEW_ITEMS && range->depth < FREE_DEPTH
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
    f8_store(binary->box.lanes, f8_min(f8_load(child_box(builder, halves[0].root)),
                                       f8_load(child_box(builder, halves[1].root))));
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
        const float *box = i < lanes.count ? child_box(builder, lanes.at[i]) : NULL;
        for (int axis = 0; axis < 3; axis++) {
            node.bounds[axis][i] = box ? box[axis] : FAR_AWAY;
            node.bounds[axis + 3][i] = box ? -box[axis + 4] : -FAR_AWAY;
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

static BvhItem entry_of(Bounds bounds, int item) {
    const Vec3f low = bounds.mins, high = bounds.maxs;
    return (BvhItem){{{low.x, low.y, low.z, 0, -high.x, -high.y, -high.z, 0}},
                     {low.x + high.x, low.y + high.y, low.z + high.z},
                     item};
}

const BvhNode *SIMD_NAME(bvh_build)(Arena *arena, Worker *worker, const Bounds *bounds,
                                    const int *items, int count) {
    Arena scratch = {0};
    const BvhBuilder builder = {NEW_RAW(&scratch, BvhItem, count),
                                NEW_RAW(&scratch, BinaryNode, count)};
    for (int i = 0; i < count; i++)
        builder.entries[i] = entry_of(bounds[items[i]], items[i]);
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
