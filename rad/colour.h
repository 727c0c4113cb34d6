// Colours of light and of texels.
#pragma once

#include "common/format/miptex.h"
#include "common/math/vec3f.h"

static inline Vec3f grey(float value) {
    return vec3f(value, value, value);
}

static inline float mean_of(Vec3f colour) {
    return (colour.x + colour.y + colour.z) * (1.0f / 3);
}

static inline bool is_black(Vec3f colour) {
    return vec3f_equal(colour, grey(0));
}

// Dimmed in all its channels alike, until none is above `most`.
static inline Vec3f colour_capped(Vec3f colour, float most) {
    const float greatest = vec3f_greatest(colour);
    return greatest > most ? vec3f_scale(colour, most / greatest) : colour;
}

// The palette index that is a hole, in a texture that has holes.
enum { CLEAR_TEXEL = 255 };

static inline bool texture_has_holes(const Miptex *texture) {
    return texture->name[0] == '{';
}
