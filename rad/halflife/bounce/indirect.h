// The light that is found by the patch: bounces, the diffuse sky, and fast or weak lights.
#pragma once

#include "rad/halflife/direct/direct.h"
#include "rad/halflife/patches/blend.h"

// A glow for each patch. Uses up `direct->patches`.
const Glow *light_indirectly(const Level *level, const Sources *sources, const Patches *patches,
                             const BlendList *blend_lists, const DirectLight *direct);
