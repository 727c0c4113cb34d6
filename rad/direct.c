// Direct light. What gets through to each sample of each light is accumulated in the layer of its
// style.
#include "rad/lights.h"

// Between the four nearest texels, and doubled, so that mid-grey lets the whole light through.
static Vec3f projected_colour(const Projection *projection, Vec3f way) {
    const float depth = vec3f_dot(way, projection->forward);
    const float x = vec3f_dot(way, projection->right), y = vec3f_dot(way, projection->up);
    Vec3f sum = vec3f(0, 0, 0);
    if (fabsf(x) >= depth || fabsf(y) >= depth)
        return sum;
    const int width = projection->texture->width, height = projection->texture->height;
    const float s = (1 + x / depth) / 2 * (float)(width - 1);
    const float t = (1 - y / depth) / 2 * (float)(height - 1);
    for (int i = 0; i < 4; i++) {
        const int column = (int)s + i % 2, row = (int)t + i / 2;
        const uint8_t *rgb =
            projection
                ->colours[projection->texture->mips[0][row % height * width + column % width]];
        const float weight = (1 - fabsf(s - (float)column)) * (1 - fabsf(t - (float)row));
        sum = vec3f_step(sum, vec3f(rgb[0], rgb[1], rgb[2]), weight * 2 / 255);
    }
    return sum;
}

static bool has_own_dirt(const Samples *samples, DirtRule rule) {
    return samples->occlusion && rule.applies &&
           (rule.scale != 0 || rule.gain != 0 || rule.on_radius != rule.off_radius);
}

// One set's lights on their way to some samples.
typedef struct {
    const Scene *scene;
    const LightSet *set;
    const Samples *samples;
    Layers *layers;
    Layers by_luxel; // of the samples' turns
} DirectPass;

// What one sample gets of a light that has been traced: through dirt, a projected texture, tinted
// glass and switchable shadows. Its style is negative if it is lost.
static StyledLight light_at(const DirectPass *pass, const Exposure *exposure, int slot) {
    const Light *light = exposure->light;
    const Scene *scene = pass->scene;
    const Samples *samples = exposure->samples;
    StyledLight got = {light->style, vec3f_scale(exposure->colour, exposure->weights[slot])};
    const Vec3f way = vec3f_sub(sample_point(samples, slot), light->origin);
    if (samples->occlusion && light->dirt.applies)
        got.light =
            vec3f_scale(got.light, dirt_cleanness(&scene->options, light->dirt,
                                                  samples->occlusion[slot], vec3f_length(way)));
    if (light->projection)
        got.light = vec3f_mul(got.light, projected_colour(light->projection, way));
    const TileTransmission *transmissions =
        exposure->transmissions ? &exposure->transmissions[slot / TILE_POINTS] : NULL;
    if (!transmissions || !(transmissions->partial >> slot % TILE_POINTS & 1))
        return got;
    const Transmission *shade = &transmissions->at[slot % TILE_POINTS];
    got.light = vec3f_mul(got.light,
                          pass->set->is_radiosity ? bounce_tint(scene, shade->tint) : shade->tint);
    if (scene->rules->styles.ignores_switches)
        got.style = got.style ? got.style : shade->style;
    else
        got.style = shade->several_styles ? -1 : style_through(got.style, shade->style);
    return got;
}

static void add_directions(const DirectPass *pass, const Exposure *exposure) {
    const Samples *samples = exposure->samples;
    for (int t = 0; t < samples->tile_count; t++)
        for (uint64_t left = exposure->lit[t]; left; left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left);
            const StyledLight got = light_at(pass, exposure, slot);
            if (got.style < 0)
                continue;
            const Layer sums = layers_get(samples->directions, got.style);
            layer_set(sums, slot,
                      vec3f_step(layer_at(sums, slot),
                                 vec3f_unit(way_to(exposure->light, samples, slot)),
                                 mean_of(got.light)));
        }
}

// Samples that need more than a weight go one at a time, and the rest together.
static void add_light(void *context, const Exposure *exposure) {
    DirectPass *pass = context;
    const Light *light = exposure->light;
    const Samples *samples = exposure->samples;
    if (samples->directions)
        add_directions(pass, exposure);
    Layers *layers = samples == pass->samples ? pass->layers : &pass->by_luxel;
    const Layer own = layers_get(layers, light->style);
    const bool raises = light->effect == LIGHT_RAISES && pass->scene->options.adds_minlight <= 0;
    const bool all_singly = raises || light->projection || has_own_dirt(samples, light->dirt);
    for (int t = 0; t < samples->tile_count && (all_singly || exposure->transmissions); t++) {
        uint64_t singly =
            exposure->lit[t] & (all_singly ? UINT64_MAX : exposure->transmissions[t].partial);
        exposure->lit[t] &= ~singly;
        for (; singly; singly &= singly - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(singly);
            const StyledLight got = light_at(pass, exposure, slot);
            if (got.style < 0)
                continue;
            const Layer layer = layers_get(layers, got.style);
            const Vec3f old = layer_at(layer, slot);
            layer_set(layer, slot, raises ? vec3f_max(old, got.light) : vec3f_add(old, got.light));
        }
    }
    const float *factors = light->dirt.applies ? samples->cleanness : NULL;
    SIMD_PICK(pass->scene->run->simd, accumulate)(exposure, factors, &own);
}

static void light_one_side(const Scene *scene, LightList list, LightEffect effect, Samples *samples,
                           Layers *layers) {
    const SparseSamples sparse = samples->sparse;
    DirectPass pass = {scene,
                       list.set,
                       samples,
                       layers,
                       {samples->arena, sparse.count ? samples_size(sparse.turns[0]) : 0}};
    direct_trace(scene, list, effect, samples, add_light, &pass);
    for (int i = 0; i < pass.by_luxel.list.count; i++) {
        const Layer from = pass.by_luxel.list.at[i], to = layers_get(layers, from.style);
        for (int channel = 0; channel < 3; channel++)
            sparse_spread(samples, from.rgb[channel], to.rgb[channel]);
    }
}

static Vec3f translucency_at(const Scene *scene, const Samples *samples, int slot) {
    return samples->faces[slot] < 0 ? grey(0)
                                    : material_of(scene, samples->faces[slot])->translucency;
}

static bool has_translucent_sample(const Scene *scene, const Samples *samples) {
    for (int t = 0; t < samples->tile_count && scene->has_translucency; t++)
        for (int i = 0; i < samples->tiles[t].count; i++)
            if (!is_black(translucency_at(scene, samples, t * TILE_POINTS + i)))
                return true;
    return false;
}

// The twins of the samples behind their faces, slot for slot.
static Samples *backs_of(const Scene *scene, const Samples *fronts) {
    Samples *backs = samples_begin(fronts->arena, fronts->material, fronts->tile_count);
    for (int t = 0; t < fronts->tile_count; t++) {
        samples_end_tile(backs);
        for (int slot = t * TILE_POINTS; slot < t * TILE_POINTS + fronts->tiles[t].count; slot++) {
            const int face = fronts->faces[slot];
            const Vec3f point = vec3f_add(sample_point(fronts, slot), step_behind(scene, face));
            const int leaf = bsp_leaf_at(&scene->bsp, 0, vec3_widen(point));
            const bool takes_light = leaf > 0 && !is_black(translucency_at(scene, fronts, slot));
            // Without a normal it takes none, but keeps its slot.
            samples_add(backs, point,
                        takes_light ? vec3f_neg(sample_normal(fronts, slot)) : vec3f(0, 0, 0),
                        face);
            if (takes_light)
                ARRAY_PUSH(backs->arena, &backs->leaves, leaf);
        }
    }
    samples_close(scene, backs);
    return backs;
}

// A sample on a translucent face takes a share of its light from its twin.
static void light_both_sides(const Scene *scene, LightList list, Samples *samples, Layers *layers) {
    Samples *backs = backs_of(scene, samples);
    Layers front = {samples->arena, layers->size}, back = front;
    light_one_side(scene, list, LIGHT_ADDS, samples, &front);
    light_one_side(scene, cull_lights(scene, list.set, backs), LIGHT_ADDS, backs, &back);
    for (int l = 0; l < back.list.count; l++)
        layers_get(&front, back.list.at[l].style);
    for (int l = 0; l < front.list.count; l++) {
        const Layer near = front.list.at[l], far = layers_get(&back, near.style);
        const Layer sum = layers_get(layers, near.style);
        for (int t = 0; t < samples->tile_count; t++)
            for (int slot = t * TILE_POINTS; slot < t * TILE_POINTS + samples->tiles[t].count;
                 slot++) {
                const Vec3f share = translucency_at(scene, samples, slot);
                for (int c = 0; c < 3; c++)
                    sum.rgb[c][slot] +=
                        near.rgb[c][slot] + share.v[c] * (far.rgb[c][slot] - near.rgb[c][slot]);
            }
    }
}

void direct_light(const Scene *scene, LightList list, LightEffect effect, Samples *samples,
                  Layers *layers) {
    if (!(list.effects >> effect & 1) ||
        (effect == LIGHT_RAISES && samples->material->shuns_minlight))
        return;
    if (effect == LIGHT_ADDS && has_translucent_sample(scene, samples))
        light_both_sides(scene, list, samples, layers);
    else
        light_one_side(scene, list, effect, samples, layers);
}

Layers direct_light_of_set(const Scene *scene, const LightSet *set, Samples *samples) {
    Layers layers = {samples->arena, samples_size(samples)};
    direct_light(scene, cull_lights(scene, set, samples), LIGHT_ADDS, samples, &layers);
    return layers;
}
