// The leaves that detail cuts a cluster into. They have no portals, but a beam that crosses the
// cluster may still miss the box around one.
#pragma once

#include "common/format/bspfile.h"

typedef struct {
    Vec3f centre, half_size;
} DetailBox;

typedef struct {
    int *first;     // by cluster, and one more: where its leaves start in `leaves`
    int *leaves;    // counted from 0, which is the BSP's leaf 1
    int *first_box; // the same in `boxes`; a cluster has one for each leaf, or none
    DetailBox *boxes;
    int box_count;
} Detail;

// Only with `boxed` do clusters of several leaves get boxes.
Detail detail_build(Arena *arena, const Bsp *bsp, Ints leaf_clusters, int cluster_count,
                    bool boxed);

// Adds all of a cluster's boxes to a set of them.
void detail_add_boxes(const Detail *detail, int cluster, uint64_t *boxes);
