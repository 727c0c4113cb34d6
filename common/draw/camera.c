#include "common/draw/camera.h"

static Camera camera_facing(double yaw, double pitch, Image image) {
    const Vec3 forward = vec3_of_angles(yaw, pitch), right = vec3_of_angles(yaw - 90, 0);
    return (Camera){.right = right,
                    .down = vec3_cross(forward, right),
                    .forward = forward,
                    .centre = {image.width / 2.0, image.height / 2.0}};
}

Camera camera_perspective(Vec3 eye, double yaw, double pitch, double field, Image image) {
    Camera camera = camera_facing(yaw, pitch, image);
    camera.eye = eye;
    camera.scale = camera.centre.x * cos_degrees(field / 2) / sin_degrees(field / 2);
    camera.perspective = true;
    return camera;
}

Camera camera_parallel(const Vec3 *points, int count, double yaw, double pitch, Image image,
                       double margin) {
    Camera camera = camera_facing(yaw, pitch, image);
    Box seen = count ? box_empty() : (Box){vec3(0, 0, 0), vec3(0, 0, 0)};
    for (int i = 0; i < count; i++)
        seen = box_with_point(seen, vec3(vec3_dot(points[i], camera.right),
                                         vec3_dot(points[i], camera.down),
                                         vec3_dot(points[i], camera.forward)));
    const Vec3 middle = box_centre(seen), size = box_size(box_padded(seen, 1));
    const double stand_back = 65536; // behind whatever else a map could hold
    camera.eye = vec3_add(vec3_scale(camera.right, middle.x), vec3_scale(camera.down, middle.y));
    camera.eye = vec3_step(camera.eye, camera.forward, seen.mins.z - stand_back);
    camera.scale =
        min_double((image.width - 2 * margin) / size.x, (image.height - 2 * margin) / size.y);
    return camera;
}

Point camera_project(const Camera *camera, Vec3 point) {
    const Vec3 to = vec3_sub(point, camera->eye);
    const double scale = camera->scale / (camera->perspective ? vec3_dot(to, camera->forward) : 1);
    return (Point){camera->centre.x + vec3_dot(to, camera->right) * scale,
                   camera->centre.y + vec3_dot(to, camera->down) * scale};
}
