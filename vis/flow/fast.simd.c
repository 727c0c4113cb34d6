// The fast flow, for -fast and for hurried clusters. It clips no portal, and keeps only a wedge on
// each.
//
// A wedge follows exactly the shadow of any edge that is parallel to one of the source's hinges, as
// those of upright walls are. A plain flood is no quicker, and on a large map reaches nearly
// everything.
#include "vis/flow/walk.h"

// A link that lines from the source could take.
typedef struct Exit {
    float wedge[8];          // of those that have come through so far
    float least[8], most[8]; // the leans of its portal
    struct Exit *next;       // in the junction's news
    int to;
    bool is_news;
} Exit;

// What the flow has of a cluster that it has entered.
typedef struct Junction {
    Exit *news;  // the ways in whose wedges have grown since the last visit
    Exit *exits; // null until the first
    int exit_count;
} Junction;

static ALWAYS_INLINE void widen_wedge(const Flow *flow, Exit *exit, F8 wedge) {
    f8_store(exit->wedge, wedge);
    if (exit->is_news)
        return;
    Junction *junction = &flow->tables.junctions[exit->to];
    if (flow->tables.stamps[exit->to] != flow->tables.stamp)
        *junction = (Junction){0};
    exit->is_news = true;
    exit->next = junction->news;
    junction->news = exit;
    enter_cluster(flow, exit->to);
}

static ALWAYS_INLINE void measure_exits(const Flow *flow, int cluster, Junction *junction) {
    const int count = find_exits(flow, cluster);
    Exit *exit = junction->exits = NEW_RAW(flow->scratch, Exit, count);
    for (int i = 0; i < count; i++) {
        const int link = flow->tables.exits[i];
        const Winding8 *portal;
        if (!find_part_ahead(flow, link, &portal))
            continue;
        const Extent leans = portal_leans(flow->source, portal);
        f8_store(exit->wedge, f8(-ENDLESS));
        f8_store(exit->least, leans.least);
        f8_store(exit->most, leans.most);
        exit->to = flow->graph->links[link].to;
        exit->is_news = false;
        exit++;
    }
    junction->exit_count = (int)(exit - junction->exits);
}

static void visit_cluster(const Flow *flow, int cluster) {
    Junction *junction = &flow->tables.junctions[cluster];
    float(*wedges)[8] = flow->tables.wedges;
    int count = 0;
    for (Exit *in = junction->news; in; in = in->next) {
        f8_store(wedges[count++], f8_load(in->wedge));
        in->is_news = false;
    }
    junction->news = NULL;
    for (int i = 0; i < count && flow->graph->detail.box_count; i++)
        meet_boxes(flow, cluster, wedges[i], NULL);
    if (!junction->exits)
        measure_exits(flow, cluster, junction);
    for (Exit *exit = junction->exits, *end = exit + junction->exit_count; exit < end; exit++) {
        F8 wedge = f8(-ENDLESS);
        for (int i = 0; i < count; i++)
            wedge =
                wedge_with(wedge, f8_load(wedges[i]), wedge_holds(wedges[i], f8_load(exit->least)));
        wedge = f8_min(wedge, f8_load(exit->most));
        if (!wedge_holds(exit->wedge, wedge))
            widen_wedge(flow, exit, f8_max(wedge, f8_load(exit->wedge)));
    }
}

void SIMD_NAME(flow_fast)(const PortalGraph *graph, const Source *source, SeenRows rows,
                          FlowTables *tables, Worker *worker) {
    if (!tables->junctions) {
        tables->junctions = NEW_RAW(&worker->arena, Junction, graph->cluster_count);
        tables->wedges = arena_alloc(&worker->arena, 2 * graph->most_links, sizeof *tables->wedges);
    }
    const Flow flow = start_flow(graph, source, rows, tables, worker);
    Exit *exits = NEW(flow.scratch, Exit, source->link_count);
    for (int i = 0; i < source->link_count; i++) {
        exits[i].to = graph->links[source->first_link + i].to;
        widen_wedge(&flow, &exits[i], f8(ENDLESS));
    }
    visit_waiting(&flow, graph->order.root);
}
