// The flags that every program takes, and those that only another program does.
#pragma once

#include "common/cli/run.h"

// Fills a CommonSettings.
extern const OptionSection common_section;

// For each program, its own flags with spaces between.
extern const char *const flag_index[STAGE_COUNT];

// Says of each unknown flag which program it belongs to, or else which flag is nearest.
void report_unknown_flags(Run *run);
