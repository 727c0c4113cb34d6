// How each face takes light, reflects it and casts shadow, by its texture and the keys of its
// entity or group.
#include "rad/quake/quake.h"

#define DEFAULT_PHONG_ANGLE 89
#define MID_GREY (127.0f / 255) // every texture's colour to bounces, without -bouncecolorscale

// What one model or group gives its faces.
typedef struct {
    Material material;
    bool reflects; // only what is plainly opaque does
} OwnerKeys;

static float phong_angle(QuakeKeys keys, QuakeKeys world_keys, double fallback) {
    const double angle = keys_number(keys, "phong_angle", fallback);
    const int wanted = keys_int(keys_find(keys, "phong") ? keys : world_keys, "phong", 0);
    const bool grouped = keys_int(keys, "phong_group", 0) != 0;
    return (float)(angle > 0 ? angle : wanted > 0 || grouped ? DEFAULT_PHONG_ANGLE : 0);
}

static void read_minlight(Material *material, QuakeKeys keys, const RadOptions *options) {
    const double own = keys_number(keys, "minlight", 0);
    material->shuns_minlight = own == -1;
    material->mottles = keys_int(keys, "minlight_mottle", options->mottles) > 0;
    material->minlight = (float)max_double(own > 0 ? own : options->minlight, options->minlight);
    const Vec3 colour =
        keys_vec3(keys, "minlight_color", keys_vec3(keys, "mincolor", options->minlight_colour));
    material->minlight_colour =
        colour_of_key(own > options->minlight ? colour : options->minlight_colour);
}

static Material read_material(const Scene *scene, QuakeKeys keys, bool in_world) {
    const RadOptions *options = &scene->options;
    const QuakeKeys world = {scene_world(scene), NULL};
    const bool is_worldspawn = keys.entity == world.entity;
    Material material = PLAIN_MATERIAL;
    material.channels = (uint32_t)keys_int(keys, "object_channel_mask", DEFAULT_CHANNEL);
    material.two_sided =
        keys_int(keys, "light_twosided", 0) > 0 || (!in_world && keys_number(keys, "alpha", 1) < 1);
    material.ignores_lights = keys_int(keys, "lightignore", 0) > 0;
    material.shuns_dirt = keys_int(keys, "dirt", 0) == -1 && !is_worldspawn;
    material.light_group = keys_int(keys, "surflight_group", 0);
    const double maxlight = keys_number(keys, "maxlight", 0);
    material.maxlight = (float)(maxlight > 0 && !is_worldspawn ? maxlight : options->maxlight);
    material.saturation = (float)clamp_double(keys_number(keys, "lightcolorscale", 1), 0, 1);

    const float angle = phong_angle(
        keys, world, in_world ? options->phong_angle : keys_number(world, "phong_angle", 0));
    const double concave = keys_number(keys, "phong_angle_concave", 0);
    material.smooth_group = keys_int(keys, "phong_group", 0);
    if (options->phong > 0) {
        material.smooth_angle = angle;
        material.concave_angle = concave > 0 ? (float)concave : angle;
    }
    read_minlight(&material, keys, options);
    if (is_worldspawn) { // where a flag overrides the key
        material.minlight = (float)options->minlight;
        material.minlight_colour = colour_of_key(options->minlight_colour);
    }
    return material;
}

static int switched_style(const Scene *scene, QuakeKeys keys) {
    if (keys_int(keys, "switchableshadow", 0) > 0)
        return clamp_int(keys_int(keys, "switchshadstyle", 0), 0, NO_STYLE - 1);
    // A light may stand in for the game code that switches it.
    const char *name = entity_value(keys.entity, "targetname");
    for (int i = 0; name[0] && i < scene->entities.count; i++) {
        const Entity *light = &scene->entities.at[i];
        if (entity_is_light(light) &&
            text_equal(keys_text((QuakeKeys){light}, "switchableshadow_target"), name))
            return clamp_int(entity_int(NULL, light, "style", 0), 0, NO_STYLE - 1);
    }
    return 0;
}

// A caster without channels is no caster.
static Caster entity_caster(const Scene *scene, QuakeKeys keys, int model) {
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

static void add_shadow(Scene *scene, int model, Caster caster) {
    const LitModel *lit = &scene->models[model];
    const int index = occluders_add_caster(scene->run->arena, &scene->occluders, caster);
    ARRAY_PUSH(scene->run->arena, &scene->shadows,
               (ModelShadow){lit->entity, model, lit->offset, index});
}

static void read_auto_minlight(Scene *scene, int index) {
    LitModel *model = &scene->models[index];
    const QuakeKeys keys = {model->entity, NULL};
    if (keys_int(keys, "autominlight", 1) <= 0 || keys_int(keys, "lightignore", 0) > 0)
        return;
    model->auto_minlight =
        keys_find(keys, "autominlight") ? AUTO_MINLIGHT_ALL : AUTO_MINLIGHT_HIDDEN;
    const char *name = keys_text(keys, "autominlight_target");
    const Entity *target = name[0] ? entities_find(&scene->entities, "targetname", name) : NULL;
    model->centre = target ? keys_vec3((QuakeKeys){target, NULL}, "origin", vec3(0, 0, 0))
                           : box_centre(scene_model_bounds(scene, index));
}

// What lies in one is seen.
static bool is_fence(const Scene *scene, int model) {
    const BspModel *stored = &scene->bsp.models.at[model];
    for (int i = 0; i < stored->face_count; i++)
        if (texture_has_holes(scene->faces.at[stored->first_face + i].texture))
            return true;
    return false;
}

// `model` is 0 for the world and for its groups.
static OwnerKeys read_owner(Scene *scene, const Entity *entity, int model) {
    const QuakeKeys checked = {entity, scene->run->log};
    // The worldspawn's values have been checked as options.
    const QuakeKeys keys = {entity, entity == scene_world(scene) ? NULL : checked.log};
    OwnerKeys owner = {read_material(scene, keys, model == 0)};
    Caster caster = entity_caster(scene, checked, model);
    owner.reflects = keys_int(keys, "bounce", 0) != -1 && caster_is_solid(&caster);
    if (model) {
        scene->models[model].blocks_samples = caster_is_solid(&caster) && !is_fence(scene, model);
        read_auto_minlight(scene, model);
    }
    if (!caster.channels) {
        owner.material.caster = NO_CASTER;
    } else if (!model) {
        owner.material.caster = occluders_add_caster(scene->run->arena, &scene->occluders, caster);
    } else {
        add_shadow(scene, model, caster);
        if (caster.style) { // a switchable shadow always falls on its own model
            caster.style = 0;
            caster.receiver = model;
            add_shadow(scene, model, caster);
        }
    }
    return owner;
}

// The keys are _minlight_exclude, and the same with a digit.
static bool is_excluded_from_minlight(const Entity *entity, const char *texture) {
    for (int i = 0; i < entity->pairs.count; i++) {
        const char *stem = key_stem(entity->pairs.at[i].key);
        if (char_lower(stem[0]) == 'm' && text_starts_alike(stem, "minlight_exclude") &&
            text_alike(entity->pairs.at[i].value, texture))
            return true;
    }
    return false;
}

// What each texture reflects, and last a face with none.
static const Vec3f *find_reflectivities(Arena *arena, const Scene *scene) {
    const float colouring =
        scene->options.bounces > 0 ? (float)scene->options.bounce_colour_scale : 0;
    Vec3f *colours = NEW_RAW(arena, Vec3f, scene->textures.count + 1);
    for (int i = 0; i <= scene->textures.count; i++)
        colours[i] =
            colouring > 0 && i < scene->textures.count
                ? vec3f_lerp(grey(MID_GREY), texture_mean_colour(&scene->textures.at[i]), colouring)
                : grey(MID_GREY);
    return colours;
}

typedef struct {
    const Scene *scene;
    const OwnerKeys *of_models, *of_groups;
    const Vec3f *reflectivities;
} MaterialJob;

static OwnerKeys owner_of(const MaterialJob *job, const LitFace *face) {
    const Scene *scene = job->scene;
    if (face->group == scene->models[face->model].entity)
        return job->of_models[face->model];
    if (!face->model)
        return job->of_groups[face->group - scene->side.groups.at];
    // It is part of an external map, and casts shadow as its model does.
    OwnerKeys owner = job->of_models[face->model];
    const int caster = owner.material.caster;
    owner.material = read_material(scene, (QuakeKeys){face->group}, false);
    owner.material.caster = caster;
    return owner;
}

// Takes the lightmap from a face that the game never draws.
static void read_face(void *context, int index, Worker *worker) {
    (void)worker;
    const MaterialJob *job = context;
    const Scene *scene = job->scene;
    LitFace *face = &scene->faces.at[index];
    const OwnerKeys owner = owner_of(job, face);
    Material *material = &scene->materials[index];
    const char *texture = face->texture->name;
    const bool is_liquid = game_texture_is_liquid(scene->run->game, texture);
    const bool is_skip = text_alike(texture, "skip");
    *material = owner.material;
    material->shuns_minlight |= is_excluded_from_minlight(face->group, texture);
    if (is_liquid) {
        material->two_sided = keys_int((QuakeKeys){face->group}, "light_twosided", 1) > 0;
        material->shuns_dirt = true;
        material->family = 1;
    }
    if (is_skip || (is_liquid && !face->model))
        material->caster = NO_CASTER;
    if (owner.reflects && material->caster != NO_CASTER && !texture_has_holes(face->texture))
        material->reflectivity = job->reflectivities[face->texture_index];
    if (is_skip || text_alike(texture, "trigger"))
        face->has_lightmap = false;
}

void quake_read_faces(Scene *scene) {
    Run *run = scene->run;
    if (!scene->has_side_file)
        log_notice(run->log, place_in(scene->path, 0),
                   "there is no " SIDE_FILE_EXTENSION
                   " file for this BSP, so func_group and func_detail keys such as _phong and "
                   "_shadow are lost; to keep them, compile from the .map");
    const Strings missing = scene_load_pixels(scene);
    if (missing.count && scene->options.bounces > 0)
        log_notice(run->log, place_in(scene->path, 0),
                   "%s (%s in all) has no pixels in the BSP, a WAD or an image, so bounced light "
                   "takes it as grey; give -path for its folder",
                   missing.at[0], text_counted(run->arena, missing.count, "texture", "textures"));
    const Entities *groups = &scene->side.groups;
    OwnerKeys *of_models = NEW_RAW(run->arena, OwnerKeys, scene->bsp.models.count);
    OwnerKeys *of_groups = NEW_RAW(run->arena, OwnerKeys, groups->count);
    for (int i = 0; i < scene->bsp.models.count; i++)
        of_models[i] = read_owner(scene, scene->models[i].entity, i);
    for (int i = 0; i < groups->count; i++)
        of_groups[i] = read_owner(scene, &groups->at[i], 0);

    scene->air = of_models[0].material;

    const Vec3f *reflectivities = find_reflectivities(run->arena, scene);
    faces_each(scene, run->worker, read_face,
               &(MaterialJob){scene, of_models, of_groups, reflectivities});
}
