// Portals from a BSP's own tree.
#pragma once

#include "vis/portals/portals.h"

// `known` is the portal file's cluster for each leaf, or null if there is none. LIQUIDS_AS_BEFORE
// asks the BSP's old PVS, or without one the game.
Portals rebuild_portals(Run *run, const Bsp *bsp, const int *known, Liquids liquids);
