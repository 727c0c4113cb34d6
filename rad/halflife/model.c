// Half-Life's light model: its rules, its curve, and its verdict on a relit map.
#include "rad/halflife/halflife.h"

#include <string.h>

// The gamma curve as a table over the bits of a float, from 2^-16 up.
enum { TONE_STEP_BITS = 5, TONE_OCTAVES = 48, TONE_ENTRIES = TONE_OCTAVES << TONE_STEP_BITS };

enum { LEAST_EXPONENT = -16, FLOAT_BIAS = 127, FRACTION_BITS = 23 - TONE_STEP_BITS };

// Shares of the lit area that have gone dark: for a warning, and for keeping the old lighting even
// when no texlight is seen to be missing.
#define SOME_LOST 0.03
#define MUCH_LOST 0.25

// A texlight saturates its own faces. So a texture glowed if it was all but as bright as any, and
// at least as bright as -pre25 allows, and has now lost a good part of that.
#define LEAST_GLOWING_BYTE 187.0
#define GLOWING_SHARE 0.995
#define FADED_SHARE 0.7
enum { MOST_NAMES = 8 };

struct ToneCurve {
    Vec3f scale;
    float limiter, least;
    float curves[3][TONE_ENTRIES + 1];
};

static const ToneCurve *tone_new(Arena *arena, const RadOptions *options) {
    ToneCurve *tone = NEW_RAW(arena, ToneCurve, 1);
    tone->scale = vec3_narrow(options->channel_scale);
    tone->limiter = options->limiter >= 0 ? (float)options->limiter : 1e30f;
    tone->least = (float)options->least_byte;
    const int steps = 1 << TONE_STEP_BITS;
    for (int channel = 0; channel < 3; channel++) {
        const double gamma = options->channel_gamma.v[channel];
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

static inline float curve_at(const float *curve, float x) {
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

// Gives whole numbers, though they may pass 255.
static void tone(const Scene *scene, const Material *material, Layer light, int count) {
    const ToneCurve *curve = scene->curve;
    const Simd simd = scene->run->simd;
    for (int c = 0; c < 3; c++) {
        const float scale = curve->scale.v[c], least = material->curve_floor;
        float *values = light.rgb[c];
        for (int i = 0; i < count; i++)
            values[i] = curve_at(curve->curves[c], max_float(values[i] * scale, least));
    }
    if (!scene->options.draw_overload)
        SIMD_PICK(simd, layer_cap)(&light, count, curve->limiter);
    // All that the limiter leaves alone is dimmed.
    for (int i = 0; i < count && scene->options.draw_overload; i++)
        if (!(vec3f_greatest(layer_at(light, i)) > curve->limiter))
            layer_set(light, i, vec3f_scale(layer_at(light, i), 0.1f));
    SIMD_PICK(simd, layer_clamp)(&light, count, curve->least, 1e6f, 1, &light);
    // Rounded by eights, which compilers make vectors of.
    for (int c = 0; c < 3; c++)
        for (float *values = light.rgb[c]; values < light.rgb[c] + count; values += 8)
            for (int i = 0; i < 8; i++)
                values[i] = (float)(int)(values[i] + 0.5f);
}

static float shown_grey(const ToneCurve *curve, float brightness, float floor) {
    const float shown = curve_at(curve->curves[1], max_float(brightness * curve->scale.y, floor));
    return max_float(min_float(shown, curve->limiter), curve->least);
}

static float tone_slope(const Scene *scene, const Material *material, float brightness) {
    const float floor = material ? material->curve_floor : 0;
    // The curve is vertical at black, so this is over a step, there of a few bytes.
    const float step = 0.05f + 0.25f * brightness;
    return (shown_grey(scene->curve, brightness + step, floor) -
            shown_grey(scene->curve, brightness, floor)) /
           step;
}

static const char *former_texlights(const Scene *scene, const LightChange *textures) {
    double peak = LEAST_GLOWING_BYTE;
    for (int i = 0; i < scene->textures.count; i++)
        if (textures[i].luxels > 0)
            peak = max_double(peak, min_double(textures[i].before / textures[i].luxels, 255));
    bool *glows = NEW(scene->run->arena, bool, scene->textures.count + 1);
    for (int i = 0; i < scene->faces.count; i++)
        glows[scene->faces.at[i].texture_index] |= !is_black(material_of(scene, i)->glow.light);
    Buffer names = {.arena = scene->run->arena};
    for (int i = 0, count = 0; i < scene->textures.count && count < MOST_NAMES; i++)
        if (textures[i].before > GLOWING_SHARE * peak * textures[i].luxels &&
            textures[i].after < FADED_SHARE * textures[i].before && !glows[i])
            buffer_print(&names, "%s%s", count++ ? ", " : "", scene->textures.at[i].name);
    return names.size ? buffer_text(&names) : NULL;
}

static const char *diagnosis(const Scene *scene, const Lights *lights, const char *glowed) {
    Buffer text = {.arena = scene->run->arena};
    if (lights->entity_count)
        buffer_print(&text, "it has %d light entities", lights->entity_count);
    else
        buffer_print(&text, "it has no light entities, so they may have been stripped");
    if (!scene->has_rad_file)
        buffer_print(&text, ", and there is no .rad file");
    if (glowed)
        buffer_print(&text, ", though %s seem to have been texlights", glowed);
    buffer_print(&text, "; restore the lights, or name its .rad file with -lights");
    return buffer_text(&text);
}

// Reports a black map, or what a lone BSP seems to have lost since it was last lit.
static void check_relight(const Scene *scene, const Lights *lights, const Lightmap *lightmaps) {
    Run *run = scene->run;
    const Place place = place_in(scene->path, 0);
    bool is_dark = true;
    for (int i = 0; i < scene->faces.count; i++)
        is_dark &= !lightmaps[i].count;
    if (scene->has_side_file) {
        if (is_dark)
            log_warning(run->log, place,
                        "nothing lights the map, so it is black; add a light, or a .rad file");
        return;
    }
    const Relighting change = store_compare(scene, lightmaps);
    const double lit = change.lit, lost = change.lost;
    const char *glowed = former_texlights(scene, change.textures);
    const bool some_lost = lost > SOME_LOST * lit;
    if (!is_dark && !some_lost && !glowed)
        return;
    const char *cause = diagnosis(scene, lights, glowed);
    if (is_dark)
        scene_lacks(scene, text_print(run->arena, "the map would be black: %s", cause));
    else if (lost > MUCH_LOST * lit || (some_lost && glowed))
        scene_lacks(scene, text_print(run->arena, "%.0f%% of what was lit would go dark: %s",
                                      100 * lost / lit, cause));
    else
        log_warning(run->log, place, "parts of the map are darker than they were: %s", cause);
}

static void read_options(Scene *scene) {
    halflife_read_options(scene);
    scene->curve = tone_new(scene->run->arena, &scene->options);
}

static void finish(Scene *scene, const Lights *lights, Lightmap *lightmaps) {
    copy_model_lights(scene, lightmaps);
    check_relight(scene, lights, lightmaps);
    for (int i = 0; i < scene->faces.count; i++)
        if (scene->models[scene->faces.at[i].model].is_stripped)
            lightmaps[i] = (Lightmap){0};
    embed_lightmaps(scene, lightmaps);
}

const LightModel halflife_model = {
    // A sample on the very edge of a face would catch light from round the corner. The inset is
    // where the compilers that maps are tuned to put it.
    .samples = {.lift = 0.5, .inset = 1.0 / 6, .normals = BLEND_TO_CENTRE},
    .shadows = SHADOWS_FROM_CONTENTS,
    .penumbra = PENUMBRA_SPIRAL,
    .bounce = BOUNCE_RADIOSITY,
    .filter = {.stops_at_walls = true},
    .styles = {RANK_BY_PEAK, .stores_rise = true, .black_has_an_offset = true},

    .read_options = read_options,
    .read_entities = halflife_read_entities,
    .read_faces = halflife_read_faces,
    .read_lights = halflife_read_lights,
    .tone = tone,
    .tone_slope = tone_slope,
    .finish = finish,
};
