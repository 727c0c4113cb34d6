#include "rad/radfile.h"

#include "common/base/text.h"

#include <string.h>

static char *skip_space(char *text) {
    while (char_is_space(*text))
        text++;
    return text;
}

// Takes off the comment, and puts plain spaces for the end-of-file mark of old editors and the
// no-break space of web pages, in Latin-1 or UTF-8.
static void tidy(char *line) {
    char *comment = strstr(line, "//");
    if (comment)
        *comment = '\0';
    for (char *at = line; *at; at++)
        if (*at == '\x1a' || *at == '\xa0' || (*at == '\xc2' && at[1] == '\xa0'))
            *at = ' ';
}

// The name and the value may each be in quotes, as info_texlights has them.
static RadLine split_line(Arena *arena, Place place, char *line) {
    char *name = line, *rest = *line == '"' ? strchr(line + 1, '"') : NULL;
    if (rest)
        name++;
    else
        rest = line + strcspn(line, " \t\v\f");
    const char *texture = text_copy_n(arena, name, (size_t)(rest - name));
    for (char *at = rest; *at; at++)
        if (*at == '"')
            *at = ' ';
    return (RadLine){place, texture, skip_space(rest)};
}

RadLines rad_file_lines(Arena *arena, Log *log, const char *path, Bytes file) {
    RadLines lines = {0};
    const Bytes text = text_decode(arena, file);
    if (text.size && memchr(text.data, 0, text.size)) {
        log_error(log, place_in(path, 0), "this is not a text file; save it as plain text");
        return lines;
    }
    char *line = text_copy_n(arena, (const char *)text.data, text.size);
    for (int number = 1; line; number++) {
        char *end = strchr(line, '\n');
        if (end)
            *end++ = '\0';
        tidy(line);
        line = skip_space(line);
        if (*line)
            ARRAY_PUSH(arena, &lines, split_line(arena, place_in(path, number), line));
        line = end;
    }
    return lines;
}
