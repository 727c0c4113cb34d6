// A map's portals, from its portal file or else from its tree.
#pragma once

#include "common/cli/run.h"
#include "common/format/prtfile.h"
#include "vis/settings.h"

typedef struct {
    PrtFile file;
    Ints outside; // the clusters that are open to the void, if the map leaks
    bool lone;    // no portal file belongs to the BSP
} Portals;

// Reads the run's .prt, and warns of one that cannot be used.
Portals portals_load(Run *run, const Bsp *bsp, Liquids liquids);
