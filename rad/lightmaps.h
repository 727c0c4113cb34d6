// The bytes that a face keeps, and the lighting lump that holds them all.
#pragma once

#include "rad/scene.h"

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
