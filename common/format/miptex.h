// Textures, as WADs and the BSP's texture lump both store them.
#pragma once

#include "common/base/array.h"
#include "common/base/bytes.h"

enum { MIPTEX_NAME_SIZE = 16, MIPTEX_HEADER_SIZE = 40, MAX_TEXTURE_SIDE = 8192 };
enum { PALETTE_SIZE = 256 * 3 };

typedef struct {
    char name[MIPTEX_NAME_SIZE + 1];
    int width, height;      // 0 for a texture that the lump marks as missing
    const uint8_t *mips[4]; // palette indices at scale 1 to 1/8; null if kept in a WAD
    const uint8_t *palette; // 256 RGB triples; null where the game has one palette for all
} Miptex;

typedef ARRAY(Miptex) Miptexes;

// It has a name, but its pixels are kept elsewhere.
static inline bool miptex_lacks_pixels(const Miptex *texture) {
    return !texture->mips[0] && texture->name[0];
}

// Reads the texture at the start of `bytes`, pointing into them. Returns null, or what is wrong.
// A palette of fewer than 256 colours is filled up in `arena`.
const char *miptex_read(Arena *arena, Bytes bytes, bool has_palette, Miptex *texture);

// Without gaps, as the engines assume. A texture with no pixels is its header alone.
void miptex_write(Buffer *out, const Miptex *texture);

// Fills the three smaller mips from mips[0] by taking every second, fourth and eighth texel.
void miptex_make_mips(Arena *arena, Miptex *texture);

// The textures of a texture lump. Returns null, or what is wrong with it.
const char *texture_lump_read(Arena *arena, Bytes lump, bool has_palettes, Miptexes *textures);
Bytes texture_lump_write(Arena *arena, const Miptexes *textures);

// To write that lump piece by piece: its directory, and then an entry for each texture.
size_t texture_lump_size(const Miptexes *textures);
void texture_lump_write_directory(Buffer *out, const Miptexes *textures);
void texture_lump_write_entry(Buffer *out, const Miptex *texture);

// The colours of a texture's indices: its own palette, or else Quake's.
void miptex_colours(const Miptex *texture, uint8_t colours[256][3]);
