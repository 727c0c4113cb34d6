// The two ways of cutting a face into pieces: along its luxel axes, and on the world's grid.
#include "rad/scene.h"

// A face this many units longer than a whole number of cells gets no more of them.
#define OVERHANG 1.2

// A corner this near a line of the grid is on it, so that no cut leaves a sliver.
#define CUT_EPSILON 0.05

// Four to a luxel, on the largest lightmap that GoldSrc loads. A longer face gets larger cells.
enum { MAX_CELLS_A_SIDE = 64 };

ChopGrid grid_over(const LitFace *face, double chop) {
    const Vec3 normal = face->plane.normal;
    Vec3 axes[2];
    for (int i = 0; i < 2; i++)
        axes[i] = vec3_unit(vec3_step(face->axes[i], normal, -vec3_dot(face->axes[i], normal)));
    if (vec3_length(face->steps[0]) == 0)
        vec3_basis(normal, &axes[0], &axes[1]);

    ChopGrid grid = {0};
    for (int i = 0; i < 2; i++) {
        double low = 1e30, high = -1e30;
        for (int corner = 0; corner < face->winding.count; corner++) {
            const double along = vec3_dot(axes[i], face->winding.points[corner]);
            low = min_double(low, along);
            high = max_double(high, along);
        }
        const double cell = max_double(chop, (high - low) / MAX_CELLS_A_SIDE);
        grid.is_coarsened |= cell > chop;
        grid.size[i] = (int)clamp_double(ceil((high - low - OVERHANG) / cell), 1, MAX_CELLS_A_SIDE);
        grid.axes[i] = vec3_narrow(vec3_scale(axes[i], 1 / cell));
        grid.starts[i] = (float)(((low + high) / cell - grid.size[i]) / 2);
    }
    return grid;
}

// Where cell `line` starts, facing the later cells.
static Plane grid_line(const ChopGrid *grid, int axis, int line) {
    const Vec3 direction = vec3_widen(grid->axes[axis]);
    const double cell = 1 / vec3_length(direction);
    return (Plane){vec3_scale(direction, cell), ((double)grid->starts[axis] + line) * cell};
}

Winding grid_cell(Arena *arena, const ChopGrid *grid, Winding winding, int index) {
    const int cell[2] = {index % grid->size[0], index / grid->size[0]};
    for (int axis = 0; axis < 2; axis++) {
        if (winding.count && cell[axis] > 0)
            winding = winding_behind(arena, winding,
                                     plane_flipped(grid_line(grid, axis, cell[axis])), CUT_EPSILON);
        if (winding.count && cell[axis] + 1 < grid->size[axis])
            winding =
                winding_behind(arena, winding, grid_line(grid, axis, cell[axis] + 1), CUT_EPSILON);
    }
    return winding;
}

// Takes what lies before a line off the `rest` of a winding. After the last line, that is all.
static Winding cut_to_line(Arena *arena, const ChopGrid *grid, int axis, int line, Winding *rest) {
    const Winding whole = *rest;
    Winding before;
    if (line < grid->size[axis] && winding_split(arena, whole, grid_line(grid, axis, line),
                                                 CUT_EPSILON, rest, &before) != SIDE_ON)
        return before;
    *rest = (Winding){0};
    return whole;
}

GridPieces grid_cut(Arena *arena, const ChopGrid *grid, Winding winding) {
    GridPieces pieces = {0};
    for (int t = 0; winding.count; t++) {
        Winding row = cut_to_line(arena, grid, 1, t + 1, &winding);
        for (int s = 0; row.count; s++) {
            const GridPiece piece = {cut_to_line(arena, grid, 0, s + 1, &row),
                                     t * grid->size[0] + s};
            if (piece.winding.count)
                ARRAY_PUSH(arena, &pieces, piece);
        }
    }
    return pieces;
}

void cut_on_world_grid(Arena *arena, Winding winding, double grid, double least,
                       FacePieces *pieces) {
    const Box box = winding_bounds(winding);
    for (int axis = 0; axis < 3; axis++) {
        Plane plane = {.dist = grid * floor(box_centre(box).v[axis] / grid + 0.5)};
        plane.normal.v[axis] = 1;
        if (box.maxs.v[axis] - plane.dist < least || plane.dist - box.mins.v[axis] < least)
            continue;
        Winding front, back;
        winding_split(arena, winding, plane, 0, &front, &back);
        cut_on_world_grid(arena, front, grid, least, pieces);
        cut_on_world_grid(arena, back, grid, least, pieces);
        return;
    }
    const double area = winding_area(winding);
    if (area > 0)
        ARRAY_PUSH(arena, pieces, (FacePiece){winding_centroid(winding), area});
}
