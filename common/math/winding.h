// Convex polygons. Their points run clockwise seen from the front, as the engines have them.
#pragma once

#include "common/math/box.h"
#include "common/math/plane.h"

// Passed by value, and never changed in place, so results may share their input's points.
// A count of 0 is no polygon.
typedef struct {
    const Vec3 *points;
    int count;
} Winding;

typedef ARRAY(Winding) Windings;

// SIDE_BOTH is SIDE_FRONT | SIDE_BACK.
typedef enum { SIDE_ON, SIDE_FRONT, SIDE_BACK, SIDE_BOTH } Side;

// A square on the plane that covers all of it within `reach` of the origin.
Winding winding_of_plane(Arena *arena, Plane plane, double reach);
Winding winding_copy(Arena *arena, Winding winding);
Winding winding_reversed(Arena *arena, Winding winding);
Winding winding_moved(Arena *arena, Winding winding, Vec3 offset);

// Points within `epsilon` of the plane count as on it.
static inline Side winding_side(Winding winding, Plane plane, double epsilon) {
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < winding.count; i++) {
        const double height = vec3_dot(plane.normal, winding.points[i]);
        low = min_double(low, height);
        high = max_double(high, height);
    }
    return (Side)((high - plane.dist > epsilon) | (low - plane.dist < -epsilon) << 1);
}

// Sets the parts before and behind the plane; either pointer may be null. With SIDE_ON both parts
// are empty, and the caller decides. An edge is cut at the same point whichever way it runs.
Side winding_split(Arena *arena, Winding winding, Plane plane, double epsilon, Winding *front,
                   Winding *back);

// The same for a winding that is known to be on SIDE_BOTH.
void winding_cut(Arena *arena, Winding winding, const Plane *plane, double epsilon, Winding *front,
                 Winding *back);

// The part behind the plane, or all of a winding that lies on it.
Winding winding_behind(Arena *arena, Winding winding, Plane plane, double epsilon);
Winding winding_in_box(Arena *arena, Winding winding, Box box, double epsilon);

Vec3 winding_area_vector(Winding winding); // the normal times the area
double winding_area(Winding winding);
double winding_perimeter(Winding winding);
Vec3 winding_centroid(Winding winding); // of its area
Vec3 winding_middle(Winding winding);   // the mean of its points
Box winding_bounds(Winding winding);
