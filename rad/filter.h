// What filter.c asks of its kernels.
#pragma once

#include "rad/samples.h"

// What keeps luxels from samples. Each set has a bit for each point of the grid, and a byte more.
typedef struct {
    const uint8_t *moved, *buried; // the first has the second's too
    const uint8_t *walls[2];       // between a point and the next along each axis; null for none
    const float *normals[3];       // null if all are alike; they run on as a layer's values do
} FilterObstacles;

// Fills the filter's weights, and adds the points that some luxel takes to the set `used`.
SIMD_DECLARE(void, weigh_windows,
             (Arena * scratch, const FilterObstacles *obstacles, const Filter *filter,
              float *weights, uint8_t *used));

// Applies those weights.
SIMD_DECLARE(void, sum_windows, (const Filter *filter, const Layer *sampled, const Layer *luxels));

// Applies the kernel down the grid, and then across. `row` has room for a row of the grid.
SIMD_DECLARE(void, sum_by_axes,
             (const Filter *filter, const Layer *sampled, const Layer *row, const Layer *luxels));

// The windows of a row of luxels are weighed in blocks, one for every eight columns of the grid.
static inline int blocks_in_row(const Filter *filter) {
    const SampleGrid *grid = filter->grid;
    return pieces_of(grid->size[0] - filter->width + 1, 8);
}

// Where a block's weights start. It has eight for each place in a window, row by row.
static inline size_t block_start(const Filter *filter, int row, int block) {
    return (size_t)(row * blocks_in_row(filter) + block) *
           (size_t)(8 * filter->width * filter->width);
}
