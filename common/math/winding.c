#include "common/math/winding.h"

Winding winding_of_plane(Arena *arena, Plane plane, double reach) {
    Vec3 u, v;
    vec3_basis(plane.normal, &u, &v);
    const Vec3 centre = vec3_scale(plane.normal, plane.dist);
    Vec3 *points = NEW_RAW(arena, Vec3, 4);
    for (int i = 0; i < 4; i++)
        points[i] =
            vec3_step(vec3_step(centre, u, i < 2 ? -reach : reach), v, i % 3 ? reach : -reach);
    return (Winding){points, 4};
}

Winding winding_copy(Arena *arena, Winding winding) {
    return (Winding){COPY(arena, Vec3, winding.points, winding.count), winding.count};
}

Winding winding_reversed(Arena *arena, Winding winding) {
    Vec3 *points = NEW_RAW(arena, Vec3, winding.count);
    for (int i = 0; i < winding.count; i++)
        points[i] = winding.points[winding.count - 1 - i];
    return (Winding){points, winding.count};
}

Winding winding_moved(Arena *arena, Winding winding, Vec3 offset) {
    Vec3 *points = NEW_RAW(arena, Vec3, winding.count);
    for (int i = 0; i < winding.count; i++)
        points[i] = vec3_add(winding.points[i], offset);
    return (Winding){points, winding.count};
}

static Side side_of(double distance, double epsilon) {
    return (Side)((distance > epsilon) | (distance < -epsilon) << 1);
}

Side winding_side(Winding winding, Plane plane, double epsilon) {
    unsigned sides = SIDE_ON;
    for (int i = 0; i < winding.count; i++)
        sides |= side_of(plane_distance(plane, winding.points[i]), epsilon);
    return (Side)sides;
}

// Symmetric in its two ends and in the plane's facing, so neighbours agree to the bit. What the
// ends share, and an axial plane's own coordinate, come out exact.
static Vec3 crossing(Vec3 a, double above_a, Vec3 b, double above_b, const Plane *plane) {
    const double *normal = plane->normal.v;
    const bool is_axial = (normal[0] == 0) + (normal[1] == 0) + (normal[2] == 0) == 2;
    Vec3 point = a;
    for (int axis = 0; axis < 3; axis++) {
        if (is_axial && fabs(normal[axis]) == 1)
            point.v[axis] = normal[axis] * plane->dist + 0.0;
        else if (a.v[axis] != b.v[axis])
            point.v[axis] = (b.v[axis] * above_a - a.v[axis] * above_b) / (above_a - above_b) + 0.0;
    }
    return point;
}

void winding_cut(Arena *arena, Winding winding, const Plane *plane, double epsilon, Winding *front,
                 Winding *back) {
    // A convex winding gains one point at most; one that rounding has dented may gain more.
    const int room = winding.count + winding.count / 2;
    Vec3 *before = front ? NEW_RAW(arena, Vec3, room) : NULL;
    Vec3 *behind = back ? NEW_RAW(arena, Vec3, room) : NULL;
    int front_count = 0, back_count = 0;
    double above_a = plane_distance(*plane, winding.points[0]);
    for (int i = 0; i < winding.count; i++) {
        const Vec3 *a = &winding.points[i], *b = i + 1 < winding.count ? a + 1 : winding.points;
        const double above_b = plane_distance(*plane, *b);
        const Side side = side_of(above_a, epsilon);
        if (before && side != SIDE_BACK)
            before[front_count++] = *a;
        if (behind && side != SIDE_FRONT)
            behind[back_count++] = *a;
        if ((side | side_of(above_b, epsilon)) == SIDE_BOTH) {
            const Vec3 point = crossing(*a, above_a, *b, above_b, plane);
            if (before)
                before[front_count++] = point;
            if (behind)
                behind[back_count++] = point;
        }
        above_a = above_b;
    }
    if (front)
        *front = (Winding){before, front_count};
    if (back)
        *back = (Winding){behind, back_count};
}

Side winding_split(Arena *arena, Winding winding, Plane plane, double epsilon, Winding *front,
                   Winding *back) {
    const Side side = winding_side(winding, plane, epsilon);
    const Winding none = {NULL, 0};
    if (side == SIDE_BOTH) {
        winding_cut(arena, winding, &plane, epsilon, front, back);
        return side;
    }
    if (front)
        *front = side == SIDE_FRONT ? winding : none;
    if (back)
        *back = side == SIDE_BACK ? winding : none;
    return side;
}

Winding winding_behind(Arena *arena, Winding winding, Plane plane, double epsilon) {
    Winding back;
    return winding_split(arena, winding, plane, epsilon, NULL, &back) == SIDE_ON ? winding : back;
}

Winding winding_in_box(Arena *arena, Winding winding, Box box, double epsilon) {
    for (int side = 0; side < 6 && winding.count; side++)
        winding = winding_behind(arena, winding, box_side(box, side), epsilon);
    return winding;
}

// Twice the area vector of the fan's triangle that ends at point `i`.
static Vec3 fan_triangle(Winding winding, int i) {
    return vec3_cross(vec3_sub(winding.points[i], winding.points[0]),
                      vec3_sub(winding.points[i - 1], winding.points[0]));
}

Vec3 winding_area_vector(Winding winding) {
    Vec3 sum = vec3(0, 0, 0);
    for (int i = 2; i < winding.count; i++)
        sum = vec3_add(sum, fan_triangle(winding, i));
    return vec3_scale(sum, 0.5);
}

double winding_area(Winding winding) {
    return vec3_length(winding_area_vector(winding));
}

double winding_perimeter(Winding winding) {
    double sum = 0;
    for (int i = 0, last = winding.count - 1; i < winding.count; last = i++)
        sum += vec3_distance(winding.points[i], winding.points[last]);
    return sum;
}

Vec3 winding_centroid(Winding winding) {
    Vec3 sum = vec3(0, 0, 0);
    double total = 0;
    for (int i = 2; i < winding.count; i++) {
        const double area = vec3_length(fan_triangle(winding, i));
        const Vec3 corners =
            vec3_add(winding.points[0], vec3_add(winding.points[i - 1], winding.points[i]));
        sum = vec3_step(sum, corners, area);
        total += area;
    }
    return total > 0 ? vec3_scale(sum, 1 / (3 * total)) : box_centre(winding_bounds(winding));
}

Box winding_bounds(Winding winding) {
    Box box = box_empty();
    for (int i = 0; i < winding.count; i++)
        box = box_with_point(box, winding.points[i]);
    return box;
}

Vec3 winding_middle(Winding winding) {
    Vec3 sum = {0};
    for (int i = 0; i < winding.count; i++)
        sum = vec3_add(sum, winding.points[i]);
    return vec3_scale(sum, 1.0 / winding.count);
}
