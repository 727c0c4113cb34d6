// What the parts of the reader of .map text share.
#pragma once

#include "csg/map.h"

typedef struct Stretch Stretch;

// The brushes that have been read ahead in one file.
typedef struct {
    Stretch *next, *last; // those that the reader has not yet passed
    const char *end;      // of the text that they cover
} Lookahead;

typedef struct {
    Scanner in;
    Lookahead ahead;
} Includer;

typedef struct {
    Arena *arena;
    Log *log; // null to read ahead, and give up at anything that would be reported
    Map *map;
    Scanner in;
    Lookahead ahead;
    int sides_ahead;           // so far, in all files; it stops at the limit of a map
    ARRAY(Includer) includers; // outermost first
    ARRAY(MapSide) sides;      // of the brush being read
    Place brush;               // where that starts
    int side_index;            // within it
    bool primitives;           // it is Radiant's brushDef
    bool told_commas;          // the warning about decimal commas has been given
} MapReader;

// mapside.c

// False, with an error, if the line is not a face. The scanner is then somewhere within it.
bool side_read(MapReader *reader, MapSide *side);

// lookahead.c

// At a brush's first face. If it has been read ahead, gives its sides and moves past its }.
bool lookahead_take(MapReader *reader, MapBrush *brush);
