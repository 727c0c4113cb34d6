// .rad files, which both games have: a line for each texture that gives light.
#pragma once

#include "common/cli/log.h"

typedef struct {
    Place place;
    const char *texture;
    const char *value; // the rest of the line, without its comment or any quotes
} RadLine;

typedef ARRAY(RadLine) RadLines;

// The lines that are not blank. A file that is not text is fatal.
RadLines rad_file_lines(Arena *arena, Log *log, const char *path);
