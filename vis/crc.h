// The checksum by which a Half-Life server knows that a player has the same map.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspfile.h"

// With `keep`, pads the revised BSP's visibility lump until the two have one CRC. Otherwise says
// what a new CRC means for a map that players may hold already, which `released` tells.
void settle_crc(Run *run, const Bsp *original, Bsp *revised, bool keep, bool released);
