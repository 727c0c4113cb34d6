// Strings, the numbers in them and their encodings. Letter case is ASCII's, whatever the locale.
#pragma once

#include "common/base/array.h"
#include "common/base/bytes.h"

#include <string.h>

static inline char char_lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool char_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool char_is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Most keys and classes differ in their first letter.
static inline bool text_equal(const char *a, const char *b) {
    return *a == *b && strcmp(a, b) == 0;
}

static inline bool text_starts(const char *text, const char *prefix) {
    return !*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0);
}

// The `alike` family ignores letter case.
bool text_alike(const char *a, const char *b);
bool text_starts_alike(const char *text, const char *prefix);
bool text_ends_alike(const char *text, const char *suffix);
bool text_holds_alike(const char *text, const char *part);

char *text_copy(Arena *arena, const char *text);
char *text_copy_n(Arena *arena, const char *text, size_t length);
char *text_lower(Arena *arena, const char *text);
char *text_print(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// "1 brush", "2 brushes".
char *text_counted(Arena *arena, int count, const char *one, const char *many);

// The pieces between any of the separators, trimmed of white space, empty ones left out.
Strings text_split(Arena *arena, const char *text, const char *separators);

// How many letters must be added, dropped, changed or swapped to turn one word into the other.
int text_distance(const char *a, const char *b);

// Reads a finite decimal number that starts at *cursor, and moves past it.
bool scan_number(const char **cursor, double *value);

// Whether the whole text, apart from white space around it, is one such number.
bool parse_number(const char *text, double *value);

// Reads numbers separated by white space. Gives how many, or -1 if there is anything else or
// there are more than `most`.
int parse_numbers(const char *text, double *values, int most);

// Reads a text file as editors save it, and makes it plain: no byte order mark, UTF-16 turned into
// UTF-8, every line ended by \n alone, and neither padding of zeros nor DOS's end-of-file mark
// after the last. Other bytes are kept. A NUL follows, and others may lie within. Returns as
// file_read.
const char *text_read(Arena *arena, const char *path, Bytes *text);

// The length of the well-formed UTF-8 sequence at `text` and its code point, or 0.
int utf8_decode(const char *text, uint32_t *code);

// Whether a code point commands a terminal, breaks a line or reverses the text after it.
static inline bool code_is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}
