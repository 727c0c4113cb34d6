#include "csg/brush/clip.h"

#include "csg/brush/boxtree.h"
#include "csg/brush/carve.h"
#include "csg/brush/shape.h"

typedef struct {
    const Job *job;
    const Scene *scene;
    Box *reaches;   // of each brush, over all its hulls
    BoxTree *trees; // of each model's reaches
    Remains *remains;
} Clipper;

static bool is_in_hull(const Brush *brush, int hull) {
    return brush->hulls & 1u << hull && brush->solids[hull].count;
}

static void find_neighbours(Carver *carver, const Ints *nearby) {
    const Scene *scene = carver->scene;
    const Brush *first = &scene->brushes.at[scene->models.at[carver->brush->model].first_brush];
    const Box reach = box_padded(carver->brush->solids[carver->hull].bounds, CSG_EPSILON);
    carver->neighbours.count = 0;
    ARRAY_RESERVE(carver->bench.scratch, &carver->neighbours, nearby->count);
    for (int i = 0; i < nearby->count; i++) {
        const Brush *other = first + nearby->at[i];
        const Box *bounds = &other->solids[carver->hull].bounds;
        if (other != carver->brush && is_in_hull(other, carver->hull) &&
            box_overlaps(reach, *bounds))
            carver->neighbours.at[carver->neighbours.count++] = (Neighbour){*bounds, other};
    }
}

static void carve_side(Carver *carver, int index, const Patch *patch) {
    static const CsgFaceKind kinds[] = {[LOOK_DRAWN] = FACE_DRAWN,
                                        [LOOK_UNLISTED] = FACE_UNLISTED,
                                        [LOOK_NULL] = FACE_NULL,
                                        [LOOK_HINT] = FACE_HINT};
    const Brush *brush = carver->brush;
    const int plane = brush->solids[carver->hull].planes[index];
    if (carver->hull) {
        const CsgFace face = {.plane = plane,
                              .texinfo = -1,
                              .kind = FACE_NULL,
                              .detail = brush->treatment->clip_detail,
                              .group = -1};
        carve_face(carver, patch, face, false);
        return;
    }
    const int side = brush->facets.at[index].side;
    const Look look = side_look(carver->scene, brush, side);
    if (look == LOOK_NONE)
        return;
    const CsgFace face = {.plane = plane,
                          .texinfo = side,
                          .kind = kinds[look],
                          .detail = brush->detail,
                          .group = brush->group};
    carve_face(carver, patch, face, side_rule(carver->scene, brush, side)->flags & SIDE_STEERS);
}

static CsgSight sight_of(const Brush *brush, int matter) {
    if (matter == MATTER_VISBLOCKER)
        return SIGHT_BLOCKED;
    return matter == MATTER_FENCE && brush->treatment->in_world ? SIGHT_CLEAR : SIGHT_NORMAL;
}

static CsgBrush start_volume(const Brush *brush, int hull) {
    const int matter = hull ? brush->clip_matter : brush->matter;
    const bool blocks = matter == MATTER_VISBLOCKER; // and leaves a liquid around it as it is
    const int rank = hull ? brush->clip_rank : brush->rank;
    return (CsgBrush){
        .bounds = box_empty(),
        .contents = matter_contents(matter),
        .rank = blocks ? 0 : rank,
        .detail = hull ? brush->treatment->clip_detail : brush->detail,
        .sight = sight_of(brush, matter),
        .place = brush->source->place,
    };
}

static void add_back_faces(Carver *carver) {
    const Brush *brush = carver->brush;
    for (int i = 0, count = carver->faces.count; i < count; i++) {
        CsgFace face = carver->faces.at[i];
        if (face.kind > FACE_NULL)
            continue;
        face.winding = winding_reversed(carver->results, face.winding);
        face.plane ^= 1;
        if (face.texinfo >= 0 && !brush->treatment->in_world &&
            side_rule(carver->scene, brush, face.texinfo)->flags & SIDE_WARPS) {
            face.kind = FACE_NULL;
            face.texinfo = -1;
        }
        ARRAY_PUSH(carver->bench.scratch, &carver->faces, face);
    }
}

static Remains clip_solid(Carver *carver) {
    Arena *arena = carver->results;
    const Solid *solid = &carver->brush->solids[carver->hull];
    Cell cell = cell_of_solid(carver->bench.scratch, carver->scene, solid);
    CsgBrush volume = start_volume(carver->brush, carver->hull);
    volume.sides = (Ints){NEW_RAW(arena, int, solid->count), 0, solid->count};
    for (int i = 0; i < solid->count; i++) {
        const Winding winding = cell_face(&cell, i).winding;
        if (!winding.count)
            continue;
        volume.sides.at[volume.sides.count++] = solid->planes[i];
        const Patch patch = patch_of_winding(winding);
        volume.bounds = box_union(volume.bounds, patch.box);
        carve_side(carver, i, &patch);
    }
    if (volume.sides.count < 4)
        return (Remains){0};
    if (volume.contents == CONTENTS_EMPTY && volume.sight != SIGHT_BLOCKED)
        volume.sides.count = 0;
    if (carver->hull ? matter_is_liquid(carver->brush->clip_matter) : carver->brush->two_sided)
        add_back_faces(carver);
    const int count = carver->faces.count;
    return (Remains){volume, {COPY(arena, CsgFace, carver->faces.at, count), count, count}};
}

static void clip_task(void *context, int index, Worker *worker) {
    const Clipper *clipper = context;
    const Brush *brush = &clipper->scene->brushes.at[index];
    Ints nearby = {0};
    box_tree_find(&worker->scratch, &clipper->trees[brush->model],
                  box_padded(clipper->reaches[index], CSG_EPSILON), &nearby);
    Carver carver = {clipper->job, clipper->scene, brush, .results = &worker->arena,
                     .bench.scratch = &worker->scratch};
    for (carver.hull = 0; carver.hull < MAX_HULLS; carver.hull++) {
        if (!is_in_hull(brush, carver.hull))
            continue;
        carver.faces.count = 0;
        find_neighbours(&carver, &nearby);
        clipper->remains[index * MAX_HULLS + carver.hull] = clip_solid(&carver);
    }
}

// The work grows with the pairs of brushes that meet, so a heap of them in one place is refused.
static void check_crowding(const Clipper *clipper) {
    const Scene *scene = clipper->scene;
    Ints nearby = {0};
    int64_t pairs = 0;
    if ((int64_t)scene->brushes.count * scene->brushes.count <= MAX_BRUSH_PAIRS)
        return;
    for (int i = 0; i < scene->brushes.count; i++) {
        const Brush *brush = &scene->brushes.at[i];
        nearby.count = 0;
        box_tree_find(clipper->job->arena, &clipper->trees[brush->model], clipper->reaches[i],
                      &nearby);
        pairs += nearby.count;
        if (pairs > MAX_BRUSH_PAIRS)
            log_fatal(clipper->job->log, brush->source->place,
                      "brushes meet more than %d times, which is the limit, and this one meets %d "
                      "others; look for brushes that were pasted onto themselves",
                      MAX_BRUSH_PAIRS, nearby.count - 1);
    }
}

const Remains *brushes_clip(const Job *job, const Scene *scene) {
    const int count = scene->brushes.count;
    Clipper clipper = {job, scene, NEW_RAW(job->arena, Box, count),
                       NEW(job->arena, BoxTree, scene->models.count),
                       NEW(job->arena, Remains, count * MAX_HULLS)};
    for (int i = 0; i < count; i++) {
        const Brush *brush = &scene->brushes.at[i];
        clipper.reaches[i] = box_empty();
        for (int hull = 0; hull < MAX_HULLS; hull++)
            if (is_in_hull(brush, hull))
                clipper.reaches[i] = box_union(clipper.reaches[i], brush->solids[hull].bounds);
    }
    for (int i = 0; i < scene->models.count; i++) {
        const Model *model = &scene->models.at[i];
        clipper.trees[i] =
            box_tree_build(job->arena, clipper.reaches + model->first_brush, model->brush_count);
    }
    check_crowding(&clipper);
    run_each(job->run, count, clip_task, &clipper);
    return clipper.remains;
}
