// Half-Life's rules for which faces are smoothed together and where samples stand.
#include "rad/halflife/level/level.h"

// A sample on the very edge of a face would catch light from round the corner. This is where the
// compilers that maps are tuned to put it, in luxels.
#define SAMPLE_INSET (1.0 / 6)

// Angles are typed in whole degrees and met exactly by cylinders, so rounding must not decide.
#define COSINE_SLACK 1e-5

static bool is_smooth(const void *context, const Surface *a, const Surface *b, double cosine) {
    const Level *level = context;
    const Material *first = &level->materials[a->texture_index];
    const Material *second = &level->materials[b->texture_index];
    double angle = min_double(first->smooth, second->smooth);
    if (first != second && level->settings.smooth_between >= 0)
        angle = min_double(angle, level->settings.smooth_between);
    return angle > 0 && cosine >= cos_degrees(angle) - COSINE_SLACK;
}

// Light does not cross a liquid's surface, so neither does smoothing.
static void find_family(void *context, int index, Worker *worker) {
    (void)worker;
    const Level *level = context;
    Surface *surface = &level->scene->surfaces.at[index];
    const Vec3 before = vec3_step(surface->centre, surface->plane.normal, SAMPLE_LIFT);
    int contents =
        surface->model ? CONTENTS_EMPTY : bsp_contents_at(&level->scene->bsp, 0, 0, before);
    if (contents_are_opaque(contents))
        contents = CONTENTS_EMPTY;
    surface->family =
        material_of(level, index)->family * 256 + (contents & 255); // unique for the pair
}

void prepare_surfaces(Level *level) {
    Scene *scene = level->scene;
    surfaces_build(scene);
    parallel_for(level->run->worker, scene->surfaces.count, find_family, level);
    surfaces_smooth(scene, is_smooth, level, BLEND_TO_CENTRE);

    Ints blockers = {0};
    for (int model = 0; model < scene->bsp.models.count; model++)
        if (level->bodies[model].blocks_samples)
            ARRAY_PUSH(level->run->arena, &blockers, model);
    level->sampler =
        sampler_new(scene, (SampleRules){SAMPLE_LIFT, SAMPLE_INSET, blockers.at, blockers.count});
}
