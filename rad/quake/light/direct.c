// Light straight from its sources: weigh each at the samples, trace those that it would reach, and
// add it where it does.
#include "rad/quake/light/lighting.h"

#include "common/base/bitset.h"

// The box of a face's samples must lie this far behind an emitter before the face is passed over.
#define BEHIND_MARGIN 0.5f

static RayPacket bundle_of(const Canvas *canvas, uint32_t channels) {
    return (RayPacket){canvas->tiles,
                       canvas->tile_count,
                       {channels, canvas->model},
                       canvas->lit,
                       canvas->transmissions};
}

static bool faces_away(const Canvas *canvas, Vec3f point) {
    return canvas->is_flat && !canvas->look->two_sided &&
           plane_distance(canvas->plane, vec3_widen(point)) < 0;
}

// Lamps shine in three turns, with bounce and minlight between the second and the third.
typedef enum { TURN_POSITIVE, TURN_LOCAL_MINLIGHT, TURN_NEGATIVE } Turn;

static Turn lamp_turn(const Lamp *lamp) {
    return lamp->falloff == FALLOFF_LOCAL_MINLIGHT ? TURN_LOCAL_MINLIGHT
           : lamp->shine.darkens                   ? TURN_NEGATIVE
                                                   : TURN_POSITIVE;
}

static void shine_lamps(const Lighting *lighting, Canvas *canvas, Turn turn) {
    for (int i = 0; i < canvas->lamps.count && !canvas->look->ignores_lights; i++) {
        const Lamp *lamp = &lighting->sources.lamps.at[canvas->lamps.at[i]];
        if (lamp_turn(lamp) != turn || !(lamp->channels & canvas->look->channels) ||
            (!lamp->bleeds && faces_away(canvas, lamp->origin)))
            continue;
        const RayPacket bundle = bundle_of(canvas, lamp->shadow_channels);
        if (SIMD_PICK(lighting->simd, weigh_lamp)(canvas, lamp,
                                                  least_weight(lighting, &lamp->shine)) &&
            trace_to_point(lighting->tracer, &bundle, lamp->origin))
            canvas_add_light(lighting, canvas, &lamp->shine, lamp);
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
            RayHit hit;
            trace_closest(lighting->tracer, (RayFilter){DEFAULT_CHANNEL, canvas->model, true}, &ray,
                          1, &hit);
            if (hit.face >= 0 &&
                text_alike(lighting->scene->surfaces.at[hit.face].texture->name, sun->texture))
                continue;
            canvas->lit[t] &= ~(UINT64_C(1) << i);
            if (canvas->transmissions)
                canvas->transmissions[t].partial &= canvas->lit[t];
        }
}

static bool takes_world_light(const Canvas *canvas) {
    return !canvas->look->ignores_lights && (canvas->look->channels & DEFAULT_CHANNEL);
}

static void shine_suns(const Lighting *lighting, Canvas *canvas, bool darkens) {
    if (!lighting->sources.suns.count || !takes_world_light(canvas) ||
        !sees_sky(lighting, canvas->pvs))
        return;
    const bool has_back = canvas->is_flat && !canvas->look->two_sided;
    const Vec3f normal = vec3_narrow(canvas->plane.normal);
    const RayPacket bundle = bundle_of(canvas, DEFAULT_CHANNEL);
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
        canvas_add_light(lighting, canvas, &sun->shine, NULL);
    }
}

bool emitter_trace(const Lighting *lighting, Canvas *canvas, const Emitter *emitter) {
    const bool is_behind =
        bounds_ahead(canvas->bounds, emitter->origin, emitter->normal) < -BEHIND_MARGIN;
    if ((is_behind && !emitter->shines_all_ways) || faces_away(canvas, emitter->origin))
        return false;
    const RayPacket bundle = bundle_of(canvas, DEFAULT_CHANNEL);
    return SIMD_PICK(lighting->simd, weigh_emitter)(canvas, emitter,
                                                    emitter_least_weight(lighting, emitter)) &&
           trace_to_point(lighting->tracer, &bundle, emitter->origin);
}

void emitters_shine(const Lighting *lighting, Canvas *canvas, const EmitterSet *set) {
    if (!set->list.count || !takes_world_light(canvas))
        return;
    const Ints near = reach_query(&set->index, canvas);
    for (int i = 0; i < near.count; i++) {
        const Emitter *emitter = &set->list.at[near.at[i]];
        const Shine shine = {.colour = emitter->power, .style = emitter->style, .dirt = {true}};
        if (emitter_trace(lighting, canvas, emitter))
            canvas_add_light(lighting, canvas, &shine, NULL);
    }
}

void direct_add(const Lighting *lighting, Canvas *canvas) {
    shine_lamps(lighting, canvas, TURN_POSITIVE);
    shine_suns(lighting, canvas, false);
    emitters_shine(lighting, canvas, &lighting->glowing);
}

void direct_add_local_minlight(const Lighting *lighting, Canvas *canvas) {
    if (!canvas->look->shuns_minlight)
        shine_lamps(lighting, canvas, TURN_LOCAL_MINLIGHT);
}

void direct_subtract(const Lighting *lighting, Canvas *canvas) {
    shine_lamps(lighting, canvas, TURN_NEGATIVE);
    shine_suns(lighting, canvas, true);
}
