#include "csg/entity/update.h"

#include "common/format/sidefile.h"
#include "common/sys/file.h"
#include "csg/game/rules.h"

Bsp update_load(Run *run) {
    const char *path = run_output(run, ".bsp");
    if (!file_exists(path))
        log_fatal(
            run->log, place_in(path, 0),
            "there is no BSP whose entities could be replaced; compile once without -onlyents");
    return bsp_load(run->arena, run->log, path);
}

static bool has_switched_light(const Entities *entities) {
    for (int i = 0; i < entities->count; i++)
        if (text_starts(entity_class(&entities->at[i]), "light") &&
            entity_has(&entities->at[i], "targetname"))
            return true;
    return false;
}

void update_save(const Job *job, Scene *scene, Bsp *bsp) {
    Arena *arena = job->arena;
    const char *path = run_output(job->run, ".bsp");
    if (scene->models.count != bsp->models.count)
        log_error(
            job->log, place_in(path, 0),
            "the map now has %d brush entities, but the BSP has %d; compile without -onlyents",
            scene->models.count - 1, bsp->models.count - 1);
    const Entities old = entities_read(arena, job->log, path, bsp->entities);
    if (!job->rules->embeds_textures) {
        entity_remove(&scene->entities.at[0], "wad");
        if (old.count && entity_has(&old.at[0], "wad"))
            entity_set(arena, &scene->entities.at[0], "wad", entity_value(&old.at[0], "wad"));
    }
    if (job->rules->rad_gives_styles && has_switched_light(&scene->entities))
        log_notice(job->log, NOWHERE, "switched lights have lost their styles; run rad -onlyents");
    run_checkpoint(job->run);

    bsp->entities = entities_write(arena, &scene->entities);
    bsp_save(job->log, path, bsp);

    const char *side_path = run_output(job->run, SIDE_FILE_EXTENSION);
    SideFile side;
    if (side_file_load(arena, side_path, bsp, &side)) {
        side.entities = scene->entities;
        if (side.groups.count == scene->groups.count)
            side.groups = scene->groups;
        else
            log_notice(job->log, NOWHERE,
                       "the lighting keys of groups have changed too much to carry over; compile "
                       "without -onlyents before the next rad");
        log_write_file(job->log, side_path, side_file_write(arena, &side, bsp));
    }
    log_info(job->log, "%d entities written to %s", scene->entities.count, path);
}
