#pragma once

#include "csg/scene.h"

// Makes the entities what the entity lump will hold.
void entities_finish(const Job *job, Scene *scene);
