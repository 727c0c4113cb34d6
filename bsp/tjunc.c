// Welds the faces' corners into shared vertices, and mends T-junctions. Where a vertex of one face
// lies along an edge of another, a renderer leaves sparkling gaps, unless that edge has it too.
#include "bsp/bsp.h"

// Buckets are this wide, and offset so that their walls miss the places where mappers build.
#define BUCKET 4.0
#define BUCKET_OFFSET (65536 * BUCKET + 0.3)

enum { LEAF_SIZE = 16 };

typedef struct {
    Box box;
    int first, count; // of `order`
    int second_child; // the first follows its parent; 0 in a leaf
} VertexNode;

// A model's vertices: a hash of buckets to weld by, and then a tree of boxes to search by.
typedef struct {
    Arena *arena;
    VertexPoints points;
    HashTable lookup;
    ARRAY(VertexNode) nodes;
    int *order;
} VertexSet;

static int64_t bucket_of(double coordinate) {
    return (int64_t)((coordinate + BUCKET_OFFSET) / BUCKET);
}

static uint64_t bucket_hash(int64_t x, int64_t y, int64_t z) {
    return hash_u64((uint64_t)x << 42 ^ (uint64_t)y << 21 ^ (uint64_t)z);
}

static int find_in_bucket(const VertexSet *vertices, uint64_t hash, Vec3 point) {
    for (HashProbe probe = hash_probe(&vertices->lookup, hash); hash_next(&probe);)
        if (points_within(vertices->points.at[probe.index], point, WELD))
            return probe.index;
    return -1;
}

// The vertex within WELD of a point, added if there is none. A point that near the grid moves
// on to it first, so a corner on the grid never moves.
static int vertices_weld(VertexSet *vertices, Vec3 point) {
    const Vec3 on_grid = nearest_on_grid(point);
    if (points_within(point, on_grid, WELD))
        point = on_grid;
    int64_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = bucket_of(point.v[axis] - WELD);
        high[axis] = bucket_of(point.v[axis] + WELD);
    }
    for (int64_t x = low[0]; x <= high[0]; x++)
        for (int64_t y = low[1]; y <= high[1]; y++)
            for (int64_t z = low[2]; z <= high[2]; z++) {
                const int found = find_in_bucket(vertices, bucket_hash(x, y, z), point);
                if (found >= 0)
                    return found;
            }
    const int index = ARRAY_PUSH(vertices->arena, &vertices->points, point);
    hash_insert(vertices->arena, &vertices->lookup,
                bucket_hash(bucket_of(point.x), bucket_of(point.y), bucket_of(point.z)), index);
    return index;
}

// Halves the box across its longest axis. Welded vertices are distinct, so neither half is empty.
static void index_range(VertexSet *vertices, int first, int count) {
    int *order = vertices->order + first;
    Box box = box_empty();
    for (int i = 0; i < count; i++)
        box = box_with_point(box, vertices->points.at[order[i]]);
    const VertexNode node = {box, first, count, 0};
    const int index = ARRAY_PUSH(vertices->arena, &vertices->nodes, node);
    if (count <= LEAF_SIZE)
        return;
    const int axis = vec3_major_axis(box_size(box));
    const double middle = box_centre(box).v[axis];
    int below = 0;
    for (int i = 0; i < count; i++) {
        const int vertex = order[i];
        order[i] = order[below];
        order[below] = vertex;
        below += vertices->points.at[vertex].v[axis] < middle;
    }
    index_range(vertices, first, below);
    vertices->nodes.at[index].second_child = vertices->nodes.count;
    index_range(vertices, first + below, count - below);
}

// Call once all are welded, before any search.
static void vertices_index(VertexSet *vertices) {
    vertices->order = NEW_RAW(vertices->arena, int, vertices->points.count);
    for (int i = 0; i < vertices->points.count; i++)
        vertices->order[i] = i;
    ARRAY_RESERVE(vertices->arena, &vertices->nodes, vertices->points.count / 2);
    index_range(vertices, 0, vertices->points.count);
}

// Adds the vertices that lie in a box. Which of a leaf's do is too random to branch on.
static void search_node(Arena *arena, const VertexSet *vertices, int index, const Box *box,
                        Ints *found) {
    for (;;) {
        const VertexNode *node = &vertices->nodes.at[index];
        if (box_gap(node->box, *box) > 0)
            return;
        if (!node->second_child) {
            ARRAY_RESERVE(arena, found, node->count);
            int count = found->count;
            for (int i = node->first; i < node->first + node->count; i++) {
                const Vec3 point = vertices->points.at[vertices->order[i]];
                found->at[count] = vertices->order[i];
                count += box_gap(*box, (Box){point, point}) <= 0;
            }
            found->count = count;
            return;
        }
        search_node(arena, vertices, index + 1, box, found);
        index = node->second_child;
    }
}

typedef struct {
    VertexSet *vertices;
    Arena *scratch;
    VertexLoops *loops;
    const NodeFace *face;
    const BspTexinfo *texinfo;
    int steps;
} FaceWelder;

enum { MOST_RECUTS = 3 };

// Welding may move a corner over a luxel line. If the lightmap was full, the face is cut again.
static void weld_face(const FaceWelder *welder, Winding winding, int recuts) {
    Arena *arena = welder->vertices->arena;
    int *corners = NEW_RAW(arena, int, winding.count), count = 0;
    Vec3 *points = NEW_RAW(welder->scratch, Vec3, winding.count);
    bool has_moved = false;
    for (int i = 0; i < winding.count; i++) {
        const int vertex = vertices_weld(welder->vertices, winding.points[i]);
        points[count] = welder->vertices->points.at[vertex];
        has_moved |= !points_within(points[count], winding.points[i], 0);
        if (!ints_hold(corners, count, vertex))
            corners[count++] = vertex;
    }
    if (count < 3)
        return;
    const Winding welded = {points, count};
    if (!has_moved || recuts == MOST_RECUTS ||
        lightmap_fits(welded, welder->texinfo, welder->steps)) {
        ARRAY_PUSH(arena, welder->loops, (VertexLoop){welder->face, corners, count});
        return;
    }
    Windings parts = {0};
    subdivide_winding(welder->scratch, welded, welder->texinfo, welder->steps, &parts);
    for (int i = 0; i < parts.count; i++)
        weld_face(welder, parts.at[i], recuts + 1);
}

static VertexLoops weld_faces(Arena *scratch, VertexSet *vertices, FaceBatches batches,
                              const CsgFile *csg, int size) {
    int count = 0;
    for (int i = 0; i < batches.count; i++)
        count += batches.at[i].count;
    VertexLoops loops = {0};
    ARRAY_RESERVE(vertices->arena, &loops, count);
    ARRAY_RESERVE(vertices->arena, &vertices->points, count + count / 2);
    vertices->lookup = hash_table_for(vertices->arena, count + count / 2);
    for (int i = 0; i < batches.count; i++)
        for (int k = 0; k < batches.at[i].count; k++) {
            const NodeFace *face = &batches.at[i].at[k];
            const BspTexinfo *texinfo = &csg->texinfos.at[face->source->texinfo];
            const ArenaMark mark = arena_mark(scratch);
            weld_face(&(FaceWelder){vertices, scratch, &loops, face, texinfo,
                                    subdivide_steps(size, texinfo)},
                      face->winding, 0);
            arena_release(scratch, mark);
        }
    return loops;
}

typedef struct {
    double along;
    int vertex;
} TJunction;

typedef ARRAY(TJunction) TJunctions;

typedef struct {
    Arena *arena, *scratch;
    const VertexSet *vertices;
    const BspOptions *options;
    Ints loop;            // the face at hand
    VertexPoints outline; // its corners and the vertices that it has taken, in no order
    Ints nearby;
    TJunctions junctions;
    VertexLoops loops;
} JunctionMender;

// A vertex lies a little off the edge that takes it, which must not push a full lightmap over.
static bool still_fits(JunctionMender *mender, int vertex, const BspTexinfo *texinfo) {
    VertexPoints *outline = &mender->outline;
    ARRAY_PUSH(mender->scratch, outline, mender->vertices->points.at[vertex]);
    const bool fits = lightmap_fits((Winding){outline->at, outline->count}, texinfo,
                                    subdivide_steps(mender->options->subdivide, texinfo));
    outline->count -= !fits;
    return fits;
}

// Lists the vertices near a face, apart from its own.
static void find_nearby(JunctionMender *mender, const int *old, int count) {
    Box box = box_empty();
    for (int i = 0; i < count; i++)
        box = box_with_point(box, mender->vertices->points.at[old[i]]);
    Ints *nearby = &mender->nearby;
    nearby->count = 0;
    box = box_padded(box, ON_EDGE);
    search_node(mender->scratch, mender->vertices, 0, &box, nearby);
    if (nearby->count == count) // its own corners, and no more
        nearby->count = 0;
    int kept = 0;
    for (int i = 0; i < nearby->count; i++) {
        int matches = 0;
        for (int k = 0; k < count; k++)
            matches += old[k] == nearby->at[i];
        nearby->at[kept] = nearby->at[i];
        kept += !matches;
    }
    nearby->count = kept;
}

// Takes from the nearby vertices those that lie along an edge, in order from its start.
static void find_junctions(JunctionMender *mender, Vec3 start, Vec3 end) {
    TJunctions *found = &mender->junctions;
    Ints *nearby = &mender->nearby;
    const double length = vec3_distance(start, end);
    const Vec3 direction = vec3_scale(vec3_sub(end, start), 1 / length);
    for (int i = nearby->count - 1; i >= 0; i--) {
        const Vec3 offset = vec3_sub(mender->vertices->points.at[nearby->at[i]], start);
        const double along = vec3_dot(offset, direction);
        const Vec3 aside = vec3_step(offset, direction, -along);
        if (vec3_dot(aside, aside) > ON_EDGE * ON_EDGE || along < WELD || along > length - WELD)
            continue;
        int k = ARRAY_PUSH(mender->scratch, found, (TJunction){0});
        for (; k > 0 && found->at[k - 1].along > along; k--)
            found->at[k] = found->at[k - 1];
        found->at[k] = (TJunction){along, nearby->at[i]};
        nearby->at[i] = nearby->at[--nearby->count];
    }
}

// Sets the loop to a face's corners and every vertex that lies along its edges.
static void gather_loop(JunctionMender *mender, const int *old, int count,
                        const BspTexinfo *texinfo) {
    const Vec3 *points = mender->vertices->points.at;
    mender->loop.count = mender->outline.count = 0;
    for (int i = 0; i < count; i++)
        ARRAY_PUSH(mender->scratch, &mender->outline, points[old[i]]);
    if (mender->options->tjunc != TJUNC_NONE)
        find_nearby(mender, old, count);
    for (int i = 0; i < count; i++) {
        ARRAY_PUSH(mender->scratch, &mender->loop, old[i]);
        mender->junctions.count = 0;
        if (mender->nearby.count)
            find_junctions(mender, points[old[i]], points[old[i + 1 < count ? i + 1 : 0]]);
        for (int k = 0; k < mender->junctions.count; k++) {
            const int vertex = mender->junctions.at[k].vertex;
            if (still_fits(mender, vertex, texinfo))
                ARRAY_PUSH(mender->scratch, &mender->loop, vertex);
        }
    }
}

static int wrapped(int index, int count) {
    return index < count ? index : index - count;
}

// Twice the area of the triangle from one corner to the edge that starts `step` corners on.
static double fan_area(const JunctionMender *mender, const int *loop, int count, int start,
                       int step) {
    const Vec3 *points = mender->vertices->points.at;
    const Vec3 apex = points[loop[start]];
    return vec3_length(vec3_cross(vec3_sub(points[loop[wrapped(start + step, count)]], apex),
                                  vec3_sub(points[loop[wrapped(start + step + 1, count)]], apex)));
}

// Renderers draw a face as a fan from its first corner. A flat triangle in that fan is dropped,
// and the T-junction that it mended opens again.
static int best_start(const JunctionMender *mender, const int *loop, int count) {
    for (int start = 0; start < count; start++)
        if (fan_area(mender, loop, count, start, 1) > FLAT_TRIANGLE &&
            fan_area(mender, loop, count, start, count - 2) > FLAT_TRIANGLE)
            return start;
    return 0;
}

// The corner from which a diagonal to the opposite one leaves the most area in the smaller half.
static int best_diagonal(const JunctionMender *mender, const int *loop, int count) {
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

static void add_loop(JunctionMender *mender, const NodeFace *face, const int *loop, int count) {
    if (mender->options->max_edges && count > mender->options->max_edges) {
        const int start = best_diagonal(mender, loop, count);
        int *turned = NEW_RAW(mender->scratch, int, count + 1);
        for (int i = 0; i <= count; i++)
            turned[i] = loop[wrapped(start + i, count)];
        add_loop(mender, face, turned, count / 2 + 1);
        add_loop(mender, face, turned + count / 2, count - count / 2 + 1);
        return;
    }
    const int start = count > face->winding.count ? best_start(mender, loop, count) : 0;
    int *corners = NEW_RAW(mender->arena, int, count);
    for (int i = 0; i < count; i++)
        corners[i] = loop[wrapped(start + i, count)];
    ARRAY_PUSH(mender->arena, &mender->loops, (VertexLoop){face, corners, count});
}

typedef struct {
    NodeArenas arenas;
    const CsgFile *csg;
    const BspOptions *options;
    VertexSet vertices;
    VertexLoops welded;
    VertexLoops *mended; // by batch
} Mending;

static void mend_batch(void *context, int batch, Worker *worker) {
    const Mending *mending = context;
    const int first = batch * BATCH, count = min_int(BATCH, mending->welded.count - first);
    JunctionMender mender = {node_arena(mending->arenas, worker), &worker->scratch,
                             &mending->vertices, mending->options};
    ARRAY_RESERVE(mender.scratch, &mender.loop, 64);
    ARRAY_RESERVE(mender.scratch, &mender.nearby, 64);
    ARRAY_RESERVE(mender.arena, &mender.loops, count);
    for (int i = first; i < first + count; i++) {
        const VertexLoop welded = mending->welded.at[i];
        gather_loop(&mender, welded.corners, welded.count,
                    &mending->csg->texinfos.at[welded.face->source->texinfo]);
        add_loop(&mender, welded.face, mender.loop.at, mender.loop.count);
    }
    mending->mended[batch] = mender.loops;
}

FaceMesh fix_tjunctions(Worker *worker, NodeArenas arenas, FaceBatches batches, const CsgFile *csg,
                        const BspOptions *options) {
    Arena *arena = node_arena(arenas, worker);
    Mending mending = {arenas, csg, options, {arena}};
    mending.welded =
        weld_faces(&worker->scratch, &mending.vertices, batches, csg, options->subdivide);
    vertices_index(&mending.vertices);
    const int count = batch_count(mending.welded.count);
    mending.mended = NEW_RAW(arena, VertexLoops, count);
    parallel_for(worker, count, mend_batch, &mending);

    FaceMesh mesh = {mending.vertices.points, mending.welded};
    mesh.loops.count = 0;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < mending.mended[i].count; k++)
            ARRAY_PUSH(arena, &mesh.loops, mending.mended[i].at[k]);
    return mesh;
}
