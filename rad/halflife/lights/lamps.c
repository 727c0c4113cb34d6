// Light entities.
#include "rad/halflife/lights/lights.h"

// A stated limit. Each leaf keeps a bit for each light.
enum { MAX_LIGHT_ENTITIES = 1 << 16 };

#define DEFAULT_CONE 10.0

// A light that touches a wall gives nothing in the compilers that maps are tuned to.
#define LEAST_ROOM 0.02

static Vec3 direction_of(const Level *level, const Entity *entity, Vec3 origin) {
    Log *log = level->run->log;
    const Entity *target = key_target(log, level->scene, entity, "target");
    if (target)
        return vec3_unit(vec3_sub(entity_vec3(log, target, "origin", vec3(0, 0, 0)), origin));
    const Vec3 angles = entity_vec3(log, entity, "angles", vec3(0, 0, 0));
    const double yaw = entity_number(log, entity, "angle", 0);
    double pitch = entity_number(log, entity, "pitch", 0);
    if (pitch == 0)
        pitch = angles.x;
    if (yaw != -1 && yaw != -2)
        return vec3_of_angles(yaw != 0 ? yaw : angles.y, pitch);
    // These mean up and down elsewhere, but here they only take away the yaw.
    if (pitch == 0)
        log_warning(log, entity_place(entity, "angle"),
                    "an angle of %g points a light nowhere, so it gives none; set pitch to %d", yaw,
                    yaw == -1 ? 90 : -90);
    return vec3(0, 0, sin_degrees(pitch));
}

static void set_cone(Log *log, const Entity *entity, Light *light) {
    double inner = entity_number(log, entity, "_cone", 0);
    if (inner == 0)
        inner = DEFAULT_CONE;
    light->kind = LIGHT_SPOT;
    light->cone_inner = (float)cos_degrees(inner);
    light->cone_outer =
        (float)cos_degrees(max_double(entity_number(log, entity, "_cone2", 0), inner));
}

// Brightness is cubic in _light.
static Vec3f point_colour(const Level *level, const Entity *entity, Vec3f colour) {
    double fade = entity_number(level->run->log, entity, "_fade", 0);
    if (fabs(fade) < 1e-6)
        fade = level->settings.fade;
    const double greatest = vec3f_greatest(colour);
    return vec3f_scale(colour, (float)(greatest * greatest / 10 / fade));
}

// Returns false for a light that a wall has swallowed.
static bool add_entity(const Level *level, Sources *sources, const Entity *entity) {
    Log *log = level->run->log;
    const Bsp *bsp = &level->scene->bsp;
    const Vec3 origin = entity_vec3(log, entity, "origin", vec3(0, 0, 0));
    Light light = {LIGHT_POINT, key_style(log, entity), .origin = vec3_narrow(origin),
                   .target = vec3_narrow(origin), .leaf = bsp_leaf_at(bsp, 0, origin)};
    if (!parse_light(log, entity_place(entity, "_light"), "_light", entity_value(entity, "_light"),
                     &light.colour))
        return true;
    const bool by_patch = level->settings.fast || entity_int(log, entity, "_fast", 0) == 1;
    LightSet *set = by_patch ? &sources->by_patch : &sources->by_luxel;
    sources->entity_count++;

    const bool is_environment = entity_is(entity, "light_environment");
    if (is_environment || entity_is(entity, "light_spot") || entity_has(entity, "target")) {
        light.axis = vec3_narrow(direction_of(level, entity, origin));
        if (is_environment || entity_number(log, entity, "_sky", 0) != 0) {
            add_sun(level, sources, set, entity, light);
            return true;
        }
        set_cone(log, entity, &light);
    }
    if (!world_has_room(bsp, origin, LEAST_ROOM))
        return false;
    light.colour = point_colour(level, entity, light.colour);
    if (!is_black(light.colour))
        light_set_add(level->run->arena, set, light);
    return true;
}

static bool is_lamp(const Entity *entity) {
    const char *name = source_class(entity);
    return text_starts(name, "light") && !text_equal(name, "light_surface") &&
           !text_equal(name, "light_shadow") && !text_equal(name, "light_bounce");
}

void add_light_entities(const Level *level, Sources *sources) {
    const Entities *entities = &level->scene->entities;
    const Entity *first_buried = NULL;
    int buried = 0;
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        if (is_lamp(entity) && !add_entity(level, sources, entity) && !buried++)
            first_buried = entity;
        if (sources->entity_count > MAX_LIGHT_ENTITIES)
            log_fatal(level->run->log, entity->place,
                      "the map has more than %d lights; remove some", MAX_LIGHT_ENTITIES);
    }
    if (first_buried)
        log_notice(
            level->run->log, first_buried->place,
            "the light at (%s) is in or on a wall and gives nothing (%d such in all); move it "
            "into the open",
            entity_value(first_buried, "origin"), buried);
}
