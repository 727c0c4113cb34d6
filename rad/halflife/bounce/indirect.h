// The light that is found by the patch: bounces, the diffuse sky, and fast or weak lights.
#pragma once

#include "rad/halflife/direct/direct.h"
#include "rad/halflife/patches/blend.h"

// A glow for each patch. Uses up `direct->patches`.
const Glow *light_indirectly(const Level *level, const Sources *sources, const Patches *patches,
                             const Circle *circles, const DirectLight *direct);

// Takes light from the `lit` of the patches that stand out most, and returns lights that shine
// what they would have reflected of it.
LightSet promote_hot_spots(const Level *level, const Patches *patches, Glow *lit);
