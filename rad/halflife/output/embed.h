// zhlt_embedlightmap. The game draws see-through entities without their lightmaps, so each of
// their faces can get a texture of its own with the light painted in.
#pragma once

#include "rad/layers.h"

// Gives such faces their own textures back, so that rad can run again. Call before surfaces_build.
void remove_embedded_lightmaps(Scene *scene);

// Call just before lightmaps_store: of the surfaces that it changes, only the extent is kept true.
void embed_lightmaps(Scene *scene, Lightmap *lightmaps);
