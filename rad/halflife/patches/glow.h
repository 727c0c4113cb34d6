// Light at one place, by style.
#pragma once

#include "common/sys/compiler.h"
#include "rad/halflife/level/keys.h"

// One more than a face can store, so that a face still learns when it has too many.
enum { GLOW_SLOTS = MAX_FACE_STYLES + 1 };

// Style 0 and the brightest others. A zeroed glow is black.
typedef struct {
    Vec3f rgb[GLOW_SLOTS];
    uint8_t styles[GLOW_SLOTS - 1]; // of the slots after the first; 0 ends the list
} Glow;

// A sum in all styles. Start one with mix_clear.
typedef struct {
    uint64_t used; // the styles besides 0 whose entry is set
    Vec3f rgb[STYLE_COUNT];
} Mix;

static inline bool glow_has(const Glow *glow, int slot) {
    return slot == 0 || (slot < GLOW_SLOTS && glow->styles[slot - 1]);
}

static inline int glow_style(const Glow *glow, int slot) {
    return slot ? glow->styles[slot - 1] : 0;
}

static inline void mix_clear(Mix *mix) {
    mix->used = 0;
    mix->rgb[0] = grey(0);
}

// A negative style is light that was lost.
static inline void mix_add(Mix *mix, int style, Vec3f colour) {
    if (style < 0)
        return;
    if (style && !(mix->used >> style & 1)) {
        mix->used |= UINT64_C(1) << style;
        mix->rgb[style] = grey(0);
    }
    mix->rgb[style] = vec3f_add(mix->rgb[style], colour);
}

static inline void mix_add_glow(Mix *mix, const Glow *glow, float factor) {
    mix->rgb[0] = vec3f_step(mix->rgb[0], glow->rgb[0], factor);
    for (int slot = 1; glow_has(glow, slot); slot++)
        mix_add(mix, glow_style(glow, slot), vec3f_scale(glow->rgb[slot], factor));
}

// Adds a glow that has passed a filter, and a `gate` as style_through has it.
void mix_add_filtered(Mix *mix, const Glow *glow, Vec3f filter, int gate);

Glow glow_of_mix(const Mix *mix, float factor);

// The mean over the channels, with every style on.
static inline float glow_brightness(const Glow *glow) {
    float sum = 0;
    for (int slot = 0; glow_has(glow, slot); slot++)
        sum += mean_of(glow->rgb[slot]);
    return sum;
}
