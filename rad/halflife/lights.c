// Half-Life's light entities: points, spots, and suns with their diffuse skies.
#include "common/base/bitset.h"
#include "rad/halflife/halflife.h"

// A stated limit.
enum { MAX_LIGHT_ENTITIES = 1 << 16 };

#define DEFAULT_CONE 10.0

// A light that touches a wall gives nothing in the compilers that maps are tuned to.
#define LEAST_ROOM 0.02

static Vec3 direction_of(const Scene *scene, const Entity *entity, Vec3 origin) {
    Log *log = scene->run->log;
    const Entity *target = key_target(log, scene, entity, "target");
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
static Vec3f point_colour(const Scene *scene, const Entity *entity, Vec3f colour) {
    double fade = entity_number(scene->run->log, entity, "_fade", 0);
    if (fabs(fade) < 1e-6)
        fade = scene->options.fade;
    const double greatest = vec3f_greatest(colour);
    return vec3f_scale(colour, (float)(greatest * greatest / 10 / fade));
}

static const uint64_t *pvs_of(const Scene *scene, int leaf) {
    const Bsp *bsp = &scene->bsp;
    uint64_t *row = NEW(scene->run->arena, uint64_t, bitset_words(bsp->leaves.count));
    if (leaf > 0)
        bsp_leaf_pvs(bsp, leaf, row);
    return row;
}

// Adds a sun, and its sky, from an entity in `leaf` whose light goes along `sun.axis`.
static void add_sun(const Scene *scene, Lights *lights, LightSet *set, const Entity *entity,
                    Light sun, int leaf) {
    Log *log = scene->run->log;
    const RadOptions *options = &scene->options;
    const double spread = key_within(log, entity, "_spread", 0, 0, 180);
    const Vec3f toward = key_light(log, entity, "_diffuse_light", sun.colour);
    const Vec3f away = key_light(log, entity, "_diffuse_light2", toward);
    if (!tracer_has_sky(scene->tracer))
        return;
    const float share = (float)(options->sky / 8); // on open ground
    const SkyLight sky = {vec3f_neg(sun.axis), vec3f_scale(toward, share), vec3f_scale(away, share),
                          sun.style, options->sky_fix ? NULL : pvs_of(scene, leaf)};
    sun.leaf = options->sky_fix ? SKY_LEAVES : leaf;
    if (!is_black(sun.colour) && vec3f_length(sun.axis) > 0)
        lights_add_sun(scene, set, sun, vec3_widen(sun.axis), options->spread ? spread : 0);
    if (is_black(sky.toward) && is_black(sky.away))
        return;
    if (options->soft_sky || options->fast)
        ARRAY_PUSH(scene->run->arena, &lights->skies, sky);
    else
        lights_add_sky(scene, &lights->by_sample, sun, &sky);
}

// Returns false for a light that a wall has swallowed.
static bool add_entity(const Scene *scene, Lights *lights, const Entity *entity) {
    Log *log = scene->run->log;
    const Bsp *bsp = &scene->bsp;
    const Vec3 origin = entity_vec3(log, entity, "origin", vec3(0, 0, 0));
    Light light = light_of_kind(LIGHT_POINT);
    light.style = key_style(log, entity);
    if (!parse_light(log, entity_place(entity, "_light"), "_light", entity_value(entity, "_light"),
                     &light.colour))
        return true;
    const bool by_patch = scene->options.fast || entity_int(log, entity, "_fast", 0) == 1;
    LightSet *set = by_patch ? &lights->by_patch : &lights->by_sample;
    lights->entity_count++;

    const bool is_environment = entity_is(entity, "light_environment");
    if (is_environment || entity_is(entity, "light_spot") || entity_has(entity, "target")) {
        light.axis = vec3_narrow(direction_of(scene, entity, origin));
        if (is_environment || entity_number(log, entity, "_sky", 0) != 0) {
            add_sun(scene, lights, set, entity, light, bsp_leaf_at(bsp, 0, origin));
            return true;
        }
        set_cone(log, entity, &light);
    }
    if (!world_has_room(scene, origin, LEAST_ROOM))
        return false;
    light.colour = point_colour(scene, entity, light.colour);
    if (!is_black(light.colour))
        lights_add_point(scene, set, light, origin,
                         &(LightPlacement){.copies = 1, .place = entity->place});
    return true;
}

static bool is_light(const Entity *entity) {
    const char *name = source_class(entity);
    return text_starts(name, "light") && !text_equal(name, "light_surface") &&
           !text_equal(name, "light_shadow") && !text_equal(name, "light_bounce");
}

static void add_light_entities(const Scene *scene, Lights *lights) {
    const Entities *entities = &scene->entities;
    const Entity *first_buried = NULL;
    int buried = 0;
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        if (is_light(entity) && !add_entity(scene, lights, entity) && !buried++)
            first_buried = entity;
        if (lights->entity_count > MAX_LIGHT_ENTITIES)
            log_fatal(scene->run->log, entity->place,
                      "the map has more than %d lights; remove some", MAX_LIGHT_ENTITIES);
    }
    if (first_buried)
        log_notice(
            scene->run->log, first_buried->place,
            "the light at (%s) is in or on a wall and gives nothing (%d such in all); move it "
            "into the open",
            entity_value(first_buried, "origin"), buried);
}

// zhlt_stylecoring on any light sets the coring of its whole style.
static void read_corings(Scene *scene) {
    const Entities *entities = &scene->entities;
    for (int style = 1; style < ENGINE_STYLES; style++)
        scene->corings[style] = (float)scene->options.coring;
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        if (text_starts(source_class(entity), "light") && entity_has(entity, "zhlt_stylecoring"))
            scene->corings[key_style(scene->run->log, entity)] =
                (float)key_within(scene->run->log, entity, "zhlt_stylecoring", 0, 0, 1e6);
    }
    scene->corings[0] = 0;
}

void halflife_read_lights(Scene *scene, Lights *lights) {
    Run *run = scene->run;
    read_corings(scene);
    add_light_entities(scene, lights);
    texlights_add(scene, lights);
    run_tally(run, "lights", lights->entity_count, 0);
    run_tally(run, "texlight_pieces", lights->area_count, 0);
}
