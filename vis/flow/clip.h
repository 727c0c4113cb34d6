// Outlines against planes, eight corners or eight planes at a time, for the *.simd.c files of the
// flow.
#pragma once

#include "common/simd/simd.h"
#include "vis/flow/outline.h"

// A point this far outside a plane still counts as within it. It covers the rounding of floats
// out to the edge of the world, 32768.
#define ON_EPSILON 0.01f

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

// Whether one polygon holds all of another in the same plane.
static ALWAYS_INLINE bool outline_covers(const Outline *outer, const Outline *inner) {
    const V8 out = outline_outs(outer);
    const F8 beyond = f8_sub(outline_extent(inner, out).most, v8_dot(out, outline_corners(outer)));
    return m8_all(f8_le(beyond, f8(ON_EPSILON)));
}

static ALWAYS_INLINE Vec3f corner_at(const Outline *outline, int lane) {
    return vec3f(outline->x[lane], outline->y[lane], outline->z[lane]);
}

// Where the edge between two corners meets the plane that `heights` are above.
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

// `in` has a bit for each corner that stays, all in one run, and `next_in` for each whose
// successor does.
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
    // The new edge's `out` is the cut's normal, laid into the polygon's plane and turned round.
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

// The part of a polygon in front of `cut`, which must not be all behind it: itself, or a new one in
// `arena`. `normal` is the polygon's. A cut that would leave too many corners is not made, which
// errs towards seeing more.
static ALWAYS_INLINE const Outline *outline_trim(Arena *arena, const Outline *outline, Vec3f normal,
                                                 FloatPlane cut) {
    const F8 heights = corner_heights(outline, cut);
    const unsigned in = m8_bits(f8_ge(heights, f8(-ON_EPSILON))) & ((1u << outline->count) - 1);
    const unsigned next_in = in >> 1 | (in & 1) << (outline->count - 1);
    if (count_bits(in & ~next_in) != 1 || count_bits(in) + 2 > MAX_CORNERS)
        return outline;
    return outline_cut(arena, outline, normal, cut, in, next_in);
}
