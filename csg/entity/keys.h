// Numbers written into keys, in forms that the engines read.
#pragma once

#include "common/format/entities.h"
#include "common/math/box.h"

static inline Vec3 rounded(Vec3 point) {
    return vec3(round(point.x), round(point.y), round(point.z));
}

void set_vector(Arena *arena, Entity *keys, const char *key, Vec3 vector);
void set_given_bounds(Arena *arena, Entity *keys, Box box); // zhlt_minsmaxs, in whole units
