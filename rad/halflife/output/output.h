// The last passes: from light to the lightmaps that are stored.
#pragma once

#include "rad/halflife/bounce/indirect.h"
#include "rad/lightmaps.h"

// Sums all that each luxel receives, and gives a lightmap for each surface.
Lightmap *develop_lightmaps(const Level *level, const Patches *patches,
                            const BlendList *blend_lists, const DirectLight *direct,
                            const Glow *indirect);

// Copies the luxels that zhlt_copylight names.
void copy_model_lights(const Level *level, Lightmap *lightmaps);

// Reports what a lone BSP seems to have lost since it was last lit. Call before storing.
void check_relight(const Level *level, const Sources *sources, const Lightmap *lightmaps);

// Gives the faces of zhlt_embedlightmap their own textures back, so that rad can run again. Call
// before surfaces_build.
void remove_embedded_lightmaps(Scene *scene);

// Call just before lightmaps_store: of the surfaces that it changes, only the extent is kept true.
void embed_lightmaps(const Level *level, Lightmap *lightmaps);
