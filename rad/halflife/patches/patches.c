#include "rad/halflife/patches/patches.h"

// A stated limit: a hundred times what a large map has at the default -chop.
enum { MAX_PATCHES = 1 << 22 };

// In cells. Any less and the cells show; any more only blurs.
#define BLEND_REACH 1.25f
#define FAST_BLEND_REACH 1.0f // a draft has its shadows on the patches, and blurs them enough

// The widest batch, in reaches: a little more than a tile of whole patches on a plane.
#define BATCH_REACHES 7.0

// A small patch reaches less far, down to this share, so that small faces keep their detail.
#define LEAST_REACH 0.5f

typedef ARRAY(Patch) PatchList;

typedef struct {
    const Level *level;
    Patches patches;
    const Patch **made; // for each surface, in the arena of the worker that cut it
    Arena *arenas;      // one for each worker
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

static void add_to_patch(const Surface *surface, Winding winding, Patch *patch) {
    for (int i = 0; i < winding.count; i++) {
        const Vec3 point = winding.points[i];
        patch->radius = max_float(patch->radius, vec3f_distance(vec3_narrow(point), patch->origin));
        for (int axis = 0; axis < 2; axis++) {
            const float luxel = (float)surface_coordinate(surface, axis, point);
            patch->luxels[axis][0] = min_float(patch->luxels[axis][0], luxel);
            patch->luxels[axis][1] = max_float(patch->luxels[axis][1], luxel);
        }
    }
    patch->area += (float)winding_area(winding);
}

// `blank` has what all the patches of the cell share.
static Patch patch_from(const Level *level, Patch blank, Vec3 origin) {
    blank.origin = vec3_narrow(origin);
    blank.leaf = bsp_leaf_at(&level->scene->bsp, 0, origin);
    return blank;
}

static Patch patch_of_group(const Level *level, Patch blank, const Fragments *fragments,
                            int group) {
    Winding largest = {0};
    for (const Fragment *part = fragments->at; part < fragments->at + fragments->count; part++)
        if (part->group == group &&
            (!largest.count || winding_area(part->winding) > winding_area(largest)))
            largest = part->winding;
    Patch patch = patch_from(level, blank, winding_centroid(largest));
    for (const Fragment *part = fragments->at; part < fragments->at + fragments->count; part++)
        if (part->group == group)
            add_to_patch(&level->scene->surfaces.at[blank.surface], part->winding, &patch);
    return patch;
}

static Cell cut_cell(const Level *level, Worker *worker, const Grid *grid, Patch blank,
                     PatchList *list) {
    const Surface *surface = &level->scene->surfaces.at[blank.surface];
    const Cell none = {-1}, whole = {list->count};
    const Winding winding = grid_cell(&worker->scratch, grid, surface->winding, blank.cell);
    if (!winding.count || winding_area(winding) <= 0)
        return none;
    Fragments fragments = {.groups = 1};
    if (!sampler_is_clear(level->sampler, blank.surface))
        fragments =
            fragments_of_cell(&worker->scratch, level->sampler, blank.surface, grid, blank.cell);
    if (!fragments.groups)
        return none;
    if (fragments.groups > 1) {
        for (int group = 0; group < fragments.groups; group++)
            ARRAY_PUSH(&worker->scratch, list, patch_of_group(level, blank, &fragments, group));
        fragments = fragments_copy(&worker->arena, fragments);
        return (Cell){whole.patch, COPY(&worker->arena, Fragments, &fragments, 1)};
    }
    const Vec3 centre = winding_centroid(winding);
    if (!sampler_is_open(level->sampler, blank.surface, centre) && fragments.count) {
        ARRAY_PUSH(&worker->scratch, list, patch_of_group(level, blank, &fragments, 0));
        return whole;
    }
    Patch patch = patch_from(level, blank, vec3_step(centre, surface->plane.normal, SAMPLE_LIFT));
    add_to_patch(surface, winding, &patch);
    ARRAY_PUSH(&worker->scratch, list, patch);
    return whole;
}

// Gives each cell without a patch that of a cell beside it, until all have one.
static void fill_cells(Cell *cells, const int size[2]) {
    const int count = size[0] * size[1];
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < count; i++) {
            const int s = i % size[0];
            const int beside[] = {s > 0 ? i - 1 : i, s + 1 < size[0] ? i + 1 : i,
                                  i >= size[0] ? i - size[0] : i,
                                  i + size[0] < count ? i + size[0] : i};
            for (int side = 0; side < COUNT_OF(beside) && cells[i].patch < 0; side++) {
                cells[i] = cells[beside[side]];
                changed |= cells[i].patch >= 0;
            }
        }
    }
}

static void cut_surface(void *context, int index, Worker *worker) {
    Cutting *cutting = context;
    const Level *level = cutting->level;
    PatchGrid *patches = &cutting->patches.grids[index];
    const Grid *grid = &patches->grid;
    if (!grid_cell_count(grid))
        return;
    const float cell_size = 1 / min_float(vec3f_length(grid->axes[0]), vec3f_length(grid->axes[1]));
    Patch blank = {.normal = vec3_narrow(level->scene->surfaces.at[index].plane.normal),
                   .whole_reach =
                       cell_size * (level->settings.fast ? FAST_BLEND_REACH : BLEND_REACH),
                   .surface = index,
                   .luxels = {{1e30f, -1e30f}, {1e30f, -1e30f}}};
    Cell *cells = NEW_RAW(&worker->arena, Cell, grid_cell_count(grid));
    PatchList list = {0};
    for (; blank.cell < grid_cell_count(grid); blank.cell++)
        cells[blank.cell] = cut_cell(level, worker, grid, blank, &list);
    for (Patch *patch = list.at; patch < list.at + list.count; patch++)
        patch->reach =
            patch->whole_reach * clamp_float(sqrtf(2) * patch->radius / cell_size, LEAST_REACH, 1);
    fill_cells(cells, grid->size);
    patches->cells = cells;
    patches->count = list.count;
    cutting->made[index] = COPY(&cutting->arenas[worker->index], Patch, list.at, list.count);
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
            vec3_greatest(box_size(box)) > BATCH_REACHES * patch->whole_reach) {
            ARRAY_PUSH(arena, &patches->batches, i);
            box = box_with_point(box_empty(), vec3_widen(patch->origin));
            size = 0;
        }
    }
    ARRAY_PUSH(arena, &patches->batches, patches->count);
}

static void check_size(const Level *level, const Patches *patches) {
    for (int i = 0, cells = 0; i < level->scene->surfaces.count; i++) {
        cells += grid_cell_count(&patches->grids[i].grid);
        if (cells > MAX_PATCHES)
            log_fatal(level->run->log, place_in(level->scene->path, 0),
                      "the map has more than %d patches; raise -chop", MAX_PATCHES);
    }
}

Patches patches_cut(const Level *level) {
    Run *run = level->run;
    const int surfaces = level->scene->surfaces.count, workers = pool_size(run->worker);
    Cutting cutting = {level,
                       {.grids = NEW(run->arena, PatchGrid, surfaces)},
                       NEW(run->arena, const Patch *, surfaces),
                       NEW(run->arena, Arena, workers)};
    Patches *patches = &cutting.patches;
    parallel_for(run->worker, surfaces, lay_grid, &cutting);
    check_size(level, patches);
    parallel_for(run->worker, surfaces, cut_surface, &cutting);

    for (int i = 0; i < surfaces; i++) {
        patches->grids[i].first = patches->count;
        patches->count += patches->grids[i].count;
    }
    patches->at = NEW_RAW(run->arena, Patch, patches->count);
    for (int i = 0; i < surfaces; i++)
        for (int k = 0; k < patches->grids[i].count; k++)
            patches->at[patches->grids[i].first + k] = cutting.made[i][k];
    for (int i = 0; i < workers; i++)
        arena_free(&cutting.arenas[i]);
    make_batches(level, patches);
    return *patches;
}

Windings patch_outline(Arena *arena, const Level *level, const Patches *patches, int index) {
    const Patch *patch = &patches->at[index];
    const Surface *surface = &level->scene->surfaces.at[patch->surface];
    const PatchGrid *grid = &patches->grids[patch->surface];
    const Cell *cell = &grid->cells[patch->cell];
    const Vec3 drop = vec3_scale(surface->plane.normal, -SAMPLE_LIFT);
    Windings outline = {0};
    if (!cell->fragments)
        ARRAY_PUSH(arena, &outline, grid_cell(arena, &grid->grid, surface->winding, patch->cell));
    for (int i = 0; cell->fragments && i < cell->fragments->count; i++) {
        const Fragment *part = &cell->fragments->at[i];
        if (grid->first + cell->patch + part->group == index)
            ARRAY_PUSH(arena, &outline, winding_moved(arena, part->winding, drop));
    }
    return outline;
}
