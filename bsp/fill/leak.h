// A leak: a short trail out of the map, and the hole that it passes through.
#pragma once

#include "bsp/fill/way_out.h"

typedef struct {
    int entity;
    Trail trail;     // from the entity to a little way outside
    Vec3 hole;       // the narrowest place on the trail
    bool is_in_void; // the entity is out in the open, and there may be no hole at all
} Leak;

// For a survey whose fill has leaked: the shortest way out for any seed that can leak.
Leak leak_trace(Worker *worker, Tree survey, const FillRules *rules);
