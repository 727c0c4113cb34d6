// Choosing a palette for a picture.
#pragma once

#include "common/base/array.h"

typedef struct {
    uint8_t rgb[3];
    bool is_clear;
} Texel;

// Fills up to `most` entries from the texels that are not clear, and returns how many: at least 1.
int palette_choose(Arena *scratch, const Texel *texels, int count, int most, uint8_t (*palette)[3]);

int palette_nearest(uint8_t (*palette)[3], int size, Texel texel);
