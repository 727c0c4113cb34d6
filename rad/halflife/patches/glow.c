#include "rad/halflife/patches/glow.h"

#include "rad/halflife/level/level.h"

// Less than this never shows, and would spread every style over the whole map.
#define FAINTEST 1e-4f

void mix_add_filtered(Mix *mix, const Glow *glow, Vec3f filter, int gate) {
    for (int slot = 0; glow_has(glow, slot); slot++)
        mix_add(mix, style_through(glow_style(glow, slot), gate),
                vec3f_mul(glow->rgb[slot], filter));
}

Glow glow_of_mix(const Mix *mix, float factor) {
    Glow glow = {{vec3f_scale(mix->rgb[0], factor)}};
    uint64_t left = mix->used;
    for (int slot = 1; slot < GLOW_SLOTS && left; slot++) {
        int best = lowest_bit(left);
        for (uint64_t rest = left & (left - 1); rest; rest &= rest - 1)
            if (vec3f_greatest(mix->rgb[lowest_bit(rest)]) > vec3f_greatest(mix->rgb[best]))
                best = lowest_bit(rest);
        if (vec3f_greatest(mix->rgb[best]) * factor < FAINTEST)
            break;
        glow.rgb[slot] = vec3f_scale(mix->rgb[best], factor);
        glow.styles[slot - 1] = (uint8_t)best;
        left &= ~(UINT64_C(1) << best);
    }
    return glow;
}
