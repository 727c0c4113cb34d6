// Changes to what the flow found.
#pragma once

#include "common/format/entities.h"
#include "vis/flow/sight.h"

// The void has no end, so a line may pass between any two of its clusters by way of others.
void join_outside(Arena *arena, Matrix sees, Ints outside);

// Hides from each other the clusters whose portals are at least `distance` apart.
void hide_distant(Run *run, Matrix sees, const Graph *graph, double distance);

// info_overview_point, and info_portal with its info_leaf.
void apply_vis_entities(Run *run, const Visibility *visibility, const Graph *graph, const Bsp *bsp,
                        Ints leaf_clusters, const Entities *entities);
