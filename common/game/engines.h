// The engines that load our maps, and how much of each thing they can take.
#pragma once

#include "common/cli/run.h"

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

// The port that most players run; null if there is none, or the user has named an engine.
const Engine *fallback_engine(const Run *run);

// `wide` is for a BSP2 file. A limit of 0 is none.
int engine_limit(const Engine *engine, Limit limit, bool wide);
bool engine_takes(const Engine *engine, Limit limit, int used, bool wide);

// The first of a game's engines that takes so many, or null.
const Engine *roomier_engine(const Game *game, Limit limit, int used);
