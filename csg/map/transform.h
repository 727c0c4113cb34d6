// Moving brushes with their textures locked to them.
#pragma once

#include "csg/map/map.h"

// Scales along the axes, then turns, then moves.
typedef struct {
    Vec3 scale;  // no part is 0
    Vec3 angles; // pitch, yaw, roll
    Vec3 move;
    bool slides_textures; // they stay where they are while the brushes move
} Transform;

static inline Transform transform_about(Vec3 centre, double scale, Vec3 move) {
    return (Transform){.scale = vec3(scale, scale, scale),
                       .move = vec3_add(move, vec3_scale(centre, 1 - scale))};
}

Vec3 transform_point(const Transform *transform, Vec3 point);
void transform_brushes(const Transform *transform, MapEntity *entity);
