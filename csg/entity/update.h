// -onlyents: new entities for a BSP that is otherwise finished.
#pragma once

#include "common/format/bspfile.h"
#include "csg/scene.h"

Bsp update_load(Run *run);

// Replaces the BSP's entities by the scene's, and saves it and its side file.
void update_save(const Job *job, Scene *scene, Bsp *bsp);
