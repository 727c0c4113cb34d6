// Textures that are loose PNG and TGA files. They serve where no WAD has the name, since the size
// by which the mapper aligned a texture is the WAD's, even if a finer image replaces it in the
// game.
#include "common/sys/file.h"
#include "csg/csg.h"

#include <stdio.h>

TextureSearch *images_search(const CsgJob *job) {
    TextureSearch search = {job->arena, job->log, path_folder(job->arena, job->stem)};
    strings_append(job->arena, &search.folders, job->options->base_folders);
    strings_append(job->arena, &search.folders, job->options->wad_folders);
    return COPY(job->arena, TextureSearch, &search, 1);
}

const uint8_t *images_palette(const CsgJob *job, const WadSources *wads) {
    Strings paths = {0};
    bool is_needed = !job->game->format->has_palettes;
    for (int i = 0; i < wads->count; i++) {
        const Wad *wad = &wads->at[i].wad;
        is_needed |= wad->version == '2';
        if (wad->palette_offset)
            ARRAY_PUSH(job->arena, &paths, wad->path);
    }
    return is_needed ? palette_find(job->search, paths) : NULL;
}

// Engines know water, sky and animations by how a name starts, so an embedded texture drops its
// folder, unless that would make it another's namesake. Under -notex the engine needs the folder to
// find the file.
const char *image_name_settle(const CsgJob *job, const WadSources *wads, const char *name) {
    const WadEntry *entry;
    const char *bare = path_name(name);
    if (wads_find(wads, name, &entry) || wads_find(wads, bare, &entry))
        return NULL;
    const char *path = image_find(job->search, name);
    if (!path)
        return image_find(job->search, bare) ? bare : NULL;
    if (job->options->embed_none || !*bare || image_find(job->search, bare))
        return name;
    image_alias(job->search, bare, path);
    return bare;
}

bool image_texture(const CsgJob *job, const char *name, Miptex *texture) {
    const char *path = image_find(job->search, name);
    const ImageDepth depth = job->options->embed_none ? READ_SIZE : READ_TEXELS;
    Arena *scratch = &job->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    Bitmap bitmap;
    const bool loaded = path && image_load(job->search, scratch, path, depth, &bitmap);
    if (loaded) {
        *texture = (Miptex){.width = bitmap.width, .height = bitmap.height};
        snprintf(texture->name, sizeof texture->name, "%s", name);
        if (bitmap.texels)
            miptex_paint(job->arena, scratch, bitmap, OPAQUE_COLOURS, texture);
    }
    arena_release(scratch, mark);
    return loaded;
}
