// Light by style, summed while a face is lit.
#pragma once

#include "common/base/array.h"
#include "common/math/vec3f.h"

// Linear light of one style at each of a face's samples or luxels.
typedef struct {
    int style;
    float *rgb[3];
} Layer;

static inline Vec3f layer_at(Layer layer, int slot) {
    return vec3f(layer.rgb[0][slot], layer.rgb[1][slot], layer.rgb[2][slot]);
}

static inline void layer_set(Layer layer, int slot, Vec3f light) {
    for (int i = 0; i < 3; i++)
        layer.rgb[i][slot] = light.v[i];
}

// Start one as `Layers layers = {.arena = arena, .size = samples}`.
typedef struct {
    Arena *arena;
    int size;
    ARRAY(Layer) list; // in the order of first use
} Layers;

// The layer of a style, added black if there is none. Its arrays run on to a multiple of 8.
Layer layers_get(Layers *layers, int style);
