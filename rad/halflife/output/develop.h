// The last passes: from light to the lightmaps that are stored.
#pragma once

#include "rad/halflife/bounce/indirect.h"

// Sums all that each luxel receives, and gives a lightmap for each surface.
Lightmap *develop_lightmaps(const Level *level, const Patches *patches, const Circle *circles,
                            const DirectLight *direct, const Glow *indirect);

// zhlt_copylight: the game lights a model by the luxel under it, and this borrows another.
void copy_model_lights(const Level *level, Lightmap *lightmaps);

// Reports what a lone BSP seems to have lost since it was last lit. Call before storing.
void check_relight(const Level *level, const Sources *sources, const Lightmap *lightmaps);
