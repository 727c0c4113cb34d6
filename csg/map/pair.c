// Editors disagree about backslashes: to most they are plain text, so a path may end in one, while
// TrenchBroom writes \" for a quote. What follows a quote on its line tells which is meant.
#include "csg/map/pair.h"

#include <string.h>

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
    log_error(log, place, "the key \"%.64s\" %s; write it as \"key\" \"value\", in plain quotes",
              key, fault);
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
