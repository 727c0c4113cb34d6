// Reads our PNG files back, by code that shares nothing with the writer. A flaw fails the test.
#pragma once

#include "common/draw/draw.h"
#include "tests/support/check.h"

// Takes blocks with codes of their own, which are all that we write.
Bytes inflate(Bytes stream);

Image picture_decode(Bytes png);
Image picture_load(const char *path);

uint32_t pixel_of(Image image, int x, int y); // as 0xRRGGBB
int count_pixels(Image image, uint32_t rgb);
