// What a patch sees, found by casting rays over its hemisphere. The rays are spread as the cosine
// is, so the light that it receives is simply the mean of what they meet.
#include "common/base/bitset.h"
#include "rad/bounce/patches.h"

#include <string.h>

// More than the diagonal of the largest world, which is 65536 a side.
#define RAY_REACH 131072.0f

#define RADIOSITY_RAYS ((RayFilter){RADIOSITY_CHANNEL, ANY_MODEL})

// A ray goes on from this far past a pane.
#define PAST_PANE 0.02f

// Less than this never shows, and would spread every style over the whole map.
#define FAINTEST 1e-4f

void sum_add_filtered(StyleSum *sum, const PatchLight *light, Vec3f filter, int gate) {
    for (int slot = 0; light_has(light, slot); slot++)
        sum_add(sum, style_through(light_style(light, slot), gate),
                vec3f_mul(light->rgb[slot], filter));
}

PatchLight light_of_sum(const StyleSum *sum, float factor) {
    PatchLight light = {.rgb = {vec3f_scale(sum->rgb[0], factor)}};
    uint64_t left = sum->used;
    for (int slot = 1; slot < PATCH_STYLES && left; slot++) {
        int best = lowest_bit(left);
        for (uint64_t rest = left & (left - 1); rest; rest &= rest - 1)
            if (vec3f_greatest(sum->rgb[lowest_bit(rest)]) > vec3f_greatest(sum->rgb[best]))
                best = lowest_bit(rest);
        if (vec3f_greatest(sum->rgb[best]) * factor < FAINTEST)
            break;
        light.rgb[slot] = vec3f_scale(sum->rgb[best], factor);
        light.styles[slot - 1] = (uint8_t)best;
        left &= ~(UINT64_C(1) << best);
    }
    return light;
}

typedef ARRAY(FilteredTransfer) FilteredTransfers;

const PatchGatherer *gatherer_new(const Scene *scene, const Lights *lights,
                                  const Patches *patches) {
    PatchGatherer *gatherer = NEW_RAW(scene->run->arena, PatchGatherer, 1);
    gatherer->scene = scene;
    gatherer->lights = lights;
    gatherer->patches = patches;
    gatherer->has_sky = NEW(scene->run->arena, bool, patches->count);
    for (int i = 0; i < TURN_STEPS; i++) {
        gatherer->turns[i][0] = (float)cos_degrees((i + 0.5) * 360 / TURN_STEPS);
        gatherer->turns[i][1] = (float)sin_degrees((i + 0.5) * 360 / TURN_STEPS);
    }
    return gatherer;
}

// A patch's rays are a rank-1 lattice: as they go once round the normal in even steps, they sweep
// this many times from the horizon to the zenith. Doubling their number puts new ones between the
// old. The multiplier is among those that spread 16 to 512 rays most evenly over a hemisphere, and
// of those it has the best continued fractions for more. It leaves an eighth less noise than
// Sobol's sequence does.
#define LATTICE_MULTIPLIER 19817u

// A batch's rays that have yet to be aimed. The lattice's coordinates are 32-bit fractions.
typedef struct {
    Vec3f origin, normal, u, v;
    float fade_power;
    uint32_t turn, height; // of the first ray
    uint32_t step;         // of the turn
    int next, total;
    int skip; // a ray whose number has none of these bits has been cast before
} RaySpread;

// The lattice is shifted by the patch's place, so that a change elsewhere leaves its rays alone.
static RaySpread spread_rays(const PatchGatherer *gatherer, RayBatch cast, bool is_behind) {
    const Patch *patch = &gatherer->patches->at[cast.patch];
    uint32_t bits[3];
    memcpy(bits, patch->origin.v, sizeof bits);
    const uint64_t seed = hash_join(hash_u64((uint64_t)bits[0] << 32 | bits[1]), bits[2]);
    RaySpread spread = {patch->origin,
                        patch->normal,
                        .fade_power = material_of(gatherer->scene, patch->face)->fade_power,
                        .turn = (uint32_t)(seed >> 32),
                        .height = (uint32_t)seed,
                        .step = UINT32_MAX / (uint32_t)cast.total + 1,
                        .next = cast.had ? 1 : 0,
                        .total = cast.total,
                        .skip = cast.had ? cast.total / cast.had - 1 : -1};
    if (is_behind) {
        spread.origin = vec3f_add(spread.origin, step_behind(gatherer->scene, patch->face));
        spread.normal = vec3f_neg(spread.normal);
    }
    Vec3 u, v;
    vec3_basis(vec3_widen(spread.normal), &u, &v);
    spread.u = vec3_narrow(u);
    spread.v = vec3_narrow(v);
    return spread;
}

// The next wedge of the hemisphere; false if there is none. info_angularfade changes the power of
// the cosine that the rays are spread by.
static bool aim_pencil(const PatchGatherer *gatherer, RaySpread *spread, Pencil *pencil) {
    if (spread->next >= spread->total)
        return false;
    *pencil = (Pencil){.origin = spread->origin, .reach = RAY_REACH};
    int count = 0, next = spread->next;
    for (; count < PENCIL_RAYS && next < spread->total; count++) {
        const uint32_t along = (uint32_t)next * spread->step;
        const uint32_t height = spread->height + along * LATTICE_MULTIPLIER;
        const float *turn = gatherer->turns[(spread->turn + along) / (UINT32_MAX / TURN_STEPS + 1)];
        pencil->x[count] = turn[0];
        pencil->y[count] = turn[1];
        pencil->z[count] = ((float)(height >> 9) + 0.5f) * 0x1p-23f; // the cosine, squared
        next += (next + 1) & spread->skip ? 1 : 2;
    }
    pencil->count = count;
    spread->next = next;
    for (int i = 0; spread->fade_power != 1 && i < count; i++)
        pencil->z[i] = (float)pow_portable(pencil->z[i], 2 / (1 + (double)spread->fade_power));
    const Vec3f u = spread->u, v = spread->v, normal = spread->normal;
    for (int i = 0; i < PENCIL_RAYS; i++) {
        const float up = sqrtf(pencil->z[i]), out = sqrtf(1 - pencil->z[i]);
        const float s = pencil->x[i] * out, t = pencil->y[i] * out;
        pencil->x[i] = u.x * s + v.x * t + normal.x * up;
        pencil->y[i] = u.y * s + v.y * t + normal.y * up;
        pencil->z[i] = u.z * s + v.z * t + normal.z * up;
    }
    return true;
}

static inline int patch_met(const PatchGatherer *gatherer, const Ray *ray, const RayHit *hit) {
    if (hit->face < 0 || hit->behind)
        return -1;
    return patch_at(gatherer->patches, hit->face,
                    vec3f_step(ray->origin, ray->direction, hit->distance));
}

static inline bool is_pane(const PatchGatherer *gatherer, const RayHit *hit) {
    const Tracer *tracer = gatherer->scene->tracer;
    return hit->caster > 0 && !is_black(tracer_caster(tracer, hit->caster)->tint);
}

// Follows a ray through all that lets light pass. Each pane reflects, and filters what lies beyond
// it, once for its whole entity.
static void follow_ray(const PatchGatherer *gatherer, Arena *arena, Ray ray, RayHit hit,
                       Vec3f share, FilteredTransfers *found) {
    const Scene *scene = gatherer->scene;
    Ints passed = {0};
    Vec3f tint = grey(1);
    for (int gate = 0; gate >= 0;) {
        const int patch = patch_met(gatherer, &ray, &hit);
        if (hit.sky)
            ARRAY_PUSH(arena, found,
                       (FilteredTransfer){-1, gate, vec3f_mul(share, tint), ray.direction});
        else if (patch >= 0)
            ARRAY_PUSH(
                arena, found,
                (FilteredTransfer){patch, gate,
                                   vec3f_mul(transfer_of(scene, share), bounce_tint(scene, tint))});
        const Vec3f beyond = vec3f_step(ray.origin, ray.direction, hit.distance + PAST_PANE);
        // Far outside any world, a float cannot take so small a step.
        if (!is_pane(gatherer, &hit) || vec3f_equal(beyond, ray.origin))
            return;
        const Caster *caster = tracer_caster(scene->tracer, hit.caster);
        if (ints_add_once(arena, &passed, hit.caster))
            tint = vec3f_mul(tint, caster->tint);
        gate = style_through(gate, caster->style);
        ray.origin = beyond;
        hit = trace_closest(scene->tracer, RADIOSITY_RAYS, ray);
    }
}

static void follow_pencils(const PatchGatherer *gatherer, Arena *arena, RaySpread spread,
                           Vec3f share, FilteredTransfers *found) {
    for (Pencil pencil; aim_pencil(gatherer, &spread, &pencil);) {
        RayHit hits[PENCIL_RAYS];
        trace_pencil(gatherer->scene->tracer, RADIOSITY_RAYS, &pencil, hits);
        for (int i = 0; i < pencil.count; i++)
            follow_ray(gatherer, arena, pencil_ray(&pencil, i), hits[i], share, found);
    }
}

// For rays that count as one each. Only those that meet a pane are `filtered`.
static void record_pencil(const PatchGatherer *gatherer, Arena *arena, const Pencil *pencil,
                          Transfers *seen, FilteredTransfers *filtered) {
    RayHit hits[PENCIL_RAYS];
    trace_pencil(gatherer->scene->tracer, RADIOSITY_RAYS, pencil, hits);
    int count = seen->plain_count;
    for (int i = 0; i < pencil->count; i++) {
        const Ray ray = pencil_ray(pencil, i);
        if (is_pane(gatherer, &hits[i])) {
            follow_ray(gatherer, arena, pencil_ray(pencil, i), hits[i], grey(1), filtered);
        } else if (hits[i].sky) {
            seen->sky_count++;
            seen->sky_directions = vec3f_add(seen->sky_directions, ray.direction);
        } else {
            const int patch = seen->plain[count] = patch_met(gatherer, &ray, &hits[i]);
            count += patch >= 0;
        }
    }
    seen->plain_count = count;
}

Transfers transfers_trace(const PatchGatherer *gatherer, Arena *arena, Arena *scratch,
                          RayBatch cast) {
    const Scene *scene = gatherer->scene;
    const ArenaMark mark = arena_mark(scratch);
    const Material *material = material_of(scene, gatherer->patches->at[cast.patch].face);
    // What the faded cosine sums to over the hemisphere, against the plain one.
    const float gain = 2 * material->fade_scale / (1 + material->fade_power);
    const Vec3f share = vec3f_scale(vec3f_sub(grey(1), material->translucency), gain);
    const int rays = cast.total - cast.had;
    Transfers seen = {NEW_RAW(arena, int, rays), .rays = rays};
    FilteredTransfers filtered = {0};
    RaySpread spread = spread_rays(gatherer, cast, false);
    if (vec3f_equal(share, grey(1)))
        for (Pencil pencil; aim_pencil(gatherer, &spread, &pencil);)
            record_pencil(gatherer, scratch, &pencil, &seen, &filtered);
    else
        follow_pencils(gatherer, scratch, spread, share, &filtered);
    if (!is_black(material->translucency)) {
        spread = spread_rays(gatherer, cast, true);
        if (!contents_are_opaque(bsp_contents_at(&scene->bsp, 0, 0, vec3_widen(spread.origin))))
            follow_pencils(gatherer, scratch, spread, vec3f_scale(material->translucency, gain),
                           &filtered);
    }
    if (filtered.count)
        seen.filtered = COPY(arena, FilteredTransfer, filtered.at, filtered.count);
    seen.filtered_count = filtered.count;
    arena_release(scratch, mark);
    return seen;
}

// What one ray brings from the sky. That is linear in the direction, so a mean one serves for many.
static PatchLight sky_light(const PatchGatherer *gatherer, int patch, Vec3f direction) {
    const int leaf = gatherer->patches->at[patch].leaf;
    StyleSum sum;
    sum_clear(&sum);
    for (int i = 0; i < gatherer->lights->skies.count && !gatherer->has_sky[patch]; i++) {
        const SkyLight *sky = &gatherer->lights->skies.at[i];
        if (!sky->pvs || (leaf > 0 && bitset_has(sky->pvs, leaf - 1)))
            sum_add(&sum, sky->style, sky_colour(sky, direction));
    }
    return light_of_sum(&sum, 1);
}

static PatchLight mean_sky_light(const PatchGatherer *gatherer, int patch, const Transfers *seen) {
    return sky_light(gatherer, patch,
                     vec3f_scale(seen->sky_directions, 1 / (float)seen->sky_count));
}

static PatchLight filtered_light(const PatchGatherer *gatherer, int patch,
                                 const FilteredTransfer *transfer, const PatchLight *leaving) {
    return transfer->patch < 0 ? sky_light(gatherer, patch, transfer->direction)
           : leaving           ? leaving[transfer->patch]
                               : (PatchLight){0};
}

// Most light is in style 0 alone, which is summed without a branch.
static void sum_plain(const Transfers *seen, const PatchLight *leaving, StyleSum *sum) {
    Vec3f steady = sum->rgb[0];
    unsigned styles = 0;
    for (int i = 0; i < seen->plain_count; i++) {
        const PatchLight *light = &leaving[seen->plain[i]];
        steady = vec3f_add(steady, light->rgb[0]);
        styles |= light->styles[0];
    }
    sum->rgb[0] = steady;
    for (int i = 0; styles && i < seen->plain_count; i++) {
        const PatchLight *light = &leaving[seen->plain[i]];
        for (int slot = 1; light_has(light, slot); slot++)
            sum_add(sum, light_style(light, slot), light->rgb[slot]);
    }
}

void transfers_sum(const PatchGatherer *gatherer, int patch, const Transfers *seen,
                   const PatchLight *leaving, StyleSum *sum) {
    if (leaving)
        sum_plain(seen, leaving, sum);
    if (seen->sky_count) {
        const PatchLight sky = mean_sky_light(gatherer, patch, seen);
        sum_add_light(sum, &sky, (float)seen->sky_count);
    }
    for (int i = 0; i < seen->filtered_count; i++) {
        const PatchLight light = filtered_light(gatherer, patch, &seen->filtered[i], leaving);
        sum_add_filtered(sum, &light, seen->filtered[i].filter, seen->filtered[i].gate);
    }
}

static inline void add_squares(const PatchLight *light, float factor, Squares *squares) {
    const float steady = mean_of(light->rgb[0]), all = light_brightness(light);
    squares->steady += factor * steady * steady;
    squares->all += factor * all * all;
}

Squares transfers_squares(const PatchGatherer *gatherer, int patch, const Transfers *seen,
                          const PatchLight *leaving) {
    Squares squares = {0};
    for (int i = 0; leaving && i < seen->plain_count; i++)
        add_squares(&leaving[seen->plain[i]], 1, &squares);
    if (seen->sky_count) {
        const PatchLight sky = mean_sky_light(gatherer, patch, seen);
        add_squares(&sky, (float)seen->sky_count, &squares);
    }
    for (int i = 0; i < seen->filtered_count; i++) {
        const PatchLight light = filtered_light(gatherer, patch, &seen->filtered[i], leaving);
        add_squares(&light, mean_of(seen->filtered[i].filter), &squares);
    }
    return squares;
}
