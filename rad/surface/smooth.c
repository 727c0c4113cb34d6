// Neighbours across edges, and the normals that run smoothly over them.
#include "rad/surface/surfaces.h"

// A right angle, within a float's rounding.
#define RIGHT_ANGLE_COSINE 1e-5

// At the tip of a spike the mean normal points along the face, and would leave it black. Further
// than this from the face's own, about 75 degrees, it is not used.
#define SPIKE_COSINE 0.25

// More faces than this never meet at a point, but a fan of a damaged BSP need not close.
enum { MAX_FAN = 128 };

typedef struct {
    Scene *scene;
    SmoothTest test;
    const void *context;
    NormalBlend blend;
    // The edges that start at vertex v are leaving[firsts[v]] up to leaving[firsts[v + 1]].
    int *firsts;
    Neighbour *leaving;
} Smoothing;

static int vertex_of(const Scene *scene, int surface, int corner) {
    return bsp_face_vertex(&scene->bsp, &scene->bsp.faces.at[surface], corner);
}

// By vertices rather than by the BSP's edges, which compilers do not always share.
static void index_edges(Arena *arena, Smoothing *smoothing) {
    const Scene *scene = smoothing->scene;
    const int vertices = scene->bsp.vertices.count;
    // Counted two places on, so that filling, which advances each start, leaves them in place.
    int *firsts = smoothing->firsts = NEW(arena, int, vertices + 2);
    for (int i = 0; i < scene->surfaces.count; i++)
        for (int edge = 0; edge < scene->surfaces.at[i].winding.count; edge++)
            firsts[vertex_of(scene, i, edge) + 2]++;
    for (int v = 0; v < vertices; v++)
        firsts[v + 2] += firsts[v + 1];
    smoothing->leaving = NEW_RAW(arena, Neighbour, firsts[vertices + 1]);
    for (int i = 0; i < scene->surfaces.count; i++)
        for (int edge = 0; edge < scene->surfaces.at[i].winding.count; edge++)
            smoothing->leaving[firsts[vertex_of(scene, i, edge) + 1]++] = (Neighbour){i, edge};
}

// Of the faces that run the other way along an edge, the one that bends least.
static Neighbour neighbour_across(const Smoothing *smoothing, int index, int edge) {
    const Scene *scene = smoothing->scene;
    const Surface *surface = &scene->surfaces.at[index];
    const int from = vertex_of(scene, index, edge);
    const int to = vertex_of(scene, index, surface_next(surface, edge));
    Neighbour best = {-1, -1};
    double best_cosine = RIGHT_ANGLE_COSINE;
    for (int i = smoothing->firsts[to]; i < smoothing->firsts[to + 1]; i++) {
        const Neighbour candidate = smoothing->leaving[i];
        const Surface *other = &scene->surfaces.at[candidate.surface];
        if (other == surface || !other->has_lightmap || other->model != surface->model ||
            other->family != surface->family ||
            vertex_of(scene, candidate.surface, surface_next(other, candidate.edge)) != from)
            continue;
        const double cosine = vec3_dot(surface->plane.normal, other->plane.normal);
        if (cosine > best_cosine &&
            (cosine > FLAT_COSINE || smoothing->test(smoothing->context, surface, other, cosine))) {
            best = candidate;
            best_cosine = cosine;
        }
    }
    return best;
}

static void find_neighbours(void *context, int index, Worker *worker) {
    const Smoothing *smoothing = context;
    Surface *surface = &smoothing->scene->surfaces.at[index];
    Neighbour *neighbours = NEW_RAW(&worker->arena, Neighbour, surface->winding.count);
    for (int edge = 0; edge < surface->winding.count; edge++)
        neighbours[edge] =
            surface->has_lightmap ? neighbour_across(smoothing, index, edge) : (Neighbour){-1, -1};
    surface->neighbours = neighbours;
}

typedef struct {
    const Surface *surface;
    int corner;
} Corner;

static int previous(const Surface *surface, int index) {
    return (index ? index : surface->winding.count) - 1;
}

// The same vertex as a corner of the next face round it; a null surface where the fan ends.
static Corner turn(const Scene *scene, Corner at, bool forwards) {
    const Neighbour across =
        at.surface->neighbours[forwards ? at.corner : previous(at.surface, at.corner)];
    if (across.surface < 0)
        return (Corner){NULL, 0};
    const Surface *other = &scene->surfaces.at[across.surface];
    return (Corner){other, forwards ? surface_next(other, across.edge) : across.edge};
}

static int collect_fan(const Scene *scene, Corner start, Corner fan[MAX_FAN]) {
    int count = 0;
    Corner at = start;
    do {
        fan[count++] = at;
        at = turn(scene, at, true);
    } while (at.surface && at.surface != start.surface && count < MAX_FAN);
    if (!at.surface)
        for (at = turn(scene, start, false); at.surface && count < MAX_FAN;
             at = turn(scene, at, false))
            fan[count++] = at;
    return count;
}

static double corner_angle(Corner at) {
    const Vec3 *points = at.surface->winding.points;
    const Vec3 back = vec3_sub(points[previous(at.surface, at.corner)], points[at.corner]);
    const Vec3 ahead = vec3_sub(points[surface_next(at.surface, at.corner)], points[at.corner]);
    return acos_degrees(vec3_dot(vec3_unit(back), vec3_unit(ahead)));
}

static Vec3 corner_normal(const Scene *scene, Corner corner) {
    Corner fan[MAX_FAN];
    const int count = collect_fan(scene, corner, fan);
    const Vec3 own = corner.surface->plane.normal;
    bool flat = true;
    for (int i = 1; i < count; i++)
        flat &= vec3_dot(fan[i].surface->plane.normal, own) > FLAT_COSINE;
    if (flat)
        return own;
    Vec3 sum = vec3(0, 0, 0);
    for (int i = 0; i < count; i++)
        sum = vec3_step(sum, fan[i].surface->plane.normal, corner_angle(fan[i]));
    sum = vec3_unit(sum);
    return vec3_dot(sum, own) > SPIKE_COSINE ? sum : own;
}

static Vec3f edge_normal(const Smoothing *smoothing, const Surface *surface, const Vec3f *normals,
                         int edge) {
    if (smoothing->blend == BLEND_CORNERS)
        return vec3f_lerp(normals[2 * edge], normals[2 * surface_next(surface, edge)], 0.5f);
    const int across = surface->neighbours[edge].surface;
    const Surface *other = across < 0 ? surface : &smoothing->scene->surfaces.at[across];
    return vec3_narrow(vec3_unit(vec3_add(surface->plane.normal, other->plane.normal)));
}

static void find_normals(void *context, int index, Worker *worker) {
    const Smoothing *smoothing = context;
    Surface *surface = &smoothing->scene->surfaces.at[index];
    const int count = surface->winding.count;
    Vec3f *normals = NEW_RAW(&worker->scratch, Vec3f, 2 * count + 1);
    Vec3 sum = vec3(0, 0, 0);
    bool flat = true;
    for (int i = 0; i < count; i++) {
        const Vec3 normal = corner_normal(smoothing->scene, (Corner){surface, i});
        normals[2 * i] = vec3_narrow(normal);
        sum = vec3_add(sum, normal);
        flat &= vec3_equal(normal, surface->plane.normal);
    }
    if (flat)
        return;
    for (int i = 0; i < count; i++)
        normals[2 * i + 1] = edge_normal(smoothing, surface, normals, i);
    normals[2 * count] = vec3_narrow(
        smoothing->blend == BLEND_CORNERS ? vec3_scale(sum, 1.0 / count) : surface->plane.normal);
    surface->normals = COPY(&worker->arena, Vec3f, normals, 2 * count + 1);
}

void surfaces_smooth(Scene *scene, SmoothTest test, const void *context, NormalBlend blend) {
    Arena scratch = {0};
    Smoothing smoothing = {scene, test, context, blend};
    index_edges(&scratch, &smoothing);
    parallel_for(scene->run->worker, scene->surfaces.count, find_neighbours, &smoothing);
    parallel_for(scene->run->worker, scene->surfaces.count, find_normals, &smoothing);
    arena_free(&scratch);
}

// The face is a fan of triangles from its centre, two to an edge.
Vec3f surface_normal_at(const Surface *surface, Vec3 point) {
    if (!surface->normals)
        return vec3_narrow(surface->plane.normal);
    const Vec3 *corners = surface->winding.points;
    const int count = surface->winding.count;
    const Vec3f centre = surface->normals[2 * count];
    // Its product with a spoke is twice the area between that spoke and the point.
    const Vec3 sweep = vec3_cross(surface->plane.normal, vec3_sub(point, surface->centre));
    for (int i = 0; i < count; i++) {
        const int next = surface_next(surface, i);
        const Vec3 from = vec3_sub(corners[i], surface->centre);
        const Vec3 to = vec3_sub(corners[next], surface->centre);
        const double share_to = vec3_dot(sweep, from), share_from = -vec3_dot(sweep, to);
        if (share_to < 0 || share_from < 0)
            continue;
        const double area = vec3_dot(vec3_cross(to, from), surface->plane.normal);
        if (area < 1e-9)
            continue;
        const float of_corner = (float)(fabs(share_from - share_to) / area);
        const float of_middle = (float)(2 * min_double(share_from, share_to) / area);
        Vec3f normal = vec3f_scale(centre, 1 - of_corner - of_middle);
        normal =
            vec3f_step(normal, surface->normals[2 * (share_from > share_to ? i : next)], of_corner);
        return vec3f_unit(vec3f_step(normal, surface->normals[2 * i + 1], of_middle));
    }
    return vec3f_unit(centre);
}
