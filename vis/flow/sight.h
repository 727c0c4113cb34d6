// Which clusters see each other.
#pragma once

#include "common/cli/run.h"
#include "vis/flow/graph.h"
#include "vis/matrix.h"

typedef enum { QUALITY_FAST, QUALITY_NORMAL, QUALITY_FULL } Quality;

typedef struct {
    Matrix sees;   // cluster by cluster
    Matrix boxes;  // for each cluster, the boxes of detail leaves that it sees, if it sees theirs
    int64_t pairs; // of different clusters that see each other
    // Those of the pairs that only merged beams joined, or with QUALITY_FAST only wedges.
    int64_t undecided;
} Visibility;

Visibility find_visibility(Run *run, const Graph *graph, Quality quality);
