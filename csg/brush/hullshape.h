// info_hullshape: a convex brush that stands in for the mover's box.
#pragma once

#include "csg/scene.h"

typedef struct {
    Vec3 start;
    Vec3 normals[2]; // of the faces that meet there
} ShapeEdge;

typedef ARRAY(ShapeEdge) ShapeEdges;

// Mirrored through the entity's origin, since that is what a brush grows by.
struct HullShape {
    const char *name;
    bool disabled; // the box is used after all
    Facets facets; // none for a shape that collides with nothing
    ShapeEdges edges;
};

typedef struct {
    ARRAY(HullShape *) all;
    const HullShape *defaults[MAX_HULLS];
} HullShapes;

// Takes the shapes' entities out of the map.
HullShapes hull_shapes_take(const Job *job, Map *map);

// The shape that an entity's brushes grow by in a hull, or null for the box.
const HullShape *hull_shape_for(const Job *job, const HullShapes *shapes, const Entity *keys,
                                int hull);

// Appends the planes of a brush grown by a shape, apart from its bounding box, which is returned.
Box hull_shape_expand(Arena *arena, const Scene *scene, const Brush *brush, const HullShape *shape,
                      Facets *facets);
