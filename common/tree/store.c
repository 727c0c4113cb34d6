// Between a tree and a BSP's records: load, split leaves, and store again.
#include "common/tree/tree.h"

// Stored bounds are whole units, and compilers round them either way.
#define BOUNDS_SLACK 1.0

// Welded corners lie this far off their planes.
#define FACE_SLACK 0.05

BspPlane stored_plane(Plane plane) {
    const Vec3f normal = vec3_narrow(vec3_add(plane.normal, vec3(0, 0, 0))); // no negative zeros
    return (BspPlane){normal, (float)plane.dist + 0.0f, plane_type(plane)};
}

uint64_t stored_plane_hash(BspPlane plane) {
    const uint64_t first =
        (uint64_t)sort_key_of_float(plane.normal.x) << 32 | sort_key_of_float(plane.normal.y);
    const uint64_t second =
        (uint64_t)sort_key_of_float(plane.normal.z) << 32 | sort_key_of_float(plane.dist);
    return hash_join(hash_u64(first), second);
}

bool stored_planes_equal(BspPlane a, BspPlane b) {
    return a.normal.x == b.normal.x && a.normal.y == b.normal.y && a.normal.z == b.normal.z &&
           a.dist == b.dist;
}

int stored_plane_number(Arena *arena, HashTable *lookup, Bsp *bsp, BspPlane plane) {
    const uint64_t hash = stored_plane_hash(plane);
    for (HashProbe probe = hash_probe(lookup, hash); hash_next(&probe);)
        if (stored_planes_equal(bsp->planes.at[probe.index], plane))
            return probe.index;
    const int index = ARRAY_PUSH(arena, &bsp->planes, plane);
    hash_insert(arena, lookup, hash, index);
    return index;
}

void store_box(Box box, Vec3f *mins, Vec3f *maxs) {
    const double slack = 1e-3; // or rounding error would cost a whole unit
    *mins = vec3_narrow(
        vec3(floor(box.mins.x + slack), floor(box.mins.y + slack), floor(box.mins.z + slack)));
    *maxs = vec3_narrow(vec3(ceil(box.maxs.x - slack) + 0.0, ceil(box.maxs.y - slack) + 0.0,
                             ceil(box.maxs.z - slack) + 0.0));
}

static Node *load_leaf(Arena *arena, const Bsp *bsp, int number) {
    const BspLeaf *record = &bsp->leaves.at[number];
    const int8_t value = (int8_t)record->contents;
    Node *leaf = leaf_new(arena, (LeafContents){value, value, .clear = value == CONTENTS_SOLID});
    leaf->number = number;
    leaf->stored = NEW(arena, StoredLeaf, 1);
    leaf->stored->bounds = (Box){vec3_widen(record->mins), vec3_widen(record->maxs)};
    if (record->mark_count)
        leaf->stored->marks = (Ints){bsp->marks.at + record->first_mark, record->mark_count};
    return leaf;
}

static Node *load_child(Arena *arena, const Bsp *bsp, int child, Node *solid) {
    if (child < 0)
        return child == -1 ? solid : load_leaf(arena, bsp, -1 - child);
    const BspNode *record = &bsp->nodes.at[child];
    const Plane plane = bsp_plane(bsp, record->plane);
    const int axis = normal_axis(plane.normal);
    Node *node = NEW_RAW(arena, Node, 1);
    *node = (Node){.plane = plane, .cluster = -1, .number = child};
    // Another compiler's plane may face the negative way, and keeps its facing.
    node->axis = (uint8_t)(axis != OBLIQUE && plane.normal.v[axis] == 1 ? axis : OBLIQUE);
    for (int k = 0; k < 2; k++)
        node->children[k] = load_child(arena, bsp, record->children[k], solid);
    return node;
}

Tree tree_from_bsp(Arena *arena, const Bsp *bsp, int model) {
    const BspModel *record = &bsp->models.at[model];
    const Box bounds = {vec3_widen(record->mins), vec3_widen(record->maxs)};
    Node *solid = leaf_new(arena, SOLID_LEAF);
    solid->stored = NEW(arena, StoredLeaf, 1);
    return (Tree){load_child(arena, bsp, record->heads[0], solid), box_padded(bounds, BOUNDS_SLACK),
                  .is_rounded = true};
}

typedef struct {
    Arena *arena, *scratch;
    bool *in_fence;
    bool has_fence;
} CellFinder;

static void find_cells(CellFinder *finder, const Node *node, Cell cell) {
    if (node_is_leaf(node)) {
        if (!node->number)
            return;
        cell.corners = COPY(finder->arena, Vec3, cell.corners, cell.corner_count);
        cell.edges = COPY(finder->arena, CellEdge, cell.edges, cell.edge_count);
        node->stored->cell = cell;
        node->stored->in_fence = finder->in_fence;
        finder->has_fence |= node->contents.clear;
        return;
    }
    const Side side = cell_side(&cell, node->plane, 2 * ROUNDING);
    if (side != SIDE_BOTH) { // the other child has no volume
        find_cells(finder, node->children[side == SIDE_BACK], cell);
        return;
    }
    const ArenaMark mark = arena_mark(finder->scratch);
    Cell parts[2];
    cell_split(finder->scratch, &cell, &node->plane, parts);
    for (int k = 0; k < 2; k++)
        find_cells(finder, node->children[k], parts[k]);
    arena_release(finder->scratch, mark);
}

static int is_fence(void *context, const Node *leaf, Winding part) {
    (void)context;
    (void)part;
    return leaf->contents.clear;
}

void tree_find_cells(Arena *arena, const Bsp *bsp, Tree tree) {
    Arena scratch = {0};
    CellFinder finder = {arena, &scratch, NEW(arena, bool, bsp->faces.count)};
    find_cells(&finder, tree.root, cell_of_box(&scratch, tree.bounds));
    for (int i = 0; finder.has_fence && i < bsp->faces.count; i++) {
        const BspFace *face = &bsp->faces.at[i];
        const TreeFilter filter = {&scratch, FACE_SLACK, bsp_face_plane(bsp, face).normal,
                                   is_fence};
        finder.in_fence[i] =
            face->edge_count &&
            tree_filter_winding(&filter, tree.root, bsp_face_winding(&scratch, bsp, face));
    }
    arena_free(&scratch);
}

// A face goes to the sides that it has a part on, within the leaf's bounds. But a leaf also lists
// the faces that are seen through it in a fence, and may list others beyond its volume and grow its
// bounds to hold them. Nothing says through which half those are seen, so both list them.
static void share_face(Arena *arena, const Bsp *bsp, const StoredLeaf *whole, int face, Plane plane,
                       double epsilon, StoredLeaf halves[2]) {
    const ArenaMark mark = arena_mark(arena);
    const Winding part = winding_in_box(arena, bsp_face_winding(arena, bsp, &bsp->faces.at[face]),
                                        box_padded(whole->bounds, BOUNDS_SLACK), epsilon);
    const Box bounds = winding_bounds(part);
    const Box near = box_padded(whole->cell.bounds, 3 * BOUNDS_SLACK);
    const bool is_beyond = !box_holds(near, bounds.mins) || !box_holds(near, bounds.maxs);
    const Side side =
        is_beyond || whole->in_fence[face] ? SIDE_BOTH : winding_side(part, plane, epsilon);
    arena_release(arena, mark);
    for (int k = 0; k < 2; k++) {
        if (side != (k ? SIDE_FRONT : SIDE_BACK))
            halves[k].marks.at[halves[k].marks.count++] = face;
        if (is_beyond)
            halves[k].bounds = box_union(halves[k].bounds, bounds);
    }
}

bool tree_split_leaf(Arena *arena, const Bsp *bsp, Node *leaf, Plane plane, double epsilon) {
    const StoredLeaf *whole = leaf->stored;
    if (plane.normal.v[vec3_major_axis(plane.normal)] < 0)
        plane = plane_flipped(plane);
    const BspPlane rounded = stored_plane(plane);
    plane = (Plane){vec3_widen(rounded.normal), rounded.dist};
    if (contents_are_opaque(leaf->contents.value) || !whole->cell.corner_count ||
        cell_side(&whole->cell, plane, epsilon) != SIDE_BOTH)
        return false;

    Cell parts[2];
    cell_split(arena, &whole->cell, &plane, parts);
    StoredLeaf *halves = NEW(arena, StoredLeaf, 2);
    Node *children[2];
    for (int k = 0; k < 2; k++) {
        halves[k] = (StoredLeaf){{NEW_RAW(arena, int, whole->marks.count)},
                                 parts[k].bounds,
                                 parts[k],
                                 .in_fence = whole->in_fence};
        children[k] = COPY(arena, Node, leaf, 1);
        children[k]->stored = &halves[k];
    }
    for (int i = 0; i < whole->marks.count; i++)
        share_face(arena, bsp, whole, whole->marks.at[i], plane, epsilon, halves);
    // The nodes above keep their bounds, and a half that the old bounds missed keeps those.
    for (int k = 0; k < 2; k++) {
        const Box within = box_intersection(halves[k].bounds, whole->bounds);
        halves[k].bounds = box_is_empty(within) ? whole->bounds : within;
    }
    *leaf = *node_new(arena, &plane, children[0], children[1]);
    leaf->number = -1;
    return true;
}

// The BSP that tree_store is making.
typedef struct {
    Arena *arena;
    const Bsp *old;
    Bsp bsp;
    HashTable plane_lookup;
    const Node *
        *subtrees; // by old leaf: itself or the subtree that it has become; null if not the world's
    bool *is_in_world;   // by old node
    int added;           // nodes, and as many leaves
    int next_added;      // the number of the next new node
    int last_world_node; // new nodes follow it
    Ints origins;
} TreeStorer;

// The leaves under a new node are all parts of one old leaf. Returns that.
static int find_subtrees(TreeStorer *storer, const Node *node) {
    if (node_is_leaf(node)) {
        storer->subtrees[node->number] = node->number ? node : NULL;
        return node->number;
    }
    find_subtrees(storer, node->children[0]);
    const int origin = find_subtrees(storer, node->children[1]);
    if (node->number < 0) {
        storer->subtrees[origin] = node;
        storer->added++;
    } else {
        storer->is_in_world[node->number] = true;
        storer->last_world_node = max_int(storer->last_world_node, node->number);
    }
    return origin;
}

// Returns it as a child.
static int add_leaf(TreeStorer *storer, int origin, BspLeaf leaf, const int *marks) {
    if (leaf.mark_count || leaf.first_mark) // some compilers give 0 for an empty list
        leaf.first_mark = storer->bsp.marks.count;
    if (storer->added)
        leaf.vis_offset = -1;
    for (int i = 0; i < leaf.mark_count; i++)
        ARRAY_PUSH(storer->arena, &storer->bsp.marks, marks[i]);
    ARRAY_PUSH(storer->arena, &storer->origins, origin);
    return -1 - ARRAY_PUSH(storer->arena, &storer->bsp.leaves, leaf);
}

// Adds a leaf, or what it was split into, and returns it as a child. `bounds` grows to hold it.
static int add_subtree(TreeStorer *storer, const Node *node, Box *bounds) {
    if (node_is_leaf(node)) {
        BspLeaf leaf = storer->old->leaves.at[node->number];
        leaf.mark_count = node->stored->marks.count;
        if (storer->subtrees[node->number] != node)
            store_box(node->stored->bounds, &leaf.mins, &leaf.maxs);
        node->stored->new_number = storer->bsp.leaves.count;
        *bounds = box_union(*bounds, node->stored->bounds);
        return add_leaf(storer, node->number, leaf, node->stored->marks.at);
    }
    const int number = storer->next_added++;
    BspNode *record = &storer->bsp.nodes.at[number];
    record->plane = stored_plane_number(storer->arena, &storer->plane_lookup, &storer->bsp,
                                        stored_plane(node->plane));
    Box own = box_empty();
    for (int k = 0; k < 2; k++)
        record->children[k] = add_subtree(storer, node->children[k], &own);
    store_box(own, &record->mins, &record->maxs);
    *bounds = box_union(*bounds, own);
    return number;
}

static int renumbered_node(const TreeStorer *storer, int node) {
    return node > storer->last_world_node ? node + storer->added : node;
}

Bsp tree_store(Arena *arena, const Bsp *bsp, Tree world, Ints *origins) {
    TreeStorer storer = {arena, bsp, *bsp, .subtrees = NEW(arena, const Node *, bsp->leaves.count),
                         .is_in_world = NEW(arena, bool, bsp->nodes.count)};
    find_subtrees(&storer, world.root);
    storer.next_added = storer.last_world_node + 1;

    Bsp *result = &storer.bsp;
    ARRAY_NEW(arena, &result->nodes, bsp->nodes.count + storer.added);
    ARRAY_NEW(arena, &result->leaves, 0);
    ARRAY_NEW(arena, &result->marks, 0);
    ARRAY_NEW(arena, &result->planes, bsp->planes.count);
    for (int i = 0; i < bsp->planes.count; i++) {
        result->planes.at[i] = bsp->planes.at[i];
        hash_insert(arena, &storer.plane_lookup, stored_plane_hash(bsp->planes.at[i]), i);
    }

    // By old leaf, the child that takes its place: in the world, and in a model that shares it.
    int *in_world = NEW_RAW(arena, int, bsp->leaves.count);
    int *in_models = NEW_RAW(arena, int, bsp->leaves.count);
    for (int i = 0; i < bsp->leaves.count; i++) {
        const BspLeaf leaf = bsp->leaves.at[i];
        const int *marks = leaf.mark_count ? bsp->marks.at + leaf.first_mark : NULL;
        Box bounds = box_empty();
        in_models[i] = -1 - result->leaves.count;
        in_world[i] = storer.subtrees[i] ? add_subtree(&storer, storer.subtrees[i], &bounds)
                                         : add_leaf(&storer, i, leaf, marks);
    }
    for (int i = 0; i < bsp->nodes.count; i++) {
        BspNode node = bsp->nodes.at[i];
        const int *leaves = storer.is_in_world[i] ? in_world : in_models;
        for (int k = 0; k < 2; k++)
            node.children[k] = node.children[k] < 0 ? leaves[-1 - node.children[k]]
                                                    : renumbered_node(&storer, node.children[k]);
        result->nodes.at[renumbered_node(&storer, i)] = node;
    }
    ARRAY_NEW(arena, &result->models, bsp->models.count);
    for (int i = 0; i < bsp->models.count; i++) {
        const int head = bsp->models.at[i].heads[0];
        result->models.at[i] = bsp->models.at[i];
        result->models.at[i].heads[0] =
            head < 0 ? in_models[-1 - head] : renumbered_node(&storer, head);
    }
    result->models.at[0].visleafs += storer.added;
    if (storer.added)
        result->visibility = (Bytes){0};
    if (origins)
        *origins = storer.origins;
    return *result;
}
