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

// Appends the oblique planes of a brush grown by a box, and returns its bounding box.
static Box expand_by_box(const CsgJob *job, Arena *arena, const CsgScene *scene, const Brush *brush,
                         Box mover, BrushSides *sides) {
    const Box growth = {vec3_neg(mover.maxs), vec3_neg(mover.mins)}, own = brush->hulls[0].bounds;
    Box box = {vec3_add(own.mins, growth.mins), vec3_add(own.maxs, growth.maxs)};
    for (int i = 0; i < brush->sides.count; i++) {
        BrushSide side = brush->sides.at[i];
        const int box_side = box_side_of_normal(side.plane.normal);
        const bool stays = side_is_unexpanded(scene, brush, side.map_side);
        if (box_side < 0) {
            const Vec3 shift =
                stays ? vec3(0, 0, 0)
                      : plane_shift((ClipType)job->options->clip_type, growth, side.plane.normal);
            side.plane.dist += vec3_dot(side.plane.normal, shift);
            side.near = vec3_add(side.near, shift);
            ARRAY_PUSH(arena, sides, side);
        } else if (stays && box_side % 2) {
            box.maxs.v[box_side / 2] = own.maxs.v[box_side / 2];
        } else if (stays) {
            box.mins.v[box_side / 2] = own.mins.v[box_side / 2];
        }
    }
    return box;
}

static BrushHull weld_planes(Arena *arena, PlaneTable *table, Box box, const BrushSides *sides) {
    BrushHull hull = {NEW_RAW(arena, int, 6 + sides->count), 6 + sides->count, 6};
    for (int box_side = 0; box_side < 6; box_side++) {
        const int axis = box_side / 2;
        const int number = plane_table_find_axial(arena, table, axis,
                                                  (box_side % 2 ? &box.maxs : &box.mins)->v[axis]);
        (box_side % 2 ? &hull.bounds.maxs : &hull.bounds.mins)->v[axis] =
            table->planes.at[number].dist;
        hull.planes[box_side] = hull.box_planes[box_side] = number ^ (box_side % 2 == 0);
    }
    for (int i = 0; i < sides->count; i++)
        hull.planes[6 + i] = plane_table_find(arena, table, sides->at[i].plane, sides->at[i].near);
    return hull;
}

void brushes_expand(const CsgJob *job, CsgScene *scene) {
    Arena *scratch = &job->worker->scratch;
    for (int i = 0; i < scene->brushes.count; i++) {
        Brush *brush = &scene->brushes.at[i];
        const ArenaMark mark = arena_mark(scratch);
        BrushSides sides = {0};
        for (int hull = 1; hull < MAX_HULLS && brush->hulls[0].count; hull++) {
            const HullShape *shape = brush->props->shapes[hull];
            if (!(brush->hull_mask & 1u << hull) || (shape && hull_shape_is_empty(shape)))
                continue;
            sides.count = 0;
            const Box box =
                shape ? expand_by_shape(scratch, scene, brush, shape, &sides)
                      : expand_by_box(job, scratch, scene, brush, job->hulls[hull], &sides);
            brush->hulls[hull] = weld_planes(job->arena, &scene->planes, box, &sides);
        }
        arena_release(scratch, mark);
    }
}
