// The textures that the BSP will hold: found in the WADs, converted or stood in for, and completed
// with the other frames of their animations.
#include "common/sys/file.h"
#include "csg/csg.h"

#include <stdio.h>
#include <string.h>

enum { CLEAR = OPAQUE_COLOURS };

// Gives a texture from the other game's WAD a palette, or redraws it in the one that all share.
static void convert_texture(const TextureSet *set, Miptex *texture) {
    Arena *arena = set->job->arena;
    if (set->job->game->format->has_palettes == (texture->palette != NULL) || !texture->mips[0])
        return;
    uint8_t shared[256][3];
    miptex_colours(&(Miptex){.palette = set->palette}, shared);
    if (!texture->palette) {
        texture->palette = arena_copy(arena, shared, 1, sizeof shared);
        return;
    }
    uint8_t indices[256];
    for (int i = 0; i < 256; i++) {
        const uint8_t *rgb = texture->palette + 3 * i;
        indices[i] =
            (uint8_t)palette_nearest(shared, PLAIN_COLOURS, (Texel){{rgb[0], rgb[1], rgb[2]}});
    }
    if (texture->name[0] == '{')
        indices[CLEAR] = CLEAR;
    for (int level = 0; level < 4; level++) {
        const int count = (texture->width >> level) * (texture->height >> level);
        uint8_t *pixels = NEW_RAW(arena, uint8_t, count);
        for (int i = 0; i < count; i++)
            pixels[i] = indices[texture->mips[level][i]];
        texture->mips[level] = pixels;
    }
    texture->palette = NULL;
}

// A chequerboard that cannot be overlooked.
static Miptex placeholder_texture(const TextureSet *set, const char *name) {
    Arena *arena = set->job->arena;
    static const uint8_t palette[256 * 3] = {48, 48, 48, 224, 96, 224};
    const bool is_sky = game_texture_is_sky(name); // Quake takes only this size for it
    Miptex texture = {.width = is_sky ? 256 : 64, .height = is_sky ? 128 : 64, .palette = palette};
    snprintf(texture.name, MIPTEX_NAME_SIZE, "%s", name);
    uint8_t *pixels = NEW_RAW(arena, uint8_t, texture.width * texture.height);
    for (int i = 0; i < texture.width * texture.height; i++)
        pixels[i] = (uint8_t)((i % texture.width / 16 + i / texture.width / 16) % 2);
    texture.mips[0] = pixels;
    miptex_make_mips(arena, &texture);
    convert_texture(set, &texture);
    return texture;
}

enum { LONGEST_NAME = MIPTEX_NAME_SIZE - 1, MAX_FRAMES = 10 };

// What GoldSrc reads of the wad key.
enum { LONGEST_WAD_KEY = 1022, MOST_WADS = 128 };

void texture_names_settle(const CsgJob *job, Map *map, const WadSources *wads) {
    for (int i = 0; i < map->textures.count; i++) {
        const char *name = map->textures.at[i], *loose = image_name_settle(job, wads, name);
        if (loose) {
            map->textures.at[i] = loose;
            continue;
        }
        const WadEntry *entry;
        if (!wads_find(wads, name, &entry) && *path_name(name))
            name = path_name(name);
        map->textures.at[i] = name;
    }
}

// Xash3D survives the textures that stop GoldSrc.
static Severity severity_of_bad_texture(const CsgJob *job, bool stops_engine) {
    const bool survives = job->rules->needs_whole_blocks && job->engine->loads_wide_format;
    return stops_engine && !survives ? SEVERITY_ERROR : SEVERITY_WARNING;
}

static bool is_embedded(const CsgJob *job, const WadSource *source) {
    if (job->options->embed_none || source->external)
        return false;
    return job->rules->embeds_textures || job->options->embed_all || source->embedded ||
           source->wad.version != job->game->wad_version;
}

// Of a texture that stays in its WAD only the name and size are kept.
static WadTexture read_from_wad(const CsgJob *job, Worker *worker, const WadSource *source,
                                const WadEntry *entry) {
    const bool embedded = is_embedded(job, source);
    const ArenaMark mark = arena_mark(&worker->scratch);
    WadTexture read = {0};
    read.fault = wad_read_texture(embedded ? &worker->arena : &worker->scratch, &source->wad, entry,
                                  &read.texture);
    arena_release(&worker->scratch, mark);
    if (!embedded) {
        memset(read.texture.mips, 0, sizeof read.texture.mips);
        read.texture.palette = NULL;
    }
    return read;
}

typedef struct {
    const CsgJob *job;
    const WadSource *source;
    const WadEntry *entry;
    WadTexture *result;
} WadRequest;

static void read_task(void *context, int index, Worker *worker) {
    const WadRequest *request = (const WadRequest *)context + index;
    *request->result = read_from_wad(request->job, worker, request->source, request->entry);
}

void texture_set_read_ahead(const TextureSet *set, Strings names) {
    Arena *arena = set->job->arena;
    WadRequest *requests = NEW_RAW(arena, WadRequest, names.count);
    int count = 0;
    for (int i = 0; i < names.count; i++) {
        const WadEntry *entry;
        WadSource *source = wads_find(set->wads, names.at[i], &entry);
        if (!source)
            continue;
        if (!source->read_ahead)
            source->read_ahead = NEW(arena, WadTexture *, source->wad.entries.count);
        WadTexture *result = NEW_RAW(arena, WadTexture, 1);
        source->read_ahead[entry - source->wad.entries.at] = result;
        requests[count++] = (WadRequest){set->job, source, entry, result};
    }
    parallel_for(set->job->worker, count, read_task, requests);
}

static bool load_from_wad(const CsgJob *job, WadSource *source, const WadEntry *entry,
                          const char *name, Miptex *texture) {
    const WadTexture *ready =
        source->read_ahead ? source->read_ahead[entry - source->wad.entries.at] : NULL;
    const WadTexture read = ready ? *ready : read_from_wad(job, job->worker, source, entry);
    if (read.fault) {
        log_warning(job->log, place_in(source->wad.path, 0),
                    "the texture %s cannot be read: %s; add it to the WAD again", name, read.fault);
        return false;
    }
    *texture = read.texture;
    source->used |= !is_embedded(job, source);
    return true;
}

static bool load_texture(const TextureSet *set, const char *name, Place place, Miptex *texture) {
    const CsgJob *job = set->job;
    const WadEntry *entry;
    WadSource *source = wads_find(set->wads, name, &entry);
    if (source ? !load_from_wad(job, source, entry, name, texture)
               : !image_texture(job, name, texture))
        return false;
    texture->name[LONGEST_NAME] = '\0';
    if (texture->width % 16 || texture->height % 16)
        log_problem(job->log,
                    severity_of_bad_texture(
                        job, job->rules->needs_whole_blocks ||
                                 (!job->assumes_port && !job->engine->loads_wide_format)),
                    place,
                    "the texture %s is %dx%d, which stops the original engine; "
                    "make its sides multiples of 16",
                    name, texture->width, texture->height);
    convert_texture(set, texture);
    return true;
}

// `index` is that of the name's first 15 bytes, which may be in the set already.
static void report_long_name(const TextureSet *set, const char *name, Place place, int index) {
    Log *log = set->job->log;
    if (index < set->textures.count && !text_alike(name, set->asked.at[index]))
        log_warning(
            log, place,
            "a BSP holds only %d bytes of a texture's name, so %s is drawn as %s; rename it",
            LONGEST_NAME, name, set->asked.at[index]);
    else if (index == set->textures.count)
        log_notice(log, place,
                   "a BSP holds only %d bytes of a texture's name, so %s is stored as %.*s",
                   LONGEST_NAME, name, LONGEST_NAME, name);
}

int texture_set_find(TextureSet *set, const char *name, Place place) {
    const CsgJob *job = set->job;
    const char *stored = text_lower(job->arena, text_print(job->arena, "%.*s", LONGEST_NAME, name));
    const int index = name_table_find(job->arena, &set->names, stored);
    const WadEntry *entry;
    if (strlen(name) > LONGEST_NAME)
        report_long_name(set, name, place, index);
    if (index < set->textures.count)
        return index;
    if (strlen(name) > LONGEST_NAME && !wads_find(set->wads, name, &entry) &&
        wads_find(set->wads, stored, &entry))
        name = stored;

    Miptex texture;
    if (!load_texture(set, name, place, &texture)) {
        texture = placeholder_texture(set, stored);
        if (job->options->blank_missing_textures) {
            texture = (Miptex){0};
            memcpy(texture.name, stored, strlen(stored));
        }
        ARRAY_PUSH(job->arena, &set->missing, set->textures.count);
    }
    ARRAY_PUSH(job->arena, &set->asked, text_copy(job->arena, name));
    ARRAY_PUSH(job->arena, &set->places, place);
    return ARRAY_PUSH(job->arena, &set->textures, texture);
}

// The engine adds no frames itself, and stops at a gap in a run of them.
static void add_frames(TextureSet *set, Miptex member, Place place, char first) {
    const char own = char_lower(member.name[1]);
    int count = own >= first && own < first + MAX_FRAMES ? own - first + 1 : 0;
    for (int frame = count; frame < MAX_FRAMES; frame++) {
        const WadEntry *entry;
        member.name[1] = (char)(first + frame);
        if (wads_find(set->wads, member.name, &entry) || image_find(set->job->search, member.name))
            count = frame + 1;
    }
    for (int frame = 0; frame < count; frame++) {
        member.name[1] = (char)(first + frame);
        texture_set_find(set, member.name, place);
    }
}

static void add_sets(TextureSet *set) {
    const CsgJob *job = set->job;
    for (int i = 0, used = set->textures.count; i < used; i++) {
        const Miptex member = set->textures.at[i];
        const Place place = set->places.at[i];
        if (!member.name[0] || !strchr(job->rules->set_prefixes, member.name[0]))
            continue;
        const char frame = char_lower(member.name[1]);
        if (char_is_digit(frame) || (frame >= 'a' && frame < 'a' + MAX_FRAMES)) {
            add_frames(set, member, place, '0');
            add_frames(set, member, place, 'a');
        } else {
            log_problem(job->log, severity_of_bad_texture(job, true), place,
                        "the engine takes %s for a frame of an animation and "
                        "stops; rename it, or follow its %c by 0-9 or A-J",
                        member.name, member.name[0]);
        }
    }
}

static void report_wad(const TextureSet *set, const WadSource *source) {
    const CsgJob *job = set->job;
    const int missing = set->missing.count;
    if (!missing) {
        log_warning(job->log, source->place,
                    "%s cannot be opened: %s; no texture needs it, so take it off the list",
                    source->name, source->fault);
        return;
    }
    log_error(job->log, source->place,
              "%s cannot be opened: %s; the map lacks the texture %s%s, so %s", source->name,
              source->fault, set->asked.at[set->missing.at[0]],
              missing > 1 ? text_print(job->arena, " and %d more", missing - 1) : "",
              source->wad.path ? "get a good copy of the WAD"
                               : "put the WAD beside the map or give -wadpath");
}

static void report_missing(const TextureSet *set) {
    Log *log = set->job->log;
    bool explained = false;
    for (int i = 0; i < set->wads->count; i++) {
        if (set->wads->at[i].fault) {
            report_wad(set, &set->wads->at[i]);
            explained = true;
        }
    }
    for (int i = 0; i < set->missing.count && !explained; i++)
        log_warning(log, set->places.at[set->missing.at[i]],
                    "the texture %s is in no WAD, so a placeholder stands in; %s, or "
                    "choose another",
                    set->asked.at[set->missing.at[i]],
                    set->places.at[set->missing.at[i]].has_point
                        ? "put its WAD beside the map or give -wadpath"
                        : "list its WAD, give -path for its image");
}

// The engine opens every WAD in the key, and looks for each by its bare name.
static void write_wad_key(const TextureSet *set, Entity *world) {
    const CsgJob *job = set->job;
    Buffer key = {.arena = job->arena};
    int count = 0;
    for (int i = 0; i < set->wads->count; i++) {
        const WadSource *source = &set->wads->at[i];
        if (source->used ||
            (job->options->keep_unused_wads && !source->fault && !is_embedded(job, source))) {
            buffer_print(&key, "%s;", path_name(source->wad.path));
            count++;
        }
    }
    if (key.size > LONGEST_WAD_KEY || count > MOST_WADS)
        log_error(job->log, entity_place(world, "wad"),
                  "the engine cannot read a list of %d WADs in %d bytes; embed some with "
                  "-wadinclude, or all with -nowadtextures",
                  count, (int)key.size);
    entity_remove(world, "wad");
    if (count)
        entity_set(job->arena, world, "wad", buffer_text(&key));
}

void texture_set_finish(TextureSet *set, Entity *world) {
    add_sets(set);
    textures_make_loadable(set);
    report_missing(set);
    if (!set->job->rules->embeds_textures)
        write_wad_key(set, world);
}
