// Reads the portal files of id's tools, ericw-tools and VHLT, as well as our own.
#pragma once

#include "common/format/prtfile.h"

typedef struct {
    const char *cause; // null if there is none
    int line;
} PrtFault;

// `leaf_count` is the world's visleafs, which the file must account for.
PrtFault prt_file_read(Arena *arena, Bytes bytes, int leaf_count, PrtFile *file);
