#include "csg/brush/expand.h"

#include "csg/brush/cell.h"
#include "csg/brush/hullshape.h"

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
static Box expand_by_box(const Job *job, Arena *arena, const Scene *scene, const Brush *brush,
                         Box mover, Facets *facets) {
    const Box growth = {vec3_neg(mover.maxs), vec3_neg(mover.mins)}, own = brush->solids[0].bounds;
    Box box = {vec3_add(own.mins, growth.mins), vec3_add(own.maxs, growth.maxs)};
    for (int i = 0; i < brush->facets.count; i++) {
        Facet facet = brush->facets.at[i];
        const int wall = wall_of_normal(facet.plane.normal);
        const bool stays = side_is_unexpanded(scene, brush, facet.side);
        if (wall < 0) {
            const Vec3 shift =
                stays ? vec3(0, 0, 0)
                      : plane_shift((ClipType)job->settings->clip_type, growth, facet.plane.normal);
            facet.plane.dist += vec3_dot(facet.plane.normal, shift);
            facet.near = vec3_add(facet.near, shift);
            ARRAY_PUSH(arena, facets, facet);
        } else if (stays && wall % 2) {
            box.maxs.v[wall / 2] = own.maxs.v[wall / 2];
        } else if (stays) {
            box.mins.v[wall / 2] = own.mins.v[wall / 2];
        }
    }
    return box;
}

static Solid number_planes(Arena *arena, PlaneTable *table, Box box, const Facets *facets) {
    Solid solid = {NEW_RAW(arena, int, 6 + facets->count), 6 + facets->count, 6};
    for (int wall = 0; wall < 6; wall++) {
        const int axis = wall / 2;
        const Vec3 corner = wall % 2 ? box.maxs : box.mins;
        Plane plane = {.dist = corner.v[axis]};
        plane.normal.v[axis] = 1;
        const int number = plane_table_find(arena, table, plane, corner);
        (wall % 2 ? &solid.bounds.maxs : &solid.bounds.mins)->v[axis] =
            table->planes.at[number].dist;
        solid.planes[wall] = number ^ (wall % 2 == 0);
    }
    for (int i = 0; i < facets->count; i++)
        solid.planes[6 + i] =
            plane_table_find(arena, table, facets->at[i].plane, facets->at[i].near);
    return solid;
}

void brushes_expand(const Job *job, Scene *scene) {
    Arena *scratch = &job->run->worker->scratch;
    for (int i = 0; i < scene->brushes.count; i++) {
        Brush *brush = &scene->brushes.at[i];
        const ArenaMark mark = arena_mark(scratch);
        Facets facets = {0};
        for (int hull = 1; hull < MAX_HULLS && brush->solids[0].count; hull++) {
            const HullShape *shape = brush->treatment->shapes[hull];
            if (!(brush->hulls & 1u << hull) || (shape && !shape->facets.count))
                continue;
            facets.count = 0;
            const Box box =
                shape ? hull_shape_expand(scratch, scene, brush, shape, &facets)
                      : expand_by_box(job, scratch, scene, brush, job->hulls[hull], &facets);
            brush->solids[hull] = number_planes(job->arena, &scene->planes, box, &facets);
        }
        arena_release(scratch, mark);
    }
}
