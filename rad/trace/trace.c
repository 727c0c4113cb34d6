// The tracer's entry points, which choose a kernel, and the plain twin of each.
#include "rad/trace/tracer.h"

const Tracer *tracer_plain(Arena *arena, const Tracer *tracer) {
    Tracer *twin = COPY(arena, Tracer, tracer, 1);
    twin->plain = true;
    return twin;
}

bool tracer_has_sky(const Tracer *tracer) {
    return tracer->has_sky;
}

bool tracer_has_shades(const Tracer *tracer) {
    return tracer->has_shades;
}

const Caster *tracer_caster(const Tracer *tracer, int caster) {
    return &tracer->casters[caster];
}

void tile_close(Tile *tile) {
    Vec3f point = tile_point(tile, 0);
    Bounds bounds = {point, point};
    for (int i = 1; i < tile->count; i++) {
        point = tile_point(tile, i);
        bounds = bounds_union(bounds, (Bounds){point, point});
    }
    tile->bounds = bounds;
    for (int i = tile->count; i < TILE_POINTS; i++) {
        tile->x[i] = point.x;
        tile->y[i] = point.y;
        tile->z[i] = point.z;
    }
}

bool trace_clear(const Tracer *tracer, RayFilter filter, Vec3f from, Vec3f to, Shade *shade) {
    const Ray ray = {from, vec3f_sub(to, from), 1};
    return SIMD_PICK(tracer->simd, ray_clear)(tracer, filter, ray, shade);
}

static bool sees_sky(const Tracer *tracer, RayFilter filter, Vec3f from, Vec3f direction,
                     Shade *shade) {
    Ray ray = {from, direction, tracer->span};
    const Hit sky = SIMD_PICK(tracer->simd, ray_closest)(tracer, filter, ray, true);
    ray.reach = sky.distance;
    return sky.sky && SIMD_PICK(tracer->simd, ray_clear)(tracer, filter, ray, shade);
}

typedef bool (*RayTest)(const Tracer *tracer, RayFilter filter, Vec3f from, Vec3f light,
                        Shade *shade);

// Follows a ray from each point that is not settled: the shaded ones, or for the twin, all.
static bool settle(const Tracer *tracer, const Bundle *bundle, RayTest reaches, Vec3f light) {
    uint64_t any = 0;
    for (int i = 0; i < bundle->count; i++) {
        TileShades *shades = bundle->shades ? &bundle->shades[i] : NULL;
        uint64_t open = bundle->lit[i] & (tracer->plain ? UINT64_MAX : shades ? shades->shaded : 0);
        if (shades)
            shades->shaded = 0;
        for (; open; open &= open - 1) {
            const int point = lowest_bit(open);
            Shade *shade = shades ? &shades->at[point] : NULL;
            if (!reaches(tracer, bundle->filter, tile_point(&bundle->tiles[i], point), light,
                         shade))
                bundle->lit[i] &= ~(UINT64_C(1) << point);
            else if (shade && (shade->style || !vec3f_equal(shade->tint, grey(1))))
                shades->shaded |= UINT64_C(1) << point;
        }
        any |= bundle->lit[i];
    }
    return any != 0;
}

bool trace_to_point(const Tracer *tracer, const Bundle *bundle, Vec3f light) {
    if (!tracer->plain)
        SIMD_PICK(tracer->simd, shaft_to_point)(tracer, bundle, light);
    return settle(tracer, bundle, trace_clear, light);
}

bool trace_to_sky(const Tracer *tracer, const Bundle *bundle, Vec3f direction) {
    if (!tracer->plain)
        SIMD_PICK(tracer->simd, shaft_to_sky)(tracer, bundle, direction);
    return settle(tracer, bundle, sees_sky, direction);
}

void trace_closest(const Tracer *tracer, RayFilter filter, const Ray *rays, int count, Hit *hits) {
    if (!tracer->plain) {
        SIMD_PICK(tracer->simd, stream_closest)(tracer, filter, rays, count, hits);
        return;
    }
    for (int i = 0; i < count; i++)
        hits[i] = SIMD_PICK(tracer->simd, ray_closest)(tracer, filter, rays[i], false);
}

void trace_sweep(const Tracer *tracer, RayFilter filter, const Tile *tile, Vec3f direction,
                 float reach, float distances[TILE_POINTS]) {
    if (!tracer->plain) {
        SIMD_PICK(tracer->simd, shaft_sweep)(tracer, filter, tile, direction, reach, distances);
        return;
    }
    for (int i = 0; i < TILE_POINTS; i++) {
        const Ray ray = {tile_point(tile, i), direction, reach};
        const Hit hit = SIMD_PICK(tracer->simd, ray_closest)(tracer, filter, ray, false);
        distances[i] = hit.sky ? reach : hit.distance;
    }
}
