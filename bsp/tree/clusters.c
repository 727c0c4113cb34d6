#include "bsp/tree/clusters.h"

#include "bsp/tree/portals.h"

typedef struct {
    Arena *arena;
    PrtFile file;
    bool through_liquids;
} Connector;

// `cluster` is that of the open cluster above, or -1. A sky leaf is a cluster without portals.
static void number_clusters(Connector *connector, Node *node, int cluster) {
    PrtFile *file = &connector->file;
    if (node->is_cluster && !matter_seals(node->matter))
        node->cluster = cluster = file->cluster_count++;
    if (!node_is_leaf(node))
        for (int k = 0; k < 2; k++)
            number_clusters(connector, node->children[k], cluster);
    else if (!matter_is_plain_solid(node->matter))
        ARRAY_PUSH(connector->arena, &file->leaf_clusters,
                   cluster < 0 ? file->cluster_count++ : cluster);
}

static void add_portal(void *context, const Node *front, const Node *back, Winding winding) {
    Connector *connector = context;
    const Matter a = front->matter, b = back->matter;
    if (a.blocks_vis != b.blocks_vis || (a.structure != b.structure && !connector->through_liquids))
        return;
    const PrtPortal portal = {winding_copy(connector->arena, winding),
                              {front->cluster, back->cluster}};
    ARRAY_PUSH(connector->arena, &connector->file.portals, portal);
}

PrtFile clusters_connect(Worker *worker, Tree tree, bool through_liquids) {
    Connector connector = {.arena = &worker->arena, .through_liquids = through_liquids};
    number_clusters(&connector, tree.root, -1);
    portals_find(worker, tree,
                 &(PortalSearch){.by_clusters = true, .visit = add_portal, .context = &connector});
    return connector.file;
}
