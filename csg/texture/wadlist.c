#include "csg/texture/wadlist.h"

#include <string.h>

enum { MAX_WADS = 1024 };

static void request(Run *run, Wads *wads, const char *name, Place place, bool embedded) {
    for (int i = 0; i < wads->count; i++)
        if (text_equal(wads->at[i].name, name)) {
            wads->at[i].embedded |= embedded;
            return;
        }
    if (wads->count == MAX_WADS)
        log_fatal(run->log, place, "more than %d WADs are listed; remove the unused", MAX_WADS);
    ARRAY_PUSH(run->arena, wads, (WadSource){name, place, embedded});
}

static void request_each(Run *run, Wads *wads, const char *list, Place place, bool embedded) {
    const Strings names = text_split(run->arena, list, ";\"");
    for (int i = 0; i < names.count; i++)
        request(run, wads, names.at[i], place, embedded);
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
static void read_paths(Run *run, Scanner *in, Wads *wads) {
    for (char next; (next = scanner_skip_space(in)) != '\0' && next != '}';) {
        const bool embedded = take_include(in);
        const Place place = scanner_place(in);
        const char *path = read_path(run->arena, in);
        if (!*path || *path == '{')
            log_fatal(run->log, place,
                      "a WAD's path should be here; write one a line, and choose among named "
                      "blocks with -wadconfig");
        request_each(run, wads, path, place, embedded);
        skip_separator(in);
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

static Wads read_plain_list(Run *run, Scanner *in) {
    Wads wads = {0};
    read_paths(run, in, &wads);
    if (*in->at)
        log_fatal(run->log, scanner_place(in), "this } closes nothing; remove it");
    return wads;
}

Wads wads_listed(Run *run, const Settings *settings, const Entity *world) {
    if (settings->wad_config || settings->wad_config_file) {
        Scanner in = settings->wad_config_file
                         ? settings_open_file(run, "wadcfgfile", settings->wad_config_file)
                         : settings_open_file(run, "wadconfig", "wad.cfg");
        return settings->wad_config ? read_config(run, &in, settings->wad_config)
                                    : read_plain_list(run, &in);
    }
    Wads wads = {0};
    const char *key = entity_has(world, "_wad") ? "_wad" : "wad";
    request_each(run, &wads, entity_value(world, key), entity_place(world, key), false);
    return wads;
}
