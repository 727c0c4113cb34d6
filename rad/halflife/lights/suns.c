// Suns as sets of parallel beams, and their diffuse skies.
#include "common/base/bitset.h"
#include "rad/halflife/lights/lights.h"

// Degrees. Points that each turn by this from the last spread evenly, whatever their number.
#define GOLDEN_ANGLE 137.50776405003785

// Directions over the whole sphere under -softsky 0, as many as SDHLT takes.
enum { HARD_SKY_BEAMS = 258 };

// Enough that the steps of a penumbra are finer than a luxel a few hundred units from its caster.
static int beams_for_spread(const Level *level, double spread) {
    const int beams = spread > 0 ? (int)min_double(24 + 8 * spread, 384) : 1;
    return spread > 0 && level->scene->settings.every_ray ? 4 * beams : beams;
}

// Direction `index` of a spiral about an axis, at the cosine `height` from it.
static Vec3f spiral(Vec3f axis, int index, double height) {
    Vec3 u, v;
    const Vec3 w = vec3_widen(axis);
    vec3_basis(vec3_unit(w), &u, &v);
    const double radius = sqrt(max_double(1 - height * height, 0));
    const Vec3 across = vec3_step(vec3_scale(u, cos_degrees(index * GOLDEN_ANGLE)), v,
                                  sin_degrees(index * GOLDEN_ANGLE));
    return vec3_narrow(vec3_step(vec3_scale(w, height), across, radius));
}

static void add_beam(const Level *level, LightSet *set, Light *sun, Vec3f axis, Vec3f colour) {
    const Light beam = {LIGHT_BEAM, sun->style, colour, .axis = axis};
    const int index = ARRAY_PUSH(level->run->arena, &set->lights, beam);
    if (!sun->count++)
        sun->first = index;
}

// Weight falls from the centre as the cosine does, so equal shares lie at these heights.
static void add_sunlight(const Level *level, LightSet *set, Light sun, double spread) {
    const int count = beams_for_spread(level, spread);
    const double rim = cos_degrees(spread);
    for (int i = 0; i < count; i++)
        add_beam(level, set, &sun, spiral(sun.axis, i, rim + (1 - rim) * sqrt((i + 0.5) / count)),
                 vec3f_scale(sun.colour, 1.0f / (float)count));
    light_set_add(level->run->arena, set, sun);
}

static void add_hard_sky(const Level *level, LightSet *set, Light sun, const Dome *dome) {
    for (int i = 0; i < HARD_SKY_BEAMS; i++) {
        const Vec3f axis = spiral(vec3f(0, 0, 1), i, 2 * (i + 0.5) / HARD_SKY_BEAMS - 1);
        // The mean of the cosine over a sphere, counting its far half as 0, is a quarter.
        add_beam(level, set, &sun, axis,
                 vec3f_scale(dome_colour(dome, vec3f_neg(axis)), 4.0f / HARD_SKY_BEAMS));
    }
    light_set_add(level->run->arena, set, sun);
}

static const uint64_t *pvs_of(const Level *level, int leaf) {
    const Bsp *bsp = &level->scene->bsp;
    uint64_t *row = NEW(level->run->arena, uint64_t, bitset_words(bsp->leaves.count));
    if (leaf > 0)
        bsp_leaf_pvs(bsp, leaf, row);
    return row;
}

void add_sun(const Level *level, Sources *sources, LightSet *set, const Entity *entity, Light sun) {
    Log *log = level->run->log;
    const HalflifeSettings *settings = &level->settings;
    const double spread = key_within(log, entity, "_spread", 0, 0, 180);
    const Vec3f toward = key_light(log, entity, "_diffuse_light", sun.colour);
    const Vec3f away = key_light(log, entity, "_diffuse_light2", toward);
    if (!tracer_has_sky(level->tracer))
        return;
    const float share = (float)(settings->sky / 8); // on open ground
    const Dome dome = {vec3f_neg(sun.axis), vec3f_scale(toward, share), vec3f_scale(away, share),
                       sun.style, settings->sky_fix ? NULL : pvs_of(level, sun.leaf)};
    sun.kind = LIGHT_SUN;
    if (settings->sky_fix)
        sun.leaf = SKY_LEAVES;
    if (!is_black(sun.colour) && vec3f_length(sun.axis) > 0)
        add_sunlight(level, set, sun, settings->spread ? spread : 0);
    if (is_black(dome.toward) && is_black(dome.away))
        return;
    if (settings->soft_sky || settings->fast)
        ARRAY_PUSH(level->run->arena, &sources->domes, dome);
    else
        add_hard_sky(level, &sources->by_luxel, sun, &dome);
}
