// Clips every brush's faces by the other brushes of its model, in every hull. Each brush is a task:
// it finds its neighbours in a tree of boxes, and has carve.c take them out of each of its faces.
#include "csg/brush.h"

// Arrays start with room for an ordinary brush, since growing would cost more than some brushes do.
enum { ROOM = 32 };

typedef struct {
    const CsgJob *job;
    const CsgScene *scene;
    const BoxTree *trees;
    Extent *bounds[MAX_HULLS]; // of each brush; empty if it is not in the hull
    ClippedBrush *drawn;
    CsgPackedBrush *const *packed;
} ClipPass;

static bool is_in_hull(const Brush *brush, int hull) {
    return brush->hull_mask & 1u << hull && brush->hulls[hull].count;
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
    for (int i = 0; i < nearby->count; i++) {
        const int other = met[count] = nearby->at[i];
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
    return hull->count == 6 && hull->axial_count == 6 && vec3_least(size) > CSG_EPSILON;
}

// Its faces are the carver's, until that is used again.
static ClippedBrush clip_brush(const ClipPass *pass, Carver *carver, const Ints *nearby) {
    if (!is_in_hull(carver->brush, carver->hull))
        return (ClippedBrush){0};
    find_neighbours(carver, pass->bounds[carver->hull], nearby);
    carver->faces.count = 0;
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

static Ints find_nearby(const ClipPass *pass, Arena *arena, int index, int first_hull,
                        int end_hull) {
    Extent reach = pass->bounds[first_hull][index];
    for (int hull = first_hull + 1; hull < end_hull; hull++)
        reach = extent_union(reach, pass->bounds[hull][index]);
    Ints nearby = {0};
    ARRAY_RESERVE(arena, &nearby, 2 * ROOM);
    // One epsilon to touch, and one since the trees were built before the planes were welded.
    box_tree_find(arena, &pass->trees[pass->scene->brushes.at[index].model],
                  box_padded(extent_box(&reach), 2 * CSG_EPSILON), &nearby);
    return nearby;
}

static Extent *hull_bounds(Arena *arena, const CsgScene *scene, int hull) {
    Extent *bounds = NEW_RAW(arena, Extent, scene->brushes.count);
    for (int i = 0; i < scene->brushes.count; i++) {
        const Brush *brush = &scene->brushes.at[i];
        bounds[i] =
            extent_of_box(is_in_hull(brush, hull) ? brush->hulls[hull].bounds : box_empty());
    }
    return bounds;
}

static void carver_start(Carver *carver, const ClipPass *pass, int index, Arena *results,
                         Arena *scratch) {
    *carver = (Carver){pass->job, pass->scene, &pass->scene->brushes.at[index], .results = results,
                       .scratch = scratch};
    ARRAY_RESERVE(scratch, &carver->faces, ROOM);
    ARRAY_RESERVE(scratch, &carver->cutters, ROOM);
    ARRAY_RESERVE(scratch, &carver->ordered, ROOM);
    ARRAY_RESERVE(scratch, &carver->stack, ROOM);
}

static void drawn_task(void *context, int index, Worker *worker) {
    const ClipPass *pass = context;
    const Ints nearby = find_nearby(pass, &worker->scratch, index, 0, 1);
    Carver carver;
    carver_start(&carver, pass, index, &worker->arena, &worker->scratch);
    ClippedBrush *drawn = &pass->drawn[index];
    *drawn = clip_brush(pass, &carver, &nearby);
    drawn->faces.at = COPY(&worker->arena, CsgFace, drawn->faces.at, drawn->faces.count);
    drawn->faces.capacity = drawn->faces.count;
}

ClippedBrush *clip_drawn_hull(const CsgJob *job, const CsgScene *scene, const BoxTree *trees) {
    ClipPass pass = {job, scene, trees,
                     .drawn = NEW_RAW(job->arena, ClippedBrush, scene->brushes.count)};
    pass.bounds[0] = hull_bounds(job->arena, scene, 0);
    brushes_each(job, scene->brushes.count, drawn_task, &pass);
    return pass.drawn;
}

static void collision_task(void *context, int index, Worker *worker) {
    const ClipPass *pass = context;
    const Ints nearby = find_nearby(pass, &worker->scratch, index, 1, MAX_HULLS);
    Carver carver;
    carver_start(&carver, pass, index, &worker->scratch, &worker->scratch);
    for (carver.hull = 1; carver.hull < MAX_HULLS; carver.hull++) {
        const ClippedBrush clipped = clip_brush(pass, &carver, &nearby);
        pass->packed[carver.hull][index] = csg_brush_pack(worker, &clipped.volume, &clipped.faces);
    }
}

void clip_collision_hulls(const CsgJob *job, const CsgScene *scene, const BoxTree *trees,
                          CsgPackedBrush *const packed[MAX_HULLS]) {
    ClipPass pass = {job, scene, trees, .packed = packed};
    for (int hull = 1; hull < MAX_HULLS; hull++)
        pass.bounds[hull] = hull_bounds(job->arena, scene, hull);
    log_each(job->log, job->worker, scene->brushes.count, collision_task, &pass);
}
