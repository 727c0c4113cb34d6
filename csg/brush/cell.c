#include "csg/brush/cell.h"

// Far above the rounding error of a cut across CELL_REACH, far below anything a mapper draws.
#define CUT_EPSILON 1e-6
#define GRID_EPSILON 1e-7

Cell cell_of_planes(Arena *scratch, const Plane *planes, int count) {
    Cell cell = {
        planes, box_padded((Box){.mins = vec3(0, 0, 0)}, CELL_REACH), {-1, -1, -1, -1, -1, -1}};
    cell.oblique.at = NEW_RAW(scratch, int, count);
    for (int i = 0; i < count; i++) {
        const int wall = wall_of_normal(planes[i].normal);
        if (wall < 0) {
            cell.oblique.at[cell.oblique.count++] = i;
        } else if (wall % 2 && planes[i].dist < cell.box.maxs.v[wall / 2]) {
            cell.box.maxs.v[wall / 2] = planes[i].dist;
            cell.walls[wall] = i;
        } else if (wall % 2 == 0 && -planes[i].dist > cell.box.mins.v[wall / 2]) {
            cell.box.mins.v[wall / 2] = 0 - planes[i].dist;
            cell.walls[wall] = i;
        }
    }
    // A face starts with four points and gains at most one from each plane and each of two walls.
    cell.capacity = cell.oblique.count + 8;
    cell.points[0] = NEW_RAW(scratch, Vec3, 2 * cell.capacity);
    cell.points[1] = cell.points[0] + cell.capacity;
    cell.across[0] = NEW_RAW(scratch, int, 2 * cell.capacity);
    cell.across[1] = cell.across[0] + cell.capacity;
    return cell;
}

// The box's cross-section, seen along an axis and lifted onto the plane.
static void start_face(Cell *cell, Plane plane, int axis) {
    const bool positive = plane.normal.v[axis] > 0;
    const int u = (axis + 1 + positive) % 3, v = 3 - axis - u;
    Vec3 *points = cell->points[0];
    points[0] = points[1] = cell->box.mins;
    points[2] = points[3] = cell->box.maxs;
    points[1].v[u] = cell->box.maxs.v[u];
    points[3].v[u] = cell->box.mins.v[u];
    const double steepness = 1 / plane.normal.v[axis];
    for (int i = 0; i < 4; i++)
        points[i].v[axis] =
            (plane.dist - plane.normal.v[u] * points[i].v[u] - plane.normal.v[v] * points[i].v[v]) *
            steepness;
    int *across = cell->across[0];
    across[0] = cell->walls[2 * v];
    across[1] = cell->walls[2 * u + 1];
    across[2] = cell->walls[2 * v + 1];
    across[3] = cell->walls[2 * u];
}

static void swap_buffers(Cell *cell) {
    Vec3 *points = cell->points[0];
    int *across = cell->across[0];
    cell->points[0] = cell->points[1];
    cell->across[0] = cell->across[1];
    cell->points[1] = points;
    cell->across[1] = across;
}

// Keeps the part of the face behind another plane, and returns its new count of points.
static int clip_face(Cell *cell, int count, int own, int other) {
    const Plane plane = cell->planes[other];
    const Vec3 *in = cell->points[0];
    double least = CELL_REACH, most = -CELL_REACH;
    for (int i = 0; i < count; i++) {
        const double distance = plane_distance(plane, in[i]);
        least = min_double(least, distance);
        most = max_double(most, distance);
    }
    if (least >= -CUT_EPSILON) {
        const bool is_twin =
            most <= CUT_EPSILON && vec3_dot(plane.normal, cell->planes[own].normal) > 0;
        return is_twin && own < other ? count : 0;
    }
    if (most <= CUT_EPSILON)
        return count;

    Vec3 *out = cell->points[1];
    int *across = cell->across[1], kept = 0;
    double here = plane_distance(plane, in[0]);
    for (int i = 0; i < count && kept + 2 <= cell->capacity; i++) {
        const Vec3 next = in[i + 1 < count ? i + 1 : 0];
        const double there = plane_distance(plane, next);
        if (here <= CUT_EPSILON) {
            const bool leaves = here >= -CUT_EPSILON && there > CUT_EPSILON;
            across[kept] = leaves ? other : cell->across[0][i];
            out[kept++] = in[i];
        }
        if (min_double(here, there) < -CUT_EPSILON && max_double(here, there) > CUT_EPSILON) {
            across[kept] = here < 0 ? other : cell->across[0][i];
            out[kept++] = vec3_lerp(in[i], next, here / (here - there));
        }
        here = there;
    }
    swap_buffers(cell);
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

CellFace cell_face(Cell *cell, int plane) {
    const Plane own = cell->planes[plane];
    const int wall = wall_of_normal(own.normal);
    const Vec3 size = box_size(cell->box);
    if ((wall >= 0 && cell->walls[wall] != plane) ||
        min_double(size.x, min_double(size.y, size.z)) <= CUT_EPSILON)
        return (CellFace){0};

    const int axis = wall >= 0 ? wall / 2 : vec3_major_axis(own.normal);
    start_face(cell, own, axis);
    int count = 4;
    for (int end = 2 * axis; end < 2 * axis + 2 && count && wall < 0; end++)
        if (cell->walls[end] >= 0)
            count = clip_face(cell, count, plane, cell->walls[end]);
    for (int i = 0; i < cell->oblique.count && count; i++)
        if (cell->oblique.at[i] != plane)
            count = clip_face(cell, count, plane, cell->oblique.at[i]);
    if (cell->oblique.count)
        snap_to_grid(cell->points[0], count);
    return (CellFace){{cell->points[0], count}, cell->across[0]};
}
