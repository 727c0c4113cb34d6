// A new PVS for a BSP in memory.
#pragma once

#include "common/format/sidefile.h"
#include "vis/portals/portals.h"

typedef struct {
    Bsp bsp;
    SideFile side;
    Entities entities;
} VisMap;

// A copy of the map's BSP with a new visibility lump and leaves.
Bsp pvs_compute(Run *run, const VisMap *map, const Portals *portals, const VisSettings *settings);
