#include "common/format/miptex.h"

#include <string.h>

static size_t mip_size(const Miptex *texture, int level) {
    return (size_t)(texture->width >> level) * (size_t)(texture->height >> level);
}

// It starts with its count of colours. That is trusted only where there is no room for 256, since
// some tools leave it wrong. Null if it is cut short.
static const uint8_t *read_palette(Arena *arena, Bytes bytes, int64_t at) {
    if (bytes_hold(bytes, at + 2, PALETTE_SIZE))
        return bytes.data + at + 2;
    const int size = bytes_hold(bytes, at, 2) ? 3 * load_u16(bytes.data + at) : 0;
    if (!size || !bytes_hold(bytes, at + 2, size))
        return NULL;
    return memcpy(NEW(arena, uint8_t, PALETTE_SIZE), bytes.data + at + 2, (size_t)size);
}

const char *miptex_read(Arena *arena, Bytes bytes, bool has_palette, Miptex *texture) {
    *texture = (Miptex){.width = 0};
    if (bytes.size < MIPTEX_HEADER_SIZE)
        return "a texture's header is cut short";
    for (int i = 0; i < MIPTEX_NAME_SIZE && bytes.data[i]; i++)
        texture->name[i] = (char)bytes.data[i];
    Reader header = {bytes, MIPTEX_NAME_SIZE};
    const uint32_t width = read_u32(&header), height = read_u32(&header);
    if (width > MAX_TEXTURE_SIDE || height > MAX_TEXTURE_SIDE)
        return "a texture's size is absurd";
    texture->width = (int)width;
    texture->height = (int)height;
    if (!load_u32(bytes.data + header.offset) || !width || !height)
        return NULL;

    int64_t end = 0;
    const uint8_t *mips[4];
    for (int level = 0; level < 4; level++) {
        const int64_t offset = read_u32(&header), size = (int64_t)mip_size(texture, level);
        if (!bytes_hold(bytes, offset, size))
            return "a texture's pixels are cut short";
        mips[level] = bytes.data + offset;
        end = offset + size;
    }
    texture->palette = has_palette ? read_palette(arena, bytes, end) : NULL;
    if (has_palette && !texture->palette)
        return "a texture's palette is cut short";
    memcpy(texture->mips, mips, sizeof mips);
    return NULL;
}

void miptex_write(Buffer *out, const Miptex *texture) {
    memcpy(buffer_extend(out, MIPTEX_NAME_SIZE), texture->name,
           (size_t)min_int((int)strlen(texture->name), MIPTEX_NAME_SIZE - 1));
    buffer_i32(out, texture->width);
    buffer_i32(out, texture->height);
    size_t offset = MIPTEX_HEADER_SIZE;
    for (int level = 0; level < 4; offset += mip_size(texture, level++))
        buffer_u32(out, texture->mips[0] ? (uint32_t)offset : 0);
    if (!texture->mips[0])
        return;
    for (int level = 0; level < 4; level++)
        buffer_append(out, texture->mips[level], mip_size(texture, level));
    if (texture->palette) {
        buffer_u16(out, 256);
        buffer_append(out, texture->palette, PALETTE_SIZE);
        buffer_u16(out, 0);
    }
}

void miptex_make_mips(Arena *arena, Miptex *texture) {
    for (int level = 1; level < 4; level++) {
        uint8_t *pixel = NEW(arena, uint8_t, mip_size(texture, level));
        texture->mips[level] = pixel;
        for (int y = 0; y < texture->height >> level; y++)
            for (int x = 0; x < texture->width >> level; x++)
                *pixel++ = texture->mips[0][(y * texture->width + x) << level];
    }
}

static size_t written_size(const Miptex *texture) {
    size_t size = MIPTEX_HEADER_SIZE;
    for (int level = 0; level < 4 && texture->mips[0]; level++)
        size += mip_size(texture, level);
    return texture->mips[0] && texture->palette ? size + 2 + PALETTE_SIZE + 2 : size;
}

// With its padding. A texture that is marked as missing has no entry.
static size_t entry_size(const Miptex *texture) {
    return texture->width || texture->name[0] ? (written_size(texture) + 3) / 4 * 4 : 0;
}

size_t texture_lump_size(const Miptexes *textures) {
    size_t size = 4 + 4 * (size_t)textures->count;
    for (int i = 0; i < textures->count; i++)
        size += entry_size(&textures->at[i]);
    return size;
}

void texture_lump_write_directory(Buffer *out, const Miptexes *textures) {
    buffer_i32(out, textures->count);
    size_t offset = 4 + 4 * (size_t)textures->count;
    for (int i = 0; i < textures->count; i++) {
        const size_t size = entry_size(&textures->at[i]);
        buffer_u32(out, size ? (uint32_t)offset : UINT32_MAX);
        offset += size;
    }
}

void texture_lump_write_entry(Buffer *out, const Miptex *texture) {
    if (!entry_size(texture))
        return;
    miptex_write(out, texture);
    buffer_extend(out, entry_size(texture) - written_size(texture));
}

Bytes texture_lump_write(Arena *arena, const Miptexes *textures) {
    Buffer out = {.arena = arena};
    buffer_reserve(&out, texture_lump_size(textures));
    texture_lump_write_directory(&out, textures);
    for (int i = 0; i < textures->count; i++)
        texture_lump_write_entry(&out, &textures->at[i]);
    return buffer_bytes(&out);
}

// Hardware renderers make their own smaller mips, so released maps get away with wrong offsets to
// those, and with a lump that ends among them. False if more than that is amiss.
static bool read_first_mip(Arena *arena, Bytes bytes, bool has_palette, Miptex *texture) {
    if (!texture->width || !texture->height)
        return false;
    const int64_t start = load_u32(bytes.data + MIPTEX_NAME_SIZE + 8);
    int64_t end = start;
    for (int level = 0; level < 4; level++)
        end += (int64_t)mip_size(texture, level);
    texture->palette = has_palette ? read_palette(arena, bytes, end) : NULL;
    if (!bytes_hold(bytes, start, (int64_t)mip_size(texture, 0)) ||
        has_palette != !!texture->palette)
        return false;
    texture->mips[0] = bytes.data + start;
    miptex_make_mips(arena, texture);
    return true;
}

const char *texture_lump_read(Arena *arena, Bytes lump, bool has_palettes, Miptexes *textures) {
    Reader reader = {lump};
    ARRAY_NEW(arena, textures, lump.size ? read_count(&reader, 4) : 0);
    if (reader.failed)
        return "its directory is cut short";
    size_t salvaged = 0; // textures that overlap could otherwise ask for any amount of memory
    for (int i = 0; i < textures->count; i++) {
        const int32_t offset = read_i32(&reader);
        if (offset == -1)
            continue;
        if (!bytes_hold(lump, offset, 0))
            return "a texture starts outside it";
        const Bytes rest = bytes_slice(lump, (size_t)offset, lump.size - (size_t)offset);
        const char *fault = miptex_read(arena, rest, has_palettes, &textures->at[i]);
        if (fault &&
            !(salvaged < lump.size && read_first_mip(arena, rest, has_palettes, &textures->at[i])))
            return fault;
        salvaged += fault ? mip_size(&textures->at[i], 0) : 0;
    }
    return NULL;
}
