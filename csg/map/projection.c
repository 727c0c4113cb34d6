#include "csg/map/projection.h"

// The area that a projection must give a unit of its face, for axes of unit length. Below this one
// texel would be smeared across the whole world.
#define LEAST_COVER 1e-4
enum { QUARK_TEXELS = 128 };

static TextureAxis scaled_axis(Vec3 axis, Alignment alignment, int which) {
    const double scale = alignment.scale[which] != 0 ? alignment.scale[which] : 1;
    return (TextureAxis){vec3(axis.x / scale, axis.y / scale, axis.z / scale),
                         alignment.offset[which]};
}

Projection projection_valve(Vec3 u, Vec3 v, Alignment alignment) {
    return (Projection){scaled_axis(u, alignment, 0), scaled_axis(v, alignment, 1)};
}

Projection projection_standard(Vec3 normal, Alignment alignment, bool last_axis_wins) {
    const Vec3 size = vec3_abs(normal);
    int facing = 2;
    for (int axis = 0; axis < 2; axis++)
        if (size.v[axis] > size.v[facing] || (last_axis_wins && size.v[axis] == size.v[facing]))
            facing = axis;

    const int across = facing == 0 ? 1 : 0, up = facing == 2 ? 1 : 2;
    const bool turned = alignment.rotation != 0;
    const double cosine = turned ? cos_degrees(alignment.rotation) : 1;
    const double sine = turned ? sin_degrees(alignment.rotation) : 0;
    Vec3 u = {0}, v = {0};
    u.v[across] = cosine;
    u.v[up] = sine;
    v.v[across] = sine;
    v.v[up] = -cosine;
    return projection_valve(u, v, alignment);
}

// The axis within the face that gains `texels` along `edge`, and nothing along `other`.
static TextureAxis dual_axis(Vec3 corner, Vec3 edge, Vec3 other, double texels) {
    const Vec3 across = vec3_cross(vec3_cross(other, edge), other);
    const double gain = vec3_dot(across, edge);
    const Vec3 axis = vec3_scale(across, gain != 0 ? texels / gain : 0);
    return (TextureAxis){axis, -vec3_dot(axis, corner)};
}

Projection projection_of_points(const Vec3 points[3], int down) {
    const Vec3 s = vec3_sub(points[3 - down], points[0]), t = vec3_sub(points[down], points[0]);
    return (Projection){dual_axis(points[0], s, t, QUARK_TEXELS),
                        dual_axis(points[0], t, s, -QUARK_TEXELS)};
}

Projection projection_of_matrix(Vec3 normal, const Vec3 rows[2]) {
    normal = vec3_unit(normal);
    const bool level =
        fabs(normal.x) < 1e-6 && fabs(normal.y) < 1e-6; // as other compilers decide it
    const Vec3 right = level ? vec3(0, 1, 0) : vec3_unit(vec3(-normal.y, normal.x, 0));
    const Vec3 down = vec3_cross(right, normal);
    return (Projection){
        {vec3_step(vec3_scale(right, rows[0].x), down, rows[0].y), rows[0].z},
        {vec3_step(vec3_scale(right, rows[1].x), down, rows[1].y), rows[1].z},
    };
}

// Far beyond any scale or offset that an editor offers, and well within a float. False for a NaN.
static bool is_reasonable(TextureAxis axis) {
    const double length = vec3_length(axis.axis);
    return length > 1e-9 && length < 1e6 && fabs(axis.offset) < 1e9;
}

bool projection_covers(Projection projection, Vec3 normal) {
    if (!is_reasonable(projection.s) || !is_reasonable(projection.t))
        return false;
    const Vec3 facing = vec3_cross(vec3_unit(projection.s.axis), vec3_unit(projection.t.axis));
    return fabs(vec3_dot(facing, normal)) > LEAST_COVER;
}
