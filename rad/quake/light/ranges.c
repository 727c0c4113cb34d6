// How far each source reaches before it is too faint to count, and so which ones a canvas must try.
#include "rad/quake/light/lighting.h"

// Fainter light from an emitter is dropped. It takes a little from every bounce, as in ericw-tools.
#define EMITTER_GATE 0.01f

float least_weight(const Lighting *lighting, const Shine *shine) {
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

float emitter_least_weight(const Lighting *lighting, const Emitter *emitter) {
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

void ranges_prepare(Lighting *lighting) {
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

void canvas_find_lights(const Lighting *lighting, Canvas *canvas) {
    if (tracer_has_partial_casters(lighting->tracer))
        canvas->transmissions = NEW_RAW(canvas->arena, TileTransmission, canvas->tile_count);
    if (lighting->uses_pvs)
        canvas->pvs = canvas_pvs(canvas, &lighting->scene->bsp, lighting->sampler);
    canvas->lamps = reach_query(&lighting->lamp_index, canvas);
}

Canvas canvas_to_light(const Lighting *lighting, Arena *arena, int surface, int density,
                       int margin) {
    Canvas canvas = canvas_of_surface(arena, lighting->scene, lighting->sampler, surface,
                                      &lighting->looks[surface], density, margin);
    canvas_find_lights(lighting, &canvas);
    return canvas;
}
