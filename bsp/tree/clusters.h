// The portal file: which clusters of the world's tree open on to each other.
#pragma once

#include "bsp/tree/tree.h"
#include "common/format/prtfile.h"

// Leaves are numbered in tree order, front first, skipping the plain solid ones. The result is in
// the worker's arena.
PrtFile clusters_connect(Worker *worker, Tree tree, bool through_liquids);
