// Joins polygons of one plane into fewer, which stay convex.
#pragma once

#include "common/math/winding.h"

// Leaves the results at the start of `windings`, and returns how many there are.
int merge_windings(Arena *arena, Winding *windings, int count, Vec3 normal);
