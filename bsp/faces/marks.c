#include "bsp/faces/marks.h"

#include "bsp/tolerances.h"

// Wide enough to pass over the leaves that are thinner than the skin.
#define MARK_EPSILON (2 * SKIN)
#define LONGEST_REACH 4096

typedef struct {
    Arena *arena;
    Ints leaves;
    int first; // the current face's
    Box *leaf_boxes;
    const Node *root;
} Marker;

static void mark(Marker *marker, const Node *leaf) {
    Ints *leaves = &marker->leaves;
    if (!ints_hold(leaves->at + marker->first, leaves->count - marker->first, leaf->number))
        ARRAY_PUSH(marker->arena, leaves, leaf->number);
}

// Marks the open leaves in a box, and makes them hold `shown`. Returns how many there are.
static int mark_in_box(Marker *marker, const Node *node, Box box, Box shown) {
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
    Marker *marker = context;
    if (leaf->contents.clear) {
        // Engines draw nothing for a solid leaf, so the nearest open ones stand in for it.
        const Box box = marker->leaf_boxes[leaf->number], shown = winding_bounds(part);
        int reach = 1;
        while (reach <= LONGEST_REACH &&
               !mark_in_box(marker, marker->root, box_padded(box, reach), shown))
            reach *= 2;
    } else if (contents_show_faces(leaf->contents)) {
        mark(marker, leaf);
    }
    return false;
}

Ints marks_find(Arena *arena, Arena *scratch, Tree tree, Faces *faces, bool keep_unseen,
                Box *leaf_boxes) {
    Marker marker = {.arena = arena, .leaf_boxes = leaf_boxes, .root = tree.root};
    ARRAY_RESERVE(arena, &marker.leaves, 2 * faces->count);
    int kept = 0;
    for (int i = 0; i < faces->count; i++) {
        Face face = faces->at[i];
        const Vec3 normal = face_normal(&face);
        TreeFilter filter = {scratch, MARK_EPSILON, normal, reach_leaf, &marker};
        const ArenaMark before = arena_mark(scratch);
        marker.first = marker.leaves.count;
        tree_filter_winding(&filter, face.node->children[face.side], face.winding);
        if (marker.leaves.count == marker.first) { // perhaps it is narrower than the epsilon
            filter.epsilon = SURVEY_SLACK;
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
    return marker.leaves;
}
