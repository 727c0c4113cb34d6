// A text file as people save it, and the files that they give by mistake.
#pragma once

#include "common/cli/log.h"

// The text in UTF-8 or its own 8-bit encoding, with lines that end at \n and a NUL after it.
// Stops, saying what the file is, if it cannot be read or is not text of ours.
Bytes source_read(Arena *arena, Log *log, const char *path);
