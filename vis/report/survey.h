// What a map holds that its PVS does not change: where players stand, and what could be sent.
#pragma once

#include "common/draw/draw.h"

// Each stands for an equal area of floor.
typedef struct {
    Vec3 floor, eye;
    int leaf;    // at the eye
    int polygon; // underfoot, in the scenery
} Stand;

// An entity that the server sends to any player whose PVS holds one of its leaves.
typedef struct {
    int entity;
    Vec3 centre;
    Ints leaves;
} Actor;

typedef ARRAY(Stand) Stands;
typedef ARRAY(Actor) Actors;

typedef struct {
    const Game *game;
    Entities entities;
    Scenery scenery;
    double spacing; // between stands
    Stands stands;
    Actors actors;
} Survey;

Survey survey_map(Arena *arena, const Game *game, Log *log, const Bsp *bsp, Entities entities);

// From a standing player's feet to the eye.
double eye_above_floor(const Game *game);
