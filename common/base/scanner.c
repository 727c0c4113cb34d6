#include "common/base/scanner.h"

#include <string.h>

Scanner scanner_open(Arena *arena, Log *log, const char *path, int syntax) {
    Bytes text;
    const char *failure = text_read(arena, path, &text);
    if (failure)
        log_fatal(log, place_in(path, 0), "cannot read the file (%s); check its name and folder",
                  failure);
    Scanner scanner = scanner_of(text, syntax);
    scanner.file = path;
    scanner.log = log;
    return scanner;
}

static bool is_utf8_no_break_space(const char *at) {
    return at[0] == '\302' && at[1] == '\240';
}

int blank_length(const char *at) {
    const char no_break_space = '\240';
    if ((*at && *at != '\n' && (uint8_t)*at <= ' ') || *at == no_break_space)
        return 1;
    if (is_utf8_no_break_space(at))
        return 2;
    const bool is_byte_order_mark = at[0] == '\357' && at[1] == '\273' && at[2] == '\277';
    return is_byte_order_mark ? 3 : 0;
}

void scanner_skip_rare_blanks(Scanner *scanner) {
    for (int length; (length = blank_length(scanner->at)) != 0; scanner->at += length)
        if ((scanner->syntax & SCAN_AS_ENGINES) && (uint8_t)*scanner->at > ' ')
            return;
}

void scanner_skip_line(Scanner *scanner) {
    const char *end = strchr(scanner->at, '\n');
    scanner->at = end ? end : strchr(scanner->at, '\0');
}

bool scanner_at_comment(const Scanner *scanner) {
    const char *at = scanner->at;
    if (*at == '/')
        return (at[1] == '/' && (scanner->syntax & SCAN_SLASH_COMMENTS)) ||
               (at[1] == '*' && (scanner->syntax & SCAN_BLOCK_COMMENTS));
    return (*at == ';' || *at == '#') && (scanner->syntax & SCAN_MARK_COMMENTS);
}

static void skip_comment(Scanner *scanner) {
    if (!text_starts(scanner->at, "/*")) {
        scanner_skip_line(scanner);
        return;
    }
    const char *end = strstr(scanner->at + 2, "*/");
    if (!end)
        log_fatal(
            scanner->log, scanner_place(scanner),
            "this comment is never closed, and hides the rest of the file; add the missing */");
    for (; scanner->at < end + 2; scanner->at++)
        scanner->line += *scanner->at == '\n';
}

// Zeros after the text are padding. Zeros alone, or with more text after them, are damage.
static void check_end(const Scanner *scanner) {
    const size_t left = scanner_bytes_left(scanner);
    for (size_t i = 0; i < left; i++)
        if (left == scanner->text.size || (uint8_t)scanner->at[i] > ' ')
            log_fatal(scanner->log, scanner_place(scanner),
                      "the file holds zero bytes, so it is damaged or not a text file; save it "
                      "again, as plain text");
}

char scanner_skip_space(Scanner *scanner) {
    for (;;) {
        const char next = scanner_skip_blanks(scanner);
        if (next == '\n') {
            scanner->at++;
            scanner->line++;
        } else if (scanner_at_comment(scanner)) {
            skip_comment(scanner);
        } else {
            if (!next && scanner->log)
                check_end(scanner);
            return next;
        }
    }
}

bool scanner_at_line_end(Scanner *scanner) {
    const char next = scanner_skip_blanks(scanner);
    return !next || next == '\n' || scanner_at_comment(scanner);
}

Bytes scanner_span(Scanner *scanner, const char *stops) {
    const bool quoted = scanner_take(scanner, '"');
    const bool as_engines = scanner->syntax & SCAN_AS_ENGINES;
    const char *start = scanner->at, *end = start;
    if (quoted) {
        while (*end && *end != '"' && (as_engines || *end != '\n'))
            end++;
    } else {
        while ((unsigned char)*end > ' ' && (as_engines || !is_utf8_no_break_space(end)) &&
               !(*stops && strchr(stops, *end)))
            end++;
    }
    scanner->at = end + (quoted && *end == '"');
    return (Bytes){(const uint8_t *)start, (size_t)(end - start)};
}

const char *scanner_word(Arena *arena, Scanner *scanner, const char *stops) {
    const Bytes span = scanner_span(scanner, stops);
    return text_copy_n(arena, (const char *)span.data, span.size);
}

const char *scanner_describe(Arena *arena, const Scanner *scanner) {
    Scanner ahead = *scanner;
    const char next = scanner_skip_blanks(&ahead);
    if (!next || next == '\n')
        return next ? "the end of the line" : "the end of the file";
    const size_t length = strcspn(ahead.at, " \t\n");
    return text_print(arena, "'%.*s'", length < 32 ? (int)length : 32, ahead.at);
}
