// The tracer's entry points, which choose a kernel, and the plain twin of each. Also what a
// polygon does to a ray that it does not simply stop.
#include "rad/trace/tracer.h"

const Tracer *tracer_plain(Arena *arena, const Tracer *tracer) {
    Tracer *twin = COPY(arena, Tracer, tracer, 1);
    twin->plain = true;
    return twin;
}

bool tracer_has_sky(const Tracer *tracer) {
    return tracer->has_sky;
}

Bounds tracer_sky_bounds(const Tracer *tracer) {
    Bounds all = lane_bounds(tracer->sky_nodes, 0);
    for (int i = 1; i < BVH_WIDTH; i++)
        all = bounds_union(all, lane_bounds(tracer->sky_nodes, i));
    return all;
}

bool tracer_has_partial_casters(const Tracer *tracer) {
    return tracer->has_partial_casters;
}

const Caster *tracer_caster(const Tracer *tracer, int caster) {
    return &tracer->casters[caster];
}

// Four at a time, which compilers turn into vectors.
static void close_axis(float *values, int count, float *least, float *most) {
    const float last = values[count - 1];
    float lows[4] = {last, last, last, last}, highs[4] = {last, last, last, last};
    int i = count;
    for (; i % 4; i++)
        values[i] = last;
    for (; i < TILE_POINTS; i += 4)
        for (int k = 0; k < 4; k++)
            values[i + k] = last;
    for (i = 0; i < count; i += 4)
        for (int k = 0; k < 4; k++) {
            lows[k] = min_float(lows[k], values[i + k]);
            highs[k] = max_float(highs[k], values[i + k]);
        }
    *least = min_float(min_float(lows[0], lows[1]), min_float(lows[2], lows[3]));
    *most = max_float(max_float(highs[0], highs[1]), max_float(highs[2], highs[3]));
}

void tile_close(Tile *tile) {
    float *const axes[3] = {tile->x, tile->y, tile->z};
    for (int i = 0; i < 3; i++)
        close_axis(axes[i], tile->count, &tile->bounds.mins.v[i], &tile->bounds.maxs.v[i]);
}

static uint8_t texel_at(const AlphaMask *alpha_mask, Vec3f point) {
    const int sizes[2] = {alpha_mask->width, alpha_mask->height};
    int at[2];
    for (int i = 0; i < 2; i++) {
        const double texel = floorf(texel_coordinate(alpha_mask->axes[i], point));
        at[i] = (int)clamp_double(texel, -1e9, 1e9) % sizes[i];
        at[i] += at[i] < 0 ? sizes[i] : 0;
    }
    return alpha_mask->pixels[at[1] * alpha_mask->width + at[0]];
}

bool polygon_has_hole_at(const Tracer *tracer, const Primitive *polygon, Vec3f point) {
    return texel_at(tracer->alpha_masks[polygon->alpha_mask], point) == CLEAR_TEXEL;
}

static Vec3f texture_tint_at(const Tracer *tracer, const Primitive *polygon, Vec3f point,
                             float texture_tint) {
    const AlphaMask *alpha_mask =
        polygon->alpha_mask < 0 ? NULL : tracer->alpha_masks[polygon->alpha_mask];
    if (!alpha_mask || !alpha_mask->palette)
        return grey(1);
    const uint8_t *rgb = alpha_mask->palette + 3 * texel_at(alpha_mask, point);
    return vec3f_lerp(grey(1), vec3f_scale(vec3f(rgb[0], rgb[1], rgb[2]), 1.0f / 255),
                      texture_tint);
}

void pass_caster(const Tracer *tracer, PassedCasters *passed, const Primitive *polygon,
                 Vec3f point) {
    if (ints_hold(passed->first, passed->count, polygon->caster) ||
        ints_hold(passed->rest.at, passed->rest.count, polygon->caster))
        return;
    if (passed->count < COUNT_OF(passed->first))
        passed->first[passed->count++] = polygon->caster;
    else
        ARRAY_PUSH(&passed->arena, &passed->rest, polygon->caster);

    const Caster *caster = &tracer->casters[polygon->caster];
    Transmission *transmission = &passed->transmission;
    if (vec3f_greatest(caster->tint) > 0)
        transmission->tint = vec3f_mul(transmission->tint, caster->tint);
    if (caster->texture_tint > 0)
        transmission->tint = vec3f_mul(
            transmission->tint, texture_tint_at(tracer, polygon, point, caster->texture_tint));
    if (caster->style && caster->style != transmission->style) {
        transmission->several_styles |= transmission->style != 0;
        if (!transmission->style || caster->style < transmission->style)
            transmission->style = (uint8_t)caster->style;
    }
}

bool trace_clear(const Tracer *tracer, RayFilter filter, Vec3f from, Vec3f to,
                 Transmission *transmission) {
    const Ray ray = {from, vec3f_sub(to, from), 1};
    return SIMD_PICK(tracer->simd, ray_clear)(tracer, filter, ray, transmission);
}

static bool sees_sky(const Tracer *tracer, RayFilter filter, Vec3f from, Vec3f direction,
                     Transmission *transmission) {
    Ray ray = {from, direction, tracer->longest_ray};
    const RayHit sky = SIMD_PICK(tracer->simd, ray_closest)(tracer, filter, ray, true);
    ray.reach = sky.distance;
    return sky.sky && SIMD_PICK(tracer->simd, ray_clear)(tracer, filter, ray, transmission);
}

typedef bool (*RayTest)(const Tracer *tracer, RayFilter filter, Vec3f from, Vec3f light,
                        Transmission *transmission);

// Follows a ray from each point that is not settled: those behind partial casters, or for the twin,
// all.
static void settle(const Tracer *tracer, const RayPacket *packet, RayTest reaches) {
    for (int i = 0; i < packet->count; i++) {
        TileTransmission *transmissions = packet->transmissions ? &packet->transmissions[i] : NULL;
        uint64_t open = packet->lit[i] & (tracer->plain   ? UINT64_MAX
                                          : transmissions ? transmissions->partial
                                                          : 0);
        if (transmissions)
            transmissions->partial = 0;
        for (; open; open &= open - 1) {
            const int point = lowest_bit(open);
            Transmission *transmission = transmissions ? &transmissions->at[point] : NULL;
            if (!reaches(tracer, packet->filter, tile_point(&packet->tiles[i], point),
                         packet->light, transmission))
                packet->lit[i] &= ~(UINT64_C(1) << point);
            else if (transmission &&
                     (transmission->style || !vec3f_equal(transmission->tint, grey(1))))
                transmissions->partial |= UINT64_C(1) << point;
        }
    }
}

typedef void (*ShaftKernel)(const Tracer *tracer, const RayPacket *packets, int count);

static void trace_packets(const Tracer *tracer, const RayPacket *packets, int count,
                          ShaftKernel shafts, RayTest reaches) {
    if (!tracer->plain)
        shafts(tracer, packets, count);
    for (int i = 0; i < count && (tracer->plain || tracer->has_partial_casters); i++)
        settle(tracer, &packets[i], reaches);
}

void trace_to_points(const Tracer *tracer, const RayPacket *packets, int count) {
    trace_packets(tracer, packets, count, SIMD_PICK(tracer->simd, shafts_to_points), trace_clear);
}

void trace_to_sky(const Tracer *tracer, const RayPacket *packets, int count) {
    trace_packets(tracer, packets, count, SIMD_PICK(tracer->simd, shafts_to_sky), sees_sky);
}

RayHit trace_closest(const Tracer *tracer, RayFilter filter, Ray ray) {
    return SIMD_PICK(tracer->simd, ray_closest)(tracer, filter, ray, false);
}

void trace_pencil(const Tracer *tracer, RayFilter filter, const Pencil *pencil, RayHit *hits) {
    if (!tracer->plain) {
        SIMD_PICK(tracer->simd, pencil_closest)(tracer, filter, pencil, hits);
        return;
    }
    for (int i = 0; i < pencil->count; i++)
        hits[i] = trace_closest(tracer, filter, pencil_ray(pencil, i));
}

void trace_fan(const Tracer *tracer, const Fan *fan, float (*distances)[TILE_POINTS]) {
    if (!tracer->plain) {
        SIMD_PICK(tracer->simd, fan_distances)(tracer, fan, distances);
        return;
    }
    for (int k = 0; k < fan->count; k++) {
        const Sweep *sweep = &fan->sweeps[k];
        for (int i = 0; i < sweep->from->count; i++) {
            const Ray ray = {tile_point(sweep->from, i),
                             sweep->ways ? tile_point(sweep->ways, i) : sweep->way, fan->reach};
            const RayHit hit = trace_closest(tracer, fan->filter, ray);
            distances[k][i] = hit.sky ? fan->reach : hit.distance;
        }
        for (int i = sweep->from->count; i % 8; i++)
            distances[k][i] = 0;
    }
}
