#include "common/tree/cell.h"

#include <string.h>

// Bit k of a corner's number says that it is high on axis k, and side 2 * k + 1 is that axis's top.
static const CellEdge box_edges[12] = {
    {{0, 1}, {2, 4}}, {{2, 3}, {4, 3}}, {{4, 5}, {5, 2}}, {{6, 7}, {3, 5}},
    {{0, 2}, {4, 0}}, {{1, 3}, {1, 4}}, {{4, 6}, {0, 5}}, {{5, 7}, {5, 1}},
    {{0, 4}, {0, 2}}, {{1, 5}, {2, 1}}, {{2, 6}, {3, 0}}, {{3, 7}, {1, 3}},
};

Cell cell_of_box(Arena *arena, Box box) {
    Vec3 *corners = NEW_RAW(arena, Vec3, 8);
    const double x[2] = {box.mins.x, box.maxs.x}, y[2] = {box.mins.y, box.maxs.y};
    for (int i = 0; i < 4; i++) {
        corners[i] = vec3(x[i & 1], y[i >> 1], box.mins.z);
        corners[i + 4] = vec3(x[i & 1], y[i >> 1], box.maxs.z);
    }
    return (Cell){corners, box_edges, 8, COUNT_OF(box_edges), 6, true, box};
}

// Most cells are boxes and most planes axial, and then there is nothing to work out.
static void split_box(Arena *arena, const Cell *box, const Plane *plane, int axis, Cell parts[2]) {
    static const uint8_t low_corners[3][4] = {{0, 2, 4, 6}, {0, 1, 4, 5}, {0, 1, 2, 3}};
    const bool rises = plane->normal.v[axis] > 0;
    const double place = plane->dist * plane->normal.v[axis];
    Vec3 *low = NEW_RAW(arena, Vec3, 16), *high = low + 8;
    memcpy(low, box->corners, 8 * sizeof *low);
    memcpy(high, box->corners, 8 * sizeof *high);
    for (int i = 0; i < 4; i++) {
        const int corner = low_corners[axis][i];
        low[corner | 1 << axis].v[axis] = high[corner].v[axis] = place;
    }
    parts[0] = parts[1] = *box;
    parts[rises].corners = low;
    parts[!rises].corners = high;
    parts[rises].bounds.maxs.v[axis] = parts[!rises].bounds.mins.v[axis] = place;
}

// A corner of the cell that is being cut.
typedef struct {
    double height;
    int behind; // 1 or 0
    int number; // in its half
} SortedCorner;

typedef struct {
    Vec3 *corners;
    CellEdge *edges;
    int corner_count, edge_count;
} CellHalf;

// Gives each half its corners and its whole edges. Lists the others, each with its front end first,
// and returns how many those are. Sides are as good as random, so nothing here branches on them.
static int share_out(const Cell *cell, const SortedCorner *sorted, CellHalf halves[2],
                     CellEdge *crossings) {
    for (int i = 0; i < cell->corner_count; i++)
        halves[sorted[i].behind].corners[sorted[i].number] = cell->corners[i];
    int count = 0, front_count = 0, back_count = 0;
    for (int i = 0; i < cell->edge_count; i++) {
        const CellEdge *edge = &cell->edges[i];
        const SortedCorner *start = &sorted[edge->ends[0]], *end = &sorted[edge->ends[1]];
        const int is_cut = start->behind ^ end->behind;
        halves[0].edges[front_count] = halves[1].edges[back_count] =
            (CellEdge){{start->number, end->number}, {edge->sides[0], edge->sides[1]}};
        front_count += 1 - (start->behind | end->behind);
        back_count += start->behind & end->behind;
        crossings[count].ends[0] = 2 * i + start->behind;
        count += is_cut;
    }
    halves[0].edge_count = front_count;
    halves[1].edge_count = back_count;
    for (int i = 0; i < count; i++) {
        const CellEdge *edge = &cell->edges[crossings[i].ends[0] >> 1];
        const int turned = crossings[i].ends[0] & 1;
        crossings[i] = (CellEdge){{edge->ends[turned], edge->ends[turned ^ 1]},
                                  {edge->sides[turned], edge->sides[turned ^ 1]}};
    }
    return count;
}

// Each crossing becomes a corner of both halves, joined to the next one around the cut: the one
// that has on its left the side that this has on its right. The new side's edges come last.
static void close_halves(Arena *arena, const Cell *cell, const SortedCorner *sorted,
                         const CellEdge *crossings, int count, CellHalf halves[2]) {
    // For each side, a stack of the crossings that have it on their left. As a rule there is one.
    int *tops = NEW_RAW(arena, int, cell->side_count + count), *below = tops + cell->side_count;
    memset(tops, 0, (size_t)cell->side_count * sizeof *tops);
    for (int i = 0; i < count; i++) {
        below[i] = tops[crossings[i].sides[0]];
        tops[crossings[i].sides[0]] = i;
    }
    CellEdge *front = halves[0].edges + halves[0].edge_count;
    CellEdge *back = halves[1].edges + halves[1].edge_count;
    const int a = halves[0].corner_count, b = halves[1].corner_count, added = cell->side_count;
    for (int i = 0; i < count; i++) {
        const int *ends = crossings[i].ends, left = crossings[i].sides[0];
        const int right = crossings[i].sides[1], next = tops[right];
        tops[right] = below[next];
        front[i] = (CellEdge){{sorted[ends[0]].number, a + i}, {left, right}};
        back[i] = (CellEdge){{b + i, sorted[ends[1]].number}, {left, right}};
        front[count + i] = (CellEdge){{a + i, a + next}, {added, right}};
        back[count + i] = (CellEdge){{b + i, b + next}, {right, added}};
    }
}

static void split_any(Arena *arena, const Cell *cell, const Plane *plane, int axis, Cell parts[2]) {
    SortedCorner *sorted = NEW_RAW(arena, SortedCorner, cell->corner_count);
    int behind_count = 0;
    for (int i = 0; i < cell->corner_count; i++) {
        const double height = plane_distance(*plane, cell->corners[i]);
        const int behind = height <= ROUNDING, before_count = i - behind_count;
        sorted[i] =
            (SortedCorner){height, behind, before_count + behind * (behind_count - before_count)};
        behind_count += behind;
    }
    const int kept[2] = {cell->corner_count - behind_count, behind_count};
    const int most = 3 * min_int(kept[0], kept[1]); // crossings
    CellHalf halves[2];
    for (int k = 0; k < 2; k++)
        halves[k] = (CellHalf){NEW_RAW(arena, Vec3, kept[k] + most),
                               NEW_RAW(arena, CellEdge, 3 * (kept[k] + most) / 2), kept[k], 0};
    CellEdge *crossings = NEW_RAW(arena, CellEdge, most + 1);
    const int count = share_out(cell, sorted, halves, crossings);

    for (int i = 0; i < count; i++) {
        const int *ends = crossings[i].ends;
        const double above = sorted[ends[0]].height, below = sorted[ends[1]].height;
        Vec3 *front = &halves[0].corners[kept[0] + i], *back = &halves[1].corners[kept[1] + i];
        if (below > -ROUNDING) {
            *front = *back = cell->corners[ends[1]];
            continue;
        }
        *front = *back =
            vec3_lerp(cell->corners[ends[0]], cell->corners[ends[1]], above / (above - below));
        if (axis != OBLIQUE)
            front->v[axis] = back->v[axis] = plane->dist * plane->normal.v[axis];
    }
    close_halves(arena, cell, sorted, crossings, count, halves);
    for (int k = 0; k < 2; k++) {
        const Winding corners = {halves[k].corners, kept[k] + count};
        parts[k] = (Cell){corners.points,       halves[k].edges,
                          corners.count,        halves[k].edge_count + 2 * count,
                          cell->side_count + 1, .bounds = winding_bounds(corners)};
    }
}

void cell_split(Arena *arena, const Cell *cell, const Plane *plane, Cell parts[2]) {
    const int axis = normal_axis(plane->normal);
    if (cell->is_box && axis != OBLIQUE)
        split_box(arena, cell, plane, axis, parts);
    else
        split_any(arena, cell, plane, axis, parts);
}

static Winding section_of_box(Arena *arena, const Cell *front, const Plane *plane) {
    const int axis = normal_axis(plane->normal), rises = plane->normal.v[axis] > 0;
    const int u = 1 << (axis + 1 + rises) % 3, v = 1 << (axis + 2 - rises) % 3;
    const Vec3 *corners = front->corners + (rises ? 0 : 1 << axis);
    const Vec3 points[4] = {corners[0], corners[u], corners[u | v], corners[v]};
    return (Winding){COPY(arena, Vec3, points, 4), 4};
}

Winding cell_section(Arena *arena, const Cell *front, const Plane *plane) {
    if (front->is_box)
        return section_of_box(arena, front, plane);
    const CellEdge *const end = front->edges + front->edge_count, *ring = end;
    while (ring > front->edges && ring[-1].sides[0] == front->side_count - 1)
        ring--;
    const int count = (int)(end - ring), first = front->corner_count - count;
    Vec3 *points = NEW_RAW(arena, Vec3, count);
    bool *is_taken = NEW(arena, bool, count);
    int kept = 0;
    for (int start = 0; start < count; start++) // there is one loop, unless rounding dents the cell
        for (int i = start; !is_taken[i]; i = ring[i].ends[1] - first) {
            is_taken[i] = true;
            points[kept] = front->corners[first + i];
            kept += !points_within(points[kept], front->corners[ring[i].ends[1]], ROUNDING);
        }
    return (Winding){points, kept < 3 ? 0 : kept};
}

typedef struct {
    double square; // of its distance
    int corner;
} Furthest;

static Furthest further(Furthest best, double square, int corner) {
    return (Furthest){max_double(square, best.square),
                      best.corner + (square > best.square) * (corner - best.corner)};
}

// The first corner, the furthest from it, the furthest from their line, and that from their plane.
CellCore cell_core(const Cell *cell) {
    const Vec3 *corners = cell->corners, first = corners[0];
    Furthest end = {0}, side = {0}, top = {0};
    for (int i = 1; i < cell->corner_count; i++) {
        const Vec3 way = vec3_sub(corners[i], first);
        end = further(end, vec3_dot(way, way), i);
    }
    const Vec3 along = vec3_sub(corners[end.corner], first);
    for (int i = 1; i < cell->corner_count; i++) {
        const Vec3 across = vec3_cross(vec3_sub(corners[i], first), along);
        side = further(side, vec3_dot(across, across), i);
    }
    const Vec3 normal = vec3_cross(vec3_sub(corners[side.corner], first), along);
    for (int i = 1; i < cell->corner_count; i++) {
        const double height = vec3_dot(vec3_sub(corners[i], first), normal);
        top = further(top, height * height, i);
    }
    const Vec3 sum = vec3_add(vec3_add(first, corners[end.corner]),
                              vec3_add(corners[side.corner], corners[top.corner]));
    return (CellCore){vec3_scale(sum, 0.25), sqrt(end.square),
                      side.square > 0 ? sqrt(top.square / side.square) : 0};
}
