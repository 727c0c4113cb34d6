// Convex polygons of up to eight corners, laid out so that a corner or an edge is a SIMD lane.
#pragma once

#include "common/math/vec3f.h"
#include "common/math/winding.h"

enum { MAX_CORNERS = 8 };

// Lanes past `count` repeat the last.
typedef struct {
    float x[MAX_CORNERS], y[MAX_CORNERS], z[MAX_CORNERS];
    // For the edge that starts at each corner, the unit vector in the plane that points out of it.
    // It is carried through cuts, since a short edge's corners no longer tell its direction.
    float out_x[MAX_CORNERS], out_y[MAX_CORNERS], out_z[MAX_CORNERS];
    int count;
} Outline;

typedef struct {
    Vec3f normal;
    float dist;
} FloatPlane;

// Of a winding of three to MAX_CORNERS points that faces along `normal`.
Outline outline_of_winding(Winding winding, Vec3 normal);
