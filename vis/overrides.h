// The entities that force leaves into the PVS: info_overview_point, and info_portal with its
// info_leaf.
#pragma once

#include "common/format/entities.h"
#include "vis/flow/sight.h"

void apply_vis_entities(Run *run, const Visibility *visibility, const Graph *graph, const Bsp *bsp,
                        Ints leaf_clusters, const Entities *entities);
