// The map's name on the command line, and the names of the files that follow from it.
#pragma once

#include "common/cli/run.h"

// Sets the run's name, stem and output, or reports that there is not exactly one map.
void names_choose(Run *run);

// Whether some stage's input of that name exists.
bool names_a_map(const Run *run, const char *name);
