// What every pass may consult, and none changes.
#pragma once

#include "csg/map/map.h"
#include "csg/settings.h"

enum { LARGEST_HULL = 4096 }; // units, for a box or a shape

typedef struct Rules Rules;

typedef struct {
    Run *run;
    Arena *arena;
    Log *log;
    const Settings *settings;
    const Game *game;
    const Rules *rules;
    Severity flaw; // of a broken brush: a warning where the game's usual compiler passes over it
    Box hulls[MAX_HULLS]; // the game's, or -hullfile's
    Strings invisible;    // -nullfile's classnames and targetnames
} Job;

Job job_start(Run *run, const Settings *settings, const Game *game, const Map *map);
