// The part of each face that lies in the open, found by filtering it into the trees of all that
// could bury it.
#include "common/tree/tree.h"
#include "rad/placement.h"

// A face may reach this far into a wall and still count as clear: it is rounding.
#define TOUCH_EPSILON 0.04

// A smaller open piece is a sliver from the splitting, with no room for a sample.
#define LEAST_PIECE_AREA 0.05

typedef struct {
    Scene *scene;
    Tree *trees;   // for each model; only the world's and the blockers' are loaded
    Ints blockers; // the models besides the world that samples keep out of
} OpenAreaJob;

typedef struct {
    Arena *arena;
    const Scene *scene;
    Windings open;
    Ints leaves; // that those lie in
} OpenParts;

// The verdict on a part is whether any of it is buried.
static int keep_if_open(void *context, const Node *leaf, Winding part) {
    OpenParts *parts = context;
    if (leaf_buries(parts->scene, leaf->number))
        return true;
    ARRAY_PUSH(parts->arena, &parts->leaves, leaf->number);
    ARRAY_PUSH(parts->arena, &parts->open, part);
    return false;
}

// Two halves that are wholly open become one again.
static int join_if_open(void *context, Winding whole, const Winding halves[2],
                        const int buried[2]) {
    (void)halves;
    OpenParts *parts = context;
    if (buried[0] || buried[1])
        return true;
    parts->open.at[--parts->open.count - 1] = whole;
    return false;
}

// Adds the parts of a face's winding that a tree leaves open, and returns whether it buries any.
static bool add_open_parts(OpenParts *parts, Tree tree, const LitFace *face, Winding winding) {
    const TreeFilter filter = {parts->arena, TOUCH_EPSILON, face->plane.normal,
                               keep_if_open, parts,         join_if_open};
    return tree_filter_winding(&filter, tree.root, winding);
}

// Whether the part of a face that a model buries can be seen all the same: the model is mostly
// grating, or has some that lies over the face.
static bool is_seen_through(const Scene *scene, int model, const LitFace *face) {
    const BspModel *stored = &scene->bsp.models.at[model];
    const double depth = vec3_length(box_size(scene_model_bounds(scene, model)));
    const Box above =
        box_union(face->bounds, box_moved(face->bounds, vec3_scale(face->plane.normal, depth)));
    double balance = 0; // the area with holes, less that without
    for (int i = stored->first_face; i < stored->first_face + stored->face_count; i++) {
        const LitFace *side = &scene->faces.at[i];
        const bool has_holes = texture_has_holes(side->texture) && !scene->options.no_textures;
        if (has_holes && vec3_dot(side->plane.normal, face->plane.normal) > 0.5 &&
            box_overlaps(above, side->bounds))
            return true;
        balance += has_holes ? side->area : -side->area;
    }
    return balance > 0;
}

// Cuts the blockers out of the open pieces, and lists those that took anything.
static Ints cut_blockers(Arena *arena, const OpenAreaJob *job, const LitFace *face,
                         Windings *pieces) {
    const Scene *scene = job->scene;
    const Box reach = box_padded(face->bounds, scene->rules->samples.lift + 1);
    Ints blockers = {0};
    for (int i = 0; i < job->blockers.count; i++) {
        const int model = job->blockers.at[i];
        if (!box_overlaps(reach, scene_model_bounds(scene, model)))
            continue;
        const Vec3 offset = scene->models[model].offset;
        OpenParts parts = {arena, scene};
        bool buries = false;
        for (int piece = 0; piece < pieces->count; piece++)
            buries |= add_open_parts(&parts, job->trees[model], face,
                                     winding_moved(arena, pieces->at[piece], vec3_neg(offset)));
        if (!buries || is_seen_through(scene, model, face))
            continue;
        *pieces = parts.open;
        for (int piece = 0; piece < pieces->count; piece++)
            pieces->at[piece] = winding_moved(arena, pieces->at[piece], offset);
        ARRAY_PUSH(arena, &blockers, model);
    }
    return blockers;
}

// How far a point is on the face's side of an edge.
static float edge_depth(const ContourEdge *edge, Vec2f point) {
    return (point.x - edge->start.x) * edge->way.y - (point.y - edge->start.y) * edge->way.x;
}

static const ContourEdge *make_edges(Arena *arena, const Contour *contour, Winding winding,
                                     float inset) {
    ContourEdge *edges = NEW_RAW(arena, ContourEdge, winding.count);
    for (int i = 0; i < winding.count; i++)
        edges[i].start = contour_point(contour, winding.points[i]);
    for (int from = winding.count - 1, to = 0; to < winding.count; from = to++) {
        ContourEdge *edge = &edges[from];
        const Vec2f way = vec2f_sub(edges[to].start, edge->start);
        const float length = edge->length = sqrtf(way.x * way.x + way.y * way.y);
        edge->way = length > 0 ? (Vec2f){way.x / length, way.y / length} : (Vec2f){1, 0};
        edge->slack = length > 0 ? 0 : 1e30f; // no point is beyond an edge that has no length
        for (int corner = 0; corner < winding.count; corner++)
            edge->slack = max_float(edge->slack, -edge_depth(edge, edges[corner].start));
        edge->inset = min_float(inset, edge_depth(edge, contour->centre) + edge->slack);
    }
    return edges;
}

// From a place of whole units, so that a face along the world's axes measures its points exactly.
static Contour make_contour(Arena *arena, const LitFace *face, double lift, float inset) {
    Vec3 axes[2], origin = face->centre;
    vec3_basis(face->plane.normal, &axes[0], &axes[1]);
    for (int i = 0; i < 3; i++)
        origin.v[i] = floor(origin.v[i]);
    origin = vec3_step(origin, face->plane.normal, lift - plane_distance(face->plane, origin));
    Contour contour = {vec3_narrow(origin), {vec3_narrow(axes[0]), vec3_narrow(axes[1])}};
    contour.centre = contour_point(&contour, face->centre);
    contour.edges = make_edges(arena, &contour, face->winding, inset);
    return contour;
}

static Ints keep_ints(Arena *arena, Ints ints) {
    return (Ints){COPY(arena, int, ints.at, ints.count), ints.count, ints.count};
}

static Vec3 lift(const Scene *scene, int face, Vec3 point) {
    return vec3_step(point, scene->faces.at[face].plane.normal, scene->rules->samples.lift);
}

// Leaves out the slivers.
static void keep_pieces(Arena *arena, LitFace *face, Windings found) {
    OpenArea *area = &face->open;
    Vec3f *centres = NEW_RAW(arena, Vec3f, found.count);
    area->pieces.at = NEW_RAW(arena, Winding, found.count);
    area->centres = centres;
    Winding largest = {0};
    double most = 0;
    for (int i = 0; i < found.count; i++) {
        const double size = winding_area(found.at[i]);
        if (size <= LEAST_PIECE_AREA)
            continue;
        centres[area->pieces.count] = vec3_narrow(winding_centroid(found.at[i]));
        area->pieces.at[area->pieces.count++] = winding_copy(arena, found.at[i]);
        largest = size > most ? found.at[i] : largest;
        most = max_double(size, most);
    }
    area->core = make_edges(arena, &face->contour, largest, 0);
    area->core_count = largest.count;
}

static void find_open_area(void *context, int index, Worker *worker) {
    const OpenAreaJob *job = context;
    const Scene *scene = job->scene;
    LitFace *face = &scene->faces.at[index];
    OpenArea *area = &face->open;
    if (!face->has_lightmap)
        return;
    const double luxel = min_double(vec3_length(face->steps[0]), vec3_length(face->steps[1]));
    area->inset = (float)max_double(scene->rules->samples.inset * luxel, 2 * WALL_CLEARANCE);
    face->contour = make_contour(&worker->arena, face, scene->rules->samples.lift, area->inset);

    const Winding lifted =
        winding_moved(&worker->scratch, face->winding,
                      vec3_scale(face->plane.normal, scene->rules->samples.lift));
    OpenParts parts = {&worker->scratch, scene};
    const bool is_touched = add_open_parts(&parts, job->trees[0], face, lifted);
    area->leaves = keep_ints(&worker->arena, parts.leaves);
    area->blockers = cut_blockers(parts.arena, job, face, &parts.open);
    area->is_clear = !is_touched && !area->blockers.count;
    if (area->is_clear) {
        area->core = face->contour.edges;
        area->core_count = face->winding.count;
    } else {
        area->blockers = keep_ints(&worker->arena, area->blockers);
        keep_pieces(&worker->arena, face, parts.open);
    }
}

// A fence is solid, but what lies in it is seen, and so is lit. Its leaves are those solid ones,
// other than the shared leaf 0, that touch a face with holes or another leaf of the fence.
static const bool *find_fences(Arena *arena, Arena *scratch, const Scene *scene) {
    const Bsp *bsp = &scene->bsp;
    bool *is_fence = NEW(arena, bool, bsp->leaves.count);
    Ints solid = {0};
    for (int leaf = 1; leaf <= bsp->models.at[0].visleafs; leaf++)
        if (bsp->leaves.at[leaf].contents == CONTENTS_SOLID)
            ARRAY_PUSH(scratch, &solid, leaf);
    ARRAY(Box) reached = {0};
    for (int i = 0; solid.count && i < scene->faces.count; i++)
        if (!scene->faces.at[i].model && texture_has_holes(scene->faces.at[i].texture))
            ARRAY_PUSH(scratch, &reached, scene->faces.at[i].bounds);
    for (int i = 0; i < reached.count; i++) {
        for (int k = solid.count - 1; k >= 0; k--) {
            const BspLeaf *leaf = &bsp->leaves.at[solid.at[k]];
            const Box box = {vec3_widen(leaf->mins), vec3_widen(leaf->maxs)};
            if (!box_overlaps(box_padded(box, TOUCH_EPSILON), reached.at[i]))
                continue;
            is_fence[solid.at[k]] = true;
            ARRAY_PUSH(scratch, &reached, box);
            solid.at[k] = solid.at[--solid.count];
        }
    }
    return is_fence;
}

void faces_find_open_areas(Scene *scene, Worker *worker) {
    Arena scratch = {0};
    scene->is_fence = find_fences(&worker->arena, &scratch, scene);
    OpenAreaJob job = {scene, NEW(&scratch, Tree, scene->bsp.models.count)};
    job.trees[0] = tree_from_bsp(&scratch, &scene->bsp, 0);
    for (int model = 1; model < scene->bsp.models.count; model++)
        if (scene->models[model].blocks_samples) {
            job.trees[model] = tree_from_bsp(&scratch, &scene->bsp, model);
            ARRAY_PUSH(&scratch, &job.blockers, model);
        }
    faces_each(scene, worker, find_open_area, &job);
    arena_free(&scratch);
}

bool world_has_room(const Scene *scene, Vec3 centre, double radius) {
    return SIMD_PICK(scene->run->simd, ball_is_open)(scene, vec3_narrow(centre), (float)radius);
}

bool face_is_open_at(const Scene *scene, int face, Vec3 point) {
    const OpenArea *area = &scene->faces.at[face].open;
    return area->is_clear || SIMD_PICK(scene->run->simd, area_holds)(
                                 scene, area, vec3_narrow(lift(scene, face, point)));
}

static bool piece_holds(Winding piece, Vec3 normal, Vec3 point) {
    for (int from = piece.count - 1, to = 0; to < piece.count; from = to++) {
        const Vec3 along = vec3_sub(piece.points[to], piece.points[from]);
        if (vec3_dot(vec3_cross(along, normal), vec3_sub(point, piece.points[from])) < 0)
            return false;
    }
    return true;
}

int face_piece_at(const LitFace *face, Vec3 point, int guess) {
    const Windings pieces = face->open.pieces;
    if (guess >= 0 && guess < pieces.count &&
        piece_holds(pieces.at[guess], face->plane.normal, point))
        return guess;
    for (int i = 0; i < pieces.count; i++)
        if (i != guess && piece_holds(pieces.at[i], face->plane.normal, point))
            return i;
    return -1;
}

bool face_lift(const Scene *scene, int face, Vec3 *point) {
    const OpenArea *area = &scene->faces.at[face].open;
    const bool open = face_is_open_at(scene, face, *point);
    *point = lift(scene, face, *point);
    if (!open && area->pieces.count)
        *point = vec3_widen(SIMD_PICK(scene->run->simd, area_nearest)(scene, &scene->faces.at[face],
                                                                      vec3_narrow(*point)));
    return open || area->pieces.count;
}
