// What a game adds to rad: how its entities and flags become light.
#pragma once

#include "rad/scene.h"

typedef struct {
    // Reads the game's flags and entities, and lights the scene as far as lightmaps_store. Returns
    // what that returned, or no bytes if it has left the lighting as it was.
    Bytes (*light)(Scene *scene);

    // Writes or removes the files that go beside the BSP, just before that is saved. May be null.
    void (*save)(Scene *scene, Bytes colours);
} LightModel;

extern const LightModel halflife_model, quake_model;
extern const OptionSection halflife_options, quake_options, quake_world_options;
