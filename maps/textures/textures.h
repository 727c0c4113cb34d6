// The sample maps' textures and the tool textures, computed rather than stored.
#pragma once

#include "common/format/miptex.h"
#include "common/game/game.h"
#include "common/math/vec3f.h"

// Colours run from 0 to 255. A negative red is a hole in a masked texture.
typedef struct {
    const char *name;
    int width, height;
    Vec3f *pixels;
} Picture;

typedef ARRAY(Picture) Pictures;

Pictures paint_materials(Arena *arena, const Game *game);
Pictures paint_tools(Arena *arena, const Game *game);

// With its four mips, in a palette of its own or in Quake's, as the game has it.
Miptex quantise(Arena *arena, const Game *game, Picture picture);
