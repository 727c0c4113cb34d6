#include "csg/brush/shape.h"

#include "csg/brush/survey.h"
#include "csg/game/rules.h"

// A bevel between two faces is needed where their normals point opposite ways along an axis. A part
// smaller than this is noise: its bevel would shave under a thousandth of a unit.
#define LEAST_INFLECTION 1e-5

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
    const bool closed = survey_is_closed(survey);
    const Vec3 pivot = scene->models.at[brush->model].pivot;
    const Vec3 corner = vec3_add(brush->source->sides[0].points[0], pivot);
    const Box box = box_union(survey->bounds, box_moved(survey->bounds, pivot));
    const double reach = box_reach(box);
    report_sides(job, brush->source, survey);

    if (survey->remote || (closed && !(reach <= allowed_reach(job)))) {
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
    else if (!survey->open && !closed)
        log_warning(job->log, place,
                    "the brush at " VEC3_FORMAT
                    " is flat or inside out, and is left out; delete it",
                    VEC3_PARTS(corner));
    scene->needs_wide_format |= closed && reach > NARROW_REACH;
    return closed;
}

Cell cell_of_solid(Arena *scratch, const Scene *scene, const Solid *solid) {
    Plane *planes = NEW_RAW(scratch, Plane, solid->count);
    for (int i = 0; i < solid->count; i++)
        planes[i] = scene->planes.planes.at[solid->planes[i]];
    return cell_of_planes(scratch, planes, solid->count);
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
        if (lean > LEAST_INFLECTION && !facets_face(facets, normal))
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

// The axial planes go first, as a Solid has them.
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
