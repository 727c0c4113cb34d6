// Which samples each light reaches, and how strongly. A light is attenuated at the samples, and a
// shadow ray is cast from those that it would reach. The tracer is fastest with many lights at
// once, so they wait in a batch for their rays.
#include "rad/lights.h"

// A cluster is one light where its radius is under this share of its distance; or under the second
// share, if it also brings less than FAINT_LIGHT. At twice the first, shadows visibly harden.
#define SMALL_CLUSTER 0.06f
#define FAINT_CLUSTER 0.5f
#define FAINT_LIGHT 0.3f

// A light that brings less than this is faint, and is traced at only one sample of each luxel. The
// suns of a penumbra have their shadows' edges close together, and at 8 each they mottled arches.
#define FAINT_TERM 12.0f
#define FAINT_SUN 4.0f

// How far a point is before the plane of flat samples.
static float height_over(const Samples *samples, Vec3f point) {
    return vec3f_dot(samples->normal, point) - samples->dist;
}

float light_depth(const Scene *scene, const Light *light) {
    if (light->kind == LIGHT_SUN)
        return GRAZING_COSINE;
    return light->bleeds ? ENDLESS
                         : light->radius + (float)(scene->rules->samples.lift + FLAT_EPSILON);
}

// Whether the light is behind all the samples, or all of them are behind it.
static inline bool is_out_of_sight(const Scene *scene, const Light *light, const Samples *samples) {
    const bool is_sun = light->kind == LIGHT_SUN;
    const float depth =
        is_sun ? vec3f_dot(light->axis, samples->normal) : -height_over(samples, light->origin);
    if (samples_have_back(samples) && depth > light_depth(scene, light))
        return true;
    if (is_sun || light->kind == LIGHT_POINT || light->kind == LIGHT_SPOT || light->shines_all_ways)
        return false;
    const float ahead = bounds_ahead(samples->bounds, light->origin, light->axis);
    return light->kind == LIGHT_EMITTER ? ahead < -BEHIND_MARGIN : ahead <= 0;
}

// Whether a point of a face lies in the gap before a texlight.
static bool is_in_gap(const Light *light, const LitFace *face, Vec3f delta) {
    const Vec3 axis = vec3_widen(light->axis);
    const double luxel =
        fabs(vec3_dot(axis, face->steps[0])) + fabs(vec3_dot(axis, face->steps[1]));
    return -vec3f_dot(delta, light->axis) < light->gap * luxel / LUXEL_SIZE - FLAT_EPSILON;
}

// A material's own fading by angle and the gap before a texlight, which few maps use.
static void adjust_weights(const Scene *scene, const Exposure *exposure) {
    const Light *light = exposure->light;
    const Samples *samples = exposure->samples;
    for (int t = 0; t < samples->tile_count; t++)
        for (uint64_t left = exposure->lit[t]; left; left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left), face = samples->faces[slot];
            if (face < 0)
                continue;
            const Vec3f delta = way_to(light, samples, slot);
            if (light->gap > 0 && is_in_gap(light, &scene->faces.at[face], delta))
                exposure->lit[t] &= ~(UINT64_C(1) << lowest_bit(left));
            const Material *material = material_of(scene, face);
            if (!material_fades(material))
                continue;
            // A near area light can show above the horizon while its centre is below.
            const float least = light->kind == LIGHT_AREA ? 0.05f : 1e-5f;
            const float cosine = vec3f_dot(vec3f_unit(delta), sample_normal(samples, slot));
            exposure->weights[slot] *=
                material->fade_scale *
                (float)pow_portable(max_float(cosine, least), material->fade_power - 1);
        }
}

static void turn_to(const Light *light, const Samples *samples) {
    for (int t = 0; t < samples->tile_count; t++)
        for (int slot = t * TILE_POINTS; slot < t * TILE_POINTS + samples->tiles[t].count; slot++) {
            const Vec3f way = way_to(light, samples, slot);
            const int best = vec3_major_axis(vec3_widen(way));
            for (int axis = 0; axis < 3; axis++)
                samples->normals[axis][slot] = axis == best ? copysignf(1, way.v[axis]) : 0;
        }
}

static bool find_weights(const Scene *scene, const Exposure *exposure) {
    if (exposure->samples->turns_to_lights)
        turn_to(exposure->light, exposure->samples);
    if (!SIMD_PICK(scene->run->simd, attenuate)(exposure))
        return false;
    if (scene->has_fading || exposure->light->gap > 0)
        adjust_weights(scene, exposure);
    return true;
}

// Only a shadow stops the share of a sun that ignores the angle, so its weights would spare no ray.
static bool is_weighed_last(const Light *light) {
    return light->kind == LIGHT_SUN && light->angle_share < 1;
}

// Where shadow rays aim. The samples' own face would hide an area's centre that lies behind it.
static Vec3f shadow_target(const Light *light, const Samples *samples) {
    if (light->kind != LIGHT_AREA)
        return light->kind == LIGHT_CLUSTER ? light->target : light->origin;
    if (!samples->is_flat || height_over(samples, light->origin) >= light->radius)
        return light->target;
    const Plane horizon = plane_flipped((Plane){vec3_widen(samples->normal), samples->dist});
    if (winding_side(light->winding, horizon, FLAT_EPSILON) != SIDE_BOTH)
        return light->target;
    const Winding above = winding_behind(samples->arena, light->winding, horizon, FLAT_EPSILON);
    return vec3f_add(vec3_narrow(winding_centroid(above)), vec3f_sub(light->target, light->origin));
}

static void darken_under_other_skies(const Scene *scene, const Exposure *exposure) {
    const Light *sun = exposure->light;
    const Samples *samples = exposure->samples;
    const RayFilter filter = {sun->shadow_channels, samples->model, true};
    for (int t = 0; t < samples->tile_count; t++)
        for (uint64_t left = exposure->lit[t]; left; left &= left - 1) {
            const int i = lowest_bit(left);
            const Ray ray = {tile_point(&samples->tiles[t], i), vec3f_neg(sun->axis), ENDLESS};
            const RayHit hit = trace_closest(scene->tracer, filter, ray);
            if (hit.face < 0 ||
                !text_alike(scene->faces.at[hit.face].texture->name, sun->sky_texture))
                exposure->lit[t] &= ~(UINT64_C(1) << i);
        }
}

enum { BATCH_LIGHTS = 64, BATCH_TILES = 128 };

typedef struct {
    RayPacket at[BATCH_LIGHTS];
    int count;
} RayPackets;

// One set's lights on their way to some samples.
typedef struct {
    const Scene *scene;
    const LightSet *set;
    ExposureSink sink;
    void *context;

    Exposure waiting[BATCH_LIGHTS];
    int count;
    RayPackets to_points, to_sky;
    Exposure room; // arrays for so many `tiles`, of which the waiting have `taken` the first
    int tiles, taken;
} LightBatch;

static bool is_any_lit(const Exposure *exposure) {
    uint64_t any = 0;
    for (int t = 0; t < exposure->samples->tile_count; t++)
        any |= exposure->lit[t];
    return any != 0;
}

static void cast_shadow_rays(LightBatch *batch) {
    const Scene *scene = batch->scene;
    trace_to_points(scene->tracer, batch->to_points.at, batch->to_points.count);
    trace_to_sky(scene->tracer, batch->to_sky.at, batch->to_sky.count);
    for (const Exposure *next = batch->waiting; next < batch->waiting + batch->count; next++) {
        if (!is_any_lit(next))
            continue;
        if (next->light->kind == LIGHT_SUN && next->light->sky_texture)
            darken_under_other_skies(scene, next);
        if (!is_weighed_last(next->light) || find_weights(scene, next))
            batch->sink(batch->context, next);
    }
    batch->count = batch->to_points.count = batch->to_sky.count = batch->taken = 0;
}

static void enlist(LightBatch *batch, const Light *light, Vec3f colour, const Samples *samples) {
    if (batch->count == BATCH_LIGHTS || batch->taken + samples->tile_count > batch->tiles)
        cast_shadow_rays(batch);
    const Exposure *room = &batch->room;
    Exposure *exposure = &batch->waiting[batch->count];
    *exposure = (Exposure){light,
                           colour,
                           samples,
                           room->weights + batch->taken * TILE_POINTS,
                           room->lit + batch->taken,
                           room->transmissions ? room->transmissions + batch->taken : NULL};
    const bool is_sun = light->kind == LIGHT_SUN;
    for (int t = 0; t < samples->tile_count && is_sun; t++)
        exposure->lit[t] = tile_mask(&samples->tiles[t]);
    if (!is_weighed_last(light) && !find_weights(batch->scene, exposure))
        return;
    batch->count++;
    batch->taken += samples->tile_count;
    RayPackets *packets = is_sun ? &batch->to_sky : &batch->to_points;
    packets->at[packets->count++] =
        (RayPacket){samples->tiles,
                    samples->tile_count,
                    {samples->shadow_channels ? samples->shadow_channels : light->shadow_channels,
                     samples->model},
                    exposure->lit,
                    exposure->transmissions,
                    is_sun ? vec3f_neg(light->axis) : shadow_target(light, samples)};
}

static bool is_one_light(const Scene *scene, const Light *cluster, const Samples *samples) {
    if (scene->options.every_ray)
        return false;
    const Vec3f nearest = bounds_nearest(samples->bounds, cluster->origin);
    const float distance = vec3f_distance(nearest, cluster->origin);
    const bool is_faint = vec3f_greatest(cluster->colour) < FAINT_LIGHT * distance * distance;
    return cluster->radius < distance * (is_faint ? FAINT_CLUSTER : SMALL_CLUSTER);
}

static void enlist_whole_or_parts(LightBatch *batch, const Light *light, Vec3f colour,
                                  const Samples *samples) {
    if (is_out_of_sight(batch->scene, light, samples))
        return;
    if (light->kind != LIGHT_CLUSTER || is_one_light(batch->scene, light, samples)) {
        enlist(batch, light, colour, samples);
        return;
    }
    const Light *parts = &batch->set->lights.at[light->first];
    for (int i = 0; i < light->count; i++)
        enlist_whole_or_parts(batch, &parts[i], parts[i].colour, samples);
}

// The most that a light can bring any of the samples, or infinity for the kinds that do not say.
static float most_light(const Light *light, const Samples *samples) {
    if (light->falloff == FALLOFF_PHYSICAL || light->projection)
        return INFINITY;
    const float whole = vec3f_greatest(vec3f_abs(light->colour));
    if (light->kind == LIGHT_SUN)
        return whole * light->level;
    const float faded =
        light->fade * vec3f_distance(bounds_nearest(samples->bounds, light->origin), light->origin);
    const float inverse = FALLOFF_UNIT / max_float(faded, 1e-3f);
    switch (light->falloff) {
    case FALLOFF_LINEAR:
        return whole * (light->level - faded);
    case FALLOFF_INVERSE:
        return whole * light->level * inverse;
    case FALLOFF_SQUARE:
    case FALLOFF_SOFT_SQUARE:
        return whole * light->level * inverse * inverse;
    default:
        return whole * light->level;
    }
}

// Which of `count` turns a light takes. The directions of a penumbra repeat with a power of two, so
// each round starts further on.
static int turn_of(int light, int count) {
    return (light + light / count * 7) % count;
}

// Enlists a light that adds, with as few rays as it is worth.
static void enlist_sparingly(LightBatch *batch, Delegate from, const Samples *samples) {
    const Light *light = &batch->set->lights.at[from.light];
    const bool is_faint = from.most < (light->kind == LIGHT_SUN ? FAINT_SUN : FAINT_TERM);
    if (is_faint && samples->sparse.count && !samples->directions) {
        samples = samples->sparse.turns[turn_of(from.light, samples->sparse.count)];
    } else if (is_faint && samples->is_rough && light->kind == LIGHT_SUN) {
        if (turn_of(from.light, ROUGH_STRIDE) != samples->grid->face->index % ROUGH_STRIDE)
            return;
        from.colour = vec3f_scale(from.colour, ROUGH_STRIDE);
    }
    enlist_whole_or_parts(batch, light, from.colour, samples);
}

static void enlist_all(LightBatch *batch, LightList list, LightEffect effect,
                       const Samples *samples) {
    const uint32_t channels = samples->material->channels;
    const bool can_spare = effect == LIGHT_ADDS && (samples->sparse.count || samples->is_rough);
    for (int i = 0; i < list.lights.count; i++) {
        const Light *light = &list.set->lights.at[list.lights.at[i]];
        if (light->effect != effect || !(light->channels & channels))
            continue;
        const float most = can_spare ? most_light(light, samples) : INFINITY;
        enlist_sparingly(batch, (Delegate){list.lights.at[i], light->colour, most}, samples);
    }
    for (int i = 0; i < list.delegates.count && effect == LIGHT_ADDS; i++)
        if (list.set->lights.at[list.delegates.at[i].light].channels & channels)
            enlist_sparingly(batch, list.delegates.at[i], samples);
}

void direct_trace(const Scene *scene, LightList list, LightEffect effect, const Samples *samples,
                  ExposureSink sink, void *context) {
    float weights[BATCH_TILES * TILE_POINTS];
    uint64_t lit[BATCH_TILES];
    TileTransmission transmissions[BATCH_TILES];
    LightBatch batch; // its lists are left unset, for speed
    batch.scene = scene;
    batch.set = list.set;
    batch.sink = sink;
    batch.context = context;
    batch.count = batch.to_points.count = batch.to_sky.count = batch.taken = 0;
    batch.tiles = max_int(BATCH_TILES, samples->tile_count);
    const bool fits = batch.tiles == BATCH_TILES;
    Arena *arena = samples->arena;
    batch.room.weights = fits ? weights : NEW_RAW(arena, float, samples_size(samples));
    batch.room.lit = fits ? lit : NEW_RAW(arena, uint64_t, batch.tiles);
    batch.room.transmissions = !tracer_has_partial_casters(scene->tracer) ? NULL
                               : fits                                     ? transmissions
                                      : NEW_RAW(arena, TileTransmission, batch.tiles);
    enlist_all(&batch, list, effect, samples);
    cast_shadow_rays(&batch);
}
