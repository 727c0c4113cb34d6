// The ways in which editors say how a texture lies on a face.
#pragma once

#include "csg/map/map.h"

typedef struct {
    double offset[2];
    double rotation; // in degrees
    double scale[2];
} Alignment;

#define PLAIN_ALIGNMENT ((Alignment){{0, 0}, 0, {1, 1}})

// Not of unit length; zero if the points are in line.
static inline Vec3 side_direction(const MapSide *side) {
    return vec3_cross(vec3_sub(side->points[0], side->points[1]),
                      vec3_sub(side->points[2], side->points[1]));
}

// Projects along the axis nearest the normal. Of z, x and y the first wins a tie, or the last.
Projection projection_standard(Vec3 normal, Alignment alignment, bool last_axis_wins);
Projection projection_valve(Vec3 u, Vec3 v, Alignment alignment);

// QuArK's: the first point is the texture's corner, and the others lie 128 texels along its edges.
// `down` is the point, 1 or 2, on the t axis.
Projection projection_of_points(const Vec3 points[3], int down);

// Radiant's brush primitives: a matrix on a frame within the face, counting whole textures.
Projection projection_of_matrix(Vec3 normal, const Vec3 rows[2]);

// False if the texture would be smeared into stripes, or its numbers are out of all reason.
bool projection_covers(Projection projection, Vec3 normal);
