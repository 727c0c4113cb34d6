// Where textures come from besides a BSP: loose PNG and TGA files, WADs, and the game's palette.
// csg and rad both seek them here, so that they find the same ones.
#pragma once

#include "common/format/wad.h"

// An image may have sides up to MAX_TEXTURE_SIDE, but no more texels than this.
enum { MAX_IMAGE_TEXELS = 4096 * 4096 };

typedef struct {
    uint8_t rgb[3];
    bool is_clear; // it is less than half opaque
} Texel;

typedef struct {
    int width, height;
    Texel *texels; // in rows from the top left; null if only the size was asked for
} Bitmap;

typedef enum { READ_SIZE, READ_TEXELS } ImageDepth;

// inflate.c, pngread.c, tgaread.c, bitmap.c. Each reader returns null, or what is wrong.

// Unpacks a deflate stream (RFC 1951) until `out` is full.
const char *inflate_into(Bytes packed, uint8_t *out, size_t size);
const char *png_read(Arena *arena, Bytes file, ImageDepth depth, Bitmap *bitmap);
const char *tga_read(Arena *arena, Bytes file, ImageDepth depth, Bitmap *bitmap);

// Either of them, as the contents say.
const char *bitmap_read(Arena *arena, Bytes file, ImageDepth depth, Bitmap *bitmap);
// For the readers: sets the size that a header gives, if it is within the limits.
const char *bitmap_set_size(Bitmap *bitmap, uint32_t width, uint32_t height);
// Each new texel is the mean of the old ones that it covers.
Bitmap bitmap_resized(Arena *arena, Bitmap bitmap, int width, int height);

// quantise.c

// Fills up to `most` entries from the texels that are not clear, and returns how many: at least 1.
int palette_choose(Arena *scratch, const Texel *texels, int count, int most, uint8_t (*palette)[3]);
int palette_nearest(uint8_t (*palette)[3], int size, Texel texel);

// Quake's last 32 colours glow in the dark, and in both games the very last is clear in a {
// texture.
enum { PLAIN_COLOURS = 224, OPAQUE_COLOURS = 255 };

// Gives a named texture the bitmap's size, pixels and mips, in a palette of its own. Only a texture
// whose name starts with { has clear texels.
void miptex_paint(Arena *arena, Arena *scratch, Bitmap bitmap, int colours, Miptex *texture);

// search.c

typedef struct {
    const char *name; // the texture's
    const char *path;
    int rank; // of two files for one texture, the lower counts
} LooseImage;

typedef struct {
    Arena *arena;
    Log *log;
    const char *map_folder;
    Strings folders; // that flags name; the last counts most

    // The folders under textures/ that have been listed, and the images in them.
    Strings listed;
    ARRAY(LooseImage) images;
    HashTable lookup;
} TextureSearch;

// The file textures/NAME.png or .tga, in any letter case, or null. The working folder is tried,
// then the map's, and then the `folders`; a PNG in any of them comes before a TGA.
const char *image_find(TextureSearch *search, const char *name);
// Lets a texture that has no image go by another's file.
void image_alias(TextureSearch *search, const char *name, const char *path);
// False, with a warning, if the file cannot be read.
bool image_load(const TextureSearch *search, Arena *arena, const char *path, ImageDepth depth,
                Bitmap *bitmap);

// The 256 colours that a game's textures share, or null if only the stand-in is known. It is
// gfx/palette.lmp in one of the `folders` or above a folder called maps, or else a WAD's PALETTE.
const uint8_t *palette_find(const TextureSearch *search, Strings wad_paths);

// Makes a BSP's textures what the game will show, for lighting and pictures. They get pixels from
// loose images and from the WADs, which need not exist, and the game's palette if they have none.
void textures_complete(TextureSearch *search, Miptexes textures, bool has_palettes,
                       Strings wad_names);
