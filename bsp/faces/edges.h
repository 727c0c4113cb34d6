// The edges of a model's faces. Two faces that meet may share one, each running it the other way.
#pragma once

#include "bsp/faces/mesh.h"

// Sets the edges, and a surfedge for each corner of the mesh. Edges count from 1.
void edges_store(Arena *arena, Arena *work, Bsp *records, const Mesh *mesh, bool share);
