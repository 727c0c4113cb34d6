// What is at one point of a map, and what its PVS holds.
#pragma once

#include "common/cli/run.h"
#include "vis/report/cost.h"

typedef struct {
    const char *name;
    int count;
} ClassCount;

typedef struct {
    Vec3 at;
    int leaf;
    InView seen;
    Load load;
    ARRAY(ClassCount) classes; // of the entities in view, the commonest first
} Viewpoint;

Viewpoint viewpoint_find(Arena *arena, const Bsp *bsp, const Survey *survey, Vec3 at);

// Prints it, and records it for -json.
void viewpoint_report(Run *run, const Bsp *bsp, const Survey *survey, const Viewpoint *view);
