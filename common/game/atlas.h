// GLQuake's packing of lightmaps into pages, which GoldSrc inherits: "AllocBlock: full".
#pragma once

#include "common/game/game.h"

enum { ATLAS_SIDE = 128 };

// A lightmap's size in luxels.
typedef struct {
    int width, height;
} AtlasBlock;

typedef struct {
    uint8_t heights[ATLAS_SIDE]; // filled so far, for each column; the engine never uses the last
    // For each width, the lowest spot when it was last sought. A page only fills up, so none is
    // lower now, and this is still the lowest unless something has been put on it.
    struct {
        uint8_t x, y;
    } lowest[ATLAS_SIDE];
} AtlasPage;

// Pages start zeroed.
typedef struct {
    AtlasPage *pages;
    int count;
} Atlas;

typedef struct {
    int page, x, y; // the page is the atlas's count if there is no room
} AtlasSpot;

// No more than a page, and of no size for sky and liquids.
AtlasBlock atlas_block(const Game *game, const Bsp *bsp, const BspFace *face);

// Where the engine would put a block: in the first page with room, at the lowest spot, leftmost on
// ties. The search starts at `first_page`.
AtlasSpot atlas_find(Atlas atlas, AtlasBlock block, int first_page);
void atlas_put(Atlas atlas, AtlasBlock block, AtlasSpot spot);

// The luxels that a face takes up in the pages: none for sky and liquids.
int64_t atlas_luxels(const Game *game, const Bsp *bsp, const BspFace *face);

// How many pages the engine would fill, for any number up to `most`; beyond that, an estimate.
int atlas_pages(Arena *scratch, const Game *game, const Bsp *bsp, int most);
