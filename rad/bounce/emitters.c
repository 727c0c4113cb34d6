// Bounce by face emitters. Each opaque face gives off, from its centre, a share of the mean light
// on it.
//
// That is linear, so the faces' means alone are carried from bounce to bounce, through transfers
// that are traced once. Only the sum over all the bounces is then traced to each luxel.
#include "rad/bounce/bounce.h"

// These are ericw-tools', and not physical: maps are tuned to them.
#define BOUNCE_NEAREST 128.0f // nearer than this, a face gives no more
#define BOUNCE_SHARE 0.5      // of its light that a white face gives off

// FaceTransfers are traced as if every face had this much light, which sets where the gate cuts
// them.
#define USUAL_LIGHT 64.0f

typedef struct {
    int face;
    float share; // of that face's power that becomes this one's mean light
} FaceTransfer;

typedef ARRAY(FaceTransfer) FaceTransfers;

typedef struct {
    Scene *scene;
    const Lights *lights;
    Vec3f *gains;        // for each face, its power for a mean light of 1; 0 if it has none
    StyledLights *means; // for each face
    LightSet probes;
    FaceTransfers *transfers; // for each face
    Vec3f *last, *next;       // each face's mean in one style
} FaceBounce;

static Vec3f *find_gains(Arena *arena, const Scene *scene) {
    Vec3f *gains = NEW(arena, Vec3f, scene->faces.count);
    for (int i = 0; i < scene->faces.count; i++) {
        const LitFace *face = &scene->faces.at[i];
        if (face->has_lightmap && face->area >= 1)
            gains[i] =
                vec3f_scale(material_of(scene, i)->reflectivity,
                            (float)(BOUNCE_SHARE * scene->options.bounce_scale * face->area));
    }
    return gains;
}

// Samples that are occluded count as dark, as in ericw-tools.
static float mean_over(const Samples *samples, const uint64_t *lit, const float *values,
                       const float *factors) {
    float sum = 0;
    for (int t = 0; t < samples->tile_count; t++) {
        uint64_t left = (lit ? lit[t] : tile_mask(&samples->tiles[t])) & ~samples->occluded[t];
        for (; left; left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left);
            sum += values[slot] * (factors ? factors[slot] : 1);
        }
    }
    return sum / (float)samples->grid->count;
}

static FaceTransfers find_transfers(Arena *arena, const FaceBounce *bounce, Samples *samples) {
    FaceTransfers found = {0};
    const Ints near = cull_lights(bounce->scene, &bounce->probes, samples).lights;
    for (int i = 0; i < near.count; i++) {
        const Light *probe = &bounce->probes.lights.at[near.at[i]];
        if (!direct_trace(bounce->scene, probe, samples))
            continue;
        const float share = mean_over(samples, samples->lit, samples->weights, samples->cleanness);
        ARRAY_PUSH(samples->arena, &found, (FaceTransfer){probe->face, share});
    }
    return (FaceTransfers){COPY(arena, FaceTransfer, found.at, found.count), found.count,
                           found.count};
}

static void measure_face(void *context, int face, Worker *worker) {
    const FaceBounce *bounce = context;
    const Scene *scene = bounce->scene;
    if (vec3f_greatest(bounce->gains[face]) <= 0)
        return;
    SampleGrid *grid = grid_place(&worker->scratch, scene, &scene->faces.at[face], 1, 0);
    Samples *samples = samples_of_grid(&worker->scratch, scene, grid);
    dirt_measure(scene, samples, samples);
    const Layers layers = direct_light_of_set(scene, &bounce->lights->by_sample, samples);
    for (int i = 0; i < layers.list.count; i++) {
        const Layer layer = layers.list.at[i];
        if (layer.style && scene->options.bounces_styled <= 0)
            continue;
        StyledLight mean = {layer.style};
        for (int channel = 0; channel < 3; channel++)
            mean.light.v[channel] = mean_over(samples, NULL, layer.rgb[channel], NULL);
        ARRAY_PUSH(&worker->arena, &bounce->means[face], mean);
    }
    if (bounce->transfers)
        bounce->transfers[face] = find_transfers(&worker->arena, bounce, samples);
}

static void add_emitters(Arena *arena, const FaceBounce *bounce, LightSet *set, int face,
                         StyledLight mean, EmitQuality quality) {
    const RadOptions *options = &bounce->scene->options;
    Light emitter = light_of_kind(LIGHT_EMITTER);
    emitter.colour = vec3f_mul(mean.light, bounce->gains[face]);
    emitter.near = BOUNCE_NEAREST;
    emitter.fade = (float)options->distance_scale;
    emitter.style = mean.style;
    emitter.face = face;
    if (vec3f_greatest(emitter.colour) > 0)
        emitters_add(arena, bounce->scene, set, emitter, quality, options->bounce_chop);
}

static void carry(void *context, int face, Worker *worker) {
    (void)worker;
    const FaceBounce *bounce = context;
    Vec3f sum = vec3f(0, 0, 0);
    for (int i = 0; i < bounce->transfers[face].count; i++) {
        const FaceTransfer transfer = bounce->transfers[face].at[i];
        sum = vec3f_step(sum, vec3f_mul(bounce->last[transfer.face], bounce->gains[transfer.face]),
                         transfer.share);
    }
    // A -bouncescale that feeds back more than it loses must still end finite.
    bounce->next[face] = vec3f_min(sum, grey(1e9f));
}

static void add_style(FaceBounce *bounce, Arena *scratch, LightSet *emitters, int style) {
    const Scene *scene = bounce->scene;
    Run *run = scene->run;
    const int count = scene->faces.count;
    const ArenaMark mark = arena_mark(scratch);
    Vec3f *totals = NEW(scratch, Vec3f, count);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < bounce->means[i].count; j++)
            if (bounce->means[i].at[j].style == style)
                totals[i] = bounce->means[i].at[j].light;
    bounce->last = COPY(scratch, Vec3f, totals, count);
    bounce->next = NEW_RAW(scratch, Vec3f, count);
    for (int pass = 1; pass < scene->options.bounces; pass++) {
        parallel_for(run->worker, count, carry, bounce);
        for (int i = 0; i < count; i++) {
            bounce->last[i] = bounce->next[i];
            totals[i] = vec3f_add(totals[i], bounce->next[i]);
        }
    }
    for (int i = 0; i < count; i++)
        add_emitters(run->arena, bounce, emitters, i, (StyledLight){style, totals[i]},
                     (EmitQuality)scene->options.emit_quality);
    arena_release(scratch, mark);
}

LightSet face_emitters_solve(Scene *scene, const Lights *lights) {
    Run *run = scene->run;
    const int count = scene->faces.count;
    Arena scratch = {0};
    FaceBounce bounce = {scene, lights, find_gains(&scratch, scene),
                         NEW(&scratch, StyledLights, count)};
    if (scene->options.bounces > 1) {
        const StyledLight usual = {0, grey(USUAL_LIGHT)};
        for (int i = 0; i < count; i++)
            add_emitters(&scratch, &bounce, &bounce.probes, i, usual, EMIT_FROM_CENTRE);
        light_set_close(&scratch, scene, &bounce.probes);
        bounce.transfers = NEW(&scratch, FaceTransfers, count);
    }
    run_each(run, count, measure_face, &bounce);

    bool is_used[NO_STYLE] = {false};
    for (int i = 0; i < count; i++)
        for (int j = 0; j < bounce.means[i].count; j++)
            is_used[bounce.means[i].at[j].style] = true;
    LightSet emitters = {0};
    for (int style = 0; style < NO_STYLE; style++)
        if (is_used[style])
            add_style(&bounce, &scratch, &emitters, style);
    arena_free(&scratch);
    light_set_close(run->arena, scene, &emitters);
    return emitters;
}

void face_emitters_add(const Scene *scene, const Lights *lights, Samples *diffuse, Samples *samples,
                       Layers *layers) {
    if (diffuse == samples) {
        direct_light(scene, cull_lights(scene, &lights->bounced, samples), LIGHT_ADDS, samples,
                     layers);
        return;
    }
    const Layers coarse = direct_light_of_set(scene, &lights->bounced, diffuse);
    for (int i = 0; i < coarse.list.count; i++) {
        const Layer from = coarse.list.at[i], to = layers_get(layers, from.style);
        for (int channel = 0; channel < 3; channel++)
            samples_add_resampled(diffuse, from.rgb[channel], samples, to.rgb[channel]);
    }
}
