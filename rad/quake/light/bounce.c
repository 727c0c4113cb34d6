// Bounced light. Each opaque face gives off, from its centre, a share of the mean light on it.
//
// That is linear, so the faces' means alone are carried from bounce to bounce, through transfers
// that are traced once. Only the sum over all the bounces is then traced to each luxel.
#include "rad/quake/light/lighting.h"

// These are ericw-tools', and not physical: maps are tuned to them.
#define BOUNCE_NEAREST 128.0f   // nearer than this, a face gives no more
#define BOUNCE_SHARE 0.5        // of its light that a white face gives off
#define MID_GREY (127.0f / 255) // every texture's colour, without -bouncecolorscale

// Transfers are traced as if every face had this much light, which sets where the gate cuts them.
#define USUAL_LIGHT 64.0f

typedef struct {
    int surface;
    float share; // of that surface's power that becomes this one's mean light
} Transfer;

typedef ARRAY(Transfer) Transfers;

typedef struct {
    const Lighting *lighting;
    Vec3f *gains;        // for each surface, its power for a mean light of 1; 0 if it has none
    StyledLights *means; // for each surface
    EmitterSet probes;
    Transfers *transfers; // for each surface
    Vec3f *last, *next;   // each surface's mean in one style
} Bounce;

static Vec3f *find_gains(const Lighting *lighting, Arena *arena) {
    const Scene *scene = lighting->scene;
    const WorldSettings *world = &lighting->settings.world;
    const float colouring = (float)world->bounce_colour_scale;

    Vec3f *colours = NEW_RAW(arena, Vec3f, scene->textures.count + 1);
    for (int i = 0; i < scene->textures.count; i++)
        colours[i] =
            colouring > 0
                ? vec3f_lerp(grey(MID_GREY), texture_mean_colour(&scene->textures.at[i]), colouring)
                : grey(MID_GREY);
    colours[scene->textures.count] = grey(MID_GREY);
    Vec3f *gains = NEW(arena, Vec3f, scene->surfaces.count);
    for (int i = 0; i < scene->surfaces.count; i++) {
        const Surface *surface = &scene->surfaces.at[i];
        const Glow *glows = lighting->sources.glows;
        if (!surface->has_lightmap || !lighting->looks[i].bounces || surface->area < 1 ||
            (glows && glows[i].glows))
            continue;

        gains[i] = vec3f_scale(colours[surface->texture_index],
                               (float)(BOUNCE_SHARE * world->bounce_scale * surface->area));
    }
    return gains;
}

// Samples that are adrift count as dark, as in ericw-tools.
static float canvas_mean(const Canvas *canvas, const uint64_t *lit, const float *values,
                         const float *factors) {
    float sum = 0;
    for (int t = 0; t < canvas->tile_count; t++) {
        uint64_t left = (lit ? lit[t] : tile_mask(&canvas->tiles[t])) & ~canvas->adrift[t];
        for (; left; left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left);
            sum += values[slot] * (factors ? factors[slot] : 1);
        }
    }
    return sum / (float)canvas_sample_count(canvas);
}

static Transfers find_transfers(const Bounce *bounce, Canvas *canvas, Arena *arena) {
    Transfers found = {0};
    const Ints near = reach_query(&bounce->probes.index, canvas);
    for (int i = 0; i < near.count && !canvas->look->ignores_lights; i++) {
        const Emitter *probe = &bounce->probes.list.at[near.at[i]];
        if (emitter_trace(bounce->lighting, canvas, probe))
            ARRAY_PUSH(canvas->arena, &found,
                       (Transfer){probe->surface, canvas_mean(canvas, canvas->lit, canvas->weights,
                                                              canvas->cleanness)});
    }
    return (Transfers){COPY(arena, Transfer, found.at, found.count), found.count, found.count};
}

static void measure_face(void *context, int surface, Worker *worker) {
    const Bounce *bounce = context;
    const Lighting *lighting = bounce->lighting;
    if (vec3f_greatest(bounce->gains[surface]) <= 0)
        return;
    Canvas canvas = canvas_to_light(lighting, &worker->scratch, surface, 1, 0);
    dirt_measure(lighting, &canvas);
    direct_add(lighting, &canvas);
    for (int i = 0; i < canvas.layers.list.count; i++) {
        const Layer layer = canvas.layers.list.at[i];
        if (layer.style && lighting->settings.world.bounces_styled <= 0)
            continue;
        StyledLight mean = {layer.style};
        for (int channel = 0; channel < 3; channel++)
            mean.light.v[channel] = canvas_mean(&canvas, NULL, layer.rgb[channel], NULL);
        ARRAY_PUSH(&worker->arena, &bounce->means[surface], mean);
    }
    if (bounce->transfers)
        bounce->transfers[surface] = find_transfers(bounce, &canvas, &worker->arena);
}

static void add_emitters(const Bounce *bounce, Arena *arena, Emitters *emitters, int surface,
                         StyledLight mean, EmitQuality quality) {
    const WorldSettings *world = &bounce->lighting->settings.world;
    const Emitter emitter = {.power = vec3f_mul(mean.light, bounce->gains[surface]),
                             .nearest = BOUNCE_NEAREST,
                             .fade = (float)world->distance_scale,
                             .style = mean.style,
                             .surface = surface};
    if (vec3f_greatest(emitter.power) > 0)
        emitters_add(arena, emitters, bounce->lighting->scene, emitter, quality,
                     world->bounce_chop);
}

static void carry(void *context, int surface, Worker *worker) {
    (void)worker;
    const Bounce *bounce = context;
    Vec3f sum = vec3f(0, 0, 0);
    for (int i = 0; i < bounce->transfers[surface].count; i++) {
        const Transfer transfer = bounce->transfers[surface].at[i];
        sum = vec3f_step(sum,
                         vec3f_mul(bounce->last[transfer.surface], bounce->gains[transfer.surface]),
                         transfer.share);
    }
    // A -bouncescale that feeds back more than it loses must still end finite.
    bounce->next[surface] = vec3f_min(sum, grey(1e9f));
}

static void add_style(Bounce *bounce, Arena *scratch, Emitters *emitters, int style) {
    const Lighting *lighting = bounce->lighting;
    Run *run = lighting->scene->run;
    const int count = lighting->scene->surfaces.count;
    const ArenaMark mark = arena_mark(scratch);
    Vec3f *totals = NEW(scratch, Vec3f, count);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < bounce->means[i].count; j++)
            if (bounce->means[i].at[j].style == style)
                totals[i] = bounce->means[i].at[j].light;
    bounce->last = COPY(scratch, Vec3f, totals, count);
    bounce->next = NEW_RAW(scratch, Vec3f, count);
    for (int pass = 1; pass < lighting->settings.world.bounces; pass++) {
        parallel_for(run->worker, count, carry, bounce);
        for (int i = 0; i < count; i++) {
            bounce->last[i] = bounce->next[i];
            totals[i] = vec3f_add(totals[i], bounce->next[i]);
        }
    }
    for (int i = 0; i < count; i++)
        add_emitters(bounce, run->arena, emitters, i, (StyledLight){style, totals[i]},
                     (EmitQuality)lighting->settings.emit_quality);
    arena_release(scratch, mark);
}

EmitterSet bounce_emitters(const Lighting *lighting) {
    Run *run = lighting->scene->run;
    const int count = lighting->scene->surfaces.count;
    Arena scratch = {0};
    Bounce bounce = {lighting, find_gains(lighting, &scratch), NEW(&scratch, StyledLights, count)};
    if (lighting->settings.world.bounces > 1) {
        const StyledLight usual = {0, grey(USUAL_LIGHT)};
        Emitters probes = {0};
        for (int i = 0; i < count; i++)
            add_emitters(&bounce, &scratch, &probes, i, usual, EMIT_FROM_CENTRE);
        bounce.probes = emitter_set(lighting, &scratch, probes);
        bounce.transfers = NEW(&scratch, Transfers, count);
    }
    run_each(run, count, measure_face, &bounce);

    bool is_used[NO_STYLE] = {false};
    for (int i = 0; i < count; i++)
        for (int j = 0; j < bounce.means[i].count; j++)
            is_used[bounce.means[i].at[j].style] = true;
    Emitters emitters = {0};
    for (int style = 0; style < NO_STYLE; style++)
        if (is_used[style])
            add_style(&bounce, &scratch, &emitters, style);
    arena_free(&scratch);
    return emitter_set(lighting, run->arena, emitters);
}
