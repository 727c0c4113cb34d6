// Which faces cast shadows. In Quake they follow faces, not contents, so light passes through
// skip brushes and the world's liquids.
#include "rad/quake/keys.h"
#include "rad/quake/looks.h"
#include "rad/quake/styles.h"

// The casters of one model or group.
typedef struct {
    int caster;
    int own_caster; // a switchable shadow always falls on its own model
    bool is_solid;
} Casting;

static int switched_style(const Scene *scene, Keys keys) {
    if (keys_int(keys, "switchableshadow", 0) > 0)
        return clamp_int(keys_int(keys, "switchshadstyle", 0), 0, NO_STYLE - 1);
    // A light may stand in for the game code that switches it.
    const char *name = entity_value(keys.entity, "targetname");
    const Entity *light =
        name[0] ? entities_find(&scene->entities, "_switchableshadow_target", name) : NULL;
    return light && entity_is_light(light)
               ? clamp_int(entity_int(NULL, light, "style", 0), 0, NO_STYLE - 1)
               : 0;
}

// A caster without channels is no caster.
static Caster entity_caster(const Scene *scene, Keys keys, int model) {
    Caster caster = caster_opaque();
    caster.channels = (uint32_t)keys_int(keys, "object_channel_mask", DEFAULT_CHANNEL);
    const bool by_default = model == 0 ? !entity_is(keys.entity, "func_detail_illusionary")
                                       : caster.channels != DEFAULT_CHANNEL;
    const int shadow = keys_int(keys, "shadow", 0);
    caster.style = model ? switched_style(scene, keys) : 0;
    if (shadow < 0)
        caster.channels = 0;
    else if (!caster.style && !switch_or(shadow, by_default)) {
        if (model && keys_int(keys, "shadowself", keys_int(keys, "selfshadow", 0)) > 0)
            caster.receiver = model;
        else if (model && keys_int(keys, "shadowworldonly", 0) > 0)
            caster.receiver = 0;
        else
            caster.channels = 0;
    }
    const double alpha =
        keys_number(keys, "light_alpha", model ? keys_number(keys, "alpha", 1) : 1);
    if (alpha < 1) {
        caster.tint = grey(1);
        caster.texture_tint = (float)max_double(alpha, 0);
    }
    return caster;
}

static bool caster_is_solid(const Caster *caster) {
    return caster->channels == DEFAULT_CHANNEL && caster->receiver == ANY_MODEL && !caster->style &&
           caster->tint.x == 0;
}

Ints shadows_solid_models(const Scene *scene) {
    Ints models = {0};
    for (int i = 1; i < scene->bsp.models.count; i++) {
        const Caster caster = entity_caster(scene, (Keys){scene->models[i].entity, NULL}, i);
        if (caster_is_solid(&caster))
            ARRAY_PUSH(scene->run->arena, &models, i);
    }
    return models;
}

static Casting add_casters(const Scene *scene, Occluders *occluders, const Entity *entity,
                           int model) {
    Arena *arena = scene->run->arena;
    Caster caster = entity_caster(scene, (Keys){entity, scene->run->log}, model);
    Casting casting = {NO_CASTER, NO_CASTER, caster_is_solid(&caster)};
    if (caster.channels)
        casting.caster = occluders_add_caster(arena, occluders, caster);
    if (caster.channels && caster.style) {
        caster.style = 0;
        caster.receiver = model;
        casting.own_caster = occluders_add_caster(arena, occluders, caster);
    }
    return casting;
}

// Stencils outlive the list, and so are moved to the run's arena.
static void add_face(const Scene *scene, Arena *scratch, Occluders *occluders, int face, int caster,
                     const uint8_t *palette) {
    const Surface *surface = &scene->surfaces.at[face];
    Occluder *occluder =
        occluders_add_face(scratch, occluders, &scene->bsp, face,
                           scene->models[surface->model].offset, surface->texture, caster);
    occluder->sky = game_texture_is_sky(surface->texture->name);
    if (occluder->alpha_mask) {
        AlphaMask *stencil = COPY(scene->run->arena, AlphaMask, occluder->alpha_mask, 1);
        stencil->palette = palette;
        occluder->alpha_mask = stencil;
    }
}

const Tracer *shadows_build(Scene *scene, Look *looks) {
    Run *run = scene->run;
    Arena scratch = {0};
    Occluders occluders = {0};
    const int models = scene->bsp.models.count, owners = models + scene->side.groups.count;
    Casting *castings = NEW_RAW(&scratch, Casting, owners);
    for (int i = 0; i < owners; i++)
        castings[i] = i < models
                          ? add_casters(scene, &occluders, scene->models[i].entity, i)
                          : add_casters(scene, &occluders, &scene->side.groups.at[i - models], 0);

    uint8_t(*palette)[3] = arena_alloc_raw(run->arena, 256, 3);
    miptex_colours(&(Miptex){0}, palette);
    ARRAY_RESERVE(&scratch, &occluders.polygons, scene->surfaces.count);
    for (int i = 0; i < scene->surfaces.count; i++) {
        const Surface *surface = &scene->surfaces.at[i];
        const char *texture = surface->texture->name;
        const Casting casting = castings[surface_owner(scene, surface)];
        const bool is_liquid = !surface->model && game_texture_is_liquid(run->game, texture);
        const bool casts =
            casting.caster != NO_CASTER && !is_liquid && !text_alike(texture, "skip");
        looks[i].bounces &= casts && casting.is_solid && !texture_has_holes(surface->texture);
        if (!casts)
            continue;
        add_face(scene, &scratch, &occluders, i, casting.caster, palette[0]);
        if (casting.own_caster != NO_CASTER)
            add_face(scene, &scratch, &occluders, i, casting.own_caster, palette[0]);
    }
    // An entity that is all skip is how mappers place a shadow with nothing to see.
    for (int i = 1; i < models; i++)
        if (!scene->bsp.models.at[i].face_count && castings[i].caster != NO_CASTER)
            occluders_add_model_boundary(&scratch, run->worker, &occluders, &scene->bsp, i,
                                         scene->models[i].offset, castings[i].caster);

    const Tracer *tracer = tracer_build(run->arena, run->worker, run->log, run->simd, &occluders);
    arena_free(&scratch);
    return scene->settings.every_ray ? tracer_plain(run->arena, tracer) : tracer;
}
