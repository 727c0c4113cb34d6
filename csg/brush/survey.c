#include "csg/brush/survey.h"

#include "common/format/csgfile.h"
#include "csg/brush/cell.h"
#include "csg/map/projection.h"

// Twice the area of a face's three points. Less is rounding, and more would overflow when squared.
#define LEAST_SPAN 1e-8
#define GREATEST_SPAN 1e100
#define NORMAL_NOISE 1e-10       // what an editor's rotation leaves where it means 0
#define REPEAT_COSINE (1 - 1e-9) // such faces part by a unit in 22,000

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

static void find_repeat(Survey *survey, Plane plane, int side) {
    for (int i = 0; i < survey->facets.count && survey->repeat < 0; i++) {
        const Facet *facet = &survey->facets.at[i];
        if (vec3_dot(plane.normal, facet->plane.normal) > REPEAT_COSINE &&
            fabs(plane_distance(plane, facet->near)) < CSG_EPSILON) {
            survey->repeat = side;
            survey->original = facet->side;
        }
    }
}

Survey survey_brush(Arena *arena, Arena *scratch, const MapBrush *brush) {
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
    survey.open = survey.facets.count && box_reach(survey.bounds) > CELL_REACH - 1;
    return survey;
}

Facets map_brush_facets(const Job *job, const MapBrush *brush, Box *bounds) {
    Arena *scratch = &job->run->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    const Survey survey = survey_brush(job->arena, scratch, brush);
    arena_release(scratch, mark);
    *bounds = survey_is_closed(&survey) ? survey.bounds : box_empty();
    return survey_is_closed(&survey) ? survey.facets : (Facets){0};
}

Box map_brush_bounds(const Job *job, const MapBrush *brush) {
    Box bounds;
    map_brush_facets(job, brush, &bounds);
    return bounds;
}
