#include "vis/flow/graph.h"

#include "common/format/bspquery.h"

// Portals this near one plane are on one side of a cluster.
#define SIDE_EPSILON 0.01

// A portal that fits an outline.
typedef struct {
    Winding winding;
    Plane plane; // faces the first cluster
    Vec3 centre;
    double area;
    int clusters[2];
} Piece;

typedef ARRAY(Piece) Pieces;

static Vec3 mean_corner(Winding winding) {
    Vec3 sum = vec3(0, 0, 0);
    for (int i = 0; i < winding.count; i++)
        sum = vec3_add(sum, winding.points[i]);
    return vec3_scale(sum, 1.0 / winding.count);
}

// A portal of many corners becomes a fan of several. One of no area passes nothing.
static void add_pieces(Arena *arena, Pieces *pieces, const PrtPortal *portal) {
    const Winding whole = portal->winding;
    const Vec3 area = winding_area_vector(whole), normal = vec3_unit(area);
    if (vec3_length(area) < 1e-9 || portal->clusters[0] == portal->clusters[1])
        return;
    for (int first = 1; first < whole.count - 1; first += MAX_CORNERS - 2) {
        Winding part = whole;
        if (whole.count > MAX_CORNERS) {
            part.count = min_int(MAX_CORNERS, whole.count - first + 1);
            Vec3 *points = COPY(arena, Vec3, whole.points + first - 1, part.count);
            points[0] = whole.points[0];
            part.points = points;
        }
        const Vec3 centre = mean_corner(part);
        ARRAY_PUSH(arena, pieces,
                   (Piece){part,
                           {normal, vec3_dot(normal, centre)},
                           centre,
                           vec3_length(area),
                           {portal->clusters[0], portal->clusters[1]}});
    }
}

// A way is twice a piece, plus which of its clusters is left.
static Plane way_plane(const Pieces *pieces, int way) {
    const Plane plane = pieces->at[way / 2].plane;
    return way % 2 ? plane : plane_flipped(plane);
}

// Reorders one cluster's ways into sides, each led by its largest portal, whose plane is surest.
static void group_sides(const Pieces *pieces, int *ways, int first, int end, int *sides) {
    while (first < end) {
        int largest = first;
        for (int i = first; i < end; i++)
            if (pieces->at[ways[i] / 2].area > pieces->at[ways[largest] / 2].area)
                largest = i;
        const int leader = ways[largest], side = first;
        const Plane plane = way_plane(pieces, leader);
        ways[largest] = ways[first];
        ways[first++] = leader;
        sides[leader] = side;
        for (int i = first; i < end; i++) {
            const int way = ways[i];
            if (vec3_dot(way_plane(pieces, way).normal, plane.normal) > 0.999 &&
                winding_side(pieces->at[way / 2].winding, plane, SIDE_EPSILON) == SIDE_ON) {
                ways[i] = ways[first];
                ways[first++] = way;
                sides[way] = side;
            }
        }
    }
}

static void link_clusters(Arena *arena, Graph *graph, const Pieces *pieces) {
    const int count = 2 * pieces->count;
    int *first = graph->first_link = NEW(arena, int, graph->cluster_count + 2);
    int *ways = NEW(arena, int, count), *sides = NEW(arena, int, count);
    for (int way = 0; way < count; way++)
        first[pieces->at[way / 2].clusters[way % 2] + 2]++;
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        first[cluster + 2] += first[cluster + 1];
    for (int way = 0; way < count; way++)
        ways[first[pieces->at[way / 2].clusters[way % 2] + 1]++] = way;
    for (int cluster = 0; cluster < graph->cluster_count; cluster++) {
        group_sides(pieces, ways, first[cluster], first[cluster + 1], sides);
        graph->most_links = max_int(graph->most_links, first[cluster + 1] - first[cluster]);
    }

    graph->links = NEW(arena, Link, count);
    graph->normal_x = NEW(arena, float, count + 8);
    graph->normal_y = NEW(arena, float, count + 8);
    graph->normal_z = NEW(arena, float, count + 8);
    graph->dist = NEW(arena, float, count + 8);
    for (int link = 0; link < count; link++) {
        const int way = ways[link];
        const Plane plane = way_plane(pieces, way);
        graph->links[link] =
            (Link){way / 2, pieces->at[way / 2].clusters[1 - way % 2], sides[way], sides[way ^ 1]};
        graph->normal_x[link] = (float)plane.normal.x;
        graph->normal_y[link] = (float)plane.normal.y;
        graph->normal_z[link] = (float)plane.normal.z;
        graph->dist[link] = (float)plane.dist;
    }
}

typedef struct {
    Graph *graph;
    const Bsp *bsp;
    Vec3 *insides; // by cluster, a point within it
    int node_count;
} Orderer;

// The BSP's tree below `child`, cut down to the planes that part these clusters. The flow is right
// in any order, so clusters that the tree fails to part are simply halved.
static int order_clusters(Orderer *orderer, int child, int *clusters, int count) {
    if (count == 1)
        return clusters[0];
    OrderNode node = {.children = {-1, -1}};
    int front = count / 2;
    while (child >= 0) {
        const BspNode *split = &orderer->bsp->nodes.at[child];
        const Plane plane = bsp_plane(orderer->bsp, split->plane);
        int ahead = 0;
        for (int i = 0; i < count; i++) {
            const int cluster = clusters[i];
            if (plane_distance(plane, orderer->insides[cluster]) >= 0)
                clusters[i] = clusters[ahead], clusters[ahead++] = cluster;
        }
        if (ahead && ahead < count) {
            node = (OrderNode){{vec3_narrow(plane.normal), (float)plane.dist},
                               {split->children[0], split->children[1]}};
            front = ahead;
            break;
        }
        child = split->children[!ahead];
    }
    Graph *graph = orderer->graph;
    const int index = orderer->node_count++;
    node.children[0] = order_clusters(orderer, node.children[0], clusters, front);
    node.children[1] = order_clusters(orderer, node.children[1], clusters + front, count - front);
    graph->nodes[index] = node;
    graph->parents[node.children[0]] = graph->cluster_count + index;
    graph->parents[node.children[1]] = graph->cluster_count + index;
    return graph->cluster_count + index;
}

static void build_order(Arena *arena, Graph *graph, const Bsp *bsp, const Pieces *pieces) {
    Orderer orderer = {graph, bsp, NEW(arena, Vec3, graph->cluster_count)};
    int *clusters = NEW(arena, int, graph->cluster_count), count = 0;
    for (int cluster = 0; cluster < graph->cluster_count; cluster++) {
        const int first = graph->first_link[cluster], end = graph->first_link[cluster + 1];
        for (int link = first; link < end; link++) {
            const Vec3 within = vec3_step(pieces->at[graph->links[link].portal].centre,
                                          vec3_widen(link_plane(graph, link).normal), -0.01);
            orderer.insides[cluster] =
                vec3_step(orderer.insides[cluster], within, 1.0 / (end - first));
        }
        if (first < end)
            clusters[count++] = cluster;
    }
    graph->nodes = NEW(arena, OrderNode, count);
    graph->parents = NEW(arena, int, graph->cluster_count + count);
    if (count) {
        graph->root = order_clusters(&orderer, bsp->models.at[0].heads[0], clusters, count);
        graph->parents[graph->root] = graph->root;
    }
}

Graph graph_build(Arena *arena, const Bsp *bsp, const PrtFile *portals, bool boxed) {
    Pieces pieces = {NEW_RAW(arena, Piece, portals->portals.count), 0, portals->portals.count};
    for (int i = 0; i < portals->portals.count; i++)
        add_pieces(arena, &pieces, &portals->portals.at[i]);

    Graph graph = {portals->cluster_count, pieces.count, NEW_RAW(arena, Outline, pieces.count),
                   NEW_RAW(arena, Winding, pieces.count)};
    for (int i = 0; i < pieces.count; i++) {
        graph.windings[i] = pieces.at[i].winding;
        graph.outlines[i] = outline_of_winding(pieces.at[i].winding, pieces.at[i].plane.normal);
    }
    link_clusters(arena, &graph, &pieces);
    build_order(arena, &graph, bsp, &pieces);
    graph.detail = detail_build(arena, bsp, portals->leaf_clusters, graph.cluster_count, boxed);
    return graph;
}

// The hull of a side's portals, or nothing if it will not do as their source.
static Winding side_hull(Arena *arena, const Graph *graph, int first, int end) {
    Vec3 *points = NEW_RAW(arena, Vec3, (end - first) * MAX_CORNERS);
    int count = 0;

    for (int link = first; link < end; link++) {
        const Winding winding = graph->windings[graph->links[link].portal];
        for (int i = 0; i < winding.count; i++)
            points[count++] = winding.points[i];
    }
    const Winding hull =
        convex_hull(arena, points, count, vec3_widen(link_plane(graph, first).normal));
    return hull.count <= MAX_CORNERS ? hull : (Winding){0};
}

Sources cluster_sources(Arena *arena, const Graph *graph, int cluster, bool whole_sides) {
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
                       (Source){outline_of_winding(hull, vec3_widen(plane.normal)), plane,
                                vec3_narrow(mean_corner(hull)), first, end - first});
            continue;
        }
        for (int link = first; link < end; link++) {
            const int portal = graph->links[link].portal;
            ARRAY_PUSH(arena, &sources,
                       (Source){graph->outlines[portal], link_plane(graph, link),
                                vec3_narrow(mean_corner(graph->windings[portal])), link, 1});
        }
    }
    return sources;
}
