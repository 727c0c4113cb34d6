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

typedef struct {
    const char *cause; // null if there is none
    int line;
} PrtFault;

// Reads the portal files of id's tools, ericw-tools and VHLT, as well as our own.
// `text` is as text_read gives it. `leaf_count` is the world's visleafs, which it must account for.
PrtFault prt_file_read(Arena *arena, Bytes text, int leaf_count, PrtFile *file);

typedef enum {
    PRT_FOR_VIS,    // PRT1 if each leaf is its own cluster, and otherwise PRT2
    PRT_FOR_EDITOR, // PRT1 of the clusters, which leaves out their leaves
} PrtPurpose;

Bytes prt_file_write(Arena *arena, const PrtFile *file, PrtPurpose purpose);
