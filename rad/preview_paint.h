// Draws a BSP as its game does: textures times lightmaps, sky, liquids and see-through entities.
#pragma once

#include "common/draw/draw.h"

// `lit` is three bytes for each of a grey lighting lump's, or empty.
void preview_paint(Arena *arena, Worker *worker, Log *log, Image image, const Camera *camera,
                   const Bsp *bsp, const Entities *entities, const Miptexes *textures, Bytes lit);
