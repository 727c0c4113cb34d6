// Cuts one face by the brushes that reach it.
#pragma once

#include "common/format/csgfile.h"
#include "csg/brush/effect.h"

typedef struct {
    Box bounds; // of its solid
    const Brush *brush;
} Neighbour;

typedef struct {
    const Job *job;
    const Scene *scene;
    Arena *scratch;
    const Brush *brush;
    int hull;
    const Neighbour *neighbours; // the other brushes of its model that its solid touches
    int neighbour_count;
    CsgFaces pieces; // all that is left of its faces so far, in `scratch`
} Carver;

// Appends what is left of a face to the carver's pieces. If it `steers`, what is buried stays too.
void carve_face(Carver *carver, CsgFace face, bool steers);
