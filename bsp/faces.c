// Ties faces to the tree. An engine draws a face when its walk comes to the face's node, and only
// if a leaf in the PVS lists it; so each face is put on a node, and listed by the leaves before it.
#include "bsp/bsp.h"

// A sliver lies on every plane that runs along it, but belongs only on one that faces its way.
#define PARALLEL 0.999

typedef struct {
    Arena *arena;
    NodeFaces faces;
    OpenFace source;
    Vec3 normal;
} FacePlacer;

static void put_on(FacePlacer *placer, const Node *node, Winding winding) {
    const NodeFace face = {winding, node, placer->source.face, placer->source.contents,
                           vec3_dot(node->plane.normal, placer->normal) < 0};
    ARRAY_PUSH(placer->arena, &placer->faces, face);
}

// Cuts a face as the partition cut it, down to the nodes of its plane.
static void place(FacePlacer *placer, const Node *node, Winding winding, const Node *nearest) {
    while (!node_is_leaf(node)) {
        const HeightRange heights = node_heights(node, winding);
        const Side side = heights_side(heights, ON_PLANE);
        if (heights_side(heights, NEARLY_ON) == SIDE_ON &&
            fabs(vec3_dot(node->plane.normal, placer->normal)) > PARALLEL) {
            nearest = node;
            // Just behind this plane, the face's own node would have only skin before it.
            if (side == (vec3_dot(node->plane.normal, placer->normal) > 0 ? SIDE_BACK : SIDE_FRONT))
                break;
        }
        if (side == SIDE_ON)
            break;
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(placer->arena, winding, &node->plane, ON_PLANE, &front, &winding);
            place(placer, node->children[0], front, nearest);
        }
        node = node->children[side != SIDE_FRONT];
    }
    if (nearest)
        put_on(placer, nearest, winding);
}

int compare_faces(const void *a, const void *b, const void *context) {
    (void)context;
    const NodeFace *first = a, *second = b;
    if (first->node != second->node)
        return COMPARE(first->node->number, second->node->number);
    const int keys[][2] = {
        {first->side, second->side},
        {first->source->texinfo, second->source->texinfo},
        {first->contents, second->contents},
        {first->source->group, second->source->group},
        {(int)first->source->kind, (int)second->source->kind},
    };
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

NodeFaces place_faces(Arena *arena, Tree tree, OpenFaces open, const Planes *planes) {
    FacePlacer placer = {.arena = arena};
    ARRAY_RESERVE(arena, &placer.faces, open.count + open.count / 2);
    for (int i = 0; i < open.count; i++) {
        placer.source = open.at[i];
        placer.normal = planes->at[placer.source.face->plane].normal;
        if (face_is_stored(placer.source.face))
            place(&placer, tree.root, placer.source.face->winding, NULL);
    }
    NodeFaces faces = placer.faces;
    const ArenaMark mark = arena_mark(arena);
    sort_stable(arena, faces.at, faces.count, sizeof(NodeFace), compare_faces, NULL);
    arena_release(arena, mark);
    return faces;
}

typedef struct {
    Arena *arena;
    Ints leaves;
    int first; // the current face's
    Box *leaf_boxes;
    Tree tree;
} LeafMarker;

static void mark(LeafMarker *marker, const Node *leaf) {
    Ints *leaves = &marker->leaves;
    if (!ints_hold(leaves->at + marker->first, leaves->count - marker->first, leaf->number))
        ARRAY_PUSH(marker->arena, leaves, leaf->number);
}

// Marks the open leaves in a box, and makes them hold `shown`. Returns how many there are.
static int mark_in_box(LeafMarker *marker, const Node *node, Box box, Box shown) {
    if (node_is_leaf(node)) {
        if (contents_are_opaque(node->contents.value))
            return 0;
        mark(marker, node);
        marker->leaf_boxes[node->number] = box_union(marker->leaf_boxes[node->number], shown);
        return 1;
    }
    const Plane plane = node->plane;
    int count = 0;
    if (plane_distance(plane, box_support(box, plane.normal)) > 0)
        count += mark_in_box(marker, node->children[0], box, shown);
    if (plane_distance(plane, box_support(box, vec3_neg(plane.normal))) < 0)
        count += mark_in_box(marker, node->children[1], box, shown);
    return count;
}

static int reach_leaf(void *context, const Node *leaf, Winding part) {
    LeafMarker *marker = context;
    if (leaf->contents.clear) {
        // Engines draw nothing for a solid leaf, so the nearest open ones stand in for it.
        const Box box = marker->leaf_boxes[leaf->number], shown = winding_bounds(part);
        const double longest = 2 * vec3_greatest(box_size(marker->tree.bounds));
        int reach = 1;
        while (reach <= longest &&
               !mark_in_box(marker, marker->tree.root, box_padded(box, reach), shown))
            reach *= 2;
    } else if (contents_show_faces(leaf->contents)) {
        mark(marker, leaf);
    }
    return 0;
}

static void find_leaf_boxes(const Node *node, Box *boxes) {
    for (; !node_is_leaf(node); node = node->children[1])
        find_leaf_boxes(node->children[0], boxes);
    if (node->number)
        boxes[node->number] = winding_bounds((Winding){node->corners, node->corner_count});
}

Marksurfaces find_marksurfaces(Arena *arena, Arena *scratch, Tree tree, TreeSize size,
                               NodeFaces *faces, bool keep_unseen) {
    Box *leaf_boxes = NEW_RAW(arena, Box, size.leaves + 1);
    find_leaf_boxes(tree.root, leaf_boxes);
    LeafMarker marker = {.arena = arena, .leaf_boxes = leaf_boxes, .tree = tree};
    ARRAY_RESERVE(arena, &marker.leaves, 2 * faces->count);
    int kept = 0;
    for (int i = 0; i < faces->count; i++) {
        NodeFace face = faces->at[i];
        const Vec3 normal = face_normal(&face);
        TreeFilter filter = {scratch, MARK_EPSILON, normal, reach_leaf, &marker};
        const ArenaMark before = arena_mark(scratch);
        marker.first = marker.leaves.count;
        tree_filter_winding(&filter, face.node->children[face.side], face.winding);
        if (marker.leaves.count == marker.first) { // perhaps it is narrower than the epsilon
            filter.epsilon = SOLID_SLACK;
            tree_filter_winding(
                &filter, face.node->children[face.side],
                winding_moved(scratch, face.winding, vec3_scale(normal, CLEAR_OF_SKIN)));
        }
        arena_release(scratch, before);

        if (marker.leaves.count == marker.first && !keep_unseen)
            continue;
        if (face.source->kind == FACE_UNLISTED)
            marker.leaves.count = marker.first;
        face.first_leaf = marker.first;
        face.leaf_count = marker.leaves.count - marker.first;
        faces->at[kept++] = face;
    }
    faces->count = kept;
    return (Marksurfaces){marker.leaves, leaf_boxes};
}
