// Cuts lit faces until their lightmaps are small enough for the engine.
#pragma once

#include "common/format/bspfile.h"
#include "common/math/winding.h"

// The most luxel steps that a lightmap may span under -subdivide, or 0 for any number.
int subdivide_steps(int subdivide, const BspTexinfo *texinfo);

// About how many parts `subdivide` would make, without making them.
double subdivide_estimate(Winding winding, const BspTexinfo *texinfo, int steps);

// Appends the parts. They are still legal after their corners have been welded.
void subdivide(Arena *arena, Winding winding, const BspTexinfo *texinfo, int steps,
               Windings *parts);
