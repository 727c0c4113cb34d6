// Turns the map's faces into planes that enclose something.
#pragma once

#include "csg/brush/cell.h"
#include "csg/scene.h"

// Gives every brush its facets and its solid in hull 0. One that is broken is reported, and is in
// no hull.
void brushes_shape(const Job *job, Scene *scene);

Cell cell_of_solid(Arena *scratch, const Scene *scene, const Solid *solid);

// What a brush adds to its model's bounds.
Box brush_extent(const Job *job, const Scene *scene, const Brush *brush);

// The faces of a brush that is not part of the scene; none if it is broken.
Facets map_brush_facets(const Job *job, const MapBrush *brush, Box *bounds);
Box map_brush_bounds(const Job *job, const MapBrush *brush); // empty if it is broken
