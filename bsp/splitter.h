// What splitter.c shares with its kernel.
#pragma once

#include "bsp/bsp.h"

enum { COLUMN_LANES = 8 };

// Faces with their bounds in an array a side. The arrays are padded to whole lanes with boxes
// that are inside out.
typedef struct {
    float *mins[3], *maxs[3];
    const SplitFace **faces;
    int count;
} FaceColumns;

typedef struct {
    int front, back; // faces with a part on that side
    int cut;
} SideCounts;

SIMD_DECLARE(SideCounts, count_sides,
             (const FaceColumns *columns, const Plane *plane, int plane_number));
