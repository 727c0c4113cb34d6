// A landing: a trace that runs into a surface stops short of it too, where another surface's guard
// may let it by and then stop it with the wrong plane. Such a leaf needs this surface's guard too.
#include "bsp/collision/guards.h"

#include "bsp/tolerances.h"

static void land(const Surface *surface, Node *node, Winding layer, bool is_behind,
                 bool was_let_by) {
    while (!node_is_leaf(node)) {
        if (!was_let_by && !(node->number & HAS_GUARD))
            return;
        const HeightRange heights = node_heights(node, layer);
        const double facing = vec3_dot(node->plane.normal, surface->plane.normal);
        Side side = heights_side(heights, FINE);
        if (heights_side(heights, TRACE_EPSILON + ON_PLANE) == SIDE_ON && fabs(facing) > PARALLEL) {
            if (node->is_guard)
                return;
            side = facing > 0 ? SIDE_BACK : SIDE_FRONT;
            is_behind = true;
        } else if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(surface->scratch, layer, &node->plane, FINE, &front, &layer);
            was_let_by |= node->is_guard;
            land(surface, node->children[0], front, is_behind, was_let_by);
        }
        node = node->children[(side & SIDE_BACK) != 0];
    }
    if (is_behind && was_let_by && guard_fits(node, surface->plane))
        guard_add(surface->arena, node, surface->plane);
}

void guard_landings(const Surface *surface) {
    const Vec3 lift = vec3_scale(surface->plane.normal, TRACE_EPSILON);
    land(surface, surface->root, winding_moved(surface->scratch, surface->winding, lift), false,
         false);
}
