#include "csg/map/source.h"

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
    {0, "Version 3\n", "this is a Quake 4 map; export it in the Valve 220 or standard format"},
    {0, "version https://git-lfs",
     "this is only a Git LFS pointer; fetch the file with git lfs pull"},
    {0, "PK\3\4", "this is a zip archive; unpack it first"},
    {0, "\37\213", "this is a gzip archive; unpack it first"},
    {0, "<!DOCTYPE html", "this is a web page; download the raw file instead"},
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

static Place place_within(const char *path, const char *text, const char *at) {
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return place_in(path, line);
}

// Some programs pad their files with zeros, which is harmless. Zeros within mean it is not text.
static void refuse_binary(Log *log, const char *path, const char *text, size_t size) {
    const size_t length = strlen(text);
    while (size > length && (!text[size - 1] || char_is_space(text[size - 1])))
        size--;
    if (size > length)
        log_fatal(log, place_within(path, text, text + length),
                  "the file holds zero bytes, so it is damaged or not text; export it again");
}

static void refuse_conflict(Log *log, const char *path, const char *text) {
    for (const char *at = text; (at = strchr(at, '<')) != NULL; at++)
        if ((at == text || at[-1] == '\n') && text_starts(at, "<<<<<<< "))
            log_fatal(log, place_within(path, text, at),
                      "a merge left both versions here; keep one, and remove the marker lines");
}

static bool needs_decoding(Bytes file) {
    return !file.size || file.data[0] >= 0x80 || memchr(file.data, '\r', file.size) ||
           memchr(file.data, '\0', file.size);
}

Bytes source_read(Arena *arena, Log *log, const char *path) {
    Bytes text = log_read_file(log, arena, path);
    refuse_foreign_format(log, path, text);
    if (needs_decoding(text)) {
        text = text_decode(arena, text);
        refuse_foreign_format(log, path, text);
    }
    refuse_binary(log, path, (const char *)text.data, text.size);
    refuse_conflict(log, path, (const char *)text.data);
    return text;
}
