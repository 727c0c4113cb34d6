// Small valid inputs with a little of everything, to be damaged by tests and fuzzers.
#pragma once

#include "tests/support/mapmaker.h"

// Writes NAME.map, NAME.wad and NAME.rad. False if it could not.
bool specimen_save(Arena *arena, GameId game, const char *name);
