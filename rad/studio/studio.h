// Shadows from the studio models that entities place in a Half-Life map.
#pragma once

#include "rad/scene.h"
#include "rad/trace/occluders.h"

// Adds the triangles of each env_static, and of each entity with zhlt_studioshadow. A model that
// is missing or damaged is a warning.
void studio_add_shadows(const Scene *scene, Occluders *occluders, int caster);
