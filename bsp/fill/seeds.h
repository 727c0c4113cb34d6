// The places where entities stand, which tell the inside of a map from the outside.
#pragma once

#include "bsp/settings.h"

typedef struct {
    Vec3 point;
    int entity;
    bool can_leak; // otherwise it only keeps a sealed pocket from being filled
} Seed;

typedef ARRAY(Seed) Seeds;

Seeds seeds_find(Run *run, const Entities *entities, const GameFill *rules);
