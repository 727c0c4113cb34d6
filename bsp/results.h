// Tells the mapper how the hulls came out, and writes the files.
#pragma once

#include "bsp/hulls.h"

// Reports a leak, or a world that could not be filled. A leak stops the run unless it is allowed.
// Returns whether vis can use the portals.
bool results_check_fill(Run *run, const CsgFile *csg, const Settings *settings, const Hulls *hulls);

// Sets the BSP's format and its view of the textures, and stops if an engine could not load it.
void results_check_limits(Run *run, const CsgFile *csg, const Settings *settings,
                          const Hulls *hulls, Bsp *bsp);

// `portals` may be null.
void results_write(Run *run, const CsgFile *csg, const Settings *settings, const Bsp *bsp,
                   Ints face_groups, const PrtFile *portals);
