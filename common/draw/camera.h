// From the world to the picture, in perspective or in parallel.
#pragma once

#include "common/draw/image.h"
#include "common/math/box.h"

typedef struct {
    Vec3 eye, right, down, forward;
    Point centre; // where `forward` meets the picture
    double scale; // pixels to a unit; in perspective, at a depth of 1
    bool perspective;
} Camera;

// Yaw turns from +x towards +y and pitch looks up. `field` is the angle from left to right.
Camera camera_perspective(Vec3 eye, double yaw, double pitch, double field, Image image);

// Shows all the points as large as will fit, `margin` pixels from the picture's edges.
Camera camera_parallel(const Vec3 *points, int count, double yaw, double pitch, Image image,
                       double margin);

// In perspective, the point must lie ahead of the eye.
Point camera_project(const Camera *camera, Vec3 point);

// The point at a depth, measured along `forward`, that lands on a place in the picture.
static inline Vec3 camera_unproject(const Camera *camera, Point at, double depth) {
    const double size = (camera->perspective ? depth : 1) / camera->scale;
    Vec3 point = vec3_step(camera->eye, camera->forward, depth);
    point = vec3_step(point, camera->right, (at.x - camera->centre.x) * size);
    return vec3_step(point, camera->down, (at.y - camera->centre.y) * size);
}
