#include "common/game/atlas.h"

#include "common/format/bspquery.h"

#include <string.h>

static bool has_lightmap(const Game *game, const Bsp *bsp, const BspFace *face) {
    const char *name = bsp_face_texture(bsp, face)->name;
    return !(bsp->texinfos.at[face->texinfo].flags & TEX_SPECIAL) && !game_texture_is_sky(name) &&
           !game_texture_is_liquid(game, name);
}

int64_t atlas_luxels(const Game *game, const Bsp *bsp, const BspFace *face) {
    const LightmapExtent extent = bsp_face_extent(bsp, face);
    return has_lightmap(game, bsp, face) ? (int64_t)extent.size[0] * extent.size[1] : 0;
}

AtlasBlock atlas_block(const Game *game, const Bsp *bsp, const BspFace *face) {
    if (!has_lightmap(game, bsp, face))
        return (AtlasBlock){0};
    const LightmapExtent extent = bsp_face_extent(bsp, face);
    return (AtlasBlock){min_int(extent.size[0], ATLAS_SIDE - 1),
                        min_int(extent.size[1], ATLAS_SIDE)};
}

static void raise_to(uint8_t *restrict rests, const uint8_t *restrict others) {
    for (int x = 0; x < ATLAS_SIDE; x++)
        rests[x] = rests[x] > others[x] ? rests[x] : others[x];
}

// The height at which a block would rest at each column is the greatest of the `width` from there.
// That is found for all columns at once, first for four columns, in loops that compilers
// vectorise.
static void seek_lowest(AtlasPage *page, int width) {
    uint8_t parts[2 * ATLAS_SIDE], rests[ATLAS_SIDE];
    const int part = min_int(width, 4);
    memcpy(parts, page->heights, ATLAS_SIDE);
    memset(parts + ATLAS_SIDE, UINT8_MAX, ATLAS_SIDE);
    for (int x = 1; x < part; x++)
        raise_to(parts, page->heights + x);
    memset(parts + ATLAS_SIDE - part, UINT8_MAX, 4);
    memcpy(rests, parts + width - part, ATLAS_SIDE);
    for (int x = 0; x < width - part; x += part)
        raise_to(rests, parts + x);
    uint8_t lowest = UINT8_MAX;
    for (int x = 0; x < ATLAS_SIDE; x++)
        lowest = rests[x] < lowest ? rests[x] : lowest;
    const uint8_t *leftmost = memchr(rests, lowest, ATLAS_SIDE);
    page->lowest[width].x = (uint8_t)(leftmost - rests);
    page->lowest[width].y = lowest;
}

static bool lowest_is_covered(const AtlasPage *page, int width) {
    return atlas_columns(page, page->lowest[width].x, width).highest > page->lowest[width].y;
}

AtlasSpot atlas_find(Atlas atlas, AtlasBlock block, int first_page) {
    const int width = block.width, highest = ATLAS_SIDE - block.height;
    for (int i = first_page; i < atlas.count; i++) {
        AtlasPage *page = &atlas.pages[i];
        if (page->lowest[width].y <= highest && lowest_is_covered(page, width))
            seek_lowest(page, width);
        if (page->lowest[width].y <= highest)
            return (AtlasSpot){i, page->lowest[width].x, page->lowest[width].y};
    }
    return (AtlasSpot){.page = atlas.count};
}

void atlas_put(Atlas atlas, AtlasBlock block, AtlasSpot spot) {
    memset(atlas.pages[spot.page].heights + spot.x, spot.y + block.height, (size_t)block.width);
}

int atlas_pages(Arena *scratch, const Game *game, const Bsp *bsp, int most) {
    const ArenaMark mark = arena_mark(scratch);
    const Atlas atlas = {NEW(scratch, AtlasPage, most), most};
    int used = 0;
    int64_t left_over = 0;
    for (int i = 0; i < bsp->faces.count; i++) {
        const AtlasBlock block = atlas_block(game, bsp, &bsp->faces.at[i]);
        if (!block.width)
            continue;
        const AtlasSpot spot = atlas_find(atlas, block, 0);
        used = max_int(used, min_int(spot.page + 1, most));
        if (spot.page < most)
            atlas_put(atlas, block, spot);
        else
            left_over += block.width * block.height;
    }
    arena_release(scratch, mark);
    return used + (int)((left_over + ATLAS_SIDE * ATLAS_SIDE - 1) / (ATLAS_SIDE * ATLAS_SIDE));
}
