#include "rad/trace/occluders.h"

#include <string.h>

int occluders_add_caster(Arena *arena, Occluders *occluders, Caster caster) {
    return ARRAY_PUSH(arena, &occluders->casters, caster);
}

static const Stencil *face_stencil(Arena *arena, const BspTexinfo *texinfo, Vec3 offset,
                                   const Miptex *texture, bool stained) {
    if (!texture || !texture->mips[0] || texture->width <= 0 || texture->height <= 0)
        return NULL;
    const bool has_holes = texture_has_holes(texture);
    if (!has_holes && !stained)
        return NULL;
    Stencil *stencil = NEW(arena, Stencil, 1);
    *stencil = (Stencil){.width = texture->width,
                         .height = texture->height,
                         .pixels = texture->mips[0],
                         .palette = texture->palette,
                         .has_holes = has_holes};
    memcpy(stencil->axes, texinfo->axes, sizeof stencil->axes);
    for (int i = 0; i < 2; i++) {
        float *axis = stencil->axes[i];
        axis[3] -= (float)vec3_dot(vec3(axis[0], axis[1], axis[2]), offset);
    }
    return stencil;
}

Occluder *occluders_add_face(Arena *arena, Occluders *occluders, const Bsp *bsp, int face,
                             Vec3 offset, const Miptex *texture, int caster) {
    const BspFace *record = &bsp->faces.at[face];
    Vec3 *points = NEW_RAW(arena, Vec3, record->edge_count);
    for (int i = 0; i < record->edge_count; i++)
        points[i] = vec3_add(vec3_widen(bsp->vertices.at[bsp_face_vertex(bsp, record, i)]), offset);
    Occluder occluder = {.winding = {points, record->edge_count},
                         .plane = plane_moved(bsp_face_plane(bsp, record), offset),
                         .face = face,
                         .caster = caster};
    occluder.stencil = face_stencil(arena, &bsp->texinfos.at[record->texinfo], offset, texture,
                                    occluders->casters.at[caster].stain > 0);
    const int index = ARRAY_PUSH(arena, &occluders->polygons, occluder);
    return &occluders->polygons.at[index];
}
