// The visibility lump.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspfile.h"
#include "vis/matrix.h"

// Replaces the lump, and the leaves by a copy with new offsets. Equal rows are stored once.
void store_rows(Run *run, Bsp *bsp, Matrix sees, Ints leaf_clusters);
