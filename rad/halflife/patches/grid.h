// A surface cut into cells along its texture's axes.
#pragma once

#include "rad/scene.h"

// Point p is in cell floor(axes[i] . p - starts[i]), clamped to the size.
typedef struct {
    Vec3f axes[2];
    float starts[2];
    int size[2];
} Grid;

// Centred on the surface, so that the cells at opposite sides are alike.
Grid grid_over(const Surface *surface, double chop);

static inline int grid_cell_count(const Grid *grid) {
    return grid->size[0] * grid->size[1];
}

// The part of a winding in one cell, counted row by row; often none.
Winding grid_cell(Arena *arena, const Grid *grid, Winding winding, int index);

static inline float grid_coordinate(const Grid *grid, int axis, Vec3f point) {
    return vec3f_dot(grid->axes[axis], point) - grid->starts[axis];
}

static inline int grid_clamp(const Grid *grid, int axis, float coordinate) {
    return (int)clamp_float(coordinate, 0, (float)(grid->size[axis] - 1));
}

// The cell of a point, counted row by row.
static inline int grid_index(const Grid *grid, Vec3f point) {
    return grid_clamp(grid, 1, grid_coordinate(grid, 1, point)) * grid->size[0] +
           grid_clamp(grid, 0, grid_coordinate(grid, 0, point));
}
