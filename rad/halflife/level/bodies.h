// What bodies.c reads for shadows.c.
#pragma once

#include "rad/halflife/level/level.h"

// An entity's keys, as far as they concern the light of others.
typedef struct {
    bool is_opaque;
    Vec3f tint;
    const Entity *shadow, *bounce; // the light_shadow and light_bounce that target it, or null
} Presence;

Presence presence_of(const Level *level, Log *log, const Entity *entity);

// From the coordinates of the entity's model to where it is lit: by light_origin, or its origin.
Vec3 lit_offset(const Scene *scene, Log *log, const Entity *entity);
