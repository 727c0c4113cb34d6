// How much of each engine limit a BSP uses, and what in it uses the most.
#pragma once

#include "common/game/limits.h"

// `most` is the limit, or 0: lightmap pages are counted exactly only up to it.
int usage_count(Arena *scratch, const Bsp *bsp, const Entities *entities, Limit limit, int most);

// The leading textures, models, classes or places with their shares: "floor (81%), wall (12%)".
const char *usage_culprits(Arena *arena, const Bsp *bsp, const Entities *entities, Limit limit);
