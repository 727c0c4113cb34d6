#include "common/game/atlas.h"

#include "common/format/bspquery.h"

#include <string.h>

enum { PAGE_SIDE = 128 };

typedef struct {
    uint8_t heights[PAGE_SIDE]; // filled so far, for each column
    // For each width, the least height known not to fit. Pages only fill up, so most are passed
    // over at a glance.
    uint8_t refused[PAGE_SIDE];
} Page;

static bool has_lightmap(const Game *game, const Bsp *bsp, const BspFace *face) {
    const char *name = bsp_face_texture(bsp, face)->name;
    return !(bsp->texinfos.at[face->texinfo].flags & TEX_SPECIAL) && !game_texture_is_sky(name) &&
           !game_texture_is_liquid(game, name);
}

int64_t atlas_luxels(const Game *game, const Bsp *bsp, const BspFace *face) {
    const LightmapExtent extent = bsp_face_extent(bsp, face);
    return has_lightmap(game, bsp, face) ? (int64_t)extent.size[0] * extent.size[1] : 0;
}

// At the lowest spot, leftmost on ties. The engine never tries the last position in a row.
static bool place(Page *page, int width, int height) {
    if (height >= page->refused[width])
        return false;
    int lowest = PAGE_SIDE, best = 0;
    for (int x = 0; x < PAGE_SIDE - width; x++) {
        int rest = 0, column = width - 1;
        while (column >= 0 && page->heights[x + column] < lowest)
            rest = max_int(rest, page->heights[x + column--]);
        if (column >= 0) {
            x += column; // no spot that covers this column is lower
        } else {
            lowest = rest;
            best = x;
        }
    }
    if (lowest + height > PAGE_SIDE) {
        page->refused[width] = (uint8_t)(PAGE_SIDE - lowest + 1);
        return false;
    }
    memset(page->heights + best, lowest + height, (size_t)width);
    return true;
}

int atlas_pages(Arena *scratch, const Game *game, const Bsp *bsp, int most) {
    const ArenaMark mark = arena_mark(scratch);
    Page *pages = NEW(scratch, Page, most);
    int used = 0;
    int64_t left_over = 0;
    for (int i = 0; i < bsp->faces.count; i++) {
        if (!has_lightmap(game, bsp, &bsp->faces.at[i]))
            continue;
        const LightmapExtent extent = bsp_face_extent(bsp, &bsp->faces.at[i]);
        const int width = min_int(extent.size[0], PAGE_SIDE - 1);
        const int height = min_int(extent.size[1], PAGE_SIDE);
        int page = 0;
        for (; page < most; page++) {
            if (page == used)
                memset(pages[used++].refused, UINT8_MAX, PAGE_SIDE);
            if (place(&pages[page], width, height))
                break;
        }
        left_over += page == most ? width * height : 0;
    }
    arena_release(scratch, mark);
    return used + (int)((left_over + PAGE_SIDE * PAGE_SIDE - 1) / (PAGE_SIDE * PAGE_SIDE));
}
