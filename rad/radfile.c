#include "rad/radfile.h"

#include "common/base/scanner.h"

#include <string.h>

// The name and the value may each be in quotes, as info_texlights has them.
static RadLine read_line(Arena *arena, Scanner *in) {
    const char *start = in->at;
    scanner_skip_line(in);
    char *text = text_copy_n(arena, start, (size_t)(in->at - start)), *comment = strstr(text, "//");
    if (comment) // it may touch a word
        *comment = '\0';

    Scanner line = scanner_of(bytes_of_text(text), 0);
    const char *texture = scanner_word(arena, &line, "\240");
    Buffer value = {.arena = arena};
    while (scanner_skip_blanks(&line))
        if (!scanner_take(&line, '"'))
            buffer_print(&value, value.size ? " %s" : "%s", scanner_word(arena, &line, "\"\240"));
    return (RadLine){scanner_place(in), texture, buffer_text(&value)};
}

RadLines rad_file_lines(Arena *arena, Log *log, const char *path) {
    RadLines lines = {0};
    Scanner in = scanner_open(arena, log, path, SCAN_SLASH_COMMENTS);
    while (scanner_skip_space(&in))
        ARRAY_PUSH(arena, &lines, read_line(arena, &in));
    return lines;
}
