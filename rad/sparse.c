// Supersampling for less. A luxel's samples are averaged in the end, so many small terms, such as
// the suns of a dome or the rays of dirt, need not each be found at all of them. The terms take
// turns: each is found at one sample of every luxel, and the whole luxel gets their sum. Together
// they still cover the luxel, so their shadows stay smooth.
#include "rad/samples.h"

// Also notes, for each sample that it takes, the slot of its luxel. The `cells` are the luxels,
// with those that the border of the grid cuts short; the first begins at `start`, before the grid.
static Samples *take_turn(const Scene *scene, const Samples *all, Tiling cells, int start, int turn,
                          int *cell_slots) {
    const SampleGrid *grid = all->grid;
    const int density = grid->density, across = start + turn % density,
              down = start + turn / density;
    Samples *samples = samples_begin(all->arena, all->material, cells.count);
    samples->model = all->model;
    for (int tile = 0; tile < cells.count; tile++) {
        const TileSpan span = tiling_span(cells, tile);
        int places[TILE_POINTS], count = 0;
        for (int t = span.top; t < span.bottom; t++) {
            const int row = clamp_int(t * density + down, 0, grid->size[1] - 1) * grid->size[0];
            for (int s = span.left; s < span.right; s++)
                places[count++] = row + clamp_int(s * density + across, 0, grid->size[0] - 1);
        }
        const int first = samples_add_tile(samples, grid, places, count);
        for (int i = 0; i < count; i++)
            cell_slots[grid->slots[places[i]]] = first + i;
    }
    samples_close_known(scene, samples, all->is_flat);
    return samples;
}

void sparse_prepare(const Scene *scene, Samples *samples) {
    const SampleGrid *grid = samples->grid;
    if (grid->density == 1 || scene->rules->filter.stops_at_walls || scene->options.every_ray)
        return;
    Arena *arena = samples->arena;
    const int margin = pieces_of(grid->margin, grid->density), *luxels = grid->face->extent.size;
    const Tiling cells = tiling_of(luxels[0] + 2 * margin, luxels[1] + 2 * margin);
    const int count = grid->density * grid->density;
    SparseSamples sparse = {NEW_RAW(arena, Samples *, count), count,
                            NEW(arena, int, samples_size(samples))};
    for (int turn = 0; turn < count; turn++)
        sparse.turns[turn] = take_turn(scene, samples, cells, grid->margin - margin * grid->density,
                                       turn, sparse.cell_slots);
    samples->sparse = sparse;
}

void sparse_spread(const Samples *samples, const float *values, float *results) {
    const int *cell_slots = samples->sparse.cell_slots;
    for (int t = 0; t < samples->tile_count; t++)
        for (int slot = t * TILE_POINTS, end = slot + samples->tiles[t].count; slot < end; slot++)
            results[slot] += values[cell_slots[slot]];
}
