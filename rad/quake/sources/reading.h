// What the files behind sources_read share.
#pragma once

#include "rad/quake/sources/sources.h"

// A light entity, before it becomes a lamp, many lamps, or suns.
typedef struct {
    Keys keys;
    Lamp lamp;
    double deviance;
    int copies;
    bool has_colour, leaves_walls;
    const Entity *target; // or null
} LightEntity;

typedef struct {
    Scene *scene;
    const QuakeSettings *settings;
    const Look *looks;
    Sources sources;
} Reading;

LightEntity light_read(const Reading *reading, const Entity *entity);

// Adds a light's lamp at `origin`, or its jittered copies round it.
void lamps_add(Reading *reading, const LightEntity *light, Vec3 origin);

void suns_add_world(Reading *reading);

// For a light with _sun, _sunlight2 or _sunlight3.
void suns_add_entity(Reading *reading, const LightEntity *light);

void surface_light_add(Reading *reading, const LightEntity *light);
void surface_lights_add_files(Reading *reading);

// A part of a face.
typedef struct {
    Vec3 centre;
    double area;
} Piece;

typedef ARRAY(Piece) Pieces;

// Cuts on the world's grid, from the middle outwards, leaving no piece thinner than `least`.
void cut_on_grid(Arena *arena, Winding winding, double grid, double least, Pieces *pieces);

// Point `index` of a sequence that fills (-1, 1) evenly and starts at 0. Those of different prime
// bases, taken together, fill a square or a cube.
double even_jitter(int index, int base);
