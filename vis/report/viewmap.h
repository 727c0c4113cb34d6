// The picture of -heatmap with -at: what one point sees, against the rest of the map.
#pragma once

#include "vis/report/flags.h"
#include "vis/report/viewpoint.h"

void viewmap_draw(Run *run, const ReportSettings *settings, const Bsp *bsp, const Survey *survey,
                  const Viewpoint *view);
