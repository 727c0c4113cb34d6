#include "rad/halflife/level/radfile.h"

#include "common/sys/file.h"
#include "rad/halflife/level/keys.h"

#include <string.h>

// Gives the name at the start of a line, quoted or not, and moves past it.
static const char *take_name(Arena *arena, const char **cursor) {
    const char *start = *cursor;
    const char *quote = *start == '"' ? strchr(start + 1, '"') : NULL;
    if (quote) {
        *cursor = quote + 1;
        return text_copy_n(arena, start + 1, (size_t)(quote - start - 1));
    }
    while (**cursor && !char_is_space(**cursor))
        ++*cursor;
    return text_copy_n(arena, start, (size_t)(*cursor - start));
}

// Leaves only what counts: no comment, and plain spaces for those that a web page or an old editor
// puts in. Quotes round the value, as info_texlights has them, go too.
static void tidy(char *line) {
    char *comment = strstr(line, "//");
    if (comment)
        *comment = '\0';
    for (char *at = line; *at; at++)
        if (*at == '\x1a' || *at == '\xa0' || (*at == '\xc2' && at[1] == '\xa0'))
            *at = ' ';
}

static void read_line(Arena *arena, Log *log, Place place, char *line, Texlights *texlights) {
    tidy(line);
    const char *cursor = line;
    while (char_is_space(*cursor))
        cursor++;
    if (!*cursor)
        return;
    Texlight texlight = {take_name(arena, &cursor)};
    for (char *at = line + (cursor - line); *at; at++)
        if (*at == '"')
            *at = ' ';
    while (char_is_space(*cursor))
        cursor++;
    if (parse_light(log, place, texlight.texture, cursor, &texlight.colour))
        ARRAY_PUSH(arena, texlights, texlight);
}

void rad_file_read(Arena *arena, Log *log, const char *path, Bytes file, Texlights *texlights) {
    const Bytes text = text_decode(arena, file);
    if (text.size && memchr(text.data, 0, text.size)) {
        log_error(log, place_in(path, 0), "this is not a text file; save it as plain text");
        return;
    }
    char *line = text_copy_n(arena, (const char *)text.data, text.size);
    for (int number = 1; line; number++) {
        char *end = strchr(line, '\n');
        if (end)
            *end++ = '\0';
        read_line(arena, log, place_in(path, number), line, texlights);
        line = end;
    }
}

// In the map's folder, the program's, then the working folder.
static const char *find_nearby(const Scene *scene, const char *name) {
    Arena *arena = scene->run->arena;
    const char *folders[] = {path_folder(arena, scene->path), platform_program_folder(arena), "."};
    const char *found = NULL;
    for (int i = 0; i < COUNT_OF(folders) && !found; i++)
        if (folders[i])
            found = file_find(arena, path_join(arena, folders[i], name));
    return found;
}

static const char *find_extra(const Scene *scene, const char *given) {
    Arena *arena = scene->run->arena;
    const char *spellings[] = {given, text_print(arena, "%s.rad", given)};
    const char *found = NULL;
    for (int i = 0; i < COUNT_OF(spellings) && !found; i++)
        found = file_find(arena, spellings[i]);
    for (int i = 0; i < COUNT_OF(spellings) && !found; i++)
        found = find_nearby(scene, path_name(spellings[i]));
    if (!found)
        log_warning(scene->run->log, NOWHERE,
                    "-lights names %s, which is not there, so its textures give no light; correct "
                    "the path",
                    given);
    return found;
}

Strings rad_files_find(const Scene *scene, const char *extra) {
    Arena *arena = scene->run->arena;
    const char *candidates[] = {find_nearby(scene, "lights.rad"),
                                file_find(arena, run_input(scene->run, ".rad")),
                                extra ? find_extra(scene, extra) : NULL};
    Strings paths = {0};
    for (int i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i])
            ARRAY_PUSH(arena, &paths, candidates[i]);
    return paths;
}
