// The textures that the BSP will hold, taken from the WADs as faces ask for them.
#pragma once

#include "csg/job.h"
#include "csg/texture/wads.h"

typedef struct {
    const Job *job;
    Wads *wads;
    Miptexes textures;
    ARRAY(Place) places; // of the first face with each
    HashTable lookup;
    Ints missing;
} TextureSet;

// Drops the folders that some editors put before a name, and what does not fit a WAD's 15 bytes.
void texture_names_settle(Arena *arena, Map *map, const Wads *wads);

int texture_set_find(TextureSet *set, const char *name, Place place);

// Adds the other frames of animations, reports what is missing, and gives the world its wad key.
void texture_set_finish(TextureSet *set, Entity *world);
