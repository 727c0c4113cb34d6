#include "rad/quake/looks.h"

#include "rad/quake/keys.h"
#include "rad/surface/surfaces.h"

#define DEFAULT_PHONG_ANGLE 89

// An edge is concave if one face's centre is further than this before the other's plane.
#define CONCAVE_HEIGHT 0.1

static float phong_angle(Keys keys, Keys world_keys, double fallback) {
    const double angle = keys_number(keys, "phong_angle", fallback);
    const int wanted = keys_int(keys_find(keys, "phong") ? keys : world_keys, "phong", 0);
    const bool grouped = keys_int(keys, "phong_group", 0) != 0;
    return (float)(angle > 0 ? angle : wanted > 0 || grouped ? DEFAULT_PHONG_ANGLE : 0);
}

static void read_minlight(Look *look, Keys keys, const WorldSettings *world) {
    const double own = keys_number(keys, "minlight", 0);
    look->shuns_minlight = own == -1;
    look->mottles = keys_int(keys, "minlight_mottle", world->mottles) > 0;
    look->minlight = (float)max_double(own > 0 ? own : world->minlight, world->minlight);
    const Vec3 colour =
        keys_vec3(keys, "minlight_color", keys_vec3(keys, "mincolor", world->minlight_colour));
    look->minlight_colour = colour_of_key(own > world->minlight ? colour : world->minlight_colour);
}

static Look entity_look(const Scene *scene, const Entity *entity, bool in_world,
                        const WorldSettings *world) {
    // The worldspawn's values have been checked as settings.
    const Keys world_keys = {scene_world(scene), NULL};
    const Keys keys = entity == world_keys.entity ? world_keys : (Keys){entity, scene->run->log};
    const double maxlight = keys_number(keys, "maxlight", 0);
    Look look = {
        .channels = (uint32_t)keys_int(keys, "object_channel_mask", DEFAULT_CHANNEL),
        .two_sided = keys_int(keys, "light_twosided", 0) > 0 ||
                     (!in_world && keys_number(keys, "alpha", 1) < 1),
        .ignores_lights = keys_int(keys, "lightignore", 0) > 0,
        .shuns_dirt = keys_int(keys, "dirt", 0) == -1 && entity != world_keys.entity,
        .maxlight =
            (float)(maxlight > 0 && entity != world_keys.entity ? maxlight : world->maxlight),
        .saturation = (float)clamp_double(keys_number(keys, "lightcolorscale", 1), 0, 1),
        .phong_angle =
            phong_angle(keys, world_keys,
                        in_world ? world->phong_angle : keys_number(world_keys, "phong_angle", 0)),
        .phong_group = keys_int(keys, "phong_group", 0),
        .glow_group = keys_int(keys, "surflight_group", 0),
        .bounces = keys_int(keys, "bounce", 0) != -1,
    };
    const double concave = keys_number(keys, "phong_angle_concave", 0);
    look.concave_angle = concave > 0 ? (float)concave : look.phong_angle;
    read_minlight(&look, keys, world);
    if (entity == world_keys.entity) { // where a flag overrides the key
        look.minlight = (float)world->minlight;
        look.minlight_colour = colour_of_key(world->minlight_colour);
    }
    return look;
}

// The keys are _minlight_exclude, and the same with a digit.
static bool is_excluded_from_minlight(const Entity *entity, const char *texture) {
    for (int i = 0; i < entity->pairs.count; i++)
        if (entity->pairs.at[i].key[0] == '_' &&
            text_starts(entity->pairs.at[i].key, "_minlight_exclude") &&
            text_alike(entity->pairs.at[i].value, texture))
            return true;
    return false;
}

Look *looks_read(Scene *scene, const WorldSettings *world) {
    Arena *arena = scene->run->arena;
    const int models = scene->bsp.models.count, owners = models + scene->side.groups.count;
    Look *by_owner = NEW_RAW(arena, Look, owners);
    for (int i = 0; i < owners; i++)
        by_owner[i] = i < models
                          ? entity_look(scene, scene->models[i].entity, i == 0, world)
                          : entity_look(scene, &scene->side.groups.at[i - models], true, world);

    Look *looks = NEW_RAW(arena, Look, scene->surfaces.count);
    for (int i = 0; i < scene->surfaces.count; i++) {
        Surface *surface = &scene->surfaces.at[i];
        const char *texture = surface->texture->name;
        looks[i] = by_owner[surface_owner(scene, surface)];
        looks[i].shuns_minlight |= is_excluded_from_minlight(surface->group, texture);
        if (game_texture_is_liquid(scene->run->game, texture)) {
            looks[i].two_sided = entity_int(NULL, surface->group, "_light_twosided", 1) > 0;
            looks[i].shuns_dirt = true;
            surface->family = 1;
        }
        if (text_alike(texture, "trigger") || text_alike(texture, "skip"))
            surface->has_lightmap = false;
    }
    return looks;
}

typedef struct {
    const Surface *surfaces;
    const Look *looks;
    bool allowed;
} Phong;

static bool is_smooth(const void *context, const Surface *a, const Surface *b, double cosine) {
    const Phong *phong = context;
    const Look *one = &phong->looks[a - phong->surfaces],
               *other = &phong->looks[b - phong->surfaces];
    const bool concave = plane_distance(a->plane, b->centre) > CONCAVE_HEIGHT;
    const float angle = concave ? min_float(one->concave_angle, other->concave_angle)
                                : min_float(one->phong_angle, other->phong_angle);
    return phong->allowed && angle > 0 && one->phong_group == other->phong_group &&
           cosine >= cos_degrees(min_float(angle, 180)) - 1e-6;
}

const Sampler *looks_sampler(Scene *scene, const WorldSettings *world, const Look *looks) {
    const Phong phong = {scene->surfaces.at, looks, world->phong > 0};
    surfaces_smooth(scene, is_smooth, &phong, BLEND_CORNERS);
    const Ints blockers = shadows_solid_models(scene);
    return sampler_new(scene,
                       (SampleRules){SAMPLE_LIFT, SAMPLE_INSET, blockers.at, blockers.count});
}

Vec3f texture_mean_colour(const Miptex *texture) {
    uint8_t colours[256][3];
    miptex_colours(texture, colours);
    Vec3 sum = vec3(0, 0, 0);
    int count = 0;
    for (int i = 0; texture->mips[0] && i < texture->width * texture->height; i++) {
        const uint8_t index = texture->mips[0][i];
        if (index == CLEAR_TEXEL && texture_has_holes(texture))
            continue;
        sum = vec3_add(sum, vec3(colours[index][0], colours[index][1], colours[index][2]));
        count++;
    }
    return count ? vec3_narrow(vec3_scale(sum, 1.0 / 255 / count)) : grey(0.5f);
}
