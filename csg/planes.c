// From three points a side to welded planes. Each plane is welded to its near-twins once, in file
// order, and every polygon is cut afresh from the result, so two faces are coplanar exactly when
// their plane numbers match. The bevels that the collision hulls will need are found here too.
#include "csg/brush.h"

// Twice the area of a face's three points. Less is rounding, and more would overflow when squared.
#define LEAST_SPAN 1e-8
#define GREATEST_SPAN 1e100
#define NORMAL_NOISE 1e-10       // what an editor's rotation leaves where it means 0
#define REPEAT_COSINE (1 - 1e-9) // such faces part by a unit in 22,000

// What a brush of the map encloses, before any of its planes is welded.
typedef struct {
    BrushSides sides; // of the sides that have a face
    Box bounds;
    int in_line;          // the first side with no plane, or -1
    int repeat, original; // a side in the plane of another, or -1
    bool open;            // its faces run off to infinity
    bool remote;          // one of its planes shuts out the whole world
} RawBrush;

static bool is_closed(const RawBrush *raw) {
    return raw->sides.count >= 4 && !raw->open;
}

static bool plane_of_side(const MapSide *side, Plane *plane) {
    Vec3 direction = side_direction(side);
    const double length = vec3_length(direction);
    if (!(length > LEAST_SPAN && length < GREATEST_SPAN))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (fabs(direction.v[axis]) < NORMAL_NOISE * length)
            direction.v[axis] = 0;
    plane->normal = vec3_unit(direction);
    plane->dist = vec3_dot(plane->normal, side->points[1]);
    return true;
}

static void find_repeat(RawBrush *raw, Plane plane, int map_side) {
    for (int i = 0; i < raw->sides.count && raw->repeat < 0; i++) {
        const BrushSide *side = &raw->sides.at[i];
        if (vec3_dot(plane.normal, side->plane.normal) > REPEAT_COSINE &&
            fabs(plane_distance(plane, side->near)) < CSG_EPSILON) {
            raw->repeat = map_side;
            raw->original = side->map_side;
        }
    }
}

static RawBrush raw_brush_build(Arena *arena, Arena *scratch, const MapBrush *brush) {
    RawBrush raw = {.bounds = box_empty(), .in_line = -1, .repeat = -1};
    Plane *planes = NEW_RAW(scratch, Plane, brush->side_count);
    int *map_sides = NEW_RAW(scratch, int, brush->side_count), count = 0;
    for (int i = 0; i < brush->side_count; i++) {
        if (plane_of_side(&brush->sides[i], &planes[count]))
            map_sides[count++] = i;
        else if (raw.in_line < 0)
            raw.in_line = i;
    }

    Polyhedron poly = polyhedron_of_planes(scratch, planes, count);
    int *unused = NEW_RAW(scratch, int, count), unused_count = 0;
    raw.sides.at = NEW_RAW(arena, BrushSide, count);
    raw.sides.capacity = count;
    for (int i = 0; i < count; i++) {
        const Winding winding = polyhedron_face(&poly, i).winding;
        raw.remote |= planes[i].dist < -WIDE_REACH;
        if (winding.count) {
            raw.sides.at[raw.sides.count++] =
                (BrushSide){planes[i], winding_middle(winding), map_sides[i]};
            raw.bounds = box_union(raw.bounds, winding_bounds(winding));
        } else {
            unused[unused_count++] = i;
        }
    }
    for (int i = 0; i < unused_count; i++)
        find_repeat(&raw, planes[unused[i]], map_sides[unused[i]]);
    raw.open = raw.sides.count && box_reach(raw.bounds) > UNBOUNDED_REACH - 1;
    return raw;
}

BrushSides map_brush_sides(const CsgJob *job, const MapBrush *brush, Box *bounds) {
    Arena *scratch = &job->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    const RawBrush raw = raw_brush_build(job->arena, scratch, brush);
    arena_release(scratch, mark);
    *bounds = is_closed(&raw) ? raw.bounds : box_empty();
    return is_closed(&raw) ? raw.sides : (BrushSides){0};
}

Box map_brush_bounds(const CsgJob *job, const MapBrush *brush) {
    Box bounds;
    map_brush_sides(job, brush, &bounds);
    return bounds;
}

// A bevel between two faces is needed where their normals point opposite ways along an axis. A part
// smaller than this is noise: its bevel would shave under a thousandth of a unit.
#define LEAST_INFLECTION 1e-5

static int allowed_reach(const CsgJob *job) {
    const int asked = job->options->world_extent / job->rules->extent_divisor;
    return asked ? min_int(asked, job->rules->widest_reach) : job->rules->widest_reach;
}

static void report_sides(const CsgJob *job, const MapBrush *brush, const RawBrush *raw) {
    if (raw->in_line >= 0)
        log_problem(job->log, job->flaw, side_place(brush, raw->in_line),
                    "face %d has its three points on one line; delete the brush and draw "
                    "it again",
                    raw->in_line);
    if (raw->repeat >= 0)
        log_warning(job->log, side_place(brush, raw->repeat),
                    "face %d lies in the same plane as face %d and is left out; merge the two",
                    raw->repeat, raw->original);
}

// Reports what is wrong with a brush, and says whether it can be built all the same.
static bool accept_brush(const CsgJob *job, CsgScene *scene, const Brush *brush,
                         const RawBrush *raw) {
    const Place place = brush->source->place;
    const bool closed = is_closed(raw);
    const Vec3 pivot = scene->models.at[brush->model].pivot;
    const Vec3 corner = vec3_add(brush->source->sides[0].points[0], pivot);
    const Box box = box_union(raw->bounds, box_moved(raw->bounds, pivot));
    const double reach = box_reach(box);
    report_sides(job, brush->source, raw);

    if (raw->remote || (closed && !(reach <= allowed_reach(job)))) {
        log_error(job->log, place,
                  "the brush at " VEC3_FORMAT " reaches beyond the world's +-%d; move or shrink it",
                  VEC3_PARTS(corner), allowed_reach(job));
        return false;
    }
    if (raw->open && (raw->in_line < 0 || job->rules->forgives_flaws))
        log_problem(job->log, job->flaw, place,
                    "the %d faces of the brush at " VEC3_FORMAT " do not close, so it "
                    "cannot be built; delete it and draw it again",
                    brush->source->side_count, VEC3_PARTS(corner));
    else if (!raw->open && !closed)
        log_warning(job->log, place,
                    "the brush at " VEC3_FORMAT
                    " is flat or inside out, and is left out; delete it",
                    VEC3_PARTS(corner));
    scene->needs_wide_format |= closed && reach > NARROW_REACH;
    return closed;
}

// A box that slides over an edge touches it with an edge of its own, which lies along an axis. The
// plane of the two edges is the blend of the faces' normals that has no part along that axis.
static void add_edge_bevels(Arena *arena, BrushSides *sides, Vec3 a, Vec3 b, Vec3 middle) {
    for (int axis = 0; axis < 3; axis++) {
        if (a.v[axis] * b.v[axis] > 0 ||
            min_double(fabs(a.v[axis]), fabs(b.v[axis])) < LEAST_INFLECTION)
            continue;
        Vec3 normal = vec3_step(vec3_scale(a, fabs(b.v[axis])), b, fabs(a.v[axis]));
        normal.v[axis] = 0;
        normal = vec3_unit(normal);
        const double lean = fabs(normal.v[(axis + 1) % 3] * normal.v[(axis + 2) % 3]);
        if (lean > LEAST_INFLECTION)
            add_bevel(arena, sides, normal, middle);
    }
}

typedef struct {
    const CsgJob *job;
    CsgScene *scene;
    RawBrush *raws;
} WeldPass;

static void raw_task(void *context, int index, Worker *worker) {
    const WeldPass *pass = context;
    pass->raws[index] =
        raw_brush_build(&worker->arena, &worker->scratch, pass->scene->brushes.at[index].source);
}

// The axial planes go first, as a BrushHull has them.
static void weld_planes(Arena *arena, CsgScene *scene, Brush *brush) {
    BrushHull *hull = &brush->hulls[0];
    hull->count = brush->sides.count;
    hull->planes = NEW_RAW(arena, int, hull->count);
    for (int i = 0; i < hull->count; i++) {
        BrushSide *side = &brush->sides.at[i];
        hull->planes[i] = plane_table_find(arena, &scene->planes, side->plane, side->near);
        side->plane = scene->planes.planes.at[hull->planes[i]];
        if (box_side_of_normal(side->plane.normal) < 0)
            continue;
        const BrushSide axial = *side;
        const int number = hull->planes[i], first_oblique = hull->axial_count++;
        *side = brush->sides.at[first_oblique];
        hull->planes[i] = hull->planes[first_oblique];
        brush->sides.at[first_oblique] = axial;
        hull->planes[first_oblique] = number;
    }
}

// Welding may have moved the planes a little, and from here on they are the truth.
static void bevel_task(void *context, int index, Worker *worker) {
    const WeldPass *pass = context;
    Brush *brush = &pass->scene->brushes.at[index];
    BrushHull *hull = &brush->hulls[0];
    if (!hull->count)
        return;
    Polyhedron poly = polyhedron_of_hull(&worker->scratch, pass->scene, hull);
    hull->bounds = poly.box;
    for (int side = 0; side < 6; side++)
        hull->box_planes[side] = poly.axial[side] < 0 ? -1 : hull->planes[poly.axial[side]];
    if (!poly.oblique.count && !box_is_empty(poly.box))
        return;

    const int clip_type = pass->job->options->clip_type;
    const bool bevelled = (brush->hull_mask & HULLS_CLIP || pass->job->options->brush_list) &&
                          clip_type != CLIP_SMALLEST && clip_type != CLIP_LEGACY;
    BrushSides sides = {COPY(&worker->scratch, BrushSide, brush->sides.at, hull->count),
                        hull->count, hull->count};
    hull->bounds = box_empty();
    for (int i = 0; i < hull->count; i++) {
        const PolyhedronFace face = polyhedron_face(&poly, i);
        const Vec3 *points = face.winding.points;
        for (int k = 0; k < face.winding.count; k++) {
            hull->bounds = box_with_point(hull->bounds, points[k]);
            if (bevelled && face.across[k] >= 0)
                add_edge_bevels(&worker->scratch, &sides, poly.planes[i].normal,
                                poly.planes[face.across[k]].normal,
                                vec3_lerp(points[k], points[(k + 1) % face.winding.count], 0.5));
        }
    }
    if (sides.count > hull->count)
        brush->sides = (BrushSides){COPY(&worker->arena, BrushSide, sides.at, sides.count),
                                    sides.count, sides.count};
    // A sliver thinner than the weld's tolerance has nothing left.
    if (box_is_empty(hull->bounds) || vec3_greatest(box_size(hull->bounds)) > UNBOUNDED_REACH / 2)
        hull->count = 0;
}

void brushes_weld(const CsgJob *job, CsgScene *scene) {
    Arena *scratch = &job->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    WeldPass pass = {job, scene, NEW_RAW(scratch, RawBrush, scene->brushes.count)};
    brushes_each(job, scene->brushes.count, raw_task, &pass);
    for (int i = 0; i < scene->brushes.count; i++) {
        Brush *brush = &scene->brushes.at[i];
        if (accept_brush(job, scene, brush, &pass.raws[i])) {
            brush->sides = pass.raws[i].sides;
            weld_planes(job->arena, scene, brush);
        }
    }
    brushes_each(job, scene->brushes.count, bevel_task, &pass);
    arena_release(scratch, mark);
}
