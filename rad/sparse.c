// Supersampling for less. A luxel's samples are averaged in the end, so many small terms, such as
// the suns of a dome or the rays of dirt, need not each be found at all of them. The terms take
// turns: each is found at one sample of every luxel, and the whole luxel gets their sum. Together
// they still cover the luxel, so their shadows stay smooth.
#include "rad/samples.h"

// The samples of one luxel, which may be cut short at the border of the grid.
typedef struct {
    int s, t; // of the first; before the grid's start if it is cut short there
    int slot; // in each turn
} SparseCell;

typedef ARRAY(SparseCell) SparseCells;

// Lists the cells tile by tile.
static SparseCells lay_out_cells(Arena *arena, const SampleGrid *grid) {
    const int density = grid->density, margin = pieces_of(grid->margin, density);
    const int start = grid->margin - margin * density;
    const int *luxels = grid->face->extent.size;
    const Tiling tiling = tiling_of(luxels[0] + 2 * margin, luxels[1] + 2 * margin);
    SparseCells cells = {NEW_RAW(arena, SparseCell, tiling.width * tiling.height)};
    for (int tile = 0; tile < tiling.count; tile++) {
        const TileSpan span = tiling_span(tiling, tile);
        for (int t = span.top, slot = tile * TILE_POINTS; t < span.bottom; t++)
            for (int s = span.left; s < span.right; s++, slot++)
                cells.at[cells.count++] =
                    (SparseCell){start + s * density, start + t * density, slot};
    }
    return cells;
}

// Also notes, for each sample that it takes, the slot of its cell.
static Samples *take_turn(const Scene *scene, const Samples *all, SparseCells cells, int turn,
                          int *cell_slots) {
    const SampleGrid *grid = all->grid;
    const int tiles = cells.at[cells.count - 1].slot / TILE_POINTS + 1;
    const int across = turn % grid->density, down = turn / grid->density;
    Samples *samples = samples_begin(all->arena, all->material, tiles);
    samples->model = all->model;
    for (int i = 0; i < cells.count; i++) {
        const SparseCell cell = cells.at[i];
        const int place = clamp_int(cell.t + down, 0, grid->size[1] - 1) * grid->size[0] +
                          clamp_int(cell.s + across, 0, grid->size[0] - 1);
        if (cell.slot % TILE_POINTS == 0)
            samples_end_tile(samples);
        samples_add(samples, grid->at[place].point, grid->at[place].normal, grid->at[place].face);
        cell_slots[grid->slots[place]] = cell.slot;
    }
    samples_close_known(scene, samples, all->is_flat);
    return samples;
}

void sparse_prepare(const Scene *scene, Samples *samples) {
    const SampleGrid *grid = samples->grid;
    if (grid->density == 1 || scene->rules->filter.stops_at_walls || scene->options.every_ray)
        return;
    Arena *arena = samples->arena;
    const SparseCells cells = lay_out_cells(arena, grid);
    const int count = grid->density * grid->density;
    SparseSamples sparse = {NEW_RAW(arena, Samples *, count), count,
                            NEW(arena, int, samples_size(samples))};
    for (int turn = 0; turn < count; turn++)
        sparse.turns[turn] = take_turn(scene, samples, cells, turn, sparse.cell_slots);
    samples->sparse = sparse;
}

void sparse_spread(const Samples *samples, const float *values, float *results) {
    const int *cell_slots = samples->sparse.cell_slots;
    for (int t = 0; t < samples->tile_count; t++)
        for (int slot = t * TILE_POINTS, end = slot + samples->tiles[t].count; slot < end; slot++)
            results[slot] += values[cell_slots[slot]];
}
