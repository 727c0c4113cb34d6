// Direct light on luxels.
#pragma once

#include "rad/halflife/lights/lights.h"
#include "rad/halflife/patches/patches.h"
#include "rad/layers.h"

// Where a luxel came to lie, which may be on a neighbour.
typedef struct {
    Vec3f point;
    int patch; // -1 if it is buried
} LuxelPlace;

typedef struct {
    const LuxelPlace *places;
    const Layer *layers;
    int layer_count;
} FaceLight;

typedef struct {
    FaceLight *faces;
    Glow *patches;  // the mean over each patch
    float *darkest; // and the least brightness in style 0
} DirectLight;

DirectLight light_directly(const Level *level, const LightSet *lights, const Patches *patches);

// means.c: fills `patches` and `darkest` for one surface, from its entry in `faces`.
void average_patches(Arena *scratch, const Level *level, const Patches *patches, int surface,
                     const DirectLight *direct);
