#include "bsp/faces/mesh.h"

#include "bsp/faces/subdivide.h"
#include "bsp/tolerances.h"
#include "common/format/bspquery.h"

// Welding may move a vertex and both ends of the edge that it lies on.
#define ON_EDGE (2 * WELD)

// Twice the area of a triangle that a renderer may as well not have.
#define FLAT_TRIANGLE 0.05

static void weld_face(Arena *arena, Mesh *mesh, const Face *face) {
    Outline outline = {face, mesh->corners.count, 0};
    ARRAY_RESERVE(arena, &mesh->corners, face->winding.count);
    int *corners = mesh->corners.at + outline.first;
    for (int i = 0; i < face->winding.count; i++) {
        const int vertex = vertices_weld(&mesh->vertices, face->winding.points[i]);
        if (!ints_hold(corners, outline.count, vertex))
            corners[outline.count++] = vertex;
    }
    if (outline.count >= 3) {
        mesh->corners.count += outline.count;
        ARRAY_PUSH(arena, &mesh->outlines, outline);
    }
}

typedef struct {
    double along;
    int vertex;
} Junction;

typedef ARRAY(Junction) Junctions;

typedef struct {
    Arena *arena;
    const Vertices *vertices;
    const Settings *settings;
    Ints loop; // the face at hand
    Ints nearby;
    Junctions junctions;
    Ints corners;
    Outlines outlines;
} Mender;

// A vertex lies a little off the edge that takes it, which must not push a full lightmap over.
static bool still_fits(const Mender *mender, const int *old, int count, int vertex,
                       const BspTexinfo *texinfo) {
    const int steps = subdivide_steps(mender->settings->subdivide, texinfo);
    for (int k = 0; steps && k < 2; k++) {
        double low = 1e30, high = -1e30;
        for (int i = -1; i < count + mender->loop.count; i++) {
            const int corner = i < 0 ? vertex : i < count ? old[i] : mender->loop.at[i - count];
            const Vec3f stored = vec3_narrow(mender->vertices->points.at[corner]);
            low = min_double(low, texel_coordinate(texinfo->axes[k], stored));
            high = max_double(high, texel_coordinate(texinfo->axes[k], stored));
        }
        if (ceil(high / LUXEL_SIZE) - floor(low / LUXEL_SIZE) > steps)
            return false;
    }
    return true;
}

// Lists the vertices near a face, apart from its own.
static void find_nearby(Mender *mender, const int *old, int count) {
    Box box = box_empty();
    for (int i = 0; i < count; i++)
        box = box_with_point(box, mender->vertices->points.at[old[i]]);
    Ints *nearby = &mender->nearby;
    vertices_in_box(mender->vertices, box_padded(box, ON_EDGE), nearby);
    int kept = 0;
    for (int i = 0; i < nearby->count; i++)
        if (!ints_hold(old, count, nearby->at[i]))
            nearby->at[kept++] = nearby->at[i];
    nearby->count = kept;
}

// Takes from the nearby vertices those that lie along an edge, in order from its start.
static void find_junctions(Mender *mender, Vec3 start, Vec3 end) {
    Junctions *found = &mender->junctions;
    Ints *nearby = &mender->nearby;
    const double length = vec3_distance(start, end);
    const Vec3 direction = vec3_scale(vec3_sub(end, start), 1 / length);
    for (int i = nearby->count - 1; i >= 0; i--) {
        const Vec3 offset = vec3_sub(mender->vertices->points.at[nearby->at[i]], start);
        const double along = vec3_dot(offset, direction);
        const Vec3 aside = vec3_step(offset, direction, -along);
        if (vec3_dot(aside, aside) > ON_EDGE * ON_EDGE || along < WELD || along > length - WELD)
            continue;
        int k = ARRAY_PUSH(mender->arena, found, (Junction){0});
        for (; k > 0 && found->at[k - 1].along > along; k--)
            found->at[k] = found->at[k - 1];
        found->at[k] = (Junction){along, nearby->at[i]};
        nearby->at[i] = nearby->at[--nearby->count];
    }
}

// Sets the loop to a face's corners and every vertex that lies along its edges.
static void gather_loop(Mender *mender, const int *old, int count, const BspTexinfo *texinfo) {
    const Vec3 *points = mender->vertices->points.at;
    mender->loop.count = 0;
    if (mender->settings->tjunc != TJUNC_NONE)
        find_nearby(mender, old, count);
    for (int i = 0; i < count; i++) {
        ARRAY_PUSH(mender->arena, &mender->loop, old[i]);
        mender->junctions.count = 0;
        if (mender->nearby.count)
            find_junctions(mender, points[old[i]], points[old[i + 1 < count ? i + 1 : 0]]);
        for (int k = 0; k < mender->junctions.count; k++) {
            const int vertex = mender->junctions.at[k].vertex;
            if (still_fits(mender, old, count, vertex, texinfo))
                ARRAY_PUSH(mender->arena, &mender->loop, vertex);
        }
    }
}

static int wrapped(int index, int count) {
    return index < count ? index : index - count;
}

// Twice the area of the triangle from one corner to the edge that starts `step` corners on.
static double fan_area(const Mender *mender, const int *loop, int count, int start, int step) {
    const Vec3 *points = mender->vertices->points.at;
    const Vec3 apex = points[loop[start]];
    return vec3_length(vec3_cross(vec3_sub(points[loop[wrapped(start + step, count)]], apex),
                                  vec3_sub(points[loop[wrapped(start + step + 1, count)]], apex)));
}

// Renderers draw a face as a fan from its first corner. A flat triangle in that fan is dropped,
// and the T-junction that it mended opens again.
static int best_start(const Mender *mender, const int *loop, int count) {
    for (int start = 0; start < count; start++)
        if (fan_area(mender, loop, count, start, 1) > FLAT_TRIANGLE &&
            fan_area(mender, loop, count, start, count - 2) > FLAT_TRIANGLE)
            return start;
    return 0;
}

// The corner from which a diagonal to the opposite one leaves the most area in the smaller half.
static int best_diagonal(const Mender *mender, const int *loop, int count) {
    int best = 0;
    double most = -1;
    for (int start = 0; start < count; start += 1 + count / 64) {
        double halves[2] = {0, 0};
        for (int step = 1; step < count - 1; step++)
            halves[step >= count / 2] += fan_area(mender, loop, count, start, step);
        if (min_double(halves[0], halves[1]) > most) {
            most = min_double(halves[0], halves[1]);
            best = start;
        }
    }
    return best;
}

static void add_outline(Mender *mender, const Face *face, const int *loop, int count) {
    if (mender->settings->max_edges && count > mender->settings->max_edges) {
        const int start = best_diagonal(mender, loop, count);
        int *turned = NEW_RAW(mender->arena, int, count + 1);
        for (int i = 0; i <= count; i++)
            turned[i] = loop[wrapped(start + i, count)];
        add_outline(mender, face, turned, count / 2 + 1);
        add_outline(mender, face, turned + count / 2, count - count / 2 + 1);
        return;
    }
    const int start = count > face->winding.count ? best_start(mender, loop, count) : 0;
    ARRAY_PUSH(mender->arena, &mender->outlines, (Outline){face, mender->corners.count, count});
    for (int i = 0; i < count; i++)
        ARRAY_PUSH(mender->arena, &mender->corners, loop[wrapped(start + i, count)]);
}

Mesh mesh_build(Arena *arena, Faces faces, const CsgFile *csg, const Settings *settings) {
    Mesh mesh = {.vertices = {.arena = arena}};
    ARRAY_RESERVE(arena, &mesh.vertices.points, faces.count + faces.count / 2);
    ARRAY_RESERVE(arena, &mesh.corners, 5 * faces.count);
    ARRAY_RESERVE(arena, &mesh.outlines, faces.count);
    for (int i = 0; i < faces.count; i++)
        weld_face(arena, &mesh, &faces.at[i]);
    vertices_index(&mesh.vertices);

    Mender mender = {.arena = arena, .vertices = &mesh.vertices, .settings = settings};
    ARRAY_NEW(arena, &mender.loop, 64);
    ARRAY_RESERVE(arena, &mender.corners, 6 * faces.count);
    ARRAY_RESERVE(arena, &mender.outlines, faces.count + faces.count / 8);
    for (int i = 0; i < mesh.outlines.count; i++) {
        const Outline outline = mesh.outlines.at[i];
        gather_loop(&mender, mesh.corners.at + outline.first, outline.count,
                    &csg->texinfos.at[outline.face->source->texinfo]);
        add_outline(&mender, outline.face, mender.loop.at, mender.loop.count);
    }
    mesh.corners = mender.corners;
    mesh.outlines = mender.outlines;
    return mesh;
}
