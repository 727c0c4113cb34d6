// What the two pictures of -heatmap share: the map cut open, and figures in the margin.
#pragma once

#include "common/draw/draw.h"
#include "vis/report/flags.h"
#include "vis/report/survey.h"

// The map without ceilings, sky, liquids or anything above `below`. Roofs are left as glass.
Polygons drawing_cut(Arena *arena, const Bsp *bsp, const Survey *survey, double below);

// Draws the cut map on the poster. No floor in `marked` is left hidden under another.
Camera drawing_paint(Run *run, const ReportSettings *settings, const Poster *poster, Polygons cut,
                     Stands marked);

void drawing_save(Run *run, const ReportSettings *settings, const Poster *poster);

// A row of the margin, with two whole numbers.
void note_figures(Poster *poster, const char *label, double indent, double first, double second);
const char *coordinates_text(Arena *arena, Vec3 point);
