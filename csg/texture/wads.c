#include "csg/texture/wads.h"

#include "common/sys/file.h"
#include "csg/map/scanner.h"

#include <string.h>

enum { MAX_WADS = 1024 };

// Players do not have the compilers' own WADs.
static const char *const tool_wads[] = {"tools_halflife.wad", "sdhlt.wad", "zhlt.wad"};

static void request(Run *run, Wads *wads, const char *name, Place place, bool embedded) {
    for (int i = 0; i < wads->count; i++)
        if (text_equal(wads->at[i].name, name))
            return;
    if (wads->count == MAX_WADS)
        log_fatal(run->log, place, "more than %d WADs are listed; remove the unused", MAX_WADS);
    ARRAY_PUSH(run->arena, wads, (WadSource){name, place, embedded});
}

// A path in quotes, or a word, or all up to ".wad" if that comes later on the line.
static const char *read_path(Arena *arena, Scanner *in) {
    if (scanner_skip_blanks(in) == '"')
        return scanner_word(arena, in, "");
    const char *start = in->at;
    for (const char *at = start; *at && *at != '\n' && !text_starts(at, " //"); at++)
        if (text_starts_alike(at, ".wad") && (!at[4] || strchr(" \t\n;}", at[4]))) {
            in->at = at + strlen(".wad");
            return text_copy_n(arena, start, (size_t)(in->at - start));
        }
    return scanner_word(arena, in, "};");
}

// Reads paths up to a closing brace or the end of the file.
static void read_paths(Run *run, Scanner *in, Wads *wads) {
    for (char next; (next = scanner_skip_space(in)) != '\0' && next != '}';) {
        const bool embedded = text_starts_alike(in->at, "include") && blank_length(in->at + 7);
        if (embedded) {
            scanner_span(in, "");
            scanner_skip_space(in);
        }
        const Place place = scanner_place(in);
        const char *path = read_path(run->arena, in);
        if (!*path || *path == '{')
            log_fatal(run->log, place,
                      "a WAD's path should be here; write one a line, and choose among named "
                      "blocks with -wadconfig");
        request(run, wads, path, place, embedded);
    }
}

static Wads read_config(Run *run, Scanner *in, const char *wanted) {
    Wads chosen = {0};
    int found = 0;
    while (scanner_skip_space(in)) {
        const Place place = scanner_place(in);
        const char *name = scanner_word(run->arena, in, "{");
        Wads block = {0};
        if (!scanner_skip_space(in) || !scanner_take(in, '{'))
            log_fatal(run->log, place, "no { follows \"%s\"; write name { path ... }", name);
        read_paths(run, in, &block);
        if (!scanner_take(in, '}'))
            log_fatal(run->log, place, "this block is never closed; add the missing }");
        if (text_alike(name, wanted) && found++)
            log_fatal(run->log, place, "a second block is called \"%s\"; rename one", name);
        if (text_alike(name, wanted))
            chosen = block;
    }
    if (!found)
        log_fatal(run->log, place_in(in->file, 0),
                  "no block is called \"%s\"; correct the name after -wadconfig", wanted);
    return chosen;
}

static Wads list_wads(Run *run, const Settings *settings, const Entity *world) {
    Wads wads = {0};
    if (settings->wad_config || settings->wad_config_file) {
        const char *path = settings->wad_config_file
                               ? settings_find_file(run, "wadcfgfile", settings->wad_config_file)
                               : settings_find_file(run, "wadconfig", "wad.cfg");
        Scanner in = scanner_open(run->arena, run->log, path);
        if (settings->wad_config)
            return read_config(run, &in, settings->wad_config);
        read_paths(run, &in, &wads);
        if (*in.at)
            log_fatal(run->log, scanner_place(&in), "this } closes nothing; remove it");
        return wads;
    }
    const char *key = entity_has(world, "_wad") ? "_wad" : "wad";
    const Strings names = text_split(run->arena, entity_value(world, key), ";\"");
    for (int i = 0; i < names.count; i++)
        request(run, &wads, names.at[i], entity_place(world, key), false);
    return wads;
}

static void open_wad(Run *run, const Settings *settings, Strings folders, WadSource *source) {
    Arena *arena = run->arena;
    const char *map_folder = path_folder(arena, run->stem);
    const char *path = wad_locate(arena, source->name, map_folder, folders);
    if (!path && !*path_extension(source->name))
        path = wad_locate(arena, text_print(arena, "%s.wad", source->name), map_folder, folders);
    source->fault = path ? wad_open(arena, path, &source->wad) : "it is missing";
    if (source->fault)
        return;
    for (int i = 0; i < settings->embedded_wads.count; i++)
        source->embedded |= text_holds_alike(source->name, settings->embedded_wads.at[i]) ||
                            text_holds_alike(path, settings->embedded_wads.at[i]);
    for (int i = 0; i < COUNT_OF(tool_wads); i++)
        source->embedded |= text_alike(path_name(path), tool_wads[i]);
    for (int i = 0; i < settings->external_wad_folders.count; i++)
        source->external |=
            text_starts_alike(platform_absolute_path(arena, path),
                              platform_absolute_path(arena, settings->external_wad_folders.at[i]));
}

static int compare_embedding(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const WadSource *)b)->embedded - ((const WadSource *)a)->embedded;
}

Wads wads_open(Run *run, const Settings *settings, const Map *map) {
    Strings folders = {0};
    for (int i = 0; i < settings->wad_folders.count; i++)
        ARRAY_PUSH(run->arena, &folders, settings->wad_folders.at[i]);
    for (int i = 0; i < settings->external_wad_folders.count; i++)
        ARRAY_PUSH(run->arena, &folders, settings->external_wad_folders.at[i]);

    Wads wads = list_wads(run, settings, &map->entities.at[0].keys);
    int opened = 0;
    for (int i = 0; i < wads.count; i++) {
        open_wad(run, settings, folders, &wads.at[i]);
        opened += !wads.at[i].fault;
    }
    if (!opened) {
        WadSource namesake = {path_name(run_input(run, ".wad")), NOWHERE};
        open_wad(run, settings, folders, &namesake);
        if (!namesake.fault)
            ARRAY_PUSH(run->arena, &wads, namesake);
    }
    if (!settings->embed_all)
        sort_stable(run->arena, wads.at, wads.count, sizeof *wads.at, compare_embedding, NULL);
    return wads;
}

const Game *wads_game(Run *run, const Settings *settings, const Wads *wads) {
    if (settings->game >= 0)
        return game_of_id((GameId)settings->game);
    const WadSource *first = NULL;
    for (int i = 0; i < wads->count; i++) {
        const WadSource *source = &wads->at[i];
        if (source->fault)
            continue;
        if (first && first->wad.version != source->wad.version)
            log_fatal(run->log, source->place,
                      "%s is a WAD%c but %s is a WAD%c, so the game is in doubt; remove one, or "
                      "give -game halflife or -game quake",
                      first->name, first->wad.version, source->name, source->wad.version);
        first = first ? first : source;
    }
    for (int id = 0; first && id < GAME_COUNT; id++)
        if (game_of_id((GameId)id)->wad_version == first->wad.version)
            return game_of_id((GameId)id);
    log_notice(run->log, NOWHERE, "no WAD tells the game, so it is Half-Life; -game chooses");
    return game_of_id(GAME_HALFLIFE);
}

WadSource *wads_find(const Wads *wads, const char *name, const WadEntry **entry) {
    for (int i = 0; i < wads->count; i++)
        if (!wads->at[i].fault && (*entry = wad_find(&wads->at[i].wad, name)) != NULL)
            return &wads->at[i];
    return NULL;
}
