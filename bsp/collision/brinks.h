// Keeps players from snagging on the convex edges of a collision hull.
//
// An engine's trace that crosses a node's plane stops 1/32 short of it, and asks the far child
// what lies there. A solid leaf of that child, freed of the node's plane, may reach back over the
// very floor that the player slides along, and so stop him in open space. The cure is a guard: a
// node at that leaf with the floor's plane and nothing before it. The leaf lies behind that plane
// already, so the hull keeps its shape.
#pragma once

#include "bsp/tree/facets.h"

// The tree's solid leaves must have their corners.
void brinks_guard(Arena *arena, Arena *scratch, Tree tree, const Planes *planes, SeenFaces faces);
