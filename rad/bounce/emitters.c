// Bounce by face emitters. Each opaque surface gives off, from its centre, a share of the mean
// light on it.
//
// That is linear, so the surfaces' means alone are carried from bounce to bounce, through transfers
// that are traced once. Only the sum over all the bounces is then traced to each luxel.
#include "rad/bounce/bounce.h"

// These are ericw-tools', and not physical: maps are tuned to them.
#define BOUNCE_NEAREST 128.0f // nearer than this, a surface gives no more
#define BOUNCE_SHARE 0.5      // of its light that a white surface gives off

// Transfers are traced as if every surface had this much light, which sets where the gate cuts
// them.
#define USUAL_LIGHT 64.0f

typedef struct {
    int surface;
    float share; // of that surface's power that arrives, summed over the samples
} SurfaceTransfer;

typedef ARRAY(SurfaceTransfer) SurfaceTransfers;

// The samples that one face has on one surface, and the light that they add up to.
typedef struct {
    int surface, samples;
    StyledLights sums;
    SurfaceTransfers transfers;
    Vec3f carried; // in the bounce at hand
} Coverage;

typedef ARRAY(Coverage) Coverages;

typedef struct {
    Scene *scene;
    LightSet direct;
    Surfaces surfaces;
    Vec3f *gains;         // for each surface, its power for a mean light of 1
    int *samples;         // for each surface
    LightSet probes;      // one for each surface, in order
    Coverages *coverages; // for each face
    Vec3f *means;         // for each surface, in the bounce and style at hand
} FaceBounce;

static void find_reflectors(Arena *arena, FaceBounce *bounce) {
    const Scene *scene = bounce->scene;
    bool *reflects = NEW(arena, bool, scene->faces.count);
    for (int i = 0; i < scene->faces.count; i++)
        reflects[i] = scene->faces.at[i].has_lightmap && scene->options.bounce_scale > 0 &&
                      vec3f_greatest(material_of(scene, i)->reflectivity) > 0;
    bounce->surfaces = surfaces_find(arena, scene, reflects);
    bounce->gains = NEW(arena, Vec3f, bounce->surfaces.list.count);
    bounce->samples = NEW(arena, int, bounce->surfaces.list.count);
    for (int i = 0; i < bounce->surfaces.list.count; i++) {
        const Surface *surface = &bounce->surfaces.list.at[i];
        bounce->gains[i] =
            vec3f_scale(material_of(scene, surface->face)->reflectivity,
                        (float)(BOUNCE_SHARE * scene->options.bounce_scale * surface->area));
    }
}

// The lights as they count for bounces. They keep their places, and so their index.
static LightSet scaled_for_bounce(Arena *arena, LightSet set) {
    set.lights.at = COPY(arena, Light, set.lights.at, set.lights.count);
    for (int i = 0; i < set.lights.count; i++)
        set.lights.at[i].colour =
            vec3f_scale(set.lights.at[i].colour, set.lights.at[i].bounce_scale);
    return set;
}

// How far a point is beyond the edges of a surface; negative within.
static double distance_outside(const Surface *surface, Vec3 normal, Vec3 point) {
    const Vec3 *corners = surface->winding.points;
    double furthest = -1e30;
    for (int from = surface->winding.count - 1, to = 0; to < surface->winding.count; from = to++) {
        const Vec3 out = vec3_unit(vec3_cross(normal, vec3_sub(corners[to], corners[from])));
        furthest = max_double(furthest, vec3_dot(out, vec3_sub(point, corners[from])));
    }
    return furthest;
}

// The surfaces of a face's region that may lie on it.
static Coverages find_coverages(Arena *arena, const FaceBounce *bounce, const LitFace *face) {
    const SurfaceRange range = bounce->surfaces.of_face[face->index];
    Coverages coverages = {0};
    for (int i = range.first; i < range.first + range.count; i++)
        if (box_overlaps(box_padded(face->bounds, 1),
                         winding_bounds(bounce->surfaces.list.at[i].winding)))
            ARRAY_PUSH(arena, &coverages, (Coverage){i});
    return coverages;
}

// Gives each sample to the nearest surface: returns, for each coverage, a mask for each tile.
// Samples that are occluded count, but as dark, as in ericw-tools.
static const uint64_t *share_out(const FaceBounce *bounce, const Samples *samples,
                                 Coverages coverages) {
    uint64_t *masks = NEW(samples->arena, uint64_t, coverages.count * samples->tile_count);
    const uint64_t *occluded = samples_occluded(bounce->scene, samples);
    const Vec3 normal = samples->grid->face->plane.normal;
    for (int t = 0; t < samples->tile_count; t++) {
        for (int i = 0; i < samples->tiles[t].count; i++) {
            const Vec3 point = vec3_widen(tile_point(&samples->tiles[t], i));
            int best = 0;
            double least = 1e30;
            for (int k = 0; coverages.count > 1 && k < coverages.count && least > 0; k++) {
                const double distance = distance_outside(
                    &bounce->surfaces.list.at[coverages.at[k].surface], normal, point);
                best = distance < least ? k : best;
                least = min_double(least, distance);
            }
            coverages.at[best].samples++;
            masks[best * samples->tile_count + t] |= (UINT64_C(1) << i) & ~occluded[t];
        }
    }
    return masks;
}

static float sum_over(const Samples *samples, const uint64_t *mask, const uint64_t *lit,
                      const float *values, const float *factors) {
    float sum = 0;
    for (int t = 0; t < samples->tile_count; t++) {
        for (uint64_t left = lit ? mask[t] & lit[t] : mask[t]; left; left &= left - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(left);
            sum += values[slot] * (factors ? factors[slot] : 1);
        }
    }
    return sum;
}

typedef struct {
    const FaceBounce *bounce;
    Coverages coverages;
    const uint64_t *masks;
} TransferSearch;

static void add_transfers(void *context, const Exposure *probe) {
    const TransferSearch *search = context;
    const Samples *samples = probe->samples;
    const int surface = (int)(probe->light - search->bounce->probes.lights.at);
    // A delegate stands for so many times its own light.
    const float boost = mean_of(probe->colour) / mean_of(probe->light->colour);
    for (int k = 0; k < search->coverages.count; k++) {
        const float share = sum_over(samples, search->masks + k * samples->tile_count, probe->lit,
                                     probe->weights, samples->cleanness);
        if (share > 0)
            ARRAY_PUSH(samples->arena, &search->coverages.at[k].transfers,
                       (SurfaceTransfer){surface, share * boost});
    }
}

static void find_transfers(Arena *arena, const FaceBounce *bounce, Samples *samples,
                           Coverages coverages, const uint64_t *masks) {
    direct_trace(bounce->scene, cull_lights(bounce->scene, &bounce->probes, samples), LIGHT_ADDS,
                 samples, add_transfers, &(TransferSearch){bounce, coverages, masks});
    for (int k = 0; k < coverages.count; k++) {
        SurfaceTransfers *found = &coverages.at[k].transfers;
        found->at = COPY(arena, SurfaceTransfer, found->at, found->count);
    }
}

static void measure_face(void *context, int index, Worker *worker) {
    const FaceBounce *bounce = context;
    const Scene *scene = bounce->scene;
    const LitFace *face = &scene->faces.at[index];
    const Coverages coverages = bounce->coverages[index] =
        find_coverages(&worker->arena, bounce, face);
    if (!coverages.count)
        return;
    Samples *samples =
        samples_of_grid(&worker->scratch, scene, grid_place(&worker->scratch, scene, face, 1, 0));
    const uint64_t *masks = share_out(bounce, samples, coverages);
    samples->is_rough = !scene->options.every_ray;
    dirt_measure(scene, samples);
    const Layers layers = direct_light_of_set(scene, &bounce->direct, samples);
    for (int i = 0; i < layers.list.count; i++) {
        const Layer layer = layers.list.at[i];
        for (int k = 0; k < coverages.count && (!layer.style || scene->options.bounces_styled > 0);
             k++) {
            StyledLight sum = {layer.style};
            for (int channel = 0; channel < 3; channel++)
                sum.light.v[channel] = sum_over(samples, masks + k * samples->tile_count, NULL,
                                                layer.rgb[channel], NULL);
            ARRAY_PUSH(&worker->arena, &coverages.at[k].sums, sum);
        }
    }
    if (scene->options.bounces > 1)
        find_transfers(&worker->arena, bounce, samples, coverages, masks);
}

static void add_emitters(Arena *arena, const FaceBounce *bounce, LightSet *set, int surface,
                         StyledLight mean, EmitQuality quality) {
    const RadOptions *options = &bounce->scene->options;
    Light emitter = light_of_kind(LIGHT_EMITTER);
    emitter.colour = vec3f_mul(mean.light, bounce->gains[surface]);
    emitter.near = BOUNCE_NEAREST;
    emitter.fade = (float)options->distance_scale;
    emitter.style = mean.style;
    emitters_add(arena, bounce->scene, set, emitter, &bounce->surfaces.list.at[surface], quality,
                 options->bounce_chop);
}

static void carry(void *context, int face, Worker *worker) {
    (void)worker;
    const FaceBounce *bounce = context;
    for (int k = 0; k < bounce->coverages[face].count; k++) {
        Coverage *coverage = &bounce->coverages[face].at[k];
        coverage->carried = grey(0);
        for (int i = 0; i < coverage->transfers.count; i++) {
            const SurfaceTransfer from = coverage->transfers.at[i];
            coverage->carried = vec3f_step(
                coverage->carried,
                vec3f_mul(bounce->means[from.surface], bounce->gains[from.surface]), from.share);
        }
    }
}

// Turns what the coverages carry into each surface's mean, and adds that to its total.
static void gather_means(const FaceBounce *bounce, Vec3f *totals) {
    for (int i = 0; i < bounce->surfaces.list.count; i++)
        bounce->means[i] = grey(0);
    for (int face = 0; face < bounce->scene->faces.count; face++)
        for (int k = 0; k < bounce->coverages[face].count; k++) {
            const Coverage *coverage = &bounce->coverages[face].at[k];
            Vec3f *mean = &bounce->means[coverage->surface];
            if (coverage->samples)
                *mean = vec3f_step(*mean, coverage->carried,
                                   1.0f / (float)bounce->samples[coverage->surface]);
        }
    for (int i = 0; i < bounce->surfaces.list.count; i++) {
        // A -bouncescale that feeds back more than it loses must still end finite.
        bounce->means[i] = vec3f_min(bounce->means[i], grey(1e9f));
        totals[i] = vec3f_add(totals[i], bounce->means[i]);
    }
}

static void add_style(FaceBounce *bounce, Arena *scratch, LightSet *emitters, int style) {
    const Scene *scene = bounce->scene;
    Run *run = scene->run;
    for (int face = 0; face < scene->faces.count; face++)
        for (int k = 0; k < bounce->coverages[face].count; k++) {
            Coverage *coverage = &bounce->coverages[face].at[k];
            coverage->carried = grey(0);
            for (int i = 0; i < coverage->sums.count; i++)
                if (coverage->sums.at[i].style == style)
                    coverage->carried = coverage->sums.at[i].light;
        }
    const ArenaMark mark = arena_mark(scratch);
    Vec3f *totals = NEW(scratch, Vec3f, bounce->surfaces.list.count);
    bounce->means = NEW(scratch, Vec3f, bounce->surfaces.list.count);
    gather_means(bounce, totals);
    for (int pass = 1; pass < scene->options.bounces; pass++) {
        faces_each(scene, run->worker, carry, bounce);
        gather_means(bounce, totals);
    }
    for (int i = 0; i < bounce->surfaces.list.count; i++)
        if (vec3f_greatest(totals[i]) > 0)
            add_emitters(run->arena, bounce, emitters, i, (StyledLight){style, totals[i]},
                         (EmitQuality)scene->options.emit_quality);
    arena_release(scratch, mark);
}

LightSet face_emitters_solve(Scene *scene, const Lights *lights) {
    Run *run = scene->run;
    Arena scratch = {0};
    FaceBounce bounce = {scene, scaled_for_bounce(&scratch, lights->by_sample),
                         .coverages = NEW(&scratch, Coverages, scene->faces.count)};
    find_reflectors(&scratch, &bounce);
    if (scene->options.bounces > 1) {
        const StyledLight usual = {0, grey(USUAL_LIGHT)};
        for (int i = 0; i < bounce.surfaces.list.count; i++)
            add_emitters(&scratch, &bounce, &bounce.probes, i, usual, EMIT_FROM_CENTRE);
        light_set_close(&scratch, scene, &bounce.probes);
    }
    faces_run_each(scene, measure_face, &bounce);

    bool is_used[NO_STYLE] = {false};
    for (int face = 0; face < scene->faces.count; face++)
        for (int k = 0; k < bounce.coverages[face].count; k++) {
            const Coverage *coverage = &bounce.coverages[face].at[k];
            bounce.samples[coverage->surface] += coverage->samples;
            for (int i = 0; i < coverage->sums.count; i++)
                is_used[coverage->sums.at[i].style] = true;
        }
    LightSet emitters = {0};
    ARRAY_RESERVE(run->arena, &emitters.lights, bounce.surfaces.list.count);
    for (int style = 0; style < NO_STYLE; style++)
        if (is_used[style])
            add_style(&bounce, &scratch, &emitters, style);
    arena_free(&scratch);
    light_set_close(run->arena, scene, &emitters);
    return emitters;
}

void face_emitters_add(const Scene *scene, const Lights *lights, Samples *samples, Layers *layers) {
    direct_light(scene, cull_lights(scene, &lights->bounced, samples), LIGHT_ADDS, samples, layers);
}
