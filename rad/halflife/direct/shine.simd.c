// How much of a light reaches each point of a tile, eight at a time.
#include "rad/halflife/direct/shine.h"
#include "rad/lanes.h"

// Light that grazes a face closer than this is rounding.
#define LEAST_COSINE 1e-5f

// A point must be this far before a panel, which keeps a panel from lighting its own edge.
#define LEAST_HEIGHT 0.04f

// Caps a panel taken as a point, as solid angle times cosine, where SDHLT caps it.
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

static ALWAYS_INLINE F8 ratio_of(const Light *light, V8 point, V8 normal) {
    const F8 zero = f8(0), one = f8(1);
    const V8 axis = v8_of(light->axis);
    if (light->kind == LIGHT_BEAM) {
        const F8 cosine = f8_neg(v8_dot(normal, axis));
        return f8_keep(f8_gt(cosine, f8(LEAST_COSINE)), cosine);
    }
    const V8 delta = v8_sub(v8_of(light->origin), point);
    const F8 distance = f8_sqrt(f8_max(v8_dot(delta, delta), f8(1e-12f)));
    const F8 inverse = f8_div(one, distance), falloff = f8_min(inverse, one);
    const F8 cosine = f8_mul(v8_dot(delta, normal), inverse);
    F8 ratio = f8_keep(f8_gt(cosine, f8(LEAST_COSINE)), f8_mul(cosine, f8_mul(falloff, falloff)));
    if (light->kind == LIGHT_POINT)
        return ratio;

    const F8 height = f8_neg(v8_dot(delta, axis)), off_axis = f8_mul(height, inverse);
    ratio = f8_mul(ratio, off_axis);
    if (light->kind != LIGHT_SPOT) {
        const M8 before = f8_gt(height, f8(LEAST_HEIGHT));
        ratio = f8_min(ratio, f8(MOST_SIGHT / light->area));
        const M8 near = m8_and(before, f8_lt(distance, f8(light->near)));
        if (m8_any(near)) {
            const F8 exact = f8_div(polygon_sight(light->winding, point, normal), f8(light->area));
            const F8 far = f8_max(f8_madd(distance, f8(2 / light->near), f8(-1)), zero);
            ratio = f8_select(near, f8_madd(far, f8_sub(ratio, exact), exact), ratio);
        }
        ratio = f8_keep(before, ratio);
        if (light->cone_inner <= 0)
            return ratio;
    }
    return f8_mul(ratio, cone_ramp(light, off_axis));
}

uint64_t SIMD_NAME(weigh_light)(const Light *light, const Tile *tile, const Facing *facing,
                                float *ratios) {
    uint64_t reached = 0;
    for (int i = 0; i < tile->count; i += 8) {
        const F8 ratio = ratio_of(light, tile_points(tile, i),
                                  v8_load(facing->x + i, facing->y + i, facing->z + i));
        f8_store(ratios + i, ratio);
        reached |= (uint64_t)m8_bits(f8_gt(ratio, f8(0))) << i;
    }
    return reached & tile_mask(tile);
}

void SIMD_NAME(deposit_light)(const Layer *layer, int first, uint64_t lit, const float *ratios,
                              Vec3f colour) {
    for (int i = 0; i < TILE_POINTS && lit >> i; i += 8) {
        const F8 ratio = f8_keep(m8_of_bits((unsigned)(lit >> i) & 0xff), f8_load(ratios + i));
        for (int channel = 0; channel < 3; channel++) {
            float *sums = layer->rgb[channel] + first + i;
            f8_store(sums, f8_madd(ratio, f8(colour.v[channel]), f8_load(sums)));
        }
    }
}
