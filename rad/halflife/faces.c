// Brush entities and faces: where each is lit, how it shadows and reflects, and whether it shines,
// by its texture or by the light_surface that claims it.
#include "rad/halflife/halflife.h"

enum { FAST_BY_PATCH = 1, FAST_BY_LUXEL = 2 };

// At the default -chop, patches of the second are a third of a luxel wide.
#define MOST_PATCH_SCALE 4.0
#define SCALE_TO_A_THIRD_LUXEL 12.0

// An entity's keys, as far as they concern the light of others.
typedef struct {
    bool is_opaque;
    Vec3f tint;
    const Entity *shadow, *bounce; // the light_shadow and light_bounce that target it, or null
} ShadowKeys;

// What an entity's keys say of its own faces.
typedef struct {
    float opacity;    // the factor on what its textures reflect
    int glow_style;   // of its texlights
    int bounce_style; // not 0: it reflects only into this style
    float minlight;   // from 0 to 255
} ModelKeys;

// The light_bounce and light_shadow entities, which most maps have none of.
typedef ARRAY(const Entity *) Switches;

static Switches list_switches(const Scene *scene) {
    Switches switches = {0};
    for (int i = 0; i < scene->entities.count; i++) {
        const char *classname = source_class(&scene->entities.at[i]);
        if (text_equal(classname, "light_bounce") || text_equal(classname, "light_shadow"))
            ARRAY_PUSH(scene->run->arena, &switches, &scene->entities.at[i]);
    }
    return switches;
}

static const Entity *find_switch(Switches switches, const Entity *entity, const char *classname) {
    const char *name = entity_value(entity, "targetname");
    for (int i = 0; *name && i < switches.count; i++)
        if (text_equal(entity_value(switches.at[i], "target"), name) &&
            text_equal(source_class(switches.at[i]), classname))
            return switches.at[i];
    return NULL;
}

static ShadowKeys read_shadow_keys(const Scene *scene, Switches switches, Log *log,
                                   const Entity *entity) {
    ShadowKeys keys = {.bounce = find_switch(switches, entity, "light_bounce")};
    keys.is_opaque = scene->options.entity_shadows &&
                     (entity_int(log, entity, "zhlt_lightflags", 0) & LIGHTFLAG_OPAQUE);
    if (!keys.is_opaque)
        return keys;
    keys.shadow = find_switch(switches, entity, "light_shadow");
    const char *key = "zhlt_customshadow";
    if (entity_has(entity, key))
        keys.tint = parse_shares(log, entity_place(entity, key), key, entity_value(entity, key));
    return keys;
}

// From the coordinates of the entity's model to where it is lit: by light_origin, or its origin.
static Vec3 lit_offset(const Scene *scene, Log *log, const Entity *entity) {
    const Vec3 zero = vec3(0, 0, 0);
    const Entity *target = key_target(log, scene, entity, "light_origin");
    if (!target || !entity_has(entity, "model_center"))
        return entity_origin(entity);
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

void halflife_read_entities(Scene *scene) {
    remove_embedded_lightmaps(scene);
    tell_of_idle_keys(scene);
    for (int i = 1; i < scene->bsp.models.count; i++) {
        LitModel *model = &scene->models[i];
        model->offset = lit_offset(scene, scene->run->log, model->entity);
        if (!scene->options.no_textures)
            model->embed_resolution = embed_resolution(scene->run->log, model->entity);
    }
}

static ModelKeys read_model(const Scene *scene, Switches switches, LitModel *model) {
    Log *log = scene->run->log;
    const Entity *entity = model->entity;
    const ShadowKeys keys = read_shadow_keys(scene, switches, log, entity);
    const int flags = entity_int(NULL, entity, "zhlt_lightflags", 0);
    const bool reflects = keys.bounce || (keys.is_opaque && !keys.shadow);
    model->is_stripped = entity_int(log, entity, "zhlt_striprad", 0) != 0;
    model->blocks_samples = scene->options.block_opaque && keys.is_opaque && !keys.shadow &&
                            is_black(keys.tint) && !(flags & LIGHTFLAG_NONSOLID);
    return (ModelKeys){
        .opacity = reflects ? clamp_float(1 - mean_of(keys.tint), 0, 1) : 0,
        .glow_style = key_style(log, entity),
        .bounce_style = keys.bounce ? key_style(log, keys.bounce) : 0,
        .minlight = (float)(255 * key_within(log, entity, "_minlight", 0, 0, 1)),
    };
}

static Caster caster_of(const Scene *scene, const ShadowKeys *keys) {
    Caster caster = caster_opaque();
    caster.tint = keys->tint;
    if (keys->shadow)
        caster.style = key_style(scene->run->log, keys->shadow);
    if (!keys->is_opaque)
        caster.channels = RADIOSITY_CHANNEL;
    // Light passes these whole, unless they have a tint of their own.
    if ((!keys->is_opaque || keys->shadow) && is_black(caster.tint))
        caster.tint = grey(1);
    return caster;
}

// By entities rather than models, since with zhlt_usemodel several cast one model's shadow.
static void add_shadow(Scene *scene, Switches switches, const Entity *entity) {
    const int model = entity_model(entity);
    if (model <= 0 || model >= scene->bsp.models.count)
        return;
    const bool is_lit_here = scene->models[model].entity == entity;
    Log repeats = {0}; // read_model has warned of the first user's keys
    Log *log = is_lit_here ? &repeats : scene->run->log;
    const ShadowKeys keys = read_shadow_keys(scene, switches, log, entity);
    const Vec3 offset = lit_offset(scene, log, entity);
    log_free(&repeats);
    if (!keys.is_opaque && !keys.bounce)
        return;

    Arena *arena = scene->run->arena;
    const int caster = occluders_add_caster(arena, &scene->occluders, caster_of(scene, &keys));
    ARRAY_PUSH(arena, &scene->shadows, (ModelShadow){entity, model, offset, caster});
}

// A light_surface, or what a face's texture says in the place of one.
typedef struct {
    const Entity *entity;
    const char *texture;
    Vec3 origin;
    double range, plane_range; // from the face's centre and from its plane
    StyledLight glow;
    Vec3f reflectivity; // negative for the texture's
    Texlight texlight;  // without its radiance, and with a chop of 0 where it gives none
    float scale;
    int fast;
} SurfaceLight;

typedef ARRAY(SurfaceLight) SurfaceLights;

static float cone_cosine(Log *log, const Entity *entity, const char *key) {
    return (float)cos_degrees(min_double(key_within(log, entity, key, 90, 0, 360), 90));
}

static SurfaceLight read_surface_light(const Scene *scene, const Entity *entity) {
    Log *log = scene->run->log;
    SurfaceLight light = {
        .entity = entity,
        .texture = entity_value(entity, "_tex"),
        .origin = entity_vec3(log, entity, "origin", vec3(0, 0, 0)),
        .range = entity_number(log, entity, "_frange", 1e30),
        .plane_range = entity_number(log, entity, "_fdist", 1e30),
        .scale = (float)key_within(log, entity, "_scale", 1, 0, 1e6),
        .fast = entity_int(log, entity, "_fast", 0),
    };
    Texlight *texlight = &light.texlight;
    light.glow.light = vec3f_max(key_light(log, entity, "_light", grey(0)), grey(0));
    light.glow.style = key_style(log, entity);
    texlight->cone_inner = cone_cosine(log, entity, "_cone");
    texlight->cone_outer = min_float(cone_cosine(log, entity, "_cone2"), texlight->cone_inner);
    texlight->gap =
        (float)key_within(log, entity, "_texlightgap", scene->options.texlight_gap, 0, 1e6);
    texlight->chop = key_within(log, entity, "_chop", 0, 1, 65536);
    light.reflectivity = grey(-1);
    if (entity_has(entity, "_texcolor")) {
        const Vec3 given = entity_vec3(log, entity, "_texcolor", vec3(0, 0, 0));
        const Vec3 colour = vec3_min(vec3_max(given, vec3(0, 0, 0)), vec3(255, 255, 255));
        if (!vec3_equal(colour, given))
            log_warning(log, entity_place(entity, "_texcolor"),
                        "_texcolor is no colour; give three numbers from 0 to 255");
        light.reflectivity = reflectivity_of_colour(&scene->options, colour);
    }
    return light;
}

static bool passes_filter(const Entity *light, const char *filter, const Entity *owner,
                          const char *key) {
    return !entity_has(light, filter) ||
           text_equal(entity_value(light, filter), entity_value(owner, key));
}

static const SurfaceLight *nearest_claim(const Scene *scene, const SurfaceLights *lights,
                                         const LitFace *face) {
    const Entity *owner = scene->models[face->model].entity;
    const SurfaceLight *nearest = NULL;
    double least = 1e30;
    for (int i = 0; i < lights->count; i++) {
        const SurfaceLight *light = &lights->at[i];
        if (!text_alike(light->texture, face->texture->name))
            continue;
        const double distance = vec3_distance(light->origin, face->centre);
        if (distance <= min_double(light->range, least) &&
            fabs(plane_distance(face->plane, light->origin)) <= light->plane_range &&
            passes_filter(light->entity, "_fclass", owner, "classname") &&
            passes_filter(light->entity, "_fname", owner, "targetname")) {
            nearest = light;
            least = distance;
        }
    }
    return nearest;
}

typedef struct {
    const Scene *scene;
    const TextureKeys *textures;
    const ModelKeys *models;
    SurfaceLights lights;
} MaterialJob;

// How far a face's texture is enlarged, as far as that enlarges its patches and pieces.
static double scale_of(const Scene *scene, const LitFace *face) {
    if (!scene->options.chop_follows_scale)
        return 1;
    const double s = vec3_length(vec3_cross(face->axes[0], face->plane.normal));
    const double t = vec3_length(vec3_cross(face->axes[1], face->plane.normal));
    return 1 / (LUXEL_SIZE * sqrt(max_double(s * t, 1e-12)));
}

// The size of a face's patches or pieces, for a flag's value of `chop`.
static double chop_of(const MaterialJob *job, const LitFace *face, double chop, double scale) {
    return max_double(chop * job->textures[face->texture_index].chop_scale * scale, 1);
}

// A patch is lit at its centre, so one as large as a building would miss the building's shade. Past
// MOST_PATCH_SCALE they grow only so as to stay a few to a luxel.
static double patch_scale(double scale) {
    return max_double(min_double(scale, MOST_PATCH_SCALE), scale / SCALE_TO_A_THIRD_LUXEL);
}

static void read_emission(Arena *arena, const MaterialJob *job, const LitFace *face,
                          Material *material) {
    const RadOptions *options = &job->scene->options;
    const TextureKeys *texture = &job->textures[face->texture_index];
    const ModelKeys *model = &job->models[face->model];
    const SurfaceLight plain = {.glow = {model->glow_style, texture->emission},
                                .reflectivity = grey(-1),
                                .texlight = {.gap = (float)options->texlight_gap},
                                .scale = 1};
    const SurfaceLight *claim = nearest_claim(job->scene, &job->lights, face);
    const SurfaceLight *light = claim ? claim : &plain;
    const Vec3f reflectivity =
        light->reflectivity.x < 0 ? texture->reflectivity : light->reflectivity;
    material->reflectivity = vec3f_scale(reflectivity, model->opacity);
    material->glow = light->glow;

    Texlight texlight = light->texlight;
    texlight.radiance = vec3f_scale(vec3f_mul(light->glow.light, reflectivity), light->scale);
    if (mean_of(texlight.radiance) <= 0)
        return;
    const bool is_weak = mean_of(texlight.radiance) < options->least_texlight;
    texlight.by_patch = light->fast == FAST_BY_PATCH || (light->fast != FAST_BY_LUXEL && is_weak);
    if (texlight.chop == 0)
        texlight.chop = chop_of(job, face, texlight.by_patch ? options->chop : options->texchop,
                                scale_of(job->scene, face));
    texlight.by_patch |= options->fast;
    texlight.shines_back = face->model && face->texture->name[0] == '!';
    material->texlight = COPY(arena, Texlight, &texlight, 1);
}

// Light does not cross a liquid's surface, so neither does smoothing.
static int family_of(const Scene *scene, const LitFace *face, const TextureKeys *texture) {
    const Vec3 before = vec3_step(face->centre, face->plane.normal, scene->rules->samples.lift);
    int contents = face->model ? CONTENTS_EMPTY : bsp_contents_at(&scene->bsp, 0, 0, before);
    if (contents_are_opaque(contents))
        contents = CONTENTS_EMPTY;
    return texture->family * 256 + (contents & 255); // unique for the pair
}

static void read_material(void *context, int index, Worker *worker) {
    const MaterialJob *job = context;
    const LitFace *face = &job->scene->faces.at[index];
    const TextureKeys *texture = &job->textures[face->texture_index];
    const ModelKeys *model = &job->models[face->model];
    Material *material = &job->scene->materials[index];
    if (!face->has_lightmap)
        return;
    material->family = family_of(job->scene, face, texture);
    material->smooth_group = face->texture_index;
    material->smooth_angle = material->concave_angle = (float)texture->smooth;
    material->translucency = texture->translucency;
    material->fade_power = texture->fade_power;
    material->fade_scale = texture->fade_scale;
    material->bounce_style = model->bounce_style;
    material->chop =
        chop_of(job, face, job->scene->options.chop, patch_scale(scale_of(job->scene, face)));
    material->curve_floor = texture->minlight >= 0 ? texture->minlight : model->minlight;
    read_emission(&worker->arena, job, face, material);
}

void halflife_read_faces(Scene *scene) {
    Run *run = scene->run;
    const Switches switches = list_switches(scene);
    ModelKeys *models = NEW_RAW(run->arena, ModelKeys, scene->bsp.models.count);
    MaterialJob job = {scene, read_texture_keys(scene), models};
    for (int i = 0; i < scene->bsp.models.count; i++)
        models[i] = read_model(scene, switches, &scene->models[i]);
    models[0].opacity = 1;
    for (int i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (text_equal(source_class(entity), "light_surface"))
            ARRAY_PUSH(run->arena, &job.lights, read_surface_light(scene, entity));
        if (i > 0)
            add_shadow(scene, switches, entity);
    }
    faces_each(scene, run->worker, read_material, &job);
}
