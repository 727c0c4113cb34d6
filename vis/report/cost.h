// How much a PVS shows: from one leaf, and over all the places where a player can stand.
#pragma once

#include "vis/report/survey.h"

// Bitsets of what one leaf's PVS holds.
typedef struct {
    uint64_t *leaves; // bit i is leaf i + 1
    uint64_t *faces;  // of the world
    uint64_t *actors;
} InView;

typedef struct {
    int leaves, faces, entities;
} Load;

InView in_view_from(Arena *arena, const Bsp *bsp, const Survey *survey, int leaf);
Load in_view_load(const Bsp *bsp, const Survey *survey, InView view);

typedef struct {
    double mean;
    int least, p95, worst;
} Spread;

enum { WORST_PLACES = 10 };

typedef struct {
    Load *loads; // of each leaf
    Spread faces, entities;
    Stands worst; // by faces, and well apart
} Cost;

// With `every_leaf` off, only the leaves that players stand in get their loads.
Cost cost_measure(Arena *arena, Worker *worker, const Bsp *bsp, const Survey *survey,
                  bool every_leaf);
