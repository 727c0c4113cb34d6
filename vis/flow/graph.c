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
    Winding winding;
    Plane plane; // faces the first cluster
    Vec3 centre;
    double area; // of the whole portal
    int clusters[2];
} PortalPart;

typedef ARRAY(PortalPart) PortalParts;

// A portal of many corners becomes a fan of several. One of no area passes nothing.
static void add_parts(Arena *arena, PortalParts *parts, const PrtPortal *portal) {
    const Winding whole = portal->winding;
    const Vec3 area = winding_area_vector(whole), normal = vec3_unit(area);
    if (vec3_length(area) < LEAST_AREA || portal->clusters[0] == portal->clusters[1])
        return;
    for (int first = 1; first < whole.count - 1; first += MAX_CORNERS - 2) {
        Winding part = whole;
        if (whole.count > MAX_CORNERS) {
            part.count = min_int(MAX_CORNERS, whole.count - first + 1);
            Vec3 *points = COPY(arena, Vec3, whole.points + first - 1, part.count);
            points[0] = whole.points[0];
            part.points = points;
        }
        const Vec3 centre = winding_middle(part);
        ARRAY_PUSH(arena, parts,
                   (PortalPart){part,
                                {normal, vec3_dot(normal, centre)},
                                centre,
                                vec3_length(area),
                                {portal->clusters[0], portal->clusters[1]}});
    }
}

// A way is twice a part, plus which of its clusters is left.
static Plane way_plane(const PortalParts *parts, int way) {
    const Plane plane = parts->at[way / 2].plane;
    return way % 2 ? plane : plane_flipped(plane);
}

// Reorders one cluster's ways into sides, each led by its largest portal, whose plane is surest.
static void group_sides(const PortalParts *parts, int *ways, int first, int end, int *sides) {
    while (first < end) {
        int largest = first;
        for (int i = first; i < end; i++)
            if (parts->at[ways[i] / 2].area > parts->at[ways[largest] / 2].area)
                largest = i;
        const int leader = ways[largest], side = first;
        const Plane plane = way_plane(parts, leader);
        ways[largest] = ways[first];
        ways[first++] = leader;
        sides[leader] = side;
        for (int i = first; i < end; i++) {
            const int way = ways[i];
            if (vec3_dot(way_plane(parts, way).normal, plane.normal) > SIDE_COSINE &&
                winding_side(parts->at[way / 2].winding, plane, SIDE_EPSILON) == SIDE_ON) {
                ways[i] = ways[first];
                ways[first++] = way;
                sides[way] = side;
            }
        }
    }
}

static void link_clusters(Arena *arena, PortalGraph *graph, const PortalParts *parts) {
    const int count = 2 * parts->count;
    int *left = NEW_RAW(arena, int, count), *sides = NEW(arena, int, count); // by way
    for (int way = 0; way < count; way++)
        left[way] = parts->at[way / 2].clusters[way % 2];
    const Buckets by_cluster = buckets_of_keys(arena, left, count, graph->cluster_count);
    int *first = graph->first_link = by_cluster.first, *ways = by_cluster.members;
    for (int cluster = 0; cluster < graph->cluster_count; cluster++) {
        group_sides(parts, ways, first[cluster], first[cluster + 1], sides);
        graph->most_links = max_int(graph->most_links, first[cluster + 1] - first[cluster]);
    }

    graph->links = NEW(arena, Link, count);
    graph->normal_x = NEW(arena, float, count + 8);
    graph->normal_y = NEW(arena, float, count + 8);
    graph->normal_z = NEW(arena, float, count + 8);
    graph->dist = NEW(arena, float, count + 8);
    for (int link = 0; link < count; link++) {
        const int way = ways[link];
        const Plane plane = way_plane(parts, way);
        graph->links[link] = (Link){way / 2, left[way ^ 1], sides[way], sides[way ^ 1]};
        graph->normal_x[link] = (float)plane.normal.x;
        graph->normal_y[link] = (float)plane.normal.y;
        graph->normal_z[link] = (float)plane.normal.z;
        graph->dist[link] = (float)plane.dist;
    }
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

// A cluster is convex, so the mean of points just inside its portals is inside it.
static Vec3 point_inside(const PortalGraph *graph, const PortalParts *parts, int cluster) {
    const int first = graph->first_link[cluster], end = graph->first_link[cluster + 1];
    Vec3 mean = vec3(0, 0, 0);
    for (int link = first; link < end; link++) {
        const Vec3 within = vec3_step(parts->at[graph->links[link].portal].centre,
                                      vec3_widen(link_plane(graph, link).normal), -SIDE_EPSILON);
        mean = vec3_step(mean, within, 1.0 / (end - first));
    }
    return mean;
}

// No line enters a cluster that has no portal, so those are left out.
static ClusterOrder order_linked(Arena *arena, const PortalGraph *graph, const Bsp *bsp,
                                 const PortalParts *parts) {
    Vec3 *insides = NEW_RAW(arena, Vec3, graph->cluster_count);
    Ints linked = {0};
    ARRAY_RESERVE(arena, &linked, graph->cluster_count);
    for (int cluster = 0; cluster < graph->cluster_count; cluster++) {
        insides[cluster] = point_inside(graph, parts, cluster);
        if (graph->first_link[cluster] < graph->first_link[cluster + 1])
            ARRAY_PUSH(arena, &linked, cluster);
    }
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

PortalGraph graph_build(Arena *arena, Log *log, const CompiledMap *map, const Portals *portals,
                        Quality quality) {
    const PrtFile *file = &portals->file;
    if (file->cluster_count > MAX_CLUSTERS)
        log_fatal(log, place_in(map->path, 0),
                  "the map has %d clusters, and vis takes at most %d; make small brushes detail",
                  file->cluster_count, MAX_CLUSTERS);
    PortalParts parts = {NEW_RAW(arena, PortalPart, file->portals.count),
                         .capacity = file->portals.count};
    for (int i = 0; i < file->portals.count; i++)
        add_parts(arena, &parts, &file->portals.at[i]);

    PortalGraph graph = {file->cluster_count, parts.count, NEW_RAW(arena, Winding8, parts.count),
                         NEW_RAW(arena, Winding, parts.count)};
    for (int i = 0; i < parts.count; i++) {
        graph.windings[i] = parts.at[i].winding;
        graph.windings8[i] = winding8_of(parts.at[i].winding, parts.at[i].plane.normal);
    }
    link_clusters(arena, &graph, &parts);
    graph.order = order_linked(arena, &graph, &map->bsp, &parts);
    // No box holds a leaf of the void.
    const bool boxed = quality != QUALITY_FAST && !portals->outside.count;
    graph.detail = detail_build(arena, &map->bsp, file->leaf_clusters, graph.cluster_count, boxed);
    return graph;
}

// The hull of a side's portals, or nothing if it will not do as their source.
static Winding side_hull(Arena *arena, const PortalGraph *graph, int first, int end) {
    Vec3 *points = NEW_RAW(arena, Vec3, (end - first) * MAX_CORNERS);
    int count = 0;
    for (int link = first; link < end; link++) {
        const Winding winding = link_winding(graph, link);
        for (int i = 0; i < winding.count; i++)
            points[count++] = winding.points[i];
    }
    const Winding hull =
        convex_hull(arena, points, count, vec3_widen(link_plane(graph, first).normal));
    return hull.count <= MAX_CORNERS ? hull : (Winding){0};
}

Sources cluster_sources(Arena *arena, const PortalGraph *graph, int cluster, bool whole_sides) {
    const int last = graph->first_link[cluster + 1];
    Sources sources = {0};
    for (int first = graph->first_link[cluster], end = first; first < last; first = end) {
        while (end < last && graph->links[end].side == first)
            end++;
        const Winding hull =
            whole_sides && end - first > 1 ? side_hull(arena, graph, first, end) : (Winding){0};
        if (hull.count) {
            const FloatPlane plane = link_plane(graph, first);
            ARRAY_PUSH(arena, &sources,
                       (Source){winding8_of(hull, vec3_widen(plane.normal)), plane,
                                vec3_narrow(winding_middle(hull)), first, end - first});
        } else {
            for (int link = first; link < end; link++)
                ARRAY_PUSH(arena, &sources,
                           (Source){*link_winding8(graph, link), link_plane(graph, link),
                                    vec3_narrow(winding_middle(link_winding(graph, link))), link,
                                    1});
        }
    }
    return sources;
}
