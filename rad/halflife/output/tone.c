#include "rad/halflife/output/tone.h"

#include <string.h>

enum { LEAST_EXPONENT = -16, FLOAT_BIAS = 127, FRACTION_BITS = 23 - TONE_STEP_BITS };

const Tone *tone_new(Arena *arena, const HalflifeSettings *settings) {
    Tone *tone = NEW_RAW(arena, Tone, 1);
    tone->scale = vec3_narrow(settings->scale);
    tone->limiter = settings->limiter >= 0 ? (float)settings->limiter : 1e30f;
    tone->minlight = (float)settings->minlight;
    tone->draw_overload = settings->draw_overload;
    const int steps = 1 << TONE_STEP_BITS;
    for (int channel = 0; channel < 3; channel++) {
        const double gamma = settings->gamma.v[channel];
        const double octave = exp2_portable(gamma);
        for (int step = 0; step < steps; step++) {
            double value =
                256 * pow_portable(ldexp(1 + (double)step / steps, LEAST_EXPONENT) / 256, gamma);
            for (int i = step; i <= TONE_ENTRIES; i += steps, value *= octave)
                tone->curves[channel][i] = (float)min_double(value, 1e30);
        }
    }
    return tone;
}

static float curve_at(const float *curve, float x) {
    const float least = 1.0f / (1 << -LEAST_EXPONENT);
    if (!(x >= least))
        return x > 0 ? curve[0] * x / least : 0;
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits -= (uint32_t)(FLOAT_BIAS + LEAST_EXPONENT) << 23;
    const uint32_t entry = bits >> FRACTION_BITS;
    if (entry >= TONE_ENTRIES)
        return curve[TONE_ENTRIES];
    const float share = (float)(bits & ((1 << FRACTION_BITS) - 1)) * (1.0f / (1 << FRACTION_BITS));
    return curve[entry] + share * (curve[entry + 1] - curve[entry]);
}

void tone_map(const Tone *tone, Vec3f light, float floor, int values[3]) {
    Vec3f shown;
    for (int i = 0; i < 3; i++)
        shown.v[i] = curve_at(tone->curves[i], max_float(light.v[i] * tone->scale.v[i], floor));
    const float greatest = vec3f_greatest(shown);
    if (tone->draw_overload) // all that the limiter leaves alone is dimmed
        shown = vec3f_scale(shown, greatest > tone->limiter ? 1 : 0.1f);
    else if (greatest > tone->limiter)
        shown = vec3f_scale(shown, tone->limiter / greatest);
    for (int i = 0; i < 3; i++)
        values[i] = (int)(clamp_float(shown.v[i], tone->minlight, 1e6f) + 0.5f);
}

static float shown_grey(const Tone *tone, float brightness, float floor) {
    const float shown = curve_at(tone->curves[1], max_float(brightness * tone->scale.y, floor));
    return max_float(min_float(shown, tone->limiter), tone->minlight);
}

float tone_slope(const Tone *tone, float brightness, float floor) {
    // The curve is vertical at black, so this is over a step, there of a few bytes.
    const float step = 0.05f + 0.25f * brightness;
    return (shown_grey(tone, brightness + step, floor) - shown_grey(tone, brightness, floor)) /
           step;
}
