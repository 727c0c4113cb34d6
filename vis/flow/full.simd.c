// The full flow, which all but -fast and hurried clusters use. It follows a source's lines through
// the clusters from front to back.
//
// The classic flow walks each chain of portals on its own, and chains multiply without end in open
// space. Here all the chains that reach a portal share one pass portal on it, so the work is about
// one step for each portal in view. The pass portal is the portal, cut by those separators of the
// arriving beams that have all the other arriving pass portals within them. Such a plane bounds
// every one of the beams, so nothing is lost. The planes that drop out are nearly all from edges
// where one portal merely meets the next, and those that stay are the shadows of real walls.
//
// Only the separators about a pass portal's edges cut. Those about the source's go along as a
// wedge, which is as tight.
#include "vis/flow/walk.h"

// No one order is front to back from all of a source, so a pass portal may grow after it has been
// followed. After this many times it takes its whole portal, which ends the matter.
enum { MAX_GROWTHS = 8 };

// A beam that enters the cluster in hand.
typedef struct Arrival {
    Plane8 separators;
    float wedge[8];
    const Winding8 *pass;
    int side; // by which it enters
    bool proved;
} Arrival;

// An arrival that may reach the portal in hand.
typedef struct BeamContact {
    const Arrival *arrival;
    unsigned cutting; // those of its planes that cut the portal
} BeamContact;

// Sets a link's pass portal, and sees that its cluster is visited.
static ALWAYS_INLINE void set_pass(const Flow *flow, int link, const Winding8 *winding, F8 wedge,
                                   bool proved) {
    const FlowTables *tables = &flow->tables;
    const int cluster = flow->graph->links[link].to;
    PassPortal *pass = &tables->passes[link];
    if (pass->stamp != tables->stamp) {
        // Or -1 for the first to enter, without a branch.
        pass->next = tables->first_passes[cluster] | -(tables->stamps[cluster] != tables->stamp);
        pass->stamp = tables->stamp;
        pass->growths = 0;
        tables->first_passes[cluster] = link;
    }
    f8_store(pass->wedge, wedge);
    pass->winding = winding;
    pass->proved = proved;
    enter_cluster(flow, cluster);
}

// Cuts a portal by each contact's separators, as far as they bound the other contacts too.
static const Winding8 *merged_pass(const Flow *flow, const Winding8 *pass, int count) {
    const BeamContact *contacts = flow->tables.contacts;
    for (int i = 0; i < count; i++) {
        const Plane8 *separators = &contacts[i].arrival->separators;
        unsigned cutting = contacts[i].cutting;
        for (int other = 0; other < count && cutting; other++)
            if (other != i)
                cutting &= ~separators_overlap(separators, contacts[other].arrival->pass).cutting;
        for (; cutting; cutting &= cutting - 1) {
            const FloatPlane cut = plane8_lane(separators, lowest_bit(cutting));
            if (!m8_any(f8_gt(corner_heights(pass, cut), f8(GRAZE_EPSILON))))
                return NULL;
            pass = winding8_trim(flow->scratch, pass, cut);
        }
    }
    return pass;
}

// Carries the arrivals through one link. Which of them reach it is all but random, so the tests are
// joined by & and |, which do not branch.
static ALWAYS_INLINE void carry_through(const Flow *flow, int link, int arrival_count) {
    const Link *way = &flow->graph->links[link];
    PassPortal *old = &flow->tables.passes[link];
    const bool again = old->stamp == flow->tables.stamp;
    const Winding8 *portal;
    if ((again && old->growths == MAX_GROWTHS) || !find_part_ahead(flow, link, &portal))
        return;
    Extent leans = portal_leans(flow->source, portal);
    const F8 widest = leans.most;
    if (again && old->winding == portal && wedge_holds(old->wedge, widest))
        return;

    int count = 0;
    F8 wedge = f8(-ENDLESS);
    bool whole = false, proves_cluster = false, proves_pass = false;
    for (int i = 0; i < arrival_count; i++) {
        const Arrival *arrival = &flow->tables.arrivals[i];
        const F8 arriving = f8_load(arrival->wedge);
        const Overlap overlap = separators_overlap(&arrival->separators, portal);
        const bool reaches = !(overlap.excluding | m8_bits(f8_gt(leans.least, arriving))) &
                             (arrival->side != way->side);
        const bool covers = reaches & !overlap.cutting;
        flow->tables.contacts[count] = (BeamContact){arrival, overlap.cutting};
        count += reaches;
        wedge = wedge_with(wedge, arriving, reaches);
        whole |= covers;
        proves_cluster |= reaches & arrival->proved;
        proves_pass |= covers & arrival->proved;
    }
    if (!count)
        return;
    const Winding8 *pass = whole ? portal : merged_pass(flow, portal, count);
    if (pass != portal) {
        if (!pass)
            return;
        leans = portal_leans(flow->source, pass);
        if (m8_any(f8_gt(leans.least, wedge)))
            return;
    }
    wedge = f8_min(wedge, leans.most);
    flow->rows.proved[way->to / 64] |= (uint64_t)proves_cluster << way->to % 64;
    if (again && wedge_holds(old->wedge, wedge) && winding8_covers(old->winding, pass))
        return;
    if (again && ++old->growths == MAX_GROWTHS)
        set_pass(flow, link, portal, widest, false);
    else
        set_pass(flow, link, pass, wedge, proves_pass | (proves_cluster & (count == 1)));
}

static void visit_cluster(const Flow *flow, int cluster) {
    const PortalGraph *graph = flow->graph;
    const FlowTables *tables = &flow->tables;
    const int exit_count = find_exits(flow, cluster);
    const bool boxed = has_unmet_boxes(flow, cluster);
    if (!exit_count && !boxed)
        return;
    int count = 0;
    for (int link = tables->first_passes[cluster]; link >= 0;) {
        const PassPortal *pass = &tables->passes[link];
        Arrival *arrival = &tables->arrivals[count++];
        pass_separators(flow->source, pass->winding, link_plane(graph, link), &arrival->separators);
        f8_store(arrival->wedge, f8_load(pass->wedge));
        arrival->pass = pass->winding;
        arrival->side = graph->links[link].entry;
        arrival->proved = pass->proved;
        link = pass->next;
    }
    for (int i = 0; i < count && boxed; i++)
        meet_boxes(flow, cluster, tables->arrivals[i].wedge, &tables->arrivals[i].separators);
    for (int i = 0; i < exit_count; i++)
        carry_through(flow, tables->exits[i], count);
}

void SIMD_NAME(flow_full)(const PortalGraph *graph, const Source *source, SeenRows rows,
                          FlowTables *tables, Worker *worker) {
    if (!tables->passes) {
        tables->passes = NEW(&worker->arena, PassPortal, 2 * graph->portal_count);
        tables->first_passes = NEW(&worker->arena, int, graph->cluster_count);
        tables->arrivals = NEW_RAW(&worker->arena, Arrival, graph->most_links);
        tables->contacts = NEW_RAW(&worker->arena, BeamContact, graph->most_links);
    }
    const Flow flow = start_flow(graph, source, rows, tables, worker);
    for (int link = source->first_link; link < source->first_link + source->link_count; link++)
        set_pass(&flow, link, link_winding8(graph, link), f8(ENDLESS), true);
    visit_waiting(&flow, graph->order.root);
}
