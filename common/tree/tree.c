#include "common/tree/tree.h"

Node *leaf_new(Arena *arena, LeafContents contents) {
    Node *leaf = NEW_RAW(arena, Node, 1);
    *leaf = (Node){.contents = contents, .cluster = -1};
    return leaf;
}

Node *node_new(Arena *arena, const Plane *plane, Node *front, Node *back) {
    Node *node = NEW_RAW(arena, Node, 1);
    const int axis = normal_axis(plane->normal);
    const int major = axis == OBLIQUE ? vec3_major_axis(plane->normal) : axis;
    const int is_turned = plane->normal.v[major] < 0;
    const double sign = 1 - 2 * is_turned;
    *node = (Node){.plane = {vec3_step(vec3(0, 0, 0), plane->normal, sign), 0 + plane->dist * sign},
                   .axis = (uint8_t)axis,
                   .cluster = -1};
    node->children[is_turned] = front;
    node->children[!is_turned] = back;
    return node;
}

// Successive points are mostly close, so the processor guesses their way well. The two loops keep
// compilers from choosing the child without a branch, which would make each step wait for the last.
const Node *tree_leaf_at(const Node *node, Vec3 point) {
    while (!node_is_leaf(node)) {
        while (plane_distance(node->plane, point) < 0) {
            node = node->children[1];
            if (node_is_leaf(node))
                return node;
        }
        node = node->children[0];
    }
    return node;
}

const Node *tree_node_holding(const Node *node, const Box *box) {
    while (!node_is_leaf(node)) {
        const HeightRange heights = node_box_heights(node, box);
        if (heights.low > 0)
            node = node->children[0];
        else if (heights.high < 0)
            node = node->children[1];
        else
            break;
    }
    return node;
}

static int filter_and_join(const TreeFilter *filter, const Node *node, Winding whole,
                           const Winding parts[2]) {
    int verdicts[2];
    for (int k = 0; k < 2; k++)
        verdicts[k] = tree_filter_winding(filter, node->children[k], parts[k]);
    return filter->join(filter->context, whole, parts, verdicts);
}

int tree_filter_winding(const TreeFilter *filter, const Node *node, Winding winding) {
    while (!node_is_leaf(node) && !(filter->by_clusters && node->is_cluster)) {
        const Side side = heights_side(node_heights(node, winding), filter->epsilon);
        if (side == SIDE_BOTH) {
            Winding parts[2];
            winding_cut(filter->scratch, winding, &node->plane, filter->epsilon, &parts[0],
                        &parts[1]);
            if (filter->join)
                return filter_and_join(filter, node, winding, parts);
            const ArenaMark mark = arena_mark(filter->scratch);
            const int verdict = tree_filter_winding(filter, node->children[0], parts[0]);
            arena_release(filter->scratch, mark);
            if (verdict)
                return verdict;
            winding = parts[1];
            node = node->children[1];
        } else if (side == SIDE_ON) {
            node = node->children[vec3_dot(node->plane.normal, filter->lean) < 0];
        } else {
            node = node->children[side == SIDE_BACK];
        }
    }
    return filter->visit(filter->context, node, winding);
}
