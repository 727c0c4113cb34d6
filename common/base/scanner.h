// The one tokeniser: a cursor in a map, a portal file, a .rad file, a list or the entity lump.
#pragma once

#include "common/cli/log.h"

// A sum of these says what a kind of text takes for a comment.
enum {
    SCAN_SLASH_COMMENTS = 1, // from // to the end of the line
    SCAN_MARK_COMMENTS = 2,  // from ; or # to the end of the line
    SCAN_BLOCK_COMMENTS = 4, // from /* to */
    SCAN_ALL_COMMENTS = 7,
    SCAN_AS_ENGINES = 8, // quotes may span lines, and nothing beyond ASCII is a blank
};

// Copy one to look ahead.
typedef struct {
    const char *at; // the text ends at a NUL, and its lines at \n
    Bytes text;
    int syntax;
    const char *file;
    int line;
    Log *log; // told of zero bytes and of a comment that is never closed; may be null
} Scanner;

// Reads the file with text_read, or stops with the reason.
Scanner scanner_open(Arena *arena, Log *log, const char *path, int syntax);

// For text that is in memory, and followed by a NUL.
static inline Scanner scanner_of(Bytes text, int syntax) {
    return (Scanner){.at = (const char *)text.data, .text = text, .syntax = syntax, .line = 1};
}

static inline Place scanner_place(const Scanner *scanner) {
    return place_in(scanner->file, scanner->line);
}

static inline size_t scanner_bytes_left(const Scanner *scanner) {
    return scanner->text.size - (size_t)((const uint8_t *)scanner->at - scanner->text.data);
}

// The length of the blank at `at`, or 0. Control codes are blanks, as they are to the engines. So
// are the no-break spaces of web pages, and the byte order marks in files joined end to end.
int blank_length(const char *at);

void scanner_skip_rare_blanks(Scanner *scanner);

// These two move to the next thing to read, and return its first character.
static inline char scanner_skip_blanks(Scanner *scanner) { // within the line
    while (*scanner->at == ' ')
        scanner->at++;
    if ((signed char)*scanner->at < ' ' && *scanner->at != '\n') // a control code, or beyond ASCII
        scanner_skip_rare_blanks(scanner);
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

// Text in quotes, or else up to white space or any of `stops`. A span points into the text, and a
// word is a copy.
Bytes scanner_span(Scanner *scanner, const char *stops);
const char *scanner_word(Arena *arena, Scanner *scanner, const char *stops);

// What comes next, for a message: a word in quotes, "the end of the line" or "the end of the file".
const char *scanner_describe(Arena *arena, const Scanner *scanner);
