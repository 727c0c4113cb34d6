// A level as an architect's model: no ceilings or near walls, and the far walls cut low.
#pragma once

#include "common/draw/render.h"

typedef ARRAY(Vec3) Points;

// Of the squares that floors are sampled in: 16 units, or more where that would give millions.
double floor_spacing(Polygons polygons);

// Appends the point of each square that lies on a polygon, which is not upright.
void sample_from_above(Arena *arena, const Polygon *polygon, double spacing, Points *points);

// Keeps the floors that hold `footholds`, points on them `spacing` apart, and what stands low
// around those. With no footholds it keeps all but the ceilings. Nothing above `top` is kept.
Polygons cutaway_cut(Arena *arena, Polygons polygons, Points footholds, double spacing, double top);
