// Beams, for the *.simd.c files of the flow. A beam holds the lines that start on a source
// and pass through a window, a part of a portal. Beyond the window it is bounded by separators:
// planes with the source wholly on one side and the window wholly on the other.
#pragma once

#include "vis/flow/clip.h"
#include "vis/flow/detail.h"

// A polygon must reach this far into a beam to be seen. Without it, lines that only graze two
// corners, which a map on a grid is full of, would carry on as beams.
#define GRAZE_EPSILON 0.02f

// Less than any real lean, yet its square is still a float.
#define NO_LEAN (-1e15f)

// Eight planes that face into a beam. A lane that holds none has every point within it.
typedef struct {
    float x[8], y[8], z[8], dist[8];
} Separators;

// The first set passes through the window's edges, and the second through the source's.
typedef struct {
    Separators sets[2];
} Beam;

// One bit for each of a beam's sixteen planes.
typedef struct {
    unsigned cutting;   // those with a corner of the polygon outside
    unsigned excluding; // those with no corner well inside
} Overlap;

// For each edge of `hinge`, turns a plane about it until it rests on a corner of `other`. `base`
// is the hinge's plane, facing the other. The results face the hinge if `facing` is 1, and the
// other if it is -1.
//
// A corner's lean over an edge is how far it lies inwards of the edge, over its height above the
// base. The plane rests on the corner that leans most.
static ALWAYS_INLINE void find_separators(const Outline *hinge, FloatPlane base,
                                          const Outline *other, float facing, Separators *found) {
    const V8 out = outline_outs(hinge);
    const F8 edge = v8_dot(out, outline_corners(hinge)), heights = corner_heights(other, base);
    const M8 above = f8_gt(heights, f8(ON_EPSILON));
    float per_height[8], penalty[8];
    f8_store(per_height, f8_keep(above, f8_div(f8(1), f8_max(heights, f8(ON_EPSILON)))));
    f8_store(penalty, f8_select(above, f8(0), f8(NO_LEAN)));

    F8 lean = f8(NO_LEAN);
    for (int corner = 0; corner < max_int(other->count, 4); corner++) {
        const F8 inset = f8_sub(edge, v8_dot(out, outline_corner(other, corner)));
        lean = f8_max(lean, f8_madd(inset, f8(per_height[corner]), f8(penalty[corner])));
    }
    const F8 scale = f8_div(f8(-facing), f8_sqrt(f8_madd(lean, lean, f8(1))));
    const V8 up = v8(base.normal.x, base.normal.y, base.normal.z);
    const V8 normal = v8_scale(v8_add(out, v8_scale(up, lean)), scale);
    const F8 dist = f8_mul(f8_madd(lean, f8(base.dist), edge), scale);

    // Corners at or below the base had no say, and may lie on the wrong side of a result.
    unsigned valid = m8_any(above) ? (1u << hinge->count) - 1 : 0;
    if (!m8_all(above)) {
        const Extent extent = outline_extent(other, normal);
        const F8 trespass = facing > 0 ? f8_sub(extent.most, dist) : f8_sub(dist, extent.least);
        valid &= m8_bits(f8_le(trespass, f8(ON_EPSILON)));
    }
    const M8 kept = m8_of_bits(valid);
    f8_store(found->x, f8_keep(kept, normal.x));
    f8_store(found->y, f8_keep(kept, normal.y));
    f8_store(found->z, f8_keep(kept, normal.z));
    f8_store(found->dist, f8_select(kept, dist, f8(-1)));
}

// Both planes face the way that the lines run.
static ALWAYS_INLINE void beam_through(const Outline *source, FloatPlane source_plane,
                                       const Outline *window, FloatPlane window_plane, Beam *beam) {
    find_separators(window, float_plane_flipped(window_plane), source, 1, &beam->sets[0]);
    find_separators(source, source_plane, window, -1, &beam->sets[1]);
}

static ALWAYS_INLINE Overlap separators_overlap(const Separators *set, const Outline *outline) {
    const Extent extent = outline_extent(outline, v8_load(set->x, set->y, set->z));
    const F8 dist = f8_load(set->dist);
    return (Overlap){m8_bits(f8_lt(f8_sub(extent.least, dist), f8(-ON_EPSILON))),
                     m8_bits(f8_le(f8_sub(extent.most, dist), f8(GRAZE_EPSILON)))};
}

static ALWAYS_INLINE Overlap beam_overlap(const Beam *beam, const Outline *outline) {
    const Overlap low = separators_overlap(&beam->sets[0], outline);
    const Overlap high = separators_overlap(&beam->sets[1], outline);
    return (Overlap){low.cutting | high.cutting << 8, low.excluding | high.excluding << 8};
}

static ALWAYS_INLINE FloatPlane beam_plane(const Beam *beam, int index) {
    const Separators *set = &beam->sets[index / 8];
    const int lane = index % 8;
    return (FloatPlane){vec3f(set->x[lane], set->y[lane], set->z[lane]), set->dist[lane]};
}

static ALWAYS_INLINE unsigned separators_miss_box(const Separators *set, const DetailBox *box) {
    const V8 normal = v8_load(set->x, set->y, set->z);
    const V8 sizes = {f8_abs(normal.x), f8_abs(normal.y), f8_abs(normal.z)};
    const F8 reach =
        f8_add(v8_dot(normal, v8(box->centre.x, box->centre.y, box->centre.z)),
               v8_dot(sizes, v8(box->half_size.x, box->half_size.y, box->half_size.z)));
    return m8_bits(f8_le(f8_sub(reach, f8_load(set->dist)), f8(GRAZE_EPSILON)));
}

static ALWAYS_INLINE bool beam_meets_box(const Beam *beam, const DetailBox *box) {
    return !(separators_miss_box(&beam->sets[0], box) | separators_miss_box(&beam->sets[1], box));
}
