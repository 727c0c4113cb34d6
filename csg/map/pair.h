// A key and its value, as editors quote them.
#pragma once

#include "common/base/scanner.h"
#include "common/format/entities.h"

// Reads the pair at the scanner into the entity, where it replaces an earlier one of that key.
// A line that is no pair is reported and passed over.
void pair_read(Arena *arena, Log *log, Scanner *in, Entity *entity);
