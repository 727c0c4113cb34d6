#include "common/format/wad.h"

#include "common/sys/file.h"

#include <string.h>

enum { HEADER_SIZE = 12, ENTRY_SIZE = 32, TYPE_AT = 12, NAME_AT = 16 };
enum { TYPE_DECAL = 0x40, TYPE_WAD3_MIPTEX = 0x43, TYPE_WAD2_MIPTEX = 0x44 };

// Empty if the file does not hold that range.
static Bytes read_range(Arena *arena, FILE *file, int64_t offset, int64_t size) {
    const Bytes none = bytes_of_text("");
    if (fseek(file, 0, SEEK_END) != 0 || offset + size > ftell(file) ||
        size > (int64_t)MAX_FILE_MEGABYTES << 20 || fseek(file, (long)offset, SEEK_SET) != 0)
        return none;
    uint8_t *data = NEW_RAW(arena, uint8_t, size);
    return fread(data, 1, (size_t)size, file) == (size_t)size ? (Bytes){data, (size_t)size} : none;
}

static FILE *open_unbuffered(const char *path) {
    FILE *file = file_exists(path) ? platform_open(path, "rb") : NULL;
    if (file)
        setvbuf(file, NULL, _IONBF, 0);
    return file;
}

static void add_entry(Arena *arena, Wad *wad, const uint8_t *record) {
    if (load_u32(record + 4) == PALETTE_SIZE && !record[NAME_AT + strlen("palette")] &&
        text_alike((const char *)record + NAME_AT, "palette")) {
        wad->palette_offset = load_u32(record);
        return;
    }
    // Tools disagree on the type byte, and decals have the same layout. Pictures and fonts do not,
    // nor does a WAD2's palette, which has the decals' type.
    const uint8_t type = record[TYPE_AT];
    if (type != TYPE_WAD3_MIPTEX && type != TYPE_WAD2_MIPTEX &&
        !(type == TYPE_DECAL && wad->version == '3'))
        return;
    WadEntry entry = {.offset = load_u32(record), .size = load_u32(record + 4)};
    for (int i = 0; i < MIPTEX_NAME_SIZE && record[NAME_AT + i]; i++)
        entry.name[i] = (char)record[NAME_AT + i];
    if (wad_find(wad, entry.name))
        return;
    hash_insert(arena, &wad->lookup, hash_text_alike(entry.name), wad->entries.count);
    wad->entries.at[wad->entries.count++] = entry;
}

static const char *read_directory(Arena *arena, FILE *file, Wad *wad) {
    const Bytes header = read_range(arena, file, 0, HEADER_SIZE);
    if (!bytes_start_with(header, "WAD2") && !bytes_start_with(header, "WAD3"))
        return "it is not a WAD2 or WAD3 file";
    wad->version = (char)header.data[3];
    const int64_t size = (int64_t)load_u32(header.data + 4) * ENTRY_SIZE;
    const Bytes directory = read_range(arena, file, load_u32(header.data + 8), size);
    if ((int64_t)directory.size != size)
        return "its directory is cut short";
    wad->entries.capacity = (int)(size / ENTRY_SIZE);
    wad->entries.at = NEW(arena, WadEntry, wad->entries.capacity);
    for (size_t at = 0; at < directory.size; at += ENTRY_SIZE)
        add_entry(arena, wad, directory.data + at);
    return NULL;
}

const char *wad_open(Arena *arena, const char *path, Wad *wad) {
    *wad = (Wad){.path = path};
    FILE *file = open_unbuffered(path);
    if (!file)
        return "it cannot be opened";
    const char *fault = read_directory(arena, file, wad);
    fclose(file);
    return fault;
}

const char *wad_read_texture(Arena *arena, const Wad *wad, const WadEntry *entry, Miptex *texture) {
    FILE *file = open_unbuffered(wad->path);
    if (!file)
        return "it cannot be opened";
    const Bytes bytes = read_range(arena, file, entry->offset, entry->size);
    fclose(file);
    const char *fault = miptex_read(arena, bytes, wad->version == '3', texture);
    if (!fault && !texture->mips[0])
        return "a texture has no pixels";
    // Maps go by the directory's name, and tools that rename a texture often change only that.
    if (!text_alike(texture->name, entry->name))
        memcpy(texture->name, entry->name, sizeof texture->name);
    return fault;
}

static const char *find_quirk(Arena *scratch, FILE *file, const WadEntry *entry) {
    Reader header = {read_range(scratch, file, entry->offset, MIPTEX_HEADER_SIZE)};
    const Bytes field = read_bytes(&header, MIPTEX_NAME_SIZE);
    const char *name = text_copy_n(scratch, (const char *)field.data, field.size);
    const int64_t width = (uint16_t)read_u32(&header), height = (uint16_t)read_u32(&header);
    int64_t end = MIPTEX_HEADER_SIZE;
    for (int level = 0; level < 4; end += (width >> level) * (height >> level), level++)
        if (read_u32(&header) != end)
            return "there are gaps between its pixels";
    const int colours = read_u16(&(Reader){read_range(scratch, file, entry->offset + end, 2)});
    if (colours < 1 || colours > 256)
        return "its count of colours is wrong";
    const bool is_frame = strspn(name, "+-") || strspn(entry->name, "+-");
    return is_frame && !text_alike(name, entry->name)
               ? "it holds another name, which would break its animation"
               : NULL;
}

const char *wad_entry_quirk(Arena *scratch, const Wad *wad, const WadEntry *entry) {
    FILE *file = open_unbuffered(wad->path);
    if (!file)
        return NULL;
    const ArenaMark mark = arena_mark(scratch);
    const char *quirk = find_quirk(scratch, file, entry);
    arena_release(scratch, mark);
    fclose(file);
    return quirk;
}

const uint8_t *wad_read_palette(Arena *arena, const Wad *wad) {
    FILE *file = wad->palette_offset ? open_unbuffered(wad->path) : NULL;
    if (!file)
        return NULL;
    const Bytes palette = read_range(arena, file, wad->palette_offset, PALETTE_SIZE);
    fclose(file);
    return palette.size ? palette.data : NULL;
}

const WadEntry *wad_find(const Wad *wad, const char *name) {
    for (HashProbe p = hash_probe(&wad->lookup, hash_text_alike(name)); hash_next(&p);)
        if (text_alike(wad->entries.at[p.index].name, name))
            return &wad->entries.at[p.index];
    return NULL;
}

static const char *find_tail(Arena *arena, const char *folder, const char *path) {
    for (const char *tail = path; *tail; tail += strcspn(tail, "/\\")) {
        tail += strspn(tail, "/\\");
        const char *found =
            path_is_absolute(tail) ? NULL : file_find(arena, path_join(arena, folder, tail));
        if (found)
            return found;
    }
    return NULL;
}

const char *wad_locate(Arena *arena, const char *path, const char *map_folder, Strings folders) {
    const char *found = file_find(arena, path_join(arena, map_folder, path));
    if (!found)
        found = file_find(arena, path);
    if (!found)
        found = find_tail(arena, map_folder, path);
    for (int i = 0; !found && i < folders.count; i++)
        found = find_tail(arena, folders.at[i], path);
    const char *root = platform_variable(arena, "WADROOT");
    return !found && root && *root ? find_tail(arena, root, path) : found;
}

Bytes wad_write(Arena *arena, char version, const Miptexes *textures) {
    Buffer out = {.arena = arena}, directory = {.arena = arena};
    buffer_print(&out, "WAD%c", version);
    buffer_i32(&out, textures->count);
    buffer_u32(&out, 0);
    for (int i = 0; i < textures->count; i++) {
        const size_t start = out.size;
        miptex_write(&out, &textures->at[i]);
        buffer_align(&out, 4);
        buffer_u32(&directory, (uint32_t)start);
        buffer_u32(&directory, (uint32_t)(out.size - start)); // stored...
        buffer_u32(&directory, (uint32_t)(out.size - start)); // ...and unpacked
        buffer_u32(&directory, version == '3' ? TYPE_WAD3_MIPTEX : TYPE_WAD2_MIPTEX);
        buffer_append(&directory, out.data + start, MIPTEX_NAME_SIZE);
    }
    store_u32(out.data + 8, (uint32_t)out.size);
    buffer_append(&out, directory.data, directory.size);
    return buffer_bytes(&out);
}
