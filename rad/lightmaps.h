// From light to the bytes that a face keeps, and from those to the BSP and the files beside it.
#pragma once

#include "rad/lights.h"

// One style of a face's lightmap as it will be stored.
typedef struct {
    int style;
    float rank;         // the highest stay when a face has too many
    const uint8_t *rgb; // three bytes a luxel
} StyleMap;

// A zeroed lightmap is a black face.
struct Lightmap {
    StyleMap maps[MAX_FACE_STYLES]; // by rising style
    int count;
    int lost_count;     // styles that found no room
    StyleMap best_lost; // the highest of those, without its bytes
};

// encode.c

// Puts a face's light through the game's curve, and keeps the styles that it has room for, in
// `arena`. The layers are used up. They are by luxel, or on the grid of a `filter` that is yet to
// be applied.
Lightmap encode_lightmap(Arena *arena, const Scene *scene, const LitFace *face, Layers *layers,
                         const Filter *filter);

// Fills the layers, which are by slot, with the dirt or the normals that a debugging flag asks for.
void encode_debug_view(const Scene *scene, const Samples *samples, Layers *layers);

// store.c

// Makes the lighting lump from a lightmap for each face, sets the faces' styles and offsets, and
// warns of the styles that were lost. A lump of one channel takes the largest of the three.
// Returns the lump in three channels.
Bytes store_lightmaps(Scene *scene, const Lightmap *lightmaps);

// Writes the BSP, and beside one of grey light its `colours`. With no colours, the files beside it
// stay as they are.
void store_files(Scene *scene, Bytes colours);

// Sums over luxels of the brightest channel, with every style on.
typedef struct {
    double before, after, luxels;
} LightChange;

// A BSP holds neither its .rad files nor, if they were stripped, its lights. But its old lightmaps
// show whether something is missing.
typedef struct {
    LightChange whole;
    LightChange *textures; // for each, and one more for faces with none
    double lit, lost;      // the luxels of faces that were lit, and of those that have gone dark
} Relighting;

// Compares the new lightmaps with the BSP's. Call before they are stored.
Relighting store_compare(const Scene *scene, const Lightmap *lightmaps);
