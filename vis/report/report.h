// What a map's PVS costs, for whoever has only the BSP: in words, in JSON and as a picture.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspfile.h"

// Start from report_defaults.
typedef struct {
    bool report;
    int max_faces;       // or -1
    Vec3 at;             // NaN unless given
    const char *heatmap; // or null
    double yaw, pitch;   // of the heat map's view; NaN to choose the best
    double below;        // the heat map shows nothing higher
} ReportSettings;

extern const OptionSection report_options;

ReportSettings report_defaults(void);

// Whether the flags ask about the BSP, which is then left as it is.
bool report_inspects(Run *run, const ReportSettings *settings);

// Answers the flags. With -report, `revised` is the same map after a full vis, and else null.
void report_inspect(Run *run, const ReportSettings *settings, const Bsp *bsp, const Bsp *revised);

// Prints the cost of one map under its old PVS and its new.
void report_change(Run *run, const Bsp *before, const Bsp *after);
