// The distances below which bsp stops telling things apart, in map units. ROUNDING, which is only
// the error of doubles, is in common/tree/cell.h.
#pragma once

#include "common/tree/cell.h"

// The solid tree

// It grows every brush by this much, which closes the hairline cracks that editors leave between
// brushes off the grid. It exceeds ON_PLANE, so what the final tree rounds off lies in the skin.
#define SKIN 0.025

// A map that leaks is tried again with this much, which closes cracks of up to 0.2 as ericw-tools
// does. It must stay under a quarter of FLAT_THICKNESS, so that a cell's core is clear of it.
#define THICK_SKIN 0.11

// It ignores a plane that cuts no more than this off a cell.
#define SOLID_SLACK 0.002

// A point this far beyond a brush's skin is clear of it.
#define CLEARANCE (2 * SOLID_SLACK)

// The final tree

// A polygon that passes a plane by no more than this is not cut by it.
#define ON_PLANE 0.02

// Faces are cut and dropped to within ON_PLANE, so they can miss a cell where it is thinner than
// that, and leave it part wall and part air. Only a flat cell, or a very sharp one, is that thin
// over more than a unit or two.
#define FLAT_THICKNESS 0.5
#define SHARP_SLOPE 0.01

// Portals are cut far finer than faces: one that is rounded away would hide what can be seen.
#define PORTAL_EPSILON 1e-4

// The layers that movers slide in are far thinner than ON_PLANE, and guards cut them this finely.
#define GUARD_EPSILON 1e-4

// Faces

// Where the tree lost a face's own node within the skin, one this near will do.
#define NEARLY_ON (2 * SKIN + ON_PLANE)

// The search for the leaves before a face passes over those that are thinner than the skin.
#define MARK_EPSILON (2 * SKIN)

// Corners this close on every axis are one vertex.
#define WELD 0.02

// A vertex this near an edge lies on it: welding may move the vertex and both ends of the edge.
#define ON_EDGE (2 * WELD)

// A corner this near the line between its neighbours is no corner. What that cuts off stays well
// within the reach of T-junction repair.
#define STRAIGHT (WELD / 4)

// Twice the area of a triangle that a renderer may as well not have.
#define FLAT_TRIANGLE 0.05

static inline Vec3 nearest_on_grid(Vec3 point) {
    return vec3(floor(point.x + 0.5), floor(point.y + 0.5), floor(point.z + 0.5));
}
