// The full flow, which all but -fast use. It follows a source's lines through the clusters from
// front to back.
//
// The classic flow walks each chain of portals on its own, and chains multiply without end in open
// space. Here all the chains that reach a portal share one pass portal on it, so the work is about
// one step for each portal in view. The pass portal is the portal, cut by those separators of the
// arriving beams that have all the other arriving pass portals within them. Such a plane bounds
// every one of the beams, so nothing is lost. The planes that drop out are nearly all from edges
// where one portal merely meets the next, and those that stay are the shadows of real walls.
#include "vis/flow/walk.h"

// No one order is front to back from all of a source, so a pass portal may grow after it has been
// followed. After this many times it takes its whole portal, which ends the matter.
enum { MAX_GROWTHS = 8 };

// A beam that enters the cluster in hand.
typedef struct Arrival {
    Beam beam;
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
static ALWAYS_INLINE void set_pass(const Flow *flow, int link, const Winding8 *winding,
                                   bool proved) {
    const FlowTables *tables = &flow->tables;
    const int cluster = flow->graph->links[link].to;
    PassPortal *pass = &tables->passes[link];
    int *first = &tables->first_passes[cluster];
    *first = tables->stamps[cluster] == tables->stamp ? *first : -1;
    if (pass->stamp != tables->stamp) {
        *pass = (PassPortal){.stamp = tables->stamp, .next = *first};
        *first = link;
    }
    pass->winding = winding;
    pass->proved = proved;
    enter_cluster(flow, cluster);
}

// Cuts a portal by each contact's separators, as far as they bound the other contacts too.
static const Winding8 *merged_pass(const Flow *flow, int link, const Winding8 *pass, int count) {
    const BeamContact *contacts = flow->tables.contacts;
    const Vec3f normal = link_plane(flow->graph, link).normal;
    for (int i = 0; i < count; i++) {
        const Beam *beam = &contacts[i].arrival->beam;
        unsigned cutting = contacts[i].cutting;
        for (int other = 0; other < count && cutting; other++)
            if (other != i)
                cutting &= ~beam_overlap(beam, contacts[other].arrival->pass).cutting;
        for (; cutting; cutting &= cutting - 1) {
            const FloatPlane cut = beam_plane(beam, lowest_bit(cutting));
            if (!m8_any(f8_gt(corner_heights(pass, cut), f8(GRAZE_EPSILON))))
                return NULL;
            pass = winding8_trim(flow->scratch, pass, normal, cut);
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
    if (again && (old->growths == MAX_GROWTHS || old->winding == link_winding8(flow->graph, link)))
        return;
    const Winding8 *portal;
    if (!find_part_ahead(flow, link, &portal))
        return;

    int count = 0;
    bool whole = false, proves_cluster = false, proves_pass = false;
    for (int i = 0; i < arrival_count && !whole; i++) {
        const Arrival *arrival = &flow->tables.arrivals[i];
        const Overlap overlap = beam_overlap(&arrival->beam, portal);
        const bool reaches = !overlap.excluding & (arrival->side != way->side);
        flow->tables.contacts[count] = (BeamContact){arrival, overlap.cutting};
        count += reaches;
        whole = reaches & !overlap.cutting;
        proves_cluster |= reaches & arrival->proved;
        proves_pass = whole & arrival->proved;
    }
    if (!count)
        return;
    const Winding8 *pass = whole ? portal : merged_pass(flow, link, portal, count);
    if (!pass)
        return;
    flow->rows.proved[way->to / 64] |= (uint64_t)proves_cluster << way->to % 64;
    if (again && winding8_covers(old->winding, pass))
        return;
    if (again && ++old->growths == MAX_GROWTHS)
        set_pass(flow, link, portal, false);
    else
        set_pass(flow, link, pass, proves_pass | (proves_cluster & (count == 1)));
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

// Marks the boxes of the cluster in hand that some arrival reaches.
static void meet_boxes(const Flow *flow, int first, int end, int arrival_count) {
    const FloatPlane plane = flow->source->plane;
    for (int index = first; index < end; index = next_unmet(flow, index + 1, end)) {
        const DetailBox *box = &flow->graph->detail.boxes[index];
        const float reach = vec3f_dot(plane.normal, box->centre) +
                            vec3f_dot(vec3f_abs(plane.normal), box->half_size);
        bool met = false;
        for (int i = 0; i < arrival_count && !met && reach > plane.dist; i++)
            met = beam_meets_box(&flow->tables.arrivals[i].beam, box);
        flow->rows.boxes[index / 64] |= (uint64_t)met << index % 64;
    }
}

static void visit_cluster(const Flow *flow, int cluster) {
    const PortalGraph *graph = flow->graph;
    const FlowTables *tables = &flow->tables;
    const int exit_count = find_exits(flow, cluster);
    const int end_box = graph->detail.first_box[cluster + 1];
    const int first_box = next_unmet(flow, graph->detail.first_box[cluster], end_box);
    if (!exit_count && first_box >= end_box)
        return;
    int count = 0;
    for (int link = tables->first_passes[cluster]; link >= 0;) {
        const PassPortal *pass = &tables->passes[link];
        Arrival *arrival = &tables->arrivals[count++];
        arrival->pass = pass->winding;
        arrival->side = graph->links[link].entry;
        arrival->proved = pass->proved;
        beam_through(&flow->source->winding, flow->source->plane, pass->winding,
                     link_plane(graph, link), &arrival->beam);
        link = pass->next;
    }
    meet_boxes(flow, first_box, end_box, count);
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
        set_pass(&flow, link, link_winding8(graph, link), true);
    visit_waiting(&flow, graph->order.root);
}
