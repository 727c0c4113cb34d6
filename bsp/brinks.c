#include "bsp/brinks.h"

#include "bsp/tolerances.h"

#define TRACE_EPSILON 0.03125 // the engines' DIST_EPSILON

// A mover rests anywhere up to TRACE_EPSILON above a surface, and snags the sooner the lower it is.
#define HOVER 0.002
#define FINE 1e-4

typedef struct {
    Arena *arena, *scratch;
    Plane surface;
} Slide;

static bool lies_behind(const Node *leaf, Plane plane) {
    const Winding corners = {leaf->corners, leaf->corner_count};
    return winding_side(corners, plane, ON_PLANE) == SIDE_BACK;
}

// Sends the places where a trace stops short down the child that it is about to enter.
static void guard_phantoms(const Slide *slide, Node *node, Winding places) {
    while (!node_is_leaf(node)) {
        Winding front, back;
        const Side side = winding_split(slide->scratch, places, node->plane, FINE, &front, &back);
        if (side == SIDE_BOTH) {
            guard_phantoms(slide, node->children[0], front);
            places = back;
        }
        node = node->children[side == SIDE_BOTH || side == SIDE_BACK];
    }
    if (matter_is_plain_solid(node->matter) && lies_behind(node, slide->surface))
        *node = *node_new(slide->arena, slide->surface, leaf_new(slide->arena, EMPTY_MATTER),
                          COPY(slide->arena, Node, node, 1));
}

// Follows the layer just above a surface down the tree, to each plane that it comes near.
static void slide_over(const Slide *slide, Node *node, Winding layer) {
    if (node_is_leaf(node))
        return;
    const Plane plane = node->plane;
    const bool is_parallel = fabs(vec3_dot(plane.normal, slide->surface.normal)) > 1 - 1e-9;
    Winding parts[2];
    if (winding_split(slide->scratch, layer, plane, FINE, &parts[0], &parts[1]) == SIDE_ON)
        parts[0] = layer;
    for (int k = 0; k < 2; k++) {
        if (!parts[k].count)
            continue;
        Plane limit = k ? plane_flipped(plane) : plane;
        limit.dist += TRACE_EPSILON;
        const Winding places = winding_behind(slide->scratch, parts[k], limit, FINE);
        if (places.count && !is_parallel)
            guard_phantoms(slide, node->children[!k], places);
        slide_over(slide, node->children[k], parts[k]);
    }
}

void brinks_guard(Arena *arena, Arena *scratch, Tree tree, const Planes *planes, SeenFaces faces) {
    for (int i = 0; i < faces.count; i++) {
        const CsgFace *face = faces.at[i].face;
        const Slide slide = {arena, scratch, planes->at[face->plane]};
        const ArenaMark mark = arena_mark(scratch);
        slide_over(&slide, tree.root,
                   winding_moved(scratch, face->winding, vec3_scale(slide.surface.normal, HOVER)));
        arena_release(scratch, mark);
    }
}
