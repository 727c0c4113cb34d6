// info_hullshape: a convex brush that stands in for the mover's box when brushes are expanded.
#include "csg/brush.h"

typedef struct {
    Vec3 start;
    Vec3 normals[2]; // of the faces that meet there
} ShapeEdge;

typedef ARRAY(ShapeEdge) ShapeEdges;

// It is kept mirrored through the entity's origin, since that is what a brush grows by.
struct HullShape {
    const char *name;
    bool disabled;    // the box is used after all
    BrushSides sides; // none for a shape that collides with nothing
    ShapeEdges edges;
};

// Each edge appears twice, once from either face, so their starts are all the corners.
static ShapeEdges find_edges(Arena *arena, const BrushSide *sides, int count) {
    Plane *planes = NEW(arena, Plane, count);
    for (int i = 0; i < count; i++)
        planes[i] = sides[i].plane;
    Polyhedron poly = polyhedron_of_planes(arena, planes, count);
    ShapeEdges edges = {0};
    for (int i = 0; i < count; i++) {
        const PolyhedronFace face = polyhedron_face(&poly, i);
        for (int k = 0; k < face.winding.count; k++)
            if (face.across[k] >= 0)
                ARRAY_PUSH(arena, &edges,
                           (ShapeEdge){face.winding.points[k],
                                       {planes[i].normal, planes[face.across[k]].normal}});
    }
    return edges;
}

static void build_shape(const CsgJob *job, MapEntity *entity, HullShape *shape) {
    enum { MOST_SIDES = 64 }; // every edge of the shape is tried against every edge of every brush
    const Entity *keys = &entity->keys;
    if (!entity_has(keys, "origin"))
        log_warning(job->log, keys->place,
                    "the hull shape is centred on the world's origin; give it an ORIGIN brush");
    const MapTransform mirror = {vec3(-1, -1, -1), .move = entity_origin(keys)};
    transform_brushes(&mirror, entity);
    Box bounds;
    shape->sides = map_brush_sides(job, &entity->brushes.at[0], &bounds);
    shape->edges = find_edges(job->arena, shape->sides.at, shape->sides.count);
    if (entity->brushes.count > 1 || !shape->edges.count || shape->sides.count > MOST_SIDES ||
        box_reach(bounds) > LARGEST_HULL)
        log_error(job->log, keys->place,
                  "this is no hull shape; make it one sound brush of at most %d faces, within %d "
                  "units of its ORIGIN brush",
                  MOST_SIDES, LARGEST_HULL);
}

static void add_shape(const CsgJob *job, HullShapes *shapes, MapEntity *entity) {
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

HullShapes hull_shapes_take(const CsgJob *job, Map *map) {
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

const HullShape *hull_shape_for(const CsgJob *job, const HullShapes *shapes, const Entity *keys,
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

Box hull_shape_bounds(const HullShape *shape) {
    const ShapeEdges *edges = &shape->edges;
    Box box = box_empty();
    for (int i = 0; i < edges->count; i++)
        box = box_with_point(box, edges->at[i].start);
    return box;
}

// Two edges can touch where the arcs between their faces' normals cross on the sphere. Of the four
// ways in which a pair comes up, this accepts two.
static void add_edge_pair(Arena *arena, BrushSides *sides, const ShapeEdge *a, const ShapeEdge *b) {
    const double margin = 1e-5; // arcs that only touch give the plane of a face, which is there
    const Vec3 along_a = vec3_unit(vec3_cross(a->normals[0], a->normals[1]));
    const Vec3 along_b = vec3_unit(vec3_cross(b->normals[0], b->normals[1]));
    const double before = vec3_dot(a->normals[0], along_b);
    const double after = vec3_dot(a->normals[1], along_b);
    if (before > margin && after < -margin && vec3_dot(b->normals[0], along_a) < -margin &&
        vec3_dot(b->normals[1], along_a) > margin)
        add_bevel(arena, sides,
                  vec3_unit(vec3_step(vec3_scale(a->normals[0], -after), a->normals[1], before)),
                  vec3_add(a->start, b->start));
}

bool hull_shape_is_empty(const HullShape *shape) {
    return !shape->sides.count;
}

// The sum of two convex solids has a face for each face of either, and one for each pair of edges
// that can touch.
void expand_by_shape(Arena *arena, const CsgScene *scene, const Brush *brush,
                     const HullShape *shape, BrushSides *sides) {
    const int face_count = brush->hulls[0].count;
    const ShapeEdges edges = find_edges(arena, brush->sides.at, face_count);
    for (int i = 0; i < face_count; i++) {
        const BrushSide *face = &brush->sides.at[i];
        const Vec3 normal = face->plane.normal;
        Vec3 point = vec3_step(face->near, normal, -plane_distance(face->plane, face->near));
        if (!side_is_unexpanded(scene, brush, face->map_side))
            point = vec3_add(point, furthest_corner(&shape->edges, normal));
        add_bevel(arena, sides, normal, point);
    }
    for (int i = 0; i < shape->sides.count && edges.count; i++) {
        const BrushSide *face = &shape->sides.at[i];
        add_bevel(arena, sides, face->plane.normal,
                  vec3_add(furthest_corner(&edges, face->plane.normal), face->near));
    }
    for (int i = 0; i < edges.count; i++)
        for (int k = 0; k < shape->edges.count; k++)
            add_edge_pair(arena, sides, &edges.at[i], &shape->edges.at[k]);
}
