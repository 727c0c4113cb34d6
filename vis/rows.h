// The visibility lump.
#pragma once

#include "vis/flow/sight.h"

// Replaces the lump, and the leaves by a copy with new offsets. Equal rows are stored once.
void store_rows(Run *run, Bsp *bsp, const Graph *graph, const Visibility *visibility);
