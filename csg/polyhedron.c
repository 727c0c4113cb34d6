// The faces of a convex volume that is given by its planes. Each starts as the cross-section of the
// volume's box, and is clipped by every oblique plane.
#include "csg/brush.h"

// Far above the rounding error of a cut across UNBOUNDED_REACH, far below anything a mapper draws.
#define CUT_EPSILON 1e-6
#define GRID_EPSILON 1e-7

Polyhedron polyhedron_of_planes(Arena *scratch, const Plane *planes, int count) {
    Polyhedron poly = {planes,
                       box_padded((Box){.mins = vec3(0, 0, 0)}, UNBOUNDED_REACH),
                       {-1, -1, -1, -1, -1, -1}};
    poly.oblique.at = NEW_RAW(scratch, int, count);
    for (int i = 0; i < count; i++) {
        const int side = box_side_of_normal(planes[i].normal);
        if (side < 0) {
            poly.oblique.at[poly.oblique.count++] = i;
        } else if (side % 2 && planes[i].dist < poly.box.maxs.v[side / 2]) {
            poly.box.maxs.v[side / 2] = planes[i].dist;
            poly.axial[side] = i;
        } else if (side % 2 == 0 && -planes[i].dist > poly.box.mins.v[side / 2]) {
            poly.box.mins.v[side / 2] = 0 - planes[i].dist;
            poly.axial[side] = i;
        }
    }
    const Vec3 size = box_size(poly.box);
    poly.is_flat = min_double(size.x, min_double(size.y, size.z)) <= CUT_EPSILON;
    // A face starts with four points and gains at most one from each plane and two sides of the
    // box.
    poly.capacity = poly.oblique.count + 8;
    poly.points[0] = NEW_RAW(scratch, Vec3, 2 * poly.capacity);
    poly.points[1] = poly.points[0] + poly.capacity;
    poly.across[0] = NEW_RAW(scratch, int, 2 * poly.capacity);
    poly.across[1] = poly.across[0] + poly.capacity;
    return poly;
}

// The box's cross-section, seen along an axis and lifted onto the plane.
static void start_face(Polyhedron *poly, Plane plane, int axis) {
    const bool positive = plane.normal.v[axis] > 0;
    const int u = (axis + 1 + positive) % 3, v = 3 - axis - u;
    Vec3 *points = poly->points[0];
    points[0] = points[1] = poly->box.mins;
    points[2] = points[3] = poly->box.maxs;
    points[1].v[u] = poly->box.maxs.v[u];
    points[3].v[u] = poly->box.mins.v[u];
    const double steepness = 1 / plane.normal.v[axis];
    for (int i = 0; i < 4; i++)
        points[i].v[axis] =
            (plane.dist - plane.normal.v[u] * points[i].v[u] - plane.normal.v[v] * points[i].v[v]) *
            steepness;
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

// Keeps the part of the face behind another plane, and returns its new count of points.
static int clip_face(Polyhedron *poly, int count, int own, int other) {
    const Plane plane = poly->planes[other];
    const Vec3 *in = poly->points[0];
    double least = UNBOUNDED_REACH, most = -UNBOUNDED_REACH;
    for (int i = 0; i < count; i++) {
        const double distance = plane_distance(plane, in[i]);
        least = min_double(least, distance);
        most = max_double(most, distance);
    }
    if (least >= -CUT_EPSILON) {
        const bool is_twin =
            most <= CUT_EPSILON && vec3_dot(plane.normal, poly->planes[own].normal) > 0;
        return is_twin && own < other ? count : 0;
    }
    if (most <= CUT_EPSILON)
        return count;

    Vec3 *out = poly->points[1];
    int *across = poly->across[1], kept = 0;
    double here = plane_distance(plane, in[0]);
    for (int i = 0; i < count && kept + 2 <= poly->capacity; i++) {
        const Vec3 next = in[i + 1 < count ? i + 1 : 0];
        const double there = plane_distance(plane, next);
        if (here <= CUT_EPSILON) {
            const bool leaves = here >= -CUT_EPSILON && there > CUT_EPSILON;
            across[kept] = leaves ? other : poly->across[0][i];
            out[kept++] = in[i];
        }
        if (min_double(here, there) < -CUT_EPSILON && max_double(here, there) > CUT_EPSILON) {
            across[kept] = here < 0 ? other : poly->across[0][i];
            out[kept++] = vec3_lerp(in[i], next, here / (here - there));
        }
        here = there;
    }
    swap_buffers(poly);
    return kept < 3 ? 0 : kept;
}

// Most corners are meant to be on the grid, and then they are so exactly.
static void snap_to_grid(Vec3 *points, int count) {
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            // A sum this large has no bits for a fraction, so it rounds.
            const double value = points[i].v[axis], whole = value + 0x1.8p52 - 0x1.8p52;
            points[i].v[axis] = fabs(value - whole) < GRID_EPSILON ? whole : value;
        }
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
