// A BSP in memory. Every format is widened to the same records, and narrowed again on writing;
// a lump that is not changed is written back byte for byte.
#pragma once

#include "common/cli/log.h"
#include "common/format/miptex.h"
#include "common/math/vec3f.h"

// How wide a format's records are.
typedef enum {
    RECORDS_NARROW,       // indices and bounds in 16 bits
    RECORDS_WIDE_INDICES, // indices in 32 bits, bounds in 16
    RECORDS_WIDE,         // indices in 32 bits, bounds as floats
    RECORDS_COUNT
} RecordWidth;

// A version of the file. It says all that reading and writing need, whatever the game.
typedef struct {
    const char *name;
    uint8_t magic[4];
    RecordWidth records;
    int hull_count;     // of a model's head nodes, how many mean something
    int light_channels; // bytes a luxel in the lighting lump
    bool has_palettes;  // each texture carries its own
    bool may_be_blue_shift;
} Format;

extern const Format format_bsp29, format_bsp30, format_bsp2, format_2psb;

static inline bool format_is_wide(const Format *format) {
    return format->records != RECORDS_NARROW;
}

// As a leaf or clipnode stores them.
typedef enum {
    CONTENTS_EMPTY = -1,
    CONTENTS_SOLID = -2,
    CONTENTS_WATER = -3,
    CONTENTS_SLIME = -4,
    CONTENTS_LAVA = -5,
    CONTENTS_SKY = -6,
    CONTENTS_CURRENT_0 = -9,
    CONTENTS_CURRENT_90 = -10,
    CONTENTS_CURRENT_180 = -11,
    CONTENTS_CURRENT_270 = -12,
    CONTENTS_CURRENT_UP = -13,
    CONTENTS_CURRENT_DOWN = -14,
    CONTENTS_TRANSLUCENT = -15,
    CONTENTS_LADDER = -16,
} Contents;

const char *contents_name(int contents);

static inline bool contents_are_opaque(int contents) {
    return contents == CONTENTS_SOLID || contents == CONTENTS_SKY;
}

typedef enum {
    LUMP_ENTITIES,
    LUMP_PLANES,
    LUMP_TEXTURES,
    LUMP_VERTICES,
    LUMP_VISIBILITY,
    LUMP_NODES,
    LUMP_TEXINFO,
    LUMP_FACES,
    LUMP_LIGHTING,
    LUMP_CLIPNODES,
    LUMP_LEAVES,
    LUMP_MARKSURFACES,
    LUMP_EDGES,
    LUMP_SURFEDGES,
    LUMP_MODELS,
    LUMP_COUNT
} Lump;

enum {
    TEX_SPECIAL = 1, // texinfo flag: no lightmap, and no limit on extents
    MAX_HULLS = 4,
    MAX_FACE_STYLES = 4,
    NO_STYLE = 255,
    LUXEL_SIZE = 16, // texels
};

typedef struct {
    Vec3f normal;
    float dist;
    int32_t type;
} BspPlane;

typedef struct {
    int32_t plane;
    int32_t children[2]; // front, back; a negative child c is leaf -1 - c
    Vec3f mins, maxs;    // rounded outwards by the writer where the format holds integers
    int32_t first_face, face_count;
} BspNode;

typedef struct {
    float axes[2][4]; // s, then t: x, y, z, offset
    int32_t texture;
    int32_t flags;
} BspTexinfo;

typedef struct {
    int32_t plane, side;
    int32_t first_edge, edge_count; // in surfedges
    int32_t texinfo;
    uint8_t styles[MAX_FACE_STYLES];
    int32_t light_offset; // in bytes; -1 for none
} BspFace;

typedef struct {
    int32_t plane;
    int32_t children[2]; // a negative child is a contents value
} BspClipnode;

typedef struct {
    int32_t contents;
    int32_t vis_offset; // -1 sees everything
    Vec3f mins, maxs;
    int32_t first_mark, mark_count;
    uint8_t ambient[4]; // water, sky, slime, lava
} BspLeaf;

typedef struct {
    int32_t vertices[2];
} BspEdge;

typedef struct {
    Vec3f mins, maxs, origin;
    int32_t heads[MAX_HULLS]; // a node for hull 0, then clipnodes or contents values
    int32_t visleafs;
    int32_t first_face, face_count;
} BspModel;

typedef struct {
    char name[25];
    Bytes data;
} BspxLump;

// A lump that was read with garbage in it. The writer puts the garbage back, unless the lump has
// changed since.
typedef struct {
    Bytes in_file, blanked;
} BlankedLump;

// What a file holds beyond the map, and how it was found: all that is needed to lose nothing.
typedef struct {
    Bytes preamble; // between the header and the first lump
    Bytes trailer;  // all else that lies outside the lumps, such as an author's signature
    BlankedLump blanked[LUMP_COUNT];
    const char *path; // null unless it was loaded
    FileState state;
} BspOrigin;

typedef struct {
    const Format *format;
    bool blue_shift; // the header's first two slots are swapped

    Bytes entities;
    Bytes texture_lump;
    Bytes visibility;
    Bytes lighting;
    ARRAY(BspPlane) planes;
    ARRAY(Vec3f) vertices;
    ARRAY(BspNode) nodes;
    ARRAY(BspTexinfo) texinfos;
    ARRAY(BspFace) faces;
    ARRAY(BspClipnode) clipnodes;
    ARRAY(BspLeaf) leaves;
    Ints marks;
    ARRAY(BspEdge) edges;
    Ints surfedges;
    ARRAY(BspModel) models;
    ARRAY(BspxLump) bspx;

    Miptexes textures; // a view of texture_lump; the writer does not look at it
    BspOrigin origin;
} Bsp;

#define MAX_BSP_COORDINATE 1e7f // of any point or plane that is read

// Checks every index, offset and run length, and that the trees are trees, so that later code
// need not. Damage is fatal, with an error that names the lump. The result points into `bytes`.
Bsp bsp_read(Arena *arena, Log *log, const char *path, Bytes bytes);
Bsp bsp_load(Arena *arena, Log *log, const char *path);

// What bsp_read checks of the records. Returns LUMP_COUNT, or the damaged lump and its fault. Notes
// the lumps in which it has blanked garbage that engines pass over.
Lump bsp_validate(Arena *scratch, Bsp *bsp, bool blanked[LUMP_COUNT], const char **fault);

// The first lump that the format's fields are too narrow for, or LUMP_COUNT if all fit.
Lump bsp_overflow(const Bsp *bsp, const Format *format);

// The BSP must fit its format; bsp_save reports one that does not.
Bytes bsp_write(Arena *arena, const Bsp *bsp);
Bytes bsp_write_lump(Arena *arena, const Bsp *bsp, Lump lump);

// A file that belongs with a BSP, such as its .lit. One with null data is outdated, and is removed.
typedef struct {
    const char *path;
    Bytes contents;
} Companion;

// Writes all the files or, if one cannot be written, none. Refuses to put a BSP back over a file
// that has changed since it was loaded.
void bsp_save(Log *log, const char *path, const Bsp *bsp, const Companion *companions, int count);

const char *lump_name(Lump lump);
