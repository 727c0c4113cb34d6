// The limits that can be known before there is a tree, so that a map past them fails at once.
#pragma once

#include "csg/scene.h"

void scene_check_limits(const Job *job, const Scene *scene);
