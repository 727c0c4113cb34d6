// Every distance below which bsp stops telling things apart, in map units.
#pragma once

#include "common/tree/cell.h"

// A polygon that passes a plane by no more than this is not cut by it.
#define ON_PLANE 0.02

// The survey grows every brush by this much, which closes the hairline cracks that editors leave
// between brushes off the grid. It exceeds ON_PLANE, so what the tree rounds off lies in the skin.
#define SKIN 0.025

// The survey ignores a plane that cuts no more than this off a cell.
#define SURVEY_SLACK 0.002

// A point this far before a brush's side is clear of its skin.
#define CLEAR_OF_SKIN (SKIN + 2 * SURVEY_SLACK)

// Corners this close on every axis are one vertex.
#define WELD 0.02

// Portals are cut far finer than faces: one that is rounded away would hide what can be seen.
#define PORTAL_EPSILON 1e-4

static inline Vec3 nearest_on_grid(Vec3 point) {
    return vec3(floor(point.x + 0.5), floor(point.y + 0.5), floor(point.z + 0.5));
}
