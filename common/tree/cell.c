#include "common/tree/cell.h"

// Bit k of a corner's number says that it is high on axis k, and side 2 * k + 1 is that axis's top.
static const CellEdge box_edges[12] = {
    {{0, 1}, {2, 4}}, {{2, 3}, {3, 4}}, {{4, 5}, {2, 5}}, {{6, 7}, {3, 5}},
    {{0, 2}, {0, 4}}, {{1, 3}, {1, 4}}, {{4, 6}, {0, 5}}, {{5, 7}, {1, 5}},
    {{0, 4}, {0, 2}}, {{1, 5}, {1, 2}}, {{2, 6}, {0, 3}}, {{3, 7}, {1, 3}},
};

Cell cell_of_box(Arena *arena, Box box) {
    Vec3 *corners = NEW_RAW(arena, Vec3, 8);
    const double x[2] = {box.mins.x, box.maxs.x}, y[2] = {box.mins.y, box.maxs.y};
    for (int i = 0; i < 4; i++) {
        corners[i] = vec3(x[i & 1], y[i >> 1], box.mins.z);
        corners[i + 4] = vec3(x[i & 1], y[i >> 1], box.maxs.z);
    }
    return (Cell){corners, box_edges, 8, COUNT_OF(box_edges), 6, box};
}

Side cell_side(const Cell *cell, Plane plane, double epsilon) {
    if (cell->edges != box_edges && normal_axis(plane.normal) == OBLIQUE)
        return winding_side((Winding){cell->corners, cell->corner_count}, plane, epsilon);
    const double high = plane_distance(plane, box_support(cell->bounds, plane.normal));
    const double low = plane_distance(plane, box_support(cell->bounds, vec3_neg(plane.normal)));
    return (Side)((high > epsilon) * SIDE_FRONT | (low < -epsilon) * SIDE_BACK);
}

// Most cells are boxes and most planes axial, and then there is nothing to work out.
static void split_box(Arena *arena, Box box, Plane plane, int axis, Cell parts[2],
                      Winding *section) {
    const bool rises = plane.normal.v[axis] > 0;
    Box low = box, high = box;
    low.maxs.v[axis] = high.mins.v[axis] = rises ? plane.dist : -plane.dist;
    parts[rises] = cell_of_box(arena, low);
    parts[!rises] = cell_of_box(arena, high);
    if (section) {
        const int u = 1 << (axis + 1 + rises) % 3, v = 1 << (axis + 2 - rises) % 3;
        const Vec3 *corners = parts[!rises].corners;
        const Vec3 points[4] = {corners[0], corners[u], corners[u | v], corners[v]};
        *section = (Winding){COPY(arena, Vec3, points, 4), 4};
    }
}

typedef struct {
    Vec3 *corners;
    CellEdge *edges;
    int corner_count, edge_count;
} CellHalf;

// An edge that the plane cuts, with its front end first.
typedef struct {
    CellEdge edge;
    Vec3 point;
} CutEdge;

static Vec3 crossing_point(const Cell *cell, const double *heights, CellEdge edge, Plane plane) {
    const double above = heights[edge.ends[0]], below = heights[edge.ends[1]];
    if (below > -ROUNDING)
        return cell->corners[edge.ends[1]];
    Vec3 point = vec3_lerp(cell->corners[edge.ends[0]], cell->corners[edge.ends[1]],
                           above / (above - below));
    for (int axis = 0; axis < 3; axis++)
        if (plane.normal.v[axis] == 1)
            point.v[axis] = plane.dist;
    return point;
}

// Moves to `crossings[from]` a crossing on the given side, with that side first, if one is left.
static bool follow_side(CutEdge *crossings, int from, int count, int side) {
    for (int i = from; i < count; i++) {
        CutEdge found = crossings[i];
        if (found.edge.sides[1] == side) {
            found.edge.sides[1] = found.edge.sides[0];
            found.edge.sides[0] = side;
        } else if (found.edge.sides[0] != side) {
            continue;
        }
        crossings[i] = crossings[from];
        crossings[from] = found;
        return true;
    }
    return false;
}

// Puts the crossings in order around the cut, and gives each half its new corners and edges.
static void close_halves(CellHalf halves[2], CutEdge *crossings, int count, const int *numbers,
                         int new_side) {
    for (int i = 0, loop_start = 0; i < count; i++) {
        const CellEdge edge = crossings[i].edge;
        const bool goes_on = follow_side(crossings, i + 1, count, edge.sides[1]);
        const int step = goes_on ? 1 : loop_start - i;
        for (int k = 0; k < 2; k++) {
            CellHalf *half = &halves[k];
            const int corner = half->corner_count++;
            half->corners[corner] = crossings[i].point;
            half->edges[half->edge_count++] =
                (CellEdge){{numbers[edge.ends[k]], corner}, {edge.sides[0], edge.sides[1]}};
            half->edges[half->edge_count++] =
                (CellEdge){{corner, corner + step}, {edge.sides[1], new_side}};
        }
        if (!goes_on)
            loop_start = i + 1;
    }
}

static Winding section_of(Arena *arena, const CutEdge *crossings, int count, Plane plane) {
    Vec3 *points = NEW_RAW(arena, Vec3, count);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const Vec3 next = crossings[i + 1 < count ? i + 1 : 0].point;
        if (!points_within(next, crossings[i].point, ROUNDING))
            points[kept++] = crossings[i].point;
    }
    if (kept < 3)
        return (Winding){0};
    const Winding section = {points, kept};
    const bool backwards = vec3_dot(winding_area_vector(section), plane.normal) < 0;
    return backwards ? winding_reversed(arena, section) : section;
}

static void split_any(Arena *arena, const Cell *cell, Plane plane, Cell parts[2],
                      Winding *section) {
    double *heights = NEW_RAW(arena, double, cell->corner_count);
    int *numbers = NEW_RAW(arena, int, cell->corner_count);
    int kept[2] = {0, 0}, crossing_count = 0;
    for (int i = 0; i < cell->corner_count; i++) {
        heights[i] = plane_distance(plane, cell->corners[i]);
        numbers[i] = kept[heights[i] <= ROUNDING]++;
    }
    for (int i = 0; i < cell->edge_count; i++) {
        const int *ends = cell->edges[i].ends;
        crossing_count += (heights[ends[0]] <= ROUNDING) != (heights[ends[1]] <= ROUNDING);
    }

    CellHalf halves[2];
    for (int k = 0; k < 2; k++) {
        const int corners = kept[k] + crossing_count;
        halves[k] = (CellHalf){NEW_RAW(arena, Vec3, corners),
                               NEW_RAW(arena, CellEdge, 3 * corners / 2), kept[k], 0};
    }
    for (int i = 0; i < cell->corner_count; i++)
        halves[heights[i] <= ROUNDING].corners[numbers[i]] = cell->corners[i];

    CutEdge *crossings = NEW_RAW(arena, CutEdge, crossing_count);
    for (int i = 0, found = 0; i < cell->edge_count; i++) {
        const CellEdge old = cell->edges[i];
        const int behind = heights[old.ends[0]] <= ROUNDING;
        if (behind == (heights[old.ends[1]] <= ROUNDING)) {
            halves[behind].edges[halves[behind].edge_count++] = (CellEdge){
                {numbers[old.ends[0]], numbers[old.ends[1]]}, {old.sides[0], old.sides[1]}};
        } else {
            const CellEdge edge = {{old.ends[behind], old.ends[!behind]},
                                   {old.sides[0], old.sides[1]}};
            crossings[found++] = (CutEdge){edge, crossing_point(cell, heights, edge, plane)};
        }
    }
    close_halves(halves, crossings, crossing_count, numbers, cell->side_count);

    for (int k = 0; k < 2; k++) {
        const CellHalf half = halves[k];
        parts[k] = (Cell){
            half.corners,         half.edges,
            half.corner_count,    half.edge_count,
            cell->side_count + 1, winding_bounds((Winding){half.corners, half.corner_count})};
    }
    if (section)
        *section = section_of(arena, crossings, crossing_count, plane);
}

void cell_split(Arena *arena, const Cell *cell, Plane plane, Cell parts[2], Winding *section) {
    const int axis = normal_axis(plane.normal);
    if (cell->edges == box_edges && axis != OBLIQUE)
        split_box(arena, cell->bounds, plane, axis, parts, section);
    else
        split_any(arena, cell, plane, parts, section);
}

// The corner furthest from `origin` once the given unit directions are discounted.
static Vec3 furthest_corner(const Cell *cell, Vec3 origin, const Vec3 *directions, int count,
                            Vec3 *offset) {
    double best = -1;
    Vec3 furthest = origin;
    for (int i = 0; i < cell->corner_count; i++) {
        Vec3 rest = vec3_sub(cell->corners[i], origin);
        for (int k = 0; k < count; k++)
            rest = vec3_step(rest, directions[k], -vec3_dot(rest, directions[k]));
        if (vec3_dot(rest, rest) > best) {
            best = vec3_dot(rest, rest);
            furthest = cell->corners[i];
            *offset = rest;
        }
    }
    return furthest;
}

CellCore cell_core(const Cell *cell) {
    const Vec3 first = cell->corners[0];
    Vec3 sum = first, directions[3];
    double spans[3];
    for (int k = 0; k < 3; k++) {
        Vec3 offset = vec3(0, 0, 0);
        sum = vec3_add(sum, furthest_corner(cell, first, directions, k, &offset));
        spans[k] = vec3_length(offset);
        directions[k] = spans[k] > 0 ? vec3_scale(offset, 1 / spans[k]) : offset;
    }
    return (CellCore){vec3_scale(sum, 0.25), spans[0], spans[2]};
}
