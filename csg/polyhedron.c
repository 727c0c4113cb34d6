// The faces of a convex volume that is given by its planes. Each starts as the cross-section of the
// volume's box, and is clipped by every oblique plane.
#include "csg/brush.h"

// Far above the rounding error of a cut across UNBOUNDED_REACH, far below anything a mapper draws.
#define CUT_EPSILON 1e-6
#define GRID_EPSILON 1e-7

Polyhedron polyhedron_of_planes(Arena *scratch, const Plane *planes, int count) {
    Polyhedron poly = {planes, .axial = {-1, -1, -1, -1, -1, -1}};
    double dists[6];
    for (int side = 0; side < 6; side++)
        dists[side] = UNBOUNDED_REACH;
    poly.oblique.at = NEW_RAW(scratch, int, count);
    for (int i = 0; i < count; i++) {
        const int side = box_side_of_normal(planes[i].normal);
        if (side < 0) {
            poly.oblique.at[poly.oblique.count++] = i;
        } else if (planes[i].dist < dists[side]) {
            dists[side] = planes[i].dist;
            poly.axial[side] = i;
        }
    }
    poly.box =
        (Box){vec3_neg(vec3(dists[0], dists[2], dists[4])), vec3(dists[1], dists[3], dists[5])};
    const Vec3 size = box_size(poly.box);
    poly.is_flat = vec3_least(size) <= CUT_EPSILON;
    // A face starts with four points and gains at most one from each plane and two sides of the
    // box. One more place repeats the first.
    poly.capacity = poly.oblique.count + 9;
    poly.points[0] = NEW_RAW(scratch, Vec3, 2 * poly.capacity);
    poly.points[1] = poly.points[0] + poly.capacity;
    poly.across[0] = NEW_RAW(scratch, int, 2 * poly.capacity);
    poly.across[1] = poly.across[0] + poly.capacity;
    poly.heights = NEW_RAW(scratch, double, poly.capacity);
    return poly;
}

// The box's cross-section, seen along an axis and lifted onto the plane.
static void start_face(Polyhedron *poly, Plane plane, int axis) {
    const bool positive = plane.normal.v[axis] > 0;
    const int u = (axis + 1 + positive) % 3, v = 3 - axis - u;
    const double steepness = 1 / plane.normal.v[axis];
    const double low_u = poly->box.mins.v[u], high_u = poly->box.maxs.v[u];
    const double low_v = poly->box.mins.v[v], high_v = poly->box.maxs.v[v];
    const double us[4] = {low_u, high_u, high_u, low_u}, vs[4] = {low_v, low_v, high_v, high_v};
    const double slope_u = plane.normal.v[u], slope_v = plane.normal.v[v];
    for (int i = 0; i < 4; i++) {
        double *point = poly->points[0][i].v;
        point[u] = us[i];
        point[v] = vs[i];
        point[axis] = (plane.dist - slope_u * us[i] - slope_v * vs[i]) * steepness;
    }
    int *across = poly->across[0];
    across[0] = poly->axial[2 * v];
    across[1] = poly->axial[2 * u + 1];
    across[2] = poly->axial[2 * v + 1];
    across[3] = poly->axial[2 * u];
}

static void swap_buffers(Polyhedron *poly) {
    Vec3 *points = poly->points[0];
    int *across = poly->across[0];
    poly->points[0] = poly->points[1];
    poly->across[0] = poly->across[1];
    poly->points[1] = points;
    poly->across[1] = across;
}

// Cuts the face where its `heights` pass through 0. Each point is written, and then counted or not.
static int cut_face(Polyhedron *poly, int count, int other) {
    Vec3 *in = poly->points[0], *out = poly->points[1];
    const int *beyond = poly->across[0];
    int *across = poly->across[1], kept = 0;
    double *heights = poly->heights;
    const int most = poly->capacity - 3;
    in[count] = in[0];
    heights[count] = heights[0];
    int here_out = heights[0] > CUT_EPSILON, here_in = heights[0] < -CUT_EPSILON;
    for (int i = 0; i < count && kept <= most; i++) {
        const int there_out = heights[i + 1] > CUT_EPSILON;
        const int there_in = heights[i + 1] < -CUT_EPSILON;
        across[kept] = (there_out & !here_in) ? other : beyond[i];
        out[kept] = in[i];
        kept += !here_out;
        if ((here_in & there_out) | (here_out & there_in)) {
            across[kept] = here_in ? other : beyond[i];
            out[kept++] = vec3_lerp(in[i], in[i + 1], heights[i] / (heights[i] - heights[i + 1]));
        }
        here_out = there_out;
        here_in = there_in;
    }
    swap_buffers(poly);
    return kept < 3 ? 0 : kept;
}

// Keeps the part of the face behind another plane, and returns its new count of points.
static ALWAYS_INLINE int clip_face(Polyhedron *poly, int count, int own, int other) {
    const Plane plane = poly->planes[other];
    const Vec3 *in = poly->points[0];
    double *heights = poly->heights, least = UNBOUNDED_REACH, most = -UNBOUNDED_REACH;
    for (int i = 0; i < count; i++) {
        const double height = heights[i] = plane_distance(plane, in[i]);
        least = min_double(least, height);
        most = max_double(most, height);
    }
    if (least >= -CUT_EPSILON) {
        const bool is_twin =
            most <= CUT_EPSILON && vec3_dot(plane.normal, poly->planes[own].normal) > 0;
        return is_twin && own < other ? count : 0;
    }
    return most <= CUT_EPSILON ? count : cut_face(poly, count, other);
}

// Most corners are meant to be on the grid, and then they are so exactly.
static double snapped(double value) {
    const double whole = value + 0x1.8p52 - 0x1.8p52; // a sum this large has no bits for a fraction
    return fabs(value - whole) < GRID_EPSILON ? whole : value;
}

static void snap_to_grid(Vec3 *points, int count) {
    for (int i = 0; i < count; i++)
        points[i] = vec3(snapped(points[i].x), snapped(points[i].y), snapped(points[i].z));
}

PolyhedronFace polyhedron_face(Polyhedron *poly, int plane) {
    const Plane own = poly->planes[plane];
    const int side = box_side_of_normal(own.normal);
    if ((side >= 0 && poly->axial[side] != plane) || poly->is_flat)
        return (PolyhedronFace){0};

    const int axis = side >= 0 ? side / 2 : vec3_major_axis(own.normal);
    start_face(poly, own, axis);
    int count = 4;
    for (int end = 2 * axis; end < 2 * axis + 2 && count && side < 0; end++)
        if (poly->axial[end] >= 0)
            count = clip_face(poly, count, plane, poly->axial[end]);
    for (int i = 0; i < poly->oblique.count && count; i++)
        if (poly->oblique.at[i] != plane)
            count = clip_face(poly, count, plane, poly->oblique.at[i]);
    if (poly->oblique.count)
        snap_to_grid(poly->points[0], count);
    return (PolyhedronFace){{poly->points[0], count}, poly->across[0]};
}

Polyhedron polyhedron_of_hull(Arena *scratch, const CsgScene *scene, const BrushHull *hull) {
    Plane *planes = NEW_RAW(scratch, Plane, hull->count);
    for (int i = 0; i < hull->count; i++)
        planes[i] = scene->planes.planes.at[hull->planes[i]];
    return polyhedron_of_planes(scratch, planes, hull->count);
}
