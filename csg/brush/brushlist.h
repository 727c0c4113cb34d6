#pragma once

#include "common/format/bspfile.h"
#include "csg/scene.h"

// The BSPX lump with which FTE and others collide boxes of any size against the brushes.
BspxLump brush_list_lump(const Job *job, const Scene *scene);
