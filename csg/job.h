// What every pass may consult, and none changes.
#pragma once

#include "csg/settings.h"

typedef struct Rules Rules;

typedef struct {
    Run *run;
    Arena *arena;
    Log *log;
    const Settings *settings;
    const Game *game;
    const Rules *rules;
    Box hulls[MAX_HULLS]; // the game's, or -hullfile's
    Strings invisible;    // -nullfile's classnames and targetnames
} Job;

Job job_start(Run *run, const Settings *settings, const Game *game);

// A flaw in a brush: an error, or a warning where the game's usual compiler passes over it.
void job_flaw(const Job *job, Place place, const char *text);
