// From linear light to bytes: the game's curve, any filter that follows it, and the choice of the
// styles that a face keeps.
#include "rad/bspx/stored.h"
#include "rad/lightmaps.h"

#include <string.h>

// Keeps a value that is whole in theory, such as a minlight's, from truncating to the one below.
#define TRUNCATION_SLACK 0.002f

// A style this faint may be crowded out of a face without a warning.
enum { UNMISSED_BYTE = 2 };

typedef struct {
    const Scene *scene;
    const LitFace *face;
    const Material *material;
    Arena *scratch;
    int size;            // of each layer
    Layer steady, shown; // under `stores_rise`, style 0 before and after the curve
} Encoder;

// By peak, style 0 is always kept. By mean, a layer is not if its channels average under one byte
// everywhere.
static float rank_of(const Encoder *encoder, Layer linear, Layer shown) {
    const Simd simd = encoder->scene->run->simd;
    if (encoder->scene->rules->styles.rank == RANK_BY_PEAK)
        return linear.style ? SIMD_PICK(simd, layer_measure)(&linear, encoder->size).peak : 1e38f;
    const LayerMeasures measures = SIMD_PICK(simd, layer_measure)(&shown, encoder->size);
    return measures.peak_sum < 3 ? -1 : measures.total / (float)(3 * encoder->size);
}

static Vec3f lit_part(Layer linear, int i) {
    return vec3f_max(layer_at(linear, i), grey(0));
}

static Layer toned(const Encoder *encoder, Layer linear) {
    const Layer shown = layer_new(encoder->scratch, linear.style, encoder->size);
    const Simd simd = encoder->scene->run->simd;
    SIMD_PICK(simd, layer_clamp)(&linear, encoder->size, 0, INFINITY, 1, &shown);
    encoder->scene->rules->tone(encoder->scene, encoder->material, shown, encoder->size);
    return shown;
}

// The engine adds styles after the curve. For their sum to be right, a style may store how far it
// raises style 0. Most of such a layer is black, so only the rest goes through the curve.
static Layer rise_over_steady(const Encoder *encoder, Layer linear) {
    const Layer sums = layer_new(encoder->scratch, linear.style, encoder->size);
    const Layer rise = layer_new(encoder->scratch, linear.style, encoder->size);
    int *places = NEW_RAW(encoder->scratch, int, encoder->size), count = 0;
    for (int i = 0; i < encoder->size; i++) {
        layer_set(rise, i, grey(0));
        if (vec3f_greatest(layer_at(linear, i)) <= 0)
            continue;
        layer_set(sums, count, vec3f_add(lit_part(linear, i), lit_part(encoder->steady, i)));
        places[count++] = i;
    }
    encoder->scene->rules->tone(encoder->scene, encoder->material, sums, count);
    for (int i = 0; i < count; i++)
        layer_set(rise, places[i],
                  vec3f_sub(layer_at(sums, i), layer_at(encoder->shown, places[i])));
    return rise;
}

static Layer shown_layer(const Encoder *encoder, Layer linear) {
    if (!encoder->steady.rgb[0])
        return toned(encoder, linear);
    return linear.style ? rise_over_steady(encoder, linear) : encoder->shown;
}

static Encoder encoder_of(const Scene *scene, const LitFace *face, const Material *material,
                          Layers *layers) {
    Encoder encoder = {scene, face, material, layers->arena, layers->size};
    if (scene->rules->styles.stores_rise) {
        encoder.steady = layers_get(layers, 0);
        encoder.shown = toned(&encoder, encoder.steady);
    }
    return encoder;
}

Layers encode_curve(const Scene *scene, const Material *material, Layers *linear) {
    const Encoder encoder = encoder_of(scene, NULL, material, linear);
    Layers shown = {linear->arena, linear->size};
    for (int i = 0; i < linear->list.count; i++)
        ARRAY_PUSH(shown.arena, &shown.list, shown_layer(&encoder, linear->list.at[i]));
    return shown;
}

static Vec3f jitter_at(const RadOptions *options, int face, int luxel) {
    Random random = {hash_join((uint64_t)face, (uint64_t)luxel)};
    const double shared = random_between(&random, -0.5, 0.5);
    Vec3f jitter;
    for (int i = 0; i < 3; i++)
        jitter.v[i] =
            (float)round(options->jitter.v[i] * shared +
                         options->colour_jitter.v[i] * random_between(&random, -0.5, 0.5));
    return jitter;
}

// Truncates: a game that rounds does so in its curve.
static void truncate_layer(const Scene *scene, Layer shown, int count, uint8_t *rgb) {
    const float cap = scene->rules->clips_by_hue ? 255 : INFINITY;
    SIMD_PICK(scene->run->simd, layer_truncate)(&shown, count, cap, TRUNCATION_SLACK, rgb);
}

void encode_bytes(const Scene *scene, Vec3f shown, uint8_t *rgb) {
    float values[3][8] = {{shown.x}, {shown.y}, {shown.z}};
    uint8_t bytes[3 * 8];
    truncate_layer(scene, (Layer){0, {values[0], values[1], values[2]}}, 1, bytes);
    memcpy(rgb, bytes, 3);
}

// The largest channel sets the exponent, so that it keeps all its bits.
static const uint8_t *hdr_bytes(Arena *arena, Layer shown, int luxels) {
    uint8_t *bytes = NEW_RAW(arena, uint8_t, 4 * luxels);
    for (int i = 0; i < luxels; i++) {
        const Vec3f value = layer_at(shown, i);
        const float greatest = clamp_float(vec3f_greatest(value), 1e-9f, 1e30f);
        const int exponent = clamp_int(ilogbf(greatest) + 1 - HDR_BITS + HDR_BIAS, 0, 31);
        uint32_t word = (uint32_t)exponent << 3 * HDR_BITS;
        for (int c = 0; c < 3; c++)
            word |= (uint32_t)clamp_float(ldexpf(value.v[c], HDR_BIAS - exponent) + 0.5f, 0,
                                          (1 << HDR_BITS) - 1)
                    << c * HDR_BITS;
        store_u32(bytes + 4 * (size_t)i, word);
    }
    return bytes;
}

static Layer jittered(const Encoder *encoder, Layer shown, int luxels) {
    const RadOptions *options = &encoder->scene->options;
    if (shown.style || vec3_greatest(vec3_max(options->jitter, options->colour_jitter)) <= 0)
        return shown;
    const Layer rough = layer_new(encoder->scratch, 0, luxels);
    for (int i = 0; i < luxels; i++)
        layer_set(rough, i,
                  vec3f_add(layer_at(shown, i), jitter_at(options, encoder->face->index, i)));
    return rough;
}

static bool has_byte_above(const uint8_t *rgb, int luxels, int level) {
    for (int i = 0; i < 3 * luxels; i++)
        if (rgb[i] > level)
            return true;
    return false;
}

static bool outranks(const StyleMap *a, const StyleMap *b) {
    return a->rank != b->rank ? a->rank > b->rank : a->style < b->style;
}

// Copies the styles into `arena`, and picks those that a face has room for. Reorders `maps`.
static Lightmap keep_highest(Arena *arena, StyleMap *maps, int count, int luxels) {
    for (int i = 0; i < count; i++) {
        StyleMap map = maps[i];
        map.rgb = COPY(arena, uint8_t, map.rgb, 3 * luxels);
        int slot = i;
        for (; slot > 0 && outranks(&map, &maps[slot - 1]); slot--)
            maps[slot] = maps[slot - 1];
        maps[slot] = map;
    }
    const int kept = min_int(count, MAX_FACE_STYLES);
    for (int i = 1; i < kept; i++) {
        const StyleMap map = maps[i];
        int slot = i;
        for (; slot > 0 && maps[slot - 1].style > map.style; slot--)
            maps[slot] = maps[slot - 1];
        maps[slot] = map;
    }
    return (Lightmap){COPY(arena, StyleMap, maps, count), kept, count - kept};
}

Lightmap encode_lightmap(Arena *arena, const Scene *scene, const LitFace *face, Layers *layers,
                         const Filter *filter) {
    const StyleRules *rules = &scene->rules->styles;
    const Encoder encoder = encoder_of(scene, face, material_of(scene, face->index), layers);
    StyleMap *maps = NEW_RAW(encoder.scratch, StyleMap, layers->list.count);
    StyleMap *faint = NEW_RAW(encoder.scratch, StyleMap, layers->list.count);
    const int luxels = luxel_count(face);
    int count = 0, faint_count = 0;
    for (int i = 0; i < layers->list.count; i++) {
        const Layer linear = layers->list.at[i];
        Layer shown = shown_layer(&encoder, linear);
        const float rank = rank_of(&encoder, linear, shown);
        if (rank <= 0) // it is too faint, or black
            continue;
        if (filter)
            shown = filter_layer(encoder.scratch, filter, shown);
        uint8_t *rgb = NEW_RAW(encoder.scratch, uint8_t, 3 * padded_to_8(luxels));
        truncate_layer(scene, jittered(&encoder, shown, luxels), luxels, rgb);
        const bool has_hdr = scene->options.writes_hdr || scene->options.embeds_hdr;
        const StyleMap map = {linear.style, rank, rgb,
                              has_hdr ? hdr_bytes(arena, shown, luxels) : NULL};
        if (rules->rank == RANK_BY_MEAN ||
            has_byte_above(rgb, luxels, linear.style ? UNMISSED_BYTE : 0))
            maps[count++] = map;
        else if (has_byte_above(rgb, luxels, 0))
            faint[faint_count++] = map;
    }
    for (int i = 0; i < faint_count && count < MAX_FACE_STYLES; i++)
        maps[count++] = faint[i];
    return keep_highest(arena, maps, count, luxels);
}

void encode_debug_view(const Scene *scene, const Samples *samples, Layers *layers) {
    const Layer layer = layers_get(layers, 0);
    for (int t = 0; t < samples->tile_count; t++)
        for (int slot = t * TILE_POINTS; slot < t * TILE_POINTS + samples->tiles[t].count; slot++) {
            const float clean = samples->cleanness ? samples->cleanness[slot] : 1;
            const Vec3f colour = scene->options.show == SHOW_DIRT
                                     ? grey(clean)
                                     : vec3f_abs(sample_normal(samples, slot));
            layer_set(layer, slot, vec3f_scale(colour, 255));
        }
}
