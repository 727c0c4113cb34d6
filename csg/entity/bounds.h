#pragma once

#include "csg/scene.h"

// Gives each model the bounds that the BSP will store.
void models_bound(const Job *job, Scene *scene);
