// The sum of two convex solids has a face for each face of either, and one for each pair of edges
// that can touch.
#include "csg/brush/hullshape.h"

#include "csg/brush/cell.h"
#include "csg/brush/survey.h"
#include "csg/game/rules.h"
#include "csg/map/transform.h"

// Each edge appears twice, once from either face, so their starts are all the corners.
static ShapeEdges find_edges(Arena *arena, const Facet *facets, int count) {
    Plane *planes = NEW(arena, Plane, count);
    for (int i = 0; i < count; i++)
        planes[i] = facets[i].plane;
    Cell cell = cell_of_planes(arena, planes, count);
    ShapeEdges edges = {0};
    for (int i = 0; i < count; i++) {
        const CellFace face = cell_face(&cell, i);
        for (int k = 0; k < face.winding.count; k++)
            if (face.across[k] >= 0)
                ARRAY_PUSH(arena, &edges,
                           (ShapeEdge){face.winding.points[k],
                                       {planes[i].normal, planes[face.across[k]].normal}});
    }
    return edges;
}

static void build_shape(const Job *job, MapEntity *entity, HullShape *shape) {
    enum { MOST_SIDES = 64 }; // every edge of the shape is tried against every edge of every brush
    const Entity *keys = &entity->keys;
    if (!entity_has(keys, "origin"))
        log_warning(job->log, keys->place,
                    "the hull shape is centred on the world's origin; give it an ORIGIN brush");
    const Transform mirror = {vec3(-1, -1, -1), .move = origin_of(keys)};
    transform_brushes(&mirror, entity);
    Box bounds;
    shape->facets = map_brush_facets(job, &entity->brushes.at[0], &bounds);
    shape->edges = find_edges(job->arena, shape->facets.at, shape->facets.count);
    if (entity->brushes.count > 1 || !shape->edges.count || shape->facets.count > MOST_SIDES ||
        box_reach(bounds) > LARGEST_HULL)
        log_error(job->log, keys->place,
                  "this is no hull shape; make it one sound brush of at most %d faces, within %d "
                  "units of its ORIGIN brush",
                  MOST_SIDES, LARGEST_HULL);
}

static void add_shape(const Job *job, HullShapes *shapes, MapEntity *entity) {
    const Entity *keys = &entity->keys;
    HullShape *shape = NEW(job->arena, HullShape, 1);
    shape->name = entity_value(keys, "targetname");
    shape->disabled = entity_int(job->log, keys, "disabled", 0) != 0;
    if (entity->brushes.count)
        build_shape(job, entity, shape);
    for (int i = 0; i < shapes->all.count && *shape->name; i++)
        if (text_equal(shapes->all.at[i]->name, shape->name)) {
            log_warning(job->log, entity_place(keys, "targetname"),
                        "this replaces an earlier hull shape called \"%s\"; rename one",
                        shape->name);
            break;
        }
    ARRAY_PUSH(job->arena, &shapes->all, shape);
    const int default_hulls = entity_int(job->log, keys, "defaulthulls", 0);
    for (int hull = 1; hull < MAX_HULLS; hull++)
        if (default_hulls & 1 << hull)
            shapes->defaults[hull] = shape;
}

HullShapes hull_shapes_take(const Job *job, Map *map) {
    HullShapes shapes = {0};
    int kept = 0;
    for (int i = 0; i < map->entities.count; i++) {
        MapEntity *entity = &map->entities.at[i];
        if (job->rules->has_hull_shapes && entity_is(&entity->keys, "info_hullshape"))
            add_shape(job, &shapes, entity);
        else
            map->entities.at[kept++] = *entity;
    }
    map->entities.count = kept;
    return shapes;
}

const HullShape *hull_shape_for(const Job *job, const HullShapes *shapes, const Entity *keys,
                                int hull) {
    char key[] = "zhlt_hull0";
    key[sizeof key - 2] = (char)('0' + hull);
    const char *name = entity_value(keys, key);
    const HullShape *shape = *name ? NULL : shapes->defaults[hull];
    for (int i = 0; i < shapes->all.count && *name; i++)
        if (text_equal(shapes->all.at[i]->name, name))
            shape = shapes->all.at[i];
    if (*name && !shape)
        log_error(job->log, entity_place(keys, key),
                  "%s names \"%s\", but no info_hullshape is called that; correct the name", key,
                  name);
    return shape && !shape->disabled ? shape : NULL;
}

static Vec3 furthest_corner(const ShapeEdges *edges, Vec3 direction) {
    Vec3 best = edges->at[0].start;
    for (int i = 1; i < edges->count; i++)
        if (vec3_dot(edges->at[i].start, direction) > vec3_dot(best, direction))
            best = edges->at[i].start;
    return best;
}

static Box bounds_of_edges(const ShapeEdges *edges) {
    Box box = box_empty();
    for (int i = 0; i < edges->count; i++)
        box = box_with_point(box, edges->at[i].start);
    return box;
}

static void add_plane(Arena *arena, Facets *facets, Vec3 normal, Vec3 point) {
    if (!facets_face(facets, normal))
        ARRAY_PUSH(arena, facets, (Facet){{normal, vec3_dot(normal, point)}, point, -1});
}

// Two edges can touch where the arcs between their faces' normals cross on the sphere. Of the four
// ways in which a pair comes up, this accepts two.
static void add_edge_pair(Arena *arena, Facets *facets, const ShapeEdge *a, const ShapeEdge *b) {
    const double margin = 1e-5; // arcs that only touch give the plane of a face, which is there
    const Vec3 along_a = vec3_unit(vec3_cross(a->normals[0], a->normals[1]));
    const Vec3 along_b = vec3_unit(vec3_cross(b->normals[0], b->normals[1]));
    const double before = vec3_dot(a->normals[0], along_b);
    const double after = vec3_dot(a->normals[1], along_b);
    if (before > margin && after < -margin && vec3_dot(b->normals[0], along_a) < -margin &&
        vec3_dot(b->normals[1], along_a) > margin)
        add_plane(arena, facets,
                  vec3_unit(vec3_step(vec3_scale(a->normals[0], -after), a->normals[1], before)),
                  vec3_add(a->start, b->start));
}

Box hull_shape_expand(Arena *arena, const Scene *scene, const Brush *brush, const HullShape *shape,
                      Facets *facets) {
    const int face_count = brush->solids[0].count;
    const ShapeEdges edges = find_edges(arena, brush->facets.at, face_count);
    for (int i = 0; i < face_count; i++) {
        const Facet *face = &brush->facets.at[i];
        const Vec3 normal = face->plane.normal;
        Vec3 point = vec3_step(face->near, normal, -plane_distance(face->plane, face->near));
        if (!side_is_unexpanded(scene, brush, face->side))
            point = vec3_add(point, furthest_corner(&shape->edges, normal));
        add_plane(arena, facets, normal, point);
    }
    for (int i = 0; i < shape->facets.count && edges.count; i++) {
        const Facet *face = &shape->facets.at[i];
        add_plane(arena, facets, face->plane.normal,
                  vec3_add(furthest_corner(&edges, face->plane.normal), face->near));
    }
    for (int i = 0; i < edges.count; i++)
        for (int k = 0; k < shape->edges.count; k++)
            add_edge_pair(arena, facets, &edges.at[i], &shape->edges.at[k]);

    const Box own = brush->solids[0].bounds, growth = bounds_of_edges(&shape->edges);
    return (Box){vec3_add(own.mins, growth.mins), vec3_add(own.maxs, growth.maxs)};
}
