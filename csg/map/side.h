// One line of a brush, in any dialect.
#pragma once

#include "common/base/scanner.h"
#include "csg/map/map.h"

typedef struct {
    Arena *arena;
    Log *log;
    Map *map;
    Scanner *in;
    Place brush;
    int index;        // of the side within its brush
    bool primitives;  // Radiant's brushDef
    bool told_commas; // the warning about decimal commas has been given
} SideReader;

// False, with an error, if the line is not a face. The scanner is then somewhere within it.
bool side_read(SideReader *reader, MapSide *side);
