// Sums direct and indirect light at each luxel, and turns it into bytes.
#include "rad/halflife/output/output.h"

#include <string.h>

// A style this faint may be crowded out of a face without a warning.
enum { UNMISSED_BYTE = 2 };

// -ambient 1 is this much light.
#define FULL_AMBIENT 128.0

// Enough to drown any bounced light.
#define CIRCUS_LIGHT 1e5f

typedef struct {
    const Level *level;
    const Patches *patches;
    const BlendList *blend_lists;
    const DirectLight *direct;
    const Glow *indirect;
    Lightmap *lightmaps;
} Developing;

// Colours take turns, in SDHLT's order. A period that divided the length of a row would make
// stripes, so it is one that does not divide the count of luxels.
static Vec3f circus_colour(int luxel, int luxels) {
    static const Vec3f colours[] = {{{1, 1, 1}}, {{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}},
                                    {{0, 1, 1}}, {{1, 0, 1}}, {{1, 1, 0}}};
    int period = COUNT_OF(colours);
    while (period > 2 && luxels % period == 0)
        period--;
    return vec3f_scale(colours[luxel % period], CIRCUS_LIGHT);
}

static void add_direct(const Developing *developing, int surface, Layers *layers) {
    const HalflifeSettings *settings = &developing->level->settings;
    const FaceLight *face = &developing->direct->faces[surface];
    const float scale = (float)settings->direct_scale;
    const Layer steady = layers_get(layers, 0);
    for (const Layer *from = face->layers; from < face->layers + face->layer_count; from++) {
        const Layer to = layers_get(layers, from->style);
        for (int i = 0; i < layers->size; i++)
            layer_set(to, i, vec3f_scale(layer_at(*from, i), scale));
    }
    const Vec3f ambient = vec3_narrow(vec3_scale(settings->ambient, FULL_AMBIENT * scale));
    for (int i = 0; i < layers->size && (settings->circus || !is_black(ambient)); i++) {
        const Vec3f colour = vec3f_add(layer_at(steady, i), ambient);
        layer_set(steady, i,
                  settings->circus && is_black(colour) ? circus_colour(i, layers->size) : colour);
    }
    const Emitter *emitter = &developing->level->emitters[surface];
    if (is_black(emitter->colour))
        return;
    const Layer glowing = layers_get(layers, emitter->style);
    for (int i = 0; i < layers->size; i++)
        layer_set(glowing, i, vec3f_step(layer_at(glowing, i), emitter->colour, scale));
}

static void add_indirect(const Developing *developing, int surface, Layers *layers) {
    const Level *level = developing->level;
    const LuxelPlace *places = developing->direct->faces[surface].places;
    const Layer steady = layers_get(layers, 0);
    for (int i = 0; i < layers->size; i++) {
        if (places[i].patch < 0)
            continue;
        const Patch *patch = &developing->patches->at[places[i].patch];
        const Vec3f normal = surface_normal_at(&level->scene->surfaces.at[patch->surface],
                                               vec3_widen(places[i].point));
        Mix mix;
        const float factor = blend_at(developing->patches, developing->blend_lists[places[i].patch],
                                      developing->indirect, places[i].point, normal, &mix);
        layer_set(steady, i, vec3f_step(layer_at(steady, i), mix.rgb[0], factor));
        for (uint64_t left = mix.used; left; left &= left - 1) {
            const int style = lowest_bit(left);
            const Layer layer = layers_get(layers, style);
            const Vec3f sum = vec3f_step(layer_at(layer, i), mix.rgb[style], factor);
            if (vec3f_greatest(sum) >= level->corings[style])
                layer_set(layer, i, sum);
        }
    }
}

static void add_jitter(const HalflifeSettings *settings, int surface, int luxel, int values[3]) {
    Random random = {hash_join((uint64_t)surface, (uint64_t)luxel)};
    const double shared = random_between(&random, -0.5, 0.5);
    for (int i = 0; i < 3; i++)
        values[i] += (int)round(settings->jitter.v[i] * shared +
                                settings->colour_jitter.v[i] * random_between(&random, -0.5, 0.5));
}

// The game adds styles after the curve, so a style stores how far it raises style 0's byte.
// Style 0 comes first, and fills `base`. Returns the greatest byte.
static int develop_layer(const Level *level, int surface, const Layers *layers, const Layer *layer,
                         int (*base)[3], uint8_t *bytes) {
    const HalflifeSettings *settings = &level->settings;
    const bool jitters = vec3_greatest(vec3_max(settings->jitter, settings->colour_jitter)) > 0;
    const float floor = minlight_of(level, surface);
    int peak = 0;
    for (int i = 0; i < layers->size; i++) {
        Vec3f light = vec3f_max(layer_at(*layer, i), grey(0));
        int values[3] = {0};
        if (layer->style == 0) {
            tone_map(level->tone, light, floor, base[i]);
            memcpy(values, base[i], sizeof values);
            if (jitters)
                add_jitter(settings, surface, i, values);
        } else if (!is_black(light)) {
            light = vec3f_add(light, vec3f_max(layer_at(layers->list.at[0], i), grey(0)));
            tone_map(level->tone, light, floor, values);
            for (int channel = 0; channel < 3; channel++)
                values[channel] -= base[i][channel];
        }
        for (int channel = 0; channel < 3; channel++) {
            bytes[3 * i + channel] = (uint8_t)clamp_int(values[channel], 0, 255);
            peak = max_int(peak, bytes[3 * i + channel]);
        }
    }
    return peak;
}

// Style 0 is always kept, and the others by their peak.
static float rank_of(const Layer *layer, int luxels) {
    float peak = layer->style ? 0 : 1e38f;
    for (int i = 0; i < luxels && layer->style; i++)
        peak = max_float(vec3f_greatest(layer_at(*layer, i)), peak);
    return peak;
}

static void develop_face(void *context, int surface, Worker *worker) {
    const Developing *developing = context;
    const Level *level = developing->level;
    Arena *scratch = &worker->scratch;
    const int luxels = surface_luxel_count(&level->scene->surfaces.at[surface]);
    if (!luxels)
        return;
    Layers layers = {scratch, luxels};
    add_direct(developing, surface, &layers);
    add_indirect(developing, surface, &layers);

    int(*base)[3] = arena_alloc_raw(scratch, (size_t)luxels, sizeof *base);
    Block blocks[STYLE_COUNT], faint[STYLE_COUNT];
    int count = 0, faint_count = 0;
    for (const Layer *layer = layers.list.at; layer < layers.list.at + layers.list.count; layer++) {
        uint8_t *bytes = NEW_RAW(scratch, uint8_t, 3 * luxels);
        const int peak = develop_layer(level, surface, &layers, layer, base, bytes);
        const Block block = {layer->style, rank_of(layer, luxels), bytes};
        if (peak > (layer->style ? UNMISSED_BYTE : 0))
            blocks[count++] = block;
        else if (peak)
            faint[faint_count++] = block;
    }
    for (int i = 0; i < faint_count && count < MAX_FACE_STYLES; i++)
        blocks[count++] = faint[i];
    developing->lightmaps[surface] = lightmap_of_blocks(&worker->arena, blocks, count, luxels);
}

Lightmap *develop_lightmaps(const Level *level, const Patches *patches,
                            const BlendList *blend_lists, const DirectLight *direct,
                            const Glow *indirect) {
    const int faces = level->scene->surfaces.count;
    Developing developing = {level,  patches,  blend_lists,
                             direct, indirect, NEW(level->run->arena, Lightmap, faces)};
    run_each(level->run, faces, develop_face, &developing);
    return developing.lightmaps;
}
