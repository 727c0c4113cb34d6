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

// One field in each cache line.
static ALWAYS_INLINE void prefetch_winding8(const Winding8 *winding) {
    PREFETCH(winding->x);
    PREFETCH(winding->z);
    PREFETCH(winding->out_y);
    PREFETCH(&winding->count);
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
    *part = winding8_trim(flow->scratch, *part, link_plane(flow->graph, link).normal,
                          flow->source->plane);
    return true;
}

// Marks a cluster as seen, and as waiting to be visited.
static ALWAYS_INLINE void enter_cluster(const Flow *flow, int cluster) {
    flow->tables.stamps[cluster] = flow->tables.stamp;
    bitset_add(flow->rows.seen, cluster);
    for (int node = cluster; !flow->tables.waiting[node]; node = flow->graph->order.parents[node])
        flow->tables.waiting[node] = true;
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
