// The classic flow, with no shortcuts: it follows every chain of portals on its own, in doubles.
// The tests hold the other flows to it.
#include "vis/flow/flow.h"

#define PLAIN_EPSILON 1e-6 // the rounding of doubles, with room to spare

// The lines that have come this far along a chain: they start on `source` and cross `pass`.
typedef struct {
    Winding source, pass;
    Plane source_plane; // faces the way that they run
} Chain;

typedef struct {
    Arena *scratch;
    const PrtFile *portals;
    double margin;
    bool *on_chain; // by cluster
    uint64_t *seen; // from the cluster in hand
} PlainFlow;

// The part in front of the plane, or nothing if that is no deeper than the margin.
static Winding keep_front(const PlainFlow *flow, Winding winding, Plane plane) {
    if (!winding.count || !(winding_side(winding, plane, flow->margin) & SIDE_FRONT))
        return (Winding){0};
    return winding_behind(flow->scratch, winding, plane_flipped(plane), PLAIN_EPSILON);
}

// The part of `target` that lines from `source` through `pass` can reach. It lies on the pass
// portal's side of each separator, a plane through an edge of one and a corner of the other.
static Winding clip_to_separators(const PlainFlow *flow, Winding source, Winding pass,
                                  Winding target) {
    for (int turn = 0; turn < 2; turn++) {
        const Winding hinge = turn ? pass : source, other = turn ? source : pass;
        for (int i = 0; i < hinge.count * other.count; i++) {
            const int edge = i / other.count;
            const Vec3 start = hinge.points[edge], end = hinge.points[(edge + 1) % hinge.count];
            const Vec3 normal = vec3_unit(
                vec3_cross(vec3_sub(end, start), vec3_sub(other.points[i % other.count], start)));
            const Plane plane = {normal, vec3_dot(normal, start)};
            const Side source_side = winding_side(source, plane, PLAIN_EPSILON);
            const Side pass_side = winding_side(pass, plane, PLAIN_EPSILON);
            if (source_side == SIDE_BACK && pass_side == SIDE_FRONT)
                target = keep_front(flow, target, plane);
            else if (source_side == SIDE_FRONT && pass_side == SIDE_BACK)
                target = keep_front(flow, target, plane_flipped(plane));
        }
    }
    return target;
}

// Goes on from a cluster by each of its portals. `chain` is null in the cluster that looks.
static void follow_chains(const PlainFlow *flow, int cluster, const Chain *chain) {
    bitset_add(flow->seen, cluster);
    flow->on_chain[cluster] = true;
    for (int i = 0; i < flow->portals->portals.count; i++) {
        const PrtPortal *portal = &flow->portals->portals.at[i];
        const int side = portal->clusters[1] == cluster, next = portal->clusters[!side];
        if (portal->clusters[side] != cluster || flow->on_chain[next])
            continue;
        const Vec3 normal =
            vec3_scale(vec3_unit(winding_area_vector(portal->winding)), side ? 1 : -1);
        const Plane onward = {normal, vec3_dot(normal, winding_middle(portal->winding))};
        const ArenaMark mark = arena_mark(flow->scratch);
        Chain longer = {portal->winding, portal->winding, onward};
        if (chain) {
            longer = (Chain){keep_front(flow, chain->source, plane_flipped(onward)),
                             keep_front(flow, portal->winding, chain->source_plane),
                             chain->source_plane};
            if (!keep_front(flow, chain->pass, plane_flipped(onward)).count)
                longer.source.count = 0; // no line leaves by the side that it came in by
            // A line runs both ways, so the new pass portal narrows the source in its turn.
            longer.pass = clip_to_separators(flow, longer.source, chain->pass, longer.pass);
            longer.source = clip_to_separators(flow, longer.pass, chain->pass, longer.source);
        }
        if (longer.source.count && longer.pass.count)
            follow_chains(flow, next, &longer);
        arena_release(flow->scratch, mark);
    }
    flow->on_chain[cluster] = false;
}

BitMatrix flow_plain(Arena *arena, const PrtFile *portals, double margin) {
    const int count = portals->cluster_count;
    const BitMatrix sees = matrix_new(arena, count, count);
    bool *on_chain = NEW(arena, bool, count);
    for (int cluster = 0; cluster < count; cluster++)
        follow_chains(&(PlainFlow){arena, portals, margin, on_chain, matrix_row(sees, cluster)},
                      cluster, NULL);
    matrix_make_symmetric(sees, KEEP_IF_BOTH);
    return sees;
}
