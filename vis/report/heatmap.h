// The picture of -heatmap: floors coloured by the faces in view from them.
#pragma once

#include "vis/report/cost.h"
#include "vis/report/flags.h"

// `cost` has every leaf's load.
void heatmap_draw(Run *run, const ReportSettings *settings, const Bsp *bsp, const Survey *survey,
                  const Cost *cost);
