// The shortest way from an entity to the void, through the middles of the survey's portals.
#pragma once

#include "bsp/fill/fill.h"

typedef ARRAY(Vec3) Trail;

// For a survey whose fill has leaked. Sets the trail, from the void backwards, and returns the
// entity at its end.
int way_out_find(Worker *worker, Arena *scratch, Tree survey, const FillRules *rules,
                 Trail *backwards);
