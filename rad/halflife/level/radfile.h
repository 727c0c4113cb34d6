// .rad files: a line for each texture that gives light, with a value as _light has.
#pragma once

#include "rad/scene.h"

typedef struct {
    const char *texture;
    Vec3f colour;
} Texlight;

typedef ARRAY(Texlight) Texlights;

// Appends a file's lines. A bad one is a warning.
void rad_file_read(Arena *arena, Log *log, const char *path, Bytes file, Texlights *texlights);

// The .rad files of a map, each overriding those before it. `extra` is what -lights gave, or null.
Strings rad_files_find(const Scene *scene, const char *extra);
