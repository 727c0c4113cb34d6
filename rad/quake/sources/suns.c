// Suns. A penumbra and a sky dome are each many faint ones.
#include "rad/quake/sources/reading.h"

static void add_sun(Reading *reading, Sun sun, Vec3 direction) {
    sun.direction = vec3_narrow(direction);
    ARRAY_PUSH(reading->scene->run->arena, &reading->sources.suns, sun);
}

// `travel` is the way that the light goes.
static void add_with_penumbra(Reading *reading, Sun sun, Vec3 travel, double penumbra) {
    if (sun.shine.level == 0)
        return;
    const Vec3 back = vec3_unit(vec3_neg(travel));
    if (penumbra == 0) {
        add_sun(reading, sun, back);
        return;
    }
    const int count = reading->settings->sun_samples;
    const double yaw = atan2_degrees(back.y, back.x), pitch = 90 - acos_degrees(back.z);
    sun.shine.level /= (float)count;
    for (int i = 0; i < count; i++) {
        // A lattice: every sun has a pitch of its own, and so has each a yaw.
        const double turn = even_jitter(i, 2) + 1.0 / count, tilt = (2.0 * i + 1) / count - 1;
        add_sun(reading, sun, vec3_of_angles(yaw + penumbra * turn, pitch + penumbra * tilt));
    }
}

// Rings of suns, each turned a little from the last, and one at the pole. `up` is 1 or -1.
static void add_dome(Reading *reading, Sun sun, double up) {
    if (sun.shine.level == 0 || sun.shine.darkens)
        return;
    const int quarter = (reading->settings->sun_samples - 1) / 4;
    const int rings = max_int((int)round(sqrt(quarter)), 1), per_ring = 4 * rings;
    sun.shine.level /= (float)(rings * per_ring + 1);
    for (int ring = 0; ring < rings; ring++)
        for (int i = 0; i < per_ring; i++) {
            const double yaw = 180 + 360 * (i + (double)ring / rings) / per_ring;
            add_sun(reading, sun, vec3_of_angles(yaw, up * 90 * (ring + 0.5) / (rings + 1)));
        }
    add_sun(reading, sun, vec3(0, 0, up));
}

static Sun world_sun(const WorldSettings *world, const SkySettings *sky, int dirt) {
    const Shine shine = {.level = (float)fabs(sky->level),
                         .colour = vec3f_scale(colour_of_key(sky->colour), sky->level < 0 ? -1 : 1),
                         .angle_share = (float)world->angle_share,
                         .darkens = sky->level < 0,
                         .dirt = {switch_or(dirt, world->dirt > 0)}};
    return (Sun){.shine = shine, .texture = ""};
}

void suns_add_world(Reading *reading) {
    const WorldSettings *world = &reading->settings->world;
    const SkySettings *const suns[] = {&world->sun, &world->second_sun};
    for (int i = 0; i < COUNT_OF(suns); i++)
        add_with_penumbra(reading, world_sun(world, suns[i], world->sun_dirt),
                          vec3_of_angles(suns[i]->mangle.x, suns[i]->mangle.y), world->penumbra);
    add_dome(reading, world_sun(world, &world->upper_dome, world->dome_dirt), 1);
    add_dome(reading, world_sun(world, &world->lower_dome, world->dome_dirt), -1);
}

void suns_add_entity(Reading *reading, const LightEntity *light) {
    const Keys keys = light->keys;
    Sun sun = {.shine = light->lamp.shine, .texture = keys_text(keys, "suntexture")};
    sun.shine.dirt = (DirtRule){sun.shine.dirt.applies};
    if (keys_int(keys, "sun", 0) <= 0) {
        add_dome(reading, sun, keys_int(keys, "sunlight2", 0) > 0 ? 1 : -1);
        return;
    }
    const Vec3 zero = vec3(0, 0, 0), origin = keys_vec3(keys, "origin", zero);
    Vec3 travel = vec3_widen(light->lamp.aim);
    if (light->target) {
        travel = vec3_sub(keys_vec3((Keys){light->target}, "origin", zero), origin);
    } else if (!light->lamp.is_spot) {
        log_warning(keys.log, keys.entity->place,
                    "this sun has no direction, so it shines towards (0 0 0); give it a mangle or "
                    "a target");
        travel = vec3_neg(origin);
    }
    add_with_penumbra(reading, sun, vec3_length(travel) > 0 ? travel : vec3(0, 0, -1),
                      light->deviance);
}
