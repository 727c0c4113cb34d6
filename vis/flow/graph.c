#include "vis/flow/graph.h"

#include "vis/convex.h"
#include "vis/flow/buckets.h"

// Portals this near one plane are on one side of a cluster. A sliver is near any plane through it,
// so their normals must agree as well, to two and a half degrees.
#define SIDE_EPSILON 0.01
#define SIDE_COSINE 0.999

// A portal of less area has no normal.
#define LEAST_AREA 1e-9

// A portal, or as much of one as fits an outline.
typedef struct {
    Winding winding;
    Plane plane; // faces the first cluster
    Vec3 centre;
    double area; // of the whole portal
    int clusters[2];
} Piece;

typedef ARRAY(Piece) Pieces;

// A portal of many corners becomes a fan of several. One of no area passes nothing.
static void add_pieces(Arena *arena, Pieces *pieces, const PrtPortal *portal) {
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
            if (vec3_dot(way_plane(pieces, way).normal, plane.normal) > SIDE_COSINE &&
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
    int *left = NEW_RAW(arena, int, count), *sides = NEW(arena, int, count); // by way
    for (int way = 0; way < count; way++)
        left[way] = pieces->at[way / 2].clusters[way % 2];
    const Buckets by_cluster = buckets_of_keys(arena, left, count, graph->cluster_count);
    int *first = graph->first_link = by_cluster.first, *ways = by_cluster.members;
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
        graph->links[link] = (Link){way / 2, left[way ^ 1], sides[way], sides[way ^ 1]};
        graph->normal_x[link] = (float)plane.normal.x;
        graph->normal_y[link] = (float)plane.normal.y;
        graph->normal_z[link] = (float)plane.normal.z;
        graph->dist[link] = (float)plane.dist;
    }
}

// A cluster is convex, so the mean of points just inside its portals is inside it.
static Vec3 point_inside(const Graph *graph, const Pieces *pieces, int cluster) {
    const int first = graph->first_link[cluster], end = graph->first_link[cluster + 1];
    Vec3 mean = vec3(0, 0, 0);
    for (int link = first; link < end; link++) {
        const Vec3 within = vec3_step(pieces->at[graph->links[link].portal].centre,
                                      vec3_widen(link_plane(graph, link).normal), -SIDE_EPSILON);
        mean = vec3_step(mean, within, 1.0 / (end - first));
    }
    return mean;
}

// No line enters a cluster that has no portal, so those are left out.
static Order order_linked(Arena *arena, const Graph *graph, const Bsp *bsp, const Pieces *pieces) {
    Vec3 *insides = NEW_RAW(arena, Vec3, graph->cluster_count);
    Ints linked = {0};
    ARRAY_RESERVE(arena, &linked, graph->cluster_count);
    for (int cluster = 0; cluster < graph->cluster_count; cluster++) {
        insides[cluster] = point_inside(graph, pieces, cluster);
        if (graph->first_link[cluster] < graph->first_link[cluster + 1])
            ARRAY_PUSH(arena, &linked, cluster);
    }
    return order_build(arena, bsp, insides, graph->cluster_count, linked);
}

Graph graph_build(Arena *arena, const Bsp *bsp, const PrtFile *portals, bool boxed) {
    Pieces pieces = {NEW_RAW(arena, Piece, portals->portals.count),
                     .capacity = portals->portals.count};
    for (int i = 0; i < portals->portals.count; i++)
        add_pieces(arena, &pieces, &portals->portals.at[i]);

    Graph graph = {portals->cluster_count, pieces.count, NEW_RAW(arena, Outline, pieces.count),
                   NEW_RAW(arena, Winding, pieces.count)};
    for (int i = 0; i < pieces.count; i++) {
        graph.windings[i] = pieces.at[i].winding;
        graph.outlines[i] = outline_of_winding(pieces.at[i].winding, pieces.at[i].plane.normal);
    }
    link_clusters(arena, &graph, &pieces);
    graph.order = order_linked(arena, &graph, bsp, &pieces);
    graph.detail = detail_build(arena, bsp, portals->leaf_clusters, graph.cluster_count, boxed);
    return graph;
}
