// The faces of a BSP that a game would draw, placed where they stand when the map starts.
#pragma once

#include "common/draw/render.h"
#include "common/format/bspquery.h"
#include "common/format/entities.h"

typedef struct {
    int face;
    int entity;  // -1 for the world
    Vec3 origin; // how far the face was moved
} SceneryFace;

typedef struct {
    Polygons polygons; // each tagged with its index; the world's come first
    ARRAY(SceneryFace) faces;
} Scenery;

Scenery scenery_of_bsp(Arena *arena, const Bsp *bsp, const Entities *entities);

// Whether the entity's class starts with any of the prefixes, a list ended by null.
bool entity_class_starts(const Entity *entity, const char *const *prefixes);
