// Finds the brushes that are near each other, and thins out heaps of them.
#include "csg/brush.h"

#include <string.h>

enum { MAX_BRUSH_PAIRS = 50000000 }; // counted from both sides, at the size of the largest hull

// The work grows with the pairs of brushes that meet, so a map with too many is refused.
static void check_crowding(const CsgJob *job, const CsgScene *scene, const BoxTree *trees,
                           const Box *boxes) {
    Ints nearby = {0};
    int64_t pairs = 0;
    if ((int64_t)scene->brushes.count * scene->brushes.count <= MAX_BRUSH_PAIRS)
        return;
    for (int i = 0; i < scene->brushes.count; i++) {
        const Brush *brush = &scene->brushes.at[i];
        nearby.count = 0;
        box_tree_find(job->arena, &trees[brush->model], boxes[i], &nearby);
        pairs += nearby.count;
        if (pairs > MAX_BRUSH_PAIRS)
            log_fatal(job->log, brush->source->place,
                      "brushes meet more than %d times, which is the limit, and this one meets %d "
                      "others; look for brushes that were pasted onto themselves",
                      MAX_BRUSH_PAIRS, nearby.count - 1);
    }
}

// A tree for each model, of its brushes' `boxes`. An item counts from the model's first brush.
static const BoxTree *build_model_trees(const CsgJob *job, Arena *arena, const CsgScene *scene,
                                        const Box *boxes) {
    BoxTree *trees = NEW(arena, BoxTree, scene->models.count);
    for (int i = 0; i < scene->models.count; i++) {
        const BrushModel *model = &scene->models.at[i];
        trees[i] =
            box_tree_build(arena, job->worker, boxes + model->first_brush, model->brush_count);
    }
    check_crowding(job, scene, trees, boxes);
    return trees;
}

// A brush that lies within the bounds of so many others is in a heap. Ordinary maps have none.
enum { HEAP_DEPTH = 8 };

typedef struct {
    const CsgScene *scene;
    const BoxTree *trees;
    bool *buried;
} BuryPass;

// Solid, grown on every side, and with no face that counts where it is buried.
static bool is_plain_solid(const Brush *brush) {
    return contents_as_stored(brush->contents) == CONTENTS_SOLID &&
           !brush->props->keeps_inner_faces &&
           !(brush->textured.flags & (SURF_UNEXPANDED | SURF_STEERS | BRUSH_UNEXPANDED));
}

// Whether the two do the same to any face that they cover, in every hull.
static bool act_alike(const Brush *a, const Brush *b) {
    const BrushProps *p = a->props, *q = b->props;
    return a->contents == b->contents && a->hull_mask == b->hull_mask && a->detail == b->detail &&
           p->clip_detail == q->clip_detail && p->chop_down == q->chop_down &&
           p->priority == q->priority && !memcmp(p->shapes, q->shapes, sizeof p->shapes);
}

static bool is_behind(Winding points, Plane plane) {
    for (int i = 0; i < points.count; i++)
        if (plane_distance(plane, points.points[i]) > -CSG_EPSILON)
            return false;
    return true;
}

// Of two faces in one plane the later brush's is seen, so only a later brush buries what is flush.
static bool buries(const Brush *outer, const Brush *inner, Winding corners) {
    if (!is_plain_solid(outer) || !act_alike(outer, inner))
        return false;
    const BrushHull *own = &inner->hulls[0], *other = &outer->hulls[0];
    for (int i = 0; i < other->count; i++)
        if (ints_hold(own->planes, own->count, other->planes[i])
                ? outer < inner
                : !is_behind(corners, outer->sides.at[i].plane))
            return false;
    return true;
}

static Winding corners_of(Arena *arena, const CsgScene *scene, const Brush *brush) {
    Polyhedron poly = polyhedron_of_hull(arena, scene, &brush->hulls[0]);
    ARRAY(Vec3) corners = {0};
    for (int i = 0; i < brush->hulls[0].count; i++) {
        const Winding face = polyhedron_face(&poly, i).winding;
        for (int k = 0; k < face.count; k++)
            ARRAY_PUSH(arena, &corners, face.points[k]);
    }
    return (Winding){corners.at, corners.count};
}

static void bury_task(void *context, int index, Worker *worker) {
    const BuryPass *pass = context;
    const Brush *brush = &pass->scene->brushes.at[index];
    const Brush *first = &pass->scene->brushes.at[pass->scene->models.at[brush->model].first_brush];
    const Box own = brush->hulls[0].bounds;
    if (!brush->hulls[0].count || !is_plain_solid(brush))
        return;
    Ints around = {0}; // itself too
    box_tree_find(&worker->scratch, &pass->trees[brush->model], (Box){own.maxs, own.mins}, &around);
    if (around.count <= HEAP_DEPTH)
        return;
    const Winding corners = corners_of(&worker->scratch, pass->scene, brush);
    for (int i = 0; i < around.count && corners.count && !pass->buried[index]; i++)
        pass->buried[index] =
            first + around.at[i] != brush && buries(first + around.at[i], brush, corners);
}

void brushes_drop_buried(const CsgJob *job, CsgScene *scene) {
    const int count = scene->brushes.count;
    Arena *scratch = &job->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    Box *bounds = NEW_RAW(scratch, Box, count);
    for (int i = 0; i < count; i++) {
        const BrushHull *hull = &scene->brushes.at[i].hulls[0];
        bounds[i] = hull->count ? hull->bounds : box_empty();
    }
    BuryPass pass = {scene, build_model_trees(job, scratch, scene, bounds),
                     NEW(scratch, bool, count)};
    brushes_each(job, count, bury_task, &pass);
    for (int i = 0; i < count; i++)
        if (pass.buried[i])
            scene->brushes.at[i].hull_mask = 0;
    arena_release(scratch, mark);
}

const BoxTree *brushes_index(const CsgJob *job, const CsgScene *scene) {
    Arena *scratch = &job->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    Box *reaches = NEW_RAW(scratch, Box, scene->brushes.count);
    for (int i = 0; i < scene->brushes.count; i++)
        reaches[i] = brush_reach(job, scene, &scene->brushes.at[i]);
    const BoxTree *trees = build_model_trees(job, job->arena, scene, reaches);
    arena_release(scratch, mark);
    return trees;
}
