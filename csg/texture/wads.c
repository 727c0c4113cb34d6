#include "csg/texture/wads.h"

#include "common/sys/file.h"
#include "csg/texture/wadlist.h"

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
        source->embedded |= is_named_by(source, settings->embedded_wads.at[i]);
    for (int i = 0; i < COUNT_OF(tool_wads); i++)
        source->embedded |= text_alike(path_name(path), tool_wads[i]);
    for (int i = 0; i < settings->external_wad_folders.count; i++)
        source->external |=
            text_starts_alike(platform_absolute_path(arena, path),
                              platform_absolute_path(arena, settings->external_wad_folders.at[i]));
}

// Only a notice, since one batch file serves many maps.
static void note_idle_includes(Run *run, const Settings *settings, const Wads *wads) {
    for (int i = 0; i < settings->embedded_wads.count; i++) {
        const char *part = settings->embedded_wads.at[i];
        bool matched = false;
        for (int k = 0; k < wads->count && !matched; k++)
            matched = is_named_by(&wads->at[k], part);
        if (!matched)
            log_notice(run->log, NOWHERE,
                       "-wadinclude %s has no effect: that is in the path of no WAD of this map",
                       part);
    }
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

    Wads wads = wads_listed(run, settings, &map->entities.at[0].keys);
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
    note_idle_includes(run, settings, &wads);
    if (!settings->embed_all)
        sort_stable(run->arena, wads.at, wads.count, sizeof *wads.at, compare_embedding, NULL);
    return wads;
}

const Game *wads_game(Run *run, const Wads *wads) {
    if (run->game)
        return run->game;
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
