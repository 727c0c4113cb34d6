// What a run tells at its end: its times, and the -json file.
#pragma once

#include "common/cli/run.h"

void summary_print(Run *run, bool succeeded);
Bytes summary_json(Run *run, bool succeeded);
