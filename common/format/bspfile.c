// Reading and writing a BSP: the formats, each lump's records, and the container that holds them.
#include "common/format/bspfile.h"

#include "common/sys/file.h"

#include <string.h>

enum { BSP_HEADER_SIZE = 4 + 8 * LUMP_COUNT, BSPX_NAME_SIZE = 24, BSPX_ENTRY_SIZE = 32 };

const Format format_bsp29 = {"BSP 29", {29}, RECORDS_NARROW, .hull_count = 3, .light_channels = 1};
const Format format_bsp2 = {
    "BSP2", {'B', 'S', 'P', '2'}, RECORDS_WIDE, .hull_count = 3, .light_channels = 1};
const Format format_2psb = {
    "2PSB", {'2', 'P', 'S', 'B'}, RECORDS_WIDE_INDICES, .hull_count = 3, .light_channels = 1};
const Format format_bsp30 = {"BSP 30",
                             {30},
                             RECORDS_NARROW,
                             .hull_count = 4,
                             .light_channels = 3,
                             .has_palettes = true,
                             .may_be_blue_shift = true};

const char *contents_name(int contents) {
    static const char *const names[] = {"empty",      "solid",        "water",       "slime",
                                        "lava",       "sky",          "origin",      "clip",
                                        "current_0",  "current_90",   "current_180", "current_270",
                                        "current_up", "current_down", "translucent", "ladder"};
    return contents < 0 && contents >= -COUNT_OF(names) ? names[-1 - contents] : "unknown";
}

// Every record in memory is a row of 32-bit words, so one string describes it in a file:
//   w  a word     b  four bytes     h  16 bits, unsigned
//   <  a box's minimum as 16 bits, rounded down     >  its maximum, rounded up
typedef struct {
    const char *name;
    size_t offset;                     // of its member of Bsp
    const char *fields[RECORDS_COUNT]; // null for plain bytes
} LumpLayout;

#define AT(member) offsetof(Bsp, member)
#define ALWAYS(fields) \
    { fields, fields, fields }

static const LumpLayout layouts[LUMP_COUNT] = {
    {"entities", AT(entities)},
    {"planes", AT(planes), ALWAYS("wwwww")},
    {"textures", AT(texture_lump)},
    {"vertices", AT(vertices), ALWAYS("www")},
    {"visibility", AT(visibility)},
    {"nodes", AT(nodes), {"whh<<<>>>hh", "www<<<>>>ww", "wwwwwwwwwww"}},
    {"texinfo", AT(texinfos), ALWAYS("wwwwwwwwww")},
    {"faces", AT(faces), {"hhwhhbw", "wwwwwbw", "wwwwwbw"}},
    {"lighting", AT(lighting)},
    {"clipnodes", AT(clipnodes), {"whh", "www", "www"}},
    {"leaves", AT(leaves), {"ww<<<>>>hhb", "ww<<<>>>wwb", "wwwwwwwwwwb"}},
    {"marksurfaces", AT(marks), {"h", "w", "w"}},
    {"edges", AT(edges), {"hh", "ww", "ww"}},
    {"surfedges", AT(surfedges), ALWAYS("w")},
    {"models", AT(models), ALWAYS("wwwwwwwwwwwwwwww")},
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

static const char *fields_of(Lump lump, const Format *format) {
    return layouts[lump].fields[format->records];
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

// One field of every record. A lump is coded a column at a time, so that each loop has one job.
typedef struct {
    const uint8_t *from;
    uint8_t *to;
    size_t from_step, to_step;
    int count;
} Column;

#define EACH_FIELD(column) \
    for (; (column).count--; (column).from += (column).from_step, (column).to += (column).to_step)

static void decode_column(char field, Column at) {
    if (field == 'b')
        EACH_FIELD(at)
            memcpy(at.to, at.from, 4);
    else if (field == 'w')
        EACH_FIELD(at)
            memcpy(at.to, &(uint32_t){load_u32(at.from)}, 4);
    else if (field == 'h')
        EACH_FIELD(at)
            memcpy(at.to, &(uint32_t){load_u16(at.from)}, 4);
    else
        EACH_FIELD(at)
            memcpy(at.to, &(float){(int16_t)load_u16(at.from)}, 4);
}

static uint32_t word_at(const uint8_t *at) {
    uint32_t word;
    memcpy(&word, at, 4);
    return word;
}

static uint16_t narrow_bound(const uint8_t *at, bool rounds_up) {
    float bound;
    memcpy(&bound, at, 4);
    return (uint16_t)(int)clamp_float(rounds_up ? ceilf(bound) : floorf(bound), INT16_MIN,
                                      INT16_MAX);
}

static void encode_column(char field, Column at) {
    if (field == 'b')
        EACH_FIELD(at)
            memcpy(at.to, at.from, 4);
    else if (field == 'w')
        EACH_FIELD(at)
            store_u32(at.to, word_at(at.from));
    else if (field == 'h')
        EACH_FIELD(at)
            store_u16(at.to, (uint16_t)word_at(at.from));
    else
        EACH_FIELD(at)
            store_u16(at.to, narrow_bound(at.from, field == '>'));
}

// Fills the BSP's array from a lump. False if it is not whole records. Nodes are decoded before
// clipnodes or leaves are known, so 16-bit children stay unsigned until lumps_sign_children.
static bool lump_decode(Arena *arena, Bsp *bsp, Lump lump, Bytes bytes) {
    void *member = (char *)bsp + layouts[lump].offset;
    const char *const fields = fields_of(lump, bsp->format);
    if (!fields) {
        *(Bytes *)member = bytes;
        return true;
    }
    const int count = (int)(bytes.size / record_size(fields));
    const Records records = {arena_alloc_raw(arena, count, 4 * strlen(fields)), count, count};
    memcpy(member, &records, sizeof records);
    Column column = {bytes.data, records.at, record_size(fields), 4 * strlen(fields), count};
    for (const char *field = fields; count && *field;
         column.from += field_size(*field++), column.to += 4)
        decode_column(*field, column);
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
    const size_t size = record_size(fields);
    uint8_t *const start = arena_alloc_raw(arena, records.count, size);
    Column column = {records.at, start, 4 * strlen(fields), size, records.count};
    for (const char *field = fields; records.count && *field;
         column.to += field_size(*field++), column.from += 4)
        encode_column(*field, column);
    const Bytes bytes = {start, size * (size_t)records.count};
    const BlankedLump *read = &bsp->origin.blanked[lump];
    return read->in_file.size && bytes_equal(bytes, read->blanked) ? read->in_file : bytes;
}

// As QuakeSpasm reads them: a value is a node if there is such a node, which for up to 32767
// nodes is the same as reading it signed.
static void sign_children(int32_t children[2], int count) {
    for (int side = 0; side < 2; side++)
        if (children[side] >= max_int(count, 0x8000))
            children[side] -= 0x10000;
}

static void lumps_sign_children(Bsp *bsp) {
    if (format_is_wide(bsp->format))
        return;
    for (int i = 0; i < bsp->nodes.count; i++)
        sign_children(bsp->nodes.at[i].children, bsp->nodes.count);
    for (int i = 0; i < bsp->clipnodes.count; i++)
        sign_children(bsp->clipnodes.at[i].children, bsp->clipnodes.count);
}

static bool fields_fit(Records records, const char *fields) {
    const size_t width = strlen(fields);
    for (size_t field = 0; field < width; field++)
        for (size_t i = 0; fields[field] == 'h' && i < (size_t)records.count; i++)
            if ((int32_t)word_at(records.at + 4 * (i * width + field)) > UINT16_MAX)
                return false;
    return true;
}

Lump bsp_overflow(const Bsp *bsp, const Format *format) {
    if (format_is_wide(format))
        return LUMP_COUNT;
    // Children share their 16 bits with the leaves, or with the contents values.
    if (max_int(bsp->nodes.count, 0x8000) + bsp->leaves.count > 0x10000)
        return bsp->nodes.count > bsp->leaves.count ? LUMP_NODES : LUMP_LEAVES;
    if (bsp->clipnodes.count > 0x10000 + CONTENTS_LADDER)
        return LUMP_CLIPNODES;
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        if (fields_of(lump, format) && !fields_fit(records_of(bsp, lump), fields_of(lump, format)))
            return lump;
    return LUMP_COUNT;
}

// Where the header gives a lump's offset, and then its size.
static size_t slot_of(const Bsp *bsp, Lump lump) {
    return 4 + 8 * (size_t)(bsp->blue_shift && lump <= LUMP_PLANES ? lump ^ 1 : lump);
}

static _Noreturn void damaged(Log *log, const char *path, const char *lump, const char *fault) {
    log_fatal(log, place_in(path, 0),
              "the %s lump is damaged: %s; get a good copy of the file, or compile it again", lump,
              fault);
}

static const Format *read_format(Log *log, const char *path, Bytes bytes) {
    if (bytes.size < BSP_HEADER_SIZE)
        log_fatal(log, place_in(path, 0),
                  "the header is cut short, so no lump can be found; get a good copy of the file");
    if (bytes_start_with(bytes_slice(bytes, BSP_HEADER_SIZE, bytes.size - BSP_HEADER_SIZE), "XASH"))
        log_fatal(log, place_in(path, 0),
                  "the header has Xash's extra lumps, which would be lost; use the compiler that "
                  "made it");
    const Format *const formats[] = {&format_bsp29, &format_bsp30, &format_bsp2, &format_2psb};
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (memcmp(bytes.data, formats[i]->magic, 4) == 0)
            return formats[i];
    log_fatal(log, place_in(path, 0),
              "the header is not that of a BSP 29, BSP 30 or BSP2; give a Half-Life or Quake map");
}

static bool slot_names_classes(Bytes file, size_t slot) {
    const int64_t offset = load_u32(file.data + slot), size = load_u32(file.data + slot + 4);
    const Bytes word = bytes_of_text("\"classname\"");
    for (int64_t at = 0; bytes_hold(file, offset, size) && at + (int64_t)word.size <= size; at++)
        if (file.data[offset + at] == '"' &&
            memcmp(file.data + offset + at, word.data, word.size) == 0)
            return true;
    return false;
}

typedef ARRAY(Bytes) Slices; // of a file

static void read_bspx(Arena *arena, Log *log, const char *path, Bytes file, size_t start, Bsp *bsp,
                      Slices *covered) {
    Reader reader = {file, (start + 3) / 4 * 4};
    if (!bytes_start_with(read_bytes(&reader, 4), "BSPX"))
        return;
    ARRAY_NEW(arena, &bsp->bspx, read_count(&reader, BSPX_ENTRY_SIZE));
    size_t total = 0;
    for (int i = 0; i < bsp->bspx.count; i++) {
        memcpy(bsp->bspx.at[i].name, read_bytes(&reader, BSPX_NAME_SIZE).data, BSPX_NAME_SIZE);
        const uint32_t offset = read_u32(&reader), size = read_u32(&reader);
        total += size;
        if (!bytes_hold(file, offset, size) || total > file.size)
            damaged(log, path, "BSPX", "a part lies outside the file");
        bsp->bspx.at[i].data = bytes_slice(file, offset, size);
        ARRAY_PUSH(arena, covered, bsp->bspx.at[i].data);
    }
    if (reader.failed)
        damaged(log, path, "BSPX", "its directory is cut short");
    ARRAY_PUSH(arena, covered, bytes_slice(file, start, reader.offset - start));
}

static int by_start(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const Bytes *)a)->data, ((const Bytes *)b)->data);
}

static bool is_blank(Bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i])
            return false;
    return true;
}

// Gathers what no lump covers. Up to three bytes after a lump only align the next.
static void keep_outside_bytes(Arena *arena, Bytes file, Slices covered, BspOrigin *origin) {
    sort_stable(arena, covered.at, covered.count, sizeof *covered.at, by_start, NULL);
    Buffer trailer = {.arena = arena};
    size_t end = BSP_HEADER_SIZE;
    for (int i = 0; i < covered.count; i++) {
        const size_t start = (size_t)(covered.at[i].data - file.data);
        if (!covered.at[i].size)
            continue;
        const Bytes gap = bytes_slice(file, end, start > end ? start - end : 0);
        if (end == BSP_HEADER_SIZE)
            origin->preamble = gap;
        else if (gap.size > 3 && !is_blank(gap))
            buffer_append(&trailer, gap.data, gap.size);
        end = start + covered.at[i].size > end ? start + covered.at[i].size : end;
    }
    while (end % 4 && end < file.size && !file.data[end])
        end++;
    buffer_append(&trailer, file.data + end, file.size - end);
    origin->trailer = buffer_bytes(&trailer);
}

Bsp bsp_read(Arena *arena, Log *log, const char *path, Bytes bytes) {
    Bsp bsp = {.format = read_format(log, path, bytes)};
    bsp.blue_shift = bsp.format->may_be_blue_shift && !slot_names_classes(bytes, 4) &&
                     slot_names_classes(bytes, 12);

    size_t end = BSP_HEADER_SIZE;
    Slices lumps = {0};
    for (Lump lump = 0; lump < LUMP_COUNT; lump++) {
        const uint8_t *slot = bytes.data + slot_of(&bsp, lump);
        const size_t size = load_u32(slot + 4), offset = load_u32(slot);
        if (size && !bytes_hold(bytes, (int64_t)offset, (int64_t)size))
            damaged(log, path, lump_name(lump), "it lies outside the file, which may be cut short");
        ARRAY_PUSH(arena, &lumps, bytes_slice(bytes, size ? offset : 0, size));
        if (!lump_decode(arena, &bsp, lump, lumps.at[lump]))
            damaged(log, path, lump_name(lump), "it is not a whole number of records");
        end = offset + size > end && offset + size <= bytes.size ? offset + size : end;
    }
    lumps_sign_children(&bsp);
    const bool has_palettes = bsp.format->has_palettes;
    const char *fault = texture_lump_read(arena, bsp.texture_lump, has_palettes, &bsp.textures);
    bool blanked[LUMP_COUNT] = {false};
    const Lump faulty = fault ? LUMP_TEXTURES : bsp_validate(arena, &bsp, blanked, &fault);
    if (faulty != LUMP_COUNT)
        damaged(log, path, lump_name(faulty), fault);
    for (Lump lump = 0; lump < LUMP_COUNT; lump++) {
        if (!blanked[lump])
            continue;
        log_verbose(log, "the %s lump holds garbage that engines pass over", lump_name(lump));
        const Bytes now = bsp_write_lump(arena, &bsp, lump);
        bsp.origin.blanked[lump] = (BlankedLump){lumps.at[lump], now};
    }

    read_bspx(arena, log, path, bytes, end, &bsp, &lumps);
    keep_outside_bytes(arena, bytes, lumps, &bsp.origin);
    return bsp;
}

Bsp bsp_load(Arena *arena, Log *log, const char *path) {
    const FileState state = platform_file_state(path);
    Bsp bsp = bsp_read(arena, log, path, log_read_file(log, arena, path));
    bsp.origin.path = platform_absolute_path(arena, path);
    bsp.origin.state = state;
    return bsp;
}

// A file as the pieces that it is made of, so that the large lumps are never copied.
typedef struct {
    ARRAY(Bytes) parts;
    size_t size;
} Pieces;

// Adds a piece, padded to a multiple of four, and notes its offset and size at `slot`.
static void add_piece(Arena *arena, Pieces *file, Bytes piece, uint8_t *slot) {
    static const uint8_t zeros[4] = {0};
    if (slot) {
        store_u32(slot, (uint32_t)file->size);
        store_u32(slot + 4, (uint32_t)piece.size);
    }
    const size_t padding = (4 - piece.size % 4) % 4;
    ARRAY_PUSH(arena, &file->parts, piece);
    ARRAY_PUSH(arena, &file->parts, (Bytes){zeros, padding});
    file->size += piece.size + padding;
}

static void add_bspx(Arena *arena, Pieces *file, const Bsp *bsp) {
    Buffer directory = {.arena = arena};
    buffer_append(&directory, "BSPX", 4);
    buffer_i32(&directory, bsp->bspx.count);
    uint8_t *entry = buffer_extend(&directory, (size_t)bsp->bspx.count * BSPX_ENTRY_SIZE);
    add_piece(arena, file, buffer_bytes(&directory), NULL);
    for (int i = 0; i < bsp->bspx.count; i++, entry += BSPX_ENTRY_SIZE) {
        memcpy(entry, bsp->bspx.at[i].name, BSPX_NAME_SIZE);
        add_piece(arena, file, bsp->bspx.at[i].data, entry + BSPX_NAME_SIZE);
    }
}

static Pieces pieces_of(Arena *arena, const Bsp *bsp) {
    Pieces file = {.size = 0};
    uint8_t *header = NEW(arena, uint8_t, BSP_HEADER_SIZE);
    memcpy(header, bsp->format->magic, 4);
    add_piece(arena, &file, (Bytes){header, BSP_HEADER_SIZE}, NULL);
    add_piece(arena, &file, bsp->origin.preamble, NULL);
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        add_piece(arena, &file, bsp_write_lump(arena, bsp, lump), header + slot_of(bsp, lump));
    if (bsp->bspx.count)
        add_bspx(arena, &file, bsp);
    ARRAY_PUSH(arena, &file.parts, bsp->origin.trailer);
    return file;
}

Bytes bsp_write(Arena *arena, const Bsp *bsp) {
    const Pieces file = pieces_of(arena, bsp);
    Buffer out = {.arena = arena};
    for (int i = 0; i < file.parts.count; i++)
        buffer_append(&out, file.parts.at[i].data, file.parts.at[i].size);
    return buffer_bytes(&out);
}

// A new file takes the old one's place, which is safe, but which some things do not follow.
static void tell_of_replacing(Log *log, const char *path, FileState old) {
    const Place place = place_in(path, 0);
    if (old.is_read_only)
        log_notice(log, place, "the file is read-only; it was replaced all the same, and stays so");
    if (old.names > 1)
        log_notice(log, place,
                   "the file's other hard links still hold the old map; link them again");
    if (old.version && old.owner != platform_file_state(path).owner)
        log_notice(log, place,
                   "this user cannot give the new file the old one's owner or group; run chown");
}

// Whether the file that the BSP came from is about to be replaced, and has changed since.
static bool is_overtaken(Arena *arena, const char *path, const Bsp *bsp) {
    return bsp->origin.path && text_equal(bsp->origin.path, platform_absolute_path(arena, path)) &&
           platform_file_state(path).version != bsp->origin.state.version;
}

typedef struct {
    const char *path, *failure; // of the first file that could not be written
    bool is_overtaken;
} SaveOutcome;

// Every file is drafted before any is replaced. The BSP is replaced first, since a running game may
// hold it: then the old one keeps its companions.
static SaveOutcome save_together(Arena *arena, const char *path, const Bsp *bsp,
                                 const Companion *companions, int count) {
    const Pieces file = pieces_of(arena, bsp);
    Draft own, *drafts = NEW(arena, Draft, count);
    SaveOutcome outcome = {path,
                           draft_write_parts(arena, path, file.parts.at, file.parts.count, &own)};
    for (int i = 0; !outcome.failure && i < count; i++)
        if (companions[i].contents.data)
            outcome = (SaveOutcome){companions[i].path,
                                    draft_write_parts(arena, companions[i].path,
                                                      &companions[i].contents, 1, &drafts[i])};
    outcome.is_overtaken = !outcome.failure && is_overtaken(arena, path, bsp);
    if (outcome.failure || outcome.is_overtaken)
        draft_discard(own);
    else
        outcome = (SaveOutcome){path, draft_commit(own)};

    for (int i = 0; i < count; i++) {
        if (outcome.failure || outcome.is_overtaken)
            draft_discard(drafts[i]);
        else if (companions[i].contents.data)
            outcome = (SaveOutcome){companions[i].path, draft_commit(drafts[i])};
        else
            file_remove(companions[i].path);
    }
    return outcome;
}

void bsp_save(Log *log, const char *path, const Bsp *bsp, const Companion *companions, int count) {
    const Lump overflow = bsp_overflow(bsp, bsp->format);
    if (overflow != LUMP_COUNT)
        log_fatal(log, place_in(path, 0),
                  "the %s lump needs larger numbers than %s can store; simplify the map",
                  lump_name(overflow), bsp->format->name);
    const FileState old = platform_file_state(path);
    Arena arena = {0};
    const SaveOutcome outcome = save_together(&arena, path, bsp, companions, count);
    arena_free(&arena);
    log_check_write(log, outcome.path, outcome.failure);
    if (outcome.is_overtaken)
        log_fatal(log, place_in(path, 0),
                  "another program changed the file during this run, and its version stays; run "
                  "this again once that has finished");
    tell_of_replacing(log, path, old);
}
