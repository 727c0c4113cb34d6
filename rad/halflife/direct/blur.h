// The box filter from a face's samples to its luxels, which leaves out samples behind walls.
#pragma once

#include "rad/halflife/level/level.h"

typedef struct {
    int sample;
    float weight;
} Tap;

// Luxel i is the sum of taps[firsts[i]] up to taps[firsts[i + 1]], and lies at sample centres[i].
typedef struct {
    Samples samples;
    int size[2]; // of the samples' grid
    int *firsts;
    Tap *taps;
    int *centres;
} Blur;

// Places the samples that a surface's luxels need, and weighs them.
Blur blur_surface(Arena *arena, const Level *level, int index);
