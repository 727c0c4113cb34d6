#include "vis/portals/clusters.h"

// What a subtree's leaves, other than leaf 0, have in common.
typedef struct {
    int leaves;
    int label;
    int contents;
    bool is_cluster;
} Subtree;

typedef struct {
    const Bsp *bsp;
    const int *labels; // by visleaf; leaves with different ones stay apart, as does one of -1
    bool part_liquids;
    Clusters clusters;
} Grouper;

static Subtree group(Grouper *grouper, int child) {
    if (child < 0) {
        const int leaf = -1 - child;
        return (Subtree){leaf > 0, leaf ? grouper->labels[leaf - 1] : -1,
                         grouper->bsp->leaves.at[leaf].contents, true};
    }
    const BspNode *node = &grouper->bsp->nodes.at[child];
    const Subtree front = group(grouper, node->children[0]),
                  back = group(grouper, node->children[1]);
    Subtree both = front.leaves ? front : back;
    if (front.leaves && back.leaves) {
        both.leaves += back.leaves;
        both.is_cluster = front.is_cluster && back.is_cluster && front.label >= 0 &&
                          front.label == back.label &&
                          (!grouper->part_liquids || front.contents == back.contents);
    }
    grouper->clusters.within[child] = both.is_cluster;
    return both;
}

// `cluster` points to the number of the cluster that holds the subtree, which is -1 until its first
// leaf. It is null above the clusters.
static void number(Grouper *grouper, int child, int *cluster) {
    int own = -1;
    if (!cluster && (child < 0 || grouper->clusters.within[child]))
        cluster = &own;
    if (child >= 0) {
        for (int side = 0; side < 2; side++)
            number(grouper, grouper->bsp->nodes.at[child].children[side], cluster);
    } else if (child != -1) {
        if (*cluster < 0)
            *cluster = grouper->clusters.count++;
        grouper->clusters.of_leaf.at[-2 - child] = *cluster;
    }
}

Clusters find_clusters(Run *run, const Bsp *bsp, const int *known, bool part_liquids) {
    const BspModel *world = &bsp->models.at[0];
    int *offsets = NEW(run->arena, int, world->visleafs);
    for (int i = 0; i < world->visleafs; i++)
        offsets[i] = bsp->visibility.size ? bsp->leaves.at[i + 1].vis_offset : -1;
    Grouper grouper = {bsp, known ? known : offsets, part_liquids};
    Clusters *clusters = &grouper.clusters;
    clusters->within = NEW(run->arena, bool, bsp->nodes.count);
    ARRAY_NEW(run->arena, &clusters->of_leaf, world->visleafs);
    for (int i = 0; i < world->visleafs; i++)
        clusters->of_leaf.at[i] = -1;
    group(&grouper, world->heads[0]);
    number(&grouper, world->heads[0], NULL);
    for (int i = 0; i < world->visleafs; i++) // any that the tree does not hold
        if (clusters->of_leaf.at[i] < 0)
            clusters->of_leaf.at[i] = clusters->count++;
    return *clusters;
}
