// The distance between two clusters is found by Gilbert's algorithm, the forerunner of GJK.
#include "vis/distance.h"

// As in SDHLT, a pair this much short of the distance is hidden too.
#define DISTANCE_EPSILON 0.04

// The walk is slow only for a pair that is all but exactly the distance apart.
enum { MAX_ROUNDS = 256 };

typedef struct {
    Matrix sees;
    const Graph *graph;
    Box *bounds; // by cluster, of its portals
    double distance;
} Range;

// The corner of a cluster's portals that is furthest along a direction.
static Vec3 support(const Graph *graph, int cluster, Vec3 direction) {
    Vec3 best = vec3(0, 0, 0);
    double furthest = -INFINITY;
    for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++) {
        const Winding winding = link_winding(graph, link);
        for (int i = 0; i < winding.count; i++) {
            const double reach = vec3_dot(winding.points[i], direction);
            if (reach > furthest) {
                best = winding.points[i];
                furthest = reach;
            }
        }
    }
    return best;
}

// Of the vectors from one cluster's portals to another's, that which goes least far along `way`.
static Vec3 least_span(const Graph *graph, int from, int to, Vec3 way) {
    return vec3_sub(support(graph, to, vec3_neg(way)), support(graph, from, way));
}

// Walks towards the shortest vector between the convex hulls of two clusters' portals. Its length
// bounds the distance from above, and the gap along it from below. A pair in doubt stays visible.
static bool is_distant(const Range *range, int a, int b) {
    const Box first = range->bounds[a], second = range->bounds[b];
    if (!box_overlaps(box_padded(first, range->distance), second))
        return true;
    Vec3 span = least_span(range->graph, a, b, vec3_sub(box_centre(second), box_centre(first)));
    for (int round = 0; round < MAX_ROUNDS; round++) {
        const double length = vec3_length(span);
        if (length < range->distance)
            return false;
        const Vec3 nearest = least_span(range->graph, a, b, span);
        if (vec3_dot(nearest, span) >= range->distance * length)
            return true;
        const Vec3 step = vec3_sub(nearest, span);
        const double best_share = -vec3_dot(span, step) / vec3_dot(step, step);
        span = vec3_step(span, step, clamp_double(best_share, 0, 1));
    }
    return false;
}

static void hide_from_cluster(void *context, int cluster, Worker *worker) {
    const Range *range = context;
    uint64_t *row = matrix_row(range->sees, cluster);
    (void)worker;
    BITSET_EACH(other, row, range->sees.words)
        if (other < cluster && is_distant(range, cluster, other))
            bitset_remove(row, other);
}

void hide_distant(Run *run, Matrix sees, const Graph *graph, double distance) {
    Range range = {sees, graph, NEW(run->arena, Box, sees.size),
                   max_double(distance - DISTANCE_EPSILON, DISTANCE_EPSILON)};
    for (int cluster = 0; cluster < sees.size; cluster++) {
        Box *box = &range.bounds[cluster];
        *box = box_empty();
        for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++)
            *box = box_union(*box, winding_bounds(link_winding(graph, link)));
    }
    run_each(run, sees.size, hide_from_cluster, &range);
    matrix_make_symmetric(sees, KEEP_IF_BOTH);
}
