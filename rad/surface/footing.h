// What the sampler knows of each surface. For footing.c and samples.c alone.
#pragma once

#include "rad/surface/samples.h"

typedef struct {
    Plane plane; // square to the face, its front inwards
    double inset;
} Rim;

typedef struct {
    const Rim *rims; // one for each edge
    double inset;    // the rule's, in units; a narrow face's rims have less
    bool clear;
    Windings pieces; // the parts that are in the open, lifted
    Ints leaves;
    Ints blockers; // those that stand on it
} Footing;

struct Sampler {
    const Scene *scene;
    SampleRules rules;
    Footing *footings;
};

// A sample keeps this far from walls, so that rounding never starts a ray behind one.
#define WALL_CLEARANCE 0.1

// Whether a lifted point of a surface is clear of the world's walls and of the blockers.
bool footing_holds(const Sampler *sampler, const Footing *footing, Vec3 lifted);

// A point in the open near a lifted one. The footing has a piece.
Vec3 footing_nearest(const Footing *footing, Vec3 lifted);
