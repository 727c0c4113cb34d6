// The text of a .map, in any dialect: keys, and then the braces around them and the files that they
// include.
#include "common/sys/file.h"
#include "csg/mapreader.h"

#include <string.h>

// Editors disagree about backslashes: to most they are plain text, so a path may end in one, while
// TrenchBroom writes \" for a quote. What follows a quote on its line tells which is meant.
static bool closes_value(const char *quote) {
    if (quote[1] == '\n')
        return true;
    Scanner rest = {.at = quote + 1, .syntax = SCAN_ALL_COMMENTS};
    const char next = scanner_skip_blanks(&rest);
    const bool spaced = rest.at > quote + 1;
    if (!next || next == '\n' || (spaced && text_starts(rest.at, "//")))
        return true;
    if (rest.at[strcspn(rest.at, "\"\n")] != '"')
        return true;
    if (quote[-1] == '\\')
        return false;
    if (next != '"')
        return next == '{' || next == '}' || scanner_at_comment(&rest);

    // Another pair on the same line has its value after a space.
    const char *key_end = rest.at + 1 + strcspn(rest.at + 1, "\"\n");
    rest.at = key_end + (*key_end == '"');
    return *key_end == '"' && scanner_skip_blanks(&rest) == '"';
}

// A value may run on over several lines, but a line that looks like the map's next one means that
// its closing quote is missing. Null then.
static const char *find_value_end(const char *start) {
    for (const char *at = start;; at++) {
        while (*at && *at != '"' && *at != '\n')
            at++;
        if (!*at)
            return NULL;
        if (*at == '"' && closes_value(at))
            return at;
        if (*at == '\n') {
            Scanner next_line = {.at = at + 1};
            const char first = scanner_skip_blanks(&next_line);
            if (first == '{' || first == '}' ||
                (first == '"' && next_line.at[1] && next_line.at[1] != '\n'))
                return NULL;
        }
    }
}

static const char *read_quoted_value(Arena *arena, Scanner *in) {
    const char *start = in->at + 1, *end = find_value_end(start);
    if (!end)
        return NULL;
    char *value = NEW_RAW(arena, char, end - start + 1), *out = value;
    for (const char *at = start; at < end; at++) {
        in->line += *at == '\n';
        if (!(at[0] == '\\' && at[1] == '"' && at + 1 < end))
            *out++ = *at;
    }
    *out = '\0';
    in->at = end + 1;
    return value;
}

static void refuse_line(Log *log, Scanner *in, Place place, const char *key, const char *fault) {
    log_error(log, place, "the key \"%s\" %s; write it as \"key\" \"value\", in plain quotes", key,
              fault);
    scanner_skip_line(in);
}

// Some tools write the world's class twice. Any other repeat is likely to be two entities.
static void check_second_class(Log *log, Place place, const Entity *entity, const char *classname) {
    const KeyValue *first = entity_pair(entity, "classname");
    if (!(text_equal(first->value, classname) && text_equal(classname, "worldspawn")))
        log_warning(log, place,
                    "this classname replaces the one on line %d; if they are two entities, put } "
                    "and { between them",
                    first->line);
}

void pair_read(Arena *arena, Log *log, Scanner *in, Entity *entity) {
    Place place = entity->place;
    place.file = in->file;
    place.line = in->line;
    const bool quoted_key = *in->at == '"';
    const char *key = scanner_word(arena, in, "\"");
    if (!quoted_key && !(char_lower(*key) >= 'a' && char_lower(*key) <= 'z') && *key != '_') {
        refuse_line(log, in, place, key, "is not in quotes");
        return;
    }
    if (scanner_at_line_end(in)) {
        refuse_line(log, in, place, key, "has no value");
        return;
    }
    const bool quoted_value = *in->at == '"';
    const char *value = quoted_value ? read_quoted_value(arena, in) : scanner_word(arena, in, "\"");
    if (!value) {
        refuse_line(log, in, place, key, "has a value with no closing quote");
        return;
    }
    if (!quoted_value && !scanner_at_line_end(in) && *in->at != '}') {
        refuse_line(log, in, place, key, "has a value that is not in quotes");
        return;
    }
    if (entity_pair(entity, key)) {
        if (text_equal(key, "classname"))
            check_second_class(log, place, entity, value);
        entity_remove(entity, key);
    }
    ARRAY_PUSH(arena, &entity->pairs, (KeyValue){key, value, place.line});
}

static void open_file(MapReader *reader, Place from, const char *path) {
    Map *map = reader->map;
    map_check_limit(reader->log, from, ++map->file_count, MAX_MAP_FILES, "files in the map");
    reader->in = scanner_open(&map->worker->scratch, reader->log, path, SCAN_ALL_COMMENTS);
    reader->ahead = (Lookahead){.end = reader->in.at};
    map->size += reader->in.text.size;
    map_check_limit(reader->log, from, (int)(map->size >> 20), MAX_FILE_MEGABYTES,
                    "megabytes of text in the map");
}

static void include_file(MapReader *reader) {
    Arena *arena = reader->arena;
    const Place place = scanner_place(&reader->in);
    scanner_span(&reader->in, "\"");
    const char *name = scanner_word(arena, &reader->in, "");
    const char *path = map_find_file(arena, place.file, name);
    if (!path)
        log_fatal(reader->log, place, "the included file %s is missing; put it beside the map",
                  name);
    ARRAY_PUSH(arena, &reader->includers, (Includer){reader->in, reader->ahead});
    const char *whole_path = platform_absolute_path(arena, path);
    for (int i = 0; i < reader->includers.count; i++)
        if (text_equal(platform_absolute_path(arena, reader->includers.at[i].in.file), whole_path))
            log_fatal(reader->log, place, "%s includes itself; remove this $include", name);
    map_check_limit(reader->log, place, reader->includers.count, MAX_INCLUDE_DEPTH,
                    "nested includes");
    open_file(reader, place, path);
}

// The first character of what comes next, in this file or another; 0 at the very end.
static char peek(MapReader *reader) {
    for (;;) {
        const char next = scanner_skip_space(&reader->in);
        if (next == '$' && text_starts_alike(reader->in.at, "$include")) {
            include_file(reader);
        } else if (!next && reader->includers.count) {
            const Includer *includer = &reader->includers.at[--reader->includers.count];
            reader->in = includer->in;
            reader->ahead = includer->ahead;
        } else {
            return next;
        }
    }
}

static bool take(MapReader *reader, char wanted) {
    return peek(reader) == wanted && scanner_take(&reader->in, wanted);
}

static _Noreturn void never_closed(MapReader *reader, Place opened, const char *what) {
    if (!peek(reader))
        log_fatal(reader->log, opened,
                  "the file ends before this %s is closed; it was cut short, so save the map again",
                  what);
    log_fatal(reader->log, opened, "this %s is never closed; add the missing } before line %d",
              what, reader->in.line);
}

static void skip_patch(MapReader *reader, Place place) {
    log_warning(reader->log, place,
                "a curved patch cannot be compiled and is left out; rebuild it from brushes");
    for (int depth = 1; depth > 0;) {
        if (!peek(reader))
            never_closed(reader, place, "patch");
        const Bytes word = scanner_span(&reader->in, "");
        if (word.size == 1)
            depth += (word.data[0] == '{') - (word.data[0] == '}');
        else if (!word.size)
            scanner_skip_line(&reader->in);
    }
}

// Reads faces up to and past the closing brace. False if any had a mistake.
static bool read_sides(MapReader *reader, Place place) {
    bool sound = true;
    reader->sides.count = 0;
    reader->brush = place;
    for (int index = 0; !take(reader, '}'); index++) {
        const char next = peek(reader);
        if (!next || next == '{' || next == '"')
            never_closed(reader, place, "brush");
        map_check_limit(reader->log, place, index + 1, MAX_BRUSH_SIDES, "faces on this brush");
        map_check_limit(reader->log, place, ++reader->map->side_count, MAX_MAP_SIDES,
                        "faces in the map");
        ARRAY_RESERVE(reader->arena, &reader->sides, 1);
        reader->side_index = index;
        if (side_read(reader, &reader->sides.at[reader->sides.count])) {
            reader->sides.count++;
        } else {
            sound = false;
            scanner_skip_line(&reader->in);
        }
    }
    return sound;
}

static void read_brush(MapReader *reader, MapEntity *entity, Place place) {
    map_check_limit(reader->log, place, ++reader->map->brush_count, MAX_MAP_BRUSHES,
                    "brushes in the map");
    const char first = peek(reader);
    if (first == '"')
        log_fatal(reader->log, entity->keys.place,
                  "this entity is never closed; add the missing } before line %d", place.line);
    MapBrush brush = {.place = place};
    if (first == '(' && lookahead_take(reader, &brush)) {
        entity->has_model = true;
        ARRAY_PUSH(reader->arena, &entity->brushes, brush);
        return;
    }
    if (first == 'p' && text_starts(reader->in.at, "patchDef")) {
        skip_patch(reader, place);
        return;
    }
    const bool primitives = first == 'b' && text_starts(reader->in.at, "brushDef");
    if (primitives &&
        (scanner_span(&reader->in, "{").size > strlen("brushDef") || !take(reader, '{')))
        log_fatal(reader->log, place,
                  "this kind of brushDef cannot be read; save the map in the Valve 220 format");
    reader->primitives = primitives;
    const bool sound = read_sides(reader, place);
    if (primitives && !take(reader, '}'))
        never_closed(reader, place, "brush");

    entity->has_model = true;
    const int count = reader->sides.count;
    if (sound && !count)
        log_warning(reader->log, place, "the brush has no faces and is left out; delete it");
    else if (sound)
        ARRAY_PUSH(reader->arena, &entity->brushes,
                   (MapBrush){COPY(reader->arena, MapSide, reader->sides.at, count), count, place});
}

static MapEntity read_entity(MapReader *reader, Place place) {
    MapEntity entity = {.keys.place = place};
    map_check_limit(reader->log, place, ++reader->map->entity_count, MAX_MAP_ENTITIES,
                    "entities in the map");
    int brushes = 0, keys = 0;
    for (char next; (next = peek(reader)) != '}';) {
        const Place here = {reader->in.file, reader->in.line, place.entity, brushes};
        if (!next)
            never_closed(reader, place, "entity");
        if (next == '(')
            log_fatal(reader->log, here,
                      "this face is outside any brush; add the missing { before it");
        if (scanner_take(&reader->in, '{')) {
            read_brush(reader, &entity, here);
            brushes++;
        } else {
            map_check_limit(reader->log, place, ++keys, MAX_ENTITY_KEYS, "keys in this entity");
            map_check_limit(reader->log, place, ++reader->map->key_count, MAX_MAP_KEYS,
                            "keys in the map");
            pair_read(reader->arena, reader->log, &reader->in, &entity.keys);
        }
    }
    reader->in.at++;
    return entity;
}

// What to do with a file that does not start as a map does.
static const char *advice_for(Bytes text) {
    static const struct {
        size_t offset;
        const char *magic, *advice;
    } formats[] = {
        {4, "RMF", "this is Hammer's own file; give it the extension .rmf"},
        {0, "JHMF", "this is J.A.C.K.'s own file; give it the extension .jmf"},
        {0, "QRK", "this is QuArK's own file (.qkm); export it as a .map and compile that"},
        {0, "QQRK", "this is QuArK's own file (.qrk); export it as a .map and compile that"},
        {0, "versioninfo",
         "this is a Source map (.vmf); open it in J.A.C.K. and export it as a .map"},
        {0, "Version 2\n", "this is a Doom 3 map; export it in the Valve 220 or standard format"},
        {0, "Version 3\n", "this is a Quake 4 map; export it in the Valve 220 or standard format"},
    };
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (text.size > formats[i].offset &&
            text_starts((const char *)text.data + formats[i].offset, formats[i].magic))
            return formats[i].advice;
    return NULL;
}

static _Noreturn void refuse_stray_text(const MapReader *reader, bool is_first) {
    const Scanner *in = &reader->in;
    const char *advice = is_first ? advice_for(in->text) : NULL;
    if (advice)
        log_fatal(reader->log, place_in(in->file, 0), "%s", advice);
    log_fatal(reader->log, scanner_place(in), "%s stands where an entity's { should be; %s",
              scanner_describe(reader->arena, in),
              is_first ? "this is not a map, so export it as a .map"
                       : "look above it for a } too many or a missing {");
}

// TrenchBroom starts a file with comments, of which one is "// Game: Quake".
static const char *read_game_comment(Arena *arena, Scanner in) {
    for (char next; (next = scanner_skip_blanks(&in)) == '\n' || text_starts(in.at, "//");) {
        in.at += next == '\n' ? 1 : 2;
        if (next == '\n')
            continue;
        scanner_skip_blanks(&in);
        const char *start = in.at;
        scanner_skip_line(&in);
        if (text_starts_alike(start, "Game:"))
            return text_copy_n(arena, start, (size_t)(in.at - start));
    }
    return "";
}

MapEntities map_file_read(Arena *arena, Log *log, Map *map, const char *path) {
    MapReader reader = {.arena = arena, .log = log, .map = map};
    const ArenaMark mark = arena_mark(&map->worker->scratch); // which holds the text
    open_file(&reader, place_in(path, 0), path);

    if (!map->game_comment)
        map->game_comment = read_game_comment(arena, reader.in);

    MapEntities entities = {0};
    while (peek(&reader)) {
        const Place place = {reader.in.file, reader.in.line, entities.count, -1};
        if (!take(&reader, '{'))
            refuse_stray_text(&reader, !entities.count);
        if (peek(&reader) == '(')
            log_fatal(log, place_in(place.file, place.line),
                      "this brush is outside any entity; remove the } too many before it");
        const MapEntity entity = read_entity(&reader, place);
        ARRAY_PUSH(arena, &entities, entity);
    }
    if (!entities.count)
        log_fatal(log, place_in(path, 0), "the map is empty; save or export it again");
    arena_release(&map->worker->scratch, mark);
    return entities;
}
