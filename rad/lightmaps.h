// From light to the bytes that a face keeps, and from those to the BSP and the files beside it.
#pragma once

#include "rad/lights.h"

// One style of a face's lightmap as it will be stored.
typedef struct {
    int style;
    float rank;                // the highest stay when a face has too many
    const uint8_t *rgb;        // three bytes a luxel
    const uint8_t *hdr;        // four, or null unless they are asked for
    const uint8_t *directions; // three, or null for the normal's
} StyleMap;

// A zeroed lightmap is a black face.
struct Lightmap {
    StyleMap *maps; // `count` by rising style, and then the lost ones by falling rank
    int count;
    int lost_count; // that an ordinary face has no room for
};

typedef struct LightmapSet LightmapSet; // see bspx/bspx.h

// encode.c

// Puts a face's light through the game's curve, and keeps the styles that it has room for, in
// `arena`. The layers are used up. They are by luxel, or on the grid of a `filter` that is yet to
// be applied.
Lightmap encode_lightmap(Arena *arena, const Scene *scene, const LitFace *face, Layers *layers,
                         const Filter *filter);

// The same in steps, for points on no face: the curve, and then one colour's three bytes.
Layers encode_curve(const Scene *scene, const Material *material, Layers *linear);
void encode_bytes(const Scene *scene, Vec3f shown, uint8_t *rgb);

// Fills the layers, which are by slot, with the dirt or the normals that a debugging flag asks for.
void encode_debug_view(const Scene *scene, const Samples *samples, Layers *layers);

// store.c

// An entry for each luxel of the lighting lump, in its order. Those not asked for are empty.
typedef struct {
    Bytes colours, hdr, directions;
} LightTwins;

// Makes the lighting lump and the lumps that describe it, in place of all the old ones, sets the
// faces' styles and offsets, and warns of the styles that were lost. A lump of one channel takes
// the largest of the three.
LightTwins store_lightmaps(Scene *scene, LightmapSet *sets);

// Adds a BSPX lump. Call after store_lightmaps.
void store_lump(Scene *scene, const char *name, Bytes data);

// Writes the BSP, and the twins that go beside it. With no colours, those files stay as they are.
void store_files(Scene *scene, LightTwins twins);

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
