// From linear light to the lightmap's bytes.
#pragma once

#include "rad/halflife/settings.h"

// The gamma curve as a table over the bits of a float, from 2^-16 up.
enum { TONE_STEP_BITS = 5, TONE_OCTAVES = 48, TONE_ENTRIES = TONE_OCTAVES << TONE_STEP_BITS };

typedef struct {
    Vec3f scale;
    float limiter, minlight;
    bool draw_overload;
    float curves[3][TONE_ENTRIES + 1];
} Tone;

const Tone *tone_new(Arena *arena, const HalflifeSettings *settings);

// Whole numbers, though they may pass 255. `floor` is a surface's minlight.
void tone_map(const Tone *tone, Vec3f light, float floor, int values[3]);

// By how many bytes a grey of this brightness rises for each unit of light.
float tone_slope(const Tone *tone, float brightness, float floor);
