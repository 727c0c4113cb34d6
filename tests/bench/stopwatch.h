// Times another program, and measures its memory.
#pragma once

#include "common/base/text.h"

typedef struct {
    bool succeeded;
    bool stopped;     // at the limit
    double seconds;   // of wall time
    double megabytes; // resident, at the peak
} Timing;

// Runs a command in a folder, with its output added to the file `output` there. It is stopped
// at the first whole second past `limit`, unless that is 0.
Timing time_command(Arena *arena, const char *folder, Strings words, double limit);
