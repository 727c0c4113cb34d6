// Where the light goes: the BSP's grey lump, and colours in x.lit or a BSPX lump.
#pragma once

#include "rad/layers.h"
#include "rad/quake/settings.h"

// Stores the lightmaps as the settings say, and returns their colours.
Bytes output_store(Scene *scene, const QuakeSettings *settings, const Lightmap *lightmaps);

// Writes x.lit, or removes an old one, which would no longer fit the BSP.
void output_save(Scene *scene, Bytes colours);
