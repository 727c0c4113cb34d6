// The effects that a mapper may add to the light in either game: dirt, ambient occlusion, and
// softer or tighter edges to shadows. Here are their flags, and the steps that apply them.
#include "rad/lights.h"

#define AT(field) offsetof(RadOptions, field)

static const Option flags[] = {
    {"dirt|dirty", "[N]", OPTION_INT, AT(dirt), "darken corners; -dirt 0 overrides every key", 1,
     .initial = "0", .min = -1, .max = 999},
    {"dirtdepth", "N", OPTION_REAL, AT(dirt_depth), "how far a wall darkens", .initial = "128",
     .min = 1, .max = 1e5},
    {"dirtscale", "F", OPTION_REAL, AT(dirt_scale), "multiply the dirt", .initial = "1",
     .max = 100},
    {"dirtgain", "F", OPTION_REAL, AT(dirt_gain), "raise the dirt to this power", .initial = "1",
     .max = 100},
    {"dirtangle", "A", OPTION_REAL, AT(dirt_angle), "widest ray from the normal", .initial = "88",
     .min = 1, .max = 90},
    {"dirtmode", "N", OPTION_INT, AT(dirt_mode), "1 trades bands for noise", .initial = "0",
     .max = 1},

    {"ao", "", OPTION_BOOL, AT(ao), "ambient occlusion: dim points, spots and suns in corners", 1},
    {"aoall", "", OPTION_BOOL, AT(ao_on_all), "the same on all light", 1},
    {"aoscale", "UNITS", OPTION_REAL, AT(ao_reach), "how far a wall dims", .initial = "32",
     .min = 1, .max = 1024},
    {"aogain", "F", OPTION_REAL, AT(ao_gain), "a power on it; above 1, only deep corners darken",
     .initial = "1", .min = 0.125, .max = 8},
    {"aoopacity", "F", OPTION_REAL, AT(ao_opacity), "its strength", .initial = "1", .max = 1},
    {"aocolor", "R G B", OPTION_VEC3, AT(ao_colour), "the colour of what light it leaves",
     .initial = "0", .max = 255},
    {"aolevel", "N", OPTION_INT, AT(ao_level), "cast 4^N + 2 rays from a sample", .initial = "3",
     .min = 1, .max = 8},
    {"aostats", "", OPTION_BOOL, AT(ao_stats), "say how much it darkened", 1},
    NOTICE("aominweight", "F", "the rays are spread so that all weigh the same"),
    NOTICE("aostudiomode", "MODE", "the rays meet a model's own triangles, as its shadows do"),

    {"pcf", "N", OPTION_INT, AT(pcf), "N by N shadow rays over a luxel, for points, spots and suns",
     .initial = "1", .min = 1, .max = 8},
    {"blurclamp", "F", OPTION_REAL, AT(blur_clamp), "from 0 to 1, keep the blur out of shadows",
     .initial = "0", .max = 1},
    {0},
};

const OptionSection shading_options = {"Both games: corners and the edges of shadows",
                                       FOR_ALL_GAMES, flags};

static void tell_if_idle(Run *run, bool is_idle, const char *names, const char *why) {
    for (int i = 0; is_idle && i < run->command.flags.count; i++)
        if (flag_is_among(names, run->command.flags.at[i].name))
            log_notice(run->log, NOWHERE, "-%s has no effect %s", run->command.flags.at[i].name,
                       why);
}

void shading_settle(Scene *scene) {
    RadOptions *options = &scene->options;
    Run *run = scene->run;
    options->ao |= options->ao_on_all;
    options->ao_on_all |= options->ao && options->fast; // a draft has no light at its samples
    tell_if_idle(run, !options->ao, "aoscale|aogain|aoopacity|aocolor|aolevel|aostats",
                 "without -ao");
    tell_if_idle(run, options->dirt_on_all && options->dirt <= 0,
                 "dirtdepth|dirtscale|dirtgain|dirtangle|dirtmode", "without -dirt");
    tell_if_idle(run, options->fast, "pcf|blurclamp", "under -fast, which lights whole patches");
    tell_if_idle(run, options->density == 1 && options->blur == 1 && !options->soft, "blurclamp",
                 "where each luxel is one sample; add -extra");
}

// Multiplies each layer by a colour for each of its values, or without those by `factor`.
static void dim(Layers *layers, const Layer *colours, float factor) {
    ARRAY_EACH(const Layer, layer, &layers->list)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < layers->size; i++)
                layer->rgb[c][i] *= colours ? colours->rgb[c][i] : factor;
}

// The punctual lights, whose shadows are hard; or all the other lights.
static LightList punctual_among(Arena *arena, LightList list, bool is_wanted) {
    Ints kept = {0};
    for (int i = 0; i < list.lights.count; i++) {
        const LightKind kind = list.set->lights.at[list.lights.at[i]].kind;
        if ((kind == LIGHT_POINT || kind == LIGHT_SPOT || kind == LIGHT_SUN) == is_wanted)
            ARRAY_PUSH(arena, &kept, list.lights.at[i]);
    }
    list.lights = kept;
    list.delegates = is_wanted ? (Delegates){0} : list.delegates;
    return list;
}

// The mean over n by n places round each sample. Their lattice is turned, so that a shadow's edge
// along a luxel axis meets them one at a time.
static void add_soft_punctual(const Scene *scene, const LightSet *set, const Samples *samples,
                              Layers *layers) {
    const int n = scene->options.pcf;
    Arena scratch = {0}; // the layers grow in the samples' own
    for (int k = 0; k < n * n && samples->tile_count; k++) {
        const ArenaMark mark = arena_mark(&scratch);
        const int turned = k % n * n + n - 1 - k / n;
        Samples *twins = samples_shifted(&scratch, scene, samples, (k + 0.5) / (n * n) - 0.5,
                                         (turned + 0.5) / (n * n) - 0.5);
        const LightList lights = punctual_among(&scratch, cull_lights(scene, set, twins), true);
        direct_light(scene, lights, LIGHT_ADDS, twins, layers);
        arena_release(&scratch, mark);
    }
    arena_free(&scratch);
    dim(layers, NULL, 1 / (float)(n * n));
    if (samples->directions)
        dim(samples->directions, NULL, 1 / (float)(n * n));
}

void shading_add_lights(const Scene *scene, LightList near, Samples *samples, Layers *layers) {
    const RadOptions *options = &scene->options;
    const bool has_ao = options->ao && !options->ao_on_all && !samples->material->shuns_ao;
    if (!has_ao && options->pcf == 1) {
        direct_light(scene, near, LIGHT_ADDS, samples, layers);
        return;
    }
    if (options->pcf > 1)
        add_soft_punctual(scene, near.set, samples, layers);
    else
        direct_light(scene, punctual_among(samples->arena, near, true), LIGHT_ADDS, samples,
                     layers);
    if (has_ao && layers->list.count) {
        const Layer shade = occlusion_shade(scene, samples, true, false);
        dim(layers, &shade, 1);
    }
    direct_light(scene, punctual_among(samples->arena, near, false), LIGHT_ADDS, samples, layers);
}

void shading_finish(const Scene *scene, const LitFace *face, Layers *layers) {
    const RadOptions *options = &scene->options;
    const Material *material = material_of(scene, face->index);
    const bool has_ao = options->ao_on_all && !material->shuns_ao;
    const bool has_dirt = options->dirt_on_all && scene->dirt_fan && !material->shuns_dirt;
    if (!(has_ao || has_dirt) ||
        !is_black(material->glow.light)) // a texlight's own face stays bright
        return;
    const Filter *filter = filter_new(layers->arena, scene, face);
    const Samples *samples = samples_of_grid(layers->arena, scene, filter->grid);
    Layers shades = {layers->arena, samples_size(samples)};
    ARRAY_PUSH(shades.arena, &shades.list, occlusion_shade(scene, samples, has_ao, has_dirt));
    shades = layers_on_grid(scene, filter->grid, &shades);
    if (!scene->rules->filter.follows_curve)
        shades = filter_layers(filter, &shades);
    dim(layers, &shades.list.at[0], 1);
}
