// Where the light goes: the BSP's grey lump, and colours in x.lit or a BSPX lump.
#pragma once

#include "rad/lightmaps.h"
#include "rad/quake/settings.h"

// Stores the lightmaps as the settings say, and returns their colours.
Bytes output_store(Scene *scene, const QuakeSettings *settings, const Lightmap *lightmaps);

// relight.c: reports a map that has come out black, or a lone BSP that has lost its lights.
void check_for_darkness(const Scene *scene, const QuakeSettings *settings, Bytes old_lump);

// Writes x.lit, or removes an old one, which would no longer fit the BSP.
void output_save(Scene *scene, Bytes colours);
