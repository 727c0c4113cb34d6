#include "tests/support/solid.h"

static const double TOUCHING = 1e-6;

static double clearance_of(const Plane *planes, int count, Vec3 point) {
    double furthest = -HUGE_VAL;
    for (int i = 0; i < count; i++)
        furthest = max_double(furthest, plane_distance(planes[i], point));
    return furthest;
}

static int corners_on(Solid solid, Plane a, Plane b) {
    int count = 0;
    for (int i = 0; i < solid.corners.count; i++)
        count += fabs(plane_distance(a, solid.corners.at[i])) < TOUCHING &&
                 fabs(plane_distance(b, solid.corners.at[i])) < TOUCHING;
    return count;
}

bool plane_through(Vec3 a, Vec3 b, Vec3 c, Plane *plane) {
    const Vec3 u = vec3_sub(a, b), v = vec3_sub(c, b), normal = vec3_cross(u, v);
    // The sine of the angle at b is too small to be more than rounding.
    if (!(vec3_dot(normal, normal) > 1e-18 * vec3_dot(u, u) * vec3_dot(v, v)))
        return false;
    plane->normal = vec3_unit(normal);
    plane->dist = vec3_dot(plane->normal, b);
    return true;
}

// The point on three planes. False if they share no single point.
static bool planes_meet(Plane a, Plane b, Plane c, Vec3 *point) {
    const Vec3 bc = vec3_cross(b.normal, c.normal);
    const double volume = vec3_dot(a.normal, bc);
    if (fabs(volume) < 1e-12)
        return false;
    Vec3 sum = vec3_scale(bc, a.dist);
    sum = vec3_step(sum, vec3_cross(c.normal, a.normal), b.dist);
    sum = vec3_step(sum, vec3_cross(a.normal, b.normal), c.dist);
    *point = vec3(sum.x / volume, sum.y / volume, sum.z / volume);
    return true;
}

static void add_corner(Arena *arena, Solid *solid, Vec3 corner) {
    for (int i = 0; i < solid->corners.count; i++)
        if (vec3_distance(solid->corners.at[i], corner) < TOUCHING)
            return;
    ARRAY_PUSH(arena, &solid->corners, corner);
}

Solid solid_of_planes(Arena *arena, const Plane *planes, int count) {
    Solid solid = {{0}};
    Vec3 corner;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            for (int k = 0; k < j; k++)
                if (planes_meet(planes[i], planes[j], planes[k], &corner) &&
                    clearance_of(planes, count, corner) < TOUCHING)
                    add_corner(arena, &solid, corner);
    for (int i = 0; i < count && solid.corners.count >= 4; i++)
        if (corners_on(solid, planes[i], planes[i]) >= 3)
            ARRAY_PUSH(arena, &solid.sides, planes[i]);
    return solid;
}

static void add_axis(Arena *arena, Solid *swept, Solid solid, Box box, Vec3 axis) {
    if (vec3_length(axis) < 1e-9)
        return;
    for (int sign = -1; sign <= 1; sign += 2) {
        Plane plane = {vec3_scale(vec3_unit(axis), sign), -HUGE_VAL};
        for (int i = 0; i < solid.corners.count; i++)
            plane.dist = max_double(plane.dist, vec3_dot(plane.normal, solid.corners.at[i]));
        plane.dist -= vec3_dot(plane.normal, box_support(box, vec3_neg(plane.normal)));
        ARRAY_PUSH(arena, &swept->sides, plane);
    }
}

Solid solid_swept(Arena *arena, Solid solid, Box box) {
    const Vec3 axes[] = {vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)};
    Solid swept = {{0}};
    for (int axis = 0; axis < 3; axis++)
        add_axis(arena, &swept, solid, box, axes[axis]);
    for (int i = 0; i < solid.sides.count; i++) {
        const Plane side = solid.sides.at[i];
        add_axis(arena, &swept, solid, box, side.normal);
        for (int k = 0; k < i; k++) {
            const Vec3 edge = vec3_unit(vec3_cross(side.normal, solid.sides.at[k].normal));
            for (int axis = 0; axis < 3 && corners_on(solid, side, solid.sides.at[k]) >= 2; axis++)
                add_axis(arena, &swept, solid, box, vec3_cross(edge, axes[axis]));
        }
    }
    return swept;
}

double solids_clearance(Solids solids, Vec3 point) {
    double least = HUGE_VAL;
    for (int i = 0; i < solids.count; i++)
        least =
            min_double(least, clearance_of(solids.at[i].sides.at, solids.at[i].sides.count, point));
    return least;
}

double solids_reach(Solids solids, Vec3 from, Vec3 way, double growth) {
    double nearest = HUGE_VAL;
    for (int i = 0; i < solids.count; i++) {
        const Planes sides = solids.at[i].sides;
        double enter = 0, leave = nearest;
        for (int k = 0; k < sides.count && enter <= leave; k++) {
            const double height = plane_distance(sides.at[k], from) - growth;
            const double fall = -vec3_dot(sides.at[k].normal, way);
            if (fall > 0)
                enter = max_double(enter, height / fall);
            else if (fall < 0)
                leave = min_double(leave, height / fall);
            else if (height > 0)
                leave = -1;
        }
        if (enter <= leave)
            nearest = enter;
    }
    return nearest;
}
