// Brush entities: where each is lit, and how it shadows and reflects.
#include "rad/halflife/level/level.h"
#include "rad/studio/studio.h"

enum { LIGHTFLAG_OPAQUE = 2, LIGHTFLAG_NONSOLID = 8 };

// An entity's keys, as far as they concern the light of others.
typedef struct {
    bool is_opaque;
    Vec3f tint;
    const Entity *shadow, *bounce; // the light_shadow and light_bounce that target it, or null
} Presence;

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

static Presence presence_of(const Level *level, Log *log, const Entity *entity) {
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

static Vec3 lit_offset(const Scene *scene, Log *log, const Entity *entity) {
    const Vec3 zero = vec3(0, 0, 0);
    const Entity *target = key_target(log, scene, entity, "light_origin");
    if (!target || !entity_has(entity, "model_center"))
        return entity_vec3(NULL, entity, "origin", zero);
    return vec3_sub(entity_vec3(log, target, "origin", zero),
                    entity_vec3(log, entity, "model_center", zero));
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
        if (i > 0)
            model->offset = lit_offset(scene, level->run->log, model->entity);
    }
    level->bodies[0].opacity = 1;
    level->bodies[0].blocks_samples = false;
}

static Caster caster_of(const Level *level, const Presence *presence) {
    Caster caster = caster_opaque();
    caster.tint = presence->tint;
    if (presence->shadow)
        caster.style = key_style(level->run->log, presence->shadow);
    if (!presence->is_opaque)
        caster.channels = CHANNEL_BOUNCE;
    if (!presence->is_opaque || presence->shadow)
        caster.tint = is_black(caster.tint) ? grey(1) : caster.tint;
    return caster;
}

// By entities rather than models, since with zhlt_usemodel several cast one model's shadow.
static void add_entity(const Level *level, Arena *arena, Occluders *occluders,
                       const Entity *entity) {
    const Scene *scene = level->scene;
    const int model = entity_model(entity);
    if (model <= 0 || model >= scene->bsp.models.count)
        return;
    const bool is_lit_here = scene->models[model].entity == entity;
    Log repeats = {0}; // read_bodies has warned of the first user's keys
    Log *log = is_lit_here ? &repeats : level->run->log;
    const Presence presence = presence_of(level, log, entity);
    const Vec3 offset = lit_offset(scene, log, entity);
    log_free(&repeats);
    if (!presence.is_opaque && !presence.bounce)
        return;

    const int caster = occluders_add_caster(arena, occluders, caster_of(level, &presence));
    const BspModel *stored = &scene->bsp.models.at[model];
    for (int face = stored->first_face; face < stored->first_face + stored->face_count; face++) {
        const Miptex *texture =
            level->settings.no_textures ? NULL : scene->surfaces.at[face].texture;
        Occluder *occluder =
            occluders_add_face(arena, occluders, &scene->bsp, face, offset, texture, caster);
        if (!is_lit_here)
            occluder->face = -1;
    }
}

static void mark_leaves(const Bsp *bsp, int node, Box box, bool *marked) {
    while (node >= 0) {
        const BspNode *split = &bsp->nodes.at[node];
        const Plane plane = bsp_plane(bsp, split->plane);
        const bool front = plane_distance(plane, box_support(box, plane.normal)) >= 0;
        if (front && plane_distance(plane, box_support(box, vec3_neg(plane.normal))) <= 0)
            mark_leaves(bsp, split->children[1], box, marked);
        node = split->children[!front];
    }
    marked[-1 - node] = true;
}

static Ints find_sky_leaves(const Level *level, Arena *scratch, const Occluders *occluders) {
    const Bsp *bsp = &level->scene->bsp;
    bool *marked = NEW(scratch, bool, bsp->leaves.count);
    for (int i = 0; i < occluders->polygons.count; i++)
        if (occluders->polygons.at[i].sky)
            mark_leaves(bsp, bsp->models.at[0].heads[0],
                        box_padded(winding_bounds(occluders->polygons.at[i].winding), 0.25),
                        marked);
    Ints leaves = {0};
    for (int leaf = 1; leaf < bsp->leaves.count; leaf++)
        if (marked[leaf])
            ARRAY_PUSH(level->run->arena, &leaves, leaf);
    return leaves;
}

void build_shadows(Level *level) {
    Run *run = level->run;
    const Scene *scene = level->scene;
    Occluders occluders = {0};
    const int world = occluders_add_caster(run->arena, &occluders, caster_opaque());
    occluders_add_boundary(run->arena, run->worker, &occluders, &scene->bsp, world);
    for (int i = 1; i < scene->entities.count; i++)
        add_entity(level, run->arena, &occluders, &scene->entities.at[i]);
    if (level->settings.studio_shadows)
        studio_add_shadows(scene, &occluders, world);

    level->sky_leaves = find_sky_leaves(level, run->arena, &occluders);
    level->tracer = tracer_build(run->arena, run->worker, run->simd, &occluders);
    if (scene->settings.every_ray)
        level->tracer = tracer_plain(run->arena, level->tracer);
}

uint64_t points_in_sight(const Level *level, Tile *tile, Vec3f eye) {
    tile_close(tile);
    uint64_t seen = tile_mask(tile);
    TileShades shades;
    trace_to_point(level->tracer, &(Bundle){tile, 1, SHADOW_RAYS, &seen, &shades}, eye);
    return seen;
}
