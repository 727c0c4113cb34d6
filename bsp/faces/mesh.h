// Turns a model's faces into loops of shared vertices, without T-junctions.
#pragma once

#include "bsp/faces/faces.h"
#include "bsp/faces/vertices.h"

// A face, or a part of one that had too many edges.
typedef struct {
    const Face *face;
    int first, count; // of the mesh's corners
} Outline;

typedef ARRAY(Outline) Outlines;

typedef struct {
    Vertices vertices;
    Ints corners;      // vertex numbers
    Outlines outlines; // in the faces' order; a face that welds to nothing has none
} Mesh;

Mesh mesh_build(Arena *arena, Faces faces, const CsgFile *csg, const Settings *settings);
