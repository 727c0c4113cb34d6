// Finds loose images and the palette, and with the WADs completes a BSP's textures. A folder of
// images is listed once, since a map asks for hundreds of names and most are in none.
#include "common/sys/file.h"
#include "common/texture/texture.h"

#include <string.h>

enum { LONGEST_NAME = MIPTEX_NAME_SIZE - 1 };

// A BSP holds only the start of a long name, so the rest is not hashed.
static uint64_t hash_of_name(const char *name) {
    char start[LONGEST_NAME + 1] = {0};
    for (int i = 0; i < LONGEST_NAME && name[i]; i++)
        start[i] = name[i];
    return hash_text_alike(start);
}

static void add_image(TextureSearch *search, LooseImage image) {
    hash_insert(search->arena, &search->lookup, hash_of_name(image.name), search->images.count);
    ARRAY_PUSH(search->arena, &search->images, image);
}

// Windows allows no * in a file's name, so engines write # for it, and WAD builders spell it out.
static const char *texture_of_file(Arena *arena, const char *stem) {
    static const char *const spellings[][2] = {{"#", "*"}, {"star_", "*"}, {"plus_", "+"}};
    for (int i = 0; i < COUNT_OF(spellings); i++)
        if (text_starts_alike(stem, spellings[i][0]))
            return text_print(arena, "%s%s", spellings[i][1], stem + strlen(spellings[i][0]));
    return NULL;
}

// `within` is "", or a folder under textures/ with its slash. A JPEG cannot be read, and is found
// only so that the mapper is told why.
static void list_images(TextureSearch *search, const char *root, int root_rank,
                        const char *within) {
    static const char *const extensions[] = {".png", ".tga", ".jpg"};
    Arena *arena = search->arena;
    const char *folder =
        folder_find(arena, path_join(arena, root, text_print(arena, "textures/%s", within)));
    const Strings files = folder ? platform_list_folder(arena, folder) : (Strings){0};
    for (int i = 0; i < files.count; i++)
        for (int kind = 0; kind < COUNT_OF(extensions); kind++) {
            if (!text_ends_alike(files.at[i], extensions[kind]))
                continue;
            const char *stem = path_stem(arena, files.at[i]);
            const char *names[] = {stem, texture_of_file(arena, stem)};
            for (int k = 0; k < COUNT_OF(names) && names[k]; k++)
                add_image(search, (LooseImage){text_print(arena, "%s%s", within, names[k]),
                                               path_join(arena, folder, files.at[i]),
                                               kind * (search->folders.count + 2) + root_rank});
        }
}

static void list_once(TextureSearch *search, const char *name) {
    const char *within = text_copy_n(search->arena, name, (size_t)(path_name(name) - name));
    for (int i = 0; i < search->listed.count; i++)
        if (text_alike(search->listed.at[i], within))
            return;
    ARRAY_PUSH(search->arena, &search->listed, within);
    list_images(search, ".", 0, within);
    list_images(search, search->map_folder, 1, within);
    for (int i = 0; i < search->folders.count; i++)
        list_images(search, search->folders.at[i], search->folders.count + 1 - i, within);
}

// A whole name comes before one that was cut. The paths settle a tie, as listings have no order.
static bool comes_before(const LooseImage *a, const LooseImage *b, const char *name) {
    if (text_alike(a->name, name) != text_alike(b->name, name))
        return text_alike(a->name, name);
    return a->rank != b->rank ? a->rank < b->rank : strcmp(a->path, b->path) < 0;
}

static const char *find_image(TextureSearch *search, const char *name, bool may_be_cut) {
    list_once(search, name);
    const LooseImage *best = NULL;
    for (HashProbe p = hash_probe(&search->lookup, hash_of_name(name)); hash_next(&p);) {
        const LooseImage *image = &search->images.at[p.index];
        if ((may_be_cut ? text_starts_alike(image->name, name) : text_alike(image->name, name)) &&
            (!best || comes_before(image, best, name)))
            best = image;
    }
    return best ? best->path : NULL;
}

const char *image_find(TextureSearch *search, const char *name) {
    return find_image(search, name, false);
}

void image_alias(TextureSearch *search, const char *name, const char *path) {
    add_image(search, (LooseImage){name, path});
}

bool image_load(const TextureSearch *search, Arena *arena, const char *path, ImageDepth depth,
                Bitmap *bitmap) {
    Bytes file;
    const char *fault = file_read(arena, path, &file);
    if (!fault)
        fault = bitmap_read(arena, file, depth, bitmap);
    if (fault)
        log_warning(search->log, place_in(path, 0),
                    "the image cannot be read: %s; save it again, as a PNG or TGA", fault);
    return !fault;
}

static const uint8_t *palette_in(const TextureSearch *search, const char *folder) {
    const char *path =
        file_find(search->arena, path_join(search->arena, folder, "gfx/palette.lmp"));
    Bytes file;
    if (!path)
        return NULL;
    const char *fault = file_read(search->arena, path, &file);
    if (!fault && file.size >= PALETTE_SIZE)
        return file.data;
    log_warning(search->log, place_in(path, 0), "the palette is not used: %s; replace the file",
                fault ? fault : "it has fewer than 256 colours");
    return NULL;
}

const uint8_t *palette_find(const TextureSearch *search, Strings wad_paths) {
    Arena *arena = search->arena;
    const uint8_t *palette = NULL;
    for (int i = search->folders.count - 1; i >= 0 && !palette; i--)
        palette = palette_in(search, search->folders.at[i]);
    const char *maps = platform_absolute_path(arena, search->map_folder);
    if (!palette && text_alike(path_name(maps), "maps"))
        palette = palette_in(search, path_folder(arena, maps));
    for (int i = 0; i < wad_paths.count && !palette; i++) {
        Wad wad;
        if (!wad_open(arena, wad_paths.at[i], &wad))
            palette = wad_read_palette(arena, &wad);
    }
    return palette;
}

// The image is fitted to the size in the BSP, by which its faces are textured.
static void take_from_image(TextureSearch *search, Miptex *texture, int colours) {
    const char *path = find_image(search, texture->name, strlen(texture->name) == LONGEST_NAME);
    Arena scratch = {0};
    Bitmap bitmap;
    if (path && image_load(search, &scratch, path, READ_TEXELS, &bitmap)) {
        if (texture->width && texture->height)
            bitmap = bitmap_resized(&scratch, bitmap, texture->width, texture->height);
        miptex_paint(search->arena, &scratch, bitmap, colours, texture);
    }
    arena_free(&scratch);
}

static void take_from_wad(const TextureSearch *search, const char *path, Miptexes textures) {
    Wad wad;
    const char *fault = wad_open(search->arena, path, &wad);
    for (int i = 0; i < textures.count && !fault; i++) {
        Miptex *texture = &textures.at[i], found;
        const WadEntry *entry = miptex_lacks_pixels(texture) ? wad_find(&wad, texture->name) : NULL;
        if (entry && !(fault = wad_read_texture(search->arena, &wad, entry, &found)))
            *texture = found;
    }
    if (fault)
        log_warning(search->log, place_in(path, 0), "%s; replace the WAD", fault);
}

static bool any_lacks_pixels(Miptexes textures) {
    for (int i = 0; i < textures.count; i++)
        if (miptex_lacks_pixels(&textures.at[i]))
            return true;
    return false;
}

// Quake's engines draw a loose image in place of the BSP's pixels. GoldSrc does not, so there an
// image only stands in for a texture that is nowhere else.
void textures_complete(TextureSearch *search, Miptexes textures, bool has_palettes,
                       Strings wad_names) {
    Arena *arena = search->arena;
    for (int i = 0; i < textures.count && !has_palettes; i++)
        if (textures.at[i].name[0])
            take_from_image(search, &textures.at[i], PLAIN_COLOURS);
    Strings paths = {0};
    for (int i = 0; i < wad_names.count && (!has_palettes || any_lacks_pixels(textures)); i++) {
        const char *path = wad_locate(arena, wad_names.at[i], search->map_folder, search->folders);
        if (!path)
            continue;
        ARRAY_PUSH(arena, &paths, path);
        if (any_lacks_pixels(textures))
            take_from_wad(search, path, textures);
    }
    const uint8_t *palette = has_palettes ? NULL : palette_find(search, paths);
    for (int i = 0; i < textures.count; i++) {
        if (has_palettes && miptex_lacks_pixels(&textures.at[i]))
            take_from_image(search, &textures.at[i], OPAQUE_COLOURS);
        if (!textures.at[i].palette)
            textures.at[i].palette = palette;
    }
}
