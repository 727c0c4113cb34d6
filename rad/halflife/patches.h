// Patches: the cells that take slowly varying light, and reflect all light.
#pragma once

#include "rad/halflife/glow.h"
#include "rad/halflife/grid.h"
#include "rad/halflife/level.h"

typedef struct {
    Vec3f origin; // lifted, and in the open
    Vec3f normal;
    float area, radius;
    float reach; // of its share in the light of luxels; see blend.h
    int surface, cell, leaf;
    float luxels[2][2]; // its least and greatest luxel coordinate on each axis
} Patch;

// The patches of one surface. Cells that are empty or buried have none.
typedef struct {
    Grid grid;
    int first, count;
    const int *cells; // for each cell, its patch or the nearest, counted from `first`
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

Winding patch_winding(Arena *arena, const Level *level, const Patches *patches, int patch);

// The patch at a point of a surface, or -1 if the surface has none.
static inline int patch_at(const Patches *patches, int surface, Vec3f point) {
    const PatchGrid *grid = &patches->grids[surface];
    return grid->count ? grid->first + grid->cells[grid_index(&grid->grid, point)] : -1;
}
