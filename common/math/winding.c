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

// Symmetric in its two ends and in the plane's facing, so neighbours agree to the bit. What the
// ends share, and an axial plane's own coordinate, come out exact.
static void find_crossing(const Vec3 *a, double above_a, const Vec3 *b, double above_b,
                          const Plane *plane, Vec3 *front, Vec3 *back) {
    const Vec3 sum = vec3_sub(vec3_scale(*b, above_a), vec3_scale(*a, above_b));
    const double span = above_a - above_b;
    const Vec3 choices[2] = {vec3(sum.x / span + 0.0, sum.y / span + 0.0, sum.z / span + 0.0), *a};
    front->x = back->x = choices[!islessgreater(a->x, b->x)].x;
    front->y = back->y = choices[!islessgreater(a->y, b->y)].y;
    front->z = back->z = choices[!islessgreater(a->z, b->z)].z;
    const int axis = normal_axis(plane->normal);
    if (axis != OBLIQUE && fabs(plane->normal.v[axis]) == 1)
        front->v[axis] = back->v[axis] = plane->normal.v[axis] * plane->dist + 0.0;
}

// Which side a point is on is as good as random, so each is written to both, and counted or not.
void winding_cut(Arena *arena, Winding winding, const Plane *plane, double epsilon, Winding *front,
                 Winding *back) {
    // A convex winding gains one point at most; one that rounding has dented may gain more.
    const int room = winding.count + winding.count / 2 + 1;
    Vec3 unwanted;
    Vec3 *const before = front ? NEW_RAW(arena, Vec3, room) : &unwanted;
    Vec3 *const behind = back ? NEW_RAW(arena, Vec3, room) : &unwanted;
    const int wants_front = front != NULL, wants_back = back != NULL;
    int front_count = 0, back_count = 0;
    const Plane cutter = *plane; // no store can change this
    double above_a = plane_distance(cutter, winding.points[0]);
    int a_is_before = above_a > epsilon, a_is_behind = above_a < -epsilon;
    for (int i = 0; i < winding.count; i++) {
        const Vec3 *a = &winding.points[i], *b = i + 1 < winding.count ? a + 1 : winding.points;
        const double above_b = plane_distance(cutter, *b);
        const int b_is_before = above_b > epsilon, b_is_behind = above_b < -epsilon;
        before[front_count] = *a;
        behind[back_count] = *a;
        front_count += wants_front & ~a_is_behind;
        back_count += wants_back & ~a_is_before;
        if ((a_is_before & b_is_behind) | (a_is_behind & b_is_before)) {
            find_crossing(a, above_a, b, above_b, plane, &before[front_count], &behind[back_count]);
            front_count += wants_front;
            back_count += wants_back;
        }
        above_a = above_b;
        a_is_before = b_is_before;
        a_is_behind = b_is_behind;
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
