// The renderer behind every picture of a map: convex polygons, a depth buffer, and a grid of
// samples in each pixel. It gives the same pixels on any number of threads.
#pragma once

#include "common/draw/camera.h"
#include "common/math/winding.h"
#include "common/sys/parallel.h"

typedef enum {
    FINISH_OPAQUE,
    FINISH_MASKED,  // opaque wherever its colour is more than half so
    FINISH_BLENDED, // mixed with what lies behind, by its opacity
    FINISH_ADDED,   // brightens what lies behind
} Finish;

// Seen from the front only. Of two polygons on one plane, the later shows.
typedef struct {
    Winding winding;
    Plane plane;
    Colour colour; // unless there is a shader
    Finish finish;
    int tag; // the caller's own
} Polygon;

typedef ARRAY(Polygon) Polygons;

// The colour at a point of a polygon, where samples lie about `spacing` units apart. It is called
// on several threads at once.
typedef Colour (*Shader)(const void *context, const Polygon *polygon, Vec3 point, double spacing);

typedef struct {
    int samples;   // along each side of a pixel
    float ink;     // how much outlines and creases are darkened, from 0 to 1
    Shader shader; // or null
    const void *context;
    float *depths; // null, or set for each pixel, row by row: infinite where nothing solid shows
} RenderStyle;

// Draws over what the image holds.
void render(Worker *worker, Image image, const Camera *camera, Polygons polygons,
            RenderStyle style);
