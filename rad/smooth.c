// Neighbours across edges, and the normals that run smoothly over them.
#include "rad/placement.h"

// At the tip of a spike the mean normal points along the face, and would leave it black. Further
// than this from the face's own, about 75 degrees, it is not used.
#define SPIKE_COSINE 0.25

// Angles are typed in whole degrees and met exactly by cylinders, so rounding must not decide.
#define COSINE_SLACK 1e-5

#define JUST_UNDER_SQUARE 89.99 // degrees

// An edge is concave if one face's centre is further than this before the other's plane.
#define CONCAVE_HEIGHT 0.1

typedef struct {
    int face, edge;
    int end; // the vertex
} LeavingEdge;

// What most edges need to know of the face across them, small enough to stay in the cache.
typedef struct {
    Vec3f normal;
    int model, family;
    bool has_lightmap, bends;
} FaceKind;

typedef struct {
    Scene *scene;
    FaceKind *kinds;

    // The edges that start at vertex v are leaving[firsts[v]] up to leaving[firsts[v + 1]].
    int *firsts;
    LeavingEdge *leaving;
} Smoothing;

static int vertex_of(const Scene *scene, int face, int corner) {
    return bsp_face_vertex(&scene->bsp, &scene->bsp.faces.at[face], corner);
}

// By vertices rather than by the BSP's edges, which compilers do not always share.
static void index_edges(Arena *arena, Smoothing *smoothing) {
    const Bsp *bsp = &smoothing->scene->bsp;
    const int vertices = bsp->vertices.count;
    // Counted two places on, so that filling, which advances each start, leaves them in place.
    int *firsts = smoothing->firsts = NEW(arena, int, vertices + 2);
    for (int i = 0; i < bsp->faces.count; i++)
        for (int edge = 0; edge < bsp->faces.at[i].edge_count; edge++)
            firsts[bsp_face_vertex(bsp, &bsp->faces.at[i], edge) + 2]++;
    for (int v = 0; v < vertices; v++)
        firsts[v + 2] += firsts[v + 1];
    smoothing->leaving = NEW_RAW(arena, LeavingEdge, firsts[vertices + 1]);
    for (int i = 0; i < bsp->faces.count; i++) {
        const BspFace *face = &bsp->faces.at[i];
        for (int edge = 0; edge < face->edge_count; edge++) {
            const int end = bsp_face_vertex(bsp, face, edge + 1 < face->edge_count ? edge + 1 : 0);
            smoothing->leaving[firsts[bsp_face_vertex(bsp, face, edge) + 1]++] =
                (LeavingEdge){i, edge, end};
        }
    }
}

// Whether light is to run smoothly between two faces that meet at an angle of this cosine.
static bool is_smooth(const Scene *scene, const LitFace *a, const LitFace *b, double cosine) {
    const Material *one = material_of(scene, a->index), *other = material_of(scene, b->index);
    const bool concave = plane_distance(a->plane, b->centre) > CONCAVE_HEIGHT;
    double angle = concave ? min_float(one->concave_angle, other->concave_angle)
                           : min_float(one->smooth_angle, other->smooth_angle);
    if (one->smooth_group != other->smooth_group && scene->options.smooth_between >= 0)
        angle = min_double(angle, scene->options.smooth_between);
    // In both games' compilers a box stays sharp at 90, and in Half-Life's at any angle.
    if (angle == 90 || (angle > 90 && !scene->rules->samples.smooths_past_square))
        angle = JUST_UNDER_SQUARE;
    return angle > 0 && cosine >= cos_degrees(min_double(angle, 180)) - COSINE_SLACK;
}

static void find_kind(void *context, int index, Worker *worker) {
    (void)worker;
    const Smoothing *smoothing = context;
    const LitFace *face = &smoothing->scene->faces.at[index];
    const Material *material = material_of(smoothing->scene, index);
    const bool bends =
        face->has_lightmap && (material->smooth_angle > 0 || material->concave_angle > 0);
    smoothing->kinds[index] = (FaceKind){vec3_narrow(face->plane.normal), face->model,
                                         material->family, face->has_lightmap, bends};
}

// Of the faces that run the other way along an edge, the one that bends least.
static Neighbour neighbour_across(const Smoothing *smoothing, int index, int from, int to) {
    const LitFace *faces = smoothing->scene->faces.at;
    const FaceKind *own = &smoothing->kinds[index];
    Neighbour best = {-1, -1};
    double best_cosine = -FLAT_COSINE; // back to back, two faces have no mean normal
    for (int i = smoothing->firsts[to]; i < smoothing->firsts[to + 1]; i++) {
        const LeavingEdge candidate = smoothing->leaving[i];
        const FaceKind *other = &smoothing->kinds[candidate.face];
        if (candidate.end != from || other == own || other->has_lightmap != own->has_lightmap ||
            other->model != own->model || other->family != own->family)
            continue;
        const double cosine = vec3_dot(vec3_widen(own->normal), vec3_widen(other->normal));
        if (cosine > best_cosine &&
            (cosine > FLAT_COSINE || (own->bends && is_smooth(smoothing->scene, &faces[index],
                                                              &faces[candidate.face], cosine)))) {
            best = (Neighbour){candidate.face, candidate.edge};
            best_cosine = cosine;
        }
    }
    return best;
}

static void find_neighbours(void *context, int index, Worker *worker) {
    const Smoothing *smoothing = context;
    Scene *scene = smoothing->scene;
    const int count = scene->bsp.faces.at[index].edge_count;
    Neighbour *neighbours = NEW_RAW(&worker->arena, Neighbour, count);
    for (int edge = 0; edge < count; edge++)
        neighbours[edge] =
            neighbour_across(smoothing, index, vertex_of(scene, index, edge),
                             vertex_of(scene, index, edge + 1 < count ? edge + 1 : 0));
    scene->faces.at[index].neighbours = neighbours;
}

typedef struct {
    const LitFace *face;
    int corner;
} FaceCorner;

static int previous(const LitFace *face, int index) {
    return (index ? index : face->winding.count) - 1;
}

// The same vertex as a corner of the next face round it; a null face where the fan ends.
static FaceCorner turn(const Scene *scene, FaceCorner at, bool forwards) {
    const Neighbour across =
        at.face->neighbours[forwards ? at.corner : previous(at.face, at.corner)];
    if (across.face < 0)
        return (FaceCorner){NULL, 0};
    const LitFace *other = &scene->faces.at[across.face];
    return (FaceCorner){other, forwards ? face_next(other, across.edge) : across.edge};
}

// Lists the corners round a vertex that smooth edges join. Where three faces share an edge, a fan
// may circle without coming back to its start; but none has more corners than meet at its vertex.
static int collect_fan(const Scene *scene, FaceCorner start, FaceCorner *fan, int most) {
    int count = 0;
    FaceCorner at = start;
    do {
        fan[count++] = at;
        at = turn(scene, at, true);
    } while (at.face && at.face != start.face && count < most);
    if (!at.face)
        for (at = turn(scene, start, false); at.face && count < most; at = turn(scene, at, false))
            fan[count++] = at;
    return count;
}

static double corner_angle(FaceCorner at) {
    const Vec3 *points = at.face->winding.points;
    const Vec3 back = vec3_sub(points[previous(at.face, at.corner)], points[at.corner]);
    const Vec3 ahead = vec3_sub(points[face_next(at.face, at.corner)], points[at.corner]);
    return acos_degrees(vec3_dot(vec3_unit(back), vec3_unit(ahead)));
}

static Vec3 corner_normal(const Smoothing *smoothing, Arena *scratch, FaceCorner corner) {
    const int vertex = vertex_of(smoothing->scene, corner.face->index, corner.corner);
    const int most = smoothing->firsts[vertex + 1] - smoothing->firsts[vertex];
    FaceCorner *fan = NEW_RAW(scratch, FaceCorner, most);
    const int count = collect_fan(smoothing->scene, corner, fan, most);
    const Vec3 own = corner.face->plane.normal;
    bool flat = true;
    for (int i = 1; i < count; i++)
        flat &= vec3_dot(fan[i].face->plane.normal, own) > FLAT_COSINE;
    if (flat)
        return own;
    Vec3 sum = vec3(0, 0, 0);
    for (int i = 0; i < count; i++)
        sum = vec3_step(sum, fan[i].face->plane.normal, corner_angle(fan[i]));
    sum = vec3_unit(sum);
    return vec3_dot(sum, own) > SPIKE_COSINE ? sum : own;
}

static Vec3f edge_normal(const Smoothing *smoothing, const LitFace *face, const Vec3f *normals,
                         int edge) {
    if (smoothing->scene->rules->samples.normals == BLEND_CORNERS)
        return vec3f_lerp(normals[2 * edge], normals[2 * face_next(face, edge)], 0.5f);
    const int across = face->neighbours[edge].face;
    const LitFace *other = across < 0 ? face : &smoothing->scene->faces.at[across];
    return vec3_narrow(vec3_unit(vec3_add(face->plane.normal, other->plane.normal)));
}

static void find_normals(void *context, int index, Worker *worker) {
    const Smoothing *smoothing = context;
    LitFace *face = &smoothing->scene->faces.at[index];
    const int count = face->winding.count;
    Vec3f *normals = NEW_RAW(&worker->scratch, Vec3f, 2 * count + 1);
    Vec3 sum = vec3(0, 0, 0);
    bool flat = true;
    for (int i = 0; i < count; i++) {
        const Vec3 normal = corner_normal(smoothing, &worker->scratch, (FaceCorner){face, i});
        normals[2 * i] = vec3_narrow(normal);
        sum = vec3_add(sum, normal);
        flat &= vec3_equal(normal, face->plane.normal);
    }
    if (flat)
        return;
    for (int i = 0; i < count; i++)
        normals[2 * i + 1] = edge_normal(smoothing, face, normals, i);
    normals[2 * count] = vec3_narrow(smoothing->scene->rules->samples.normals == BLEND_CORNERS
                                         ? vec3_scale(sum, 1.0 / count)
                                         : face->plane.normal);
    face->normals = COPY(&worker->arena, Vec3f, normals, 2 * count + 1);
}

void faces_smooth(Scene *scene, Worker *worker) {
    Arena scratch = {0};
    Smoothing smoothing = {scene, NEW_RAW(&scratch, FaceKind, scene->faces.count)};
    index_edges(&scratch, &smoothing);
    faces_each(scene, worker, find_kind, &smoothing);
    faces_each(scene, worker, find_neighbours, &smoothing);
    bool has_bends = false;
    for (int i = 0; i < scene->faces.count; i++)
        has_bends |= smoothing.kinds[i].bends;
    if (has_bends)
        faces_each(scene, worker, find_normals, &smoothing);
    arena_free(&scratch);
}

Vec3f face_normal_at(const Scene *scene, const LitFace *face, Vec3f point) {
    GridPoint at = {point, vec3_narrow(face->plane.normal)};
    if (face->normals)
        SIMD_PICK(scene->run->simd, bend_normals)(face, &at, 1);
    return at.normal;
}
