// Places the lamps of a light: spread by _deviance, aimed at its target, and moved out of walls.
#include "rad/quake/sources/reading.h"

#define NUDGE 2 // takes a light that lies on a wall out past the wall's samples

double even_jitter(int index, int base) {
    double value = 0.5, weight = 1;
    for (; index; index /= base) {
        weight /= base;
        value += weight * (index % base);
    }
    return 2 * (value - floor(value)) - 1;
}

// A light on a wall counts as in it.
static bool is_walled(const Bsp *bsp, Vec3 point) {
    for (int i = 0; i < 8; i++) {
        const Vec3 corner = vec3(i & 1 ? 0.1 : -0.1, i & 2 ? 0.1 : -0.1, i & 4 ? 0.1 : -0.1);
        if (contents_are_opaque(bsp_contents_at(bsp, 0, 0, vec3_add(point, corner))))
            return true;
    }
    return false;
}

static Vec3 out_of_walls(const Bsp *bsp, Vec3 origin) {
    if (!is_walled(bsp, origin))
        return origin;
    for (int i = 0; i < 6; i++) {
        Vec3 moved = origin;
        moved.v[i / 2] += i % 2 ? NUDGE : -NUDGE;
        if (!is_walled(bsp, moved))
            return moved;
    }
    return origin;
}

static void aim_at_target(Lamp *lamp, const LightEntity *light, const WorldSettings *world,
                          Vec3 origin) {
    const Vec3 way = vec3_sub(keys_vec3((Keys){light->target}, "origin", vec3(0, 0, 0)), origin);
    lamp->aim = vec3_narrow(vec3_unit(way));
    if (world->spot_auto_falloff <= 0 || lamp->falloff != FALLOFF_LINEAR ||
        keys_find(light->keys, "falloff") || lamp->outer_cosine < 0.01f)
        return;
    // It fades out as far past its target as its cone is wide there, from the axis.
    const double tangent = sqrtf(1 - lamp->outer_cosine * lamp->outer_cosine) / lamp->outer_cosine;
    lamp->fade = (float)(lamp->shine.level / max_double(vec3_length(way) * (1 + tangent), 1));
}

void lamps_add(Reading *reading, const LightEntity *light, Vec3 origin) {
    Scene *scene = reading->scene;
    const WorldSettings *world = &reading->settings->world;
    Lamp lamp = light->lamp;
    if (lamp.shine.level == 0)
        return;
    if (reading->sources.lamps.count + light->copies > MAX_LAMPS)
        log_fatal(scene->run->log, light->keys.entity->place,
                  "this light takes the map past %d lights; lower its _samples, or raise "
                  "-surflight_subdivide",
                  MAX_LAMPS);
    if (lamp.falloff != FALLOFF_LINEAR &&
        (lamp.falloff != FALLOFF_LOCAL_MINLIGHT || world->adds_minlight > 0))
        lamp.shine.level /= (float)light->copies;
    for (int i = 0; i < light->copies; i++) {
        const Vec3 jitter = vec3(even_jitter(i, 2), even_jitter(i, 3), even_jitter(i, 5));
        const Vec3 place = vec3_step(origin, jitter, light->deviance);
        if (light->target)
            aim_at_target(&lamp, light, world, place);
        lamp.origin = vec3_narrow(light->leaves_walls ? out_of_walls(&scene->bsp, place) : place);
        ARRAY_PUSH(scene->run->arena, &reading->sources.lamps, lamp);
    }
}
