// Floors under the light: the world's or an entity's minlight, a glowing face's own light, and
// for the parts of a door or lift that start out hidden in a wall, the light at its centre.
#include "rad/quake/light/lighting.h"

#include "common/base/hash.h"

// The pattern of _minlight_mottle, as in ericw-tools: units across a blotch, and the most it adds.
#define MOTTLE_SIZE 16
#define MOTTLE_DEPTH 48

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

static void raise_to(const Lighting *lighting, Canvas *canvas, int style, Vec3f colour,
                     float level) {
    const WorldSettings *world = &lighting->settings.world;
    const Layer layer = layers_get(&canvas->layers, style);
    const float *cleanness = world->minlight_dirt > 0 ? canvas->cleanness : NULL;
    const bool adds = world->adds_minlight > 0;
    for (int i = 0; i < canvas_sample_count(canvas); i++) {
        const int slot = canvas->slots[i];
        float value = cleanness ? level * cleanness[slot] : level;
        if (canvas->look->mottles && !adds)
            value += MOTTLE_DEPTH * mottle(canvas_point(canvas, slot));
        const Vec3f least = vec3f_scale(colour, value), old = layer_at(layer, slot);
        layer_set(layer, slot, adds ? vec3f_add(old, least) : vec3f_max(old, least));
    }
}

static void apply_model_light(const Lighting *lighting, Canvas *canvas, int surface) {
    const StyledLights lights = lighting->model_lights[canvas->model];
    const Keys keys = {lighting->scene->models[canvas->model].entity, NULL};
    const bool everywhere = keys_int(keys, "autominlight", 0) > 0;
    if (!lights.count || (!everywhere && sampler_is_clear(lighting->sampler, surface)))
        return;
    for (int t = 0; t < canvas->tile_count; t++)
        for (uint64_t left = everywhere ? tile_mask(&canvas->tiles[t]) : canvas->adrift[t]; left;
             left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left);
            for (int i = 0; i < canvas->layers.list.count && !everywhere; i++)
                layer_set(canvas->layers.list.at[i], slot, vec3f(0, 0, 0));
            for (int i = 0; i < lights.count; i++) {
                const Layer layer = layers_get(&canvas->layers, lights.at[i].style);
                layer_set(layer, slot, vec3f_max(layer_at(layer, slot), lights.at[i].light));
            }
        }
}

void minlight_apply(const Lighting *lighting, Canvas *canvas, int surface) {
    const Look *look = canvas->look;
    if (canvas->model)
        apply_model_light(lighting, canvas, surface);
    if (look->shuns_minlight)
        return;
    if (look->minlight != 0)
        raise_to(lighting, canvas, 0, look->minlight_colour, look->minlight);
    const Glow *glows = lighting->sources.glows;
    if (glows && glows[surface].glows)
        raise_to(lighting, canvas, glows[surface].style, glows[surface].light, 1);
}

typedef struct {
    const Lighting *lighting;
    StyledLights *lights;
} Measuring;

static Vec3 model_centre(const Scene *scene, int model, Keys keys) {
    const char *name = keys_text(keys, "autominlight_target");
    const Entity *target = name[0] ? entities_find(&scene->entities, "targetname", name) : NULL;
    return target ? keys_vec3((Keys){target, NULL}, "origin", vec3(0, 0, 0))
                  : box_centre(scene_model_bounds(scene, model));
}

static void measure_model(void *context, int model, Worker *worker) {
    const Measuring *measuring = context;
    const Lighting *lighting = measuring->lighting;
    const Keys keys = {lighting->scene->models[model].entity, NULL};
    if (!model || keys_int(keys, "autominlight", 1) <= 0 || keys_int(keys, "lightignore", 0) > 0)
        return;
    const Look look = {.channels = DEFAULT_CHANNEL};
    const Vec3f centre = vec3_narrow(model_centre(lighting->scene, model, keys));
    Canvas canvas = canvas_of_point(&worker->scratch, centre, &look);
    canvas_find_lights(lighting, &canvas);
    direct_add(lighting, &canvas);
    for (int i = 0; i < canvas.layers.list.count; i++) {
        const Layer layer = canvas.layers.list.at[i];
        Vec3f most = vec3f(0, 0, 0);
        for (int slot = 0; slot < canvas_sample_count(&canvas); slot++)
            most = vec3f_max(most, layer_at(layer, slot));
        // ericw-tools takes a finished value, and so scales it by -range twice.
        most = vec3f_scale(most, (float)lighting->settings.world.range);
        ARRAY_PUSH(&worker->arena, &measuring->lights[model], (StyledLight){layer.style, most});
    }
}

const StyledLights *model_lights_measure(const Lighting *lighting) {
    Run *run = lighting->scene->run;
    const int count = lighting->scene->bsp.models.count;
    Measuring measuring = {lighting, NEW(run->arena, StyledLights, count)};
    parallel_for(run->worker, count, measure_model, &measuring);
    return measuring.lights;
}
