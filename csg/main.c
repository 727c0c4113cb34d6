// csg: from x.map and its WADs to x.csg, the clipped brushes of every model and hull.
#include "common/sys/file.h"
#include "csg/assemble.h"
#include "csg/brush/expand.h"
#include "csg/brush/shape.h"
#include "csg/checks.h"
#include "csg/entity/bounds.h"
#include "csg/entity/gather.h"
#include "csg/entity/idle.h"
#include "csg/entity/lump.h"
#include "csg/entity/place.h"
#include "csg/entity/toolbrush.h"
#include "csg/entity/update.h"
#include "csg/game/rules.h"
#include "csg/texture/textures.h"

static Map read_map(Run *run, Settings *settings) {
    run_pass(run, "read");
    Map map = {.last_axis_wins = !settings->first_axis_wins};
    map_load(run->arena, run->log, &map, map_find_source(run->arena, run->name, run->stem));
    for (int i = 0; i < settings->added_maps.count; i++)
        map_load(run->arena, run->log, &map,
                 settings_find_file(run, "add", settings->added_maps.at[i]));
    const Entities keys = map_keys(run->arena, &map);
    settings_override(run, settings, &keys);
    return map;
}

static Scene build_scene(const Job *job, Map *map, const Wads *wads) {
    run_pass(job->run, "brushes");
    if (job->rules->prepare)
        job->rules->prepare(job, map);
    idle_keys_report(job, map);
    texture_names_settle(job->arena, map, wads);
    const TextureRule *textures = rules_of_textures(job, map);
    tool_brushes_apply(job, map, textures);
    const HullShapes shapes = hull_shapes_take(job, map);
    entities_place(job, map);
    Scene scene = scene_gather(job, map, textures, &shapes);
    brushes_shape(job, &scene);
    models_bound(job, &scene);
    entities_finish(job, &scene);
    scene_check_limits(job, &scene);
    return scene;
}

static void print_counts(const Job *job, const Scene *scene, const CsgFile *file) {
    log_info(job->log, "%s: %s, %s, %s, %d kB of textures", job->game->title,
             text_counted(job->arena, scene->brushes.count, "brush", "brushes"),
             text_counted(job->arena, scene->entities.count, "entity", "entities"),
             text_counted(job->arena, scene->models.count, "model", "models"),
             (int)((file->texture_lump.size + 1023) / 1024));
}

static void compile(Run *run, const Settings *settings, Map *map) {
    Wads wads = wads_open(run, settings, map);
    const Job job = job_start(run, settings, wads_game(run, &wads), map);
    Scene scene = build_scene(&job, map, &wads);

    run_pass(run, "expand");
    brushes_expand(&job, &scene);
    run_pass(run, "clip");
    const Remains *remains = brushes_clip(&job, &scene);
    run_pass(run, "texture");
    const CsgFile file = csg_assemble(&job, map, &scene, &wads, remains);

    run_checkpoint(run);
    print_counts(&job, &scene, &file);
    run_pass(run, "write");
    csg_file_save(run->log, run_output(run, ".csg"), &file);
}

static void update_entities(Run *run, const Settings *settings, Map *map) {
    Bsp bsp = update_load(run);
    const Job job = job_start(run, settings, game_of_format(bsp.format), map);
    Scene scene = build_scene(&job, map, &(Wads){0});
    run_pass(run, "write");
    update_save(&job, &scene, &bsp);
}

int main(int argc, char **argv) {
    Run *run = run_start(&csg_program, argc, argv);
    Settings settings = settings_of_command(run);
    run->common.keep_log |= settings.only_entities;
    run_open(run, RUN_IN_PLACE);
    file_remove(run_output(run, ".csg"));

    Map map = read_map(run, &settings);
    if (settings.only_entities)
        update_entities(run, &settings, &map);
    else
        compile(run, &settings, &map);
    return run_finish(run);
}
