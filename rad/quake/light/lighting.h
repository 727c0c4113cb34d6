// The passes that light a face, and all that they read.
#pragma once

#include "rad/quake/light/reach.h"

typedef struct {
    Emitters list;
    ReachIndex index;
} EmitterSet;

typedef struct {
    int style;
    Vec3f light;
} StyledLight;

typedef ARRAY(StyledLight) StyledLights;

typedef struct {
    Scene *scene;
    QuakeSettings settings;
    Simd simd;
    const Look *looks;
    const Sampler *sampler;
    const Tracer *tracer;
    Sources sources;
    bool uses_pvs;

    ReachIndex lamp_index;
    const uint64_t *sky_leaves;
    const Vec3f *dirt_fan; // directions about the z axis; null without dirt
    EmitterSet glowing, bouncing;
    const StyledLights *model_lights; // for each model, the light at its centre
} Lighting;

// A canvas with what it can see.
typedef struct {
    Canvas canvas;
    const uint64_t *pvs; // or null
    Ints lamps;          // that may reach it
} Easel;

// direct.c
void direct_prepare(Lighting *lighting);
EmitterSet emitter_set(const Lighting *lighting, Arena *arena, Emitters list);
Easel easel_of_canvas(const Lighting *lighting, Canvas canvas);
Easel easel_of_surface(const Lighting *lighting, Arena *arena, int surface, int density,
                       int margin);
void direct_add(const Lighting *lighting, Easel *easel); // lamps, suns and glowing faces
void direct_add_local_minlight(const Lighting *lighting, Easel *easel);
void direct_subtract(const Lighting *lighting, Easel *easel);
void emitters_shine(const Lighting *lighting, Easel *easel, const EmitterSet *set);
// Leaves the canvas's `weights` and `lit` as the emitter gives them. False if none is lit.
bool emitter_trace(const Lighting *lighting, Canvas *canvas, const Emitter *emitter);

// dirt.c
void dirt_prepare(Lighting *lighting);
void dirt_measure(const Lighting *lighting, Canvas *canvas); // if it takes any
// The share of a light that its rule leaves at a sample.
float dirt_cleanness(const WorldSettings *world, DirtRule rule, float occlusion, float distance);

// bounce.c: finds what every face gives off, over all the bounces together.
EmitterSet bounce_emitters(const Lighting *lighting);

// minlight.c
const StyledLights *model_lights_measure(const Lighting *lighting);
void minlight_apply(const Lighting *lighting, Canvas *canvas, int surface);

// develop.c: from a canvas's light to a face's bytes.
Lightmap canvas_develop(const Lighting *lighting, const Canvas *canvas, int index, Arena *arena);
