// The part of each leaf that a source's beams reach. A beam is convex and so is the leaf, so what
// they share is the hull of the pass portal that it enters by and the spots where it meets the
// walls.
#include "vis/flow/beam.h"
#include "vis/tighten/tighten.h"

// A footprint that comes this near a leaf's ends leaves no room for a cut.
#define COVERED_SLACK 2.0f

static ALWAYS_INLINE void slabs_add(CutSlabs *slabs, const CutNormals *normals,
                                    const Winding8 *winding) {
    for (int i = 0; i < CUT_DIRECTIONS; i += 8) {
        const Extent extent =
            winding8_extent(winding, v8_load(normals->x + i, normals->y + i, normals->z + i));
        f8_store(slabs->low + i, f8_min(f8_load(slabs->low + i), extent.least));
        f8_store(slabs->high + i, f8_max(f8_load(slabs->high + i), extent.most));
    }
}

static ALWAYS_INLINE bool slabs_cover(const CutSlabs *part, const CutSlabs *whole) {
    unsigned short_of = 0;
    for (int i = 0; i < CUT_DIRECTIONS; i += 8) {
        const F8 gap = f8_max(f8_sub(f8_load(part->low + i), f8_load(whole->low + i)),
                              f8_sub(f8_load(whole->high + i), f8_load(part->high + i)));
        short_of |= m8_bits(f8_gt(gap, f8(COVERED_SLACK)));
    }
    return !short_of;
}

// Null if none of the winding is well in front of the plane.
static ALWAYS_INLINE const Winding8 *part_before(Arena *scratch, const Winding8 *winding,
                                                 FloatPlane plane) {
    const F8 heights = corner_heights(winding, plane);
    if (!m8_any(f8_gt(heights, f8(GRAZE_EPSILON))))
        return NULL;
    return m8_all(f8_ge(heights, f8(-ON_EPSILON))) ? winding
                                                   : winding8_trim(scratch, winding, plane);
}

static ALWAYS_INLINE const Winding8 *spot_on_wall(Arena *scratch, const Source *source,
                                                  const Plane8 beam[2], const LeafWall *wall) {
    // Lines leave only by a wall that has some of the source behind it.
    if (!m8_any(f8_lt(corner_heights(&source->winding, wall->plane), f8(-GRAZE_EPSILON))))
        return NULL;
    const Overlap overlaps[2] = {separators_overlap(&beam[0], &wall->winding),
                                 separators_overlap(&beam[1], &wall->winding)};
    if (overlaps[0].excluding | overlaps[1].excluding)
        return NULL;
    const Winding8 *spot = part_before(scratch, &wall->winding, source->plane);
    for (int set = 0; set < 2; set++)
        for (unsigned cutting = overlaps[set].cutting; cutting && spot; cutting &= cutting - 1)
            spot = part_before(scratch, spot, plane8_lane(&beam[set], lowest_bit(cutting)));
    return spot;
}

static ReachState widen_in_cluster(const Reach *reach, const PortalGraph *graph,
                                   const Source *source, const FlowTables *tables, int cluster,
                                   Arena *scratch) {
    const LeafShape *shape = &reach->shapes[cluster];
    CutSlabs *reached = &reach->reached[cluster];
    if (reach->states[cluster] == REACHED_NONE)
        for (int i = 0; i < CUT_DIRECTIONS; i++) {
            reached->low[i] = shape->slabs.high[i];
            reached->high[i] = shape->slabs.low[i];
        }
    for (int link = tables->first_passes[cluster]; link >= 0; link = tables->passes[link].next) {
        const Winding8 *pass = tables->passes[link].winding;
        Plane8 beam[2];
        pass_separators(source, pass, link_plane(graph, link), &beam[0]);
        wedge_separators(source, f8_load(tables->passes[link].wedge), &beam[1]);
        slabs_add(reached, reach->normals, pass);
        for (int i = 0; i < shape->walls.count; i++) {
            const Winding8 *spot = spot_on_wall(scratch, source, beam, &shape->walls.at[i]);
            if (spot)
                slabs_add(reached, reach->normals, spot);
        }
        if (slabs_cover(reached, &shape->slabs))
            return REACHED_ALL;
    }
    return REACHED_PART;
}

void SIMD_NAME(reach_widen)(const Reach *reach, const PortalGraph *graph, const Source *source,
                            const FlowTables *tables, Arena *scratch) {
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        if (tables->stamps[cluster] == tables->stamp && reach->states[cluster] != REACHED_ALL &&
            reach->shapes[cluster].walls.count)
            reach->states[cluster] =
                (uint8_t)widen_in_cluster(reach, graph, source, tables, cluster, scratch);
}
