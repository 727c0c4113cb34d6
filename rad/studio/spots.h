// The luxel by which the game lights a model.
#pragma once

#include "rad/lights.h"

// As the game finds it, straight down from a point.
Luxel luxel_under(const Scene *scene, Vec3 point);

// Notes the luxel under an entity, and returns the channels that its model's shadow must have.
uint32_t light_spot_add(Scene *scene, const Entity *entity);

// Gives the noted luxels of a face the direct light that their own models took.
void light_spots_restore(const Scene *scene, const LightSet *set, const Filter *filter,
                         Layers *luxels);
