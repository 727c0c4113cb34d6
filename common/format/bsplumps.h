// The records of each lump, for the BSP reader and writer.
#pragma once

#include "common/format/bspfile.h"

enum { BSP_HEADER_SIZE = 4 + 8 * LUMP_COUNT };

// Fills the BSP's array from a lump, in bsp->format. False if it is not whole records.
// Nodes are decoded before clipnodes or leaves are known, so children come back as stored in 16
// bits, unsigned, until lumps_sign_children.
bool lump_decode(Arena *arena, Bsp *bsp, Lump lump, Bytes bytes);
void lumps_sign_children(Bsp *bsp);

// Checks all that the records refer to. Returns LUMP_COUNT, or the damaged lump and its fault.
Lump bsp_validate(Arena *scratch, const Bsp *bsp, const char **fault);
