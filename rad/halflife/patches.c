#include "rad/halflife/patches.h"

#include <string.h>

// A stated limit: a hundred times what a large map has at the default -chop.
enum { MAX_PATCHES = 1 << 22 };

// In cells. Any less and the cells show; any more only blurs.
#define BLEND_REACH 1.25f
#define FAST_BLEND_REACH 1.0f // a draft has its shadows on the patches, and blurs them enough

// The widest batch, in reaches: a little more than a tile of whole patches on a plane.
#define BATCH_REACHES 7.0

typedef struct {
    const Level *level;
    Patches patches;
} Cutting;

static void lay_grid(void *context, int index, Worker *worker) {
    (void)worker;
    Cutting *cutting = context;
    const Level *level = cutting->level;
    const Surface *surface = &level->scene->surfaces.at[index];
    if (surface->has_lightmap)
        cutting->patches.grids[index].grid =
            grid_over(surface, chop_of(level, index, level->settings.chop));
}

static bool make_patch(const Level *level, int index, Winding winding, Patch *patch) {
    const Surface *surface = &level->scene->surfaces.at[index];
    const double area = winding.count ? winding_area(winding) : 0;
    if (area <= 0)
        return false;
    const Vec3 centre = winding_centroid(winding);
    Vec3 origin = centre;
    if (!sampler_lift(level->sampler, index, &origin))
        return false;
    *patch = (Patch){vec3_narrow(origin),
                     vec3_narrow(surface->plane.normal),
                     (float)area,
                     .surface = index,
                     .leaf = bsp_leaf_at(&level->scene->bsp, 0, origin),
                     .luxels = {{1e30f, -1e30f}, {1e30f, -1e30f}}};
    for (int i = 0; i < winding.count; i++) {
        patch->radius = max_float(patch->radius, (float)vec3_distance(winding.points[i], origin));
        for (int axis = 0; axis < 2; axis++) {
            const float luxel = (float)surface_coordinate(surface, axis, winding.points[i]);
            patch->luxels[axis][0] = min_float(patch->luxels[axis][0], luxel);
            patch->luxels[axis][1] = max_float(patch->luxels[axis][1], luxel);
        }
    }
    return true;
}

// Gives each cell without a patch that of a cell beside it, until all have one.
static void fill_cells(int *cells, const int size[2]) {
    const int count = size[0] * size[1];
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < count; i++) {
            const int s = i % size[0];
            const int beside[] = {s > 0 ? i - 1 : i, s + 1 < size[0] ? i + 1 : i,
                                  i >= size[0] ? i - size[0] : i,
                                  i + size[0] < count ? i + size[0] : i};
            for (int side = 0; side < COUNT_OF(beside) && cells[i] < 0; side++) {
                cells[i] = cells[beside[side]];
                changed |= cells[i] >= 0;
            }
        }
    }
}

static void cut_surface(void *context, int index, Worker *worker) {
    Cutting *cutting = context;
    const Level *level = cutting->level;
    PatchGrid *grid = &cutting->patches.grids[index];
    const int *size = grid->grid.size;
    if (!size[0])
        return;
    int *cells = NEW_RAW(&worker->arena, int, size[0] * size[1]);
    const float reach =
        (level->settings.fast ? FAST_BLEND_REACH : BLEND_REACH) /
        min_float(vec3f_length(grid->grid.axes[0]), vec3f_length(grid->grid.axes[1]));
    for (int cell = 0; cell < size[0] * size[1]; cell++) {
        const Winding winding =
            grid_cell(&worker->scratch, &grid->grid, &level->scene->surfaces.at[index],
                      cell % size[0], cell / size[0]);
        Patch *patch = &cutting->patches.at[grid->first + grid->count];
        cells[cell] = -1;
        if (make_patch(level, index, winding, patch)) {
            patch->cell = cell;
            patch->reach = reach;
            cells[cell] = grid->count++;
        }
    }
    fill_cells(cells, size);
    grid->cells = cells;
}

// Leaves are numbered in the order of the tree, so patches in that order mostly lie together.
static void make_batches(const Level *level, Patches *patches) {
    Arena *arena = level->run->arena, scratch = {0};
    const int leaves = level->scene->bsp.leaves.count;
    int *firsts = NEW(&scratch, int, leaves + 1);
    for (int i = 0; i < patches->count; i++)
        firsts[patches->at[i].leaf + 1]++;
    for (int leaf = 0; leaf < leaves; leaf++)
        firsts[leaf + 1] += firsts[leaf];
    patches->order = NEW_RAW(arena, int, patches->count);
    for (int i = 0; i < patches->count; i++)
        patches->order[firsts[patches->at[i].leaf]++] = i;
    arena_free(&scratch);

    Box box = box_empty();
    for (int i = 0, size = 0; i < patches->count; i++, size++) {
        const Patch *patch = &patches->at[patches->order[i]];
        box = box_with_point(box, vec3_widen(patch->origin));
        if (!i || size == TILE_POINTS ||
            vec3_greatest(box_size(box)) > BATCH_REACHES * patch->reach) {
            ARRAY_PUSH(arena, &patches->batches, i);
            box = box_with_point(box_empty(), vec3_widen(patch->origin));
            size = 0;
        }
    }
    ARRAY_PUSH(arena, &patches->batches, patches->count);
}

Patches patches_cut(const Level *level) {
    Run *run = level->run;
    const int surfaces = level->scene->surfaces.count;
    Cutting cutting = {level, {.grids = NEW(run->arena, PatchGrid, surfaces)}};
    Patches *patches = &cutting.patches;
    parallel_for(run->worker, surfaces, lay_grid, &cutting);

    int cells = 0;
    for (int i = 0; i < surfaces; i++) {
        patches->grids[i].first = cells;
        cells += patches->grids[i].grid.size[0] * patches->grids[i].grid.size[1];
        if (cells > MAX_PATCHES)
            log_fatal(run->log, place_in(level->scene->path, 0),
                      "the map has more than %d patches; raise -chop", MAX_PATCHES);
    }
    patches->at = NEW_RAW(run->arena, Patch, cells);
    parallel_for(run->worker, surfaces, cut_surface, &cutting);

    for (int i = 0; i < surfaces; i++) {
        PatchGrid *grid = &patches->grids[i];
        memmove(patches->at + patches->count, patches->at + grid->first,
                (size_t)grid->count * sizeof(Patch));
        grid->first = patches->count;
        patches->count += grid->count;
    }
    make_batches(level, patches);
    return *patches;
}

Winding patch_winding(Arena *arena, const Level *level, const Patches *patches, int index) {
    const Patch *patch = &patches->at[index];
    const Grid *grid = &patches->grids[patch->surface].grid;
    return grid_cell(arena, grid, &level->scene->surfaces.at[patch->surface],
                     patch->cell % grid->size[0], patch->cell / grid->size[0]);
}
