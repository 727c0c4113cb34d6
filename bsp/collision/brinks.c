// A brink: a mover slides over a convex edge, and a solid leaf beyond it, freed of the plane that
// is being crossed, reaches back over the very surface that the mover is on. It is stopped in open
// space, unless that leaf is guarded with the surface's plane.
#include "bsp/collision/guards.h"

// A mover rests anywhere up to TRACE_EPSILON above a surface, and snags the sooner the lower it is.
#define HOVER 0.002

// There are no brinks where all the planes are at right angles.
static bool may_snag(const Surface *surface, const Node *node) {
    return !node_is_leaf(node) &&
           (node->number & HAS_OBLIQUE || normal_axis(surface->plane.normal) == OBLIQUE);
}

typedef struct {
    const Surface *surface;
    const Node *node;
    int side; // that the mover comes from
} Crossing;

// Whether a mover could be at these places and truly get across. Where it meets a real wall a guard
// would only make the trace report the wrong plane.
static bool way_is_clear(const Crossing *crossing, Winding places) {
    const Surface *surface = crossing->surface;
    const Vec3 up = surface->plane.normal, back = node_side(crossing->node, crossing->side).normal;
    const Vec3 along = vec3_step(back, up, -vec3_dot(back, up));
    const Vec3 across = vec3_scale(along, -(TRACE_EPSILON + HOVER) / vec3_dot(along, back));
    return has_room(surface, crossing->node->children[crossing->side], places) &&
           has_room(surface, crossing->node->children[!crossing->side],
                    winding_moved(surface->scratch, places, across));
}

// Sends the places where a trace stops short down the child that it is about to enter.
static void guard_phantoms(const Crossing *crossing, Node *node, Winding places) {
    const Surface *surface = crossing->surface;
    while (!node_is_leaf(node)) {
        const Side side = heights_side(node_heights(node, places), FINE);
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(surface->scratch, places, &node->plane, FINE, &front, &places);
            guard_phantoms(crossing, node->children[0], front);
        }
        node = node->children[(side & SIDE_BACK) != 0];
    }
    if (guard_fits(node, surface->plane) && way_is_clear(crossing, places))
        guard_add(surface->arena, node, surface->plane);
}

static void approach(const Surface *surface, const Node *node, int side, Winding layer) {
    Node *beyond = node->children[!side];
    if (node_is_leaf(beyond) || (node->axis != OBLIQUE && !may_snag(surface, beyond)) ||
        fabs(vec3_dot(node->plane.normal, surface->plane.normal)) > PARALLEL)
        return;
    const Winding places = layer_short_of(surface->scratch, layer, node_side(node, side));
    if (places.count)
        guard_phantoms(&(Crossing){surface, node, side}, beyond, places);
}

// Follows the layer just above a surface down the tree, to each plane that it comes near.
static void slide_over(const Surface *surface, const Node *node, Winding layer) {
    while (may_snag(surface, node)) {
        const HeightRange heights = node_heights(node, layer);
        const Side side = heights_side(heights, FINE);
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(surface->scratch, layer, &node->plane, FINE, &front, &layer);
            approach(surface, node, 0, front);
            slide_over(surface, node->children[0], front);
        }
        const int behind = (side & SIDE_BACK) != 0;
        if (heights.low < TRACE_EPSILON && heights.high > -TRACE_EPSILON)
            approach(surface, node, behind, layer);
        node = node->children[behind];
    }
}

void guard_brinks(const Surface *surface) {
    const Vec3 lift = vec3_scale(surface->plane.normal, HOVER);
    slide_over(surface, surface->root, winding_moved(surface->scratch, surface->winding, lift));
}
