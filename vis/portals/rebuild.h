// Portals from a BSP's own tree.
#pragma once

#include "common/cli/run.h"
#include "common/format/prtfile.h"
#include "vis/settings.h"

typedef struct {
    PrtFile file;
    Ints outside; // the clusters that are open to the void, if the map leaks
} Rebuilt;

// `known` is the portal file's cluster for each leaf, or null if there is none. LIQUIDS_AS_BEFORE
// asks the BSP's old PVS, or without one the game.
Rebuilt rebuild_portals(Run *run, const Bsp *bsp, const int *known, Liquids liquids);
