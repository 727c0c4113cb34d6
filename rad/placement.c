// Places a face's samples. A lightmap overhangs its face, and leaks and seams both come from the
// overhang: so a sample past an edge walks on over smooth neighbours, and where those end or enter
// a wall it moves to the nearest point in the open. The open part of each face is found first, by
// filtering it into the trees of all that could bury it.
#include "common/tree/tree.h"
#include "rad/samples.h"

// A sample keeps this far from walls, so that rounding never starts a ray behind one.
#define WALL_CLEARANCE 0.1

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

static bool leaf_buries(const Scene *scene, int leaf) {
    return contents_are_opaque(scene->bsp.leaves.at[leaf].contents) && !scene->is_fence[leaf];
}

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

static const EdgePlane *make_edge_planes(Arena *arena, const LitFace *face, Winding winding,
                                         double inset) {
    EdgePlane *edges = NEW_RAW(arena, EdgePlane, winding.count);
    for (int i = 0; i < winding.count; i++) {
        const Vec3 along = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        Plane plane = {vec3_unit(vec3_cross(along, face->plane.normal)), 1e30};
        // Rounding tilts a short edge. Backed off to the outermost corner, it cuts nothing off.
        for (int corner = 0; corner < winding.count; corner++)
            plane.dist = min_double(plane.dist, vec3_dot(plane.normal, winding.points[corner]));
        if (vec3_dot(plane.normal, plane.normal) == 0)
            plane.dist = -1e30;
        edges[i] = (EdgePlane){plane, min_double(inset, plane_distance(plane, face->centre))};
    }
    return edges;
}

static Ints keep_ints(Arena *arena, Ints ints) {
    return (Ints){COPY(arena, int, ints.at, ints.count), ints.count, ints.count};
}

static void find_core(Arena *arena, const LitFace *face, OpenArea *area) {
    Winding largest = area->is_clear ? face->winding : (Winding){0};
    for (int i = 0; i < area->pieces.count && !area->is_clear; i++)
        if (!i || winding_area(area->pieces.at[i]) > winding_area(largest))
            largest = area->pieces.at[i];
    area->core = area->is_clear ? area->edges : make_edge_planes(arena, face, largest, 0);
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
    area->inset = max_double(scene->rules->samples.inset * luxel, 2 * WALL_CLEARANCE);
    area->edges = make_edge_planes(&worker->arena, face, face->winding, area->inset);

    const Winding lifted =
        winding_moved(&worker->scratch, face->winding,
                      vec3_scale(face->plane.normal, scene->rules->samples.lift));
    OpenParts parts = {&worker->scratch, scene};
    const bool is_touched = add_open_parts(&parts, job->trees[0], face, lifted);
    area->leaves = keep_ints(&worker->arena, parts.leaves);
    area->blockers = keep_ints(&worker->arena, cut_blockers(parts.arena, job, face, &parts.open));
    area->is_clear = !is_touched && !area->blockers.count;

    area->pieces.at = NEW_RAW(&worker->arena, Winding, parts.open.count);
    for (int i = 0; i < parts.open.count; i++)
        if (area->is_clear || winding_area(parts.open.at[i]) > LEAST_PIECE_AREA)
            area->pieces.at[area->pieces.count++] = winding_copy(&worker->arena, parts.open.at[i]);
    find_core(&worker->arena, face, area);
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

void faces_find_open_areas(Scene *scene) {
    Arena scratch = {0};
    scene->is_fence = find_fences(scene->run->arena, &scratch, scene);
    OpenAreaJob job = {scene, NEW(&scratch, Tree, scene->bsp.models.count)};
    job.trees[0] = tree_from_bsp(&scratch, &scene->bsp, 0);
    for (int model = 1; model < scene->bsp.models.count; model++)
        if (scene->models[model].blocks_samples) {
            job.trees[model] = tree_from_bsp(&scratch, &scene->bsp, model);
            ARRAY_PUSH(&scratch, &job.blockers, model);
        }
    parallel_for(scene->run->worker, scene->faces.count, find_open_area, &job);
    arena_free(&scratch);
}

static bool ball_is_open(const Scene *scene, int node, Vec3 centre, double radius) {
    const Bsp *bsp = &scene->bsp;
    while (node >= 0) {
        const BspNode *split = &bsp->nodes.at[node];
        const double distance = plane_distance(bsp_plane(bsp, split->plane), centre);
        if (fabs(distance) < radius &&
            !ball_is_open(scene, split->children[distance >= 0], centre, radius))
            return false;
        node = split->children[distance < 0];
    }
    return !leaf_buries(scene, -1 - node);
}

bool world_has_room(const Scene *scene, Vec3 centre, double radius) {
    return ball_is_open(scene, scene->bsp.models.at[0].heads[0], centre, radius);
}

// Whether a lifted point of a face is clear of the world's walls and of the blockers.
static bool area_holds(const Scene *scene, const OpenArea *area, Vec3 lifted) {
    for (int i = 0; i < area->blockers.count; i++) {
        const int model = area->blockers.at[i];
        if (!ball_is_open(scene, scene->bsp.models.at[model].heads[0],
                          vec3_sub(lifted, scene->models[model].offset), WALL_CLEARANCE))
            return false;
    }
    return world_has_room(scene, lifted, WALL_CLEARANCE);
}

// A point in the open near a lifted one. The area has a piece.
static Vec3 area_nearest(const OpenArea *area, Vec3 lifted) {
    Winding best = area->pieces.at[0];
    Vec3 nearest = best.points[0];
    double least = 1e30;
    for (int i = 0; i < area->pieces.count; i++) {
        const Winding piece = area->pieces.at[i];
        for (int from = piece.count - 1, to = 0; to < piece.count; from = to++) {
            const Vec3 point = segment_nearest(piece.points[from], piece.points[to], lifted);
            const Vec3 gap = vec3_sub(point, lifted);
            if (vec3_dot(gap, gap) < least) {
                least = vec3_dot(gap, gap);
                nearest = point;
                best = piece;
            }
        }
    }
    const Vec3 centre = winding_centroid(best);
    const double share = area->inset / vec3_distance(nearest, centre);
    return vec3_lerp(nearest, centre, clamp_double(share, 0, 1));
}

static Vec3 lift(const Scene *scene, int face, Vec3 point) {
    return vec3_step(point, scene->faces.at[face].plane.normal, scene->rules->samples.lift);
}

bool face_is_open_at(const Scene *scene, int face, Vec3 point) {
    const OpenArea *area = &scene->faces.at[face].open;
    return area->is_clear || area_holds(scene, area, lift(scene, face, point));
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
        *point = area_nearest(area, *point);
    return open || area->pieces.count;
}

// Luxels often lie exactly on an edge. This far past it, they still count as on the face.
#define EDGE_EPSILON 0.05

// Off a corner, two edges are equally near. This breaks the tie against one with no neighbour.
#define CREASE_PENALTY 1.001

// A walk may come back to a face and still end. One that does so after this many edges is circling
// the tip of a cone.
enum { CIRCLING = 24 };

// A point on the plane of a face.
typedef struct {
    int face;
    Vec3 point;
    SampleState state;
} FacePoint;

static inline Vec3 edge_nearest(const LitFace *face, int edge, Vec3 point) {
    const Vec3 *corners = face->winding.points;
    return segment_nearest(corners[edge], corners[face_next(face, edge)], point);
}

// Whether a point is at least `depth` inside a face, or for a negative one at most that far
// outside.
static bool is_inside(const LitFace *face, Vec3 point, double depth) {
    for (int edge = 0; edge < face->winding.count; edge++)
        if (plane_distance(face->open.edges[edge].plane, point) < depth)
            return false;
    return true;
}

static double crossing_cost(const LitFace *face, int edge, Vec3 point) {
    const Vec3 gap = vec3_sub(edge_nearest(face, edge, point), point);
    return vec3_dot(gap, gap) * (face->neighbours[edge].face < 0 ? CREASE_PENALTY : 1);
}

// The nearest of the edges that a point is beyond, or -1.
static int edge_passed(const LitFace *face, Vec3 point) {
    int best = -1;
    double least = -1; // the cost of the best, once there is a second to compare it with
    for (int edge = 0; edge < face->winding.count; edge++) {
        if (!(plane_distance(face->open.edges[edge].plane, point) < -EDGE_EPSILON))
            continue;
        if (best >= 0 && least < 0)
            least = crossing_cost(face, best, point);
        const double cost = best < 0 ? -1 : crossing_cost(face, edge, point);
        if (best < 0 || cost < least) {
            best = edge;
            least = cost;
        }
    }
    return best;
}

// Folds a point over one edge after another until it lies on a face. At an edge that has no
// neighbour it stops.
static FacePoint walk(Arena *arena, const Scene *scene, FacePoint at) {
    Ints left = {0}; // the faces that it has been on
    for (;;) {
        const LitFace *face = &scene->faces.at[at.face];
        const int edge = edge_passed(face, at.point);
        if (edge < 0)
            return at;
        const Neighbour across = face->neighbours[edge];
        if (across.face < 0 ||
            (left.count >= CIRCLING && ints_hold(left.at, left.count, across.face)))
            return (FacePoint){at.face, edge_nearest(face, edge, at.point), SAMPLE_MOVED};
        const Plane leaving = face->open.edges[edge].plane;
        const Plane entering = scene->faces.at[across.face].open.edges[across.edge].plane;
        const double beyond = -plane_distance(leaving, at.point);
        at.point = vec3_step(at.point, vec3_add(leaving.normal, entering.normal), beyond);
        ARRAY_PUSH(arena, &left, at.face);
        at.face = across.face;
    }
}

// A point on an edge belongs to the lower-numbered face, so that both treat it alike.
static FacePoint yield_edge(const Scene *scene, FacePoint at) {
    for (int edge = 0; edge < scene->faces.at[at.face].winding.count; edge++) {
        const LitFace *face = &scene->faces.at[at.face];
        const int across = face->neighbours[edge].face;
        if (across >= 0 && across < at.face &&
            plane_distance(face->open.edges[edge].plane, at.point) < EDGE_EPSILON &&
            vec3_distance(edge_nearest(face, edge, at.point), at.point) < EDGE_EPSILON) {
            at.face = across;
            edge = -1; // start again, on that face
        }
    }
    return at;
}

// Steps back from the edges that have no neighbour, square to each: so two faces that meet at a
// wall put the sample that they share at the same place.
static Vec3 keep_off_edges(const LitFace *face, const OpenArea *area, Vec3 start) {
    Vec3 point = start;
    bool stepped = false;
    for (int edge = 0; edge < face->winding.count; edge++) {
        const EdgePlane *side = &area->edges[edge];
        const double shortfall = side->inset - plane_distance(side->plane, point);
        if (shortfall <= 0 || face->neighbours[edge].face >= 0)
            continue;
        const Vec3 gap = vec3_sub(edge_nearest(face, edge, point), point);
        if (vec3_dot(gap, gap) < side->inset * side->inset) {
            point = vec3_step(point, side->plane.normal, shortfall);
            stepped = true;
        }
    }
    if (!stepped || is_inside(face, point, -EDGE_EPSILON))
        return point;
    // In a sharp corner that leads off the face.
    const double share = 2 * area->inset / vec3_distance(start, face->centre);
    return vec3_lerp(start, face->centre, clamp_double(share, 0, 1));
}

// Whether a point of a clear face needs no test: only its corners, and its edges with faces that
// are not clear, can touch a wall.
static bool is_surely_open(const Scene *scene, int index, Vec3 point) {
    const LitFace *face = &scene->faces.at[index];
    const OpenArea *area = &face->open;
    int touched = 0;
    for (int edge = 0; edge < face->winding.count; edge++) {
        if (plane_distance(area->edges[edge].plane, point) > WALL_CLEARANCE)
            continue;
        const int across = face->neighbours[edge].face;
        if (touched++ || across < 0 || !scene->faces.at[across].open.is_clear)
            return false;
    }
    return true;
}

// The nearest point in the open on a face, or on one beside it. Every face that has this sample
// asks the same question, so they agree.
static FacePoint dig_out(const Scene *scene, FacePoint at) {
    const LitFace *face = &scene->faces.at[at.face];
    FacePoint best = {at.face, at.point, SAMPLE_BURIED};
    double least = 1e30;
    // Edge -1 stands for the face itself.
    for (int edge = -1; edge < face->winding.count; edge++) {
        const int index = edge < 0 ? at.face : face->neighbours[edge].face;
        if (index < 0 || !scene->faces.at[index].open.pieces.count ||
            (edge >= 0 && vec3_distance(edge_nearest(face, edge, at.point), at.point) > least))
            continue;
        const OpenArea *area = &scene->faces.at[index].open;
        const Vec3 point = area_nearest(area, at.point);
        const double distance = vec3_distance(point, at.point);
        if (distance < least - EDGE_EPSILON ||
            (distance < least + EDGE_EPSILON && index < best.face)) {
            const bool is_near = distance < area->inset + 2 * WALL_CLEARANCE;
            best = (FacePoint){index, point, is_near ? at.state : SAMPLE_MOVED};
            least = distance;
        }
    }
    return best;
}

// Returns the point lifted.
static FacePoint settle(const Scene *scene, FacePoint at) {
    const LitFace *face = &scene->faces.at[at.face];
    const OpenArea *area = &face->open;
    const Vec3 point = keep_off_edges(face, area, at.point);
    at.point = vec3_step(point, face->plane.normal, scene->rules->samples.lift);
    const bool is_open = (area->is_clear && is_surely_open(scene, at.face, point)) ||
                         (area->pieces.count && area_holds(scene, area, at.point));
    return is_open ? at : dig_out(scene, at);
}

// Most samples lie well within the largest open piece, and need no other test.
static bool is_in_core(const OpenArea *area, Vec3 point) {
    for (int edge = 0; edge < area->core_count; edge++)
        if (plane_distance(area->core[edge].plane, point) < area->inset)
            return false;
    return area->core_count > 0;
}

static FacePoint place(Arena *arena, const Scene *scene, int index, Vec3 point) {
    const LitFace *face = &scene->faces.at[index];
    const OpenArea *area = &face->open;
    if (is_in_core(area, point))
        return (FacePoint){index, vec3_step(point, face->plane.normal, scene->rules->samples.lift)};
    const FacePoint end = walk(arena, scene, (FacePoint){index, point, SAMPLE_IN_PLACE});
    if (end.state == SAMPLE_IN_PLACE && end.face != index &&
        is_in_core(&scene->faces.at[end.face].open, end.point))
        return (FacePoint){end.face, lift(scene, end.face, end.point)};
    const FacePoint at = settle(scene, yield_edge(scene, end));
    if (at.state != SAMPLE_BURIED || !area->pieces.count)
        return at;
    return (FacePoint){index, area_nearest(area, at.point), SAMPLE_MOVED};
}

GridPoint grid_point(Arena *arena, const Scene *scene, const LitFace *face, double s, double t) {
    const FacePoint at = place(arena, scene, face->index, luxel_point(face, s, t));
    return (GridPoint){vec3_narrow(at.point), face_normal_at(&scene->faces.at[at.face], at.point),
                       at.face, at.state};
}

// How many points in a row, `way` apart from `start` on, lie in an area's core; `most` at most.
static int run_in_core(const OpenArea *area, Vec3 start, Vec3 way, int most) {
    double count = area->core_count ? most : 0;
    for (int edge = 0; edge < area->core_count; edge++) {
        const double room = plane_distance(area->core[edge].plane, start) - area->inset;
        const double approach = -vec3_dot(area->core[edge].plane.normal, way);
        if (room < 0)
            return 0;
        if (room < approach * (count - 1))
            count = room / approach + 1;
    }
    return (int)count;
}

// Once a sample has come to a face of the same plane, those after it that lie in that face's core
// need no walk.
static void place_row(Arena *arena, const Scene *scene, const SampleGrid *grid, int row) {
    const LitFace *face = grid->face;
    const double t = grid->first + grid->step * row;
    const Vec3 way = vec3_scale(face->steps[0], grid->step);
    GridPoint *at = grid->at + row * grid->size[0];
    for (int s = 0; s < grid->size[0];) {
        at[s] = grid_point(arena, scene, face, grid->first + grid->step * s, t);
        const LitFace *host = &scene->faces.at[at[s].face];
        if (at[s++].state != SAMPLE_IN_PLACE || host->plane.dist != face->plane.dist ||
            !vec3_equal(host->plane.normal, face->plane.normal))
            continue;
        const Vec3 next = luxel_point(face, grid->first + grid->step * s, t);
        const Vec3f flat = vec3_narrow(host->plane.normal);
        for (int end = s + run_in_core(&host->open, next, way, grid->size[0] - s); s < end; s++) {
            const Vec3 point =
                lift(scene, host->index, luxel_point(face, grid->first + grid->step * s, t));
            at[s].point = vec3_narrow(point);
            at[s].normal = host->normals ? face_normal_at(host, point) : flat;
            at[s].face = host->index;
            at[s].state = SAMPLE_IN_PLACE;
        }
    }
}

SampleGrid *grid_place(Arena *arena, const Scene *scene, const LitFace *face, int density,
                       int margin) {
    SampleGrid *grid = NEW_RAW(arena, SampleGrid, 1);
    const double step = 1.0 / density;
    *grid = (SampleGrid){face, density, margin, step * (0.5 - margin) - 0.5, step};
    for (int axis = 0; axis < 2; axis++)
        grid->size[axis] = face->extent.size[axis] * density + 2 * margin;
    grid->count = grid->size[0] * grid->size[1];
    grid->at = NEW_RAW(arena, GridPoint, grid->count);
    grid->slots = NEW(arena, int, grid->count);
    for (int row = 0; row < grid->size[1]; row++)
        place_row(arena, scene, grid, row);
    return grid;
}
