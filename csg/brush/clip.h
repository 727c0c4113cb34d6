// Clips every brush's faces by the other brushes of its model, in every hull.
#pragma once

#include "common/format/csgfile.h"
#include "csg/scene.h"

enum { MAX_BRUSH_PAIRS = 50000000 }; // counted from both sides, at the size of the largest hull

// What one brush gives to one hull. A stored face's `texinfo` is still the number of its side.
typedef struct {
    CsgBrush volume; // it has no sides if the brush fills nothing
    CsgFaces faces;
} Remains;

// MAX_HULLS of them for each brush.
const Remains *brushes_clip(const Job *job, const Scene *scene);
