// What the engines can load, and how near a map comes.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspfile.h"
#include "common/format/entities.h"

typedef enum {
    LIMIT_MODELS,
    LIMIT_ENTITIES,
    LIMIT_PLANES,
    LIMIT_VERTICES,
    LIMIT_TEXINFO,
    LIMIT_FACES,
    LIMIT_MARKSURFACES,
    LIMIT_NODES,
    LIMIT_LEAVES,
    LIMIT_CLIPNODES,
    LIMIT_EXTENT,
    LIMIT_LIGHTMAP_PAGES,
    LIMIT_STYLES,
    LIMIT_COUNT
} Limit;

typedef struct {
    const char *name; // for -limits
    const char *title;
    unsigned games;
    int limits[LIMIT_COUNT]; // 0 for none
    bool loads_wide_format;  // and then counts no records
} Engine;

// The engine that -limits names, or else the game's own. Call after run_set_game.
const Engine *run_engine(Run *run);

// Tallies one count, and reports it if the engine cannot take it. `culprits` names what uses the
// most, or is null. For a program that knows a count before there is a BSP.
void limits_check_one(Run *run, Limit limit, int used, const char *culprits);

// Checks a whole BSP, reporting what the engine could not load as errors that name the textures or
// entities that use the most. Prints the fullest limits, or with -chart all of them.
void limits_check(Run *run, const Bsp *bsp, const Entities *entities);

// The chart alone, if -chart asks for it: for programs that change none of the counts.
void limits_chart(Run *run, const Bsp *bsp);
