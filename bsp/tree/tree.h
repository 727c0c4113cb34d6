#pragma once

#include "bsp/tolerances.h"
#include "common/tree/tree.h"

enum { NURSERY_STRIDE = 4 }; // keeps the arenas of two workers off one cache line

// Where the nodes of one hull live while it is worked on: an arena for each worker.
typedef struct {
    Arena *arenas;
    int count;
} Nursery;

Nursery nursery_new(Worker *worker);
void nursery_free(Nursery nursery);

static inline Arena *nursery_arena(Nursery nursery, const Worker *worker) {
    return &nursery.arenas[worker->index * NURSERY_STRIDE];
}

// Joins sibling leaves that hold the same, from the bottom up.
void tree_prune(Node *node);
