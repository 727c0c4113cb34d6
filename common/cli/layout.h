// Fitting text to a terminal's window.
#pragma once

#include "common/base/text.h"

// Columns that a line may fill. The window's last is left free, since some terminals wrap on it.
int layout_width(int otherwise);

// Breaks a line at spaces so that it fits `width`, and indents what follows each break. A word that
// is too long for any line stays whole. Colour codes take no room.
const char *layout_wrap(Arena *arena, const char *line, int indent, int width);

// "direct light [####------]  40%  0:12 left", or as much of that as fits.
const char *layout_bar(Arena *arena, const char *name, double fraction, int seconds_left,
                       int width);
