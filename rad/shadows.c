// What stands in the way of light: the world, by its contents or its faces; brush entities; and
// studio models.
#include "common/base/bitset.h"
#include "common/format/wad.h"
#include "common/sys/file.h"
#include "common/sys/platform.h"
#include "rad/studio/spots.h"
#include "rad/studio/studio.h"

// A stated limit. With zhlt_usemodel, a small map could ask for any number.
enum { MAX_ENTITY_POLYGONS = 1 << 20 };

// A sky polygon lies on the border of its leaves, and must be found in them despite rounding.
#define SKY_MARGIN 0.25

typedef struct {
    const Scene *scene;
    Worker *worker;
    Arena scratch; // for the polygons, which the tracer does not keep
    Occluders occluders;
    uint8_t (*palette)[3]; // for the textures that have none of their own
} ShadowBuild;

static Occluder *add_face(ShadowBuild *build, int face, Vec3 offset, int caster) {
    const Scene *scene = build->scene;
    const Miptex *texture = scene->faces.at[face].texture;
    Occluder *occluder =
        occluders_add_face(&build->scratch, &build->occluders, &scene->bsp, face, offset,
                           scene->options.no_textures ? NULL : texture, caster);
    occluder->sky =
        scene->rules->shadows == SHADOWS_FROM_FACES && game_texture_is_sky(texture->name);
    // A sun may shine through one texture of sky alone.
    occluder->kin = occluder->sky ? scene->faces.at[face].texture_index : 0;
    if (occluder->alpha_mask) { // it outlives the list
        AlphaMask *mask = COPY(scene->run->arena, AlphaMask, occluder->alpha_mask, 1);
        mask->palette = texture->palette ? texture->palette : build->palette[0];
        occluder->alpha_mask = mask;
    }
    return occluder;
}

static void add_world(ShadowBuild *build) {
    const Scene *scene = build->scene;
    if (scene->rules->shadows == SHADOWS_FROM_CONTENTS) {
        occluders_add_boundary(&build->scratch, build->worker, &build->occluders, &scene->bsp,
                               OPAQUE_CASTER);
        return;
    }
    ARRAY_RESERVE(&build->scratch, &build->occluders.polygons, scene->faces.count);
    for (int face = 0; face < scene->faces.count; face++)
        if (!scene->faces.at[face].model && material_of(scene, face)->caster != NO_CASTER)
            add_face(build, face, vec3(0, 0, 0), material_of(scene, face)->caster);
}

static void add_entity(ShadowBuild *build, const ModelShadow *shadow) {
    const Scene *scene = build->scene;
    const BspModel *stored = &scene->bsp.models.at[shadow->model];
    // An entity that is all skip is how mappers place a shadow with nothing to see.
    if (!stored->face_count && scene->rules->shadows == SHADOWS_FROM_FACES)
        occluders_add_model_boundary(&build->scratch, build->worker, &build->occluders, &scene->bsp,
                                     shadow->model, shadow->offset, shadow->caster);
    for (int face = stored->first_face; face < stored->first_face + stored->face_count; face++) {
        if (material_of(scene, face)->caster == NO_CASTER)
            continue;
        Occluder *occluder = add_face(build, face, shadow->offset, shadow->caster);
        if (scene->models[shadow->model].entity != shadow->entity)
            occluder->face = -1; // the face is lit somewhere else
    }
}

static void add_entities(ShadowBuild *build) {
    const Scene *scene = build->scene;
    const int before = build->occluders.polygons.count;
    for (int i = 0; i < scene->shadows.count; i++) {
        add_entity(build, &scene->shadows.at[i]);
        if (build->occluders.polygons.count - before > MAX_ENTITY_POLYGONS)
            log_fatal(scene->run->log, scene->shadows.at[i].entity->place,
                      "this entity takes the map's shadows past %d faces; clear zhlt_lightflags or "
                      "_shadow on some entities",
                      MAX_ENTITY_POLYGONS);
    }
}

// Each folder that may be the map's mod: the one above the map's, those of the flags, and those
// that its WADs are in.
static Strings mod_folders(const Scene *scene) {
    Arena *arena = scene->run->arena;
    const RadOptions *options = &scene->options;
    const char *map_folder = path_folder(arena, scene->path);
    Strings mods = {0}, wads = text_split(arena, entity_value(scene_world(scene), "wad"), ";");
    ARRAY_PUSH(arena, &mods, path_join(arena, map_folder, ".."));
    const Strings given[] = {options->mod_folders, options->wad_folders, scene->side.folders,
                             options->base_folders};
    for (int i = 0; i < COUNT_OF(given); i++)
        strings_append(arena, &mods, given[i]);
    strings_append(arena, &wads, scene->side.wads);
    for (int i = 0; i < wads.count; i++) {
        const char *path = wad_locate(arena, wads.at[i], map_folder, options->wad_folders);
        if (path)
            ARRAY_PUSH(arena, &mods, path_folder(arena, path));
    }
    return mods;
}

static void add_studio_models(Scene *scene, ShadowBuild *build) {
    Run *run = scene->run;
    const RadOptions *options = &scene->options;
    for (int i = 0; i < options->mod_folders.count; i++)
        if (platform_path_kind(options->mod_folders.at[i]) != PATH_FOLDER)
            log_warning(run->log, NOWHERE, "-moddir names %s, which is no folder; correct the path",
                        options->mod_folders.at[i]);
    const StudioShadows shadows =
        studio_shadows(run->arena, run->log, &scene->entities,
                       studio_folders(run->arena, mod_folders(scene)), options->all_studio_shadows);
    ARRAY_EACH(const StudioShadow, shadow, &shadows) {
        int caster = OPAQUE_CASTER;
        if (options->spares_light_spots && shadow->triangles.count) {
            Caster sparing = caster_opaque();
            sparing.channels = light_spot_add(scene, shadow->entity);
            caster = occluders_add_caster(run->arena, &build->occluders, sparing);
        }
        for (int i = 0; i < shadow->triangles.count; i++) {
            shadow->triangles.at[i].caster = caster;
            ARRAY_PUSH(&build->scratch, &build->occluders.polygons, shadow->triangles.at[i]);
        }
    }
}

static void mark_leaves(const Bsp *bsp, int node, Box box, uint64_t *marked) {
    while (node >= 0) {
        const BspNode *split = &bsp->nodes.at[node];
        const Plane plane = bsp_plane(bsp, split->plane);
        const bool front = plane_distance(plane, box_support(box, plane.normal)) >= 0;
        if (front && plane_distance(plane, box_support(box, vec3_neg(plane.normal))) <= 0)
            mark_leaves(bsp, split->children[1], box, marked);
        node = split->children[!front];
    }
    const int leaf = -1 - node;
    if (leaf > 0)
        bitset_add(marked, leaf - 1);
}

static const uint64_t *find_sky_leaves(const Scene *scene, const Occluders *occluders) {
    const Bsp *bsp = &scene->bsp;
    uint64_t *marked = NEW(scene->run->arena, uint64_t, bitset_words(bsp->leaves.count));
    for (int i = 0; i < occluders->polygons.count; i++)
        if (occluders->polygons.at[i].sky)
            mark_leaves(bsp, bsp->models.at[0].heads[0],
                        box_padded(winding_bounds(occluders->polygons.at[i].winding), SKY_MARGIN),
                        marked);
    return marked;
}

void shadows_build(Scene *scene, Worker *worker) {
    Run *run = scene->run;
    ShadowBuild build = {scene, worker, .occluders = scene->occluders,
                         .palette = arena_alloc_raw(run->arena, 256, 3)};
    miptex_colours(&(Miptex){0}, build.palette);
    add_world(&build);
    add_entities(&build);
    if (scene->options.studio_shadows)
        add_studio_models(scene, &build);

    scene->sky_leaves = find_sky_leaves(scene, &build.occluders);
    // Radiosity asks which face each ray meets.
    if (scene->rules->bounce != BOUNCE_RADIOSITY && !scene->options.every_ray)
        occluders_merge(&build.scratch, worker, &build.occluders);
    scene->tracer = tracer_build(run->arena, worker, run->log, run->simd, &build.occluders);
    if (scene->options.every_ray)
        scene->tracer = tracer_plain(run->arena, scene->tracer);
    arena_free(&build.scratch);
    for (int i = 0; i < scene->faces.count; i++) {
        scene->has_fading |= material_fades(material_of(scene, i));
        scene->has_translucency |= !is_black(material_of(scene, i)->translucency);
    }
}

uint64_t points_in_sight(const Scene *scene, Tile *tile, Vec3f eye) {
    tile_close(tile);
    uint64_t seen = tile_mask(tile);
    TileTransmission transmissions;
    trace_to_points(scene->tracer, &(RayPacket){tile, 1, SHADOW_RAYS, &seen, &transmissions, eye},
                    1);
    return seen;
}
