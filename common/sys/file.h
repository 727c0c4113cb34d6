// Whole files and their names. Paths are UTF-8, and either slash separates folders.
#pragma once

#include "common/base/text.h"

#include <stdio.h>

// No input may be larger: the biggest real maps are a tenth of this.
enum { MAX_FILE_MEGABYTES = 256 };

// These return null on success, and otherwise the reason, such as "No space left on device".
// A NUL follows the contents. Writing is atomic: readers find the old file or the new.
const char *file_read(Arena *arena, const char *path, Bytes *contents);
const char *file_write(const char *path, Bytes contents);

// The same for contents that are made as they are written. `produce` is false if a write failed.
typedef bool (*Producer)(const void *context, FILE *file);
const char *file_write_stream(const char *path, Producer produce, const void *context);

// A write in two steps, for files that must change together. The draft goes beside the file that a
// link leads to, and the link stays. Its name is fixed, so that the next run replaces what a killed
// one left. Whatever fails leaves no draft.
typedef struct {
    const char *path, *target;
} Draft;

const char *draft_write_parts(Arena *arena, const char *path, const Bytes *parts, int count,
                              Draft *draft);
const char *draft_commit(Draft draft);
void draft_discard(Draft draft);

// Whether a write could start, leaving the file as it is. Returns as file_write does.
const char *file_try_write(const char *path);

bool file_exists(const char *path); // as a file, not a folder
void file_remove(const char *path);

// The file that `path` means when written on another system: backslashes for slashes, any
// letter case. Null if there is none.
const char *file_find(Arena *arena, const char *path);
const char *folder_find(Arena *arena, const char *path);

const char *program_folder(Arena *arena); // that holds the running program, or null

const char *path_name(const char *path);                 // after the last slash
const char *path_extension(const char *path);            // from the name's last dot, or ""
const char *path_folder(Arena *arena, const char *path); // "." if it has none
const char *path_stem(Arena *arena, const char *path);   // all but the extension
bool path_is_absolute(const char *path);                 // also "C:\..."
// `name` as seen from `folder`: unchanged if it is absolute.
const char *path_join(Arena *arena, const char *folder, const char *name);
