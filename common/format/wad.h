// Texture archives: WAD2 (Quake) and WAD3 (Half-Life).
#pragma once

#include "common/base/hash.h"
#include "common/cli/log.h"
#include "common/format/miptex.h"

typedef struct {
    char name[MIPTEX_NAME_SIZE + 1];
    uint32_t offset, size;
} WadEntry;

// Only the directory is in memory: a map uses a few textures of a large file.
typedef struct {
    const char *path;
    char version; // '2' or '3'
    ARRAY(WadEntry) entries;
    HashTable lookup;
    uint32_t palette_offset; // of its PALETTE lump, or 0
} Wad;

// These return null, or what is wrong with the file.
const char *wad_open(Arena *arena, const char *path, Wad *wad);
const char *wad_read_texture(Arena *arena, const Wad *wad, const WadEntry *entry, Miptex *texture);

// What in a WAD3's texture would mislead GoldSrc, which reads it as it lies. Null if nothing would.
const char *wad_entry_quirk(Arena *scratch, const Wad *wad, const WadEntry *entry);

// The 256 RGB triples of a WAD2's PALETTE lump, or null.
const uint8_t *wad_read_palette(Arena *arena, const Wad *wad);

// The first texture of that name in any letter case, or null.
const WadEntry *wad_find(const Wad *wad, const char *name);

// Where a WAD that a map names is on this computer, or null. Tries the path from the map's folder
// and the working folder, then ever shorter tails of it beside the map, under each of `folders`
// and under $WADROOT.
const char *wad_locate(Arena *arena, const char *path, const char *map_folder, Strings folders);

Bytes wad_write(Arena *arena, char version, const Miptexes *textures);
