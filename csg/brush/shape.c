#include "csg/brush/shape.h"

#include "csg/game/rules.h"
#include "csg/map/projection.h"

// A bevel between two faces is needed where their normals point opposite ways along an axis. A part
// smaller than this is noise: its bevel would shave under a thousandth of a unit.
#define LEAST_INFLECTION 1e-5

typedef struct {
    Facets facets;
    Box bounds;
    int in_line;          // the first side with no plane, or -1
    int repeat, original; // a side in the plane of another, or -1
    bool open, remote;
} Survey;

static bool plane_of_side(const MapSide *side, Plane *plane) {
    Vec3 direction = side_direction(side);
    const double length = vec3_length(direction);
    if (!(length > 1e-8 && length < 1e100))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (fabs(direction.v[axis]) < 1e-10 * length)
            direction.v[axis] = 0;
    plane->normal = vec3_unit(direction);
    plane->dist = vec3_dot(plane->normal, side->points[1]);
    return true;
}

static Vec3 winding_middle(Winding winding) {
    Vec3 sum = {0};
    for (int i = 0; i < winding.count; i++)
        sum = vec3_add(sum, winding.points[i]);
    return vec3_scale(sum, 1.0 / winding.count);
}

static void find_repeat(Survey *survey, Plane plane, int side) {
    for (int i = 0; i < survey->facets.count && survey->repeat < 0; i++) {
        const Facet *facet = &survey->facets.at[i];
        if (vec3_dot(plane.normal, facet->plane.normal) > 1 - 1e-9 &&
            fabs(plane_distance(plane, facet->near)) < 0.01) {
            survey->repeat = side;
            survey->original = facet->side;
        }
    }
}

static Survey survey_brush(Arena *arena, Arena *scratch, const MapBrush *brush) {
    Survey survey = {.bounds = box_empty(), .in_line = -1, .repeat = -1};
    Plane *planes = NEW_RAW(scratch, Plane, brush->side_count);
    int *sides = NEW_RAW(scratch, int, brush->side_count), count = 0;
    for (int i = 0; i < brush->side_count; i++) {
        if (plane_of_side(&brush->sides[i], &planes[count]))
            sides[count++] = i;
        else if (survey.in_line < 0)
            survey.in_line = i;
    }

    Cell cell = cell_of_planes(scratch, planes, count);
    int *unused = NEW_RAW(scratch, int, count), unused_count = 0;
    survey.facets.at = NEW_RAW(arena, Facet, count);
    survey.facets.capacity = count;
    for (int i = 0; i < count; i++) {
        const Winding winding = cell_face(&cell, i).winding;
        survey.remote |= planes[i].dist < -WIDE_REACH;
        if (winding.count) {
            survey.facets.at[survey.facets.count++] =
                (Facet){planes[i], winding_middle(winding), sides[i]};
            survey.bounds = box_union(survey.bounds, winding_bounds(winding));
        } else {
            unused[unused_count++] = i;
        }
    }
    for (int i = 0; i < unused_count; i++)
        find_repeat(&survey, planes[unused[i]], sides[unused[i]]);
    const Vec3 reach = vec3_max(vec3_abs(survey.bounds.mins), vec3_abs(survey.bounds.maxs));
    survey.open = survey.facets.count && vec3_greatest(reach) > CELL_REACH - 1;
    return survey;
}

static bool is_closed(const Survey *survey) {
    return survey->facets.count >= 4 && !survey->open;
}

Facets map_brush_facets(const Job *job, const MapBrush *brush, Box *bounds) {
    Arena *scratch = &job->run->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    const Survey survey = survey_brush(job->arena, scratch, brush);
    arena_release(scratch, mark);
    *bounds = is_closed(&survey) ? survey.bounds : box_empty();
    return is_closed(&survey) ? survey.facets : (Facets){0};
}

Box map_brush_bounds(const Job *job, const MapBrush *brush) {
    Box bounds;
    map_brush_facets(job, brush, &bounds);
    return bounds;
}

static int allowed_reach(const Job *job) {
    const int asked = job->settings->world_extent / job->rules->extent_divisor;
    return asked ? min_int(asked, job->rules->widest_reach) : job->rules->widest_reach;
}

static void report_sides(const Job *job, const MapBrush *brush, const Survey *survey) {
    if (survey->in_line >= 0)
        log_problem(job->log, job->flaw, side_place(brush, survey->in_line),
                    "face %d has its three points on one line; delete the brush and draw "
                    "it again",
                    survey->in_line);
    if (survey->repeat >= 0)
        log_warning(job->log, side_place(brush, survey->repeat),
                    "face %d lies in the same plane as face %d and is left out; merge the two",
                    survey->repeat, survey->original);
}

// Reports what is wrong with a brush, and says whether it can be built all the same.
static bool accept_brush(const Job *job, Scene *scene, const Brush *brush, const Survey *survey) {
    const Place place = brush->source->place;
    const Vec3 pivot = scene->models.at[brush->model].pivot;
    const Vec3 corner = vec3_add(brush->source->sides[0].points[0], pivot);
    const Box box = box_union(survey->bounds, box_moved(survey->bounds, pivot));
    const double reach = vec3_greatest(vec3_max(vec3_abs(box.mins), vec3_abs(box.maxs)));
    report_sides(job, brush->source, survey);

    if (survey->remote || (is_closed(survey) && !(reach <= allowed_reach(job)))) {
        log_error(job->log, place,
                  "the brush at " VEC3_FORMAT " reaches beyond the world's +-%d; move or shrink it",
                  VEC3_PARTS(corner), allowed_reach(job));
        return false;
    }
    if (survey->open && (survey->in_line < 0 || job->rules->forgives_flaws))
        log_problem(job->log, job->flaw, place,
                    "the %d faces of the brush at " VEC3_FORMAT " do not close, so it "
                    "cannot be built; delete it and draw it again",
                    brush->source->side_count, VEC3_PARTS(corner));
    else if (!survey->open && !is_closed(survey))
        log_warning(job->log, place,
                    "the brush at " VEC3_FORMAT
                    " is flat or inside out, and is left out; delete it",
                    VEC3_PARTS(corner));
    scene->needs_wide_format |= is_closed(survey) && reach > NARROW_REACH;
    return is_closed(survey);
}

Cell cell_of_solid(Arena *scratch, const Scene *scene, const Solid *solid) {
    Plane *planes = NEW_RAW(scratch, Plane, solid->count);
    for (int i = 0; i < solid->count; i++)
        planes[i] = scene->planes.planes.at[solid->planes[i]];
    return cell_of_planes(scratch, planes, solid->count);
}

static bool has_facet(const Facets *facets, Vec3 normal) {
    for (int i = 0; i < facets->count; i++)
        if (vec3_dot(facets->at[i].plane.normal, normal) > 1 - 1e-10)
            return true;
    return false;
}

// A box that slides over an edge touches it with an edge of its own, which lies along an axis. The
// plane of the two edges is the blend of the faces' normals that has no part along that axis.
static void add_edge_bevels(Arena *arena, Facets *facets, Vec3 a, Vec3 b, Vec3 middle) {
    for (int axis = 0; axis < 3; axis++) {
        if (a.v[axis] * b.v[axis] > 0 ||
            min_double(fabs(a.v[axis]), fabs(b.v[axis])) < LEAST_INFLECTION)
            continue;
        Vec3 normal = vec3_step(vec3_scale(a, fabs(b.v[axis])), b, fabs(a.v[axis]));
        normal.v[axis] = 0;
        normal = vec3_unit(normal);
        const double lean = fabs(normal.v[(axis + 1) % 3] * normal.v[(axis + 2) % 3]);
        if (lean > LEAST_INFLECTION && !has_facet(facets, normal))
            ARRAY_PUSH(arena, facets, (Facet){{normal, vec3_dot(normal, middle)}, middle, -1});
    }
}

typedef struct {
    const Job *job;
    Scene *scene;
    Survey *surveys;
} Shaper;

static void survey_task(void *context, int index, Worker *worker) {
    const Shaper *shaper = context;
    shaper->surveys[index] =
        survey_brush(&worker->arena, &worker->scratch, shaper->scene->brushes.at[index].source);
}

static void number_planes(Arena *arena, Scene *scene, Brush *brush) {
    Solid *solid = &brush->solids[0];
    solid->count = brush->facets.count;
    solid->planes = NEW_RAW(arena, int, solid->count);
    for (int i = 0; i < solid->count; i++) {
        Facet *facet = &brush->facets.at[i];
        solid->planes[i] = plane_table_find(arena, &scene->planes, facet->plane, facet->near);
        facet->plane = scene->planes.planes.at[solid->planes[i]];
        if (wall_of_normal(facet->plane.normal) < 0)
            continue;
        const Facet wall = *facet;
        const int number = solid->planes[i], first_oblique = solid->wall_count++;
        *facet = brush->facets.at[first_oblique];
        solid->planes[i] = solid->planes[first_oblique];
        brush->facets.at[first_oblique] = wall;
        solid->planes[first_oblique] = number;
    }
}

// Numbering may have moved the planes a little, and from here on they are the truth.
static void settle_task(void *context, int index, Worker *worker) {
    const Shaper *shaper = context;
    Brush *brush = &shaper->scene->brushes.at[index];
    Solid *solid = &brush->solids[0];
    if (!solid->count)
        return;
    Cell cell = cell_of_solid(&worker->scratch, shaper->scene, solid);
    solid->bounds = cell.box;
    if (!cell.oblique.count && !box_is_empty(cell.box))
        return;

    const int clip_type = shaper->job->settings->clip_type;
    const bool bevelled = (brush->hulls & HULLS_CLIP || shaper->job->settings->brush_list) &&
                          clip_type != CLIP_SMALLEST && clip_type != CLIP_LEGACY;
    Facets facets = {COPY(&worker->scratch, Facet, brush->facets.at, solid->count), solid->count,
                     solid->count};
    solid->bounds = box_empty();
    for (int i = 0; i < solid->count; i++) {
        const CellFace face = cell_face(&cell, i);
        const Vec3 *points = face.winding.points;
        for (int k = 0; k < face.winding.count; k++) {
            solid->bounds = box_with_point(solid->bounds, points[k]);
            if (bevelled && face.across[k] >= 0)
                add_edge_bevels(&worker->scratch, &facets, cell.planes[i].normal,
                                cell.planes[face.across[k]].normal,
                                vec3_lerp(points[k], points[(k + 1) % face.winding.count], 0.5));
        }
    }
    if (facets.count > solid->count)
        brush->facets = (Facets){COPY(&worker->arena, Facet, facets.at, facets.count), facets.count,
                                 facets.count};
    // A sliver thinner than the numbering's tolerance has nothing left.
    if (box_is_empty(solid->bounds) || vec3_greatest(box_size(solid->bounds)) > CELL_REACH / 2)
        solid->count = 0;
}

void brushes_shape(const Job *job, Scene *scene) {
    Shaper shaper = {job, scene, NEW_RAW(job->arena, Survey, scene->brushes.count)};
    run_each(job->run, scene->brushes.count, survey_task, &shaper);
    for (int i = 0; i < scene->brushes.count; i++) {
        Brush *brush = &scene->brushes.at[i];
        if (accept_brush(job, scene, brush, &shaper.surveys[i])) {
            brush->facets = shaper.surveys[i].facets;
            number_planes(job->arena, scene, brush);
        }
    }
    run_each(job->run, scene->brushes.count, settle_task, &shaper);
}

Box brush_extent(const Job *job, const Scene *scene, const Brush *brush) {
    const Solid *solid = &brush->solids[0];
    if (!solid->count)
        return box_empty();
    if (brush->matter != CONTENTS_EMPTY || brush->nature.flags & (BRUSH_CLIP | BRUSH_HINT))
        return solid->bounds;

    // Nothing is there but its faces.
    Arena *scratch = &job->run->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    Cell cell = cell_of_solid(scratch, scene, solid);
    Box extent = box_empty();
    for (int i = 0; i < solid->count; i++)
        if (side_rule(scene, brush, brush->facets.at[i].side)->look != LOOK_NONE)
            extent = box_union(extent, winding_bounds(cell_face(&cell, i).winding));
    arena_release(scratch, mark);
    return extent;
}
