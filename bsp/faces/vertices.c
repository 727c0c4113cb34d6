#include "bsp/faces/vertices.h"

#include "bsp/tolerances.h"

// Buckets are this wide, and offset so that their walls miss the places where mappers build.
#define BUCKET 4.0
#define BUCKET_OFFSET (65536 * BUCKET + 0.3)

enum { LEAF_SIZE = 12 };

static int64_t bucket_of(double coordinate) {
    return (int64_t)((coordinate + BUCKET_OFFSET) / BUCKET);
}

static uint64_t bucket_hash(int64_t x, int64_t y, int64_t z) {
    return hash_u64((uint64_t)x << 42 ^ (uint64_t)y << 21 ^ (uint64_t)z);
}

static int find_in_bucket(const Vertices *vertices, uint64_t hash, Vec3 point) {
    for (HashProbe probe = hash_probe(&vertices->lookup, hash); hash_next(&probe);)
        if (points_within(vertices->points.at[probe.index], point, WELD))
            return probe.index;
    return -1;
}

int vertices_weld(Vertices *vertices, Vec3 point) {
    if (points_within(point, nearest_on_grid(point), WELD))
        point = nearest_on_grid(point);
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
static void index_range(Vertices *vertices, int first, int count) {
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

void vertices_index(Vertices *vertices) {
    vertices->order = NEW_RAW(vertices->arena, int, vertices->points.count);
    for (int i = 0; i < vertices->points.count; i++)
        vertices->order[i] = i;
    ARRAY_RESERVE(vertices->arena, &vertices->nodes, vertices->points.count / 2);
    index_range(vertices, 0, vertices->points.count);
}

static void search_node(const Vertices *vertices, int index, const Box *box, Ints *found) {
    for (;;) {
        const VertexNode *node = &vertices->nodes.at[index];
        if (!box_overlaps(node->box, *box))
            return;
        if (!node->second_child) {
            for (int i = node->first; i < node->first + node->count; i++)
                if (box_holds(*box, vertices->points.at[vertices->order[i]]))
                    ARRAY_PUSH(vertices->arena, found, vertices->order[i]);
            return;
        }
        search_node(vertices, index + 1, box, found);
        index = node->second_child;
    }
}

void vertices_in_box(const Vertices *vertices, Box box, Ints *found) {
    found->count = 0;
    search_node(vertices, 0, &box, found);
}
