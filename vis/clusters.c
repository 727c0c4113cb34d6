// Groups a BSP's leaves into clusters. Each is a whole subtree, and so convex.
#include "vis/vis.h"

// In open space the flow takes a few seconds for this many clusters, and grows as their square.
// Of the leaves beyond it, only one in CROWDING keeps a cluster of its own.
enum { EASY_CLUSTERS = 2048, CROWDING = 4 };

// A cluster hides nothing within itself, so one that is guessed stays smaller than a room.
#define LARGEST_GUESS 384

#define NEVER INFINITY

// What a subtree's leaves, other than leaf 0, have in common.
typedef struct {
    int leaves;
    int label;
    int contents;
    Box bounds;
    double cost; // of making it one cluster
} Subtree;

typedef struct {
    Arena *arena;
    const TreePortals *portals; // by node
    const int *labels;          // by visleaf, its known cluster or -1; null if none is known
    bool part_liquids;
    double *costs;         // by node
    ARRAY(uint64_t) joins; // sort keys of the costs of nodes with leaves on both sides
    double affordable;     // a subtree that costs no more is one cluster
    Clusters clusters;
} Grouper;

// Leaves with one offset were one cluster, unless their compiler stores equal rows once, as we do.
// Then a loose PVS would join half of the map. Two equal rows at two offsets rule that out.
static const int *offsets_as_labels(Arena *arena, const Bsp *bsp) {
    const int count = bsp->models.at[0].visleafs;
    if (!bsp->visibility.size)
        return NULL;
    int *offsets = NEW(arena, int, count);
    for (int i = 0; i < count; i++)
        offsets[i] = bsp->leaves.at[i + 1].vis_offset;

    uint64_t *row = NEW(arena, uint64_t, bitset_words(count));
    uint64_t *hashes = NEW(arena, uint64_t, count);
    HashTable rows = {0};
    for (int i = 0; i < count; i++) {
        if (offsets[i] < 0)
            continue;
        bsp_leaf_pvs(bsp, i + 1, row);
        hashes[i] = hash_bytes(0, row, sizeof *row * (size_t)bitset_words(count));
        int twin = -1;
        for (HashProbe probe = hash_probe(&rows, hashes[i]); twin < 0 && hash_next(&probe);)
            twin = hashes[probe.index] == hashes[i] ? probe.index : -1;
        if (twin < 0)
            hash_insert(arena, &rows, hashes[i], i);
        else if (offsets[twin] != offsets[i])
            return offsets;
    }
    return NULL;
}

// A known cluster is free. A guess costs its size, and never joins leaves that a wall parts.
static double join_cost(const Grouper *grouper, int node, Subtree front, Subtree back) {
    if (front.contents != back.contents && (grouper->part_liquids || !grouper->labels))
        return NEVER;
    if (grouper->labels)
        return front.label >= 0 && front.label == back.label ? 0 : NEVER;
    if (!grouper->portals[node].count)
        return NEVER;
    return 1 + vec3_length(box_size(box_union(front.bounds, back.bounds)));
}

// Finds the cost of every node in a subtree.
static Subtree appraise(Grouper *grouper, const Node *node) {
    const int index = node->number;
    if (node_is_leaf(node)) {
        return (Subtree){.leaves = index > 0,
                         .label = index && grouper->labels ? grouper->labels[index - 1] : -1,
                         .contents = node->contents.value,
                         .bounds = node->stored->bounds};
    }
    const Subtree front = appraise(grouper, node->children[0]);
    const Subtree back = appraise(grouper, node->children[1]);
    Subtree both = front.leaves ? front : back;
    if (front.leaves && back.leaves) {
        both.leaves += back.leaves;
        both.bounds = box_union(front.bounds, back.bounds);
        both.cost =
            max_double(max_double(front.cost, back.cost), join_cost(grouper, index, front, back));
        if (both.cost < LARGEST_GUESS)
            ARRAY_PUSH(grouper->arena, &grouper->joins, (uint64_t)ceil(both.cost));
    }
    grouper->costs[index] = both.cost;
    return both;
}

// Each join leaves one cluster fewer, and the cheapest are made.
static double affordable_cost(Grouper *grouper, int leaves) {
    const int surplus = leaves - EASY_CLUSTERS;
    const int wanted = min_int(surplus - surplus / CROWDING, grouper->joins.count);
    if (wanted <= 0)
        return 0;
    sort_u64(grouper->arena, grouper->joins.at, grouper->joins.count);
    return (double)grouper->joins.at[wanted - 1];
}

// `cluster` points to the number of the cluster that holds the subtree, which is -1 until its first
// leaf. It is null above the clusters.
static void number_clusters(Grouper *grouper, const Node *node, int *cluster) {
    int own = -1;
    if (!cluster && (node_is_leaf(node) || grouper->costs[node->number] <= grouper->affordable))
        cluster = &own;
    if (!node_is_leaf(node)) {
        grouper->clusters.within[node->number] = cluster;
        for (int side = 0; side < 2; side++)
            number_clusters(grouper, node->children[side], cluster);
    } else if (node->number) {
        if (*cluster < 0)
            *cluster = grouper->clusters.count++;
        grouper->clusters.of_leaf.at[node->number - 1] = *cluster;
    }
}

Clusters find_clusters(Arena *arena, Log *log, const Bsp *bsp, Tree tree,
                       const TreePortals *portals, const int *known, bool part_liquids) {
    const BspModel *world = &bsp->models.at[0];
    const int *labels = known ? known : offsets_as_labels(arena, bsp);
    Grouper grouper = {arena, portals, labels, part_liquids, NEW(arena, double, bsp->nodes.count)};
    grouper.affordable = affordable_cost(&grouper, appraise(&grouper, tree.root).leaves);

    Clusters *clusters = &grouper.clusters;
    clusters->within = NEW(arena, bool, bsp->nodes.count);
    ARRAY_NEW(arena, &clusters->of_leaf, world->visleafs);
    for (int i = 0; i < world->visleafs; i++)
        clusters->of_leaf.at[i] = -1;
    number_clusters(&grouper, tree.root, NULL);
    for (int i = 0; i < world->visleafs; i++) // any that the tree does not hold
        if (clusters->of_leaf.at[i] < 0)
            clusters->of_leaf.at[i] = clusters->count++;
    if (!labels && clusters->count < world->visleafs)
        log_notice(log, NOWHERE,
                   "with more than %d leaves and no record of its detail, the map's smallest "
                   "leaves are grouped, which is looser",
                   EASY_CLUSTERS);
    return *clusters;
}
