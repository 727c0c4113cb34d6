// The light in a compiled map, found as an engine finds it.
#pragma once

#include "common/format/bspquery.h"

// A face may have a lightmap of each kind. An engine draws the last kind that it knows.
typedef enum { LUXELS_ORDINARY, LUXELS_SHIFTED, LUXELS_DECOUPLED, LUXEL_KINDS } LuxelKind;

enum {
    ORDINARY_SHIFT = 4, // LUXEL_SIZE is 2 to this power
    MOST_SHIFT = 8,
    MOST_STYLES = 16, // on a face, in FTEQW
};

// Where one lightmap lies on its face and in the lighting lump.
typedef struct {
    BspTexinfo texinfo; // of a texture for which these would be the ordinary luxels
    LightmapExtent extent;
    int shift;
    int32_t offset; // in bytes; -1 for none
    int style_count;
    uint8_t styles[MOST_STYLES];
} LightmapLayout;

static inline int64_t layout_luxels(const LightmapLayout *layout) {
    return (int64_t)layout->extent.size[0] * layout->extent.size[1];
}

// A file beside the BSP is QLIT, one of these, and then an entry for each luxel of the lump.
enum { LIT_BYTES = 1, LIT_HDR = 0x10001 };

// An HDR luxel is three numbers of 9 bits, and an exponent of 5 by which they share a factor.
enum { HDR_BITS = 9, HDR_BIAS = 17 }; // with that bias, they are on the scale of bytes

// A link of the light grid's octree is a node's number, unless it has one of these bits.
#define GRID_LEAF UINT32_C(0x80000000)
#define GRID_SOLID UINT32_C(0x40000000)
enum { SOLID_POINT = 255 }; // in place of a point's count of styles

// stored.c

// A BSPX lump's contents; empty if there is none.
Bytes bspx_find(const Bsp *bsp, const char *name);

// A face's luxels by other axes than its texture's, or by those at another scale. No light yet.
LightmapLayout layout_along(const Bsp *bsp, const BspFace *face, BspTexinfo texinfo);
LightmapLayout layout_shifted(const Bsp *bsp, const BspFace *face, int shift);

// The layout of each face, or null if the BSP has no sound lump for the kind.
LightmapLayout *layouts_read(Arena *arena, const Bsp *bsp, LuxelKind kind);

typedef enum {
    VIEW_BEST,     // as an engine that reads everything
    VIEW_ORDINARY, // as one that reads only the ordinary lightmaps and an ordinary .lit
    VIEW_DIRECTIONS,
    VIEW_GRID,
} LightView;

typedef struct StoredGrid StoredGrid;

typedef struct {
    const Bsp *bsp;
    LightView view;
    const LightmapLayout *layouts;
    Bytes luxels; // the lighting lump, or what stands in for it
    int width;    // bytes a luxel: 1 for grey, 3 for colours or directions, 4 for HDR
    const StoredGrid *grid;
    bool style_is_off[256];
} StoredLight;

// With a path, the files beside the BSP count too. If the map lacks what the view needs, there are
// neither luxels nor a grid.
StoredLight stored_light_read(Arena *arena, const Bsp *bsp, const char *path, LightView view);

// The sum of a luxel's styles that are on, on the scale of bytes; or the first style's direction.
Vec3f stored_luxel(const StoredLight *light, const LightmapLayout *layout, int s, int t);

// The same for a model that stands at a point: a blend of the open grid points around it.
Vec3f stored_grid_light(const StoredLight *light, Vec3 point);
