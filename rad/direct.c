// Direct light. Each light is attenuated at the samples, a shadow ray is cast from those that it
// would reach, and it is accumulated where the ray gets through.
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

// A point this near a plane is on it. Samples are floats, and vertices have been welded.
#define ON_EPSILON 0.04

// How far a point is before the plane of flat samples.
static float height_over(const Samples *samples, Vec3f point) {
    return vec3f_dot(samples->normal, point) - samples->dist;
}

// Whether the light is behind all the samples, or all of them are behind it.
static inline bool is_out_of_sight(const Scene *scene, const Light *light, const Samples *samples) {
    const bool has_back = samples->is_flat && !samples->material->two_sided;
    if (light->kind == LIGHT_SUN)
        return has_back && vec3f_dot(light->axis, samples->normal) > GRAZING_COSINE;
    if (has_back && !light->bleeds &&
        height_over(samples, light->origin) + light->radius <
            -(float)(scene->rules->samples.lift + ON_EPSILON))
        return true;
    if (light->kind == LIGHT_POINT || light->kind == LIGHT_SPOT || light->shines_all_ways)
        return false;
    const float ahead = bounds_ahead(samples->bounds, light->origin, light->axis);
    return light->kind == LIGHT_EMITTER ? ahead < -BEHIND_MARGIN : ahead <= 0;
}

// Whether a point of a face lies in the gap before a texlight.
static bool is_in_gap(const Light *light, const LitFace *face, Vec3f delta) {
    const Vec3 axis = vec3_widen(light->axis);
    const double luxel =
        fabs(vec3_dot(axis, face->steps[0])) + fabs(vec3_dot(axis, face->steps[1]));
    return -vec3f_dot(delta, light->axis) < light->gap * luxel / LUXEL_SIZE - ON_EPSILON;
}

static Vec3f way_to(const Light *light, const Samples *samples, int slot) {
    return light->kind == LIGHT_SUN ? vec3f_neg(light->axis)
                                    : vec3f_sub(light->origin, sample_point(samples, slot));
}

// A material's own fading by angle and the gap before a texlight, which few maps use.
static void adjust_weights(const Scene *scene, const Light *light, const Samples *samples) {
    for (int t = 0; t < samples->tile_count; t++)
        for (uint64_t left = samples->lit[t]; left; left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left), face = samples->faces[slot];
            if (face < 0)
                continue;
            const Vec3f delta = way_to(light, samples, slot);
            if (light->gap > 0 && is_in_gap(light, &scene->faces.at[face], delta))
                samples->lit[t] &= ~(UINT64_C(1) << lowest_bit(left));
            const Material *material = material_of(scene, face);
            if (!material_fades(material))
                continue;
            // A near area light can show above the horizon while its centre is below.
            const float least = light->kind == LIGHT_AREA ? 0.05f : 1e-5f;
            const float cosine = vec3f_dot(vec3f_unit(delta), sample_normal(samples, slot));
            samples->weights[slot] *=
                material->fade_scale *
                (float)pow_portable(max_float(cosine, least), material->fade_power - 1);
        }
}

static bool find_weights(const Scene *scene, const Light *light, const Samples *samples) {
    if (!SIMD_PICK(scene->run->simd, attenuate)(light, samples))
        return false;
    if (scene->has_fading || light->gap > 0)
        adjust_weights(scene, light, samples);
    return true;
}

// Where shadow rays aim. The samples' own face would hide an area's centre that lies behind it.
static Vec3f shadow_target(const Light *light, const Samples *samples) {
    if (light->kind != LIGHT_AREA)
        return light->kind == LIGHT_CLUSTER ? light->target : light->origin;
    if (!samples->is_flat || height_over(samples, light->origin) >= light->radius)
        return light->target;
    const Plane horizon = plane_flipped((Plane){vec3_widen(samples->normal), samples->dist});
    if (winding_side(light->winding, horizon, ON_EPSILON) != SIDE_BOTH)
        return light->target;
    const Winding above = winding_behind(samples->arena, light->winding, horizon, ON_EPSILON);
    return vec3f_add(vec3_narrow(winding_centroid(above)), vec3f_sub(light->target, light->origin));
}

static void darken_under_other_skies(const Scene *scene, const Light *sun, const Samples *samples) {
    const RayFilter filter = {sun->shadow_channels, samples->model, true};
    for (int t = 0; t < samples->tile_count; t++)
        for (uint64_t left = samples->lit[t]; left; left &= left - 1) {
            const int i = lowest_bit(left);
            const Ray ray = {tile_point(&samples->tiles[t], i), vec3f_neg(sun->axis), ENDLESS};
            RayHit hit;
            trace_closest(scene->tracer, filter, &ray, 1, &hit);
            if (hit.face < 0 ||
                !text_alike(scene->faces.at[hit.face].texture->name, sun->sky_texture))
                samples->lit[t] &= ~(UINT64_C(1) << i);
        }
}

// Returns whether any sample is still lit.
static bool cast_shadow_rays(const Scene *scene, const Light *light, const Samples *samples) {
    const RayPacket bundle = {
        samples->tiles,
        samples->tile_count,
        {samples->shadow_channels ? samples->shadow_channels : light->shadow_channels,
         samples->model},
        samples->lit,
        samples->transmissions};
    if (light->kind != LIGHT_SUN)
        return trace_to_point(scene->tracer, &bundle, shadow_target(light, samples));
    if (!trace_to_sky(scene->tracer, &bundle, vec3f_neg(light->axis)))
        return false;
    if (light->sky_texture)
        darken_under_other_skies(scene, light, samples);
    return true;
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

static bool trace_light(const Scene *scene, const Light *light, const Samples *samples) {
    if (samples->turns_to_lights)
        turn_to(light, samples);
    if (light->kind == LIGHT_SUN) {
        for (int t = 0; t < samples->tile_count; t++)
            samples->lit[t] = tile_mask(&samples->tiles[t]);
        // Only a shadow stops the share that ignores the angle, so the weights would spare no ray.
        if (light->angle_share < 1)
            return cast_shadow_rays(scene, light, samples) && find_weights(scene, light, samples);
    }
    return find_weights(scene, light, samples) && cast_shadow_rays(scene, light, samples);
}

bool direct_trace(const Scene *scene, const Light *light, Samples *samples) {
    return !is_out_of_sight(scene, light, samples) && trace_light(scene, light, samples);
}

// Between the four nearest texels, and doubled, so that mid-grey lets the whole light through.
static Vec3f projected_colour(const Projection *projection, Vec3f way) {
    const float depth = vec3f_dot(way, projection->forward);
    const float x = vec3f_dot(way, projection->right), y = vec3f_dot(way, projection->up);
    Vec3f sum = vec3f(0, 0, 0);
    if (fabsf(x) >= depth || fabsf(y) >= depth)
        return sum;
    const int width = projection->texture->width, height = projection->texture->height;
    const float s = (1 + x / depth) / 2 * (float)(width - 1);
    const float t = (1 - y / depth) / 2 * (float)(height - 1);
    for (int i = 0; i < 4; i++) {
        const int column = (int)s + i % 2, row = (int)t + i / 2;
        const uint8_t *rgb =
            projection
                ->colours[projection->texture->mips[0][row % height * width + column % width]];
        const float weight = (1 - fabsf(s - (float)column)) * (1 - fabsf(t - (float)row));
        sum = vec3f_step(sum, vec3f(rgb[0], rgb[1], rgb[2]), weight * 2 / 255);
    }
    return sum;
}

static bool has_own_dirt(const Samples *samples, DirtRule rule) {
    return samples->occlusion && rule.applies &&
           (rule.scale != 0 || rule.gain != 0 || rule.on_radius != rule.off_radius);
}

// One set's lights on their way to some samples.
typedef struct {
    const Scene *scene;
    const LightSet *set;
    Samples *samples;
    Layers *layers;
} DirectPass;

// What one sample gets of a light that has been traced: through dirt, a projected texture, tinted
// glass and switchable shadows. Its style is negative if it is lost.
static StyledLight light_at(const DirectPass *pass, const Light *light, int slot) {
    const Scene *scene = pass->scene;
    const Samples *samples = pass->samples;
    StyledLight got = {light->style, vec3f_scale(light->colour, samples->weights[slot])};
    const Vec3f way = vec3f_sub(sample_point(samples, slot), light->origin);
    if (samples->occlusion && light->dirt.applies)
        got.light =
            vec3f_scale(got.light, dirt_cleanness(&scene->options, light->dirt,
                                                  samples->occlusion[slot], vec3f_length(way)));
    if (light->projection)
        got.light = vec3f_mul(got.light, projected_colour(light->projection, way));
    const TileTransmission *transmissions =
        samples->transmissions ? &samples->transmissions[slot / TILE_POINTS] : NULL;
    if (!transmissions || !(transmissions->partial >> slot % TILE_POINTS & 1))
        return got;
    const Transmission *shade = &transmissions->at[slot % TILE_POINTS];
    got.light = vec3f_mul(got.light,
                          pass->set->is_radiosity ? bounce_tint(scene, shade->tint) : shade->tint);
    if (scene->rules->styles.ignores_switches)
        got.style = got.style ? got.style : shade->style;
    else
        got.style = shade->several_styles ? -1 : style_through(got.style, shade->style);
    return got;
}

static void add_directions(const DirectPass *pass, const Light *light) {
    const Samples *samples = pass->samples;
    for (int t = 0; t < samples->tile_count; t++)
        for (uint64_t left = samples->lit[t]; left; left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left);
            const StyledLight got = light_at(pass, light, slot);
            if (got.style < 0)
                continue;
            const Layer sums = layers_get(samples->directions, got.style);
            layer_set(sums, slot,
                      vec3f_step(layer_at(sums, slot), vec3f_unit(way_to(light, samples, slot)),
                                 mean_of(got.light)));
        }
}

// Samples that need more than a weight go one at a time, and the rest together.
static void add_light(const DirectPass *pass, const Light *light) {
    const Samples *samples = pass->samples;
    if (samples->directions)
        add_directions(pass, light);
    const Layer own = layers_get(pass->layers, light->style);
    const bool raises = light->effect == LIGHT_RAISES && pass->scene->options.adds_minlight <= 0;
    const bool all_singly = raises || light->projection || has_own_dirt(samples, light->dirt);
    for (int t = 0; t < samples->tile_count && (all_singly || samples->transmissions); t++) {
        uint64_t singly =
            samples->lit[t] & (all_singly ? UINT64_MAX : samples->transmissions[t].partial);
        samples->lit[t] &= ~singly;
        for (; singly; singly &= singly - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(singly);
            const StyledLight got = light_at(pass, light, slot);
            if (got.style < 0)
                continue;
            const Layer layer = layers_get(pass->layers, got.style);
            const Vec3f old = layer_at(layer, slot);
            layer_set(layer, slot, raises ? vec3f_max(old, got.light) : vec3f_add(old, got.light));
        }
    }
    const float *factors = light->dirt.applies ? samples->cleanness : NULL;
    SIMD_PICK(pass->scene->run->simd, accumulate)(samples, factors, light->colour, &own);
}

static bool is_one_light(const DirectPass *pass, const Light *cluster) {
    if (pass->scene->options.every_ray)
        return false;
    const Vec3f nearest = bounds_nearest(pass->samples->bounds, cluster->origin);
    const float distance = vec3f_distance(nearest, cluster->origin);
    const bool is_faint = vec3f_greatest(cluster->colour) < FAINT_LIGHT * distance * distance;
    return cluster->radius < distance * (is_faint ? FAINT_CLUSTER : SMALL_CLUSTER);
}

static void add_light_or_parts(const DirectPass *pass, const Light *light) {
    if (is_out_of_sight(pass->scene, light, pass->samples))
        return;
    if (light->kind == LIGHT_CLUSTER && !is_one_light(pass, light))
        for (int i = 0; i < light->count; i++)
            add_light_or_parts(pass, &pass->set->lights.at[light->first + i]);
    else if (trace_light(pass->scene, light, pass->samples))
        add_light(pass, light);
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

// Brings a light that adds, and is number `index` of its set, with as few rays as it is worth.
// `most` is the most that it can bring a sample. `by_luxel` are the layers of the sparse samples.
static void add_sparingly(const DirectPass *pass, const Light *light, int index, float most,
                          Layers *by_luxel) {
    const Samples *samples = pass->samples;
    const bool is_faint = most < (light->kind == LIGHT_SUN ? FAINT_SUN : FAINT_TERM);
    if (is_faint && samples->sparse.count && !samples->directions) {
        Samples *turn = samples->sparse.turns[turn_of(index, samples->sparse.count)];
        add_light_or_parts(&(DirectPass){pass->scene, pass->set, turn, by_luxel}, light);
    } else if (is_faint && samples->is_rough && light->kind == LIGHT_SUN) {
        Light several = *light;
        several.level *= ROUGH_STRIDE;
        if (turn_of(index, ROUGH_STRIDE) == samples->grid->face->index % ROUGH_STRIDE)
            add_light_or_parts(pass, &several);
    } else {
        add_light_or_parts(pass, light);
    }
}

static void light_one_side(const Scene *scene, LightList list, LightEffect effect, Samples *samples,
                           Layers *layers) {
    const DirectPass pass = {scene, list.set, samples, layers};
    const SparseSamples sparse = samples->sparse;
    const bool can_spare = effect == LIGHT_ADDS && (sparse.count || samples->is_rough);
    Layers by_luxel = {samples->arena, sparse.count ? samples_size(sparse.turns[0]) : 0};
    for (int i = 0; i < list.lights.count; i++) {
        const Light *light = &list.set->lights.at[list.lights.at[i]];
        if (light->effect != effect || !(light->channels & samples->material->channels))
            continue;
        if (can_spare)
            add_sparingly(&pass, light, list.lights.at[i], most_light(light, samples), &by_luxel);
        else
            add_light_or_parts(&pass, light);
    }
    for (int i = 0; i < list.delegates.count && effect == LIGHT_ADDS; i++) {
        const Delegate delegate = list.delegates.at[i];
        Light light = list.set->lights.at[delegate.light];
        light.colour = delegate.colour;
        if (light.channels & samples->material->channels)
            add_sparingly(&pass, &light, delegate.light, delegate.most, &by_luxel);
    }
    for (int i = 0; i < by_luxel.list.count; i++) {
        const Layer from = by_luxel.list.at[i], to = layers_get(layers, from.style);
        for (int channel = 0; channel < 3; channel++)
            sparse_spread(samples, from.rgb[channel], to.rgb[channel]);
    }
}

static Vec3f translucency_at(const Scene *scene, const Samples *samples, int slot) {
    return samples->faces[slot] < 0 ? grey(0)
                                    : material_of(scene, samples->faces[slot])->translucency;
}

static bool has_translucent_sample(const Scene *scene, const Samples *samples) {
    for (int t = 0; t < samples->tile_count && scene->has_translucency; t++)
        for (int i = 0; i < samples->tiles[t].count; i++)
            if (!is_black(translucency_at(scene, samples, t * TILE_POINTS + i)))
                return true;
    return false;
}

// The twins of the samples behind their faces, slot for slot.
static Samples *backs_of(const Scene *scene, const Samples *fronts) {
    Samples *backs = samples_begin(fronts->arena, fronts->material, fronts->tile_count);
    for (int t = 0; t < fronts->tile_count; t++) {
        samples_end_tile(backs);
        for (int slot = t * TILE_POINTS; slot < t * TILE_POINTS + fronts->tiles[t].count; slot++) {
            const int face = fronts->faces[slot];
            const Vec3f point = vec3f_add(sample_point(fronts, slot), step_behind(scene, face));
            const int leaf = bsp_leaf_at(&scene->bsp, 0, vec3_widen(point));
            const bool takes_light = leaf > 0 && !is_black(translucency_at(scene, fronts, slot));
            // Without a normal it takes none, but keeps its slot.
            samples_add(backs, point,
                        takes_light ? vec3f_neg(sample_normal(fronts, slot)) : vec3f(0, 0, 0),
                        face);
            if (takes_light)
                ARRAY_PUSH(backs->arena, &backs->leaves, leaf);
        }
    }
    samples_close(scene, backs);
    return backs;
}

// A sample on a translucent face takes a share of its light from its twin.
static void light_both_sides(const Scene *scene, LightList list, Samples *samples, Layers *layers) {
    Samples *backs = backs_of(scene, samples);
    Layers front = {samples->arena, layers->size}, back = front;
    light_one_side(scene, list, LIGHT_ADDS, samples, &front);
    light_one_side(scene, cull_lights(scene, list.set, backs), LIGHT_ADDS, backs, &back);
    for (int l = 0; l < back.list.count; l++)
        layers_get(&front, back.list.at[l].style);
    for (int l = 0; l < front.list.count; l++) {
        const Layer near = front.list.at[l], far = layers_get(&back, near.style);
        const Layer sum = layers_get(layers, near.style);
        for (int t = 0; t < samples->tile_count; t++)
            for (int slot = t * TILE_POINTS; slot < t * TILE_POINTS + samples->tiles[t].count;
                 slot++) {
                const Vec3f share = translucency_at(scene, samples, slot);
                for (int c = 0; c < 3; c++)
                    sum.rgb[c][slot] +=
                        near.rgb[c][slot] + share.v[c] * (far.rgb[c][slot] - near.rgb[c][slot]);
            }
    }
}

void direct_light(const Scene *scene, LightList list, LightEffect effect, Samples *samples,
                  Layers *layers) {
    if (!(list.effects >> effect & 1) ||
        (effect == LIGHT_RAISES && samples->material->shuns_minlight))
        return;
    if (effect == LIGHT_ADDS && has_translucent_sample(scene, samples))
        light_both_sides(scene, list, samples, layers);
    else
        light_one_side(scene, list, effect, samples, layers);
}

Layers direct_light_of_set(const Scene *scene, const LightSet *set, Samples *samples) {
    Layers layers = {samples->arena, samples_size(samples)};
    direct_light(scene, cull_lights(scene, set, samples), LIGHT_ADDS, samples, &layers);
    return layers;
}
