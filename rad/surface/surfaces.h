// The faces in world space, their lightmaps' geometry, and the smoothing between them.
#pragma once

#include "rad/scene.h"

// Normals nearer than this are one, within a float's rounding.
#define FLAT_COSINE (1 - 1e-5)

// Fills scene->surfaces. Call once each model has its final offset.
void surfaces_build(Scene *scene);

// Whether light is to run smoothly between two surfaces of one model that meet. `cosine` is of
// the angle between their normals, and above 0. Surfaces of one plane are joined without asking.
typedef bool (*SmoothTest)(const void *context, const Surface *a, const Surface *b, double cosine);

// How normals run between the corners: straight across, or back to the face's own at its centre.
typedef enum { BLEND_CORNERS, BLEND_TO_CENTRE } NormalBlend;

// Finds each surface's neighbours, and its normals: at a corner, the angle-weighted mean over the
// faces around it that smooth edges join.
void surfaces_smooth(Scene *scene, SmoothTest test, const void *context, NormalBlend blend);

// The smoothed normal at a point on or near a surface.
Vec3f surface_normal_at(const Surface *surface, Vec3 point);

// The number of the corner or edge after `index`.
static inline int surface_next(const Surface *surface, int index) {
    return index + 1 < surface->winding.count ? index + 1 : 0;
}

static inline Vec3 surface_point(const Surface *surface, double s, double t) {
    return vec3_step(vec3_step(surface->origin, surface->steps[0], s), surface->steps[1], t);
}

static inline double surface_coordinate(const Surface *surface, int axis, Vec3 point) {
    return vec3_dot(surface->axes[axis], vec3_sub(point, surface->origin));
}

static inline int surface_luxel_count(const Surface *surface) {
    return surface->has_lightmap ? surface->extent.size[0] * surface->extent.size[1] : 0;
}
