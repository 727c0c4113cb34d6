// The geometry of the flow, for its *.simd.c files. A beam holds the lines that start on a source
// and pass through a window, a part of a portal. Beyond the window it is bounded by separators:
// planes with the source wholly on one side and the window wholly on the other.
#pragma once

#include "common/simd/simd.h"
#include "vis/flow/detail.h"
#include "vis/flow/outline.h"

// A point this far outside a plane still counts as within it. It covers the rounding of floats
// out to the edge of the world, 32768.
#define ON_EPSILON 0.01f

// A polygon must reach this far into a beam to be seen. Without it, lines that only graze two
// corners, which a map on a grid is full of, would carry on as beams.
#define GRAZE_EPSILON 0.02f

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

static ALWAYS_INLINE V8 outline_corners(const Outline *outline) {
    return v8_load(outline->x, outline->y, outline->z);
}

static ALWAYS_INLINE V8 outline_outs(const Outline *outline) {
    return v8_load(outline->out_x, outline->out_y, outline->out_z);
}

static ALWAYS_INLINE V8 outline_corner(const Outline *outline, int corner) {
    return v8(outline->x[corner], outline->y[corner], outline->z[corner]);
}

static ALWAYS_INLINE F8 corner_heights(const Outline *outline, FloatPlane plane) {
    const V8 normal = v8(plane.normal.x, plane.normal.y, plane.normal.z);
    return f8_sub(v8_dot(outline_corners(outline), normal), f8(plane.dist));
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
static ALWAYS_INLINE Extent outline_extent(const Outline *outline, V8 directions) {
    const F8 first = v8_dot(directions, outline_corner(outline, 0));
    Extent extent = {first, first};
    extent = extent_with(extent, v8_dot(directions, outline_corner(outline, 1)));
    extent = extent_with(extent, v8_dot(directions, outline_corner(outline, 2)));
    extent = extent_with(extent, v8_dot(directions, outline_corner(outline, 3)));
    for (int corner = 4; corner < outline->count; corner++)
        extent = extent_with(extent, v8_dot(directions, outline_corner(outline, corner)));
    return extent;
}

// For each edge of `hinge`, turns a plane about it until it rests on a corner of `other`. `base`
// is the hinge's plane, facing the other. The results face the hinge if `facing` is 1, and the
// other if it is -1.
static ALWAYS_INLINE void find_separators(const Outline *hinge, FloatPlane base,
                                          const Outline *other, float facing, Separators *found) {
    const V8 out = outline_outs(hinge);
    const F8 edge = v8_dot(out, outline_corners(hinge)), heights = corner_heights(other, base);
    const M8 above = f8_gt(heights, f8(ON_EPSILON));
    float steepness[8], handicap[8];
    f8_store(steepness, f8_keep(above, f8_div(f8(1), f8_max(heights, f8(ON_EPSILON)))));
    f8_store(handicap, f8_select(above, f8(0), f8(-1e15f)));

    F8 lean = f8(-1e15f);
    for (int corner = 0; corner < max_int(other->count, 4); corner++) {
        const F8 inset = f8_sub(edge, v8_dot(out, outline_corner(other, corner)));
        lean = f8_max(lean, f8_madd(inset, f8(steepness[corner]), f8(handicap[corner])));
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

// Of two polygons in one plane.
static ALWAYS_INLINE bool outline_covers(const Outline *outer, const Outline *inner) {
    const V8 out = outline_outs(outer);
    const F8 beyond = f8_sub(outline_extent(inner, out).most, v8_dot(out, outline_corners(outer)));
    return m8_all(f8_le(beyond, f8(ON_EPSILON)));
}

static ALWAYS_INLINE Vec3f corner_at(const Outline *outline, int lane) {
    return vec3f(outline->x[lane], outline->y[lane], outline->z[lane]);
}

static ALWAYS_INLINE Vec3f crossing(const Outline *outline, const float *heights, int inside,
                                    int outside) {
    const float t = max_float(heights[inside], 0) / (heights[inside] - heights[outside]);
    return vec3f_lerp(corner_at(outline, inside), corner_at(outline, outside), t);
}

// Which lanes of a cut polygon take what.
typedef struct {
    const int32_t *turn; // brings the first corner that is kept to lane 0
    M8 kept, leaving;    // the lanes after these hold the corner where the outline comes back in
} Splice;

static ALWAYS_INLINE void splice_lanes(float *to, const float *from, Splice splice, float leaving,
                                       float entering) {
    const F8 added = f8_select(splice.leaving, f8(leaving), f8(entering));
    f8_store(to, f8_select(splice.kept, f8_shuffle(f8_load(from), splice.turn), added));
}

// `in` has a bit for each corner that stays, all in one run.
static inline const Outline *outline_cut(Arena *arena, const Outline *old, Vec3f normal,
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
    const Vec3f inward = vec3f_step(cut.normal, normal, -vec3f_dot(cut.normal, normal));
    const Vec3f out = vec3f_scale(inward, -1 / max_float(vec3f_length(inward), 1e-20f));

    Outline *part = NEW_RAW(arena, Outline, 1);
    splice_lanes(part->x, old->x, splice, leaving.x, entering.x);
    splice_lanes(part->y, old->y, splice, leaving.y, entering.y);
    splice_lanes(part->z, old->z, splice, leaving.z, entering.z);
    splice_lanes(part->out_x, old->out_x, splice, out.x, old->out_x[last_out]);
    splice_lanes(part->out_y, old->out_y, splice, out.y, old->out_y[last_out]);
    splice_lanes(part->out_z, old->out_z, splice, out.z, old->out_z[last_out]);
    part->count = kept + 2;
    return part;
}

// The part of a polygon in front of `cut`, where some of it is: itself, or a new one in `arena`.
// `normal` is the polygon's. A cut that would leave too many corners is not made, which errs
// towards seeing more.
static ALWAYS_INLINE const Outline *outline_trim(Arena *arena, const Outline *outline, Vec3f normal,
                                                 FloatPlane cut) {
    const F8 heights = corner_heights(outline, cut);

    const unsigned in = m8_bits(f8_ge(heights, f8(-ON_EPSILON))) & ((1u << outline->count) - 1);
    const unsigned next_in = in >> 1 | (in & 1) << (outline->count - 1);
    if (count_bits(in & ~next_in) != 1 || count_bits(in) + 2 > MAX_CORNERS)
        return outline;
    return outline_cut(arena, outline, normal, cut, in, next_in);
}
