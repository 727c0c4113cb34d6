// Turns one finished hull into a BSP's records: nodes, leaves, faces and edges for the hull that is
// drawn, and clipnodes for a collision hull. They are numbered as if the hull were alone.
#include "bsp/bsp.h"

// Walls and solid detail are one leaf in the BSP, and no node may have it for both children.
static void join_solids(Node *node) {
    if (node_is_leaf(node))
        return;
    bool all_solid = true;
    for (int k = 0; k < 2; k++) {
        Node *child = node->children[k];
        join_solids(child);
        all_solid &= node_is_leaf(child) && contents_are_plain_solid(child->contents);
    }
    if (all_solid)
        *node = (Node){.contents = SOLID_LEAF};
}

// Numbers nodes from 0 and leaves from 1, each before what lies under or behind it.
static void number_subtree(Node *node, TreeSize *size) {
    for (; !node_is_leaf(node); node = node->children[1]) {
        node->number = size->nodes++;
        number_subtree(node->children[0], size);
    }
    node->number = contents_are_plain_solid(node->contents) ? 0 : ++size->leaves;
}

TreeSize number_tree(Tree tree) {
    join_solids(tree.root);
    TreeSize size = {0};
    number_subtree(tree.root, &size);
    return size;
}

static void store_tree(Bsp *records, const Node *node, Box *leaf_boxes) {
    if (!node_is_leaf(node)) {
        records->planes.at[node->number] = stored_plane(node->plane);
        BspNode *record = &records->nodes.at[node->number];
        record->plane = node->number;
        for (int k = 0; k < 2; k++) {
            const Node *child = node->children[k];
            record->children[k] = node_is_leaf(child) ? -1 - child->number : child->number;
            store_tree(records, child, leaf_boxes);
        }
    } else if (node->number) {
        records->leaves.at[node->number - 1] = (BspLeaf){node->contents.value, -1};
        leaf_boxes[node->number] = winding_bounds((Winding){node->corners, node->corner_count});
    }
}

static void store_faces(Arena *arena, DrawHull *hull, const FaceMesh *mesh) {
    Bsp *records = &hull->records;
    ARRAY_NEW(arena, &records->vertices, mesh->vertices.count);
    for (int i = 0; i < records->vertices.count; i++)
        records->vertices.at[i] = vec3_narrow(mesh->vertices.at[i]);

    ARRAY_NEW(arena, &records->faces, mesh->loops.count);
    ARRAY_NEW(arena, &hull->face_groups, mesh->loops.count);
    for (int i = 0, first_edge = 0; i < mesh->loops.count; i++) {
        const VertexLoop loop = mesh->loops.at[i];
        const NodeFace *face = loop.face;
        records->faces.at[i] = (BspFace){face->node->number,
                                         face->side,
                                         first_edge,
                                         loop.count,
                                         face->source->texinfo,
                                         {NO_STYLE, NO_STYLE, NO_STYLE, NO_STYLE},
                                         -1};
        first_edge += loop.count;
        hull->face_groups.at[i] = face->source->group;
        BspNode *node = &records->nodes.at[face->node->number];
        if (!node->face_count++)
            node->first_face = i;
    }
}

// An edge that one face runs along, and that a second may yet run back along.
typedef struct {
    const NodeFace *owner;
    int next; // the edge that ends at the same vertex and came before it, or 0
} OpenEdge;

typedef struct {
    OpenEdge *edges; // by number
    int *newest;     // by vertex: the last open edge to end there, or 0
    bool share;
} EdgeTable;

// Software renderers cache an edge for two faces, and only of one medium and different planes.
static int edge_between(const EdgeTable *table, Bsp *records, const NodeFace *face, int from,
                        int to) {
    int *oldest = NULL;
    for (int *link = &table->newest[from]; *link; link = &table->edges[*link].next) {
        const NodeFace *owner = table->edges[*link].owner;
        if (records->edges.at[*link - 1].vertices[0] == to && owner->contents == face->contents &&
            (owner->node != face->node || owner->side == face->side))
            oldest = link;
    }
    if (oldest) {
        const int shared = *oldest;
        *oldest = table->edges[shared].next;
        return -shared;
    }
    records->edges.at[records->edges.count++] = (BspEdge){{from, to}};
    if (table->share) {
        table->edges[records->edges.count] = (OpenEdge){face, table->newest[to]};
        table->newest[to] = records->edges.count;
    }
    return records->edges.count;
}

// Sets the edges, and a surfedge for each corner of the mesh. Edges count from 1.
static void store_edges(Arena *arena, Arena *scratch, Bsp *records, const FaceMesh *mesh,
                        bool share) {
    int corner_count = 0;
    for (int i = 0; i < mesh->loops.count; i++)
        corner_count += mesh->loops.at[i].count;
    records->surfedges.at = NEW_RAW(arena, int, corner_count);
    records->edges.at = NEW_RAW(arena, BspEdge, corner_count);
    const EdgeTable table = {NEW_RAW(scratch, OpenEdge, corner_count + 1),
                             NEW(scratch, int, mesh->vertices.count), share};
    for (int i = 0; i < mesh->loops.count; i++) {
        const VertexLoop loop = mesh->loops.at[i];
        for (int k = 0; k < loop.count; k++)
            records->surfedges.at[records->surfedges.count++] =
                edge_between(&table, records, loop.face, loop.corners[k],
                             loop.corners[k + 1 < loop.count ? k + 1 : 0]);
    }
}

// Turns each face's list of leaves into each leaf's list of faces.
static void store_marksurfaces(Arena *arena, Bsp *records, VertexLoops loops) {
    BspLeaf *leaves = records->leaves.at;
    for (int i = 0; i < loops.count; i++)
        for (int k = 0; k < loops.at[i].face->leaf_count; k++)
            leaves[loops.at[i].face->leaves[k] - 1].mark_count++;
    int total = 0;
    for (int i = 0; i < records->leaves.count; i++) {
        leaves[i].first_mark = total;
        total += leaves[i].mark_count;
        leaves[i].mark_count = 0;
    }
    ARRAY_NEW(arena, &records->marks, total);
    for (int i = 0; i < loops.count; i++)
        for (int k = 0; k < loops.at[i].face->leaf_count; k++) {
            BspLeaf *leaf = &leaves[loops.at[i].face->leaves[k] - 1];
            records->marks.at[leaf->first_mark + leaf->mark_count++] = i;
        }
}

// Engines cull by these, so a node's holds its faces and every leaf under it that is stored.
static Box store_boxes(Bsp *records, const FaceMesh *mesh, const Box *leaf_boxes, int child) {
    if (child == -1)
        return box_empty();
    if (child < 0) {
        BspLeaf *leaf = &records->leaves.at[-2 - child];
        store_box(leaf_boxes[-1 - child], &leaf->mins, &leaf->maxs);
        return leaf_boxes[-1 - child];
    }
    BspNode *node = &records->nodes.at[child];
    Box box = box_union(store_boxes(records, mesh, leaf_boxes, node->children[0]),
                        store_boxes(records, mesh, leaf_boxes, node->children[1]));
    for (int i = 0; i < node->face_count; i++) {
        const VertexLoop loop = mesh->loops.at[node->first_face + i];
        for (int k = 0; k < loop.count; k++)
            box = box_with_point(box, mesh->vertices.at[loop.corners[k]]);
    }
    store_box(box, &node->mins, &node->maxs);
    return box;
}

DrawHull emit_draw_hull(Arena *arena, Arena *scratch, Tree tree, TreeSize size,
                        const FaceMesh *mesh, bool share_edges) {
    DrawHull hull = {0};
    ARRAY_NEW(arena, &hull.records.planes, size.nodes);
    ARRAY_NEW(arena, &hull.records.nodes, size.nodes);
    ARRAY_NEW(arena, &hull.records.leaves, size.leaves);
    Box *leaf_boxes = NEW_RAW(scratch, Box, size.leaves + 1);
    store_tree(&hull.records, tree.root, leaf_boxes);
    store_faces(arena, &hull, mesh);
    store_edges(arena, scratch, &hull.records, mesh, share_edges);
    store_marksurfaces(arena, &hull.records, mesh->loops);
    store_boxes(&hull.records, mesh, leaf_boxes, 0);
    return hull;
}

typedef struct {
    Arena *scratch;
    ClipHull hull;
    HashTable lookup;
    bool share;
} ClipnodePacker;

static int count_nodes(const Node *node) {
    return node_is_leaf(node) ? 0
                              : 1 + count_nodes(node->children[0]) + count_nodes(node->children[1]);
}

static int pack(ClipnodePacker *packer, const Node *node) {
    if (node_is_leaf(node))
        return node->contents.value;
    const int back = pack(packer, node->children[1]), front = pack(packer, node->children[0]);
    if (front == back)
        return front;

    ClipHull *hull = &packer->hull;
    const BspPlane plane = stored_plane(node->plane);
    const uint64_t hash =
        hash_join(stored_plane_hash(plane), (uint64_t)(uint32_t)front << 32 | (uint32_t)back);
    for (HashProbe probe = hash_probe(&packer->lookup, hash); hash_next(&probe);) {
        const int32_t *children = hull->nodes[probe.index].children;
        if (children[0] == front && children[1] == back &&
            stored_planes_equal(hull->planes[probe.index], plane))
            return probe.index;
    }
    hull->nodes[hull->count] = (BspClipnode){hull->count, {front, back}};
    hull->planes[hull->count] = plane;
    if (packer->share)
        hash_insert(packer->scratch, &packer->lookup, hash, hull->count);
    return hull->count++;
}

ClipHull emit_clip_hull(Arena *arena, Arena *scratch, const Node *root, bool share) {
    const int most = count_nodes(root);
    ClipnodePacker packer = {scratch,
                             {NEW_RAW(arena, BspClipnode, most), NEW_RAW(arena, BspPlane, most)},
                             hash_table_for(scratch, most),
                             share};
    packer.hull.root = pack(&packer, root);
    return packer.hull;
}
