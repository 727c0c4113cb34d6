// What a patch sees, found by casting rays over its hemisphere. The rays are spread as the cosine
// is, so the light that it receives is simply the mean of what they meet.
#include "common/base/bitset.h"
#include "common/sys/compiler.h"
#include "rad/bounce/patches.h"

#define RADIOSITY_RAYS ((RayFilter){RADIOSITY_CHANNEL, ANY_MODEL})

// A few tenths of a millisecond.
enum { RAYS_A_TASK = 4096 };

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
    Arena *arena = scene->run->arena;
    const PatchGatherer gatherer = {scene, lights, patches, NEW(arena, int, patches->count),
                                    turns_new(arena)};
    return COPY(arena, PatchGatherer, &gatherer, 1);
}

// info_angularfade changes the power of the cosine that the rays are spread by.
static RaySpread spread_of(const PatchGatherer *gatherer, RayBatch cast, bool is_behind) {
    const Scene *scene = gatherer->scene;
    const Patch *patch = &gatherer->patches->at[cast.patch];
    return spread_rays(is_behind ? vec3f_add(patch->origin, step_behind(scene, patch->face))
                                 : patch->origin,
                       is_behind ? vec3f_neg(patch->normal) : patch->normal,
                       material_of(scene, patch->face)->fade_power, cast.had, cast.total);
}

static ALWAYS_INLINE int patch_met(const Patches *patches, Ray ray, const RayHit *hit) {
    if (hit->face < 0 || hit->behind)
        return -1;
    return patch_at(patches, hit->face, vec3f_step(ray.origin, ray.direction, hit->distance));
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
        const int patch = patch_met(gatherer->patches, ray, &hit);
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
    for (Pencil pencil; aim_pencil(gatherer->turns, &spread, &pencil);) {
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
    const Patches patches = *gatherer->patches; // no store can change this
    int *plain = seen->plain + seen->plain_count;
    for (int i = 0; i < pencil->count; i++) {
        const RayHit *hit = &hits[i];
        if (is_pane(gatherer, hit)) {
            follow_ray(gatherer, arena, pencil_ray(pencil, i), *hit, grey(1), filtered);
        } else if (hit->sky) {
            seen->sky_count++;
            seen->sky_directions = vec3f_add(seen->sky_directions, pencil_ray(pencil, i).direction);
        } else {
            const int patch = *plain = patch_met(&patches, pencil_ray(pencil, i), hit);
            plain += patch >= 0;
        }
    }
    seen->plain_count = (int)(plain - seen->plain);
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
    RaySpread spread = spread_of(gatherer, cast, false);
    if (vec3f_equal(share, grey(1)))
        for (Pencil pencil; aim_pencil(gatherer->turns, &spread, &pencil);)
            record_pencil(gatherer, scratch, &pencil, &seen, &filtered);
    else
        follow_pencils(gatherer, scratch, spread, share, &filtered);
    if (!is_black(material->translucency)) {
        spread = spread_of(gatherer, cast, true);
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
    for (int i = 0; i < gatherer->lights->skies.count && !gatherer->sky_rays[patch]; i++) {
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

int transfers_gather(const PatchGatherer *gatherer, Worker *worker, RayBatch cast,
                     const PatchLight *leaving, StyleSum *sum) {
    const ArenaMark mark = arena_mark(&worker->arena);
    const Transfers seen = transfers_trace(gatherer, &worker->arena, &worker->scratch, cast);
    transfers_sum(gatherer, cast.patch, &seen, leaving, sum);
    const int hits = sky_hits(&seen);
    arena_release(&worker->arena, mark);
    return hits;
}

void patches_each(Worker *worker, int count, int rays, Task task, void *context) {
    if (rays > RAYS_A_TASK)
        parallel_for(worker, count, task, context);
    else
        for (int i = 0; i < count; i++)
            task(context, i, worker);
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
