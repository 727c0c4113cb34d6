// Brush entities: where each is lit, and how it shadows and reflects.
#include "rad/halflife/level/bodies.h"

enum { LIGHTFLAG_OPAQUE = 2, LIGHTFLAG_NONSOLID = 8 };

static const Entity *find_switch(const Scene *scene, const Entity *entity, const char *classname) {
    const char *name = entity_value(entity, "targetname");
    for (int i = 0; *name && i < scene->entities.count; i++) {
        const Entity *other = &scene->entities.at[i];
        if (text_equal(entity_value(other, "target"), name) &&
            text_equal(source_class(other), classname))
            return other;
    }
    return NULL;
}

Presence presence_of(const Level *level, Log *log, const Entity *entity) {
    Presence presence = {.bounce = find_switch(level->scene, entity, "light_bounce")};
    presence.is_opaque = level->settings.entity_shadows &&
                         (entity_int(log, entity, "zhlt_lightflags", 0) & LIGHTFLAG_OPAQUE);
    if (!presence.is_opaque)
        return presence;
    presence.shadow = find_switch(level->scene, entity, "light_shadow");
    const char *key = "zhlt_customshadow";
    if (entity_has(entity, key))
        presence.tint =
            parse_shares(log, entity_place(entity, key), key, entity_value(entity, key));
    return presence;
}

Vec3 lit_offset(const Scene *scene, Log *log, const Entity *entity) {
    const Vec3 zero = vec3(0, 0, 0);
    const Entity *target = key_target(log, scene, entity, "light_origin");
    if (!target || !entity_has(entity, "model_center"))
        return entity_vec3(NULL, entity, "origin", zero);
    return vec3_sub(entity_vec3(log, target, "origin", zero),
                    entity_vec3(log, entity, "model_center", zero));
}

// 0 if the entity asks for none.
static int embed_resolution(Log *log, const Entity *entity) {
    if (!entity_int(log, entity, "zhlt_embedlightmap", 0))
        return 0;
    const char *key = "zhlt_embedlightmapresolution";
    const int resolution = entity_int(log, entity, key, 0);
    if (resolution >= 0 && resolution <= LUXEL_SIZE && !(resolution & (resolution - 1)))
        return max_int(resolution, 1);
    log_error(log, entity_place(entity, key), "%s is %d; give 1, 2, 4, 8 or 16", key, resolution);
    return 0;
}

static Body body_of_entity(const Level *level, const Entity *entity) {
    Log *log = level->run->log;
    const Presence presence = presence_of(level, log, entity);
    const int flags = entity_int(NULL, entity, "zhlt_lightflags", 0);
    const bool reflects = presence.bounce || (presence.is_opaque && !presence.shadow);
    return (Body){
        .opacity = reflects ? clamp_float(1 - mean_of(presence.tint), 0, 1) : 0,
        .glow_style = key_style(log, entity),
        .bounce_style = presence.bounce ? key_style(log, presence.bounce) : 0,
        .minlight = (float)(255 * key_within(log, entity, "_minlight", 0, 0, 1)),
        .is_stripped = entity_int(log, entity, "zhlt_striprad", 0) != 0,
        .blocks_samples = level->settings.block_opaque && presence.is_opaque && !presence.shadow &&
                          is_black(presence.tint) && !(flags & LIGHTFLAG_NONSOLID),
    };
}

void read_bodies(Level *level) {
    Scene *scene = level->scene;
    level->bodies = NEW(level->run->arena, Body, scene->bsp.models.count);
    for (int i = 0; i < scene->bsp.models.count; i++) {
        Model *model = &scene->models[i];
        level->bodies[i] = body_of_entity(level, model->entity);
        if (i == 0)
            continue;
        model->offset = lit_offset(scene, level->run->log, model->entity);
        if (!level->settings.no_textures)
            level->bodies[i].embed_resolution = embed_resolution(level->run->log, model->entity);
    }
    level->bodies[0].opacity = 1;
    level->bodies[0].blocks_samples = false;
}
