// The polygons that the final tree is built from: the faces that still bound something once the
// outside is filled.
#pragma once

#include "bsp/tree/tree.h"
#include "common/format/csgfile.h"

typedef struct {
    Winding winding;
    float mins[3], maxs[3];
    float area;
    int plane;        // the even one of its pair
    int order;        // every facet of a lower order in a cell is used before it; 0 is structure
    bool is_optional; // may be used, but need not be
    bool pins;        // its node must stay, whatever lies on either side
} Facet;

typedef struct {
    Facet *at;
    int count;
} Facets;

// A face that looks into space where something can be.
typedef struct {
    const CsgFace *face;
    int contents; // of that space
} SeenFace;

typedef ARRAY(SeenFace) SeenFaces;

typedef struct {
    Facets facets; // sorted by order, then plane
    SeenFaces seen;
} Boundary;

// A brush entity may be drawn see-through, so with `is_entity` every stored face counts as seen.
Boundary boundary_find(Worker *worker, Arena *arena, Tree survey, const Planes *planes,
                       const CsgHull *hull, bool is_entity);

// Gives a facet a new polygon, with its bounds and area.
void facet_reshape(Facet *facet, Winding winding);

static inline bool face_is_stored(const CsgFace *face) {
    return face->kind == FACE_DRAWN || face->kind == FACE_UNLISTED;
}
