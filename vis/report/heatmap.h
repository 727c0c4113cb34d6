// The pictures of -heatmap.
#pragma once

#include "vis/report/report.h"
#include "vis/report/viewpoint.h"

// Floors coloured by the faces in view from them. `cost` has every leaf's load.
void heatmap_of_cost(Run *run, const ReportSettings *settings, const Bsp *bsp, const Survey *survey,
                     const Cost *cost);

// What one point sees, against the rest of the map.
void heatmap_of_viewpoint(Run *run, const ReportSettings *settings, const Bsp *bsp,
                          const Survey *survey, const Viewpoint *view);
