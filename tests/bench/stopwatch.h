#pragma once

#include "common/base/text.h"

typedef struct {
    bool succeeded, stopped;
    double seconds, megabytes;
} Timing;

// Runs a command in a folder, with its output added to the file `output` there. It is stopped
// after `limit` seconds, unless that is 0.
Timing time_command(Arena *arena, const char *folder, Strings words, double limit);
