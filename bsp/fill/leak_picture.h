// x.leak.png: a cutaway of the map around a leak, with the trail and the hole marked.
#pragma once

#include "common/cli/run.h"
#include "common/format/csgfile.h"

typedef struct {
    const Vec3 *trail; // from the entity to the outside
    int count;
    Vec3 hole;
    int hull;
    const Entity *entity;
} LeakSketch;

void leak_picture_write(Run *run, const char *path, const CsgFile *csg, const LeakSketch *leak);
