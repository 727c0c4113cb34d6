// x.prt: the openings between the clusters of a world's leaves. A cluster is a convex volume that
// only detail cuts into leaves. Leaves are numbered from 0, which is the BSP's leaf 1.
#pragma once

#include "common/base/bytes.h"
#include "common/math/winding.h"

typedef struct {
    Winding winding; // clockwise seen from the first cluster: its normal points into that one
    int clusters[2];
} PrtPortal;

typedef struct {
    int cluster_count;
    Ints leaf_clusters; // for each of the world's visleafs; sky leaves too, which have no portals
    ARRAY(PrtPortal) portals;
} PrtFile;

typedef enum {
    PRT_FOR_VIS,    // PRT1 if each leaf is its own cluster, and otherwise PRT2
    PRT_FOR_EDITOR, // PRT1 of the clusters, which leaves out their leaves
} PrtPurpose;

Bytes prt_file_write(Arena *arena, const PrtFile *file, PrtPurpose purpose);
