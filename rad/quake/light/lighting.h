// The passes that light a face, and all that they read.
#pragma once

#include "rad/lightmaps.h"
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

#define ENDLESS 1e18f // a range or a ray's reach; its square still fits a float

// ranges.c
void ranges_prepare(Lighting *lighting);
EmitterSet emitter_set(const Lighting *lighting, Arena *arena, Emitters list);
// The weight below which a source is too faint to count.
float least_weight(const Lighting *lighting, const Shine *shine);
float emitter_least_weight(const Lighting *lighting, const Emitter *emitter);
// Readies a canvas for the passes below. The second makes a surface's canvas as well.
void canvas_find_lights(const Lighting *lighting, Canvas *canvas);
Canvas canvas_to_light(const Lighting *lighting, Arena *arena, int surface, int density,
                       int margin);

// direct.c
void direct_add(const Lighting *lighting, Canvas *canvas); // lamps, suns and glowing faces
void direct_add_local_minlight(const Lighting *lighting, Canvas *canvas);
void direct_subtract(const Lighting *lighting, Canvas *canvas);
void emitters_shine(const Lighting *lighting, Canvas *canvas, const EmitterSet *set);
// Leaves the canvas's `weights` and `lit` as the emitter gives them. False if none is lit.
bool emitter_trace(const Lighting *lighting, Canvas *canvas, const Emitter *emitter);

// deposit.c: adds a source's light by the canvas's `weights` and `lit`. `lamp` may be null.
void canvas_add_light(const Lighting *lighting, Canvas *canvas, const Shine *shine,
                      const Lamp *lamp);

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

// paint.c: all the passes for each face. Gives a lightmap for each surface.
Lightmap *paint_faces(const Lighting *lighting);
