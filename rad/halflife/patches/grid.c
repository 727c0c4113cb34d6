#include "rad/halflife/patches/grid.h"

// A face this many units longer than a whole number of cells gets no more of them.
#define OVERHANG 1.2

// A corner this near a line of the grid is on it, so that no cut leaves a sliver.
#define CUT_EPSILON 0.05

// Four to a luxel, on the largest lightmap that GoldSrc loads. A longer face gets larger cells.
enum { MAX_CELLS_A_SIDE = 64 };

Grid grid_over(const Surface *surface, double chop) {
    const Vec3 normal = surface->plane.normal;
    Vec3 axes[2];
    for (int i = 0; i < 2; i++)
        axes[i] =
            vec3_unit(vec3_step(surface->axes[i], normal, -vec3_dot(surface->axes[i], normal)));
    if (vec3_length(surface->steps[0]) == 0)
        vec3_basis(normal, &axes[0], &axes[1]);

    Grid grid;
    for (int i = 0; i < 2; i++) {
        double low = 1e30, high = -1e30;
        for (int corner = 0; corner < surface->winding.count; corner++) {
            const double along = vec3_dot(axes[i], surface->winding.points[corner]);
            low = min_double(low, along);
            high = max_double(high, along);
        }
        const double cell = max_double(chop, (high - low) / MAX_CELLS_A_SIDE);
        grid.size[i] = (int)clamp_double(ceil((high - low - OVERHANG) / cell), 1, MAX_CELLS_A_SIDE);
        grid.axes[i] = vec3_narrow(vec3_scale(axes[i], 1 / cell));
        grid.starts[i] = (float)(((low + high) / cell - grid.size[i]) / 2);
    }
    return grid;
}

// Where cell `line` starts, facing the later cells.
static Plane grid_line(const Grid *grid, int axis, int line) {
    const Vec3 direction = vec3_widen(grid->axes[axis]);
    const double cell = 1 / vec3_length(direction);
    return (Plane){vec3_scale(direction, cell), ((double)grid->starts[axis] + line) * cell};
}

Winding grid_cell(Arena *arena, const Grid *grid, Winding winding, int index) {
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
