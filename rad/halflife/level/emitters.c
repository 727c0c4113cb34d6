// Which surfaces give light, and how: by their texture, or by the light_surface that claims them.
#include "rad/halflife/level/level.h"

enum { FAST_BY_PATCH = 1, FAST_BY_LUXEL = 2 };

typedef struct {
    const Entity *entity;
    const char *texture;
    Vec3 origin;
    double range, plane_range; // from the face's centre and from its plane
    Emitter emitter;           // with a chop of 0 and a negative reflectivity where it gives none
    float scale;
    int fast;
} SurfaceLight;

typedef ARRAY(SurfaceLight) SurfaceLights;

static float cone_cosine(Log *log, const Entity *entity, const char *key) {
    return (float)cos_degrees(min_double(key_within(log, entity, key, 90, 0, 360), 90));
}

static SurfaceLight read_surface_light(const Level *level, const Entity *entity) {
    Log *log = level->run->log;
    SurfaceLight light = {
        .entity = entity,
        .texture = entity_value(entity, "_tex"),
        .origin = entity_vec3(log, entity, "origin", vec3(0, 0, 0)),
        .range = entity_number(log, entity, "_frange", 1e30),
        .plane_range = entity_number(log, entity, "_fdist", 1e30),
        .scale = (float)key_within(log, entity, "_scale", 1, 0, 1e6),
        .fast = entity_int(log, entity, "_fast", 0),
    };
    Emitter *emitter = &light.emitter;
    emitter->colour = vec3f_max(key_light(log, entity, "_light", grey(0)), grey(0));
    emitter->style = key_style(log, entity);
    emitter->cone_inner = cone_cosine(log, entity, "_cone");
    emitter->cone_outer = min_float(cone_cosine(log, entity, "_cone2"), emitter->cone_inner);
    emitter->gap =
        (float)key_within(log, entity, "_texlightgap", level->settings.texlight_gap, 0, 1e6);
    emitter->chop = key_within(log, entity, "_chop", 0, 1, 65536);
    emitter->reflectivity = grey(-1);
    if (entity_has(entity, "_texcolor")) {
        const Vec3 given = entity_vec3(log, entity, "_texcolor", vec3(0, 0, 0));
        const Vec3 colour = vec3_min(vec3_max(given, vec3(0, 0, 0)), vec3(255, 255, 255));
        if (!vec3_equal(colour, given))
            log_warning(log, entity_place(entity, "_texcolor"),
                        "_texcolor is no colour; give three numbers from 0 to 255");
        emitter->reflectivity = reflectivity_of_colour(&level->settings, colour);
    }
    return light;
}

static bool passes_filter(const Entity *light, const char *filter, const Entity *owner,
                          const char *key) {
    return !entity_has(light, filter) ||
           text_equal(entity_value(light, filter), entity_value(owner, key));
}

static const SurfaceLight *nearest_claim(const Level *level, const SurfaceLights *lights,
                                         const Surface *surface) {
    const Entity *owner = level->scene->models[surface->model].entity;
    const SurfaceLight *nearest = NULL;
    double least = 1e30;
    for (int i = 0; i < lights->count; i++) {
        const SurfaceLight *light = &lights->at[i];
        if (!text_alike(light->texture, surface->texture->name))
            continue;
        const double distance = vec3_distance(light->origin, surface->centre);
        if (distance <= min_double(light->range, least) &&
            fabs(plane_distance(surface->plane, light->origin)) <= light->plane_range &&
            passes_filter(light->entity, "_fclass", owner, "classname") &&
            passes_filter(light->entity, "_fname", owner, "targetname")) {
            nearest = light;
            least = distance;
        }
    }
    return nearest;
}

static Emitter emitter_of(const Level *level, int surface, const SurfaceLight *claim) {
    const HalflifeSettings *settings = &level->settings;
    const Material *material = material_of(level, surface);
    Emitter emitter = {.colour = material->emission,
                       .reflectivity = material->reflectivity,
                       .style = body_of(level, surface)->glow_style,
                       .gap = (float)settings->texlight_gap};
    if (claim)
        emitter = claim->emitter;
    if (emitter.reflectivity.x < 0)
        emitter.reflectivity = material->reflectivity;
    emitter.radiance =
        vec3f_scale(vec3f_mul(emitter.colour, emitter.reflectivity), claim ? claim->scale : 1);
    if (mean_of(emitter.radiance) <= 0) {
        emitter.radiance = grey(0);
        return emitter;
    }
    const int fast = claim ? claim->fast : 0;
    emitter.by_patch =
        fast == FAST_BY_PATCH ||
        (fast != FAST_BY_LUXEL && mean_of(emitter.radiance) < settings->least_texlight);
    if (emitter.chop == 0)
        emitter.chop =
            chop_of(level, surface, emitter.by_patch ? settings->chop : settings->texchop);
    emitter.by_patch |= settings->fast;
    return emitter;
}

// zhlt_stylecoring on any light sets the coring of its whole style.
static void read_corings(Level *level) {
    const Entities *entities = &level->scene->entities;
    for (int style = 1; style < STYLE_COUNT; style++)
        level->corings[style] = (float)level->settings.coring;
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        if (text_starts(source_class(entity), "light") && entity_has(entity, "zhlt_stylecoring"))
            level->corings[key_style(level->run->log, entity)] =
                (float)key_within(level->run->log, entity, "zhlt_stylecoring", 0, 0, 1e6);
    }
    level->corings[0] = 0;
}

void read_emitters(Level *level) {
    const Scene *scene = level->scene;
    SurfaceLights lights = {0};
    for (int i = 0; i < scene->entities.count; i++)
        if (text_equal(source_class(&scene->entities.at[i]), "light_surface"))
            ARRAY_PUSH(level->run->arena, &lights,
                       read_surface_light(level, &scene->entities.at[i]));

    level->emitters = NEW(level->run->arena, Emitter, scene->surfaces.count);
    for (int i = 0; i < scene->surfaces.count; i++) {
        const Surface *surface = &scene->surfaces.at[i];
        if (surface->has_lightmap)
            level->emitters[i] = emitter_of(level, i, nearest_claim(level, &lights, surface));
    }
    read_corings(level);
}
