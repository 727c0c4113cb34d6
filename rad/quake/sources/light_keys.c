// The keys of a light entity.
#include "rad/quake/sources/reading.h"

#define DEFAULT_LEVEL 300
#define DEFAULT_CONE 40

enum { DEFAULT_COPIES = 16, MAX_COPIES = 4096 };

// `light` is a level, a colour, or a colour and then a level.
static void read_brightness(LightEntity *light) {
    double numbers[4], level = DEFAULT_LEVEL;
    Vec3 colour = vec3(1, 1, 1);
    const int count = parse_numbers(keys_text(light->keys, "light"), numbers, 4);
    if (count >= 3)
        colour = vec3(numbers[0], numbers[1], numbers[2]);
    if (count != 3)
        level = count == 4 ? clamp_double(numbers[3], -LARGEST_VALUE, LARGEST_VALUE)
                           : keys_number(light->keys, "light", DEFAULT_LEVEL);
    light->has_colour = count >= 3 || keys_find(light->keys, "color");
    Shine *shine = &light->lamp.shine;
    shine->level = (float)fabs(level);
    shine->darkens = level < 0;
    shine->colour =
        vec3f_scale(colour_of_key(keys_vec3(light->keys, "color", colour)), level < 0 ? -1 : 1);
}

static void read_shine(LightEntity *light, const WorldSettings *world) {
    const Keys keys = light->keys;
    Shine *shine = &light->lamp.shine;
    read_brightness(light);
    const double share = keys_number(keys, "anglescale", keys_number(keys, "anglesense", -1));
    shine->angle_share = (float)(share < 0 || share > 1 ? world->angle_share : share);
    shine->style = keys_int(keys, "style", 0);
    if (shine->style < 0 || shine->style >= NO_STYLE) {
        log_warning(keys.log, entity_place(keys.entity, "style"),
                    "there is no style %d, so 0 is used; give one from 0 to 63", shine->style);
        shine->style = 0;
    }
    shine->dirt = (DirtRule){switch_or(keys_int(keys, "dirt", 0), world->dirt > 0),
                             (float)keys_number(keys, "dirtscale", 0),
                             (float)keys_number(keys, "dirtgain", 0)};
    if (keys_find(keys, "dirt_off_radius") && keys_find(keys, "dirt_on_radius")) {
        shine->dirt.off_radius = (float)keys_number(keys, "dirt_off_radius", 0);
        shine->dirt.on_radius =
            max_float((float)keys_number(keys, "dirt_on_radius", 0), shine->dirt.off_radius + 1);
    }
}

static Falloff read_delay(LightEntity *light) {
    static const char *const names[FALLOFF_COUNT] = {"linear",   "inverse",  "inverse2",
                                                     "infinite", "localmin", "inverse2a"};
    for (int i = 0; i < FALLOFF_COUNT; i++)
        if (text_alike(keys_text(light->keys, "delay"), names[i]))
            return (Falloff)i;
    const int delay = keys_int(light->keys, "delay", 0);
    if (delay >= 0 && delay < FALLOFF_COUNT)
        return (Falloff)delay;
    log_warning(light->keys.log, entity_place(light->keys.entity, "delay"),
                "there is no delay %d, so the light is dark; give one from 0 to 5", delay);
    light->lamp.shine.level = 0;
    return FALLOFF_LINEAR;
}

static void read_falloff(LightEntity *light, const WorldSettings *world) {
    Lamp *lamp = &light->lamp;
    lamp->falloff = read_delay(light);
    const double wait = keys_number(light->keys, "wait", 1);
    lamp->fade = (float)((wait > 0 ? wait : 1) * world->distance_scale);
    const double reach = keys_number(light->keys, "falloff", 0);
    if (reach > 0 && lamp->falloff == FALLOFF_LINEAR)
        lamp->fade = (float)(lamp->shine.level / max_double(reach, 0.01));
    else if (reach > 0)
        log_warning(light->keys.log, entity_place(light->keys.entity, "_falloff"),
                    "_falloff works only with delay 0, and is ignored; use wait instead");
}

static const Entity *find_target(const Scene *scene, const Entity *entity) {
    const char *name = entity_value(entity, "target");
    for (int i = 0; name[0] && i < scene->entities.count; i++)
        if (text_alike(entity_value(&scene->entities.at[i], "targetname"), name))
            return &scene->entities.at[i];
    return NULL;
}

static void read_cone(LightEntity *light) {
    const Keys keys = light->keys;
    Lamp *lamp = &light->lamp;
    const Vec3 mangle = keys_vec3(keys, "mangle", vec3(0, 0, 0));
    lamp->is_spot = light->target || keys_find(keys, "mangle");
    lamp->aim = vec3_narrow(vec3_of_angles(mangle.x, mangle.y));
    double outer =
        keys_find(keys, "cone") ? 2 * keys_number(keys, "cone", 0) : keys_number(keys, "angle", 0);
    outer = outer != 0 ? outer : DEFAULT_CONE;
    const double inner = keys_number(keys, "softangle", 0);
    lamp->outer_cosine = (float)cos_degrees(outer / 2);
    lamp->inner_cosine = (float)cos_degrees((inner <= 0 || inner > outer ? outer : inner) / 2);
}

static const Miptex *find_texture(const Scene *scene, const char *name) {
    for (int i = 0; i < scene->textures.count; i++) {
        const Miptex *texture = &scene->textures.at[i];
        if (text_alike(texture->name, name) && texture->mips[0] && texture->width &&
            texture->height)
            return texture;
    }
    return NULL;
}

static const Projection *read_projection(const Scene *scene, Keys keys) {
    const KeyValue *name = keys_find(keys, "project_texture");
    const Miptex *texture = name ? find_texture(scene, name->value) : NULL;
    if (name && !texture)
        log_warning(keys.log, entity_place(keys.entity, name->key),
                    "the BSP has no texture %s to project; put it on a face somewhere",
                    name->value);
    if (!texture)
        return NULL;
    const Vec3 angles = keys_vec3(keys, "angles", vec3(0, 0, 0));
    const Vec3 mangle = keys_vec3(keys, "project_mangle",
                                  keys_vec3(keys, "mangle", vec3(angles.y, -angles.x, angles.z)));
    const double half = clamp_double(keys_number(keys, "project_fov", 90), 1, 179) / 2;
    // The angle spans the texture's longer side.
    const double zoom =
        cos_degrees(half) / sin_degrees(half) * max_int(texture->width, texture->height);
    const Vec3 right = vec3_of_angles(mangle.x - 90, 0),
               up = vec3_of_angles(mangle.x, mangle.y + 90);
    const double cosine = cos_degrees(mangle.z), sine = sin_degrees(mangle.z);
    Projection *projection = NEW(scene->run->arena, Projection, 1);
    projection->forward = vec3_narrow(vec3_of_angles(mangle.x, mangle.y));
    projection->right = vec3_narrow(
        vec3_scale(vec3_step(vec3_scale(right, cosine), up, -sine), zoom / texture->width));
    projection->up = vec3_narrow(
        vec3_scale(vec3_step(vec3_scale(up, cosine), right, sine), zoom / texture->height));
    projection->texture = texture;
    miptex_colours(texture, projection->colours);
    return projection;
}

LightEntity light_read(const Reading *reading, const Entity *entity) {
    const Scene *scene = reading->scene;
    const WorldSettings *world = &reading->settings->world;
    const Keys keys = {entity, scene->run->log};
    LightEntity light = {.keys = keys, .target = find_target(scene, entity)};
    read_shine(&light, world);
    read_falloff(&light, world);
    read_cone(&light);
    light.lamp.bleeds = keys_int(keys, "bleed", 0) > 0;
    light.lamp.channels = (uint32_t)keys_int(keys, "light_channel_mask", DEFAULT_CHANNEL);
    light.lamp.shadow_channels =
        (uint32_t)keys_int(keys, "shadow_channel_mask", (int)light.lamp.channels);
    light.leaves_walls = keys_int(keys, "nonudge", 0) <= 0 &&
                         light.lamp.channels == DEFAULT_CHANNEL &&
                         light.lamp.shadow_channels == DEFAULT_CHANNEL;
    light.lamp.projection = read_projection(scene, keys);
    light.deviance = max_double(keys_number(keys, "deviance", 0), 0);
    const int copies = clamp_int(keys_int(keys, "samples", 0), 0, MAX_COPIES);
    light.copies = light.deviance == 0 ? 1 : copies ? copies : DEFAULT_COPIES;
    return light;
}
