// -maxdistance.
#pragma once

#include "common/cli/run.h"
#include "vis/flow/graph.h"
#include "vis/matrix.h"

// Hides from each other the clusters whose portals are at least `distance` apart. A line between
// two clusters passes through a portal of each, so no shorter line is lost.
void hide_distant(Run *run, Matrix sees, const Graph *graph, double distance);
