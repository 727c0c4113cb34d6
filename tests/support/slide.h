// Slides a player over the surface of a BSP's clip hulls with the engines' own trace, and counts
// the moves that stop for no good reason.
#pragma once

#include "common/format/bspquery.h"

typedef struct {
    float fraction; // 1 if nothing was hit
    Vec3f end;
    Plane plane;
    bool starts_solid;
} HullTrace;

// GoldSrc's trace through a clip hull of the world, which is all but Quake's too: in single
// precision, and stopping 1/32 of a unit short of each plane.
HullTrace hull_trace(const Bsp *bsp, int hull, Vec3f start, Vec3f end);

// A short move along a surface, across a line where a plane of the hull's tree meets it.
typedef struct {
    int hull;
    Vec3 seam, normal, direction;
} Slide;

typedef ARRAY(Slide) Slides;

// Appends slides across every seam of the floors, ramps and walls of the world's clip hulls.
void slides_find(Arena *arena, const Bsp *bsp, Slides *slides);

// Appends `copies` of each slide, moved by up to 2 units along the surface and turned any way.
void slides_scatter(Arena *arena, Slides *slides, int copies);

typedef enum {
    SLIDE_NO_FOOTING, // this BSP has no such surface there
    SLIDE_CLEAN,      // it went through, or was turned by something real
    SLIDE_PHANTOM,    // it was turned by a plane with nothing solid behind it
    SLIDE_NUDGE,      // the same, but by under 15 degrees, which costs 3% of its speed at most
    SLIDE_GRAZE,      // it was turned by a real edge that it would just have cleared
    SLIDE_LIP,        // it was stopped by a step under a quarter of a unit, maybe the map's own
    SLIDE_OUTCOMES
} SlideOutcome;

// `stop` is set to the last trace.
SlideOutcome slide_try(const Bsp *bsp, Slide slide, HullTrace *stop);
