// The geometry of the flow: clipping a portal, and finding the separators of a beam. It is all
// inline, so that each *.simd.c file builds it for its own instruction set.
#pragma once

#include "common/simd/simd.h"
#include "vis/flow/flow.h"

// Clipping: windings against planes, eight corners or eight planes at a time.

// A point this far outside a plane still counts as within it. It covers the rounding of floats
// out to the edge of the world, 32768.
#define ON_EPSILON 0.01f

static ALWAYS_INLINE V8 winding8_corners(const Winding8 *winding) {
    return v8_load(winding->x, winding->y, winding->z);
}

static ALWAYS_INLINE V8 winding8_outs(const Winding8 *winding) {
    return v8_load(winding->out_x, winding->out_y, winding->out_z);
}

static ALWAYS_INLINE V8 winding8_corner(const Winding8 *winding, int corner) {
    return v8(winding->x[corner], winding->y[corner], winding->z[corner]);
}

static ALWAYS_INLINE F8 corner_heights(const Winding8 *winding, FloatPlane plane) {
    const V8 normal = v8(plane.normal.x, plane.normal.y, plane.normal.z);
    return f8_sub(v8_dot(winding8_corners(winding), normal), f8(plane.dist));
}

static ALWAYS_INLINE FloatPlane float_plane_flipped(FloatPlane plane) {
    return (FloatPlane){vec3f_neg(plane.normal), 0 - plane.dist};
}

typedef struct {
    F8 least, most;
} Extent;

static ALWAYS_INLINE Extent extent_with(Extent extent, F8 value) {
    return (Extent){f8_min(extent.least, value), f8_max(extent.most, value)};
}

// How far a polygon reaches along each of eight directions. Most have four corners, so four are
// taken without asking.
static ALWAYS_INLINE Extent winding8_extent(const Winding8 *winding, V8 directions) {
    const F8 first = v8_dot(directions, winding8_corner(winding, 0));
    Extent extent = {first, first};
    extent = extent_with(extent, v8_dot(directions, winding8_corner(winding, 1)));
    extent = extent_with(extent, v8_dot(directions, winding8_corner(winding, 2)));
    extent = extent_with(extent, v8_dot(directions, winding8_corner(winding, 3)));
    for (int corner = 4; corner < winding->count; corner++)
        extent = extent_with(extent, v8_dot(directions, winding8_corner(winding, corner)));
    return extent;
}

// Whether one polygon holds all of another in the same plane.
static ALWAYS_INLINE bool winding8_covers(const Winding8 *outer, const Winding8 *inner) {
    const V8 out = winding8_outs(outer);
    const F8 beyond =
        f8_sub(winding8_extent(inner, out).most, v8_dot(out, winding8_corners(outer)));
    return m8_all(f8_le(beyond, f8(ON_EPSILON)));
}

static ALWAYS_INLINE Vec3f corner_at(const Winding8 *winding, int lane) {
    return vec3f(winding->x[lane], winding->y[lane], winding->z[lane]);
}

// Where the edge between two corners meets the plane that `heights` are above.
static ALWAYS_INLINE Vec3f crossing(const Winding8 *winding, const float *heights, int inside,
                                    int outside) {
    const float t = max_float(heights[inside], 0) / (heights[inside] - heights[outside]);
    return vec3f_lerp(corner_at(winding, inside), corner_at(winding, outside), t);
}

// Which lanes of a cut polygon take what.
typedef struct {
    const int32_t *turn; // brings the first corner that is kept to lane 0
    M8 kept, leaving;    // the lanes after these hold the corner where the winding comes back in
} Splice;

static ALWAYS_INLINE void splice_lanes(float *to, const float *from, Splice splice, float leaving,
                                       float entering) {
    const F8 added = f8_select(splice.leaving, f8(leaving), f8(entering));
    f8_store(to, f8_select(splice.kept, f8_shuffle(f8_load(from), splice.turn), added));
}

// `in` has a bit for each corner that stays, all in one run, and `next_in` for each whose
// successor does.
static inline const Winding8 *winding8_cut(Arena *arena, const Winding8 *old, Vec3f normal,
                                           FloatPlane cut, unsigned in, unsigned next_in) {
    // By the number of corners, less three, their indices twice round.
    static const int32_t rounds[][2 * MAX_CORNERS] = {
        {0, 1, 2, 0, 1, 2},
        {0, 1, 2, 3, 0, 1, 2, 3},
        {0, 1, 2, 3, 4, 0, 1, 2, 3, 4},
        {0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5},
        {0, 1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 4, 5, 6},
        {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7},
    };
    const int32_t *round = rounds[old->count - 3];
    const int last_in = lowest_bit(in & ~next_in), last_out = lowest_bit(next_in & ~in);
    const int kept = count_bits(in);
    const Splice splice = {round + last_out + 1, m8_of_bits((1u << kept) - 1),
                           m8_of_bits(1u << kept)};

    float heights[8];
    f8_store(heights, corner_heights(old, cut));
    const Vec3f leaving = crossing(old, heights, last_in, round[last_in + 1]);
    const Vec3f entering = crossing(old, heights, round[last_out + 1], last_out);
    // The new edge's `out` is the cut's normal, laid into the polygon's plane and turned round.
    const Vec3f inward = vec3f_step(cut.normal, normal, -vec3f_dot(cut.normal, normal));
    const Vec3f out = vec3f_scale(inward, -1 / max_float(vec3f_length(inward), 1e-20f));

    Winding8 *part = NEW_RAW(arena, Winding8, 1);
    splice_lanes(part->x, old->x, splice, leaving.x, entering.x);
    splice_lanes(part->y, old->y, splice, leaving.y, entering.y);
    splice_lanes(part->z, old->z, splice, leaving.z, entering.z);
    splice_lanes(part->out_x, old->out_x, splice, out.x, old->out_x[last_out]);
    splice_lanes(part->out_y, old->out_y, splice, out.y, old->out_y[last_out]);
    splice_lanes(part->out_z, old->out_z, splice, out.z, old->out_z[last_out]);
    part->count = kept + 2;
    return part;
}

// The part of a polygon in front of `cut`, which must not be all behind it: itself, or a new one in
// `arena`. `normal` is the polygon's. A cut that would leave too many corners is not made, which
// errs towards seeing more.
static ALWAYS_INLINE const Winding8 *winding8_trim(Arena *arena, const Winding8 *winding,
                                                   Vec3f normal, FloatPlane cut) {
    const F8 heights = corner_heights(winding, cut);
    const unsigned in = m8_bits(f8_ge(heights, f8(-ON_EPSILON))) & ((1u << winding->count) - 1);
    const unsigned next_in = in >> 1 | (in & 1) << (winding->count - 1);
    if (count_bits(in & ~next_in) != 1 || count_bits(in) + 2 > MAX_CORNERS)
        return winding;
    return winding8_cut(arena, winding, normal, cut, in, next_in);
}

// Beams. A beam holds the lines that start on a source and pass through a pass portal. Beyond that
// it is bounded by separators: planes with the source wholly on one side and the pass portal on the
// other.

// A polygon must reach this far into a beam to be seen. Without it, lines that only graze two
// corners, which a map on a grid is full of, would carry on as beams.
#define GRAZE_EPSILON 0.02f

// Less than any real lean, yet its square is still a float.
#define NO_LEAN (-1e15f)

// Eight planes that face into a beam. A lane that holds none has every point within it.
typedef struct {
    float x[8], y[8], z[8], dist[8];
} Separators;

// The first set passes through the pass portal's edges, and the second through the source's.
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
static ALWAYS_INLINE void find_separators(const Winding8 *hinge, FloatPlane base,
                                          const Winding8 *other, float facing, Separators *found) {
    const V8 out = winding8_outs(hinge);
    const F8 edge = v8_dot(out, winding8_corners(hinge)), heights = corner_heights(other, base);
    const M8 above = f8_gt(heights, f8(ON_EPSILON));
    float per_height[8], penalty[8];
    f8_store(per_height, f8_keep(above, f8_div(f8(1), f8_max(heights, f8(ON_EPSILON)))));
    f8_store(penalty, f8_select(above, f8(0), f8(NO_LEAN)));

    F8 lean = f8(NO_LEAN);
    for (int corner = 0; corner < max_int(other->count, 4); corner++) {
        const F8 inset = f8_sub(edge, v8_dot(out, winding8_corner(other, corner)));
        lean = f8_max(lean, f8_madd(inset, f8(per_height[corner]), f8(penalty[corner])));
    }
    const F8 scale = f8_div(f8(-facing), f8_sqrt(f8_madd(lean, lean, f8(1))));
    const V8 up = v8(base.normal.x, base.normal.y, base.normal.z);
    const V8 normal = v8_scale(v8_add(out, v8_scale(up, lean)), scale);
    const F8 dist = f8_mul(f8_madd(lean, f8(base.dist), edge), scale);

    // Corners at or below the base had no say, and may lie on the wrong side of a result.
    unsigned valid = m8_any(above) ? (1u << hinge->count) - 1 : 0;
    if (!m8_all(above)) {
        const Extent extent = winding8_extent(other, normal);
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
static ALWAYS_INLINE void beam_through(const Winding8 *source, FloatPlane source_plane,
                                       const Winding8 *pass, FloatPlane pass_plane, Beam *beam) {
    find_separators(pass, float_plane_flipped(pass_plane), source, 1, &beam->sets[0]);
    find_separators(source, source_plane, pass, -1, &beam->sets[1]);
}

static ALWAYS_INLINE Overlap separators_overlap(const Separators *set, const Winding8 *winding) {
    const Extent extent = winding8_extent(winding, v8_load(set->x, set->y, set->z));
    const F8 dist = f8_load(set->dist);
    return (Overlap){m8_bits(f8_lt(f8_sub(extent.least, dist), f8(-ON_EPSILON))),
                     m8_bits(f8_le(f8_sub(extent.most, dist), f8(GRAZE_EPSILON)))};
}

static ALWAYS_INLINE Overlap beam_overlap(const Beam *beam, const Winding8 *winding) {
    const Overlap low = separators_overlap(&beam->sets[0], winding);
    const Overlap high = separators_overlap(&beam->sets[1], winding);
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
