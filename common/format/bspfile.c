// The container: the header, the lumps' places, and the BSPX lumps after them.
#include "common/format/bspfile.h"

#include "common/format/bsplumps.h"

#include <string.h>

enum { BSPX_NAME_SIZE = 24, BSPX_ENTRY_SIZE = 32 };

static const struct {
    const char *name;
    uint8_t magic[4];
} formats[] = {
    [BSP_29] = {"BSP 29", {29}},
    [BSP_30] = {"BSP 30", {30}},
    [BSP_2] = {"BSP2", {'B', 'S', 'P', '2'}},
    [BSP_2PSB] = {"2PSB", {'2', 'P', 'S', 'B'}},
};

const char *bsp_format_name(BspFormat format) {
    return formats[format].name;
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

static BspFormat read_format(Log *log, const char *path, Bytes bytes) {
    if (bytes.size < BSP_HEADER_SIZE)
        log_fatal(log, place_in(path, 0),
                  "the header is cut short, so no lump can be found; get a good copy of the file");
    if (bytes_start_with(bytes_slice(bytes, BSP_HEADER_SIZE, bytes.size - BSP_HEADER_SIZE), "XASH"))
        log_fatal(log, place_in(path, 0),
                  "the header has Xash's extra lumps, which would be lost; use the compiler that "
                  "made it");
    for (int format = 0; format < COUNT_OF(formats); format++)
        if (memcmp(bytes.data, formats[format].magic, 4) == 0)
            return (BspFormat)format;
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

static void read_bspx(Arena *arena, Log *log, const char *path, Bytes file, size_t start,
                      Bsp *bsp) {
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
    }
    if (reader.failed)
        damaged(log, path, "BSPX", "its directory is cut short");
}

Bsp bsp_read(Arena *arena, Log *log, const char *path, Bytes bytes) {
    Bsp bsp = {.format = read_format(log, path, bytes)};
    bsp.blue_shift =
        bsp.format == BSP_30 && !slot_names_classes(bytes, 4) && slot_names_classes(bytes, 12);

    size_t end = BSP_HEADER_SIZE;
    for (Lump lump = 0; lump < LUMP_COUNT; lump++) {
        const uint8_t *slot = bytes.data + slot_of(&bsp, lump);
        const size_t size = load_u32(slot + 4), offset = load_u32(slot);
        if (size && !bytes_hold(bytes, (int64_t)offset, (int64_t)size))
            damaged(log, path, lump_name(lump), "it lies outside the file, which may be cut short");
        if (!lump_decode(arena, &bsp, lump, bytes_slice(bytes, size ? offset : 0, size)))
            damaged(log, path, lump_name(lump), "it is not a whole number of records");
        end = offset + size > end && offset + size <= bytes.size ? offset + size : end;
    }
    lumps_sign_children(&bsp);
    read_bspx(arena, log, path, bytes, end, &bsp);

    const bool has_palettes = game_of_format(bsp.format)->textures_have_palettes;
    const char *fault = texture_lump_read(arena, bsp.texture_lump, has_palettes, &bsp.textures);
    const Lump lump = fault ? LUMP_TEXTURES : bsp_validate(arena, &bsp, &fault);
    if (lump != LUMP_COUNT)
        damaged(log, path, lump_name(lump), fault);
    return bsp;
}

Bsp bsp_load(Arena *arena, Log *log, const char *path) {
    return bsp_read(arena, log, path, log_read_file(log, arena, path));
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
    memcpy(header, formats[bsp->format].magic, 4);
    add_piece(arena, &file, (Bytes){header, BSP_HEADER_SIZE}, NULL);
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        add_piece(arena, &file, bsp_write_lump(arena, bsp, lump), header + slot_of(bsp, lump));
    if (bsp->bspx.count)
        add_bspx(arena, &file, bsp);
    return file;
}

Bytes bsp_write(Arena *arena, const Bsp *bsp) {
    const Pieces file = pieces_of(arena, bsp);
    Buffer out = {.arena = arena};
    for (int i = 0; i < file.parts.count; i++)
        buffer_append(&out, file.parts.at[i].data, file.parts.at[i].size);
    return buffer_bytes(&out);
}

void bsp_save(Log *log, const char *path, const Bsp *bsp) {
    const Lump overflow = bsp_overflow(bsp, bsp->format);
    if (overflow != LUMP_COUNT)
        log_fatal(log, place_in(path, 0),
                  "the %s lump needs larger numbers than %s can store; simplify the map",
                  lump_name(overflow), bsp_format_name(bsp->format));
    Arena arena = {0};
    const Pieces file = pieces_of(&arena, bsp);
    log_write_parts(log, path, file.parts.at, file.parts.count);
    arena_free(&arena);
}
