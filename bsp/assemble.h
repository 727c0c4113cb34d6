// Joins the models' records into one BSP.
#pragma once

#include "bsp/hulls.h"

// The BSP has the game's format, which it may not fit. `face_groups` is for the side file.
Bsp assemble_bsp(Arena *arena, const Game *game, const CsgFile *csg, const Hulls *hulls,
                 Ints *face_groups);
