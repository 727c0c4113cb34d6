// Slips in the typing of keys and classes that have only one reading.
#pragma once

#include "common/format/entities.h"

// Drops stray spaces, and lowers the capitals of keys that the compiler would otherwise miss.
void spelling_mend(Arena *arena, Log *log, Entity *entity);
