// rad: lights a BSP. One pipeline serves every game, whose LightModel gives it rules and reads
// keys.
#include "rad/bspx/bspx.h"
#include "rad/preview.h"
#include "rad/studio/spots.h"

typedef struct {
    Scene *scene;
    Lights lights;
    Radiosity *radiosity; // or null
    LightmapSet *sets;    // one for each LuxelKind
} Lighting;

// All the light that is found sample by sample, in the order that maps are tuned to. It is by
// luxel, or still on the filter's grid if the game's curve comes first. Any `directions` are by
// slot.
static Layers light_samples(Arena *scratch, const Lighting *lighting, const Filter *filter,
                            Layers *directions) {
    const Scene *scene = lighting->scene;
    Samples *samples = samples_of_grid(scratch, scene, filter->grid);
    sparse_prepare(scene, samples);
    dirt_measure(scene, samples);

    Layers layers = {scratch, samples_size(samples)};
    if (scene->options.show == SHOW_LIGHT) {
        const LightList near = cull_lights(scene, &lighting->lights.by_sample, samples);
        if (directions)
            *directions = layers;
        samples->directions = directions;
        shading_add_lights(scene, near, samples, &layers);
        samples->directions = NULL;
        direct_light(scene, near, LIGHT_RAISES, samples, &layers);
        face_emitters_add(scene, &lighting->lights, samples, &layers);
        minlight_apply(scene, samples, &layers);
        direct_light(scene, near, LIGHT_SUBTRACTS, samples, &layers);
    } else if (scene->options.show == SHOW_BOUNCE) {
        face_emitters_add(scene, &lighting->lights, samples, &layers);
    } else {
        encode_debug_view(scene, samples, &layers);
    }
    layers = layers_on_grid(scene, filter->grid, &layers);
    if (scene->rules->filter.follows_curve)
        return layers;
    layers = filter_layers(filter, &layers);
    light_spots_restore(scene, &lighting->lights.by_sample, filter, &layers);
    return layers;
}

// Radiosity reflects the luxels' own light, so every face is lit before any can be finished.
static void light_for_radiosity(void *context, int index, Worker *worker) {
    const Lighting *lighting = context;
    const LitFace *face = &lighting->scene->faces.at[index];
    if (!face->has_lightmap)
        return;
    const Filter *filter = filter_new(&worker->scratch, lighting->scene, face);
    const Layers layers = light_samples(&worker->scratch, lighting, filter, NULL);
    radiosity_keep_direct(lighting->radiosity, worker, filter, &layers);
}

// `face` is one of the scene's, or a copy with other luxels.
static Lightmap light_luxels(Worker *worker, const Lighting *lighting, const LitFace *face) {
    const Scene *scene = lighting->scene;
    Arena *scratch = &worker->scratch;
    const bool has_directions = scene->options.writes_lux || scene->options.embeds_lux;
    const bool is_kept =
        lighting->radiosity && face == &scene->faces.at[face->index] && !has_directions;
    const Filter *filter = is_kept ? NULL : filter_new(scratch, scene, face);
    Layers directions = {0};
    Layers layers =
        is_kept ? radiosity_kept_direct(lighting->radiosity, scratch, face->index)
                : light_samples(scratch, lighting, filter, has_directions ? &directions : NULL);
    ambient_add(scene, material_of(scene, face->index), &layers);
    if (lighting->radiosity)
        radiosity_interpolate(lighting->radiosity, face->index, filter, &layers);
    shading_finish(scene, face, &layers);
    Lightmap lightmap = encode_lightmap(&worker->arena, scene, face, &layers,
                                        scene->rules->filter.follows_curve ? filter : NULL);
    directions_encode(&worker->arena, scene, filter, &directions, &lightmap);
    return lightmap;
}

static void light_face(void *context, int index, Worker *worker) {
    const Lighting *lighting = context;
    const Scene *scene = lighting->scene;
    const LightmapSet *sets = lighting->sets;
    if (scene->faces.at[index].has_lightmap)
        sets[LUXELS_ORDINARY].lightmaps[index] =
            light_luxels(worker, lighting, &scene->faces.at[index]);
    for (const LightmapSet *set = &sets[LUXELS_SHIFTED]; set < sets + LUXEL_KINDS; set++) {
        if (!set->layouts || !set->is_own[index])
            continue;
        const LightmapLayout *layout = &set->layouts[index];
        const LitFace finer = face_with_luxels(scene, index, &layout->texinfo, layout->extent);
        set->lightmaps[index] = light_luxels(worker, lighting, &finer);
    }
}

// None reads what another writes, and only the first uses the run's arena and log.
static void (*const geometry_stages[])(Scene *, Worker *) = {shadows_build, faces_find_open_areas,
                                                             faces_smooth};

static void run_geometry_stage(void *scene, int index, Worker *worker) {
    geometry_stages[index](scene, worker);
}

static LightTwins light_map(Scene *scene) {
    Run *run = scene->run;
    const LightModel *rules = scene->rules;
    run_pass(run, "faces");
    faces_build(scene);
    rules->read_faces(scene);
    log_stop_on_error(run->log);
    Lighting lighting = {scene, .sets = sets_plan(scene)};
    LightGrid *grid = light_grid_plan(scene);

    run_pass(run, "geometry");
    parallel_for(run->worker, COUNT_OF(geometry_stages), run_geometry_stage, scene);

    run_pass(run, "lights");
    rules->read_lights(scene, &lighting.lights);
    run_checkpoint(run);
    light_set_close(run->arena, scene, &lighting.lights.by_sample);
    light_set_close(run->arena, scene, &lighting.lights.by_patch);
    occlusion_prepare(scene, &lighting.lights);
    minlight_prepare(scene, &lighting.lights);

    if (rules->bounce == BOUNCE_RADIOSITY) {
        run_pass(run, "patches");
        lighting.radiosity = radiosity_new(scene, &lighting.lights);
        run_pass(run, "direct light");
        faces_run_each(scene, light_for_radiosity, &lighting);
        radiosity_solve(lighting.radiosity);
    } else if (scene->options.bounces > 0) {
        run_pass(run, "bounce");
        lighting.lights.bounced = face_emitters_solve(scene, &lighting.lights);
    }

    run_pass(run, "lightmaps");
    faces_run_each(scene, light_face, &lighting);
    occlusion_report(scene);
    rules->finish(scene, &lighting.lights, lighting.sets[LUXELS_ORDINARY].lightmaps);
    const LightTwins twins = store_lightmaps(scene, lighting.sets);
    if (grid) {
        run_pass(run, "light grid");
        store_lump(scene, "LIGHTGRID_OCTREE",
                   light_grid_lump(grid, &lighting.lights, lighting.radiosity));
    }
    return twins;
}

static const LightModel *light_model(const Game *game) {
    switch (game->dialect) {
    case DIALECT_QUAKE:
        return &quake_model;
    case DIALECT_HALFLIFE:
        break;
    }
    return &halflife_model;
}

static void light_and_save(Scene *scene) {
    scene->rules = light_model(scene->run->game);
    scene->rules->read_options(scene);
    shading_settle(scene);
    bspx_read_options(scene);
    scene->rules->read_entities(scene);
    const LightTwins twins = scene->options.only_entities ? (LightTwins){0} : light_map(scene);
    run_pass(scene->run, "write");
    store_files(scene, twins);
}

int main(int argc, char **argv) {
    Run *run = run_start(&rad_program, argc, argv);
    PreviewOptions preview = {0};
    run_apply(run, &preview_options, &preview);
    preview_check(run, &preview);
    const RadOptions options = options_read(run, preview.only);
    run_open(run, preview.only ? RUN_INSPECT : run->common.output ? RUN_ELSEWHERE : RUN_IN_PLACE);

    run_pass(run, "read");
    Scene *scene = scene_load(run, &options);
    if (!preview.only)
        light_and_save(scene);
    if (preview.path) {
        scene_load_pixels(scene);
        preview_write(run, &preview, preview.only ? scene->path : run_output(run, ".bsp"),
                      &scene->textures);
    }
    return run_finish(run);
}
