// The flags that ask about a BSP.
#pragma once

#include "common/cli/run.h"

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

// Whether the flags ask about the BSP, which is then left as it is. Reports those that do not
// go together.
bool report_inspects(Run *run, const ReportSettings *settings);
