// What a run tells of itself: its passes and their progress, its counts, and the -json file.
// run.h declares the calls that programs make as they go.
#pragma once

#include "common/cli/run.h"

// "direct light [####------]  40%  0:12 left", or as much of that as fits.
const char *layout_bar(Arena *arena, const char *name, double fraction, int seconds_left,
                       int width);

// In quotes, with escapes. A byte that is not UTF-8 is read as Latin-1. A null text is null.
void json_string(Buffer *json, const char *text);

void summary_print(Run *run, bool succeeded);
Bytes summary_json(Run *run, bool succeeded);
