// From patches to luxels: a weighted mean over the nearby patches of the same smooth surface.
// One smooth kernel both interpolates and evens out the noise of their rays.
#pragma once

#include "rad/halflife/patches/patches.h"

// The patches that have a share in the light at the points of one patch, itself first.
typedef struct {
    const int *at;
    int count;
} BlendList;

const BlendList *find_blend_lists(const Level *level, const Patches *patches);

// Where normals differ by this cosine, the weight is gone: light must not run round a pillar.
#define BLEND_LEAST_COSINE 0.5f

// A fine patch beside a coarse one lets it reach only so many times its own reach.
static inline float blend_reach(const Patch *own, float reach) {
    return min_float(reach, 2 * own->whole_reach);
}

// The weight of `other` at a point of `own`.
static inline float blend_weight(const Patch *own, const Patch *other, Vec3f point, Vec3f normal) {
    const Vec3f gap = vec3f_sub(other->origin, point);
    const float reach = blend_reach(own, other->reach), inverse = 1 / (reach * reach);
    const float bend = (1 - vec3f_dot(normal, other->normal)) * (1 / (1 - BLEND_LEAST_COSINE));
    const float left = max_float(1 - vec3f_dot(gap, gap) * inverse - bend, 0);
    return left * left * other->area * inverse;
}

// Sets `mix` to the sum of the weighted glows at a point, and returns the factor that makes it
// their mean.
float blend_at(const Patches *patches, BlendList list, const Glow *glows, Vec3f point, Vec3f normal,
               Mix *mix);
