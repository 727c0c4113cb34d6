// GLQuake's packing of lightmaps into pages, which GoldSrc inherits: "AllocBlock: full".
#pragma once

#include "common/game/game.h"

enum { ATLAS_SIDE = 128 };
enum { ATLAS_RUN = 16 }; // columns are read this many at a time

// A lightmap's size in luxels.
typedef struct {
    int width, height;
} AtlasBlock;

typedef struct {
    // Filled so far, for each column. The engine never uses the last, and the rest is padding.
    uint8_t heights[ATLAS_SIDE + ATLAS_RUN];
    // For each width, the lowest spot when it was last sought. A page only fills up, so none is
    // lower now, and this is still the lowest unless something has been put on it.
    struct {
        uint8_t x, y;
    } lowest[ATLAS_SIDE];
} AtlasPage;

// The heights of some columns of a page.
typedef struct {
    int highest, sum;
} AtlasColumns;

// In runs of one length, which compilers vectorise.
static inline AtlasColumns atlas_columns(const AtlasPage *page, int x, int width) {
    static const uint8_t places[ATLAS_RUN] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint8_t highest = 0;
    uint16_t sum = 0;
    for (; width > 0; x += ATLAS_RUN, width -= ATLAS_RUN)
        for (int i = 0; i < ATLAS_RUN; i++) {
            const uint8_t height =
                page->heights[x + i] & (places[i] < (uint8_t)width ? UINT8_MAX : 0);
            highest = height > highest ? height : highest;
            sum = (uint16_t)(sum + height);
        }
    return (AtlasColumns){highest, sum};
}

// Pages start zeroed.
typedef struct {
    AtlasPage *pages;
    int count;
} Atlas;

typedef struct {
    int page; // the atlas's count if there is no room
    uint8_t x, y;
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
