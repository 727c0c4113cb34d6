// Quake's light model: the passes, in order.
#include "rad/model.h"

#include "rad/quake/light/lighting.h"
#include "rad/quake/output.h"
#include "rad/quake/styles.h"
#include "rad/surface/surfaces.h"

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
    ranges_prepare(&lighting);
    dirt_prepare(&lighting);
    lighting.model_lights = model_lights_measure(&lighting);

    if (settings->world.bounces > 0) {
        run_pass(run, "bounce");
        lighting.bouncing = bounce_emitters(&lighting);
    }

    run_pass(run, "light");
    const Lightmap *lightmaps = paint_faces(&lighting);

    run_pass(run, "store");
    const Bytes old_lump = scene->bsp.lighting;
    const Bytes colours = output_store(scene, settings, lightmaps);
    check_for_darkness(scene, settings, old_lump);
    return colours;
}

const LightModel quake_model = {light, output_save};
