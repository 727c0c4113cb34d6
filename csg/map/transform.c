#include "csg/map/transform.h"

static Vec3 turned_about(Vec3 vector, int axis, double degrees) {
    if (degrees == 0)
        return vector;
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    const double cosine = cos_degrees(degrees), sine = sin_degrees(degrees);
    Vec3 result = vector;
    result.v[u] = vector.v[u] * cosine - vector.v[v] * sine;
    result.v[v] = vector.v[u] * sine + vector.v[v] * cosine;
    return result;
}

static Vec3 turned(Vec3 vector, Vec3 angles) {
    return turned_about(turned_about(turned_about(vector, 0, angles.z), 1, angles.x), 2, angles.y);
}

Vec3 transform_point(const Transform *transform, Vec3 point) {
    return vec3_add(turned(vec3_mul(point, transform->scale), transform->angles), transform->move);
}

static TextureAxis transform_axis(const Transform *transform, TextureAxis old) {
    const Vec3 scale = transform->scale;
    const Vec3 axis = turned(vec3(old.axis.x / scale.x, old.axis.y / scale.y, old.axis.z / scale.z),
                             transform->angles);
    return (TextureAxis){axis, old.offset - vec3_dot(axis, transform->move)};
}

void transform_brushes(const Transform *transform, MapEntity *entity) {
    const bool mirrors = transform->scale.x * transform->scale.y * transform->scale.z < 0;
    for (int b = 0; b < entity->brushes.count; b++) {
        const MapBrush *brush = &entity->brushes.at[b];
        for (int s = 0; s < brush->side_count; s++) {
            MapSide *side = &brush->sides[s];
            const MapSide old = *side;
            for (int i = 0; i < 3; i++)
                side->points[mirrors ? 2 - i : i] = transform_point(transform, old.points[i]);
            if (transform->slides_textures)
                continue;
            side->projection.s = transform_axis(transform, old.projection.s);
            side->projection.t = transform_axis(transform, old.projection.t);
        }
    }
}
