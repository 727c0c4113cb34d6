#include "csg/map/scanner.h"

#include <string.h>

typedef struct {
    size_t offset;
    const char *magic;
    const char *complaint;
} ForeignFormat;

static const ForeignFormat foreign_formats[] = {
    {4, "RMF", "this is Hammer's own file (.rmf); export it as a .map and compile that"},
    {0, "JHMF", "this is J.A.C.K.'s own file (.jmf); export it as a .map and compile that"},
    {0, "QRK", "this is QuArK's own file (.qkm); export it as a .map and compile that"},
    {0, "QQRK", "this is QuArK's own file (.qrk); export it as a .map and compile that"},
    {0, "versioninfo", "this is a Source map (.vmf); open it in J.A.C.K. and export it as a .map"},
    {0, "Version 2\n", "this is a Doom 3 map; export it in the Valve 220 or standard format"},
    {0, "Version 2\r", "this is a Doom 3 map; export it in the Valve 220 or standard format"},
    {0, "PK\3\4", "this is a zip archive; unpack it first"},
    {0, "\37\213", "this is a gzip archive; unpack it first"},
    {0, "{\\rtf", "this is rich text (.rtf); save it as plain text"},
};

static void refuse_foreign_format(Log *log, const char *path, Bytes file) {
    for (int i = 0; i < COUNT_OF(foreign_formats); i++) {
        const ForeignFormat *format = &foreign_formats[i];
        if (file.size > format->offset &&
            bytes_start_with(bytes_slice(file, format->offset, file.size - format->offset),
                             format->magic))
            log_fatal(log, place_in(path, 0), "%s", format->complaint);
    }
}

// Some programs pad their files with zeros, which is harmless. Zeros within mean it is not text.
static void refuse_binary(Log *log, const char *path, Bytes text) {
    const size_t length = strlen((const char *)text.data);
    size_t end = text.size;
    while (end > length && (!text.data[end - 1] || char_is_space((char)text.data[end - 1])))
        end--;
    if (end == length)
        return;
    int line = 1;
    for (size_t i = 0; i < length; i++)
        line += text.data[i] == '\n';
    log_fatal(log, place_in(path, line),
              "the file holds zero bytes, so it is damaged or not text; export it again");
}

Scanner scanner_open(Arena *arena, Log *log, const char *path) {
    const Bytes file = log_read_file(log, arena, path);
    refuse_foreign_format(log, path, file);
    const bool plain = file.size && file.data[0] < 0x80 && !memchr(file.data, '\r', file.size) &&
                       !memchr(file.data, '\0', file.size);
    const Bytes text = plain ? file : text_decode(arena, file);
    if (!text.size)
        return (Scanner){"", path, 1, 0};
    refuse_binary(log, path, text);
    return (Scanner){(const char *)text.data, path, 1, text.size};
}

int blank_length(const char *at) {
    if (*at == ' ' || *at == '\t' || *at == '\v' || *at == '\f' || *at == '\032' || *at == '\240')
        return 1;
    if (at[0] == '\302' && at[1] == '\240')
        return 2;
    return at[0] == '\357' && at[1] == '\273' && at[2] == '\277' ? 3 : 0;
}

void scanner_skip_line(Scanner *scanner) {
    scanner->at += strcspn(scanner->at, "\n");
}

bool scanner_at_comment(const Scanner *scanner) {
    const char *at = scanner->at;
    return *at == ';' || *at == '#' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'));
}

static void skip_comment(Scanner *scanner) {
    if (!text_starts(scanner->at, "/*")) {
        scanner_skip_line(scanner);
        return;
    }
    for (scanner->at += 2; *scanner->at && !text_starts(scanner->at, "*/"); scanner->at++)
        scanner->line += *scanner->at == '\n';
    scanner->at += *scanner->at ? 2 : 0;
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
    const char *start = scanner->at, *end = start;
    if (quoted) {
        end += strcspn(start, "\"\n");
    } else {
        while ((unsigned char)*end > ' ' && !(end[0] == '\302' && end[1] == '\240') &&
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
