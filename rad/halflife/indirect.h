// The light that is found by the patch: bounces, the diffuse sky, and fast or weak lights.
#pragma once

#include "rad/halflife/blend.h"
#include "rad/halflife/direct.h"

// A glow for each patch. Uses up `direct->patches`.
const Glow *light_indirectly(const Level *level, const Sources *sources, const Patches *patches,
                             const Circle *circles, const DirectLight *direct);

// Rays find a small bright patch too seldom, and leave blotches. So this takes from the `lit` of
// the patches that stand out most, and returns lights that shine what they would have reflected.
LightSet promote_hot_spots(const Level *level, const Patches *patches, Glow *lit);

// What a patch reflects of the light on it.
Glow reflection_of(const Level *level, const Patch *patch, const Mix *lit);
