// What a map's PVS costs, for whoever has only the BSP: in words, in JSON and as a picture.
#pragma once

#include "common/format/bspfile.h"
#include "vis/report/flags.h"

// Answers the flags. With -report, `revised` is the same map after a full vis, and else null.
void report_inspect(Run *run, const ReportSettings *settings, const Bsp *bsp, const Bsp *revised);

// Prints the cost of one map under its old PVS and its new.
void report_change(Run *run, const Bsp *before, const Bsp *after);
