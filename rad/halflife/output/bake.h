// A face's texture with its light painted in.
#pragma once

#include "rad/lightmaps.h"

// A nameless texture in the worker's arena, with `resolution` old texels each way to a new one.
Miptex bake_texture(Worker *worker, const Surface *surface, const Lightmap *lightmap,
                    int resolution);

// A block's light at a place in luxels, between the four nearest.
Vec3 light_between(const uint8_t *rgb, const int size[2], double s, double t);
