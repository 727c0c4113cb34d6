// The portal file. A subtree that only detail cuts is one cluster, and vis works on the portals
// between clusters, so detail adds nothing to its work.
#include "bsp/bsp.h"

typedef struct {
    Arena *arena;
    PrtFile file;
    bool through_liquids;
} ClusterBuilder;

// `cluster` is that of the open cluster above, or -1. A sky leaf is a cluster without portals.
static void number_clusters(ClusterBuilder *builder, Node *node, int cluster) {
    PrtFile *file = &builder->file;
    if (node->is_cluster && !contents_seal(node->contents))
        node->cluster = cluster = file->cluster_count++;
    if (!node_is_leaf(node))
        for (int k = 0; k < 2; k++)
            number_clusters(builder, node->children[k], cluster);
    else if (!contents_are_plain_solid(node->contents))
        ARRAY_PUSH(builder->arena, &file->leaf_clusters,
                   cluster < 0 ? file->cluster_count++ : cluster);
}

static void add_portal(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    const Node *front = portal->leaves[0], *back = portal->leaves[1];
    ClusterBuilder *builder = context;
    const LeafContents a = front->contents, b = back->contents;
    if (a.blocks_vis != b.blocks_vis || (a.structure != b.structure && !builder->through_liquids))
        return;
    const PrtPortal record = {winding_copy(builder->arena, portal->winding),
                              {front->cluster, back->cluster}};
    ARRAY_PUSH(builder->arena, &builder->file.portals, record);
}

PrtFile portalise_clusters(Worker *worker, Tree tree, bool through_liquids) {
    ClusterBuilder builder = {.arena = &worker->arena, .through_liquids = through_liquids};
    number_clusters(&builder, tree.root, -1);
    tree_portalise(worker, tree,
                   &(PortalSearch){BETWEEN_OPEN_CLUSTERS, PORTAL_EPSILON, .visit = add_portal,
                                   .context = &builder});
    return builder.file;
}
