// Writes a small studio model, for tests and fuzzers.
//
// It is a level plate, 64 by 32, from x = 0 to 64 and 96 above its origin. Its first sequence
// raises the root bone by 64, and its child, which holds the plate, is 32 higher and turned a
// quarter. Body 0 is a strip and body 1 a fan of half the length. Skin 0 is plain, skin 1 is clear
// on the half nearer the origin, and skin 2 is additive.
#pragma once

#include "common/base/bytes.h"

// Without its textures, it wants NAMEt.mdl; the model with them will serve as that.
Bytes mdl_make(Arena *arena, bool with_textures);
