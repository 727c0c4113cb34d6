// Makes the BSP's textures ones that the engine can load. GoldSrc is far less careful with a WAD
// than we are, so a texture that it would stop at, or not find, is embedded instead.
#include "common/sys/file.h"
#include "csg/csg.h"

#include <string.h>

// The WAD from which the engine is to take a texture's pixels, or null.
static WadSource *wad_left_to(const TextureSet *set, int index, const WadEntry **entry) {
    const bool is_left = !set->job->rules->embeds_textures && !set->textures.at[index].mips[0];
    return is_left ? wads_find(set->wads, set->asked.at[index], entry) : NULL;
}

static void embed(const TextureSet *set, int index) {
    const WadEntry *entry;
    const WadSource *source = wad_left_to(set, index, &entry);
    Miptex *texture = &set->textures.at[index], whole;
    if (source && !wad_read_texture(set->job->arena, &source->wad, entry, &whole)) {
        memcpy(whole.name, texture->name, sizeof whole.name);
        *texture = whole;
    }
}

// The first frame of this one's animation that is no placeholder, or failing that the first.
static const Miptex *leading_frame(const TextureSet *set, const Miptex *frame) {
    const Miptex *first = frame;
    for (int i = 0; i < set->textures.count; i++) {
        const Miptex *other = &set->textures.at[i];
        if (other->name[0] != frame->name[0] || !other->name[1] ||
            !text_alike(other->name + 2, frame->name + 2))
            continue;
        if (!ints_hold(set->missing.at, set->missing.count, i))
            return other;
        first = other < first ? other : first;
    }
    return first;
}

// The engines take frames for one animation only if their names agree in letter case too, and stop
// at the gaps if they do not. A frame that stays in its WAD would get its name from there.
static void spell_frames_alike(const TextureSet *set) {
    for (int i = 0; i < set->textures.count; i++) {
        Miptex *frame = &set->textures.at[i];
        if (strlen(frame->name) < 2 || !strchr(set->job->rules->set_prefixes, frame->name[0]))
            continue;
        const Miptex *leader = leading_frame(set, frame);
        if (text_equal(frame->name + 2, leader->name + 2))
            continue;
        memcpy(frame->name + 2, leader->name + 2, sizeof frame->name - 2);
        embed(set, i);
    }
}

// GoldSrc drops a WAD's extension, and puts .wad back only if no dot is left. It passes over the
// files that it keeps decals in.
static bool engine_finds(const WadSource *source) {
    const char *name = path_name(source->wad.path);
    return text_ends_alike(name, ".wad") && strchr(name, '.') == path_extension(name) &&
           !strstr(name, "pldecal") && !strstr(name, "tempdecal");
}

// Why the engine could not take a texture from its WAD, or null.
static const char *obstacle(const CsgJob *job, const WadSource *source, const WadEntry *entry) {
    enum { BEYOND_PIXELS = 836 }; // bytes of its buffer, for the header and the palette
    const int texels = job->engine->texture_texels;
    if (texels && entry->size > (uint32_t)(texels / 64 * 85 + BEYOND_PIXELS))
        return "it overflows the engine's buffer";
    if (strlen(entry->name) >= MIPTEX_NAME_SIZE)
        return "its name is longer than a BSP holds";
    return wad_entry_quirk(&job->worker->scratch, &source->wad, entry);
}

static void embed_unloadable(const TextureSet *set) {
    const CsgJob *job = set->job;
    for (int i = 0; i < set->wads->count; i++) {
        WadSource *source = &set->wads->at[i];
        if (source->fault || job->rules->embeds_textures || engine_finds(source))
            continue;
        if (source->used)
            log_warning(
                job->log, source->place,
                "the engine cannot open a WAD called %s, so its textures are embedded; give "
                "it a plain name whose only dot is that of .wad",
                path_name(source->wad.path));
        source->embedded = true;
    }
    for (int i = 0; i < set->wads->count; i++)
        set->wads->at[i].used = false;
    for (int i = 0; i < set->textures.count; i++) {
        const WadEntry *entry;
        WadSource *source = wad_left_to(set, i, &entry);
        const char *reason = source && !source->embedded ? obstacle(job, source, entry) : NULL;
        if (reason)
            log_notice(job->log, set->places.at[i],
                       "the texture %s is embedded, as the engine could not take it from %s: %s",
                       entry->name, path_name(source->wad.path), reason);
        if (source && (reason || source->embedded))
            embed(set, i);
        else if (source)
            source->used = true;
    }
}

// Quake's ports have no such limit, so only a mapper who has asked for the original hears of it.
static void check_sizes(const TextureSet *set) {
    const CsgJob *job = set->job;
    const int most = job->engine->texture_texels;
    for (int i = 0; i < set->textures.count && most && !job->assumes_port; i++) {
        const Miptex *texture = &set->textures.at[i];
        if (texture->width * texture->height > most)
            log_warning(job->log, set->places.at[i],
                        "the texture %s is %dx%d, which may stop %s, as that takes only %d texels; "
                        "make it smaller",
                        texture->name, texture->width, texture->height, job->engine->title, most);
    }
}

void textures_make_loadable(const TextureSet *set) {
    spell_frames_alike(set);
    embed_unloadable(set);
    check_sizes(set);
}
