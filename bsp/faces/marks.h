// Finds the leaves that each face borders, which must list it for it to be drawn.
#pragma once

#include "bsp/faces/faces.h"

// Returns leaf numbers, and gives each face its range of them. Unless `keep_unseen`, removes the
// faces that border none. A leaf that lists a face behind a fence has its box in `leaf_boxes`
// grown.
Ints marks_find(Arena *arena, Arena *scratch, Tree tree, Faces *faces, bool keep_unseen,
                Box *leaf_boxes);
