// Every record in memory is a row of 32-bit words, so one string describes it in a file:
//   w  a word     b  four bytes     h  16 bits, unsigned
//   <  a box's minimum as 16 bits, rounded down     >  its maximum, rounded up
#include "common/format/bsplumps.h"

#include <string.h>

typedef struct {
    const char *name;
    size_t offset;             // of its member of Bsp
    const char *narrow, *wide; // null for plain bytes
} Layout;

#define AT(member) offsetof(Bsp, member)

static const Layout layouts[LUMP_COUNT] = {
    {"entities", AT(entities)},
    {"planes", AT(planes), "wwwww", "wwwww"},
    {"textures", AT(texture_lump)},
    {"vertices", AT(vertices), "www", "www"},
    {"visibility", AT(visibility)},
    {"nodes", AT(nodes), "whh<<<>>>hh", "wwwwwwwwwww"},
    {"texinfo", AT(texinfos), "wwwwwwwwww", "wwwwwwwwww"},
    {"faces", AT(faces), "hhwhhbw", "wwwwwbw"},
    {"lighting", AT(lighting)},
    {"clipnodes", AT(clipnodes), "whh", "www"},
    {"leaves", AT(leaves), "ww<<<>>>hhb", "wwwwwwwwwwb"},
    {"marksurfaces", AT(marks), "h", "w"},
    {"edges", AT(edges), "hh", "ww"},
    {"surfedges", AT(surfedges), "w", "w"},
    {"models", AT(models), "wwwwwwwwwwwwwwww", "wwwwwwwwwwwwwwww"},
};

_Static_assert(sizeof(BspPlane) == 20 && sizeof(Vec3f) == 12 && sizeof(BspNode) == 44 &&
                   sizeof(BspTexinfo) == 40 && sizeof(BspFace) == 28 && sizeof(BspLeaf) == 44 &&
                   sizeof(BspModel) == 64 && sizeof(int) == 4,
               "records are rows of 32-bit words");

// Any of the BSP's arrays, moved in and out with memcpy.
typedef ARRAY(uint8_t) Records;

const char *lump_name(Lump lump) {
    return layouts[lump].name;
}

static const char *fields_of(Lump lump, BspFormat format) {
    if (format == BSP_2PSB && (lump == LUMP_NODES || lump == LUMP_LEAVES))
        return lump == LUMP_NODES ? "www<<<>>>ww" : "ww<<<>>>wwb";
    return format == BSP_2 || format == BSP_2PSB ? layouts[lump].wide : layouts[lump].narrow;
}

static int field_size(char field) {
    return field == 'w' || field == 'b' ? 4 : 2;
}

static size_t record_size(const char *fields) {
    size_t size = (size_t)field_size(*fields);
    while (*++fields)
        size += (size_t)field_size(*fields);
    return size;
}

static void decode_field(char field, const uint8_t *from, uint8_t *to) {
    if (field == 'b') {
        memcpy(to, from, 4);
    } else if (field == 'w' || field == 'h') {
        const uint32_t word = field == 'w' ? load_u32(from) : load_u16(from);
        memcpy(to, &word, 4);
    } else {
        const float bound = (int16_t)load_u16(from);
        memcpy(to, &bound, 4);
    }
}

static void encode_field(char field, const uint8_t *from, uint8_t *to) {
    uint32_t word;
    float bound;
    memcpy(&word, from, 4);
    memcpy(&bound, from, 4);
    if (field == 'b')
        memcpy(to, from, 4);
    else if (field == 'w')
        store_u32(to, word);
    else if (field == 'h')
        store_u16(to, (uint16_t)word);
    else
        store_u16(to, (uint16_t)(int)clamp_float(field == '<' ? floorf(bound) : ceilf(bound),
                                                 INT16_MIN, INT16_MAX));
}

bool lump_decode(Arena *arena, Bsp *bsp, Lump lump, Bytes bytes) {
    void *member = (char *)bsp + layouts[lump].offset;
    const char *const fields = fields_of(lump, bsp->format);
    if (!fields) {
        *(Bytes *)member = bytes;
        return true;
    }
    const int count = (int)(bytes.size / record_size(fields));
    const Records records = {arena_alloc_raw(arena, count, 4 * strlen(fields)), count, count};
    memcpy(member, &records, sizeof records);
    const uint8_t *from = bytes.data;
    uint8_t *to = records.at;
    for (int i = 0; i < count; i++)
        for (const char *field = fields; *field; from += field_size(*field++), to += 4)
            decode_field(*field, from, to);
    return bytes.size % record_size(fields) == 0;
}

static Records records_of(const Bsp *bsp, Lump lump) {
    Records records;
    memcpy(&records, (const char *)bsp + layouts[lump].offset, sizeof records);
    return records;
}

Bytes bsp_write_lump(Arena *arena, const Bsp *bsp, Lump lump) {
    const char *const fields = fields_of(lump, bsp->format);
    if (!fields)
        return *(const Bytes *)(const void *)((const char *)bsp + layouts[lump].offset);
    const Records records = records_of(bsp, lump);
    const uint8_t *from = records.at;
    uint8_t *const start = arena_alloc_raw(arena, records.count, record_size(fields)), *to = start;
    for (int i = 0; i < records.count; i++)
        for (const char *field = fields; *field; to += field_size(*field++), from += 4)
            encode_field(*field, from, to);
    return (Bytes){start, (size_t)(to - start)};
}

// As QuakeSpasm reads them: a value is a node if there is such a node, which for up to 32767
// nodes is the same as reading it signed.
static void sign_children(int32_t children[2], int count) {
    for (int side = 0; side < 2; side++)
        if (children[side] >= max_int(count, 0x8000))
            children[side] -= 0x10000;
}

void lumps_sign_children(Bsp *bsp) {
    if (bsp->format == BSP_2 || bsp->format == BSP_2PSB)
        return;
    for (int i = 0; i < bsp->nodes.count; i++)
        sign_children(bsp->nodes.at[i].children, bsp->nodes.count);
    for (int i = 0; i < bsp->clipnodes.count; i++)
        sign_children(bsp->clipnodes.at[i].children, bsp->clipnodes.count);
}

static bool fields_fit(Records records, const char *fields) {
    const size_t width = strlen(fields);
    for (size_t field = 0; field < width; field++) {
        for (size_t i = 0; fields[field] == 'h' && i < (size_t)records.count; i++) {
            int32_t value;
            memcpy(&value, records.at + 4 * (i * width + field), 4);
            if (value > UINT16_MAX)
                return false;
        }
    }
    return true;
}

Lump bsp_overflow(const Bsp *bsp, BspFormat format) {
    if (format == BSP_2 || format == BSP_2PSB)
        return LUMP_COUNT;
    // Children share their 16 bits with the leaves, or with the contents values.
    if (max_int(bsp->nodes.count, 0x8000) + bsp->leaves.count > 0x10000)
        return bsp->nodes.count > bsp->leaves.count ? LUMP_NODES : LUMP_LEAVES;
    if (bsp->clipnodes.count > 0x10000 + CONTENTS_LADDER)
        return LUMP_CLIPNODES;
    for (int lump = 0; lump < LUMP_COUNT; lump++)
        if (layouts[lump].narrow && !fields_fit(records_of(bsp, (Lump)lump), layouts[lump].narrow))
            return (Lump)lump;
    return LUMP_COUNT;
}
