// Expands each brush for the collision hulls. It grows by the mirror image of the mover's box, or
// of an info_hullshape, so that the engine need only trace a point. A brush's bevels do not depend
// on the mover, and planes.c has already put them among its sides.
#include "csg/brush.h"

// How far a plane's point of contact moves.
static Vec3 plane_shift(ClipType type, Box growth, Vec3 normal) {
    const Vec3 corner = box_support(growth, normal);
    if (type == CLIP_PRECISE && normal.z > FLOOR_Z) // the middle of the feet rests on the slope
        return vec3(0, 0, corner.z);
    if (type == CLIP_NORMALIZED || type == CLIP_LEGACY)
        return vec3_mul(corner, vec3_abs(normal));
    return corner;
}

static Box growth_of(Box mover) {
    return (Box){vec3_neg(mover.maxs), vec3_neg(mover.mins)};
}

// Appends the oblique planes of a brush grown by a box.
static void expand_by_box(const CsgJob *job, Arena *arena, const CsgScene *scene,
                          const Brush *brush, Box mover, BrushSides *sides) {
    const Box growth = growth_of(mover);
    for (int i = brush->hulls[0].axial_count; i < brush->sides.count; i++) {
        const BrushSide *side = &brush->sides.at[i];
        const Vec3 normal = side->plane.normal;
        const Vec3 shift = side_is_unexpanded(scene, brush, side->map_side)
                               ? vec3(0, 0, 0)
                               : plane_shift((ClipType)job->options->clip_type, growth, normal);
        ARRAY_PUSH(arena, sides,
                   (BrushSide){{normal, side->plane.dist + vec3_dot(normal, shift)},
                               vec3_add(side->near, shift),
                               side->map_side});
    }
}

static bool collides_in(const Brush *brush, int hull) {
    const HullShape *shape = brush->props->shapes[hull];
    return brush->hulls[0].count && brush->hull_mask & 1u << hull &&
           !(shape && hull_shape_is_empty(shape));
}

static Box expanded_bounds(const CsgJob *job, const CsgScene *scene, const Brush *brush, int hull) {
    const HullShape *shape = brush->props->shapes[hull];
    const Box own = brush->hulls[0].bounds;
    const Box growth = shape ? hull_shape_bounds(shape) : growth_of(job->hulls[hull]);
    Box box = {vec3_add(own.mins, growth.mins), vec3_add(own.maxs, growth.maxs)};
    const bool may_stay = !shape && (brush->textured.flags & (BRUSH_UNEXPANDED | SURF_UNEXPANDED) ||
                                     brush->textured.dissenter >= 0); // whose flags are not counted
    for (int i = 0; may_stay && i < brush->hulls[0].axial_count; i++) {
        const BrushSide *side = &brush->sides.at[i];
        const int box_side = box_side_of_normal(side->plane.normal), axis = box_side / 2;
        if (!side_is_unexpanded(scene, brush, side->map_side))
            continue;
        if (box_side % 2)
            box.maxs.v[axis] = own.maxs.v[axis];
        else
            box.mins.v[axis] = own.mins.v[axis];
    }
    return box;
}

Box brush_reach(const CsgJob *job, const CsgScene *scene, const Brush *brush) {
    const bool is_drawn = brush->hulls[0].count && brush->hull_mask & HULL_DRAWN;
    Box reach = is_drawn ? brush->hulls[0].bounds : box_empty();
    for (int hull = 1; hull < MAX_HULLS; hull++)
        if (collides_in(brush, hull))
            reach = box_union(reach, expanded_bounds(job, scene, brush, hull));
    return reach;
}

static void weld_planes(Arena *arena, PlaneTable *table, Box box, const BrushSides *sides,
                        BrushHull *hull) {
    hull->count = 6 + sides->count;
    hull->axial_count = 6;
    hull->planes = NEW_RAW(arena, int, hull->count);
    for (int axis = 0; axis < 3; axis++) {
        const int low = plane_table_find_axial(arena, table, axis, box.mins.v[axis]);
        const int high = plane_table_find_axial(arena, table, axis, box.maxs.v[axis]);
        hull->bounds.mins.v[axis] = table->planes.at[low].dist;
        hull->bounds.maxs.v[axis] = table->planes.at[high].dist;
        hull->planes[2 * axis] = hull->box_planes[2 * axis] = low ^ 1;
        hull->planes[2 * axis + 1] = hull->box_planes[2 * axis + 1] = high;
    }
    for (int i = 0; i < sides->count; i++)
        hull->planes[6 + i] = plane_table_find(arena, table, sides->at[i].plane, sides->at[i].near);
}

void brushes_expand(const CsgJob *job, CsgScene *scene) {
    Planes *planes = &scene->planes.planes;
    *planes =
        (Planes){COPY(job->arena, Plane, planes->at, planes->count), planes->count, planes->count};
    Arena *scratch = &job->worker->scratch;
    for (int i = 0; i < scene->brushes.count; i++) {
        Brush *brush = &scene->brushes.at[i];
        const ArenaMark mark = arena_mark(scratch);
        BrushSides sides = {0};
        for (int hull = 1; hull < MAX_HULLS; hull++) {
            if (!collides_in(brush, hull))
                continue;
            sides.count = 0;
            if (brush->props->shapes[hull])
                expand_by_shape(scratch, scene, brush, brush->props->shapes[hull], &sides);
            else
                expand_by_box(job, scratch, scene, brush, job->hulls[hull], &sides);
            weld_planes(job->arena, &scene->planes, expanded_bounds(job, scene, brush, hull),
                        &sides, &brush->hulls[hull]);
        }
        arena_release(scratch, mark);
    }
}
