// GLQuake's packing of lightmaps into pages, which GoldSrc inherits: "AllocBlock: full".
#pragma once

#include "common/game/game.h"

// The luxels that a face takes up in the pages: none for sky and liquids.
int64_t atlas_luxels(const Game *game, const Bsp *bsp, const BspFace *face);

// How many pages the engine would fill, for any number up to `most`; beyond that, an estimate.
int atlas_pages(Arena *scratch, const Game *game, const Bsp *bsp, int most);
