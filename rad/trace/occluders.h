// What stands in the way of light: convex polygons, and what each does to a ray.
#pragma once

#include "common/format/bspquery.h"
#include "common/sys/parallel.h"
#include "rad/colour.h"
#include "rad/geometry.h"

#define ALL_CHANNELS UINT32_MAX

enum { ANY_MODEL = -1 };

// What a set of polygons does to light. A zeroed tint and style make it plainly opaque.
typedef struct {
    uint32_t channels; // it meets only rays that share one of these bits
    int receiver;      // and only rays from this model, or ANY_MODEL
    Vec3f tint;        // the share of light that passes, taken once however many polygons are met
    float stain;       // from 0 to 1: how far the texture's colour filters that light as well
    int style;         // not 0: light passes, but only while this style is on
} Caster;

static inline Caster caster_opaque(void) {
    return (Caster){.channels = ALL_CHANNELS, .receiver = ANY_MODEL};
}

// A texture on a polygon, for holes and stained glass.
typedef struct {
    float axes[2][4]; // texel coordinates of a point in the world, as in a texinfo
    int width, height;
    const uint8_t *pixels;
    const uint8_t *palette; // 256 RGB triples; only a caster with a stain needs it
    bool has_holes;         // CLEAR_TEXEL lets rays through
} Stencil;

typedef struct {
    Winding winding; // in the world
    Plane plane;
    int face; // of the BSP, or -1
    int caster;
    bool sky;
    bool one_sided;         // meets only rays that arrive at its front; faster, for closed solids
    const Stencil *stencil; // or null
} Occluder;

// A zeroed list is empty.
typedef struct {
    ARRAY(Occluder) polygons;
    ARRAY(Caster) casters;
} Occluders;

int occluders_add_caster(Arena *arena, Occluders *occluders, Caster caster);

// Adds every place where the world's contents change, drawn or not, as one-sided polygons seen
// from the clear side. Each lies within one face and names it, or within none.
void occluders_add_boundary(Arena *arena, Worker *worker, Occluders *occluders, const Bsp *bsp,
                            int caster);

// The same for another model, moved by `offset`.
void occluders_add_model_boundary(Arena *arena, Worker *worker, Occluders *occluders,
                                  const Bsp *bsp, int model, Vec3 offset, int caster);

// Adds a face, two-sided, moved by `offset`. With pixels, a `texture` whose name starts with { has
// holes; it may be null. Returns the polygon, which may be changed until the next is added.
Occluder *occluders_add_face(Arena *arena, Occluders *occluders, const Bsp *bsp, int face,
                             Vec3 offset, const Miptex *texture, int caster);
