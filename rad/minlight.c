// Light that takes no shadow ray: the world's or an entity's minlight, ambient light, a glowing
// face's own light, and for the parts of a door or lift that start out hidden in a wall, the light
// at its centre.
#include "rad/lights.h"

// The pattern of _minlight_mottle, as in ericw-tools: units across a blotch, and the most it adds.
#define MOTTLE_SIZE 16
#define MOTTLE_DEPTH 48

// -ambient 1 is this much light.
#define FULL_AMBIENT 128.0

// Enough to drown any bounced light.
#define CIRCUS_LIGHT 1e5f

// Noise from 0 to 1, blended between the corners of a lattice in the world.
static float mottle(Vec3f point) {
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        uint64_t seed = 0;
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            const double at = clamp_double(point.v[axis] / MOTTLE_SIZE, -1e9, 1e9);
            const double line = floor(at) + (corner >> axis & 1);
            seed = hash_join(seed, (uint64_t)(int64_t)line);
            weight *= 1 - fabs(at - line);
        }
        sum += weight * random_between(&(Random){seed}, 0, 1);
    }
    return (float)sum;
}

static void raise_to(const Scene *scene, const Samples *samples, Layer layer, Vec3f colour,
                     float level) {
    const float *cleanness = scene->options.minlight_dirt > 0 ? samples->cleanness : NULL;
    const bool adds = scene->options.adds_minlight > 0;
    for (int t = 0; t < samples->tile_count; t++)
        for (int slot = t * TILE_POINTS, end = slot + samples->tiles[t].count; slot < end; slot++) {
            float value = cleanness ? level * cleanness[slot] : level;
            if (samples->material->mottles && !adds)
                value += MOTTLE_DEPTH * mottle(sample_point(samples, slot));
            const Vec3f least = vec3f_scale(colour, value), old = layer_at(layer, slot);
            layer_set(layer, slot, adds ? vec3f_add(old, least) : vec3f_max(old, least));
        }
}

static void apply_centre_light(const Scene *scene, const Samples *samples, Layers *layers) {
    const LitModel *model = &scene->models[samples->model];
    const StyledLights lights = model->centre_light;
    const bool everywhere = model->auto_minlight == AUTO_MINLIGHT_ALL;
    if (!lights.count || (!everywhere && samples->grid->face->open.is_clear))
        return;
    const uint64_t *occluded = everywhere ? NULL : samples_occluded(scene, samples);
    for (int t = 0; t < samples->tile_count; t++)
        for (uint64_t left = everywhere ? tile_mask(&samples->tiles[t]) : occluded[t]; left;
             left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left);
            for (int i = 0; i < layers->list.count && !everywhere; i++)
                layer_set(layers->list.at[i], slot, grey(0));
            for (int i = 0; i < lights.count; i++) {
                const Layer layer = layers_get(layers, lights.at[i].style);
                layer_set(layer, slot, vec3f_max(layer_at(layer, slot), lights.at[i].light));
            }
        }
}

void minlight_apply(const Scene *scene, const Samples *samples, Layers *layers) {
    const Material *material = samples->material;
    apply_centre_light(scene, samples, layers);
    if (material->shuns_minlight)
        return;
    if (material->minlight != 0)
        raise_to(scene, samples, layers_get(layers, 0), material->minlight_colour,
                 material->minlight);
    if (material->glow_effect == LIGHT_RAISES)
        raise_to(scene, samples, layers_get(layers, material->glow.style), material->glow.light, 1);
}

typedef struct {
    const Scene *scene;
    const Lights *lights;
} CentreJob;

static void measure_centre(void *context, int index, Worker *worker) {
    const CentreJob *job = context;
    const Scene *scene = job->scene;
    LitModel *model = &scene->models[index];
    if (model->auto_minlight == AUTO_MINLIGHT_NONE)
        return;
    Samples *samples = samples_of_point(&worker->scratch, scene, vec3_narrow(model->centre));
    const Layers layers = direct_light_of_set(scene, &job->lights->by_sample, samples);
    for (int i = 0; i < layers.list.count; i++) {
        const Layer layer = layers.list.at[i];
        Vec3f most = grey(0);
        for (int slot = 0; slot < samples->tiles[0].count; slot++)
            most = vec3f_max(most, layer_at(layer, slot));
        // ericw-tools takes a finished value, and so scales it by -range twice.
        most = vec3f_scale(most, (float)scene->options.range);
        ARRAY_PUSH(&worker->arena, &model->centre_light, (StyledLight){layer.style, most});
    }
}

void minlight_prepare(Scene *scene, const Lights *lights) {
    parallel_for(scene->run->worker, scene->bsp.models.count, measure_centre,
                 &(CentreJob){scene, lights});
}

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

void ambient_add(const Scene *scene, const Material *material, Layers *layers) {
    const RadOptions *options = &scene->options;
    const float scale = (float)options->direct_scale;
    for (int l = 0; l < layers->list.count && scale != 1; l++)
        for (int i = 0; i < layers->size; i++)
            layer_set(layers->list.at[l], i, vec3f_scale(layer_at(layers->list.at[l], i), scale));

    const Vec3f ambient = vec3_narrow(vec3_scale(options->ambient, FULL_AMBIENT * scale));
    if (options->circus || !is_black(ambient)) {
        const Layer steady = layers_get(layers, 0);
        for (int i = 0; i < layers->size; i++) {
            const Vec3f colour = vec3f_add(layer_at(steady, i), ambient);
            layer_set(steady, i,
                      options->circus && is_black(colour) ? circus_colour(i, layers->size)
                                                          : colour);
        }
    }
    if (material->glow_effect != LIGHT_ADDS || is_black(material->glow.light))
        return;
    const Layer glowing = layers_get(layers, material->glow.style);
    for (int i = 0; i < layers->size; i++)
        layer_set(glowing, i, vec3f_step(layer_at(glowing, i), material->glow.light, scale));
}
