// A skim: a mover slides into a slope so gentle, such as the next facet of a curved wall, that it
// is within the epsilon of it for a unit or more. The trace is by then behind the slope's node,
// where a steep side of the slope's own leaf can stop it dead. A guard puts the slope last again.
#include "bsp/collision/guards.h"

// Cosines, from the surface. Against a side less steep, a guard would only trade one slight turn
// for another. A plane within SAME of the surface is not crossed from the height of rest.
#define STEEP 0.87
#define SAME 0.999999

// A mover keeps its course this far past the surface's edge: a frame's run.
#define OVERRUN 6.0

static double cosine_to(const Surface *surface, const Node *node, int side) {
    const double cosine = vec3_dot(node->plane.normal, surface->plane.normal);
    return side ? -cosine : cosine;
}

// A node on the way down the tree, and the side of it that the mover is on.
typedef struct Turn {
    const Node *node;
    int side;
    const struct Turn *before;
} Turn;

// Takes places to every leaf that a trace may ask about them: their own, and those just beyond.
// `last` is the last plane that the trace has crossed while still short of it.
static void follow(const Surface *surface, Plane slope, Node *node, Winding places, Turn last) {
    while (!node_is_leaf(node)) {
        const HeightRange heights = node_heights(node, places);
        if (heights.low <= TRACE_EPSILON && heights.high >= -TRACE_EPSILON)
            break;
        node = node->children[heights.high < 0];
    }
    if (node_is_leaf(node)) {
        if (contents_are_plain_solid(node->contents) &&
            cosine_to(surface, last.node, last.side) < STEEP &&
            has_room(surface, last.node->children[last.side], places))
            guard_add(surface->arena, node, slope);
        return;
    }
    Winding parts[2];
    winding_split(surface->scratch, places, node->plane, FINE, &parts[0], &parts[1]);
    for (int side = 0; side < 2; side++) {
        if (!parts[side].count)
            continue;
        follow(surface, slope, node->children[side], parts[side], last);
        Node *beyond = node->children[!side];
        const double cosine = cosine_to(surface, node, side);
        if (node_is_leaf(beyond) ? cosine >= STEEP || !contents_are_plain_solid(beyond->contents)
                                 : cosine >= SAME)
            continue;
        const Winding near = layer_short_of(surface->scratch, parts[side], node_side(node, side));
        if (near.count)
            follow(surface, slope, beyond, near, (Turn){node, side});
    }
}

// `turn` is at the slope's node.
static void skim(const Surface *surface, Turn turn) {
    Arena *scratch = surface->scratch;
    const Plane slope = node_side(turn.node, turn.side);
    const Plane height = {surface->plane.normal, surface->plane.dist + TRACE_EPSILON};
    Winding places = layer_short_of(scratch, winding_of_plane(scratch, height, 65536), slope);
    places = winding_behind(scratch, places, plane_flipped(slope), FINE);
    places = winding_in_box(scratch, places, box_padded(winding_bounds(surface->winding), OVERRUN),
                            FINE);
    for (const Turn *above = turn.before; above && places.count; above = above->before)
        places = layer_short_of(scratch, places, node_side(above->node, !above->side));
    if (places.count)
        follow(surface, slope, turn.node->children[!turn.side], places, turn);
}

// A subtree can hold a slope only if it has one of `signs`, unless there are none.
static void find_slopes(const Surface *surface, int signs, const Node *node, const Turn *before) {
    if (node_is_leaf(node) || node->is_guard || (signs && !(node->number & signs)))
        return;
    const double cosine = cosine_to(surface, node, 0);
    const double reach = 2 * TRACE_EPSILON + OVERRUN * sqrt(max_double(0, 1 - cosine * cosine));
    const HeightRange heights = node_heights(node, surface->winding);
    const bool is_near[2] = {heights.high > -reach, heights.low < reach};
    for (int side = 0; side < 2; side++)
        if (is_near[side])
            find_slopes(surface, signs, node->children[side], &(Turn){node, side, before});
    const int side = cosine < 0;
    if (is_near[0] && is_near[1] && fabs(cosine) > GENTLE && fabs(cosine) < SAME &&
        !node_is_leaf(node->children[!side]))
        skim(surface, (Turn){node, side, before});
}

void guard_skims(const Surface *surface) {
    const int axis = normal_axis(surface->plane.normal);
    const bool is_near_axis = vec3_greatest(vec3_abs(surface->plane.normal)) > GENTLE;
    const int signs = axis != OBLIQUE ? HAS_SLOPE << axis : is_near_axis ? 0 : HAS_OBLIQUE;
    find_slopes(surface, signs, surface->root, NULL);
}
