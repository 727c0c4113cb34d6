// The text of a .map, in any dialect: keys, then the line of a brush's side, then the braces around
// them and the files that they include.
#include "common/sys/file.h"
#include "csg/map.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Log *log;
    Map *map;
    Scanner in;
    ARRAY(Scanner) includers; // outermost first
    ARRAY(MapSide) sides;     // of the brush being read
    Place brush;              // where that starts
    int side_index;           // within it
    bool primitives;          // it is Radiant's brushDef
    bool told_commas;         // the warning about decimal commas has been given
} MapReader;

// Editors disagree about backslashes: to most they are plain text, so a path may end in one, while
// TrenchBroom writes \" for a quote. What follows a quote on its line tells which is meant.
static bool closes_value(const char *quote) {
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
        at += strcspn(at, "\"\n");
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
    char *value = text_copy_n(arena, start, (size_t)(end - start)), *out = value;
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
    if (first && !(text_equal(first->value, classname) && text_equal(classname, "worldspawn")))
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
    if (text_equal(key, "classname"))
        check_second_class(log, place, entity, value);
    entity_remove(entity, key);
    ARRAY_PUSH(arena, &entity->pairs, (KeyValue){key, value, place.line});
}

static Place line_place(const MapReader *reader) {
    Place place = reader->brush;
    place.line = reader->in.line;
    return place;
}

static bool complain(MapReader *reader, const char *wanted) {
    Scanner rest = reader->in;
    scanner_skip_line(&rest);
    if (!scanner_skip_space(&rest))
        log_fatal(reader->log, line_place(reader),
                  "the file ends inside face %d; it was cut short, so save the map again",
                  reader->side_index);
    log_error(reader->log, line_place(reader),
              "face %d has %s where %s should be; mend the line, or delete the brush and draw it "
              "again",
              reader->side_index, scanner_describe(reader->arena, &reader->in), wanted);
    return false;
}

static bool expect(MapReader *reader, char bracket) {
    return scanner_take(&reader->in, bracket) ||
           complain(reader, (const char[]){'\'', bracket, '\'', '\0'});
}

static bool ends_number(const char *at) {
    return (unsigned char)*at <= ' ' || strchr(")]}(;/", *at) || blank_length(at);
}

// Most numbers of most maps are small integers followed by a space.
static bool scan_small_integer(Scanner *in, double *value) {
    const bool negative = *in->at == '-';
    const char *digits = in->at + negative, *at = digits;
    int magnitude = 0;
    while (char_is_digit(*at) && at - digits < 9)
        magnitude = magnitude * 10 + (*at++ - '0');
    if (at == digits || (unsigned char)*at > ' ')
        return false;
    *value = negative ? -magnitude : magnitude;
    in->at = at;
    return true;
}

// Some editors follow the system's language and write 0,5. Spaces part the numbers, so that has
// only one reading.
static bool scan_comma_number(MapReader *reader, double *value) {
    Scanner ahead = reader->in;
    char *word = text_copy(reader->arena, scanner_word(reader->arena, &ahead, ")]"));
    char *comma = strchr(word, ',');
    if (!comma || !char_is_digit(comma[1]))
        return false;
    *comma = '.';
    if (!parse_number(word, value))
        return false;
    if (!reader->told_commas)
        log_warning(reader->log, line_place(reader),
                    "numbers are written with a decimal comma, so %s is read as %s; set the "
                    "editor's language to one that writes a point",
                    scanner_describe(reader->arena, &reader->in), word);
    reader->told_commas = true;
    reader->in = ahead;
    return true;
}

static bool scan_any_number(MapReader *reader, double *value) {
    scanner_skip_blanks(&reader->in);
    if (scan_small_integer(&reader->in, value))
        return true;
    const char *end = reader->in.at;
    if (!scan_number(&end, value) || !ends_number(end))
        return scan_comma_number(reader, value);
    reader->in.at = end;
    return true;
}

// An editor that divides by zero while aligning a texture writes "nan", "inf" or "-1.#IND". The
// brush is sound, so such a number is kept as NaN, and the texture is aligned afresh later.
static bool scan_lost_number(MapReader *reader, double *value) {
    Scanner ahead = reader->in;
    const char *word = scanner_word(reader->arena, &ahead, "]");
    word += *word == '-' || *word == '+';
    if (!text_starts_alike(word, "nan") && !text_starts_alike(word, "inf") &&
        !text_starts(word, "1.#"))
        return false;
    reader->in = ahead;
    *value = NAN;
    return true;
}

static bool read_alignment_numbers(MapReader *reader, double *values, int count) {
    for (int i = 0; i < count; i++)
        if (!scan_any_number(reader, &values[i]) && !scan_lost_number(reader, &values[i]))
            return complain(reader, "a number of the texture's alignment");
    return true;
}

static bool read_point(MapReader *reader, Vec3 *point) {
    if (!expect(reader, '('))
        return false;
    for (int i = 0; i < 3; i++)
        if (!scan_any_number(reader, &point->v[i]))
            return complain(reader, "a coordinate");
    return expect(reader, ')');
}

static bool read_valve_axis(MapReader *reader, Vec3 *axis, double *offset) {
    return expect(reader, '[') && read_alignment_numbers(reader, axis->v, 3) &&
           read_alignment_numbers(reader, offset, 1) && expect(reader, ']');
}

static bool read_texture(MapReader *reader, MapSide *side) {
    const char next = scanner_skip_blanks(&reader->in);
    if (!next || next == '\n')
        return complain(reader, "a texture's name");
    const bool nameless = next == '[' && blank_length(reader->in.at + 1);
    const Bytes name = nameless ? (Bytes){0} : scanner_span(&reader->in, "");
    side->texture = map_texture_index(reader->arena, reader->map,
                                      name.size ? name : bytes_of_text("__TB_empty"));
    return true;
}

static bool read_projection(MapReader *reader, MapSide *side) {
    TextureAlignment alignment;
    Vec3 u = {0}, v = {0};
    const bool has_axes = scanner_skip_blanks(&reader->in) == '[';
    const bool has_offsets = has_axes ? read_valve_axis(reader, &u, &alignment.offset[0]) &&
                                            read_valve_axis(reader, &v, &alignment.offset[1])
                                      : read_alignment_numbers(reader, alignment.offset, 2);
    if (!has_offsets || !read_alignment_numbers(reader, &alignment.rotation, 1) ||
        !read_alignment_numbers(reader, alignment.scale, 2))
        return false;
    if (has_axes)
        side->projection = projection_valve(u, v, alignment);
    else if (fabs(alignment.rotation) < 1e9) // otherwise it stays zero, and is replaced later
        side->projection =
            projection_standard(side_direction(side), alignment, reader->map->last_axis_wins);
    return true;
}

static bool read_matrix(MapReader *reader, MapSide *side) {
    Vec3 rows[2];
    if (!expect(reader, '(') || !read_point(reader, &rows[0]) || !read_point(reader, &rows[1]) ||
        !expect(reader, ')'))
        return false;
    side->projection = projection_of_matrix(side_direction(side), rows);
    side->in_tiles = true;
    return true;
}

// Other games add numbers that mean nothing here: Hexen 2 one, Quake 2 three, Daikatana six. Any
// other count means that the numbers before them were not what they seemed.
static bool read_tail(MapReader *reader) {
    Scanner *in = &reader->in;
    int count = 0;
    for (double unused; !scanner_at_line_end(in) && *in->at != '(' && *in->at != '}'; count++)
        if (!scan_any_number(reader, &unused))
            return complain(reader, "the end of the line");
    if (count != 0 && count != 1 && count != 3 && count != 6) {
        log_error(
            reader->log, line_place(reader),
            "face %d has %d numbers too many; mend the line, or save the map in the Valve 220 "
            "or standard format",
            reader->side_index, count);
        return false;
    }
    return true;
}

// QuArK ends a face with //TX1 or //TX2 to say that its points place the texture too.
static void read_quark_mark(const Scanner *in, MapSide *side) {
    const char *mark = in->at + strspn(in->at, "/;");
    if (mark > in->at && text_starts(mark, "TX") && (mark[2] == '1' || mark[2] == '2'))
        side->projection = projection_of_points(side->points, mark[2] - '0');
}

// False, with an error, if the line is not a face. The scanner is then somewhere within it.
static bool read_side(MapReader *reader, MapSide *side) {
    *side = (MapSide){.line = reader->in.line};
    for (int i = 0; i < 3; i++) {
        Scanner ahead = reader->in; // a point may start a new line
        if (scanner_skip_blanks(&ahead) != '(' && scanner_skip_space(&ahead) == '(')
            reader->in = ahead;
        if (!read_point(reader, &side->points[i]))
            return false;
    }
    const bool textured = reader->primitives
                              ? read_matrix(reader, side) && read_texture(reader, side)
                              : read_texture(reader, side) && read_projection(reader, side);
    if (!textured || !read_tail(reader))
        return false;
    read_quark_mark(&reader->in, side);
    return true;
}

static void open_file(MapReader *reader, Place from, const char *path) {
    Map *map = reader->map;
    map_check_limit(reader->log, from, ++map->file_count, MAX_MAP_FILES, "files in the map");
    reader->in = scanner_open(reader->arena, reader->log, path, SCAN_ALL_COMMENTS);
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
    ARRAY_PUSH(arena, &reader->includers, reader->in);
    const char *whole_path = platform_absolute_path(arena, path);
    for (int i = 0; i < reader->includers.count; i++)
        if (text_equal(platform_absolute_path(arena, reader->includers.at[i].file), whole_path))
            log_fatal(reader->log, place, "%s includes itself; remove this $include", name);
    map_check_limit(reader->log, place, reader->includers.count, MAX_INCLUDE_DEPTH,
                    "nested includes");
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
        if (read_side(reader, &reader->sides.at[reader->sides.count])) {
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
            map_check_limit(reader->log, place, ++keys, MAX_ENTITY_KEYS, "keys in this entity");
            map_check_limit(reader->log, place, ++reader->map->key_count, MAX_MAP_KEYS,
                            "keys in the map");
            pair_read(reader->arena, reader->log, &reader->in, &entity.keys);
        }
    }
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
    return entities;
}
