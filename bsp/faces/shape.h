// Hull 0 of one model, as the records of a BSP of its own.
#pragma once

#include "bsp/faces/faces.h"
#include "common/format/prtfile.h"

// Indices count from the model's first record of each kind, but leaf 0 and edge 0 are the shared
// ones and are not among them. Node i has plane i, and texinfos are numbered as csg numbers them.
typedef struct {
    Bsp records;
    Ints face_groups;
    const CsgFace *oversized; // set if the model has too many faces to cut up
} Shape;

// Gives a tree the root node and the stored leaf that engines need, if it lacks them.
void shape_ready_root(Arena *arena, Tree *tree);

// The records go in `arena`, and all else in `work`. The tree loses its clusters.
Shape shape_build(Arena *arena, Arena *work, Arena *scratch, Tree tree, SeenFaces seen,
                  const CsgFile *csg, const Settings *settings, bool is_entity);
