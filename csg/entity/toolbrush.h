#pragma once

#include "csg/game/matter.h"
#include "csg/job.h"

// Turns ORIGIN and BOUNDINGBOX brushes into keys, and removes them. Reports any brush whose
// textures disagree about what it is.
void tool_brushes_apply(const Job *job, Map *map, const TextureRule *textures);
