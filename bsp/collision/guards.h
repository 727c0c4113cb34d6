// Guards keep players from snagging on the convex edges of a collision hull.
//
// An engine's trace that crosses a node's plane stops 1/32 short of it, and asks the far child
// what lies there. So a solid leaf of that child is judged from a place outside it, and can stop
// a mover that would have missed it, or stop it with the wrong plane. The cure is a guard: a node
// at that leaf with a plane that the leaf lies behind already, and nothing before it. The hull
// keeps its shape, but the trace asks that plane last.
#pragma once

#include "bsp/tree/facets.h"

#define TRACE_EPSILON 0.03125 // the engines' DIST_EPSILON

// The layers that movers slide in are far thinner than ON_PLANE, and are cut this finely.
#define FINE 1e-4

// To be stopped by a plane this nearly parallel to the surface is not to be stopped at all.
#define PARALLEL 0.9999

// The cosine between a surface and a slope that a mover may skim into.
#define GENTLE 0.98

// The tree's solid leaves must have their corners.
void guards_place(Arena *arena, Arena *scratch, Tree tree, const Planes *planes, SeenFaces faces);

// A face of the hull that a mover may rest on.
typedef struct {
    Arena *arena, *scratch;
    Node *root;
    Plane plane;
    Winding winding;
} Surface;

// The three kinds of snag, a file each. Later guards are asked later, so the order matters.
void guard_brinks(const Surface *surface);
void guard_landings(const Surface *surface);
void guard_skims(const Surface *surface);

// What a subtree held when the pass began, kept in its root's number.
enum { HAS_OBLIQUE = 1, HAS_GUARD = 2, HAS_SLOPE = 4 }; // the last is shifted by its axis

// Whether the leaf is solid and wholly behind the plane.
bool guard_fits(const Node *leaf, Plane plane);
void guard_add(Arena *arena, Node *leaf, Plane plane);

// Whether a mover could be at some of these places, as far as one subtree knows.
bool has_room(const Surface *surface, const Node *node, Winding places);

// The part of a layer that is no more than the epsilon before a plane.
Winding layer_short_of(Arena *scratch, Winding layer, Plane plane);
