// The BSP's own tree, cut down to the planes that part one cluster from another. The flow is right
// in any order, only quicker in this, so clusters that the tree fails to part are simply halved.
#include "vis/flow/order.h"

#include "common/format/bspquery.h"

typedef struct {
    const Bsp *bsp;
    const Vec3 *insides;
    int cluster_count, node_count;
    Order order;
} Orderer;

// Moves the clusters that are in front of the plane to the start, and counts them.
static int bring_forward(const Orderer *orderer, Plane plane, int *clusters, int count) {
    int ahead = 0;
    for (int i = 0; i < count; i++) {
        const int cluster = clusters[i];
        if (plane_distance(plane, orderer->insides[cluster]) >= 0) {
            clusters[i] = clusters[ahead];
            clusters[ahead++] = cluster;
        }
    }
    return ahead;
}

// Orders clusters that all lie below `child` in the BSP, and gives their root.
static int order_clusters(Orderer *orderer, int child, int *clusters, int count) {
    if (count == 1)
        return clusters[0];
    FloatPlane parting = {0};
    int below[2] = {-1, -1}, front = count / 2;
    while (child >= 0) {
        const BspNode *split = &orderer->bsp->nodes.at[child];
        const Plane plane = bsp_plane(orderer->bsp, split->plane);
        const int ahead = bring_forward(orderer, plane, clusters, count);
        if (ahead && ahead < count) {
            parting = (FloatPlane){vec3_narrow(plane.normal), (float)plane.dist};
            below[0] = split->children[0];
            below[1] = split->children[1];
            front = ahead;
            break;
        }
        child = split->children[!ahead];
    }

    const int own = orderer->cluster_count + orderer->node_count;
    OrderNode *node = &orderer->order.nodes[orderer->node_count++];
    node->plane = parting;
    node->children[0] = order_clusters(orderer, below[0], clusters, front);
    node->children[1] = order_clusters(orderer, below[1], clusters + front, count - front);
    for (int side = 0; side < 2; side++)
        orderer->order.parents[node->children[side]] = own;
    return own;
}

Order order_build(Arena *arena, const Bsp *bsp, const Vec3 *insides, int cluster_count, Ints held) {
    Orderer orderer = {bsp, insides, cluster_count};
    Order *order = &orderer.order;
    order->nodes = NEW(arena, OrderNode, held.count);
    order->parents = NEW(arena, int, cluster_count + held.count);
    if (held.count) {
        order->root = order_clusters(&orderer, bsp->models.at[0].heads[0], held.at, held.count);
        order->parents[order->root] = order->root;
    }
    return *order;
}
