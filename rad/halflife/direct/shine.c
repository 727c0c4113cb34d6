#include "rad/halflife/direct/shine.h"

#include "common/base/bitset.h"

// A cluster is one light where its radius is under this share of its distance; or under the second
// share, if it also brings less than FAINT_LIGHT. At twice the first, shadows visibly harden.
#define SMALL_CLUSTER 0.06f
#define FAINT_CLUSTER 0.5f
#define FAINT_LIGHT 0.3f

// A point this near a plane is on it. Samples are floats, and vertices have been welded.
#define ON_EPSILON 0.04

typedef struct {
    const Level *level;
    const LightSet *set;
    const Receivers *receivers;
    Layers layers;
    Bounds bounds;
    bool is_flat; // all the points share the plane of the first
    Vec3f normal;
    float dist;
    float (*ratios)[TILE_POINTS]; // for each tile, what its points would get of the light in hand
    RayPacket bundle;
} Shining;

Receivers receivers_new(Arena *arena, int most) {
    Receivers receivers = {arena, NEW_RAW(arena, Tile, most), NEW_RAW(arena, Facing, most), 1};
    receivers.tiles[0].count = 0;
    return receivers;
}

void receivers_next_tile(Receivers *receivers) {
    if (receivers->tiles[receivers->count - 1].count)
        receivers->tiles[receivers->count++].count = 0;
}

// info_angularfade and the gap before a texlight, which few maps use.
static uint64_t adjust_ratios(const Shining *shining, const Light *light, int t, uint64_t reached) {
    const Tile *tile = &shining->receivers->tiles[t];
    const Facing *facing = &shining->receivers->facings[t];
    for (uint64_t left = reached; left; left &= left - 1) {
        const int i = lowest_bit(left);
        const Vec3f delta = light->kind == LIGHT_BEAM
                                ? vec3f_neg(light->axis)
                                : vec3f_sub(light->origin, tile_point(tile, i));
        if (light->gap > 0) {
            const Vec3 *steps = shining->level->scene->surfaces.at[facing->surface[i]].steps;
            const Vec3 axis = vec3_widen(light->axis);
            const double luxel = fabs(vec3_dot(axis, steps[0])) + fabs(vec3_dot(axis, steps[1]));
            if (-vec3f_dot(delta, light->axis) < light->gap * luxel / LUXEL_SIZE - ON_EPSILON)
                reached &= ~(UINT64_C(1) << i);
        }
        const Material *material = material_of(shining->level, facing->surface[i]);
        if (material_fades(material)) {
            // A near panel can show above the horizon while its centre is below.
            const float least = light->kind == LIGHT_PANEL ? 0.05f : 1e-5f;
            const float cosine = vec3f_dot(vec3f_unit(delta), facing_normal(facing, i));
            shining->ratios[t][i] *=
                material->fade_scale *
                (float)pow_portable(max_float(cosine, least), material->fade_power - 1);
        }
    }
    return reached;
}

static void deposit_shaded(Shining *shining, const Light *light, int t, uint64_t points) {
    for (; points; points &= points - 1) {
        const int i = lowest_bit(points);
        const Transmission *shade = &shining->bundle.transmissions[t].at[i];
        const int style = shade->several_styles ? -1 : style_through(light->style, shade->style);
        if (style < 0)
            continue;
        const Vec3f tint =
            shining->set->is_bounced ? bounce_tint(shining->level, shade->tint) : shade->tint;
        const Layer layer = layers_get(&shining->layers, style);
        for (int channel = 0; channel < 3; channel++)
            layer.rgb[channel][t * TILE_POINTS + i] +=
                shining->ratios[t][i] * light->colour.v[channel] * tint.v[channel];
    }
}

// Where shadow rays aim. The receivers' own face would hide a panel's centre that lies behind it.
static Vec3f shadow_target(const Shining *shining, const Light *light) {
    const float height = vec3f_dot(shining->normal, light->origin) - shining->dist;
    if (light->kind != LIGHT_PANEL || !shining->is_flat || height >= light->radius)
        return light->target;
    const Plane horizon = plane_flipped((Plane){vec3_widen(shining->normal), shining->dist});
    if (winding_side(light->winding, horizon, ON_EPSILON) != SIDE_BOTH)
        return light->target;
    const Winding above =
        winding_behind(shining->receivers->arena, light->winding, horizon, ON_EPSILON);
    return vec3f_add(vec3_narrow(winding_centroid(above)), vec3f_sub(light->target, light->origin));
}

// Returns whether any point is still lit.
static bool trace_shadows(const Shining *shining, const Light *light) {
    const Tracer *tracer = shining->level->tracer;
    return light->kind == LIGHT_BEAM
               ? trace_to_sky(tracer, &shining->bundle, vec3f_neg(light->axis))
               : trace_to_point(tracer, &shining->bundle, shadow_target(shining, light));
}

static void shine_one(Shining *shining, const Light *light) {
    const Level *level = shining->level;
    const Receivers *receivers = shining->receivers;
    const RayPacket *bundle = &shining->bundle;
    uint64_t any = 0;
    for (int t = 0; t < receivers->count; t++) {
        uint64_t reached = SIMD_PICK(level->run->simd, weigh_light)(
            light, &receivers->tiles[t], &receivers->facings[t], shining->ratios[t]);
        if (level->has_fading || light->gap > 0)
            reached = adjust_ratios(shining, light, t, reached);
        bundle->lit[t] = reached;
        any |= reached;
    }
    if (!any || !trace_shadows(shining, light))
        return;
    const Layer layer = layers_get(&shining->layers, light->style);
    for (int t = 0; t < receivers->count; t++) {
        const uint64_t partial =
            bundle->transmissions ? bundle->transmissions[t].partial & bundle->lit[t] : 0;
        SIMD_PICK(level->run->simd, deposit_light)
        (&layer, t * TILE_POINTS, bundle->lit[t] & ~partial, shining->ratios[t], light->colour);
        deposit_shaded(shining, light, t, partial);
    }
}

static bool is_out_of_sight(const Shining *shining, const Light *light) {
    if (shining->is_flat &&
        vec3f_dot(shining->normal, light->origin) + light->radius <= shining->dist)
        return true;
    if (light->kind == LIGHT_POINT || light->kind == LIGHT_SPOT)
        return false;
    return bounds_ahead(shining->bounds, light->origin, light->axis) <= 0;
}

static bool is_one_light(const Shining *shining, const Light *cluster) {
    if (shining->level->scene->settings.every_ray)
        return false;
    const Vec3f nearest = bounds_nearest(shining->bounds, cluster->origin);
    const float distance = vec3f_distance(nearest, cluster->origin);
    const bool is_faint = vec3f_greatest(cluster->colour) < FAINT_LIGHT * distance * distance;
    return cluster->radius < distance * (is_faint ? FAINT_CLUSTER : SMALL_CLUSTER);
}

static void shine_tree(Shining *shining, const Light *light) {
    if (light->kind != LIGHT_SUN && light->kind != LIGHT_BEAM && is_out_of_sight(shining, light))
        return;
    if (!light->count || (light->kind == LIGHT_CLUSTER && is_one_light(shining, light))) {
        shine_one(shining, light);
        return;
    }
    for (int i = 0; i < light->count; i++)
        shine_tree(shining, &shining->set->lights.at[light->first + i]);
}

// Closes the tiles, and finds what all the points have in common.
static void survey(Shining *shining, Receivers *receivers) {
    const Vec3f first = tile_point(&receivers->tiles[0], 0);
    shining->bounds = (Bounds){first, first};
    shining->normal = facing_normal(&receivers->facings[0], 0);
    shining->dist = vec3f_dot(shining->normal, first);
    shining->is_flat = true;
    for (int t = 0; t < receivers->count; t++) {
        Tile *tile = &receivers->tiles[t];
        Facing *facing = &receivers->facings[t];
        tile_close(tile);
        shining->bounds = bounds_union(shining->bounds, tile->bounds);
        for (int i = 0; i < tile->count && shining->is_flat; i++)
            shining->is_flat = vec3f_equal(facing_normal(facing, i), shining->normal) &&
                               fabsf(vec3f_dot(shining->normal, tile_point(tile, i)) -
                                     shining->dist) < (float)ON_EPSILON;
        for (int i = tile->count; i % 8; i++)
            facing->x[i] = facing->y[i] = facing->z[i] = 0;
    }
}

static Layers shine_side(const Level *level, const LightSet *set, Receivers *receivers) {
    Arena *arena = receivers->arena;
    const int tiles = receivers->count;
    Shining shining = {level, set, receivers, {arena, tiles * TILE_POINTS}};
    shining.ratios = arena_alloc_raw(arena, (size_t)tiles, sizeof *shining.ratios);
    shining.bundle = (RayPacket){
        receivers->tiles, tiles, SHADOW_RAYS, NEW_RAW(arena, uint64_t, tiles),
        tracer_has_partial_casters(level->tracer) ? NEW(arena, TileTransmission, tiles) : NULL};
    survey(&shining, receivers);

    uint64_t *seen = NEW(arena, uint64_t, set->words);
    for (int i = 0; i < receivers->leaves.count; i++)
        bitset_unite(seen, set->seen + (size_t)receivers->leaves.at[i] * set->words, set->words);
    BITSET_EACH(root, seen, set->words)
        shine_tree(&shining, &set->lights.at[set->roots.at[root]]);
    return shining.layers;
}

Layers shine(const Level *level, const LightSet *set, Receivers *receivers) {
    if (!receivers->tiles[receivers->count - 1].count)
        receivers->count--;
    if (!receivers->count || !set->roots.count)
        return (Layers){receivers->arena, receivers->count * TILE_POINTS};
    Layers front = shine_side(level, set, receivers);
    if (level->has_translucency && has_translucent_point(level, receivers)) {
        Receivers backs = backs_of(level, receivers);
        Layers back = shine_side(level, set, &backs);
        mix_sides(level, receivers, &front, &back);
    }
    return front;
}
