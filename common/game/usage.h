// How much of each engine limit a BSP uses, and what in it uses the most.
#pragma once

#include "common/base/hash.h"
#include "common/game/limits.h"

// `most` is the limit, or 0: lightmap pages are counted exactly only up to it.
int usage_count(Arena *scratch, const Bsp *bsp, const Entities *entities, Limit limit, int most);

// The leading textures, models or classes with their shares: "floor (81%), wall (12%)".
const char *usage_culprits(Arena *arena, const Bsp *bsp, const Entities *entities, Limit limit);

// Shares of a total, by name. A zeroed one is empty.
typedef struct {
    const char *name;
    double amount;
} Share;

typedef struct {
    ARRAY(Share) items;
    HashTable lookup;
} Shares;

void shares_add(Arena *arena, Shares *shares, const char *name, double amount);
const char *shares_leaders(Arena *arena, Shares *shares); // which ends their use
