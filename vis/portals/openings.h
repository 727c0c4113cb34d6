// Where the leaves of a BSP's world touch.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspquery.h"

enum { SOLID_CHILD = -1 }; // leaf 0, which all solid shares

typedef struct {
    Winding winding; // on its node's plane, and facing as that does
    int leaves[2];   // in front and behind; neither is leaf 0
} Opening;

typedef ARRAY(Opening) Openings;

typedef struct {
    Openings *by_node; // of all the BSP's nodes
    Box reach;         // well beyond the world; openings into the void end here
} Tiling;

Tiling find_openings(Run *run, const Bsp *bsp);
