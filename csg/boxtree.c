// A tree of boxes, to find those that touch another.
#include "csg/brush.h"

// Past this depth the boxes are halved by count, which bounds the recursion.
enum { DEEPEST_CUT = 40 };

// Moves the items in the lower half of their longest spread to the front, and counts them.
static int partition_boxes(const Box *boxes, int *items, int count) {
    Box centres = box_empty();
    for (int i = 0; i < count; i++)
        centres = box_with_point(centres, box_centre(boxes[items[i]]));
    const int axis = vec3_major_axis(box_size(centres));
    const double middle = box_centre(centres).v[axis];
    int lower = 0;
    for (int i = 0; i < count; i++) {
        const int item = items[i];
        if (boxes[item].mins.v[axis] + boxes[item].maxs.v[axis] < 2 * middle) {
            items[i] = items[lower];
            items[lower++] = item;
        }
    }
    return lower;
}

static Box build_boxes(BoxTree *tree, const Box *boxes, int *items, int count, int depth) {
    BoxNode *node = &tree->nodes[tree->count++];
    *node = (BoxNode){boxes[items[0]], .item = count == 1 ? items[0] : -1};
    if (count > 1) {
        int lower = count > 2 && depth < DEEPEST_CUT ? partition_boxes(boxes, items, count) : 0;
        if (lower == 0 || lower == count)
            lower = count / 2;
        const Box first = build_boxes(tree, boxes, items, lower, depth + 1);
        node->box =
            box_union(first, build_boxes(tree, boxes, items + lower, count - lower, depth + 1));
    }
    node->after = tree->count;
    return node->box;
}

BoxTree box_tree_build(Arena *arena, const Box *boxes, int count) {
    int *items = NEW_RAW(arena, int, count), used = 0;
    for (int i = 0; i < count; i++)
        if (!box_is_empty(boxes[i]))
            items[used++] = i;
    BoxTree tree = {NEW_RAW(arena, BoxNode, 2 * used)};
    if (used)
        build_boxes(&tree, boxes, items, used, 0);
    return tree;
}

void box_tree_find(Arena *arena, const BoxTree *tree, Box box, Ints *found) {
    for (int i = 0; i < tree->count;) {
        const BoxNode *node = &tree->nodes[i];
        const bool touches = box_overlaps(node->box, box);
        if (touches && node->item >= 0)
            ARRAY_PUSH(arena, found, node->item);
        i = touches ? i + 1 : node->after;
    }
}
