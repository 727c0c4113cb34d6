// The light model's formulas, eight samples at a time.
#include "rad/lanes.h"
#include "rad/quake/light/canvas.h"

#define NEAREST_LAMP 0.1f // so that no inverse is infinite

typedef struct {
    V8 points, normals;
} Group;

typedef F8 (*Formula)(const Canvas *canvas, const void *source, Group group);

static ALWAYS_INLINE V8 normals_at(const Canvas *canvas, int slot) {
    return v8_load(canvas->normals[0] + slot, canvas->normals[1] + slot, canvas->normals[2] + slot);
}

static ALWAYS_INLINE bool weigh(const Canvas *canvas, Formula formula, const void *source,
                                float least) {
    uint64_t any = 0;
    for (int t = 0; t < canvas->tile_count; t++) {
        const Tile *tile = &canvas->tiles[t];
        uint64_t lit = 0;
        for (int i = 0, slot = t * TILE_POINTS; i < tile->count; i += 8, slot += 8) {
            const Group group = {tile_points(tile, i), normals_at(canvas, slot)};
            const F8 weights = formula(canvas, source, group);
            f8_store(canvas->weights + slot, weights);
            lit |= (uint64_t)m8_bits(f8_gt(weights, f8(least))) << i;
        }
        any |= canvas->lit[t] = lit & tile_mask(tile);
    }
    return any != 0;
}

static ALWAYS_INLINE F8 by_angle(F8 cosines, float share) {
    return f8_madd(cosines, f8(share), f8(1 - share));
}

static ALWAYS_INLINE F8 by_distance(const Lamp *lamp, F8 distances) {
    const F8 level = f8(lamp->shine.level), unit = f8(FALLOFF_UNIT);
    F8 faded = f8_mul(distances, f8(lamp->fade));
    if (lamp->falloff == FALLOFF_LINEAR)
        return f8_max(f8_sub(level, faded), f8(0));
    if (lamp->falloff == FALLOFF_NONE)
        return level;
    if (lamp->falloff == FALLOFF_SOFT_SQUARE)
        faded = f8_add(faded, unit);
    const F8 inverse = f8_div(unit, f8_max(faded, f8(1e-3f)));
    return f8_mul(level, lamp->falloff == FALLOFF_INVERSE ? inverse : f8_mul(inverse, inverse));
}

static ALWAYS_INLINE F8 by_cone(const Lamp *lamp, F8 cosines) {
    const float sharpness = 1 / max_float(lamp->inner_cosine - lamp->outer_cosine, 1e-7f);
    return f8_clamp(f8_madd(f8_sub(cosines, f8(lamp->inner_cosine)), f8(sharpness), f8(1)), f8(0),
                    f8(1));
}

static ALWAYS_INLINE F8 lamp_formula(const Canvas *canvas, const void *source, Group group) {
    const Lamp *lamp = source;
    if (lamp->falloff == FALLOFF_LOCAL_MINLIGHT)
        return f8(lamp->shine.level);
    const V8 ways = v8_sub(v8_of(lamp->origin), group.points);
    const F8 distances = f8_max(f8_sqrt(v8_dot(ways, ways)), f8(NEAREST_LAMP));
    const F8 inverses = f8_div(f8(1), distances);
    F8 cosines = f8_mul(v8_dot(ways, group.normals), inverses);
    if (lamp->bleeds || canvas->look->two_sided)
        cosines = f8_abs(cosines);
    F8 weights = f8_mul(by_distance(lamp, distances), by_angle(cosines, lamp->shine.angle_share));
    if (lamp->is_spot)
        weights = f8_mul(weights,
                         by_cone(lamp, f8_neg(f8_mul(v8_dot(ways, v8_of(lamp->aim)), inverses))));
    return f8_keep(f8_ge(cosines, f8(0)), weights);
}

static ALWAYS_INLINE F8 emitter_formula(const Canvas *canvas, const void *source, Group group) {
    const Emitter *emitter = source;
    const V8 ways = v8_sub(group.points, v8_of(emitter->origin));
    const F8 distances = f8_max(f8_sqrt(v8_dot(ways, ways)), f8(NEAREST_LAMP));
    const F8 inverses = f8_div(f8(1), distances);
    const F8 leaving = f8_mul(v8_dot(ways, v8_of(emitter->normal)), inverses);
    const F8 arriving =
        canvas->look->two_sided ? f8(1) : f8_neg(f8_mul(v8_dot(ways, group.normals), inverses));
    const F8 angles = emitter->shines_all_ways
                          ? f8_mul(arriving, f8(0.5f))
                          : f8_keep(f8_ge(f8_min(leaving, arriving), f8(-GRAZING_COSINE)),
                                    f8_mul(f8_max(by_angle(leaving, 1 - emitter->spread), f8(0)),
                                           by_angle(arriving, 1 - emitter->spread)));
    const F8 faded = f8_max(f8_mul(f8_add(distances, f8(emitter->setback)), f8(emitter->fade)),
                            f8(emitter->nearest));
    return f8_div(angles, f8_mul(faded, faded));
}

bool SIMD_NAME(weigh_lamp)(const Canvas *canvas, const Lamp *lamp, float least) {
    return weigh(canvas, lamp_formula, lamp, least);
}

bool SIMD_NAME(weigh_emitter)(const Canvas *canvas, const Emitter *emitter, float least) {
    return weigh(canvas, emitter_formula, emitter, least);
}

// A sun behind the normal still gives the share that ignores the angle: only a shadow stops that.
void SIMD_NAME(weigh_sun)(const Canvas *canvas, const Sun *sun) {
    for (int t = 0; t < canvas->tile_count; t++) {
        int slot = t * TILE_POINTS;
        for (uint64_t lit = canvas->lit[t]; lit; lit >>= 8, slot += 8) {
            const F8 cosines = v8_dot(v8_of(sun->direction), normals_at(canvas, slot));
            const F8 facing = canvas->look->two_sided ? f8_abs(cosines) : f8_max(cosines, f8(0));
            f8_store(canvas->weights + slot,
                     f8_mul(f8(sun->shine.level), by_angle(facing, sun->shine.angle_share)));
        }
    }
}

void SIMD_NAME(deposit)(const Canvas *canvas, const float *factors, Vec3f colour,
                        const Layer *layer) {
    for (int t = 0; t < canvas->tile_count; t++) {
        int slot = t * TILE_POINTS;
        for (uint64_t lit = canvas->lit[t]; lit; lit >>= 8, slot += 8) {
            F8 weights = f8_keep(m8_of_bits((unsigned)lit), f8_load(canvas->weights + slot));
            if (factors)
                weights = f8_mul(weights, f8_load(factors + slot));
            for (int i = 0; i < 3; i++)
                f8_store(layer->rgb[i] + slot,
                         f8_madd(weights, f8(colour.v[i]), f8_load(layer->rgb[i] + slot)));
        }
    }
}
