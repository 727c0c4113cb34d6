// csg: from x.map and its WADs to x.csg, the clipped brushes of every model and hull.
#include "common/game/limits.h"
#include "common/sys/file.h"
#include "csg/csg.h"

#include <string.h>

static Map read_map(Run *run, const CsgJob *job, CsgOptions *options) {
    run_pass(run, "read");
    Map map = {.last_axis_wins = !options->first_axis_wins, .worker = job->worker};
    map_load(job->arena, job->log, &map,
             map_find_source(job->arena, job->log, run->name, job->stem));
    for (int i = 0; i < options->added_maps.count; i++)
        map_load(job->arena, job->log, &map, list_file_find(job, "add", options->added_maps.at[i]));
    const Entities keys = map_keys(job->arena, &map);
    csg_options_override(run, options, &keys);
    return map;
}

static const CsgRules *rules_of_game(const Game *game) {
    switch (game->dialect) {
    case DIALECT_QUAKE:
        return &quake_csg_rules;
    case DIALECT_HALFLIFE:
        break;
    }
    return &halflife_csg_rules;
}

static void set_target(Run *run, CsgJob *job, Target target, const Map *map) {
    const Game *game = target.game;
    run_set_target(run, target);
    job->game = game;
    job->engine = target_engine(run_target(run));
    job->assumes_port = !run->engine && game->common_port;
    job->rules = rules_of_game(game);
    job->flaw = job->rules->forgives_flaws ? SEVERITY_WARNING : SEVERITY_ERROR;
    memcpy(job->hulls, game->hulls, sizeof job->hulls);
    if (job->options->hull_file)
        hull_file_read(job, job->hulls);
    if (job->options->null_file)
        job->invisible = null_file_read(job, map);
}

// These counts are known now, so the mapper need not wait for the slow stages to hear of them.
static void check_limits(Run *run, const CsgScene *scene) {
    const Entities *entities = &scene->entities;
    const Strings styles = scene->switch_names;
    const Bsp none = {0};
    if (scene->style_count)
        limits_check_one(run, LIMIT_STYLES, scene->style_count,
                         text_print(run->arena, "%d names of switched lights, the last \"%s\"",
                                    styles.count, styles.at[styles.count - 1]));
    limits_check_one(run, LIMIT_MODELS, scene->models.count,
                     limit_culprits(run->arena, run->game, &none, entities, LIMIT_MODELS));
    limits_check_one(run, LIMIT_ENTITIES,
                     limit_use(run->arena, run->game, &none, entities, LIMIT_ENTITIES, 0),
                     limit_culprits(run->arena, run->game, &none, entities, LIMIT_ENTITIES));
}

// From the map as it was saved to models of brushes with welded planes.
static CsgScene build_scene(Run *run, const CsgJob *job, Map *map, const WadSources *wads) {
    run_pass(run, "brushes");
    if (job->rules->prepare_map)
        job->rules->prepare_map(job, map);
    idle_keys_report(job, map);
    targets_check(job, map);
    texture_names_settle(job, map, wads);
    const TextureRule *textures = texture_rules_find(job, map);
    tool_brushes_apply(job, map, textures);
    const HullShapes shapes = hull_shapes_take(job, map);
    entities_place(job, map);
    if (job->options->merges_entities)
        scenery_merge(job, map);

    CsgScene scene = models_gather(job, map, textures, &shapes);
    brushes_weld(job, &scene);
    models_bound(job, &scene);
    return scene;
}

static void finish_entities(Run *run, const CsgJob *job, CsgScene *scene) {
    entities_finish(job, scene);
    check_limits(run, scene);
    coordinates_check(job, scene);
}

static uint64_t source_checksum(const Run *run, const CsgOptions *options) {
    return options->started_by == STARTED_BY_USER ? run_source_checksum(run) : 0;
}

// Until they are stored, hull 0 and the collision hulls need nothing of each other. So each is a
// task, and what is serial in one runs beside the other's loops.
typedef struct {
    Run *run;
    const CsgJob *job;
    const Map *map;
    WadSources *wads;
    const BoxTree *trees;
    CsgScene drawn, expanded; // they share their brushes, but not their planes
    CsgPackedBrush *packed[MAX_HULLS];
    CsgFile file;
} HullBuild;

// With the entities and the textures. It has the job's arena, and all the messages.
static void build_drawn_hull(const CsgJob *job, HullBuild *build) {
    CsgScene *scene = &build->drawn;
    finish_entities(build->run, job, scene);
    ClippedBrush *drawn = clip_drawn_hull(job, scene, build->trees);
    if (job->options->nulls_hidden)
        scenery_null_hidden(job, scene, drawn);
    TextureSet textures = {job, build->wads, images_palette(job, build->wads)};
    build->file = csg_assemble(build->map, scene, drawn, &textures, build->packed);
    if (job->options->charts_textures)
        texture_chart_print(job, scene, drawn, &build->file);
    build->file.source_checksum = source_checksum(build->run, job->options);
}

static void build_task(void *context, int index, Worker *worker) {
    HullBuild *build = context;
    CsgJob job = *build->job;
    job.worker = worker;
    if (index == 0) {
        job.arena = &worker->arena;
        brushes_expand(&job, &build->expanded);
        clip_collision_hulls(&job, &build->expanded, build->trees, build->packed);
    } else {
        build_drawn_hull(&job, build);
    }
}

static CsgFile build_hulls(Run *run, const CsgJob *job, const Map *map, WadSources *wads,
                           CsgScene *scene) {
    run_pass(run, "hulls");
    brushes_drop_buried(job, scene);
    HullBuild build = {run, job, map, wads, brushes_index(job, scene), *scene, *scene};
    for (int hull = 0; hull < MAX_HULLS; hull++)
        build.packed[hull] = NEW_RAW(job->arena, CsgPackedBrush, scene->brushes.count);
    parallel_for(job->worker, 2, build_task, &build);
    build.file.planes = build.expanded.planes.planes;
    *scene = build.drawn;
    return build.file;
}

static void save_for_bsp(Run *run, const CsgOptions *options, CsgFile *file) {
    file->target = run_target(run);
    if (options->started_by != STARTED_BY_USER)
        file->problems = run->log->problems;
    csg_file_save(run->log, run_output(run, ".csg"), file);
}

static void compile(Run *run, CsgJob *job, Map *map) {
    WadSources wads = wads_open(job, map, run->game);
    set_target(run, job, (Target){run->game ? run->game : wads_game(job, map, &wads)}, map);
    CsgScene scene = build_scene(run, job, map, &wads);
    CsgFile file = build_hulls(run, job, map, &wads, &scene);

    run_tally(run, "textures", file.textures.count, 0);
    run_tally(run, "brushes", scene.brushes.count, 0);
    run_checkpoint(run);
    log_info(job->log, "%s: %s, %s, %s, %d kB of textures", job->game->title,
             text_counted(job->arena, scene.brushes.count, "brush", "brushes"),
             text_counted(job->arena, scene.entities.count, "entity", "entities"),
             text_counted(job->arena, scene.models.count, "model", "models"),
             (int)((texture_lump_size(&file.textures) + 1023) / 1024));
    run_pass(run, "write");
    save_for_bsp(run, job->options, &file);
}

// -onlyents. It changes the BSP itself, and tells bsp so.
static void update_entities(Run *run, CsgJob *job, Map *map) {
    const char *path = run_output(run, ".bsp"), *side_path = run_output(run, SIDE_FILE_EXTENSION);
    if (!file_exists(path))
        log_fatal(
            job->log, place_in(path, 0),
            "there is no BSP whose entities could be replaced; compile once without -onlyents");
    Bsp bsp = bsp_load(job->arena, job->log, path);
    SideFile side;
    const bool has_side = side_file_load(job->arena, side_path, &bsp, &side);
    set_target(run, job, has_side ? side.target : (Target){game_of_format(bsp.format)}, map);
    job->old_bsp = COPY(job->arena, Bsp, &bsp, 1);
    job->old_entities = entities_read(job->arena, job->log, path, bsp.entities);
    CsgScene scene = build_scene(run, job, map, &(WadSources){0});
    finish_entities(run, job, &scene);

    run_pass(run, "write");
    const Bytes side_file = entities_replace(job, &scene, &bsp, path, has_side ? &side : NULL);
    run_checkpoint(run);
    save_for_bsp(run, job->options,
                 &(CsgFile){source_checksum(run, job->options), .only_entities = true});
    bsp_save(job->log, path, &bsp, &(Companion){side_path, side_file}, side_file.size > 0);
    log_info(job->log, "%d entities written to %s", scene.entities.count, path);
}

int main(int argc, char **argv) {
    Run *run = run_start(&csg_program, argc, argv);
    CsgOptions options = csg_options_read(run);
    run->common.keep_log |= options.only_entities;
    run->blamed = options.started_by == STARTED_BY_USER ? STAGE_CSG : STAGE_BSP;
    run_open(run, RUN_IN_PLACE);
    file_remove(run_output(run, ".csg"));

    CsgJob job = {run->arena, run->log, run->worker, &options, run->stem};
    job.search = images_search(&job);
    Map map = read_map(run, &job, &options);
    if (options.only_entities)
        update_entities(run, &job, &map);
    else
        compile(run, &job, &map);
    return run_finish(run);
}
