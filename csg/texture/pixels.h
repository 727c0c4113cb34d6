// Textures that no WAD has in the form that the game needs.
#pragma once

#include "common/format/miptex.h"
#include "common/game/game.h"

// A chequerboard that cannot be overlooked.
Miptex placeholder_texture(Arena *arena, const Game *game, const char *name);

// Gives a texture from the other game's WAD a palette, or redraws it in the one that all share.
void convert_texture(Arena *arena, const Game *game, Miptex *texture);
