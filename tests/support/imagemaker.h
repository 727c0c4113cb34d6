// Writes PNG and TGA files of every kind, all of one pattern.
#pragma once

#include "common/texture/texture.h"

// With `colour_type` and `bits` as the header has them. Its rows take the five filters in turn.
Bytes png_make(Arena *arena, int width, int height, int colour_type, int bits, bool interlaced);
// What a reader should find in it.
Texel png_made_texel(int x, int y, int colour_type, int bits);

// With `kind`, `bits` and `corner` as the header has them. A palette has 24 bits a colour.
Bytes tga_make(Arena *arena, int width, int height, int kind, int bits, int corner);
Texel tga_made_texel(int x, int y, int kind, int bits);
