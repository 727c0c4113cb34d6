// -onlyents: new entities for a BSP that is otherwise finished.
#include "common/format/sidefile.h"
#include "csg/csg.h"

static bool has_switched_light(const Entities *entities) {
    for (int i = 0; i < entities->count; i++)
        if (text_starts(entity_class(&entities->at[i]), "light") &&
            entity_has(&entities->at[i], "targetname"))
            return true;
    return false;
}

// Models go by their order in the file, so one entity deleted and another added shifts them.
static void check_models(const CsgJob *job, const CsgScene *scene, const Bsp *bsp,
                         const char *path) {
    const double slack = 2; // compilers pad and round the bounds differently
    if (scene->models.count != bsp->models.count) {
        log_error(
            job->log, place_in(path, 0),
            "the map now has %d brush entities, but the BSP has %d; compile without -onlyents",
            scene->models.count - 1, bsp->models.count - 1);
        return;
    }
    for (int i = 1; i < scene->models.count; i++) {
        const BrushModel *model = &scene->models.at[i];
        const Box change = {vec3_sub(model->bounds.mins, vec3_widen(bsp->models.at[i].mins)),
                            vec3_sub(model->bounds.maxs, vec3_widen(bsp->models.at[i].maxs))};
        if (box_reach(change) > slack)
            log_warning(job->log, scene->entities.at[model->entity].place,
                        "the entity's brushes are not those of model *%d, which it gets; compile "
                        "without -onlyents",
                        i);
    }
}

// The textures stay as they are, and so must the list of their WADs.
static void keep_wad_key(const CsgJob *job, Entity *world, const Bsp *bsp, const char *path) {
    const Entities old = entities_read(job->arena, job->log, path, bsp->entities);
    entity_remove(world, "wad");
    if (old.count && entity_has(&old.at[0], "wad"))
        entity_set(job->arena, world, "wad", entity_value(&old.at[0], "wad"));
}

// Empty if the BSP has none.
static Bytes updated_side_file(const CsgJob *job, const CsgScene *scene, const Bsp *bsp,
                               const char *path) {
    SideFile side;
    if (!side_file_load(job->arena, path, bsp, &side))
        return (Bytes){0};
    side.entities = scene->entities;
    if (side.groups.count == scene->groups.count)
        side.groups = scene->groups;
    else
        log_notice(job->log, NOWHERE,
                   "the lighting keys of groups have changed too much to carry over; compile "
                   "without -onlyents before the next rad");
    return side_file_write(job->arena, &side, bsp);
}

Bytes entities_replace(const CsgJob *job, CsgScene *scene, Bsp *bsp, const char *path,
                       const char *side_path) {
    check_models(job, scene, bsp, path);
    if (!job->rules->embeds_textures)
        keep_wad_key(job, &scene->entities.at[0], bsp, path);
    if (job->rules->rad_gives_styles && has_switched_light(&scene->entities))
        log_notice(job->log, NOWHERE, "switched lights have lost their styles; run rad -onlyents");
    bsp->entities = entities_write(job->arena, &scene->entities);
    return updated_side_file(job, scene, bsp, side_path);
}
