// Convex solids, tested directly and by none of the compiler's code: the truth that a compiled map
// is held to.
#pragma once

#include "common/game/game.h"
#include "common/math/plane.h"

typedef struct {
    Planes sides;
    ARRAY(Vec3) corners;
} Solid;

typedef ARRAY(Solid) Solids;

// The plane of three points that run clockwise seen from its front. False if they are in line.
bool plane_through(Vec3 a, Vec3 b, Vec3 c, Plane *plane);

// What lies behind all the planes. Those that do not shape it are dropped, and all if it is empty.
Solid solid_of_planes(Arena *arena, const Plane *planes, int count);

// Where a box's origin cannot be, by the separating axes of a box and a polyhedron.
Solid solid_swept(Arena *arena, Solid solid, Box box);

// How far the point is before the furthest side of the nearest solid: negative inside one.
double solids_clearance(Solids solids, Vec3 point);

// How far a ray goes before it meets a solid whose sides have all moved out by `growth`.
double solids_reach(Solids solids, Vec3 from, Vec3 way, double growth);
