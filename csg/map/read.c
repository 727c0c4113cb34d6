// The braces of a .map: entities, brushes, and the files that it includes.
#include "csg/map/map.h"

#include "common/sys/file.h"
#include "csg/map/pair.h"
#include "csg/map/side.h"
#include "csg/map/spelling.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Log *log;
    Map *map;
    Scanner in;
    ARRAY(Scanner) includers; // outermost first
    ARRAY(MapSide) sides;     // of the brush being read
    SideReader side_reader;
} MapReader;

static void check_limit(MapReader *reader, Place place, int count, int limit, const char *what) {
    if (count > limit)
        log_fatal(reader->log, place,
                  "there are more than %d %s, which is the limit; split or simplify it", limit,
                  what);
}

static void open_file(MapReader *reader, Place from, const char *path) {
    Map *map = reader->map;
    check_limit(reader, from, ++map->file_count, MAX_MAP_FILES, "files in the map");
    reader->in = scanner_open(reader->arena, reader->log, path, SCAN_ALL_COMMENTS);
    map->size += reader->in.text.size;
    check_limit(reader, from, (int)(map->size >> 20), MAX_FILE_MEGABYTES,
                "megabytes of text in the map");
}

const char *map_find_file(Arena *arena, const char *from, const char *name) {
    const char *beside = file_find(arena, path_join(arena, path_folder(arena, from), name));
    return beside ? beside : file_find(arena, name);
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
    ARRAY_PUSH(arena, &reader->includers, reader->in);
    const char *whole_path = platform_absolute_path(arena, path);
    for (int i = 0; i < reader->includers.count; i++)
        if (text_equal(platform_absolute_path(arena, reader->includers.at[i].file), whole_path))
            log_fatal(reader->log, place, "%s includes itself; remove this $include", name);
    check_limit(reader, place, reader->includers.count, MAX_INCLUDE_DEPTH, "nested includes");
    open_file(reader, place, path);
}

// The first character of what comes next, in this file or another; 0 at the very end.
static char peek(MapReader *reader) {
    for (;;) {
        const char next = scanner_skip_space(&reader->in);
        if (next == '$' && text_starts_alike(reader->in.at, "$include"))
            include_file(reader);
        else if (!next && reader->includers.count)
            reader->in = reader->includers.at[--reader->includers.count];
        else
            return next;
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
    reader->side_reader.brush = place;
    for (int index = 0; !take(reader, '}'); index++) {
        const char next = peek(reader);
        if (!next || next == '{' || next == '"')
            never_closed(reader, place, "brush");
        check_limit(reader, place, index + 1, MAX_BRUSH_SIDES, "faces on this brush");
        check_limit(reader, place, ++reader->map->side_count, MAX_MAP_SIDES, "faces in the map");
        ARRAY_RESERVE(reader->arena, &reader->sides, 1);
        reader->side_reader.index = index;
        if (side_read(&reader->side_reader, &reader->sides.at[reader->sides.count])) {
            reader->sides.count++;
        } else {
            sound = false;
            scanner_skip_line(&reader->in);
        }
    }
    return sound;
}

static void read_brush(MapReader *reader, MapEntity *entity, Place place) {
    check_limit(reader, place, ++reader->map->brush_count, MAX_MAP_BRUSHES, "brushes in the map");
    const char first = peek(reader);
    if (first == '"')
        log_fatal(reader->log, entity->keys.place,
                  "this entity is never closed; add the missing } before line %d", place.line);
    if (first == 'p' && text_starts(reader->in.at, "patchDef")) {
        skip_patch(reader, place);
        return;
    }
    const bool primitives = first == 'b' && text_starts(reader->in.at, "brushDef");
    if (primitives &&
        (scanner_span(&reader->in, "{").size > strlen("brushDef") || !take(reader, '{')))
        log_fatal(reader->log, place,
                  "this kind of brushDef cannot be read; save the map in the Valve 220 format");
    reader->side_reader.primitives = primitives;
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
    check_limit(reader, place, ++reader->map->entity_count, MAX_MAP_ENTITIES,
                "entities in the map");
    for (int brushes = 0, keys = 0; !take(reader, '}');) {
        const char next = peek(reader);
        const Place here = {reader->in.file, reader->in.line, place.entity, brushes};
        if (!next)
            never_closed(reader, place, "entity");
        if (next == '(')
            log_fatal(reader->log, here,
                      "this face is outside any brush; add the missing { before it");
        if (take(reader, '{')) {
            read_brush(reader, &entity, here);
            brushes++;
        } else {
            check_limit(reader, place, ++keys, MAX_ENTITY_KEYS, "keys in this entity");
            check_limit(reader, place, ++reader->map->key_count, MAX_MAP_KEYS, "keys in the map");
            pair_read(reader->arena, reader->log, &reader->in, &entity.keys);
        }
    }
    spelling_mend(reader->arena, reader->log, &entity.keys);
    return entity;
}

// What to do with a file that does not start as a map does.
static const char *advice_for(Bytes text) {
    static const struct {
        size_t offset;
        const char *magic, *advice;
    } formats[] = {
        {4, "RMF", "this is Hammer's own file (.rmf); export it as a .map and compile that"},
        {0, "JHMF", "this is J.A.C.K.'s own file (.jmf); export it as a .map and compile that"},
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

MapEntities map_read(Arena *arena, Log *log, Map *map, const char *path) {
    MapReader reader = {.arena = arena, .log = log, .map = map};
    reader.side_reader = (SideReader){.arena = arena, .log = log, .map = map, .in = &reader.in};
    open_file(&reader, place_in(path, 0), path);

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
    return entities;
}
