// The WADs that a map asks for: listing them, finding them, and what they say about the game.
#include "common/sys/file.h"
#include "csg/csg.h"

#include <string.h>

enum { MAX_WADS = 1024 };

static void request(const CsgJob *job, WadSources *wads, const char *name, Place place,
                    bool embedded) {
    for (int i = 0; i < wads->count; i++)
        if (text_equal(wads->at[i].name, name)) {
            wads->at[i].embedded |= embedded;
            return;
        }
    if (wads->count == MAX_WADS)
        log_fatal(job->log, place, "more than %d WADs are listed; remove the unused", MAX_WADS);
    ARRAY_PUSH(job->arena, wads, (WadSource){name, place, embedded});
}

static void request_each(const CsgJob *job, WadSources *wads, const char *list, Place place,
                         bool embedded) {
    const Strings names = text_split(job->arena, list, ";\"");
    for (int i = 0; i < names.count; i++)
        request(job, wads, names.at[i], place, embedded);
}

static bool ends_path(const char *at) {
    return text_starts_alike(at, ".wad") &&
           (!at[4] || strchr("\n;,}", at[4]) || blank_length(at + 4) || text_starts(at + 4, "//"));
}

// A path in quotes, or a word, or all up to ".wad" if that comes later on the line.
static const char *read_path(Arena *arena, Scanner *in) {
    if (scanner_skip_blanks(in) == '"')
        return scanner_word(arena, in, "");
    const char *start = in->at;
    for (const char *at = start; *at && *at != '\n'; at++) {
        if (char_is_space(*at) && text_starts(at + 1, "//"))
            break;
        if (ends_path(at)) {
            in->at = at + strlen(".wad");
            return text_copy_n(arena, start, (size_t)(in->at - start));
        }
    }
    return scanner_word(arena, in, "};");
}

// A list pasted from the wad key has a semicolon straight after each path, which is no comment.
static void skip_separator(Scanner *in) {
    bool more_follow = *in->at == ',';
    for (const char *at = in->at; *in->at == ';' && *at && *at != '\n' && !more_follow; at++)
        more_follow = text_starts_alike(at, ".wad");
    in->at += more_follow;
}

static bool take_include(Scanner *in) {
    Scanner ahead = *in;
    const Bytes word = scanner_span(&ahead, "\"");
    if (word.size != strlen("include") || !text_starts_alike(in->at, "include"))
        return false;
    scanner_skip_space(&ahead);
    *in = ahead;
    return true;
}

// Reads paths up to a closing brace or the end of the file.
static void read_paths(const CsgJob *job, Scanner *in, WadSources *wads) {
    for (char next; (next = scanner_skip_space(in)) != '\0' && next != '}';) {
        const bool embedded = take_include(in);
        const Place place = scanner_place(in);
        const char *path = read_path(job->arena, in);
        if (!*path || *path == '{')
            log_fatal(job->log, place,
                      "a WAD's path should be here; write one a line, and choose among named "
                      "blocks with -wadconfig");
        request_each(job, wads, path, place, embedded);
        skip_separator(in);
    }
}

static WadSources read_config(const CsgJob *job, Scanner *in, const char *wanted) {
    WadSources chosen = {0};
    int found = 0;
    while (scanner_skip_space(in)) {
        const Place place = scanner_place(in);
        const char *name = scanner_word(job->arena, in, "{");
        WadSources block = {0};
        if (!scanner_skip_space(in) || !scanner_take(in, '{'))
            log_fatal(job->log, place, "no { follows \"%s\"; write name { path ... }", name);
        read_paths(job, in, &block);
        if (!scanner_take(in, '}'))
            log_fatal(job->log, place, "this block is never closed; add the missing }");
        if (text_alike(name, wanted) && found++)
            log_fatal(job->log, place, "a second block is called \"%s\"; rename one", name);
        if (text_alike(name, wanted))
            chosen = block;
    }
    if (!found)
        log_fatal(job->log, place_in(in->file, 0),
                  "no block is called \"%s\"; correct the name after -wadconfig", wanted);
    return chosen;
}

static WadSources read_plain_list(const CsgJob *job, Scanner *in) {
    WadSources wads = {0};
    read_paths(job, in, &wads);
    if (*in->at)
        log_fatal(job->log, scanner_place(in), "this } closes nothing; remove it");
    return wads;
}

// Those of -wadconfig or -wadcfgfile, or else of the world's key: each once, and none opened yet.
static WadSources wads_listed(const CsgJob *job, const Entity *world) {
    if (job->options->wad_config || job->options->wad_config_file) {
        Scanner in = job->options->wad_config_file
                         ? list_file_open(job, "wadcfgfile", job->options->wad_config_file)
                         : list_file_open(job, "wadconfig", "wad.cfg");
        return job->options->wad_config ? read_config(job, &in, job->options->wad_config)
                                        : read_plain_list(job, &in);
    }
    WadSources wads = {0};
    const char *key = entity_has(world, "_wad") ? "_wad" : "wad";
    request_each(job, &wads, entity_value(world, key), entity_place(world, key), false);
    return wads;
}

// Players do not have the compilers' own WADs.
static const char *const tool_wads[] = {"tools_halflife.wad", "sdhlt.wad", "zhlt.wad"};

static char path_letter(char c) {
    return c == '\\' ? '/' : char_lower(c);
}

// In any letter case, and with either slash.
static bool path_holds(const char *path, const char *part) {
    for (; *path; path++) {
        int i = 0;
        while (part[i] && path_letter(path[i]) == path_letter(part[i]))
            i++;
        if (!part[i])
            return true;
    }
    return false;
}

static bool is_named_by(const WadSource *source, const char *part) {
    return path_holds(source->name, part) || (!source->fault && path_holds(source->wad.path, part));
}

static void open_wad(const CsgJob *job, Strings folders, WadSource *source) {
    Arena *arena = job->arena;
    const char *map_folder = path_folder(arena, job->stem);
    const char *path = wad_locate(arena, source->name, map_folder, folders);
    if (!path && !*path_extension(source->name))
        path = wad_locate(arena, text_print(arena, "%s.wad", source->name), map_folder, folders);
    source->fault = path ? wad_open(arena, path, &source->wad) : "it is missing";
    if (source->fault)
        return;
    for (int i = 0; i < job->options->embedded_wads.count; i++)
        source->embedded |= is_named_by(source, job->options->embedded_wads.at[i]);
    for (int i = 0; i < COUNT_OF(tool_wads); i++)
        source->embedded |= text_alike(path_name(path), tool_wads[i]);
    for (int i = 0; i < job->options->external_wad_folders.count; i++)
        source->external |= text_starts_alike(
            platform_absolute_path(arena, path),
            platform_absolute_path(arena, job->options->external_wad_folders.at[i]));
}

// Only a notice, since one batch file serves many maps.
static void note_idle_includes(const CsgJob *job, const WadSources *wads) {
    for (int i = 0; i < job->options->embedded_wads.count; i++) {
        const char *part = job->options->embedded_wads.at[i];
        bool matched = false;
        for (int k = 0; k < wads->count && !matched; k++)
            matched = is_named_by(&wads->at[k], part);
        if (!matched)
            log_notice(job->log, NOWHERE,
                       "-wadinclude %s has no effect: that is in the path of no WAD of this map",
                       part);
    }
}

static int compare_embedding(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const WadSource *)b)->embedded - ((const WadSource *)a)->embedded;
}

// With no flag to choose a block, wad.cfg counts if it is a plain list, has only one block, or has
// one that is named after the map.
static WadSources read_unasked_config(const CsgJob *job) {
    const char *path = list_file_seek(job, "wad.cfg"), *chosen = NULL;
    if (!path)
        return (WadSources){0};
    Scanner in = scanner_open(job->arena, job->log, path, SCAN_ALL_COMMENTS), ahead = in;
    Strings names = {0};
    while (scanner_skip_space(&ahead)) {
        const char *name = scanner_word(job->arena, &ahead, "{");
        if (!scanner_skip_space(&ahead) || !scanner_take(&ahead, '{'))
            break;
        ARRAY_PUSH(job->arena, &names, name);
        chosen = text_alike(name, path_name(job->stem)) ? name : chosen;
        read_paths(job, &ahead, &(WadSources){0});
        scanner_take(&ahead, '}');
    }
    if (!names.count)
        return read_plain_list(job, &in);
    if (chosen || names.count == 1)
        return read_config(job, &in, chosen ? chosen : names.at[0]);
    log_notice(
        job->log, place_in(path, 0),
        "none of these %d blocks is used; choose one with -wadconfig, or name it after the map",
        names.count);
    return (WadSources){0};
}

static int compare_names(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void request_folder(const CsgJob *job, WadSources *wads, const char *folder) {
    Arena *arena = job->arena;
    const char *found = folder_find(arena, folder);
    const Strings names = found ? platform_list_folder(arena, found) : (Strings){0};
    sort_stable(arena, names.at, names.count, sizeof *names.at, compare_names, NULL);
    for (int i = 0; i < names.count; i++)
        if (text_ends_alike(names.at[i], ".wad"))
            request(job, wads, path_join(arena, platform_absolute_path(arena, found), names.at[i]),
                    NOWHERE, false);
}

// An editor's own file names no WADs, unless a key is left from a .map that it was made from. So
// all that are at hand are opened.
static WadSources wads_at_hand(const CsgJob *job, const Entity *world, Strings folders) {
    WadSources wads = wads_listed(job, world);
    for (int i = 0; i < folders.count; i++)
        request_folder(job, &wads, folders.at[i]);
    request_folder(job, &wads, path_folder(job->arena, job->stem));
    for (int i = 0; i < wads.count; i++)
        open_wad(job, folders, &wads.at[i]);
    return wads;
}

static bool is_open_among(const CsgJob *job, const WadSources *wads, const WadSource *source) {
    const char *path = platform_absolute_path(job->arena, source->wad.path);
    for (int i = 0; i < wads->count; i++)
        if (!wads->at[i].fault && text_alike(path_name(wads->at[i].wad.path), path_name(path)) &&
            text_equal(platform_absolute_path(job->arena, wads->at[i].wad.path), path))
            return true;
    return false;
}

// How many of the map's textures are in some WAD of a version, and in none of `known`.
static int count_supplied(const Map *map, const WadSources *wads, char version,
                          const WadSources *known) {
    int count = 0;
    for (int t = 0; t < map->textures.count; t++) {
        const char *name = path_name(map->textures.at[t]);
        const WadEntry *entry = NULL;
        if (wads_find(known, name, &entry))
            continue;
        for (int i = 0; i < wads->count && !entry; i++)
            if (!wads->at[i].fault && wads->at[i].wad.version == version)
                entry = wad_find(&wads->at[i].wad, name);
        count += entry != NULL;
    }
    return count;
}

// A folder may hold the WADs of both games. Those of one are taken: the game that a flag names, or
// whose WADs have more of the textures. Of the other, only those that have a texture still lacking
// are; but a tie takes all, so that the doubt is reported.
static void add_suitable(const CsgJob *job, const Map *map, const Game *game, WadSources found,
                         WadSources *wads) {
    const WadSources none = {0};
    const int twos = count_supplied(map, &found, '2', &none);
    const int threes = count_supplied(map, &found, '3', &none);
    const char version = game ? game->wad_version : twos > threes ? '2' : '3';
    const bool is_tie = !game && twos && twos == threes;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < found.count; i++) {
            WadSource *source = &found.at[i];
            if (source->fault || (source->wad.version == version) != (pass == 0) ||
                is_open_among(job, wads, source))
                continue;
            const WadSources alone = {source, 1};
            if (pass == 0 || is_tie || count_supplied(map, &alone, source->wad.version, wads))
                ARRAY_PUSH(job->arena, wads, *source);
        }
    for (int i = 0; i < found.count; i++)
        if (found.at[i].fault && found.at[i].wad.path)
            log_notice(job->log, place_in(found.at[i].wad.path, 0),
                       "this WAD is passed over: %s; replace it if the map needs it",
                       found.at[i].fault);
}

WadSources wads_open(const CsgJob *job, const Map *map, const Game *game) {
    const CsgOptions *options = job->options;
    Strings folders = {0};
    strings_append(job->arena, &folders, options->wad_folders);
    strings_append(job->arena, &folders, options->base_folders);
    strings_append(job->arena, &folders, options->external_wad_folders);

    const Entity *world = &map->entities.at[0].keys;
    const bool gathers = map->from_editor && !options->wad_config && !options->wad_config_file;
    WadSources wads = gathers ? read_unasked_config(job) : wads_listed(job, world);
    for (int i = 0; i < wads.count; i++)
        open_wad(job, folders, &wads.at[i]);
    if (gathers)
        add_suitable(job, map, game, wads_at_hand(job, world, folders), &wads);
    int opened = 0;
    for (int i = 0; i < wads.count; i++)
        opened += !wads.at[i].fault;
    if (!opened) {
        WadSource namesake = {path_name(text_print(job->arena, "%s.wad", job->stem)), NOWHERE};
        open_wad(job, folders, &namesake);
        if (!namesake.fault)
            ARRAY_PUSH(job->arena, &wads, namesake);
    }
    note_idle_includes(job, &wads);
    if (!job->options->embed_all)
        sort_stable(job->arena, wads.at, wads.count, sizeof *wads.at, compare_embedding, NULL);
    return wads;
}

// Mods have names of their own, which often hold their game's: "Quake (Copper)", "LibreQuake". A
// number after it makes another game.
static const Game *game_of_comment(Arena *arena, const char *comment) {
    Buffer letters = {.arena = arena};
    for (const char *at = comment ? text_lower(arena, comment) : ""; *at; at++)
        if (char_is_digit(*at) || (*at >= 'a' && *at <= 'z'))
            buffer_u8(&letters, (uint8_t)*at);
    for (GameId id = 0; id < GAME_COUNT; id++) {
        const char *name = game_of_id(id)->name, *found = strstr(buffer_text(&letters), name);
        const char *after = found ? found + strlen(name) : NULL;
        if (after && !(*after > '1' && *after <= '9') && !text_starts(after, "ii"))
            return game_of_id(id);
    }
    return NULL;
}

const Game *wads_game(const CsgJob *job, const Map *map, const WadSources *wads) {
    const Game *named = game_of_comment(job->arena, map->game_comment);
    const WadSource *first = NULL;
    for (int i = 0; i < wads->count; i++) {
        const WadSource *source = &wads->at[i];
        if (source->fault)
            continue;
        if (named && source->wad.version == named->wad_version)
            return named;
        if (!named && first && first->wad.version != source->wad.version)
            log_fatal(job->log, source->place,
                      "%s is a WAD%c but %s is a WAD%c, so the game is in doubt; remove one, or "
                      "give -game halflife or -game quake",
                      first->name, first->wad.version, source->name, source->wad.version);
        first = first ? first : source;
    }
    for (GameId id = 0; first && id < GAME_COUNT; id++) {
        const Game *game = game_of_id(id);
        if (game->wad_version != first->wad.version)
            continue;
        if (named)
            log_notice(job->log, first->place,
                       "the map says that it is for %s, but its WADs are for %s, so that is the "
                       "game; -game chooses",
                       named->title, game->title);
        return game;
    }
    if (named)
        return named;
    const bool as_qbsp = job->options->started_by == STARTED_BY_QBSP;
    const Game *game = game_of_id(as_qbsp ? GAME_QUAKE : GAME_HALFLIFE);
    log_notice(job->log, NOWHERE, "no WAD tells the game, so it is %s; -game chooses", game->title);
    return game;
}

WadSource *wads_find(const WadSources *wads, const char *name, const WadEntry **entry) {
    for (int i = 0; i < wads->count; i++)
        if (!wads->at[i].fault && (*entry = wad_find(&wads->at[i].wad, name)) != NULL)
            return &wads->at[i];
    return NULL;
}
