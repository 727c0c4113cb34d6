// The geometry of the flow, for flow.simd.c. A beam holds the lines that start on a source and
// pass through a window, a part of a portal. Beyond the window it is bounded by separators:
// planes with the source wholly on one side and the window wholly on the other.
#pragma once

#include "common/simd/simd.h"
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

// Of two polygons in one plane.
static ALWAYS_INLINE bool outline_covers(const Outline *outer, const Outline *inner) {
    const V8 out = outline_outs(outer);
    const F8 beyond = f8_sub(outline_extent(inner, out).most, v8_dot(out, outline_corners(outer)));
    return m8_all(f8_le(beyond, f8(ON_EPSILON)));
}

static ALWAYS_INLINE void set_corner(Outline *outline, int lane, Vec3f corner, Vec3f out) {
    outline->x[lane] = corner.x, outline->y[lane] = corner.y, outline->z[lane] = corner.z;
    outline->out_x[lane] = out.x, outline->out_y[lane] = out.y, outline->out_z[lane] = out.z;
}

static ALWAYS_INLINE Vec3f corner_at(const Outline *outline, int lane) {
    return vec3f(outline->x[lane], outline->y[lane], outline->z[lane]);
}

static ALWAYS_INLINE Vec3f out_at(const Outline *outline, int lane) {
    return vec3f(outline->out_x[lane], outline->out_y[lane], outline->out_z[lane]);
}

static ALWAYS_INLINE Vec3f crossing(const Outline *outline, const float *heights, int inside,
                                    int outside) {
    const float t = max_float(heights[inside], 0) / (heights[inside] - heights[outside]);
    return vec3f_lerp(corner_at(outline, inside), corner_at(outline, outside), t);
}

// The part of a polygon in front of `cut`: itself, null, or a new one in `arena`. `normal` is the
// polygon's. A cut that would leave too many corners is not made, which errs towards seeing more.
static inline const Outline *outline_clip(Arena *arena, const Outline *outline, Vec3f normal,
                                          FloatPlane cut) {
    const F8 height = corner_heights(outline, cut);
    if (!m8_any(f8_gt(height, f8(GRAZE_EPSILON))))
        return NULL;
    const int count = outline->count;
    const unsigned all = (1u << count) - 1, in = m8_bits(f8_ge(height, f8(-ON_EPSILON))) & all;
    const unsigned next_in = in >> 1 | (in & 1) << (count - 1), leaving = in & ~next_in;
    const int kept = count_bits(in);
    if (count_bits(leaving) != 1 || kept + 2 > MAX_CORNERS)
        return outline;

    float heights[8];
    f8_store(heights, height);
    const int last_in = lowest_bit(leaving), last_out = lowest_bit(next_in & ~in);
    const int first_in = last_out + 1 < count ? last_out + 1 : 0;
    const int first_out = last_in + 1 < count ? last_in + 1 : 0;
    Outline *part = NEW_RAW(arena, Outline, 1);
    part->count = kept + 2;
    for (int lane = 0, from = first_in; lane < kept; lane++, from = from + 1 < count ? from + 1 : 0)
        set_corner(part, lane, corner_at(outline, from), out_at(outline, from));
    const Vec3f inward = vec3f_step(cut.normal, normal, -vec3f_dot(cut.normal, normal));
    set_corner(part, kept, crossing(outline, heights, last_in, first_out),
               vec3f_neg(vec3f_unit(inward)));
    const Vec3f entry = crossing(outline, heights, first_in, last_out);
    for (int lane = kept + 1; lane < MAX_CORNERS; lane++)
        set_corner(part, lane, entry, out_at(outline, last_out));
    return part;
}
