// Light by style: sums while a face is lit, then the bytes that it keeps.
#pragma once

#include "rad/scene.h"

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

// One style of a face's lightmap as it will be stored.
typedef struct {
    int style;
    float rank;         // the highest stay when a face has too many
    const uint8_t *rgb; // three bytes a luxel
} Block;

// A zeroed lightmap is a black face.
typedef struct {
    Block blocks[MAX_FACE_STYLES]; // by rising style
    int count;
    int lost_count;  // styles that found no room
    Block best_lost; // the highest of those, without its bytes
} Lightmap;

// Copies into `arena` the blocks that a face has room for.
Lightmap lightmap_of_blocks(Arena *arena, const Block *blocks, int count, int luxels);

// Makes the lighting lump from a lightmap for each surface, sets the faces' styles and offsets, and
// warns of the styles that were lost. A lump of one channel takes the largest of the three.
// `black_has_offset` gives a black face an offset, and otherwise it has -1. Returns the lump in
// three channels.
Bytes lightmaps_store(Scene *scene, const Lightmap *lightmaps, bool black_has_offset);
