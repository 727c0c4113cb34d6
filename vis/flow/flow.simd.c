// Follows a source's lines through the clusters from front to back.
//
// The classic flow walks each chain of portals on its own, and chains multiply without end in open
// space. Here all the chains that reach a portal share one window on it, so the work is about one
// step for each portal in view. The window is the portal, cut by those separators of the arriving
// beams that have all the other arriving windows within them. Such a plane bounds every one of the
// beams, so nothing is lost. The planes that drop out are nearly all from edges where one portal
// merely meets the next, and those that stay are the shadows of real walls.
#include "vis/flow/flow.h"

#include "common/base/bitset.h"
#include "vis/flow/beam.h"

// No one order is front to back from all of a source, so a window may grow after it has been
// followed. After this many times it takes its whole portal, which ends the matter.
enum { MAX_GROWTHS = 8 };

// A beam that enters the cluster in hand.
typedef struct Arrival {
    Beam beam;
    const Outline *window;
    int side;
    bool proved;
} Arrival;

// An arrival that may reach the portal in hand.
typedef struct Contact {
    const Arrival *arrival;
    unsigned cutting;
} Contact;

typedef struct {
    const Graph *graph;
    const Source *source;
    Sight sight;
    FlowTables tables;
    Arena *scratch;
} Flow;

static Flow start_flow(const Graph *graph, const Source *source, Sight sight, FlowTables *tables,
                       Arena *arena, Arena *scratch) {
    if (!tables->stamp++) {
        int most = 0;
        for (int cluster = 0; cluster < graph->cluster_count; cluster++)
            most = max_int(most, graph->first_link[cluster + 1] - graph->first_link[cluster]);
        tables->windows = NEW(arena, Window, 2 * graph->portal_count);
        tables->entrances = NEW(arena, Entrances, graph->cluster_count);
        tables->waiting = NEW(arena, bool, 2 * graph->cluster_count);
        tables->arrivals = NEW_RAW(arena, Arrival, most);
        tables->contacts = NEW_RAW(arena, Contact, most);
        tables->exits = NEW_RAW(arena, int, most);
        tables->stack = NEW_RAW(arena, int, graph->cluster_count);
    }
    return (Flow){graph, source, sight, *tables, scratch};
}

// A portal that faces as the source does may follow it at once, across a very thin cluster.
static ALWAYS_INLINE bool is_parallel(const Flow *flow, int link) {
    return vec3f_dot(link_plane(flow->graph, link).normal, flow->source->plane.normal) > 0.99f;
}

// Lists the links that a line from the source could take: those with some of the source behind.
static ALWAYS_INLINE int find_exits(const Flow *flow, int cluster) {
    const Graph *graph = flow->graph;
    const Vec3f ahead = flow->source->plane.normal;
    const int end = graph->first_link[cluster + 1];
    int count = 0;
    for (int first = graph->first_link[cluster]; first < end; first += 8) {
        const V8 normal =
            v8_load(graph->normal_x + first, graph->normal_y + first, graph->normal_z + first);
        const M8 parallel = f8_gt(v8_dot(normal, v8(ahead.x, ahead.y, ahead.z)), f8(0.99f));
        const F8 depth = f8_sub(f8_load(graph->dist + first),
                                outline_extent(&flow->source->outline, normal).least);
        const F8 needed = f8_select(parallel, f8(-ON_EPSILON), f8(GRAZE_EPSILON));
        unsigned open = m8_bits(f8_gt(depth, needed)) & ((1u << min_int(end - first, 8)) - 1);
        for (; open; open &= open - 1) {
            const int link = first + lowest_bit(open);
            flow->tables.exits[count] = link;
            count += !bitset_has(flow->sight.hidden, graph->links[link].to);
        }
    }
    return count;
}

// The part of a link's portal in front of the source, or null.
static ALWAYS_INLINE const Outline *part_ahead(const Flow *flow, int link) {
    const Outline *portal = &flow->graph->outlines[flow->graph->links[link].portal];
    const F8 heights = corner_heights(portal, flow->source->plane);
    if (m8_all(f8_gt(heights, f8(GRAZE_EPSILON))))
        return portal;
    const Outline *part = outline_clip(flow->scratch, portal, link_plane(flow->graph, link).normal,
                                       flow->source->plane);
    const bool follows =
        !part && is_parallel(flow, link) && m8_any(f8_gt(heights, f8(-ON_EPSILON)));
    return follows ? portal : part;
}

// Sets a link's window, and sees that its cluster is visited.
static ALWAYS_INLINE void open_window(const Flow *flow, int link, const Outline *outline,
                                      bool proved) {
    const FlowTables *tables = &flow->tables;
    const int cluster = flow->graph->links[link].to;
    Window *window = &tables->windows[link];
    Entrances *entrances = &tables->entrances[cluster];
    if (entrances->stamp != tables->stamp)
        *entrances = (Entrances){tables->stamp, -1};
    if (window->stamp != tables->stamp) {
        *window = (Window){.stamp = tables->stamp, .next = entrances->first};
        entrances->first = link;
    }
    window->outline = outline;
    window->proved = proved;
    bitset_add(flow->sight.seen, cluster);
    for (int node = cluster; !tables->waiting[node]; node = flow->graph->parents[node])
        tables->waiting[node] = true;
}

// Cuts a portal by each contact's separators, as far as they bound the other contacts too.
static const Outline *merged_window(const Flow *flow, int link, const Outline *window, int count) {
    const Contact *contacts = flow->tables.contacts;
    const Vec3f normal = link_plane(flow->graph, link).normal;
    for (int i = 0; i < count; i++) {
        const Beam *beam = &contacts[i].arrival->beam;
        unsigned cutting = contacts[i].cutting;
        for (int other = 0; other < count && cutting; other++)
            if (other != i)
                cutting &= ~beam_overlap(beam, contacts[other].arrival->window).cutting;
        for (; cutting; cutting &= cutting - 1) {
            window =
                outline_clip(flow->scratch, window, normal, beam_plane(beam, lowest_bit(cutting)));
            if (!window)
                return NULL;
        }
    }
    return window;
}

// Carries the arrivals through one link.
static ALWAYS_INLINE void pass_through(const Flow *flow, int link, int arrival_count) {
    const Link *way = &flow->graph->links[link];
    Window *old = &flow->tables.windows[link];
    const bool again = old->stamp == flow->tables.stamp;
    if (again &&
        (old->growths == MAX_GROWTHS || old->outline == &flow->graph->outlines[way->portal]))
        return;
    const Outline *portal = part_ahead(flow, link);
    if (!portal)
        return;

    int count = 0;
    bool whole = false, proves_cluster = false, proves_window = false;
    for (int i = 0; i < arrival_count && !whole; i++) {
        const Arrival *arrival = &flow->tables.arrivals[i];
        const Overlap overlap = beam_overlap(&arrival->beam, portal);
        const bool reaches = !overlap.excluding & (arrival->side != way->side);
        flow->tables.contacts[count] = (Contact){arrival, overlap.cutting};
        count += reaches;
        whole = reaches & !overlap.cutting;
        proves_cluster |= reaches & arrival->proved;
        proves_window = whole & arrival->proved;
    }
    if (!count)
        return;
    const Outline *window = whole ? portal : merged_window(flow, link, portal, count);
    if (!window)
        return;
    flow->sight.proved[way->to / 64] |= (uint64_t)proves_cluster << way->to % 64;
    if (again && outline_covers(old->outline, window))
        return;
    if (again && ++old->growths == MAX_GROWTHS)
        open_window(flow, link, portal, false);
    else
        open_window(flow, link, window, proves_window | (proves_cluster & (count == 1)));
}

// The first box from `box` on that no beam has met yet, or one at or past `end`.
static ALWAYS_INLINE int next_unmet(const Flow *flow, int box, int end) {
    for (; box < end; box = (box | 63) + 1) {
        const uint64_t unmet = ~flow->sight.boxes[box / 64] >> box % 64;
        if (unmet)
            return box + lowest_bit(unmet);
    }
    return end;
}

static void meet_boxes(const Flow *flow, int first, int end, int arrival_count) {
    const FloatPlane plane = flow->source->plane;
    for (int index = first; index < end; index = next_unmet(flow, index + 1, end)) {
        const DetailBox *box = &flow->graph->detail.boxes[index];
        const float reach = vec3f_dot(plane.normal, box->centre) +
                            vec3f_dot(vec3f_abs(plane.normal), box->half_size);
        bool met = false;
        for (int i = 0; i < arrival_count && !met && reach > plane.dist; i++)
            met = beam_meets_box(&flow->tables.arrivals[i].beam, box);
        flow->sight.boxes[index / 64] |= (uint64_t)met << index % 64;
    }
}

static void visit_cluster(const Flow *flow, int cluster) {
    const Graph *graph = flow->graph;
    const FlowTables *tables = &flow->tables;
    const int exit_count = find_exits(flow, cluster);
    const int end_box = graph->detail.first_box[cluster + 1];
    const int first_box = next_unmet(flow, graph->detail.first_box[cluster], end_box);
    if (!exit_count && first_box >= end_box)
        return;
    int count = 0;
    for (int link = tables->entrances[cluster].first; link >= 0;) {
        const Window *window = &tables->windows[link];
        Arrival *arrival = &tables->arrivals[count++];
        arrival->window = window->outline;
        arrival->side = graph->links[link].entry;
        arrival->proved = window->proved;
        beam_through(&flow->source->outline, flow->source->plane, window->outline,
                     link_plane(graph, link), &arrival->beam);
        link = window->next;
    }
    meet_boxes(flow, first_box, end_box, count);
    for (int i = 0; i < exit_count; i++)
        pass_through(flow, tables->exits[i], count);
}

// Visits the waiting clusters below a node, nearest the source's centre first, until none waits.
static void visit_waiting(const Flow *flow, int index) {
    bool *waiting = flow->tables.waiting;
    if (index < flow->graph->cluster_count) {
        visit_cluster(flow, index);
    } else {
        const OrderNode *node = &flow->graph->nodes[index - flow->graph->cluster_count];
        const bool behind = vec3f_dot(node->plane.normal, flow->source->centre) < node->plane.dist;
        const int near = node->children[behind], far = node->children[!behind];
        do
            visit_waiting(flow, waiting[near] ? near : far);
        while (waiting[near] | waiting[far]);
    }
    waiting[index] = false;
}

void SIMD_NAME(flow_beams)(const Graph *graph, const Source *source, Sight sight,
                           FlowTables *tables, Arena *arena, Arena *scratch) {
    const Flow flow = start_flow(graph, source, sight, tables, arena, scratch);
    for (int link = source->first_link; link < source->first_link + source->link_count; link++) {
        open_window(&flow, link, &graph->outlines[graph->links[link].portal], true);
        bitset_add(sight.proved, graph->links[link].to);
    }
    visit_waiting(&flow, graph->root);
}

static ALWAYS_INLINE int flood_into(const Flow *flow, int cluster, int height) {
    flow->tables.entrances[cluster].stamp = flow->tables.stamp;
    flow->tables.stack[height] = cluster;
    bitset_add(flow->sight.seen, cluster);
    return height + 1;
}

void SIMD_NAME(flow_flood)(const Graph *graph, const Source *source, Sight sight,
                           FlowTables *tables, Arena *arena, Arena *scratch) {
    const Flow flow = start_flow(graph, source, sight, tables, arena, scratch);
    int height = 0;
    for (int link = source->first_link; link < source->first_link + source->link_count; link++)
        if (tables->entrances[graph->links[link].to].stamp != tables->stamp)
            height = flood_into(&flow, graph->links[link].to, height);
    while (height) {
        const int exit_count = find_exits(&flow, tables->stack[--height]);
        for (int i = 0; i < exit_count; i++) {
            const int link = tables->exits[i], to = graph->links[link].to;
            if (tables->entrances[to].stamp != tables->stamp && part_ahead(&flow, link))
                height = flood_into(&flow, to, height);
        }
    }
}
