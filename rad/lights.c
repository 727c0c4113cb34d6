// Lights that are placed by a point or a direction. A soft shadow is many copies of one light:
// spread through its radius, over a sun's penumbra, or over the whole sky.
#include "rad/lights.h"

#define NUDGE 2 // takes a light that lies on a wall out past the wall's samples

// Degrees. Points that each turn by this from the last spread evenly, whatever their number.
#define GOLDEN_ANGLE 137.50776405003785

// A sun that goes wholly by the cosine, and grazes a face closer than this, is rounding.
#define SUN_GATE 1e-5f

// Point `index` of a sequence that fills (-1, 1) evenly and starts at 0. Those of different prime
// bases, taken together, fill a square or a cube.
static double even_jitter(int index, int base) {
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

static Vec3 out_of_walls(const Scene *scene, Vec3 origin) {
    const Bsp *bsp = &scene->bsp;
    if (world_has_room(scene, origin, 1) || !is_walled(bsp, origin))
        return origin;
    for (int i = 0; i < 6; i++) {
        Vec3 moved = origin;
        moved.v[i / 2] += i % 2 ? NUDGE : -NUDGE;
        if (!is_walled(bsp, moved))
            return moved;
    }
    return origin;
}

static void aim_at_target(Light *light, const LightPlacement *placement, Vec3 origin) {
    const Vec3 way = vec3_sub(placement->target, origin);
    light->axis = vec3_narrow(vec3_unit(way));
    if (!placement->fades_past_target || light->cone_outer < 0.01f)
        return;
    // It fades out as far past its target as its cone is wide there, from the axis.
    const double tangent = sqrtf(1 - light->cone_outer * light->cone_outer) / light->cone_outer;
    light->fade = (float)(light->level / max_double(vec3_length(way) * (1 + tangent), 1));
}

// The copies of a linear light each keep its whole level, as in ericw-tools.
static void share_among_copies(const Scene *scene, Light *light, int copies) {
    const bool raises = light->effect == LIGHT_RAISES && scene->options.adds_minlight <= 0;
    if (light->falloff == FALLOFF_PHYSICAL)
        light->colour = vec3f_scale(light->colour, 1 / (float)copies);
    else if (light->falloff != FALLOFF_LINEAR && !raises)
        light->level /= (float)copies;
}

void lights_add_point(const Scene *scene, LightSet *set, Light light, Vec3 origin,
                      const LightPlacement *placement) {
    if (light.level == 0)
        return;
    if (set->roots.count + placement->copies > MAX_LIGHTS)
        log_fatal(scene->run->log, placement->place,
                  "this light takes the map past %d lights; lower its _samples, or raise "
                  "-surflight_subdivide",
                  MAX_LIGHTS);
    share_among_copies(scene, &light, placement->copies);
    const float strength = fabsf(light.colour.x + light.colour.y + light.colour.z) / 3;
    light.gate = (float)scene->options.gate / max_float(strength, 1e-6f);
    for (int i = 0; i < placement->copies; i++) {
        const Vec3 jitter = vec3(even_jitter(i, 2), even_jitter(i, 3), even_jitter(i, 5));
        const Vec3 place = vec3_step(origin, jitter, placement->radius);
        if (placement->has_target)
            aim_at_target(&light, placement, place);
        light.origin = vec3_narrow(placement->leaves_walls ? out_of_walls(scene, place) : place);
        // A light that the world does not shadow shines through walls.
        light.leaf = light.shadow_channels & DEFAULT_CHANNEL
                         ? bsp_leaf_at(&scene->bsp, 0, vec3_widen(light.origin))
                         : ALL_LEAVES;
        light_set_add(scene->run->arena, set, light);
    }
}

static void add_direction(const Scene *scene, LightSet *set, Light sun, Vec3f axis) {
    sun.kind = LIGHT_SUN;
    sun.axis = axis;
    sun.gate = sun.falloff == FALLOFF_PHYSICAL ? SUN_GATE : 0;
    light_set_add(scene->run->arena, set, sun);
}

// The way that light goes from a sun at this yaw and pitch.
static Vec3f travel_from(double yaw, double pitch) {
    return vec3f_neg(vec3_narrow(vec3_of_angles(yaw, pitch)));
}

Vec3f spiral_direction(Vec3f axis, int index, double height) {
    Vec3 u, v;
    const Vec3 w = vec3_widen(axis);
    vec3_basis(vec3_unit(w), &u, &v);
    const double radius = sqrt(max_double(1 - height * height, 0));
    const Vec3 across = vec3_step(vec3_scale(u, cos_degrees(index * GOLDEN_ANGLE)), v,
                                  sin_degrees(index * GOLDEN_ANGLE));
    return vec3_narrow(vec3_step(vec3_scale(w, height), across, radius));
}

// A round penumbra, with enough directions that its steps are finer than a luxel a few hundred
// units from its caster. Weight falls from the centre as the cosine does, so equal shares lie at
// these heights.
static void add_spiral(const Scene *scene, LightSet *set, Light sun, Vec3f axis, double spread) {
    const int usual = (int)min_double(24 + 8 * spread, 384);
    const int count = spread == 0 ? 1 : scene->options.every_ray ? 4 * usual : usual;
    const double edge = cos_degrees(spread);
    sun.colour = vec3f_scale(sun.colour, 1.0f / (float)count);
    for (int i = 0; i < count; i++)
        add_direction(scene, set, sun,
                      spiral_direction(axis, i, edge + (1 - edge) * sqrt((i + 0.5) / count)));
}

// A square penumbra: every direction has a pitch of its own, and so has each a yaw.
static void add_lattice(const Scene *scene, LightSet *set, Light sun, Vec3 back, double spread) {
    const int count = scene->options.sun_samples;
    const double yaw = atan2_degrees(back.y, back.x), pitch = 90 - acos_degrees(back.z);
    sun.level /= (float)count;
    for (int i = 0; i < count; i++) {
        const double turn = even_jitter(i, 2) + 1.0 / count, tilt = (2.0 * i + 1) / count - 1;
        add_direction(scene, set, sun, travel_from(yaw + spread * turn, pitch + spread * tilt));
    }
}

void lights_add_sun(const Scene *scene, LightSet *set, Light sun, Vec3 travel, double spread) {
    if (sun.level == 0)
        return;
    if (scene->rules->penumbra == PENUMBRA_SPIRAL)
        add_spiral(scene, set, sun, vec3_narrow(travel), spread);
    else if (spread > 0)
        add_lattice(scene, set, sun, vec3_unit(vec3_neg(travel)), spread);
    else
        add_direction(scene, set, sun, vec3_narrow(vec3_unit(travel)));
}

// Each ring is turned a little from the last, and one more sun stands at the pole.
void lights_add_dome(const Scene *scene, LightSet *set, Light sun, double up) {
    if (sun.level == 0 || sun.effect == LIGHT_SUBTRACTS)
        return;
    const int quarter = (scene->options.sun_samples - 1) / 4;
    const int rings = max_int((int)round(sqrt(quarter)), 1), per_ring = 4 * rings;
    sun.level /= (float)(rings * per_ring + 1);
    for (int ring = 0; ring < rings; ring++)
        for (int i = 0; i < per_ring; i++) {
            const double yaw = 180 + 360 * (i + (double)ring / rings) / per_ring;
            add_direction(scene, set, sun, travel_from(yaw, up * 90 * (ring + 0.5) / (rings + 1)));
        }
    add_direction(scene, set, sun, vec3f(0, 0, (float)-up));
}

void lights_add_sky(const Scene *scene, LightSet *set, Light sun, const SkyLight *sky) {
    const int count = directions_at_level(scene->options.sky_level);
    for (int i = 0; i < count; i++) {
        const Vec3f axis = spiral_direction(vec3f(0, 0, 1), i, 2 * (i + 0.5) / count - 1);
        // The mean of the cosine over a sphere, counting its far half as 0, is a quarter.
        sun.colour = vec3f_scale(sky_colour(sky, vec3f_neg(axis)), 4.0f / (float)count);
        add_direction(scene, set, sun, axis);
    }
}
