// Quake's light model: the passes, in order.
#include "rad/model.h"

#include "rad/quake/light/lighting.h"
#include "rad/quake/output.h"
#include "rad/quake/styles.h"
#include "rad/surface/surfaces.h"

// Dirt and bounced light have few sharp edges, and take at most this many samples each way to a
// luxel. Under -extra4, 1 left marks along walls; with 2, a test room is within a third of a level
// of 4.
enum { DIFFUSE_DENSITY = 2 };

typedef struct {
    const Lighting *lighting;
    Lightmap *lightmaps;
} Painting;

// Where a face's dirt and bounce are measured: on `fine` itself, or on a coarser easel.
static Easel *diffuse_easel(const Lighting *lighting, Easel *fine, int surface) {
    const QuakeSettings *settings = &lighting->settings;
    if (settings->density <= DIFFUSE_DENSITY || lighting->scene->settings.every_ray ||
        (!lighting->dirt_fan && !lighting->bouncing.list.count))
        return fine;
    const int margin =
        (settings->soft * DIFFUSE_DENSITY + settings->density - 1) / settings->density;
    Easel *coarse = NEW_RAW(fine->canvas.arena, Easel, 1);
    *coarse = easel_of_surface(lighting, fine->canvas.arena, surface, DIFFUSE_DENSITY, margin);
    return coarse;
}

static void add_dirt(const Lighting *lighting, Easel *diffuse, Easel *easel) {
    dirt_measure(lighting, &diffuse->canvas);
    if (diffuse == easel || !diffuse->canvas.occlusion)
        return;
    Canvas *canvas = &easel->canvas;
    canvas->occlusion = NEW(canvas->arena, float, canvas_size(canvas));
    canvas->cleanness = NEW(canvas->arena, float, canvas_size(canvas));
    canvas_add_resampled(&diffuse->canvas, diffuse->canvas.occlusion, canvas, canvas->occlusion);
    canvas_add_resampled(&diffuse->canvas, diffuse->canvas.cleanness, canvas, canvas->cleanness);
}

static void add_bounce(const Lighting *lighting, Easel *diffuse, Easel *easel) {
    emitters_shine(lighting, diffuse, &lighting->bouncing);
    for (int i = 0; i < diffuse->canvas.layers.list.count && diffuse != easel; i++) {
        const Layer from = diffuse->canvas.layers.list.at[i];
        const Layer to = layers_get(&easel->canvas.layers, from.style);
        for (int channel = 0; channel < 3; channel++)
            canvas_add_resampled(&diffuse->canvas, from.rgb[channel], &easel->canvas,
                                 to.rgb[channel]);
    }
}

static void paint_view(Canvas *canvas, Show show) {
    const Layer layer = layers_get(&canvas->layers, 0);
    for (int i = 0; i < canvas_sample_count(canvas); i++) {
        const int slot = canvas->slots[i];
        const float clean = canvas->cleanness ? canvas->cleanness[slot] : 1;
        const Vec3f colour =
            show == SHOW_DIRT ? grey(clean) : vec3f_abs(canvas_normal(canvas, slot));
        layer_set(layer, slot, vec3f_scale(colour, 255));
    }
}

static void paint_face(void *context, int surface, Worker *worker) {
    const Painting *painting = context;
    const Lighting *lighting = painting->lighting;
    const QuakeSettings *settings = &lighting->settings;
    if (!lighting->scene->surfaces.at[surface].has_lightmap)
        return;
    Easel easel =
        easel_of_surface(lighting, &worker->scratch, surface, settings->density, settings->soft);
    Easel *diffuse = diffuse_easel(lighting, &easel, surface);
    add_dirt(lighting, diffuse, &easel);
    if (settings->show == SHOW_LIGHT) {
        direct_add(lighting, &easel);
        direct_add_local_minlight(lighting, &easel);
        add_bounce(lighting, diffuse, &easel);
        minlight_apply(lighting, &easel.canvas, surface);
        direct_subtract(lighting, &easel);
    } else if (settings->show == SHOW_BOUNCE) {
        add_bounce(lighting, diffuse, &easel);
    } else {
        paint_view(&easel.canvas, (Show)settings->show);
    }
    painting->lightmaps[surface] = canvas_develop(lighting, &easel.canvas, surface, &worker->arena);
}

static uint64_t total_light(Bytes lump) {
    uint64_t sum = 0;
    for (size_t i = 0; i < lump.size; i++)
        sum += lump.data[i];
    return sum;
}

// Tools that shrink a BSP drop the plain lights, which the game has no use for, and keep the rest.
static bool has_plain_lights(const Scene *scene) {
    for (int i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (entity_is(entity, "light") && !entity_has(entity, "targetname"))
            return true;
    }
    return false;
}

static void check_for_darkness(const Lighting *lighting, Bytes old_lump) {
    const Scene *scene = lighting->scene;
    const QuakeSettings *settings = &lighting->settings;
    if (settings->show != SHOW_LIGHT || settings->no_lights || has_plain_lights(scene))
        return;
    const uint64_t now = total_light(scene->bsp.lighting);
    if (!scene->has_side_file && (now == 0 || now < total_light(old_lump) / 4))
        scene_lacks(scene, "the BSP has no plain light entities, as if they had been stripped, and "
                           "would come out dark; light it from its source");
    else if (now == 0)
        log_warning(scene->run->log, place_in(scene->path, 0),
                    "nothing lights the map, so it is black; add a light, a sun or a minlight");
}

static Bytes light(Scene *scene) {
    Run *run = scene->run;
    Lighting lighting = {.scene = scene, .settings = quake_settings(scene), .simd = run->simd};
    const QuakeSettings *settings = &lighting.settings;
    styles_assign(scene, &settings->world);
    if (settings->only_entities)
        return (Bytes){0};
    if (!scene->has_side_file)
        log_notice(run->log, place_in(scene->path, 0),
                   "there is no " SIDE_FILE_EXTENSION
                   " file for this BSP, so func_group and func_detail keys such as _phong and "
                   "_shadow are lost; to keep them, compile from the .map");

    run_pass(run, "surfaces");
    surfaces_build(scene);
    Look *looks = looks_read(scene, &settings->world);
    lighting.looks = looks;
    lighting.sampler = looks_sampler(scene, &settings->world, looks);

    run_pass(run, "shadows");
    lighting.tracer = shadows_build(scene, looks);

    run_pass(run, "sources");
    lighting.sources = sources_read(scene, settings, looks);
    lighting.uses_pvs = settings->culling == CULL_AUTO || settings->culling == CULL_BY_PVS;
    run_checkpoint(run);
    log_info(run->log, "faces %d, lights %d, suns %d", scene->surfaces.count,
             lighting.sources.lamps.count, lighting.sources.suns.count);
    run_tally(run, "lights", lighting.sources.lamps.count, MAX_LAMPS);
    direct_prepare(&lighting);
    dirt_prepare(&lighting);
    lighting.model_lights = model_lights_measure(&lighting);

    if (settings->world.bounces > 0) {
        run_pass(run, "bounce");
        lighting.bouncing = bounce_emitters(&lighting);
    }

    run_pass(run, "light");
    Painting painting = {&lighting, NEW(run->arena, Lightmap, scene->surfaces.count)};
    run_each(run, scene->surfaces.count, paint_face, &painting);

    run_pass(run, "store");
    const Bytes old_lump = scene->bsp.lighting;
    const Bytes colours = output_store(scene, settings, painting.lightmaps);
    check_for_darkness(&lighting, old_lump);
    return colours;
}

const LightModel quake_model = {light, output_save};
