// PNG files: 8-bit RGB, compressed.
#pragma once

#include "common/cli/log.h"
#include "common/draw/image.h"

Bytes png_write(Arena *arena, Image image);
void png_save(Log *log, const char *path, Image image);
