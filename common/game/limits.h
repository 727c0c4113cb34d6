// How near a map comes to an engine's limits: the checks and the chart.
#pragma once

#include "common/cli/run.h"

// How much a BSP uses. `most` is the limit, or 0: lightmap pages are counted exactly only up to it.
int limit_use(Arena *scratch, const Game *game, const Bsp *bsp, const Entities *entities,
              Limit limit, int most);

// The leading textures, models, classes or places with their shares: "floor (81%), wall (12%)".
const char *limit_culprits(Arena *arena, const Game *game, const Bsp *bsp, const Entities *entities,
                           Limit limit);

// Tallies one count, and reports it if the engine cannot take it. `culprits` names what uses the
// most, or is null. For a program that knows a count before there is a BSP.
void limits_check_one(Run *run, Limit limit, int used, const char *culprits);

// Checks a whole BSP, reporting what the engine could not load as errors that name the textures or
// entities that use the most. Prints the fullest limits, or with -chart all of them.
// Warnings about models and entities are left to csg, which has given them.
void limits_check(Run *run, const Bsp *bsp, const Entities *entities);

// The chart alone, if -chart asks for it: for programs that change none of the counts.
void limits_chart(Run *run, const Bsp *bsp);
