// Half-Life's light model: direct light by the luxel, and all else by the patch.
#include "rad/model.h"

#include "rad/halflife/output/output.h"

static void prepare_level(Level *level) {
    level->tone = tone_new(level->run->arena, &level->settings);
    remove_embedded_lightmaps(level->scene);
    read_materials(level);
    read_rad_files(level);
    read_bodies(level);
    prepare_surfaces(level);
    read_emitters(level);
    log_stop_on_error(level->run->log);
}

static Sources find_sources(const Level *level) {
    Sources sources = {0};
    add_light_entities(level, &sources);
    add_texlights(level, &sources);
    log_stop_on_error(level->run->log);
    light_set_close(level, &sources.by_luxel);
    light_set_close(level, &sources.by_patch);
    return sources;
}

static void report_counts(Run *run, const Sources *sources, const Patches *patches) {
    const int lights = sources->entity_count, pieces = sources->panel_count;
    log_info(run->log, "%d light%s, %d piece%s of texlight, %d patches", lights,
             lights == 1 ? "" : "s", pieces, pieces == 1 ? "" : "s", patches->count);
    run_tally(run, "lights", lights, 0);
    run_tally(run, "texlight_pieces", pieces, 0);
    run_tally(run, "patches", patches->count, 0);
}

static void strip_lightmaps(const Level *level, Lightmap *lightmaps) {
    for (int i = 0; i < level->scene->surfaces.count; i++)
        if (body_of(level, i)->is_stripped)
            lightmaps[i] = (Lightmap){0};
}

static Bytes light(Scene *scene) {
    Run *run = scene->run;
    Level level = {scene, run, halflife_settings(scene)};
    run_pass(run, "surfaces");
    prepare_level(&level);
    run_pass(run, "occluders");
    build_shadows(&level);

    run_pass(run, "patches");
    const Sources sources = find_sources(&level);
    const Patches patches = patches_cut(&level);
    const BlendList *blend_lists = find_blend_lists(&level, &patches);
    report_counts(run, &sources, &patches);

    run_pass(run, "direct light");
    const DirectLight direct = light_directly(&level, &sources.by_luxel, &patches);
    const Glow *indirect = light_indirectly(&level, &sources, &patches, blend_lists, &direct);

    run_pass(run, "lightmaps");
    Lightmap *lightmaps = develop_lightmaps(&level, &patches, blend_lists, &direct, indirect);
    copy_model_lights(&level, lightmaps);
    check_relight(&level, &sources, lightmaps);
    strip_lightmaps(&level, lightmaps);
    embed_lightmaps(&level, lightmaps);
    return lightmaps_store(scene, lightmaps, true);
}

const LightModel halflife_model = {light, NULL};
