#pragma once

#include "csg/scene.h"

// Gives each model its bounds, and makes the entities what the entity lump will hold.
void entities_finish(const Job *job, Scene *scene);
