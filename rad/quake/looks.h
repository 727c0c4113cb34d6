// How each face takes light and casts shadow, by its texture and the keys of its entity or group.
#pragma once

#include "rad/quake/settings.h"
#include "rad/surface/samples.h"
#include "rad/trace/trace.h"

#define SAMPLE_LIFT 1.0         // units off the face
#define SAMPLE_INSET (1.0 / 32) // of a luxel: half a unit at a texture scale of 1

enum { DEFAULT_CHANNEL = 1 };

typedef struct {
    uint32_t channels;
    bool two_sided, ignores_lights, shuns_dirt, shuns_minlight, mottles;
    float minlight, maxlight, saturation;
    Vec3f minlight_colour;

    float phong_angle, concave_angle; // 0 for none
    int phong_group;
    int glow_group; // only surface lights of the same number use it

    bool bounces; // only what is plainly opaque does
} Look;

// A look for each surface. Takes the lightmap from those that the game never draws.
Look *looks_read(Scene *scene, const WorldSettings *world);

// Smooths the surfaces as their looks say, and finds where their samples can lie.
const Sampler *looks_sampler(Scene *scene, const WorldSettings *world, const Look *looks);

// Builds the tracer from the faces that cast shadows, and clears `bounces` for the rest.
const Tracer *shadows_build(Scene *scene, Look *looks);

// The models that are opaque to all light.
Ints shadows_solid_models(const Scene *scene);

// From 0 to 1.
Vec3f texture_mean_colour(const Miptex *texture);

// Numbers the models, and after them the side file's groups.
static inline int surface_owner(const Scene *scene, const Surface *surface) {
    return surface->group == scene->models[surface->model].entity
               ? surface->model
               : scene->bsp.models.count + (int)(surface->group - scene->side.groups.at);
}
