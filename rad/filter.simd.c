// The filter's weights and sums, for the windows that start at eight columns of the grid at once.
#include "rad/filter.h"
#include "rad/lanes.h"

#include <stdlib.h>
#include <string.h>

// With less weight than this, a window has no samples.
#define LEAST_WEIGHT 1e-5f

// Eight windows. A set of them has a bit for each.
typedef struct {
    const FilterObstacles *obstacles;
    const float *kernel; // from -side to side
    int side;            // how many samples they reach each way
    int stride;          // from a row of the grid to the next
    int centre;          // of the first
    uint8_t *reached;    // a set for each place in a window
    float *weights;      // eight for each
    uint8_t *used;
} Windows;

static ALWAYS_INLINE unsigned eight_bits(const uint8_t *set, int first) {
    const uint8_t *bytes = set + (first >> 3);
    return (unsigned)(bytes[0] | bytes[1] << 8) >> (first & 7) & 0xff;
}

static ALWAYS_INLINE void add_eight_bits(uint8_t *set, int first, unsigned bits) {
    set[first >> 3] |= (uint8_t)(bits << (first & 7));
    set[(first >> 3) + 1] |= (uint8_t)(bits << (first & 7) >> 8);
}

// Where the filter spreads from a sample that it has reached to the next one outwards.
static ALWAYS_INLINE unsigned spreads(const FilterObstacles *obstacles, int from, int to, int axis,
                                      bool is_inner) {
    const uint8_t *walls = obstacles->walls[axis];
    return ~((walls ? eight_bits(walls, min_int(from, to)) : 0) |
             (is_inner ? 0 : eight_bits(obstacles->moved, from)));
}

// Marks the samples that can be walked to from the centre, always outwards, without leaving the
// face or passing a wall. The centre's own ring counts even if the centre had to move.
static void flood(const Windows *windows) {
    const int side = windows->side, span = 2 * side + 1;
    uint8_t *reached = windows->reached + side * span + side;
    reached[0] = 0xff;
    // Each axis runs 0, 1 ... side, then -1 ... -side, so that the step back is always known.
    for (int row = 0; row < span; row++) {
        const int t = row <= side ? row : side - row, back_t = t > 0 ? -1 : 1;
        for (int column = row == 0; column < span; column++) {
            const int s = column <= side ? column : side - column, back_s = s > 0 ? -1 : 1;
            const int at = t * span + s, sample = windows->centre + t * windows->stride + s;
            const bool is_inner = abs(s) <= 1 && abs(t) <= 1;
            unsigned set = 0;
            if (s)
                set |= reached[at + back_s] &
                       spreads(windows->obstacles, sample + back_s, sample, 0, is_inner);
            if (t)
                set |= reached[at + back_t * span] & spreads(windows->obstacles,
                                                             sample + back_t * windows->stride,
                                                             sample, 1, is_inner);
            reached[at] = (uint8_t)set;
        }
    }
}

static ALWAYS_INLINE V8 normals_at(const FilterObstacles *obstacles, int first) {
    const float *const *normals = obstacles->normals;
    return v8_load(normals[0] + first, normals[1] + first, normals[2] + first);
}

// Weighs a set of the windows, without the samples that are `barred`, and in those that are
// `bounded` without the ones not reached. The others keep their weights if `is_retry`. Returns
// those that have no samples.
static ALWAYS_INLINE unsigned weigh(Windows windows, unsigned set, const uint8_t *barred,
                                    unsigned bounded, bool is_retry) {
    const FilterObstacles *obstacles = windows.obstacles;
    const int side = windows.side, area = (2 * side + 1) * (2 * side + 1);
    const M8 mask = m8_of_bits(set);
    F8 sum = f8(0);
    for (int t = -side, at = 0; t <= side; t++)
        for (int s = -side; s <= side; s++, at++) {
            const int sample = windows.centre + t * windows.stride + s;
            const unsigned taken =
                set & ~eight_bits(barred, sample) & (windows.reached[at] | ~bounded);
            F8 weights = f8(windows.kernel[s] * windows.kernel[t]);
            if (obstacles->normals[0]) {
                const F8 cosines = f8_max(
                    v8_dot(normals_at(obstacles, windows.centre), normals_at(obstacles, sample)),
                    f8(0));
                weights = f8_mul(weights, f8_mul(cosines, cosines));
            }
            weights = f8_keep(m8_of_bits(taken), weights);
            sum = f8_add(sum, weights);
            f8_store(windows.weights + 8 * at,
                     is_retry ? f8_select(mask, weights, f8_load(windows.weights + 8 * at))
                              : weights);
            add_eight_bits(windows.used, sample, taken);
        }
    const M8 has_any = f8_ge(sum, f8(LEAST_WEIGHT));
    const F8 scales = f8_select(mask, f8_keep(has_any, f8_div(f8(1), sum)), f8(1));
    for (int at = 0; at < area; at++)
        f8_store(windows.weights + 8 * at, f8_mul(f8_load(windows.weights + 8 * at), scales));
    return set & ~m8_bits(has_any);
}

// Of eight columns from `first` on, those at which a luxel's window starts.
static ALWAYS_INLINE unsigned luxel_columns(const SampleGrid *grid, int first) {
    const int density = grid->density,
              end = min_int(grid->face->extent.size[0] * density - first, 8);
    if (density == 1)
        return first_lanes(end);
    unsigned set = 0;
    for (int i = pieces_of(first, density) * density - first; i < end; i += density)
        set |= 1u << i;
    return set;
}

void SIMD_NAME(weigh_windows)(Arena *scratch, const FilterObstacles *obstacles,
                              const Filter *filter, float *weights, uint8_t *used) {
    const SampleGrid *grid = filter->grid;
    const int side = filter->width / 2;
    const bool has_walls = obstacles->walls[0] != NULL, needs_flood = has_walls || side > 1;
    Windows windows = {obstacles,
                       filter->kernel + side,
                       side,
                       grid->size[0],
                       .reached = NEW(scratch, uint8_t, filter->width * filter->width),
                       .used = used};
    for (int row = 0; row < grid->face->extent.size[1]; row++)
        for (int block = 0; block < blocks_in_row(filter); block++) {
            windows.centre = filter_centre(filter, 0, row) + 8 * block;
            windows.weights = weights + block_start(filter, row, block);
            if (needs_flood)
                flood(&windows);
            const unsigned empty = weigh(windows, luxel_columns(grid, 8 * block), obstacles->moved,
                                         needs_flood ? 0xff : 0, false);
            // A face may be so narrow that it slips between the samples.
            if (empty)
                weigh(windows, empty, obstacles->buried,
                      has_walls ? ~eight_bits(obstacles->buried, windows.centre) : 0, true);
        }
}

void SIMD_NAME(sum_windows)(const Filter *filter, const Layer *sampled, const Layer *luxels) {
    const SampleGrid *grid = filter->grid;
    const int width = filter->width, stride = grid->size[0];
    const float *weights = filter->weights;
    for (int row = 0, luxel = 0; row < grid->face->extent.size[1]; row++)
        for (int block = 0; block < blocks_in_row(filter); block++) {
            V8 sum = v8(0, 0, 0);
            for (int t = 0, first = row * grid->density * stride + 8 * block; t < width;
                 t++, first += stride)
                for (int s = 0; s < width; s++, weights += 8) {
                    const F8 shares = f8_load(weights);
                    const V8 light = v8_scale(colours_at(sampled, first + s), shares);
                    sum = v8_add(sum, v8_keep(f8_gt(shares, f8(0)), light));
                }
            float red[8], green[8], blue[8];
            v8_store(red, green, blue, sum);
            for (unsigned left = luxel_columns(grid, 8 * block); left; left &= left - 1) {
                const int i = lowest_bit(left);
                layer_set(*luxels, luxel++, vec3f(red[i], green[i], blue[i]));
            }
        }
}

void SIMD_NAME(sum_by_axes)(const Filter *filter, const Layer *sampled, const Layer *row,
                            const Layer *luxels) {
    const SampleGrid *grid = filter->grid;
    const int width = filter->width, stride = grid->size[0], *size = grid->face->extent.size;
    for (int t = 0, luxel = 0; t < size[1]; t++) {
        for (int column = 0; column < stride; column += 8) {
            V8 sum = v8(0, 0, 0);
            for (int j = 0, first = t * grid->density * stride + column; j < width;
                 j++, first += stride)
                sum = v8_add(sum, v8_scale(colours_at(sampled, first), f8(filter->kernel[j])));
            set_colours(row, column, sum);
        }
        for (int s = 0; s < size[0]; s++) {
            Vec3f sum = grey(0);
            for (int j = 0; j < width; j++)
                sum = vec3f_step(sum, layer_at(*row, s * grid->density + j), filter->kernel[j]);
            layer_set(*luxels, luxel++, sum);
        }
    }
}
