// Builds the tree that the BSP gets: cut along the facets, and filled as the survey says.
#pragma once

#include "bsp/tree/splitter.h"

// Uses up the facets. The leaves that get their corners are the plain solid ones if
// `for_collision`, and otherwise the rest.
Tree partition_build(Worker *worker, Nursery nursery, Tree survey, Facets facets,
                     const SplitterRules *rules, bool for_collision);
