// A model's vertices: welding corners into them, and finding them by place.
#pragma once

#include "common/base/hash.h"
#include "common/math/box.h"
#include "common/math/plane.h"

typedef struct {
    Box box;
    int first, count; // of `order`
    int second_child; // the first follows its parent; 0 in a leaf
} VertexNode;

// Start one as `Vertices vertices = {.arena = arena}`.
typedef struct {
    Arena *arena;
    ARRAY(Vec3) points;
    HashTable lookup;
    ARRAY(VertexNode) nodes;
    int *order;
} Vertices;

// The vertex within WELD of a point, added if there is none. A point that near the grid moves
// on to it first, so a corner on the grid never moves.
int vertices_weld(Vertices *vertices, Vec3 point);

// Call once all are welded, before vertices_in_box.
void vertices_index(Vertices *vertices);

void vertices_in_box(const Vertices *vertices, Box box, Ints *found);
