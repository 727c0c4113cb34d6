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

static ALWAYS_INLINE V8 plane8_normals(const Plane8 *planes) {
    return v8_load(planes->x, planes->y, planes->z);
}

static ALWAYS_INLINE FloatPlane plane8_lane(const Plane8 *planes, int lane) {
    return (FloatPlane){vec3f(planes->x[lane], planes->y[lane], planes->z[lane]),
                        planes->dist[lane]};
}

static ALWAYS_INLINE void plane8_store(Plane8 *planes, V8 normals, F8 dists) {
    f8_store(planes->x, normals.x);
    f8_store(planes->y, normals.y);
    f8_store(planes->z, normals.z);
    f8_store(planes->dist, dists);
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

// Which lanes of a cut polygon take what. After those that are kept comes the corner where the
// winding leaves, and all the rest hold the corner where it comes back in.
typedef struct {
    const int32_t *turn; // brings the first corner that is kept to lane 0
    M8 kept, leaving;
    int inside[2], outside[2]; // the ends of the edge that leaves, and of the one that enters
} Splice;

static ALWAYS_INLINE F8 splice_ends(const Splice *splice, const float *values, const int ends[2]) {
    return f8_select(splice->leaving, f8(values[ends[0]]), f8(values[ends[1]]));
}

static ALWAYS_INLINE void splice_lanes(float *to, const float *from, const Splice *splice,
                                       F8 added) {
    f8_store(to, f8_select(splice->kept, f8_shuffle(f8_load(from), splice->turn), added));
}

static ALWAYS_INLINE void splice_coordinate(float *to, const float *from, const Splice *splice,
                                            F8 fraction) {
    const F8 start = splice_ends(splice, from, splice->inside);
    const F8 step = f8_sub(splice_ends(splice, from, splice->outside), start);
    splice_lanes(to, from, splice, f8_madd(step, fraction, start));
}

static ALWAYS_INLINE void splice_out(float *to, const float *from, const Splice *splice,
                                     float cut) {
    splice_lanes(to, from, splice,
                 f8_select(splice->leaving, f8(-cut), f8(from[splice->outside[1]])));
}

// `in` has a bit for each corner that stays, all in one run, and `next_in` for each whose
// successor does.
static ALWAYS_INLINE void winding8_cut(Winding8 *part, const Winding8 *old, Vec3f normal, F8 above,
                                       unsigned in, unsigned next_in) {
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
    const Splice splice = {round + last_out + 1,
                           m8_of_bits((1u << kept) - 1),
                           m8_of_bits(1u << kept),
                           {last_in, round[last_out + 1]},
                           {round[last_in + 1], last_out}};

    float heights[8];
    f8_store(heights, above);
    const F8 start = splice_ends(&splice, heights, splice.inside);
    const F8 fraction =
        f8_div(f8_max(start, f8(0)), f8_sub(start, splice_ends(&splice, heights, splice.outside)));
    splice_coordinate(part->x, old->x, &splice, fraction);
    splice_coordinate(part->y, old->y, &splice, fraction);
    splice_coordinate(part->z, old->z, &splice, fraction);
    splice_out(part->out_x, old->out_x, &splice, normal.x);
    splice_out(part->out_y, old->out_y, &splice, normal.y);
    splice_out(part->out_z, old->out_z, &splice, normal.z);
    part->count = kept + 2;
}

// The part of a polygon in front of `cut`, which must not be all behind it: itself, or a new one in
// `arena`. A cut that would leave too many corners is not made, which
// errs towards seeing more.
static ALWAYS_INLINE const Winding8 *winding8_trim(Arena *arena, const Winding8 *winding,
                                                   FloatPlane cut) {
    const F8 heights = corner_heights(winding, cut);
    const unsigned in = m8_bits(f8_ge(heights, f8(-ON_EPSILON))) & ((1u << winding->count) - 1);
    const unsigned next_in = in >> 1 | (in & 1) << (winding->count - 1);
    if (count_bits(in & ~next_in) != 1 || count_bits(in) + 2 > MAX_CORNERS)
        return winding;
    Winding8 *part = NEW_RAW(arena, Winding8, 1);
    winding8_cut(part, winding, cut.normal, heights, in, next_in);
    return part;
}

// Beams. A beam holds the lines that start on a source and pass through a pass portal. Beyond that
// it is bounded by separators: planes that face into it, with the source wholly on one side and the
// pass portal on the other. Each turns about an edge of one, and rests on a corner of the other.
//
// A point's lean over an edge is how far it lies inwards of that edge, over its height above the
// edge's polygon. A separator rests on the corner that leans most.

// A polygon must reach this far into a beam to be seen. Without it, lines that only graze two
// corners, which a map on a grid is full of, would carry on as beams.
#define GRAZE_EPSILON 0.02f

// Past any real lean, yet its square is still a float.
#define ENDLESS 1e15f

static ALWAYS_INLINE Extent leans_with(Extent leans, const Source *source, const Winding8 *portal,
                                       const float *per_height, int corner) {
    const F8 along = v8_dot(plane8_normals(&source->hinges), winding8_corner(portal, corner));
    const F8 inset = f8_sub(f8_load(source->hinges.dist), along), scale = f8(per_height[corner]);
    return (Extent){f8_min(leans.least, f8_mul(f8_add(inset, f8(GRAZE_EPSILON)), scale)),
                    f8_max(leans.most, f8_mul(inset, scale))};
}

// The range of a polygon's leans over each of the source's hinges. The least leaves out lines that
// only graze the hinge.
//
// Along any line from the source a lean only falls, so it stays under the greatest of each portal
// passed. The separators about the hinges are thus a vector of eight leans, called a wedge.
static ALWAYS_INLINE Extent portal_leans(const Source *source, const Winding8 *portal) {
    float per_height[8];
    f8_store(per_height,
             f8_div(f8(1), f8_max(corner_heights(portal, source->plane), f8(ON_EPSILON))));
    Extent leans = {f8(ENDLESS), f8(-ENDLESS)};
    leans = leans_with(leans, source, portal, per_height, 0);
    leans = leans_with(leans, source, portal, per_height, 1);
    leans = leans_with(leans, source, portal, per_height, 2);
    leans = leans_with(leans, source, portal, per_height, 3);
    for (int corner = 4; corner < portal->count; corner++)
        leans = leans_with(leans, source, portal, per_height, corner);
    return leans;
}

static ALWAYS_INLINE void wedge_separators(const Source *source, F8 wedge, Plane8 *found) {
    const Vec3f up = source->plane.normal;
    const F8 scale = f8_div(f8(1), f8_sqrt(f8_madd(wedge, wedge, f8(1))));
    const V8 tilted =
        v8_add(plane8_normals(&source->hinges), v8_scale(v8(up.x, up.y, up.z), wedge));
    const F8 dist = f8_madd(wedge, f8(source->plane.dist), f8_load(source->hinges.dist));
    plane8_store(found, v8_scale(tilted, scale),
                 f8_select(f8_lt(wedge, f8(ENDLESS)), f8_mul(dist, scale), f8(-ENDLESS)));
}

// A source this near a pass portal gives a beam so wide that the far side of a sliver beyond would
// seem only to graze it. It gets no separators.
#define TOUCHING 0.25f

// The separators about the edges of a pass portal, whose plane faces the way that the lines run. A
// lane that holds none has every point within it.
static ALWAYS_INLINE void pass_separators(const Source *source, const Winding8 *pass,
                                          FloatPlane plane, Plane8 *found) {
    const Winding8 *start = &source->winding;
    const V8 out = winding8_outs(pass);
    const F8 edge = v8_dot(out, winding8_corners(pass));
    const F8 heights = f8_neg(corner_heights(start, plane));
    const M8 above = f8_gt(heights, f8(ON_EPSILON));
    float per_height[8], penalty[8];
    f8_store(per_height, f8_keep(above, f8_div(f8(1), f8_max(heights, f8(ON_EPSILON)))));
    f8_store(penalty, f8_select(above, f8(0), f8(-ENDLESS)));

    F8 lean = f8(-ENDLESS);
    for (int corner = 0; corner < max_int(start->count, 4); corner++) {
        const F8 inset = f8_sub(edge, v8_dot(out, winding8_corner(start, corner)));
        lean = f8_max(lean, f8_madd(inset, f8(per_height[corner]), f8(penalty[corner])));
    }
    const V8 tilted =
        v8_sub(v8_scale(v8(plane.normal.x, plane.normal.y, plane.normal.z), lean), out);
    const F8 scale = f8_div(f8(1), f8_sqrt(f8_max(v8_dot(tilted, tilted), f8(1e-20f))));
    const V8 normal = v8_scale(tilted, scale);
    const F8 dist = f8_mul(v8_dot(tilted, winding8_corners(pass)), scale);

    // Corners that are not above the pass portal had no say, and may lie inside a result.
    unsigned valid = m8_any(f8_gt(heights, f8(TOUCHING))) ? (1u << pass->count) - 1 : 0;
    if (!m8_all(above))
        valid &= m8_bits(f8_le(f8_sub(winding8_extent(start, normal).most, dist), f8(ON_EPSILON)));
    plane8_store(found, normal, f8_select(m8_of_bits(valid), dist, f8(-ENDLESS)));
}

// One bit for each of eight separators.
typedef struct {
    unsigned cutting;   // those with a corner of the polygon outside
    unsigned excluding; // those with no corner well inside
} Overlap;

static ALWAYS_INLINE Overlap separators_overlap(const Plane8 *set, const Winding8 *winding) {
    const Extent extent = winding8_extent(winding, plane8_normals(set));
    const F8 dist = f8_load(set->dist);
    return (Overlap){m8_bits(f8_lt(extent.least, f8_sub(dist, f8(ON_EPSILON)))),
                     m8_bits(f8_le(extent.most, f8_add(dist, f8(GRAZE_EPSILON))))};
}

static ALWAYS_INLINE bool separators_meet_box(const Plane8 *set, const DetailBox *box) {
    const V8 normal = plane8_normals(set);
    const V8 sizes = {f8_abs(normal.x), f8_abs(normal.y), f8_abs(normal.z)};
    const F8 reach =
        f8_add(v8_dot(normal, v8(box->centre.x, box->centre.y, box->centre.z)),
               v8_dot(sizes, v8(box->half_size.x, box->half_size.y, box->half_size.z)));
    return m8_all(f8_gt(f8_sub(reach, f8_load(set->dist)), f8(GRAZE_EPSILON)));
}
