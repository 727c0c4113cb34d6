// The flow of -fast. It has no pass portals: all that enters a cluster is bounded by one plane
// through each edge of the source, so a wedge is a vector of eight slopes, or leans.
//
// A point's lean over an edge is how far it lies inwards of that edge, over its height above the
// source. Along any line from the source it only falls, so it stays under the greatest lean of
// each portal passed. A plain flood is no quicker, and on a large map reaches nearly everything.
#include "vis/flow/walk.h"

#define NO_LIMIT 1e30f

// The range of a portal's leans over each edge of the source. The least leaves out lines that only
// graze the edge.
static ALWAYS_INLINE Extent portal_leans(const Source *source, const Winding8 *portal) {
    const V8 out = winding8_outs(&source->winding);
    const F8 edge = v8_dot(out, winding8_corners(&source->winding));
    float per_height[8];
    f8_store(per_height,
             f8_div(f8(1), f8_max(corner_heights(portal, source->plane), f8(ON_EPSILON))));
    Extent leans = {f8(NO_LIMIT), f8(-NO_LIMIT)};
    for (int corner = 0; corner < max_int(portal->count, 4); corner++) {
        const F8 inset = f8_sub(edge, v8_dot(out, winding8_corner(portal, corner)));
        const F8 scale = f8(per_height[corner]);
        leans.least = f8_min(leans.least, f8_mul(f8_add(inset, f8(GRAZE_EPSILON)), scale));
        leans.most = f8_max(leans.most, f8_mul(inset, scale));
    }
    return leans;
}

static ALWAYS_INLINE void widen_wedge(const Flow *flow, int cluster, F8 leans) {
    float *known = flow->tables.leans[cluster];
    if (flow->tables.stamps[cluster] == flow->tables.stamp) {
        if (m8_all(f8_le(leans, f8_load(known))))
            return;
        leans = f8_max(leans, f8_load(known));
    }
    f8_store(known, leans);
    enter_cluster(flow, cluster);
}

static void visit_cluster(const Flow *flow, int cluster) {
    const F8 wedge = f8_load(flow->tables.leans[cluster]);
    const int exit_count = find_exits(flow, cluster);
    for (int i = 0; i < exit_count; i++) {
        const int link = flow->tables.exits[i];
        const Winding8 *portal;
        if (!find_part_ahead(flow, link, &portal))
            continue;
        const Extent leans = portal_leans(flow->source, portal);
        if (m8_all(f8_le(leans.least, wedge)))
            widen_wedge(flow, flow->graph->links[link].to, f8_min(wedge, leans.most));
    }
}

void SIMD_NAME(flow_fast)(const PortalGraph *graph, const Source *source, SeenRows rows,
                          FlowTables *tables, Worker *worker) {
    if (!tables->leans)
        tables->leans = arena_alloc(&worker->arena, graph->cluster_count, sizeof *tables->leans);
    const Flow flow = start_flow(graph, source, rows, tables, worker);
    for (int link = source->first_link; link < source->first_link + source->link_count; link++)
        widen_wedge(&flow, graph->links[link].to, f8(NO_LIMIT));
    visit_waiting(&flow, graph->order.root);
}
