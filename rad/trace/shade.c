// Polygons that let some light through: by holes, by a tint, or while a style is on.
#include "rad/trace/tracer.h"

static uint8_t texel_at(const Stencil *stencil, Vec3f point) {
    const int sizes[2] = {stencil->width, stencil->height};
    int at[2];
    for (int i = 0; i < 2; i++) {
        const double texel = floorf(texel_coordinate(stencil->axes[i], point));
        at[i] = (int)clamp_double(texel, -1e9, 1e9) % sizes[i];
        at[i] += at[i] < 0 ? sizes[i] : 0;
    }
    return stencil->pixels[at[1] * stencil->width + at[0]];
}

bool polygon_has_hole_at(const Tracer *tracer, const Polygon *polygon, Vec3f point) {
    return texel_at(tracer->stencils[polygon->stencil], point) == CLEAR_TEXEL;
}

static Vec3f stain_at(const Tracer *tracer, const Polygon *polygon, Vec3f point, float stain) {
    const Stencil *stencil = polygon->stencil < 0 ? NULL : tracer->stencils[polygon->stencil];
    if (!stencil || !stencil->palette)
        return grey(1);
    const uint8_t *rgb = stencil->palette + 3 * texel_at(stencil, point);
    return vec3f_lerp(grey(1), vec3f_scale(vec3f(rgb[0], rgb[1], rgb[2]), 1.0f / 255), stain);
}

void passage_add(const Tracer *tracer, Passage *passage, const Polygon *polygon, Vec3f point) {
    if (ints_hold(passage->casters, passage->count, polygon->caster))
        return;
    if (passage->count < COUNT_OF(passage->casters))
        passage->casters[passage->count++] = polygon->caster;

    const Caster *caster = &tracer->casters[polygon->caster];
    Shade *shade = &passage->shade;
    if (vec3f_greatest(caster->tint) > 0)
        shade->tint = vec3f_mul(shade->tint, caster->tint);
    if (caster->stain > 0)
        shade->tint = vec3f_mul(shade->tint, stain_at(tracer, polygon, point, caster->stain));
    if (caster->style && caster->style != shade->style) {
        shade->several_styles |= shade->style != 0;
        if (!shade->style || caster->style < shade->style)
            shade->style = (uint8_t)caster->style;
    }
}
