// What the passes of light_indirectly share.
#pragma once

#include "rad/halflife/bounce/indirect.h"
#include "rad/halflife/bounce/view.h"

// A patch's first rays, by style 0 and by all styles.
typedef struct {
    float mean[2], square[2];
} Moments;

typedef struct {
    const Level *level;
    const Patches *patches;
    const BlendList *blend_lists;
    const float *darkest;
    const Viewer *viewer;
    const LightSet *lights; // being shone
    Glow *lit;              // all that a patch reflects, apart from what its rays bring
    Glow *received;         // the same, less what its luxels already have; at last, the result
    View *views;
    Glow *leaving, *next; // null until there is a bounce
    bool *changed;        // for each batch, by the last bounce
    Moments *moments;
    int *rays; // for each batch
} Radiosity;

// refine.c: the last bounce and the sky, from the first rays and as many more as each patch needs.
// Adds them to `received`.
void cast_last_rays(Radiosity *radiosity);

// hotspots.c: takes light from the `lit` of the patches that stand out most, and returns lights
// that shine what they would have reflected of it.
LightSet promote_hot_spots(const Level *level, const Patches *patches, Glow *lit);
