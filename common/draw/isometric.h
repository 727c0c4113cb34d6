// Draws a cutaway from above one corner.
#pragma once

#include "common/draw/cutaway.h"

typedef struct {
    double yaw, pitch;
} View;

// The diagonal from which most floor shows, in a picture of this shape.
View isometric_best_view(Worker *worker, Polygons cut, Image image);

// Frames all of the polygons.
Camera isometric_camera(Polygons cut, View view, Image image, double margin);

// Draws them with outlines and soft shadows; an open, level floor keeps its colour exactly.
// Blended polygons are glass. Returns the depth of each pixel.
const float *isometric_draw(Arena *arena, Worker *worker, Image image, const Camera *camera,
                            Polygons cut);

// If that drawing hides a point on a floor, opens a round window onto it.
void isometric_reveal(Arena *arena, Worker *worker, Image image, const Camera *camera, Polygons cut,
                      const float *depths, Vec3 floor);
