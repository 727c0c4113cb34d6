// A detail wall or an opaque entity can stand across a cell without cutting its face. One patch on
// both sides would carry light through it, so such a cell is taken apart.
#pragma once

#include "rad/halflife/patches/grid.h"
#include "rad/surface/samples.h"

// A convex part of a cell that is in the open, lifted. Those that touch share a `group`.
typedef struct {
    Winding winding;
    int group; // from 0
} Fragment;

typedef struct {
    Fragment *at;
    int count;
    int groups;
} Fragments;

Fragments fragments_of_cell(Arena *arena, const Sampler *sampler, int surface, const Grid *grid,
                            int cell);

Fragments fragments_copy(Arena *arena, Fragments fragments);

// The group that a point of the cell is in, or nearest to.
int fragments_group_at(const Fragments *fragments, Vec3f point);
