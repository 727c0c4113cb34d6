// Patches: the cells that take slowly varying light, and reflect all light.
#pragma once

#include "rad/halflife/level/level.h"
#include "rad/halflife/patches/fragments.h"
#include "rad/halflife/patches/glow.h"

typedef struct {
    Vec3f origin; // lifted, and in the open
    Vec3f normal;
    float area, radius;
    float reach;       // of its share in the light of luxels; see blend.h
    float whole_reach; // the same for a whole cell
    int surface, cell, leaf;
    float luxels[2][2]; // its least and greatest luxel coordinate on each axis
} Patch;

// A cell that is empty or buried is given the patch of one nearby.
typedef struct {
    int patch;                  // counted from the surface's first
    const Fragments *fragments; // if not null, it has a patch for each group, from `patch` on
} Cell;

// The patches of one surface.
typedef struct {
    Grid grid;
    int first, count;
    const Cell *cells;
} PatchGrid;

typedef struct {
    Patch *at;
    int count;
    PatchGrid *grids; // for each surface

    // Batch b is order[batches.at[b]] up to order[batches.at[b + 1]]: at most a tile of patches
    // that lie close together, whatever their surface.
    int *order;
    Ints batches;
} Patches;

typedef struct {
    const int *at;
    int count;
} Batch;

static inline int batch_count(const Patches *patches) {
    return patches->batches.count - 1;
}

static inline Batch batch_of(const Patches *patches, int batch) {
    const int *firsts = patches->batches.at;
    return (Batch){patches->order + firsts[batch], firsts[batch + 1] - firsts[batch]};
}

Patches patches_cut(const Level *level);

// The patch as convex pieces on its surface.
Windings patch_outline(Arena *arena, const Level *level, const Patches *patches, int index);

// The patch at a point of a surface, or -1 if the surface has none.
static inline int patch_at(const Patches *patches, int surface, Vec3f point) {
    const PatchGrid *grid = &patches->grids[surface];
    if (!grid->count)
        return -1;
    const Cell *cell = &grid->cells[grid_index(&grid->grid, point)];
    return grid->first + cell->patch +
           (cell->fragments ? fragments_group_at(cell->fragments, point) : 0);
}
