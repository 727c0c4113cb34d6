#include "rad/halflife/bounce/view.h"

#include "common/base/bitset.h"

#include <string.h>

// More than the diagonal of the largest world, which is 65536 a side.
#define RAY_REACH 131072.0f

// A ray goes on from this far past a pane, and through at most so many.
#define PAST_PANE 0.02f
enum { MAX_PANES = 16 };

typedef ARRAY(ShadedLink) ShadedLinks;

const Viewer *viewer_new(const Level *level, const Sources *sources, const Patches *patches) {
    Viewer *viewer = NEW_RAW(level->run->arena, Viewer, 1);
    viewer->level = level;
    viewer->sources = sources;
    viewer->patches = patches;
    for (int i = 0; i < TURN_STEPS; i++) {
        viewer->turns[i][0] = (float)cos_degrees((i + 0.5) * 360 / TURN_STEPS);
        viewer->turns[i][1] = (float)sin_degrees((i + 0.5) * 360 / TURN_STEPS);
    }
    return viewer;
}

// The first two dimensions of Sobol's sequence, in Gray-code order, as 32-bit fractions.
typedef struct {
    uint32_t index;
    uint32_t height, turn;
} Sequence;

static void sequence_flip(Sequence *sequence, int bit) {
    // The second dimension's matrix is Pascal's triangle, modulo 2.
    static const uint16_t columns[] = {0x8000, 0xc000, 0xa000, 0xf000, 0x8800, 0xcc00,
                                       0xaa00, 0xff00, 0x8080, 0xc0c0, 0xa0a0, 0xf0f0,
                                       0x8888, 0xcccc, 0xaaaa, 0xffff};
    sequence->height ^= UINT32_C(0x80000000) >> bit;
    sequence->turn ^= (uint32_t)columns[bit] << 16;
}

// Scrambled by the patch's place, so that a change elsewhere in the map leaves its rays alone.
static Sequence sequence_at(const Patch *patch, int first) {
    uint32_t bits[3];
    memcpy(bits, patch->origin.v, sizeof bits);
    const uint64_t seed = hash_join(hash_u64((uint64_t)bits[0] << 32 | bits[1]), bits[2]);
    Sequence sequence = {(uint32_t)first, (uint32_t)seed, (uint32_t)(seed >> 32)};
    for (uint64_t gray = (uint64_t)(first ^ first >> 1); gray; gray &= gray - 1)
        sequence_flip(&sequence, lowest_bit(gray));
    return sequence;
}

// info_angularfade changes the power of the cosine that the rays are spread by.
static void aim_rays(const Viewer *viewer, Volley volley, bool is_behind, Ray *rays) {
    const Patch *patch = &viewer->patches->at[volley.patch];
    const Material *material = material_of(viewer->level, patch->surface);
    const Vec3f normal = is_behind ? vec3f_neg(patch->normal) : patch->normal;
    const Vec3f origin = is_behind
                             ? vec3f_add(patch->origin, step_behind(viewer->level, patch->surface))
                             : patch->origin;
    Vec3 wide_u, wide_v;
    vec3_basis(vec3_widen(normal), &wide_u, &wide_v);
    const Vec3f u = vec3_narrow(wide_u), v = vec3_narrow(wide_v);

    Sequence sequence = sequence_at(patch, volley.first);
    for (int i = 0; i < volley.count; i++) {
        float square = ((float)(sequence.height >> 9) + 0.5f) * 0x1p-23f; // of the cosine
        if (material->fade_power != 1)
            square = (float)pow_portable(square, 2 / (1 + (double)material->fade_power));
        const float *turn = viewer->turns[sequence.turn / (UINT32_MAX / TURN_STEPS + 1)];
        const Vec3f across = vec3f_step(vec3f_scale(u, turn[0]), v, turn[1]);
        rays[i] =
            (Ray){origin, vec3f_step(vec3f_scale(normal, sqrtf(square)), across, sqrtf(1 - square)),
                  RAY_REACH};
        sequence_flip(&sequence, lowest_bit(++sequence.index));
    }
}

static int patch_met(const Viewer *viewer, const Ray *ray, const RayHit *hit) {
    if (hit->face < 0 || hit->behind)
        return -1;
    return patch_at(viewer->patches, hit->face,
                    vec3f_step(ray->origin, ray->direction, hit->distance));
}

static bool is_pane(const Viewer *viewer, const RayHit *hit) {
    const Tracer *tracer = viewer->level->tracer;
    return hit->caster > 0 && !is_black(tracer_caster(tracer, hit->caster)->tint);
}

// Follows a ray through all that lets light pass. Each pane reflects, and filters what lies beyond
// it, once for its whole entity.
static void follow_ray(const Viewer *viewer, Arena *arena, Ray ray, RayHit hit, Vec3f share,
                       ShadedLinks *links) {
    const Level *level = viewer->level;
    int passed[MAX_PANES];
    Vec3f tint = grey(1);
    for (int panes = 0, gate = 0; gate >= 0; panes++) {
        const int patch = patch_met(viewer, &ray, &hit);
        if (hit.sky)
            ARRAY_PUSH(arena, links, (ShadedLink){-1, gate, vec3f_mul(share, tint), ray.direction});
        else if (patch >= 0)
            ARRAY_PUSH(
                arena, links,
                (ShadedLink){patch, gate,
                             vec3f_mul(transfer_of(level, share), bounce_tint(level, tint))});
        if (!is_pane(viewer, &hit) || panes == MAX_PANES)
            return;
        const bool is_new = !ints_hold(passed, panes, hit.caster);
        passed[panes] = hit.caster;
        const Caster *caster = tracer_caster(level->tracer, hit.caster);
        if (is_new)
            tint = vec3f_mul(tint, caster->tint);
        gate = style_through(gate, caster->style);
        ray.origin = vec3f_step(ray.origin, ray.direction, hit.distance + PAST_PANE);
        trace_closest(level->tracer, BOUNCE_RAYS, &ray, 1, &hit);
    }
}

static void look_behind(const Viewer *viewer, Arena *scratch, Volley volley, Vec3f share,
                        ShadedLinks *links) {
    Ray *rays = NEW_RAW(scratch, Ray, volley.count);
    RayHit *hits = NEW_RAW(scratch, RayHit, volley.count);
    aim_rays(viewer, volley, true, rays);
    if (contents_are_opaque(
            bsp_contents_at(&viewer->level->scene->bsp, 0, 0, vec3_widen(rays[0].origin))))
        return;
    trace_closest(viewer->level->tracer, BOUNCE_RAYS, rays, volley.count, hits);
    for (int i = 0; i < volley.count; i++)
        follow_ray(viewer, scratch, rays[i], hits[i], share, links);
}

static View view_of_hits(const Viewer *viewer, Arena *arena, Arena *scratch, Volley volley,
                         const Ray *rays, const RayHit *hits) {
    const Material *material =
        material_of(viewer->level, viewer->patches->at[volley.patch].surface);
    // What the faded cosine sums to over the hemisphere, against the plain one.
    const float gain = 2 * material->fade_scale / (1 + material->fade_power);
    const Vec3f share = vec3f_scale(vec3f_sub(grey(1), material->translucency), gain);
    const bool is_plain = vec3f_equal(share, grey(1));
    int *links = NEW_RAW(arena, int, volley.count);
    View view = {links, .rays = volley.count};
    ShadedLinks partial = {0};
    for (int i = 0; i < volley.count; i++) {
        if (!is_plain || is_pane(viewer, &hits[i])) {
            follow_ray(viewer, scratch, rays[i], hits[i], share, &partial);
        } else if (hits[i].sky) {
            view.sky_count++;
            view.sky_directions = vec3f_add(view.sky_directions, rays[i].direction);
        } else {
            links[view.link_count] = patch_met(viewer, &rays[i], &hits[i]);
            view.link_count += links[view.link_count] >= 0;
        }
    }
    if (!is_black(material->translucency))
        look_behind(viewer, scratch, volley, vec3f_scale(material->translucency, gain), &partial);
    if (partial.count)
        view.partial = COPY(arena, ShadedLink, partial.at, partial.count);
    view.shaded_count = partial.count;
    return view;
}

void views_cast(const Viewer *viewer, Arena *arena, Arena *scratch, const Volley *volleys,
                int count, View *views) {
    const ArenaMark mark = arena_mark(scratch);
    int total = 0;
    for (int i = 0; i < count; i++)
        total += volleys[i].count;
    Ray *rays = NEW_RAW(scratch, Ray, total);
    RayHit *hits = NEW_RAW(scratch, RayHit, total);
    for (int i = 0, first = 0; i < count; first += volleys[i++].count)
        aim_rays(viewer, volleys[i], false, rays + first);
    trace_closest(viewer->level->tracer, BOUNCE_RAYS, rays, total, hits);
    for (int i = 0, first = 0; i < count; first += volleys[i++].count)
        views[i] = view_of_hits(viewer, arena, scratch, volleys[i], rays + first, hits + first);
    arena_release(scratch, mark);
}

// What one ray brings from the sky. That is linear in the direction, so a mean one serves for many.
static Glow sky_glow(const Viewer *viewer, int patch, Vec3f direction) {
    const int leaf = viewer->patches->at[patch].leaf;
    Mix mix;
    mix_clear(&mix);
    for (int i = 0; i < viewer->sources->domes.count; i++) {
        const Dome *dome = &viewer->sources->domes.at[i];
        if (!dome->pvs || (leaf > 0 && bitset_has(dome->pvs, leaf - 1)))
            mix_add(&mix, dome->style, dome_colour(dome, direction));
    }
    return glow_of_mix(&mix, 1);
}

static Glow mean_sky_glow(const Viewer *viewer, int patch, const View *view) {
    return sky_glow(viewer, patch, vec3f_scale(view->sky_directions, 1 / (float)view->sky_count));
}

static Glow shaded_glow(const Viewer *viewer, int patch, const ShadedLink *link,
                        const Glow *leaving) {
    return link->patch < 0 ? sky_glow(viewer, patch, link->direction)
           : leaving       ? leaving[link->patch]
                           : (Glow){0};
}

void view_sum(const Viewer *viewer, int patch, const View *view, const Glow *leaving, Mix *mix) {
    for (int i = 0; leaving && i < view->link_count; i++)
        mix_add_glow(mix, &leaving[view->links[i]], 1);
    if (view->sky_count) {
        const Glow sky = mean_sky_glow(viewer, patch, view);
        mix_add_glow(mix, &sky, (float)view->sky_count);
    }
    for (int i = 0; i < view->shaded_count; i++) {
        const Glow glow = shaded_glow(viewer, patch, &view->partial[i], leaving);
        mix_add_filtered(mix, &glow, view->partial[i].filter, view->partial[i].gate);
    }
}

static void add_squares(const Glow *glow, float factor, float squares[2]) {
    const float steady = mean_of(glow->rgb[0]), all = glow_brightness(glow);
    squares[0] += factor * steady * steady;
    squares[1] += factor * all * all;
}

void view_squares(const Viewer *viewer, int patch, const View *view, const Glow *leaving,
                  float squares[2]) {
    squares[0] = squares[1] = 0;
    for (int i = 0; leaving && i < view->link_count; i++)
        add_squares(&leaving[view->links[i]], 1, squares);
    if (view->sky_count) {
        const Glow sky = mean_sky_glow(viewer, patch, view);
        add_squares(&sky, (float)view->sky_count, squares);
    }
    for (int i = 0; i < view->shaded_count; i++) {
        const Glow glow = shaded_glow(viewer, patch, &view->partial[i], leaving);
        add_squares(&glow, mean_of(view->partial[i].filter), squares);
    }
}
