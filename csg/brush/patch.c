#include "csg/brush/patch.h"

#include "common/format/csgfile.h"

#include <string.h>

// Rounding error in a distance, at the far corner of the largest world.
#define NOISE 1e-7
#define AXIAL_COSINE 0.999999 // a face this near an axis has bounds with almost no depth

// Where two faces look nearly the same way, one of them must be left at every point, so there the
// tolerance shrinks to nothing: each is then cut on the very line where they cross.
static double epsilon_at(double cosine) {
    return cosine > 0 ? CSG_EPSILON * (1 - cosine * cosine) + NOISE : CSG_EPSILON;
}

void bench_face(Bench *bench, Vec3 normal) {
    bench->normal = normal;
    for (int axis = 0; axis < 3; axis++) {
        bench->wall_epsilons[2 * axis] = epsilon_at(-normal.v[axis]);
        bench->wall_epsilons[2 * axis + 1] = epsilon_at(normal.v[axis]);
    }
}

Blade bench_blade(const Bench *bench, Plane plane) {
    return (Blade){plane, epsilon_at(vec3_dot(bench->normal, plane.normal))};
}

// A quadrilateral whose edges lie along the axes: its diagonals span its bounds.
static bool is_rectangle(Winding winding) {
    if (winding.count != 4)
        return false;
    for (int i = 0; i < 4; i++) {
        const Vec3 a = winding.points[i], b = winding.points[(i + 1) % 4];
        if ((a.x != b.x) + (a.y != b.y) + (a.z != b.z) != 1)
            return false;
    }
    return true;
}

Patch patch_of_winding(Winding winding) {
    if (!is_rectangle(winding))
        return (Patch){winding_bounds(winding), winding};
    const Vec3 a = winding.points[0], b = winding.points[2];
    return (Patch){{vec3_min(a, b), vec3_max(a, b)}};
}

int patch_point_count(const Patch *patch) {
    return patch->winding.count ? patch->winding.count : 4;
}

void patch_points(const Bench *bench, const Patch *patch, Vec3 *points) {
    if (patch->winding.count) {
        memcpy(points, patch->winding.points, (size_t)patch->winding.count * sizeof *points);
        return;
    }
    const int axis = vec3_major_axis(bench->normal);
    const int first = (axis + 1 + (bench->normal.v[axis] > 0)) % 3;
    points[0] = points[1] = patch->box.mins;
    points[2] = points[3] = patch->box.maxs;
    points[1].v[first] = patch->box.maxs.v[first];
    points[3].v[first] = patch->box.mins.v[first];
}

// Touching a box along an edge is not being covered by it, so the bounds are drawn in. Along the
// normal of an axial face they are let out instead, to meet the brushes that it lies on.
Box patch_reach(const Bench *bench, const Patch *patch) {
    Box box = patch->box;
    for (int axis = 0; axis < 3; axis++) {
        const double margin = fabs(bench->normal.v[axis]) > AXIAL_COSINE ? CSG_EPSILON : -NOISE;
        box.mins.v[axis] -= margin;
        box.maxs.v[axis] += margin;
    }
    return box;
}

static Side side_of_range(double least, double most, double epsilon) {
    return most <= epsilon ? SIDE_BACK : least >= -epsilon ? SIDE_FRONT : SIDE_BOTH;
}

static Side polygon_side(Winding winding, const Blade *blade) {
    double least = plane_distance(blade->plane, winding.points[0]), most = least;
    for (int i = 1; i < winding.count; i++) {
        const double distance = plane_distance(blade->plane, winding.points[i]);
        least = min_double(least, distance);
        most = max_double(most, distance);
    }
    return side_of_range(least, most, blade->epsilon);
}

Side patch_side(const Patch *patch, const Blade *blade) {
    if (patch->winding.count)
        return polygon_side(patch->winding, blade);
    const Vec3 a = vec3_mul(patch->box.mins, blade->plane.normal);
    const Vec3 b = vec3_mul(patch->box.maxs, blade->plane.normal);
    const Vec3 low = vec3_min(a, b), high = vec3_max(a, b);
    return side_of_range(low.x + low.y + low.z - blade->plane.dist,
                         high.x + high.y + high.z - blade->plane.dist, blade->epsilon);
}

enum { OUTSIDE_BOX = 1 << 6 };

// A bit for each wall of the box that passes through the patch's bounds, or OUTSIDE_BOX.
static unsigned crossing_walls(const Bench *bench, const Box *own, const Box *box) {
    unsigned walls = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double low = own->mins.v[axis], high = own->maxs.v[axis];
        const double *epsilons = &bench->wall_epsilons[2 * axis];
        if (box->mins.v[axis] - low > epsilons[0]) {
            if (high - box->mins.v[axis] <= epsilons[0])
                return OUTSIDE_BOX;
            walls |= 1u << 2 * axis;
        }
        if (high - box->maxs.v[axis] > epsilons[1]) {
            if (box->maxs.v[axis] - low <= epsilons[1])
                return OUTSIDE_BOX;
            walls |= 2u << 2 * axis;
        }
    }
    return walls;
}

Side patch_box_side(const Bench *bench, const Patch *patch, const Box *box) {
    const unsigned walls = crossing_walls(bench, &patch->box, box);
    return walls == OUTSIDE_BOX ? SIDE_FRONT : walls ? SIDE_BOTH : SIDE_BACK;
}

static void cut_rectangle(Bench *bench, Patch *patch, const Box *box, unsigned walls) {
    for (; walls; walls &= walls - 1) {
        const int wall = lowest_bit(walls), axis = wall / 2;
        Patch *rest = &bench->outside.at[bench->outside.count++];
        *rest = *patch;
        if (wall % 2)
            rest->box.mins.v[axis] = patch->box.maxs.v[axis] = box->maxs.v[axis];
        else
            rest->box.maxs.v[axis] = patch->box.mins.v[axis] = box->mins.v[axis];
    }
}

static bool has_edge_on(const Blade *blade, Winding winding) {
    int touching = 0;
    for (int i = 0; i < winding.count; i++)
        touching += plane_distance(blade->plane, winding.points[i]) >= -2 * blade->epsilon;
    return touching >= 2;
}

// The part behind all the active blades. What each of them cuts off goes to its place in `outside`.
static Winding cut_by_active(Bench *bench, Winding winding) {
    for (int i = 0; i < bench->active.count; i++) {
        const Blade *blade = &bench->active.at[i];
        Winding back;
        const Side side = winding_split(bench->scratch, winding, blade->plane, blade->epsilon,
                                        &bench->outside.at[i].winding, &back);
        if (side == SIDE_FRONT)
            return (Winding){0};
        if (side == SIDE_BOTH)
            winding = back;
    }
    return winding;
}

// A blade that cut early, but does not border the covered part, split the rest for nothing.
static bool drop_idle_blades(Bench *bench, Winding inside) {
    bool wasteful = false;
    for (int i = 0; i < bench->active.count && !wasteful; i++)
        wasteful = bench->outside.at[i].winding.count && !has_edge_on(&bench->active.at[i], inside);
    if (!wasteful)
        return false;
    int kept = 0;
    for (int i = 0; i < bench->active.count; i++) {
        const Blade blade = bench->active.at[i];
        if (!bench->outside.at[i].winding.count || has_edge_on(&blade, inside)) {
            bench->active.at[i] = bench->active.at[kept];
            bench->active.at[kept++] = blade;
        }
    }
    bench->active.count = kept;
    return true;
}

static bool cut_polygon(Bench *bench, Patch *patch) {
    Winding whole = patch->winding;
    if (!whole.count) {
        Vec3 *corners = NEW_RAW(bench->scratch, Vec3, 4);
        patch_points(bench, patch, corners);
        whole = (Winding){corners, 4};
    }
    Winding inside = cut_by_active(bench, whole);
    const int all_blades = bench->active.count;
    if (inside.count && drop_idle_blades(bench, inside)) {
        const double area = winding_area(inside);
        inside = cut_by_active(bench, whole);
        // A blade that is nearly parallel to the face can hide that another was needed.
        if (winding_area(inside) > area + CSG_EPSILON) {
            bench->active.count = all_blades;
            inside = cut_by_active(bench, whole);
        }
    }
    if (!inside.count)
        return false;
    for (int i = 0; i < bench->active.count; i++)
        if (bench->outside.at[i].winding.count)
            bench->outside.at[bench->outside.count++] =
                patch_of_winding(bench->outside.at[i].winding);
    *patch = patch_of_winding(inside);
    return true;
}

bool patch_cut(Bench *bench, Patch *patch, const Box *box, const Blade *blades, int count) {
    unsigned walls = crossing_walls(bench, &patch->box, box);
    if (walls == OUTSIDE_BOX)
        return false;
    bench->active.count = bench->outside.count = 0;
    ARRAY_RESERVE(bench->scratch, &bench->active, 6 + count);
    ARRAY_RESERVE(bench->scratch, &bench->outside, 6 + count);

    // The walls cut first, since they leave rectangles.
    Blade *active = bench->active.at;
    const int wall_count = count || patch->winding.count ? count_bits(walls) : 0;
    int used = wall_count;
    for (int i = 0; i < count; i++) {
        const Side side = patch_side(patch, &blades[i]);
        if (side == SIDE_FRONT)
            return false;
        if (side == SIDE_BOTH)
            active[used++] = blades[i];
    }
    if (used == wall_count && (!patch->winding.count || !walls)) {
        cut_rectangle(bench, patch, box, walls);
        return true;
    }
    for (; walls; walls &= walls - 1, active++) {
        const int wall = lowest_bit(walls), axis = wall / 2;
        *active = (Blade){.plane.dist = wall % 2 ? box->maxs.v[axis] : -box->mins.v[axis],
                          .epsilon = bench->wall_epsilons[wall]};
        active->plane.normal.v[axis] = wall % 2 ? 1 : -1;
    }
    bench->active.count = used;
    return cut_polygon(bench, patch);
}
