// A cursor in a text file: a map, or one of the small lists that flags name.
#pragma once

#include "common/cli/log.h"

typedef struct {
    const char *at; // the text ends at a NUL, and its lines at \n
    const char *file;
    int line;
    size_t size;
    Log *log; // null in a scanner that only looks ahead within a line
} Scanner;

// Stops if the file cannot be read or is not text.
Scanner scanner_open(Arena *arena, Log *log, const char *path);

static inline Place scanner_place(const Scanner *scanner) {
    return place_in(scanner->file, scanner->line);
}

// The length of the space at `at`, or 0. Text pasted from a web page holds no-break spaces, and
// files joined end to end hold byte order marks and DOS's end-of-file code.
int blank_length(const char *at);

// These two move to the next thing to read, and return its first character.
static inline char scanner_skip_blanks(Scanner *scanner) { // within the line
    while (*scanner->at == ' ')
        scanner->at++;
    if ((signed char)*scanner->at < ' ') // a control code, or beyond ASCII
        for (int length; (length = blank_length(scanner->at)) != 0;)
            scanner->at += length;
    return *scanner->at;
}
char scanner_skip_space(Scanner *scanner); // past line ends and comments too

void scanner_skip_line(Scanner *scanner); // up to its \n
bool scanner_at_comment(const Scanner *scanner);
bool scanner_at_line_end(Scanner *scanner); // nothing is left but blanks and a comment

// Moves past blanks and then `wanted`, if that is what comes.
static inline bool scanner_take(Scanner *scanner, char wanted) {
    const bool found = scanner_skip_blanks(scanner) == wanted;
    scanner->at += found;
    return found;
}

// Text in quotes, or else up to white space or any of `stops`. It points into the file.
Bytes scanner_span(Scanner *scanner, const char *stops);
const char *scanner_word(Arena *arena, Scanner *scanner, const char *stops);

// What comes next, for a message: a word in quotes, "the end of the line" or "the end of the file".
const char *scanner_describe(Arena *arena, const Scanner *scanner);
