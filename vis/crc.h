// The checksum by which a Half-Life server knows that a player has the same map.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspfile.h"

// With `keep`, pads the revised BSP's visibility lump until the two have one CRC. Otherwise, if the
// map may have been `released` to players, says what a new CRC means for them.
void settle_crc(Run *run, const Bsp *original, Bsp *revised, bool keep, bool released);
