// Quake's ambient sounds: a leaf hears the sky and the liquids that are in its PVS.
#pragma once

#include "common/format/sidefile.h"
#include "vis/settings.h"

// With `only_lower`, no leaf gains a sound that it did not have.
void store_ambient_levels(Run *run, Bsp *bsp, Matrix sees, Ints leaf_clusters, const SideFile *side,
                          const VisSettings *settings, bool only_lower);
