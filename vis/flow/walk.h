// The walk through the clusters from front to back, which the full and the fast flow share.
#pragma once

#include "vis/flow/beam.h"

// A portal within eight degrees of facing as the source does may follow it at once, across a
// cluster that is thinner than GRAZE_EPSILON.
#define PARALLEL_COSINE 0.99f

typedef struct {
    const PortalGraph *graph;
    const Source *source;
    SeenRows rows;
    FlowTables tables;
    Arena *scratch;
} Flow;

// Makes the tables that both kinds of flow need, on a thread's first source.
static inline Flow start_flow(const PortalGraph *graph, const Source *source, SeenRows rows,
                              FlowTables *tables, Worker *worker) {
    if (!tables->stamp++) {
        tables->stamps = NEW(&worker->arena, int, graph->cluster_count);
        tables->waiting = NEW(&worker->arena, bool, 2 * graph->cluster_count);
        tables->exits = NEW_RAW(&worker->arena, int, graph->most_links);
    }
    for (int link = source->first_link; link < source->first_link + source->link_count; link++)
        bitset_add(rows.proved, graph->links[link].to);
    return (Flow){graph, source, rows, *tables, &worker->scratch};
}

// Each kind of flow defines what is done in a cluster.
static void visit_cluster(const Flow *flow, int cluster);

static ALWAYS_INLINE bool is_parallel(const Flow *flow, int link) {
    return vec3f_dot(link_plane(flow->graph, link).normal, flow->source->plane.normal) >
           PARALLEL_COSINE;
}

// The cache lines of the corners.
static ALWAYS_INLINE void prefetch_winding8(const Winding8 *winding) {
    PREFETCH(&winding->count);
    PREFETCH(&winding->y[7]);
    PREFETCH(&winding->z[7]);
}

// Lists the links that a line from the source could take: those with some of the source behind.
static ALWAYS_INLINE int find_exits(const Flow *flow, int cluster) {
    const PortalGraph *graph = flow->graph;
    const Vec3f ahead = flow->source->plane.normal;
    const int end = graph->first_link[cluster + 1];
    int count = 0;
    for (int first = graph->first_link[cluster]; first < end; first += 8) {
        const V8 normal =
            v8_load(graph->normal_x + first, graph->normal_y + first, graph->normal_z + first);
        const M8 parallel =
            f8_gt(v8_dot(normal, v8(ahead.x, ahead.y, ahead.z)), f8(PARALLEL_COSINE));
        const F8 depth = f8_sub(f8_load(graph->dist + first),
                                winding8_extent(&flow->source->winding, normal).least);
        const F8 needed = f8_select(parallel, f8(-ON_EPSILON), f8(GRAZE_EPSILON));
        unsigned open = m8_bits(f8_gt(depth, needed)) & ((1u << min_int(end - first, 8)) - 1);
        for (; open; open &= open - 1) {
            const int link = first + lowest_bit(open);
            flow->tables.exits[count] = link;
            prefetch_winding8(link_winding8(graph, link));
            count += !bitset_has(flow->rows.hidden, graph->links[link].to);
        }
    }
    return count;
}

// Finds the part of a link's portal in front of the source. False if there is none.
static ALWAYS_INLINE bool find_part_ahead(const Flow *flow, int link, const Winding8 **part) {
    *part = link_winding8(flow->graph, link);
    const F8 heights = corner_heights(*part, flow->source->plane);
    if (m8_all(f8_gt(heights, f8(GRAZE_EPSILON))))
        return true;
    if (!m8_any(f8_gt(heights, f8(GRAZE_EPSILON))))
        return is_parallel(flow, link) && m8_any(f8_gt(heights, f8(-ON_EPSILON)));
    *part = winding8_trim(flow->scratch, *part, flow->source->plane);
    return true;
}

// Marks a cluster as seen, and as waiting to be visited.
static ALWAYS_INLINE void enter_cluster(const Flow *flow, int cluster) {
    flow->tables.stamps[cluster] = flow->tables.stamp;
    bitset_add(flow->rows.seen, cluster);
    for (int node = cluster; !flow->tables.waiting[node]; node = flow->graph->order.parents[node])
        flow->tables.waiting[node] = true;
}

static ALWAYS_INLINE bool wedge_holds(const float *outer, F8 inner) {
    return m8_all(f8_le(inner, f8_load(outer)));
}

// `wedge`, widened to hold another if that one `counts`. It does not branch.
static ALWAYS_INLINE F8 wedge_with(F8 wedge, F8 other, bool counts) {
    static const float limits[2] = {-ENDLESS, ENDLESS};
    return f8_max(wedge, f8_min(other, f8(limits[counts])));
}

// The first box from `box` on that no beam has met yet, or one at or past `end`.
static ALWAYS_INLINE int next_unmet(const Flow *flow, int box, int end) {
    for (; box < end; box = (box | 63) + 1) {
        const uint64_t unmet = ~flow->rows.boxes[box / 64] >> box % 64;
        if (unmet)
            return box + lowest_bit(unmet);
    }
    return end;
}

static ALWAYS_INLINE bool has_unmet_boxes(const Flow *flow, int cluster) {
    const int *first = &flow->graph->detail.first_box[cluster];
    return next_unmet(flow, first[0], first[1]) < first[1];
}

// Marks the boxes of a cluster that lie partly within a wedge, and within any `more` separators.
static ALWAYS_INLINE void meet_boxes(const Flow *flow, int cluster, const float *wedge,
                                     const Plane8 *more) {
    const DetailLeaves *detail = &flow->graph->detail;
    const int end = detail->first_box[cluster + 1];
    int index = next_unmet(flow, detail->first_box[cluster], end);
    if (index >= end)
        return;
    const FloatPlane plane = flow->source->plane;
    Plane8 sides;
    wedge_separators(flow->source, f8_load(wedge), &sides);
    for (; index < end; index = next_unmet(flow, index + 1, end)) {
        const DetailBox *box = &detail->boxes[index];
        const float reach = vec3f_dot(plane.normal, box->centre) +
                            vec3f_dot(vec3f_abs(plane.normal), box->half_size);
        const bool met = reach > plane.dist && separators_meet_box(&sides, box) &&
                         (!more || separators_meet_box(more, box));
        flow->rows.boxes[index / 64] |= (uint64_t)met << index % 64;
    }
}

// Visits the waiting clusters below a node, nearest the source's centre first, until none waits.
static void visit_waiting(const Flow *flow, int index) {
    bool *waiting = flow->tables.waiting;
    if (index < flow->graph->cluster_count) {
        visit_cluster(flow, index);
    } else {
        const OrderNode *node = &flow->graph->order.nodes[index - flow->graph->cluster_count];
        const bool behind = vec3f_dot(node->plane.normal, flow->source->centre) < node->plane.dist;
        const int near = node->children[behind], far = node->children[!behind];
        do
            visit_waiting(flow, waiting[near] ? near : far);
        while (waiting[near] | waiting[far]);
    }
    waiting[index] = false;
}
