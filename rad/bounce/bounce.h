// The two methods of bouncing light. Maps are tuned to one or the other.
#pragma once

#include "rad/lights.h"

// Radiosity casts rays between patches. It also finds the rest of the light that changes slowly:
// the diffuse sky, and the lights that go by the patch.
typedef struct Radiosity Radiosity;

// Cuts the faces into patches.
Radiosity *radiosity_new(Scene *scene, const Lights *lights);

// Keeps the direct light on a face's luxels, and gives its patches their share to reflect. Call it
// for every face with a lightmap, from any thread, and then solve.
void radiosity_keep_direct(Radiosity *radiosity, Worker *worker, const Filter *filter,
                           const Layers *luxels);
void radiosity_solve(Radiosity *radiosity);

// A copy of the light that was kept.
Layers radiosity_kept_direct(const Radiosity *radiosity, Arena *arena, int face);

// Adds the patches' light to a face's luxels: those that were kept, or else those of a `filter`.
void radiosity_interpolate(const Radiosity *radiosity, int face, const Filter *filter,
                           Layers *layers);

// Adds the same light to samples in the air.
void radiosity_probe(const Radiosity *radiosity, Samples *samples, Layers *layers);

// Face emitters: finds what every face gives off, over all the bounces together.
LightSet face_emitters_solve(Scene *scene, const Lights *lights);

// Adds the light of `lights->bounced` to the layers of `samples`.
void face_emitters_add(const Scene *scene, const Lights *lights, Samples *samples, Layers *layers);
