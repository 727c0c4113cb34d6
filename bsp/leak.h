// A leak: finding the way out, and showing it to the mapper.
#pragma once

#include "bsp/fill.h"

typedef ARRAY(Vec3) Trail;

typedef struct {
    int entity;
    Trail trail;     // from the entity to a little way outside
    Vec3 hole;       // the narrowest place on the trail
    bool is_in_void; // the entity is out in the open, and there may be no hole at all
} Leak;

// For a survey whose fill has leaked: the shortest way out for any seed that can leak.
Leak leak_trace(Worker *worker, Tree survey, const FillRules *rules);

// Writes x.pts and x.lin, and reports the leak as an error or, if leaks are allowed, a warning.
void leak_report(Run *run, const CsgFile *csg, const Leak *leak, int hull,
                 const Settings *settings);

// Removes what the report of an earlier run wrote.
void leak_forget(Run *run);
