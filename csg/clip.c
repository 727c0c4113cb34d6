// Clips every brush's faces by the other brushes of its model, in every hull. Each brush is a task:
// it finds its neighbours in a tree of boxes, and has carve.c take them out of each of its faces.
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
    parallel_for(job->worker, count, bury_task, &pass);
    for (int i = 0; i < count; i++)
        if (pass.buried[i])
            scene->brushes.at[i].hull_mask = 0;
    arena_release(scratch, mark);
}

typedef struct {
    const CsgJob *job;
    const CsgScene *scene;
    Extent *bounds[MAX_HULLS]; // of each brush; empty if it is not in the hull
    Box *reaches;              // of each brush, over all its hulls
    const BoxTree *trees;      // of each model's reaches
    ClippedHulls clipped;
} ClipPass;

static bool is_in_hull(const Brush *brush, int hull) {
    return (brush->hull_mask >> hull & 1) & (brush->hulls[hull].count != 0);
}

// `nearby` counts from the model's first brush.
static void find_neighbours(Carver *carver, const Extent *all_bounds, const Ints *nearby) {
    const CsgScene *scene = carver->scene;
    const int hull = carver->hull, first = scene->models.at[carver->brush->model].first_brush;
    const int own = (int)(carver->brush - scene->brushes.at) - first;
    const Extent *bounds = all_bounds + first;
    const Extent reach = extent_of_box(box_padded(carver->brush->hulls[hull].bounds, CSG_EPSILON));
    carver->neighbours.count = 0;
    ARRAY_RESERVE(carver->scratch, &carver->neighbours, nearby->count);
    int *met = NEW_RAW(carver->scratch, int, nearby->count), count = 0;
    for (const int *at = nearby->at, *end = at + nearby->count; at < end; at++) {
        const int other = met[count] = *at;
        count += (other != own) & extent_meets(reach, bounds[other]);
    }
    for (int i = 0; i < count; i++) {
        BrushNeighbour *neighbour = &carver->neighbours.at[i];
        neighbour->bounds = bounds[met[i]];
        neighbour->brush = &scene->brushes.at[first + met[i]];
        neighbour->hull = &neighbour->brush->hulls[hull];
        effects_on_faces(carver->job, hull, carver->brush, neighbour->brush, neighbour->effects);
    }
    carver->neighbours.count = count;
}

// `face` has its fragment.
static void carve_side(Carver *carver, int index, PendingFragment *face) {
    const Brush *brush = carver->brush;
    const int plane = brush->hulls[carver->hull].planes[index];
    if (carver->hull) {
        face->kind = FACE_NULL;
        face->group = -1;
        carve_face(carver, face, plane, -1, false);
        return;
    }
    const int side = brush->sides.at[index].map_side;
    const int kind = side_face_kind(carver->scene, brush, side);
    if (kind == FACE_SKIP)
        return;
    face->kind = (CsgFaceKind)kind;
    face->group = brush->group;
    carve_face(carver, face, plane, side,
               side_rule(carver->scene, brush, side)->flags & SURF_STEERS);
}

static CsgSight sight_of(const Brush *brush, int contents) {
    if (contents == CONTENTS_VISBLOCKER)
        return SIGHT_BLOCKED;
    return contents == CONTENTS_FENCE && brush->props->in_world ? SIGHT_CLEAR : SIGHT_NORMAL;
}

static CsgBrush start_volume(const Brush *brush, int hull) {
    const int contents = hull ? brush->clip_contents : brush->contents;
    const bool blocks = contents == CONTENTS_VISBLOCKER; // and leaves a liquid around it as it is
    const int rank = hull ? brush->clip_rank : brush->rank;
    return (CsgBrush){
        .contents = contents_as_stored(contents),
        .rank = blocks ? 0 : rank,
        .detail = hull ? brush->props->clip_detail : brush->detail,
        .sight = sight_of(brush, contents),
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
        if (face.texinfo >= 0 && !brush->props->in_world &&
            side_rule(carver->scene, brush, face.texinfo)->flags & SURF_WARPS) {
            face.kind = FACE_NULL;
            face.texinfo = -1;
        }
        ARRAY_PUSH(carver->scratch, &carver->faces, face);
    }
}

// These two carve each side that is not redundant, and give the volume those sides and its bounds.
static void carve_box(Carver *carver, const BrushHull *hull, CsgBrush *volume) {
    const Extent box = extent_of_box(hull->bounds);
    volume->bounds = hull->bounds;
    for (int i = 0; i < 6; i++) {
        const int plane = volume->sides.at[volume->sides.count++] = hull->planes[i];
        const int side = box_side_of_normal(carver->scene->planes.planes.at[plane].normal);
        PendingFragment face;
        face.fragment.box = extent_before(box, box, side);
        face.fragment.winding = (Winding){0};
        carve_side(carver, i, &face);
    }
}

static void carve_polyhedron(Carver *carver, const BrushHull *hull, CsgBrush *volume) {
    Polyhedron poly = polyhedron_of_hull(carver->scratch, carver->scene, hull);
    Extent bounds = extent_of_box(box_empty());
    for (int i = 0; i < hull->count; i++) {
        const Winding winding = polyhedron_face(&poly, i).winding;
        if (!winding.count)
            continue;
        volume->sides.at[volume->sides.count++] = hull->planes[i];
        PendingFragment face;
        fragment_set(&face.fragment, winding, box_side_of_normal(poly.planes[i].normal) >= 0);
        bounds = extent_union(bounds, face.fragment.box);
        carve_side(carver, i, &face);
    }
    volume->bounds = extent_box(&bounds);
}

// Six axial planes that enclose anything have a side each.
static bool hull_is_box(const BrushHull *hull) {
    const Vec3 size = box_size(hull->bounds);
    return hull->count == 6 && hull->axial_count == 6 &&
           min_double(size.x, min_double(size.y, size.z)) > CSG_EPSILON;
}

static ClippedBrush clip_brush(Carver *carver) {
    const BrushHull *hull = &carver->brush->hulls[carver->hull];
    CsgBrush volume = start_volume(carver->brush, carver->hull);
    volume.sides = (Ints){NEW_RAW(carver->results, int, hull->count), 0, hull->count};
    carver->detail = volume.detail;
    (hull_is_box(hull) ? carve_box : carve_polyhedron)(carver, hull, &volume);
    if (volume.sides.count < 4)
        return (ClippedBrush){0};
    if (volume.contents == CONTENTS_EMPTY && volume.sight != SIGHT_BLOCKED)
        volume.sides.count = 0;
    if (carver->hull ? contents_are_liquid(carver->brush->clip_contents) : carver->brush->two_sided)
        add_back_faces(carver);
    return (ClippedBrush){volume, carver->faces};
}

static void clip_task(void *context, int index, Worker *worker) {
    const ClipPass *pass = context;
    const Brush *brush = &pass->scene->brushes.at[index];
    Ints nearby = {0};
    box_tree_find(&worker->scratch, &pass->trees[brush->model],
                  box_padded(pass->reaches[index], CSG_EPSILON), &nearby);
    Carver carver = {pass->job, pass->scene, brush, .scratch = &worker->scratch};
    for (int hull = 0; hull < MAX_HULLS; hull++) {
        ClippedBrush clipped = {0};
        if (is_in_hull(brush, hull)) {
            carver.hull = hull;
            carver.results = hull ? &worker->scratch : &worker->arena;
            carver.faces.count = 0;
            find_neighbours(&carver, pass->bounds[hull], &nearby);
            clipped = clip_brush(&carver);
        }
        if (hull) {
            pass->clipped.packed[hull][index] =
                csg_brush_pack(worker, &clipped.volume, &clipped.faces);
        } else {
            const int count = clipped.faces.count;
            pass->clipped.drawn[index] = (ClippedBrush){
                clipped.volume,
                {COPY(&worker->arena, CsgFace, clipped.faces.at, count), count, count}};
        }
    }
}

ClippedHulls brushes_clip(const CsgJob *job, const CsgScene *scene, LoopWatcher watcher,
                          void *watcher_context) {
    const int count = scene->brushes.count;
    ClipPass pass = {job, scene, .reaches = NEW_RAW(job->arena, Box, count),
                     .clipped.drawn = NEW_RAW(job->arena, ClippedBrush, count)};
    for (int hull = 0; hull < MAX_HULLS; hull++) {
        pass.bounds[hull] = NEW_RAW(job->arena, Extent, count);
        pass.clipped.packed[hull] = NEW_RAW(job->arena, CsgPackedBrush, count);
    }
    for (int i = 0; i < count; i++) {
        const Brush *brush = &scene->brushes.at[i];
        Extent reach = extent_of_box(box_empty());
        for (int hull = 0; hull < MAX_HULLS; hull++) {
            pass.bounds[hull][i] =
                extent_of_box(is_in_hull(brush, hull) ? brush->hulls[hull].bounds : box_empty());
            reach = extent_union(reach, pass.bounds[hull][i]);
        }
        pass.reaches[i] = extent_box(&reach);
    }
    pass.trees = build_model_trees(job, job->arena, scene, pass.reaches);
    parallel_for_watched(job->worker, count, clip_task, &pass, watcher, watcher_context);
    return pass.clipped;
}
