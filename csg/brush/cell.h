// The faces of a convex volume that is given by its planes.
#pragma once

#include "common/math/winding.h"

// A face that reaches this far is unbounded. It is well past any brush that a BSP can hold.
#define CELL_REACH 524288.0

// Axial planes only narrow a box, whose sides are known without any clipping.
typedef struct {
    const Plane *planes; // facing outwards
    Box box;
    int walls[6]; // the plane on each side of the box, -x +x -y +y -z +z, or -1
    Ints oblique; // the other planes

    // Two buffers, between which a face is clipped to and fro.
    int capacity;
    Vec3 *points[2];
    int *across[2];
} Cell;

// Valid until the next face is asked for.
typedef struct {
    Winding winding;
    const int *across; // for each point, the plane beyond the edge that starts there, or -1
} CellFace;

// Which side of a box a normal points out of, or -1 if it is oblique.
static inline int wall_of_normal(Vec3 normal) {
    if (normal.z != 0)
        return normal.x == 0 && normal.y == 0 ? 4 + (normal.z > 0) : -1;
    if (normal.y != 0)
        return normal.x == 0 ? 2 + (normal.y > 0) : -1;
    return normal.x > 0;
}

Cell cell_of_planes(Arena *scratch, const Plane *planes, int count);

// No polygon if the plane is redundant. Of two equal planes, the first has the face.
CellFace cell_face(Cell *cell, int plane);
