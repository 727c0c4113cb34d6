// The formulas of direct light, eight samples at a time.
#include "rad/lanes.h"
#include "rad/lights.h"

#define NEAREST_LIGHT 0.1f // so that no inverse is infinite

// Light that grazes a face closer than this is rounding.
#define LEAST_COSINE 1e-5f

// A point must be this far before an area light, which keeps one from lighting its own edge.
#define LEAST_HEIGHT 0.04f

// Caps an area light taken as a point, as solid angle times cosine, where SDHLT caps it.
#define MOST_SIGHT 0.4f

static ALWAYS_INLINE F8 cone_ramp(const Light *light, F8 cosine) {
    const float width = max_float(light->cone_inner - light->cone_outer, 1e-9f);
    return f8_clamp(f8_mul(f8_sub(cosine, f8(light->cone_outer)), f8(1 / width)), f8(0), f8(1));
}

// One edge's term in Lambert's formula: the angle that it spans, times the cosine between the
// normal and that of the plane through it. The arc cosine is Abramowitz and Stegun's 4.4.45.
static ALWAYS_INLINE F8 edge_term(V8 from, V8 to, V8 normal) {
    const F8 lengths = f8_max(f8_sqrt(f8_mul(v8_dot(from, from), v8_dot(to, to))), f8(1e-12f));
    const F8 inverse = f8_div(f8(1), lengths);
    const F8 cosine = f8_mul(v8_dot(from, to), inverse), size = f8_abs(cosine);
    F8 series = f8_madd(size, f8(-0.0187293f), f8(0.0742610f));
    series = f8_madd(size, f8_madd(size, series, f8(-0.2121144f)), f8(1.5707288f));
    F8 angle_over_sine = f8_div(series, f8_sqrt(f8_add(f8(1), size)));
    const M8 obtuse = f8_lt(cosine, f8(0));
    if (m8_any(obtuse)) {
        const F8 sine = f8_sqrt(f8_max(f8_sub(f8(1), f8_mul(cosine, cosine)), f8(1e-7f)));
        angle_over_sine = f8_select(obtuse, f8_sub(f8_div(f8((float)PI), sine), angle_over_sine),
                                    angle_over_sine);
    }
    return f8_mul(f8_mul(v8_dot(v8_cross(from, to), normal), inverse), angle_over_sine);
}

// The integral of the cosine over the solid angle of a polygon, as far as it is above the horizon.
static F8 polygon_sight(Winding winding, V8 point, V8 normal) {
    const F8 zero = f8(0);
    F8 sum = zero;
    // Where the outline goes below the horizon and comes up again. One more edge joins the two.
    V8 sets = v8(0, 0, 0), rises = sets;
    V8 from = v8_sub(v8_of(vec3_narrow(winding.points[winding.count - 1])), point);
    F8 from_height = v8_dot(from, normal);
    for (int i = 0; i < winding.count; i++) {
        const V8 to = v8_sub(v8_of(vec3_narrow(winding.points[i])), point);
        const F8 to_height = v8_dot(to, normal);
        const M8 from_up = f8_gt(from_height, zero), to_up = f8_gt(to_height, zero);
        const F8 share = f8_div(from_height, f8_sub(from_height, to_height));
        const V8 horizon = v8_add(from, v8_scale(v8_sub(to, from), share));
        sets = v8_select(m8_and_not(from_up, to_up), horizon, sets);
        rises = v8_select(m8_and_not(to_up, from_up), horizon, rises);
        const F8 term =
            edge_term(v8_select(from_up, from, horizon), v8_select(to_up, to, horizon), normal);
        sum = f8_add(sum, f8_keep(m8_or(from_up, to_up), term));
        from = to;
        from_height = to_height;
    }
    return f8_mul(f8_abs(f8_add(sum, edge_term(sets, rises, normal))), f8(0.5f));
}

// The share of a light's colour that eight samples would get, shadows apart.
typedef F8 (*WeightFormula)(const Light *light, bool two_sided, V8 point, V8 normal);

// Points, spots and areas that go by the cosines and the distance squared.
static ALWAYS_INLINE F8 physical_weight(const Light *light, bool two_sided, V8 point, V8 normal) {
    (void)two_sided;
    const F8 zero = f8(0), one = f8(1);
    const V8 axis = v8_of(light->axis);

    const V8 delta = v8_sub(v8_of(light->origin), point);
    const F8 distance = f8_sqrt(f8_max(v8_dot(delta, delta), f8(1e-12f)));
    const F8 inverse = f8_div(one, distance), falloff = f8_min(inverse, one);
    const F8 cosine = f8_mul(v8_dot(delta, normal), inverse);
    F8 weight = f8_keep(f8_gt(cosine, f8(LEAST_COSINE)), f8_mul(cosine, f8_mul(falloff, falloff)));
    if (light->kind == LIGHT_POINT)
        return weight;

    const F8 height = f8_neg(v8_dot(delta, axis)), off_axis = f8_mul(height, inverse);
    weight = f8_mul(weight, off_axis);
    if (light->kind != LIGHT_SPOT) {
        const M8 before = f8_gt(height, f8(LEAST_HEIGHT));
        weight = f8_min(weight, f8(MOST_SIGHT / light->area));
        const M8 near = m8_and(before, f8_lt(distance, f8(light->near)));
        if (m8_any(near)) {
            const F8 exact = f8_div(polygon_sight(light->winding, point, normal), f8(light->area));
            const F8 far = f8_max(f8_madd(distance, f8(2 / light->near), f8(-1)), zero);
            weight = f8_select(near, f8_madd(far, f8_sub(weight, exact), exact), weight);
        }
        weight = f8_keep(before, weight);
        if (light->cone_inner <= 0)
            return weight;
    }
    return f8_mul(weight, cone_ramp(light, off_axis));
}

static ALWAYS_INLINE F8 by_angle(F8 cosines, float share) {
    return f8_madd(cosines, f8(share), f8(1 - share));
}

static ALWAYS_INLINE F8 by_distance(const Light *light, F8 distances) {
    const F8 level = f8(light->level), unit = f8(FALLOFF_UNIT);
    F8 faded = f8_mul(distances, f8(light->fade));
    if (light->falloff == FALLOFF_LINEAR)
        return f8_max(f8_sub(level, faded), f8(0));
    if (light->falloff == FALLOFF_NONE)
        return level;
    if (light->falloff == FALLOFF_SOFT_SQUARE)
        faded = f8_add(faded, unit);
    const F8 inverse = f8_div(unit, f8_max(faded, f8(1e-3f)));
    return f8_mul(level, light->falloff == FALLOFF_INVERSE ? inverse : f8_mul(inverse, inverse));
}

static ALWAYS_INLINE F8 by_cone(const Light *light, F8 cosines) {
    const float sharpness = 1 / max_float(light->cone_inner - light->cone_outer, 1e-7f);
    return f8_clamp(f8_madd(f8_sub(cosines, f8(light->cone_inner)), f8(sharpness), f8(1)), f8(0),
                    f8(1));
}

// Points and spots that have a level, and fade from it as their falloff says.
static ALWAYS_INLINE F8 level_weight(const Light *light, bool two_sided, V8 point, V8 normal) {
    if (light->falloff == FALLOFF_FLAT)
        return f8(light->level);
    const V8 ways = v8_sub(v8_of(light->origin), point);
    const F8 distances = f8_max(v8_length(ways), f8(NEAREST_LIGHT));
    const F8 inverses = f8_div(f8(1), distances);
    F8 cosines = f8_mul(v8_dot(ways, normal), inverses);
    if (light->bleeds || two_sided)
        cosines = f8_abs(cosines);
    F8 weights = f8_mul(by_distance(light, distances), by_angle(cosines, light->angle_share));
    if (light->kind == LIGHT_SPOT)
        weights = f8_mul(
            weights, by_cone(light, f8_neg(f8_mul(v8_dot(ways, v8_of(light->axis)), inverses))));
    return f8_keep(f8_ge(cosines, f8(0)), weights);
}

static ALWAYS_INLINE F8 emitter_falloff(const Light *light, F8 angles, F8 distances) {
    const F8 faded =
        f8_max(f8_mul(f8_add(distances, f8(light->setback)), f8(light->fade)), f8(light->near));
    return f8_div(angles, f8_mul(faded, faded));
}

static ALWAYS_INLINE F8 emitter_weight(const Light *light, bool two_sided, V8 point, V8 normal) {
    const V8 ways = v8_sub(point, v8_of(light->origin));
    const F8 distances = f8_max(v8_length(ways), f8(NEAREST_LIGHT));
    const F8 inverses = f8_div(f8(1), distances);
    const F8 leaving = f8_mul(v8_dot(ways, v8_of(light->axis)), inverses);
    const F8 arriving = two_sided ? f8(1) : f8_neg(f8_mul(v8_dot(ways, normal), inverses));
    const F8 angles = light->shines_all_ways
                          ? f8_mul(arriving, f8(0.5f))
                          : f8_keep(f8_ge(f8_min(leaving, arriving), f8(-GRAZING_COSINE)),
                                    f8_mul(f8_max(by_angle(leaving, light->angle_share), f8(0)),
                                           by_angle(arriving, light->angle_share)));
    return emitter_falloff(light, angles, distances);
}

// A sun behind the normal still gives the share that ignores the angle: only a shadow stops that.
static ALWAYS_INLINE F8 sun_weight(const Light *light, bool two_sided, V8 point, V8 normal) {
    (void)point;
    const F8 cosines = f8_neg(v8_dot(normal, v8_of(light->axis)));
    const F8 facing = two_sided ? f8_abs(cosines) : f8_max(cosines, f8(0));
    return f8_mul(f8(light->level), by_angle(facing, light->angle_share));
}

// A linear light ends within sight, and most faces that it reaches lie partly beyond.
static ALWAYS_INLINE bool fades_before(const Light *light, Bounds box) {
    if (light->falloff != FALLOFF_LINEAR || light->fade <= 0)
        return false;
    const Vec3f gap = vec3f_sub(bounds_nearest(box, light->origin), light->origin);
    return vec3f_dot(gap, gap) * light->fade * light->fade > light->level * light->level;
}

static ALWAYS_INLINE bool attenuate_by(WeightFormula formula, const Exposure *exposure,
                                       bool only_lit) {
    const Light light = *exposure->light; // so that what the formula reads stays in registers
    const Samples *samples = exposure->samples;
    const bool two_sided = samples->material->two_sided;
    const float *x = samples->normals[0], *y = samples->normals[1], *z = samples->normals[2];
    float *stored = exposure->weights;
    uint64_t any = 0;
    for (int t = 0; t < samples->tile_count; t++) {
        const Tile *tile = &samples->tiles[t];
        const uint64_t tried = only_lit ? exposure->lit[t] : tile_mask(tile);
        const bool is_beyond = formula == level_weight && fades_before(&light, tile->bounds);
        const int count = tried && !is_beyond ? tile->count : 0;
        uint64_t lit = 0;
        for (int i = 0, slot = t * TILE_POINTS; i < count; i += 8, slot += 8) {
            const F8 weights = formula(&light, two_sided, tile_points(tile, i),
                                       v8_load(x + slot, y + slot, z + slot));
            f8_store(stored + slot, weights);
            lit |= (uint64_t)m8_bits(f8_gt(weights, f8(light.gate))) << i;
        }
        any |= exposure->lit[t] = lit & tried;
    }
    return any != 0;
}

bool SIMD_NAME(attenuate)(const Exposure *exposure) {
    const Light *light = exposure->light;
    if (light->kind == LIGHT_SUN)
        return attenuate_by(sun_weight, exposure, true);
    if (light->kind == LIGHT_EMITTER)
        return attenuate_by(emitter_weight, exposure, false);
    if (light->falloff == FALLOFF_PHYSICAL)
        return attenuate_by(physical_weight, exposure, false);
    return attenuate_by(level_weight, exposure, false);
}

// The most that the cosine can be, to something that is `heights` before a plane and no nearer than
// 1 / `inverses`.
static ALWAYS_INLINE F8 most_cosine(F8 heights, F8 inverses) {
    return f8_clamp(f8_mul(heights, inverses), f8(0), f8(1));
}

// This is emitter_weight, with each factor at its greatest over the samples' box.
void SIMD_NAME(bound_emitters)(const EmitterBlock *block, const Light *manner,
                               const Samples *samples, float *most, uint64_t *reaching) {
    const Vec3f middle = vec3f_scale(vec3f_add(samples->bounds.mins, samples->bounds.maxs), 0.5f);
    const V8 half = v8_of(vec3f_sub(samples->bounds.maxs, middle));
    const bool has_back = samples_have_back(samples);
    const F8 zero = f8(0);
    for (int i = 0; i < block->count; i += 8) {
        const V8 origins =
            v8_load(block->origins[0] + i, block->origins[1] + i, block->origins[2] + i);
        const V8 axes = v8_load(block->axes[0] + i, block->axes[1] + i, block->axes[2] + i);
        const V8 ways = v8_sub(v8_of(middle), origins), past = v8_sub(v8_abs(ways), half);
        const V8 gaps = {f8_max(past.x, zero), f8_max(past.y, zero), f8_max(past.z, zero)};
        const F8 distances = f8_max(v8_length(gaps), f8(NEAREST_LIGHT));
        const F8 inverses = f8_div(f8(1), distances);
        const F8 ahead = f8_add(v8_dot(ways, axes), v8_dot(half, v8_abs(axes)));
        const F8 heights = f8_sub(v8_dot(origins, v8_of(samples->normal)), f8(samples->dist));
        const F8 arriving = has_back ? most_cosine(heights, inverses) : f8(1);
        const F8 angles =
            manner->shines_all_ways
                ? f8_mul(arriving, f8(0.5f))
                : f8_keep(f8_ge(ahead, f8(-BEHIND_MARGIN)),
                          f8_mul(by_angle(most_cosine(ahead, inverses), manner->angle_share),
                                 by_angle(arriving, manner->angle_share)));
        const F8 weights = emitter_falloff(manner, angles, distances);
        const F8 lights = f8_mul(weights, f8_load(block->powers + i));
        const M8 reaches = m8_and(f8_gt(weights, f8_load(block->gates + i)), f8_gt(lights, zero));
        f8_store(most + i, lights);
        reaching[i / 64] |= (uint64_t)m8_bits(reaches) << i % 64;
    }
}

void SIMD_NAME(accumulate)(const Exposure *exposure, const float *factors, const Layer *layer) {
    const V8 colour = v8_of(exposure->colour);
    const float *from = exposure->weights;
    float *red = layer->rgb[0], *green = layer->rgb[1], *blue = layer->rgb[2];
    for (int t = 0; t < exposure->samples->tile_count; t++) {
        int slot = t * TILE_POINTS;
        for (uint64_t lit = exposure->lit[t]; lit; lit >>= 8, slot += 8) {
            F8 weights = f8_keep(m8_of_bits((unsigned)lit), f8_load(from + slot));
            if (factors)
                weights = f8_mul(weights, f8_load(factors + slot));
            f8_store(red + slot, f8_madd(weights, colour.x, f8_load(red + slot)));
            f8_store(green + slot, f8_madd(weights, colour.y, f8_load(green + slot)));
            f8_store(blue + slot, f8_madd(weights, colour.z, f8_load(blue + slot)));
        }
    }
}
