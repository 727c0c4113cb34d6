// Convex polygons from points.
#pragma once

#include "common/math/winding.h"

// The convex hull of points that lie in one plane, facing along `normal`. It may be empty.
Winding convex_hull(Arena *arena, const Vec3 *points, int count, Vec3 normal);

// A point within a polygon, cheaper than its centroid.
Vec3 mean_corner(Winding winding);
