#include "bsp/collision/guards.h"

#include "bsp/tolerances.h"

// A leaf that meets a surface only at a corner is better left alone: hardly a path leads over that
// corner, and the guard would lie along all of the leaf.
#define LEAST_ROOM 0.25

bool guard_fits(const Node *leaf, Plane plane) {
    const Winding corners = {leaf->corners, leaf->corner_count};
    return contents_are_plain_solid(leaf->contents) &&
           winding_side(corners, plane, ON_PLANE) == SIDE_BACK;
}

void guard_add(Arena *arena, Node *leaf, Plane plane) {
    *leaf = *node_new(arena, plane, leaf_new(arena, EMPTY_LEAF), COPY(arena, Node, leaf, 1));
    leaf->is_guard = true;
}

static int is_open(void *context, const Node *leaf, Winding part) {
    (void)context;
    return !contents_are_plain_solid(leaf->contents) &&
           vec3_greatest(box_size(winding_bounds(part))) > LEAST_ROOM;
}

bool has_room(const Surface *surface, const Node *node, Winding places) {
    const TreeFilter filter = {surface->scratch, FINE, surface->plane.normal, is_open, NULL};
    return tree_filter_winding(&filter, node, places);
}

Winding layer_short_of(Arena *scratch, Winding layer, Plane plane) {
    return winding_behind(scratch, layer, (Plane){plane.normal, plane.dist + TRACE_EPSILON}, FINE);
}

static int note_subtrees(Node *node) {
    if (node_is_leaf(node))
        return node->number = 0;
    int own = node->is_guard * HAS_GUARD;
    if (node->axis == OBLIQUE) {
        const int axis = vec3_major_axis(node->plane.normal);
        own |= HAS_OBLIQUE | (node->plane.normal.v[axis] > GENTLE) * HAS_SLOPE << axis;
    }
    return node->number = own | note_subtrees(node->children[0]) | note_subtrees(node->children[1]);
}

void guards_place(Arena *arena, Arena *scratch, Tree tree, const Planes *planes, SeenFaces faces) {
    void (*const passes[])(const Surface *) = {guard_brinks, guard_landings, guard_skims};
    for (int pass = 0; pass < COUNT_OF(passes); pass++) {
        note_subtrees(tree.root);
        for (int i = 0; i < faces.count; i++) {
            const CsgFace *face = faces.at[i].face;
            const ArenaMark mark = arena_mark(scratch);
            passes[pass](
                &(Surface){arena, scratch, tree.root, planes->at[face->plane], face->winding});
            arena_release(scratch, mark);
        }
    }
}
