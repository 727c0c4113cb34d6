#include "bsp/faces/shape.h"

#include "bsp/faces/edges.h"
#include "bsp/faces/marks.h"
#include "common/tree/cell.h"

static bool has_stored_leaf(const Node *node) {
    return node_is_leaf(node)
               ? !contents_are_plain_solid(node->contents)
               : has_stored_leaf(node->children[0]) || has_stored_leaf(node->children[1]);
}

void shape_ready_root(Arena *arena, Tree *tree) {
    if (!node_is_leaf(tree->root) && has_stored_leaf(tree->root))
        return;
    const Plane lid = plane_across(2, floor(tree->bounds.maxs.z) - 1);
    const Cell whole = cell_of_box(arena, tree->bounds);
    Cell parts[2];
    cell_split(arena, &whole, lid, parts, NULL);
    Node *below = node_is_leaf(tree->root) ? tree->root : leaf_new(arena, SOLID_LEAF);
    Node *above = leaf_new(arena, EMPTY_LEAF);
    above->corners = parts[0].corners;
    above->corner_count = parts[0].corner_count;
    above->is_cluster = below->is_cluster = true;
    tree->root = node_new(arena, lid, above, below);
}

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

typedef struct {
    int nodes, leaves;
} Counts;

// Numbers nodes from 0 and leaves from 1, each before what lies under or behind it.
static void number_tree(Node *node, Counts *counts) {
    for (; !node_is_leaf(node); node = node->children[1]) {
        node->number = counts->nodes++;
        number_tree(node->children[0], counts);
    }
    node->number = contents_are_plain_solid(node->contents) ? 0 : ++counts->leaves;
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

static void store_faces(Arena *arena, Shape *shape, const Mesh *mesh) {
    Bsp *records = &shape->records;
    ARRAY_NEW(arena, &records->vertices, mesh->vertices.points.count);
    for (int i = 0; i < records->vertices.count; i++)
        records->vertices.at[i] = vec3_narrow(mesh->vertices.points.at[i]);

    ARRAY_NEW(arena, &records->faces, mesh->outlines.count);
    ARRAY_NEW(arena, &shape->face_groups, mesh->outlines.count);
    for (int i = 0; i < mesh->outlines.count; i++) {
        const Outline outline = mesh->outlines.at[i];
        const Face *face = outline.face;
        records->faces.at[i] = (BspFace){face->node->number,
                                         face->side,
                                         outline.first,
                                         outline.count,
                                         face->source->texinfo,
                                         {NO_STYLE, NO_STYLE, NO_STYLE, NO_STYLE},
                                         -1};
        shape->face_groups.at[i] = face->source->group;
        BspNode *node = &records->nodes.at[face->node->number];
        if (!node->face_count++)
            node->first_face = i;
    }
}

// Turns each face's list of leaves into each leaf's list of faces.
static void store_marks(Arena *arena, Bsp *records, Outlines outlines, Ints face_leaves) {
    BspLeaf *leaves = records->leaves.at;
    for (int i = 0; i < outlines.count; i++)
        for (int k = 0; k < outlines.at[i].face->leaf_count; k++)
            leaves[face_leaves.at[outlines.at[i].face->first_leaf + k] - 1].mark_count++;
    int total = 0;
    for (int i = 0; i < records->leaves.count; i++) {
        leaves[i].first_mark = total;
        total += leaves[i].mark_count;
        leaves[i].mark_count = 0;
    }
    ARRAY_NEW(arena, &records->marks, total);
    for (int i = 0; i < outlines.count; i++)
        for (int k = 0; k < outlines.at[i].face->leaf_count; k++) {
            BspLeaf *leaf = &leaves[face_leaves.at[outlines.at[i].face->first_leaf + k] - 1];
            records->marks.at[leaf->first_mark + leaf->mark_count++] = i;
        }
}

// Engines cull by these, so a node's holds its faces and every leaf under it that is stored.
static Box store_boxes(Bsp *records, const Mesh *mesh, const Box *leaf_boxes, int child) {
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
        const Outline outline = mesh->outlines.at[node->first_face + i];
        for (int k = 0; k < outline.count; k++)
            box =
                box_with_point(box, mesh->vertices.points.at[mesh->corners.at[outline.first + k]]);
    }
    store_box(box, &node->mins, &node->maxs);
    return box;
}

Shape shape_build(Arena *arena, Arena *work, Arena *scratch, Tree tree, SeenFaces seen,
                  const CsgFile *csg, const Settings *settings, bool is_entity) {
    join_solids(tree.root);
    Counts counts = {0};
    number_tree(tree.root, &counts);

    Shape shape = {0};
    ARRAY_NEW(arena, &shape.records.planes, counts.nodes);
    ARRAY_NEW(arena, &shape.records.nodes, counts.nodes);
    ARRAY_NEW(arena, &shape.records.leaves, counts.leaves);
    Box *leaf_boxes = NEW_RAW(work, Box, counts.leaves + 1);
    store_tree(&shape.records, tree.root, leaf_boxes);

    Faces faces = faces_make(work, tree, seen, csg, settings, &shape.oversized);
    const Ints face_leaves = marks_find(work, scratch, tree, &faces, is_entity, leaf_boxes);
    const Mesh mesh = mesh_build(work, faces, csg, settings);
    store_faces(arena, &shape, &mesh);
    edges_store(arena, work, &shape.records, &mesh, !settings->no_edge_reuse);
    store_marks(arena, &shape.records, mesh.outlines, face_leaves);
    store_boxes(&shape.records, &mesh, leaf_boxes, 0);
    return shape;
}
