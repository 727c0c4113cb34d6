// -onlyents: new entities for a BSP that is otherwise finished.
#include "csg/csg.h"

// Models go by their order in the file, so one entity deleted and another added shifts them.
static void check_models(const CsgJob *job, const CsgScene *scene, const Bsp *bsp,
                         const char *path) {
    const double slack = 2; // compilers pad and round the bounds differently
    if (scene->models.count != bsp->models.count) {
        log_error(job->log, place_in(path, 0),
                  "the map now has %d brush entities, but the BSP has %d; compile without "
                  "-onlyents, or give the same -mergeentities as before",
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
static void keep_wad_key(const CsgJob *job, Entity *world) {
    const Entities *old = &job->old_entities;
    entity_remove(world, "wad");
    if (old->count && entity_has(&old->at[0], "wad"))
        entity_set(job->arena, world, "wad", entity_value(&old->at[0], "wad"));
}

static void update_side_file(const CsgJob *job, const CsgScene *scene, SideFile *side) {
    side->entities = scene->entities;
    if (side->groups.count == scene->groups.count)
        side->groups = scene->groups;
    else
        log_notice(job->log, NOWHERE,
                   "the lighting keys of groups have changed too much to carry over; compile "
                   "without -onlyents before the next rad");
}

Bytes entities_replace(const CsgJob *job, CsgScene *scene, Bsp *bsp, const char *path,
                       SideFile *side) {
    check_models(job, scene, bsp, path);
    if (!job->rules->embeds_textures)
        keep_wad_key(job, &scene->entities.at[0]);
    bsp->entities = entities_write(job->arena, &scene->entities);
    if (!side)
        return (Bytes){0};
    update_side_file(job, scene, side);
    return side_file_write(job->arena, side, bsp);
}
