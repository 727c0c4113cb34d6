// Light straight from its sources: weigh each at the samples, trace those that it would reach, and
// add it where it does.
#include "rad/quake/light/lighting.h"

#include "common/base/bitset.h"

#define ENDLESS 1e18f
#define EMITTER_GATE 0.01f // the peer's, which takes a little from every bounce

static float least_weight(const Lighting *lighting, const Shine *shine) {
    const float strength = fabsf(shine->colour.x + shine->colour.y + shine->colour.z) / 3;
    return (float)lighting->settings.gate / max_float(strength, 1e-6f);
}

static float lamp_range(const Lighting *lighting, const Lamp *lamp) {
    const float ratio = lamp->shine.level / max_float(least_weight(lighting, &lamp->shine), 1e-9f);
    const float fade = max_float(lamp->fade, 1e-9f);
    switch (lamp->falloff) {
    case FALLOFF_LINEAR:
        return lamp->shine.level / fade;
    case FALLOFF_INVERSE:
        return min_float(FALLOFF_UNIT * ratio / fade, ENDLESS);
    case FALLOFF_SQUARE:
    case FALLOFF_SOFT_SQUARE:
        return min_float(FALLOFF_UNIT * sqrtf(ratio) / fade, ENDLESS);
    default:
        return ENDLESS;
    }
}

static float emitter_least_weight(const Lighting *lighting, const Emitter *emitter) {
    const bool exact = lighting->settings.emit_quality == EMIT_FROM_GRID;
    return (exact ? 0 : EMITTER_GATE) / max_float(vec3f_greatest(emitter->power), 1e-9f);
}

EmitterSet emitter_set(const Lighting *lighting, Arena *arena, Emitters list) {
    Reach *reaches = NEW_RAW(arena, Reach, list.count);
    for (int i = 0; i < list.count; i++) {
        const Emitter *emitter = &list.at[i];
        const float pace = sqrtf(emitter_least_weight(lighting, emitter)) * emitter->fade;
        reaches[i] = (Reach){emitter->origin, 1 / max_float(pace, 1 / ENDLESS), false};
    }
    return (EmitterSet){list, reach_index(arena, &lighting->scene->bsp, reaches, list.count)};
}

void direct_prepare(Lighting *lighting) {
    Arena *arena = lighting->scene->run->arena;
    const Sources *sources = &lighting->sources;
    Reach *reaches = NEW_RAW(arena, Reach, sources->lamps.count);
    for (int i = 0; i < sources->lamps.count; i++) {
        const Lamp *lamp = &sources->lamps.at[i];
        reaches[i] = (Reach){lamp->origin, lamp_range(lighting, lamp),
                             !(lamp->shadow_channels & DEFAULT_CHANNEL)};
    }
    lighting->lamp_index = reach_index(arena, &lighting->scene->bsp, reaches, sources->lamps.count);
    lighting->glowing = emitter_set(lighting, arena, sources->emitters);
    if (sources->suns.count)
        lighting->sky_leaves = leaves_under_sky(arena, lighting->scene);
}

Easel easel_of_canvas(const Lighting *lighting, Canvas canvas) {
    Easel easel = {canvas};
    if (tracer_has_shades(lighting->tracer))
        easel.canvas.shades = NEW_RAW(canvas.arena, TileShades, canvas.tile_count);
    if (lighting->uses_pvs)
        easel.pvs = canvas_pvs(&canvas, &lighting->scene->bsp, lighting->sampler);
    easel.lamps = reach_query(&lighting->lamp_index, &canvas, easel.pvs);
    return easel;
}

Easel easel_of_surface(const Lighting *lighting, Arena *arena, int surface, int density,
                       int margin) {
    return easel_of_canvas(lighting,
                           canvas_of_surface(arena, lighting->scene, lighting->sampler, surface,
                                             &lighting->looks[surface], density, margin));
}

static Bundle bundle_of(const Canvas *canvas, uint32_t channels) {
    return (Bundle){
        canvas->tiles, canvas->tile_count, {channels, canvas->model}, canvas->lit, canvas->shades};
}

static bool faces_away(const Canvas *canvas, Vec3f point) {
    return canvas->is_flat && !canvas->look->two_sided &&
           plane_distance(canvas->plane, vec3_widen(point)) < 0;
}

// Between the four nearest texels, and doubled, so that mid-grey lets the whole light through.
static Vec3f slide_colour(const Slide *slide, Vec3f way) {
    const float depth = vec3f_dot(way, slide->forward);
    const float x = vec3f_dot(way, slide->right), y = vec3f_dot(way, slide->up);
    Vec3f sum = vec3f(0, 0, 0);
    if (fabsf(x) >= depth || fabsf(y) >= depth)
        return sum;
    const int width = slide->texture->width, height = slide->texture->height;
    const float s = (1 + x / depth) / 2 * (float)(width - 1);
    const float t = (1 - y / depth) / 2 * (float)(height - 1);
    for (int i = 0; i < 4; i++) {
        const int column = (int)s + i % 2, row = (int)t + i / 2;
        const uint8_t *rgb =
            slide->colours[slide->texture->mips[0][row % height * width + column % width]];
        const float weight = (1 - fabsf(s - (float)column)) * (1 - fabsf(t - (float)row));
        sum = vec3f_step(sum, vec3f(rgb[0], rgb[1], rgb[2]), weight * 2 / 255);
    }
    return sum;
}

static bool has_own_dirt(const Canvas *canvas, DirtRule rule) {
    return canvas->occlusion && rule.applies &&
           (rule.scale != 0 || rule.gain != 0 || rule.on_radius != rule.off_radius);
}

// What one sample gets of the light that has been weighed and traced. `lamp` may be null.
static StyledLight light_at(const Lighting *lighting, const Canvas *canvas, const Shine *shine,
                            const Lamp *lamp, int slot) {
    StyledLight got = {shine->style, vec3f_scale(shine->colour, canvas->weights[slot])};
    const Vec3f way = lamp ? vec3f_sub(canvas_point(canvas, slot), lamp->origin) : vec3f(0, 0, 0);
    if (canvas->occlusion && shine->dirt.applies)
        got.light =
            vec3f_scale(got.light, dirt_cleanness(&lighting->settings.world, shine->dirt,
                                                  canvas->occlusion[slot], vec3f_length(way)));
    if (lamp && lamp->slide)
        got.light = vec3f_mul(got.light, slide_colour(lamp->slide, way));
    const TileShades *shades = canvas->shades ? &canvas->shades[slot / TILE_POINTS] : NULL;
    if (shades && (shades->shaded >> slot % TILE_POINTS & 1)) {
        const Shade *shade = &shades->at[slot % TILE_POINTS];
        got.light = vec3f_mul(got.light, shade->tint);
        got.style = got.style ? got.style : shade->style;
    }
    return got;
}

// Samples that need more than a weight go one at a time, and the rest together.
static void add_light(const Lighting *lighting, Canvas *canvas, const Shine *shine,
                      const Lamp *lamp) {
    const bool raises = lamp && lamp->falloff == FALLOFF_LOCAL_MINLIGHT &&
                        lighting->settings.world.adds_minlight <= 0;
    const bool all_singly = raises || (lamp && lamp->slide) || has_own_dirt(canvas, shine->dirt);
    uint64_t any_left = 0;
    for (int t = 0; t < canvas->tile_count; t++) {
        uint64_t singly = all_singly       ? canvas->lit[t]
                          : canvas->shades ? canvas->shades[t].shaded
                                           : 0;
        any_left |= canvas->lit[t] &= ~singly;
        for (; singly; singly &= singly - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(singly);
            const StyledLight got = light_at(lighting, canvas, shine, lamp, slot);
            const Layer layer = layers_get(&canvas->layers, got.style);
            const Vec3f old = layer_at(layer, slot);
            layer_set(layer, slot, raises ? vec3f_max(old, got.light) : vec3f_add(old, got.light));
        }
    }
    if (!any_left)
        return;
    const Layer layer = layers_get(&canvas->layers, shine->style);
    SIMD_PICK(lighting->simd, deposit)
    (canvas, shine->dirt.applies ? canvas->cleanness : NULL, shine->colour, &layer);
}

typedef enum { TURN_POSITIVE, TURN_LOCAL_MINLIGHT, TURN_NEGATIVE } Turn;

static Turn lamp_turn(const Lamp *lamp) {
    return lamp->falloff == FALLOFF_LOCAL_MINLIGHT ? TURN_LOCAL_MINLIGHT
           : lamp->shine.darkens                   ? TURN_NEGATIVE
                                                   : TURN_POSITIVE;
}

static void shine_lamps(const Lighting *lighting, Easel *easel, Turn turn) {
    Canvas *canvas = &easel->canvas;
    for (int i = 0; i < easel->lamps.count && !canvas->look->ignores_lights; i++) {
        const Lamp *lamp = &lighting->sources.lamps.at[easel->lamps.at[i]];
        if (lamp_turn(lamp) != turn || !(lamp->channels & canvas->look->channels) ||
            (!lamp->bleeds && faces_away(canvas, lamp->origin)))
            continue;
        const Bundle bundle = bundle_of(canvas, lamp->shadow_channels);
        if (SIMD_PICK(lighting->simd, weigh_lamp)(canvas, lamp,
                                                  least_weight(lighting, &lamp->shine)) &&
            trace_to_point(lighting->tracer, &bundle, lamp->origin))
            add_light(lighting, canvas, &lamp->shine, lamp);
    }
}

static bool sees_sky(const Lighting *lighting, const uint64_t *pvs) {
    uint64_t seen = !pvs;
    for (int i = 0; pvs && i < bitset_words(lighting->lamp_index.leaf_count); i++)
        seen |= pvs[i] & lighting->sky_leaves[i];
    return seen && tracer_has_sky(lighting->tracer);
}

static void darken_under_other_skies(const Lighting *lighting, Canvas *canvas, const Sun *sun) {
    for (int t = 0; t < canvas->tile_count; t++)
        for (uint64_t left = canvas->lit[t]; left; left &= left - 1) {
            const int i = lowest_bit(left);
            const Ray ray = {tile_point(&canvas->tiles[t], i), sun->direction, ENDLESS};
            Hit hit;
            trace_closest(lighting->tracer, (RayFilter){DEFAULT_CHANNEL, canvas->model, true}, &ray,
                          1, &hit);
            if (hit.face >= 0 &&
                text_alike(lighting->scene->surfaces.at[hit.face].texture->name, sun->texture))
                continue;
            canvas->lit[t] &= ~(UINT64_C(1) << i);
            if (canvas->shades)
                canvas->shades[t].shaded &= canvas->lit[t];
        }
}

static bool takes_world_light(const Canvas *canvas) {
    return !canvas->look->ignores_lights && (canvas->look->channels & DEFAULT_CHANNEL);
}

static void shine_suns(const Lighting *lighting, Easel *easel, bool darkens) {
    Canvas *canvas = &easel->canvas;
    if (!lighting->sources.suns.count || !takes_world_light(canvas) ||
        !sees_sky(lighting, easel->pvs))
        return;
    const bool has_back = canvas->is_flat && !canvas->look->two_sided;
    const Vec3f normal = vec3_narrow(canvas->plane.normal);
    const Bundle bundle = bundle_of(canvas, DEFAULT_CHANNEL);
    for (int i = 0; i < lighting->sources.suns.count; i++) {
        const Sun *sun = &lighting->sources.suns.at[i];
        if (sun->shine.darkens != darkens ||
            (has_back && vec3f_dot(sun->direction, normal) < -GRAZING_COSINE))
            continue;
        for (int t = 0; t < canvas->tile_count; t++)
            canvas->lit[t] = tile_mask(&canvas->tiles[t]);
        if (!trace_to_sky(lighting->tracer, &bundle, sun->direction))
            continue;
        if (sun->texture[0])
            darken_under_other_skies(lighting, canvas, sun);
        SIMD_PICK(lighting->simd, weigh_sun)(canvas, sun);
        add_light(lighting, canvas, &sun->shine, NULL);
    }
}

bool emitter_trace(const Lighting *lighting, Canvas *canvas, const Emitter *emitter) {
    const bool is_behind = bounds_ahead(canvas->bounds, emitter->origin, emitter->normal) < -0.5f;
    if ((is_behind && !emitter->shines_all_ways) || faces_away(canvas, emitter->origin))
        return false;
    const Bundle bundle = bundle_of(canvas, DEFAULT_CHANNEL);
    return SIMD_PICK(lighting->simd, weigh_emitter)(canvas, emitter,
                                                    emitter_least_weight(lighting, emitter)) &&
           trace_to_point(lighting->tracer, &bundle, emitter->origin);
}

void emitters_shine(const Lighting *lighting, Easel *easel, const EmitterSet *set) {
    Canvas *canvas = &easel->canvas;
    if (!set->list.count || !takes_world_light(canvas))
        return;
    const Ints near = reach_query(&set->index, canvas, easel->pvs);
    for (int i = 0; i < near.count; i++) {
        const Emitter *emitter = &set->list.at[near.at[i]];
        const Shine shine = {.colour = emitter->power, .style = emitter->style, .dirt = {true}};
        if (emitter_trace(lighting, canvas, emitter))
            add_light(lighting, canvas, &shine, NULL);
    }
}

void direct_add(const Lighting *lighting, Easel *easel) {
    shine_lamps(lighting, easel, TURN_POSITIVE);
    shine_suns(lighting, easel, false);
    emitters_shine(lighting, easel, &lighting->glowing);
}

void direct_add_local_minlight(const Lighting *lighting, Easel *easel) {
    if (!easel->canvas.look->shuns_minlight)
        shine_lamps(lighting, easel, TURN_LOCAL_MINLIGHT);
}

void direct_subtract(const Lighting *lighting, Easel *easel) {
    shine_lamps(lighting, easel, TURN_NEGATIVE);
    shine_suns(lighting, easel, true);
}
