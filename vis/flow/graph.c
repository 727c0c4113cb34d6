// Lays a map's clusters and portals out for the flow: links, their sides, an order from front to
// back, and the boxes of detail leaves.
#include "vis/flow/flow.h"

#include "common/format/bspquery.h"

// Each of the flow's two matrices takes 2 GB for this many. No engine loads more leaves.
enum { MAX_CLUSTERS = 131072 };

// Portals this near one plane are on one side of a cluster. A sliver is near any plane through it,
// so their normals must agree as well, to two and a half degrees.
#define SIDE_EPSILON 0.01
#define SIDE_COSINE 0.999

// A portal of less area has no normal.
#define LEAST_AREA 1e-9

// Portals or clusters to a task: some tens of microseconds.
enum { BATCH = 128 };

// Indices grouped by a small key.
typedef struct {
    int *first;   // by key, and one more: where its indices start in `members`
    int *members; // in rising order within each key
} Buckets;

// The counts go two places up, so that filling a key's bucket leaves its end where the next key's
// start belongs.
static Buckets buckets_of_keys(Arena *arena, const int *keys, int count, int key_count) {
    int *first = NEW(arena, int, key_count + 2), *members = NEW_RAW(arena, int, count);
    for (int i = 0; i < count; i++)
        first[keys[i] + 2]++;
    for (int key = 0; key < key_count; key++)
        first[key + 2] += first[key + 1];
    for (int i = 0; i < count; i++)
        members[first[keys[i] + 1]++] = i;
    return (Buckets){first, members};
}

Winding8 winding8_of(Winding winding, Vec3 normal) {
    Winding8 wide = {.count = winding.count};
    Vec3f corner = {0}, out = {0};
    for (int lane = 0; lane < MAX_CORNERS; lane++) {
        if (lane < winding.count) {
            const Vec3 next = winding.points[lane + 1 < winding.count ? lane + 1 : 0];
            corner = vec3_narrow(winding.points[lane]);
            out = vec3_narrow(vec3_unit(vec3_cross(normal, vec3_sub(next, winding.points[lane]))));
        }
        wide.x[lane] = corner.x;
        wide.y[lane] = corner.y;
        wide.z[lane] = corner.z;
        wide.out_x[lane] = out.x;
        wide.out_y[lane] = out.y;
        wide.out_z[lane] = out.z;
    }
    return wide;
}

// A portal, or as much of one as fits a Winding8.
typedef struct {
    Plane plane; // faces the first cluster
    Vec3 centre;
    double area; // of the whole portal
} PortalPart;

typedef struct {
    PortalGraph *graph;
    const PrtFile *file;
    int *first_part; // by portal of the file
    PortalPart *parts;
    // A way is twice a part, plus which of its clusters is left.
    int *left;     // by way, that cluster, or one past the last if the part passes nothing
    int *sides;    // by way
    int *ways;     // by link
    Vec3 *insides; // by cluster
} Builder;

// A portal of many corners becomes a fan of several. One of no area passes nothing.
static void measure_portal(void *context, int index, Worker *worker) {
    const Builder *builder = context;
    const PrtPortal *portal = &builder->file->portals.at[index];
    const Winding whole = portal->winding;
    const Vec3 area = winding_area_vector(whole), normal = vec3_unit(area);
    const bool passes =
        vec3_length(area) >= LEAST_AREA && portal->clusters[0] != portal->clusters[1];
    int own = builder->first_part[index];
    for (int first = 1; first < whole.count - 1; first += MAX_CORNERS - 2, own++) {
        Winding part = whole;
        if (whole.count > MAX_CORNERS) {
            part.count = min_int(MAX_CORNERS, whole.count - first + 1);
            Vec3 *points = COPY(&worker->arena, Vec3, whole.points + first - 1, part.count);
            points[0] = whole.points[0];
            part.points = points;
        }
        const Vec3 centre = winding_middle(part);
        builder->parts[own] =
            (PortalPart){{normal, vec3_dot(normal, centre)}, centre, vec3_length(area)};
        builder->graph->windings[own] = part;
        builder->graph->windings8[own] = winding8_of(part, normal);
        for (int side = 0; side < 2; side++)
            builder->left[2 * own + side] =
                passes ? portal->clusters[side] : builder->file->cluster_count;
    }
}

static void measure_portals(Arena *arena, Worker *worker, Builder *builder) {
    const PrtFile *file = builder->file;
    int count = 0;
    builder->first_part = NEW_RAW(arena, int, file->portals.count);
    for (int i = 0; i < file->portals.count; i++) {
        builder->first_part[i] = count;
        count += (file->portals.at[i].winding.count + MAX_CORNERS - 5) / (MAX_CORNERS - 2);
    }
    builder->parts = NEW_RAW(arena, PortalPart, count);
    builder->left = NEW_RAW(arena, int, 2 * count);
    builder->graph->portal_count = count;
    builder->graph->windings = NEW_RAW(arena, Winding, count);
    builder->graph->windings8 = NEW_RAW(arena, Winding8, count);
    parallel_for_batched(worker, file->portals.count, BATCH, measure_portal, builder);
}

static Plane way_plane(const PortalPart *parts, int way) {
    const Plane plane = parts[way / 2].plane;
    return way % 2 ? plane : plane_flipped(plane);
}

// Reorders one cluster's ways into sides, each led by its largest portal, whose plane is surest.
static void group_sides(void *context, int cluster, Worker *worker) {
    const Builder *builder = context;
    const PortalGraph *graph = builder->graph;
    const PortalPart *parts = builder->parts;
    int *ways = builder->ways, *sides = builder->sides;
    int first = graph->first_link[cluster];
    const int end = graph->first_link[cluster + 1];
    (void)worker;
    while (first < end) {
        int largest = first;
        for (int i = first; i < end; i++)
            if (parts[ways[i] / 2].area > parts[ways[largest] / 2].area)
                largest = i;
        const int leader = ways[largest], side = first;
        const Plane plane = way_plane(parts, leader);
        ways[largest] = ways[first];
        ways[first++] = leader;
        sides[leader] = side;
        for (int i = first; i < end; i++) {
            const int way = ways[i];
            if (vec3_dot(way_plane(parts, way).normal, plane.normal) > SIDE_COSINE &&
                winding_side(graph->windings[way / 2], plane, SIDE_EPSILON) == SIDE_ON) {
                ways[i] = ways[first];
                ways[first++] = way;
                sides[way] = side;
            }
        }
    }
}

// Fills in a cluster's links. It is convex, so the mean of points just inside them is inside it.
static void link_cluster(void *context, int cluster, Worker *worker) {
    const Builder *builder = context;
    const PortalGraph *graph = builder->graph;
    const int first = graph->first_link[cluster], end = graph->first_link[cluster + 1];
    Vec3 mean = vec3(0, 0, 0);
    (void)worker;
    for (int link = first; link < end; link++) {
        const int way = builder->ways[link];
        const Plane plane = way_plane(builder->parts, way);
        graph->links[link] =
            (Link){way / 2, builder->left[way ^ 1], builder->sides[way], builder->sides[way ^ 1]};
        graph->normal_x[link] = (float)plane.normal.x;
        graph->normal_y[link] = (float)plane.normal.y;
        graph->normal_z[link] = (float)plane.normal.z;
        graph->dist[link] = (float)plane.dist;
        const Vec3 within = vec3_step(builder->parts[way / 2].centre, plane.normal, -SIDE_EPSILON);
        mean = vec3_step(mean, within, 1.0 / (end - first));
    }
    builder->insides[cluster] = mean;
}

static void link_clusters(Arena *arena, Worker *worker, Builder *builder) {
    PortalGraph *graph = builder->graph;
    const int count = 2 * graph->portal_count;
    const Buckets ways = buckets_of_keys(arena, builder->left, count, graph->cluster_count + 1);
    graph->first_link = ways.first;
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        graph->most_links = max_int(graph->most_links, link_count(graph, cluster));
    builder->ways = ways.members;
    builder->sides = NEW_RAW(arena, int, count);
    parallel_for_batched(worker, graph->cluster_count, BATCH, group_sides, builder);

    graph->links = NEW_RAW(arena, Link, count);
    graph->normal_x = NEW(arena, float, count + 8);
    graph->normal_y = NEW(arena, float, count + 8);
    graph->normal_z = NEW(arena, float, count + 8);
    graph->dist = NEW(arena, float, count + 8);
    builder->insides = NEW_RAW(arena, Vec3, graph->cluster_count);
    parallel_for_batched(worker, graph->cluster_count, BATCH, link_cluster, builder);
}

// The order is the BSP's own tree, cut down to the planes that part one cluster from another. The
// flow is right in any order, only quicker in this, so clusters that the tree fails to part are
// simply halved.
typedef struct {
    const Bsp *bsp;
    const Vec3 *insides;
    int cluster_count, node_count;
    ClusterOrder order;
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

// No line enters a cluster that has no portal, so those are left out.
static ClusterOrder order_linked(Arena *arena, const PortalGraph *graph, const Bsp *bsp,
                                 const Vec3 *insides) {
    Ints linked = {0};
    ARRAY_RESERVE(arena, &linked, graph->cluster_count);
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        if (link_count(graph, cluster))
            ARRAY_PUSH(arena, &linked, cluster);
    Orderer orderer = {bsp, insides, graph->cluster_count};
    ClusterOrder *order = &orderer.order;
    order->nodes = NEW(arena, OrderNode, linked.count);
    order->parents = NEW(arena, int, graph->cluster_count + linked.count);
    if (linked.count) {
        order->root = order_clusters(&orderer, bsp->models.at[0].heads[0], linked.at, linked.count);
        order->parents[order->root] = order->root;
    }
    return *order;
}

// Bounds that a compiler left unset, or that no float can work with, are taken to be everywhere.
static DetailBox leaf_box(const BspLeaf *leaf) {
    const float vast = 1e7f;
    const Vec3f half_size = vec3f_scale(vec3f_sub(leaf->maxs, leaf->mins), 0.5f);
    for (int axis = 0; axis < 3; axis++)
        if (!(half_size.v[axis] > 0 && half_size.v[axis] < vast))
            return (DetailBox){.half_size = vec3f(vast, vast, vast)};
    // Some compilers round bounds towards zero, not outwards.
    return (DetailBox){vec3f_add(leaf->mins, half_size), vec3f_add(half_size, vec3f(1, 1, 1))};
}

// Only with `boxed` do clusters of several leaves get boxes.
static DetailLeaves detail_build(Arena *arena, const Bsp *bsp, Ints leaf_clusters,
                                 int cluster_count, bool boxed) {
    const Buckets leaves =
        buckets_of_keys(arena, leaf_clusters.at, leaf_clusters.count, cluster_count);
    DetailLeaves detail = {leaves.first, leaves.members, NEW(arena, int, cluster_count + 1),
                           NEW_RAW(arena, DetailBox, leaf_clusters.count)};
    for (int cluster = 0; cluster < cluster_count; cluster++) {
        const int first = detail.first[cluster], end = detail.first[cluster + 1];
        for (int i = first; boxed && end - first > 1 && i < end; i++)
            detail.boxes[detail.box_count++] = leaf_box(&bsp->leaves.at[detail.leaves[i] + 1]);
        detail.first_box[cluster + 1] = detail.box_count;
    }
    return detail;
}

void detail_add_boxes(const DetailLeaves *detail, int cluster, uint64_t *boxes) {
    for (int box = detail->first_box[cluster]; box < detail->first_box[cluster + 1]; box++)
        bitset_add(boxes, box);
}

PortalGraph graph_build(Arena *arena, Worker *worker, Log *log, const CompiledMap *map,
                        const Portals *portals, Quality quality) {
    const PrtFile *file = &portals->file;
    if (file->cluster_count > MAX_CLUSTERS)
        log_fatal(log, place_in(map->path, 0),
                  "the map has %d clusters, and vis takes at most %d; make small brushes detail",
                  file->cluster_count, MAX_CLUSTERS);
    PortalGraph graph = {file->cluster_count};
    Builder builder = {&graph, file};
    measure_portals(arena, worker, &builder);
    link_clusters(arena, worker, &builder);
    graph.order = order_linked(arena, &graph, &map->bsp, builder.insides);
    // No box holds a leaf of the void.
    const bool boxed = quality != QUALITY_FAST && !portals->outside.count;
    graph.detail = detail_build(arena, &map->bsp, file->leaf_clusters, graph.cluster_count, boxed);
    return graph;
}
