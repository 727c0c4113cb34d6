// Counts the facets on either side of a plane, eight at a time.
#pragma once

#include "bsp/tree/facets.h"
#include "common/simd/dispatch.h"

enum { TALLY_LANES = 8 };

// Facets with their bounds in an array a side. The arrays are padded to whole lanes with boxes that
// are inside out.
typedef struct {
    float *mins[3], *maxs[3];
    const Facet **facets;
    int count;
} Columns;

typedef struct {
    int front, back; // facets with a part on that side
    int cut;
} Sides;

SIMD_DECLARE(Sides, tally_sides, (const Columns *columns, const Plane *plane, int plane_number));
