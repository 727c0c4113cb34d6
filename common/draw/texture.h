// Textures made ready to be drawn smoothly at any distance.
#pragma once

#include "common/draw/image.h"
#include "common/format/miptex.h"

typedef struct {
    Colour colour;
    float glow; // how much of it shines whatever the light
} Texel;

typedef struct {
    uint8_t (*texels)[5]; // red, green and blue times opacity; opacity; glow
    int width, height;
} TextureLevel;

// Each level is half the size of the one before. A zeroed texture has none.
typedef ARRAY(TextureLevel) Texture;

// `palette` gives each index its texel. The miptex must have pixels.
Texture texture_of_miptex(Arena *arena, const Miptex *miptex, const Texel palette[256]);

// The texture repeats. `spacing` is how many texels lie between one sample and the next.
Texel texture_sample(const Texture *texture, double s, double t, double spacing);
