// Reads the portal files of id's tools, ericw-tools and VHLT, as well as our own.
#pragma once

#include "common/format/prtfile.h"

typedef struct {
    const char *cause; // null if there is none
    int line;
} PrtFault;

// `text` is as text_read gives it. `leaf_count` is the world's visleafs, which it must account for.
PrtFault prt_file_read(Arena *arena, Bytes text, int leaf_count, PrtFile *file);
