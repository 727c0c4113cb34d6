// What stands in the way of light: the world's contents, opaque entities and studio models.
#include "rad/halflife/level/bodies.h"
#include "rad/studio/studio.h"

// A stated limit. With zhlt_usemodel, a small map could ask for any number.
enum { MAX_ENTITY_POLYGONS = 1 << 20 };

// A sky polygon lies on the border of its leaves, and must be found in them despite rounding.
#define SKY_MARGIN 0.25

static Caster caster_of(const Level *level, const Presence *presence) {
    Caster caster = caster_opaque();
    caster.tint = presence->tint;
    if (presence->shadow)
        caster.style = key_style(level->run->log, presence->shadow);
    if (!presence->is_opaque)
        caster.channels = CHANNEL_BOUNCE;
    // Light passes these whole, unless they have a tint of their own.
    if ((!presence->is_opaque || presence->shadow) && is_black(caster.tint))
        caster.tint = grey(1);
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
                        box_padded(winding_bounds(occluders->polygons.at[i].winding), SKY_MARGIN),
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
    const int world_polygons = occluders.polygons.count;
    for (int i = 1; i < scene->entities.count; i++) {
        add_entity(level, run->arena, &occluders, &scene->entities.at[i]);
        if (occluders.polygons.count - world_polygons > MAX_ENTITY_POLYGONS)
            log_fatal(run->log, scene->entities.at[i].place,
                      "this entity takes the map's shadows past %d faces; clear zhlt_lightflags on "
                      "some entities",
                      MAX_ENTITY_POLYGONS);
    }
    if (level->settings.studio_shadows)
        studio_add_shadows(run->arena, run->log, scene->path, &scene->entities, &occluders, world);

    level->sky_leaves = find_sky_leaves(level, run->arena, &occluders);
    level->tracer = tracer_build(run->arena, run->worker, run->log, run->simd, &occluders);
    if (scene->settings.every_ray)
        level->tracer = tracer_plain(run->arena, level->tracer);
}

uint64_t points_in_sight(const Level *level, Tile *tile, Vec3f eye) {
    tile_close(tile);
    uint64_t seen = tile_mask(tile);
    TileTransmission transmissions;
    trace_to_point(level->tracer, &(RayPacket){tile, 1, SHADOW_RAYS, &seen, &transmissions}, eye);
    return seen;
}
