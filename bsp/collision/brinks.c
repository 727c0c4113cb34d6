#include "bsp/collision/brinks.h"

#include "bsp/tolerances.h"

#define TRACE_EPSILON 0.03125 // the engines' DIST_EPSILON

// A mover rests anywhere up to TRACE_EPSILON above a surface, and snags the sooner the lower it is.
#define HOVER 0.002
#define FINE 1e-4

// A leaf that meets a surface only at a corner is better left alone: hardly a path leads over that
// corner, and the guard would lie along all of the leaf.
#define SHORTEST_BRINK 0.25

// To be stopped by a plane this nearly parallel to the surface is not to be stopped at all.
#define PARALLEL 0.9999

// What a subtree holds, kept in its root's number.
enum { HAS_OBLIQUE = 1, HAS_GUARD = 2 };

static int note_subtrees(Node *node) {
    if (node_is_leaf(node))
        return node->number = 0;
    const int own = (node->axis == OBLIQUE) * HAS_OBLIQUE | node->is_guard * HAS_GUARD;
    return node->number = own | note_subtrees(node->children[0]) | note_subtrees(node->children[1]);
}

typedef struct {
    Arena *arena, *scratch;
    Plane surface;
    const Node *node; // the one being crossed
    int side;         // that the mover comes from
} Slide;

static bool is_open(void *context, const Node *leaf, Winding part) {
    (void)context;
    return !matter_is_plain_solid(leaf->matter) &&
           vec3_greatest(box_size(winding_bounds(part))) > SHORTEST_BRINK;
}

// Whether a mover could be at these places and truly get across. Where it meets a real wall a guard
// would only make the trace report the wrong plane.
static bool way_is_clear(const Slide *slide, Winding places) {
    const Vec3 up = slide->surface.normal;
    const Vec3 back = vec3_scale(slide->node->plane.normal, slide->side ? -1 : 1);
    const Vec3 along = vec3_step(back, up, -vec3_dot(back, up));
    const Vec3 across = vec3_scale(along, -(TRACE_EPSILON + HOVER) / vec3_dot(along, back));
    const Sieve sieve = {slide->scratch, FINE, up, false, is_open, NULL};
    return tree_sift(&sieve, slide->node->children[slide->side], places) &&
           tree_sift(&sieve, slide->node->children[!slide->side],
                     winding_moved(slide->scratch, places, across));
}

static bool lies_behind(const Node *leaf, Plane plane) {
    const Winding corners = {leaf->corners, leaf->corner_count};
    return winding_side(corners, plane, ON_PLANE) == SIDE_BACK;
}

static void guard(const Slide *slide, Node *leaf) {
    *leaf = *node_new(slide->arena, slide->surface, leaf_new(slide->arena, EMPTY_MATTER),
                      COPY(slide->arena, Node, leaf, 1));
    leaf->is_guard = true;
}

// Sends the places where a trace stops short down the child that it is about to enter.
static void guard_phantoms(const Slide *slide, Node *node, Winding places) {
    while (!node_is_leaf(node)) {
        const Side side = heights_side(node_heights(node, places), FINE);
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(slide->scratch, places, &node->plane, FINE, &front, &places);
            guard_phantoms(slide, node->children[0], front);
        }
        node = node->children[(side & SIDE_BACK) != 0];
    }
    if (matter_is_plain_solid(node->matter) && lies_behind(node, slide->surface) &&
        way_is_clear(slide, places))
        guard(slide, node);
}

static void approach(Slide *slide, const Node *node, int side, Winding layer) {
    const bool all_axial = normal_axis(slide->surface.normal) != OBLIQUE && node->axis != OBLIQUE &&
                           !(node->children[!side]->number & HAS_OBLIQUE);
    if (all_axial || node_is_leaf(node->children[!side]) ||
        fabs(vec3_dot(node->plane.normal, slide->surface.normal)) > PARALLEL)
        return;
    Plane limit = side ? plane_flipped(node->plane) : node->plane;
    limit.dist += TRACE_EPSILON;
    const Winding places = winding_behind(slide->scratch, layer, limit, FINE);
    slide->node = node;
    slide->side = side;
    if (places.count)
        guard_phantoms(slide, node->children[!side], places);
}

// Follows the layer just above a surface down the tree, to each plane that it comes near.
// There are no brinks where all the planes are at right angles.
static void slide_over(Slide *slide, const Node *node, Winding layer) {
    const bool is_axial = normal_axis(slide->surface.normal) != OBLIQUE;
    while (!node_is_leaf(node) && (!is_axial || node->number & HAS_OBLIQUE)) {
        const Heights heights = node_heights(node, layer);
        const Side side = heights_side(heights, FINE);
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(slide->scratch, layer, &node->plane, FINE, &front, &layer);
            approach(slide, node, 0, front);
            slide_over(slide, node->children[0], front);
        }
        const int behind = (side & SIDE_BACK) != 0;
        if (heights.low < TRACE_EPSILON && heights.high > -TRACE_EPSILON)
            approach(slide, node, behind, layer);
        node = node->children[behind];
    }
}

// A trace that runs into a surface stops short of it too, where another surface's guard may let
// it by and then stop it with the wrong plane. Such a leaf needs this surface's guard as well.
static void guard_landings(const Slide *slide, Node *node, Winding layer, bool is_behind,
                           bool was_let_by) {
    while (!node_is_leaf(node)) {
        if (!was_let_by && !(node->number & HAS_GUARD))
            return;
        const Heights heights = node_heights(node, layer);
        Side side = heights_side(heights, FINE);
        if (heights_side(heights, TRACE_EPSILON + ON_PLANE) == SIDE_ON &&
            fabs(vec3_dot(node->plane.normal, slide->surface.normal)) > PARALLEL) {
            if (node->is_guard)
                return;
            side = vec3_dot(node->plane.normal, slide->surface.normal) > 0 ? SIDE_BACK : SIDE_FRONT;
            is_behind = true;
        } else if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(slide->scratch, layer, &node->plane, FINE, &front, &layer);
            was_let_by |= node->is_guard;
            guard_landings(slide, node->children[0], front, is_behind, was_let_by);
        }
        node = node->children[(side & SIDE_BACK) != 0];
    }
    if (is_behind && was_let_by && matter_is_plain_solid(node->matter) &&
        lies_behind(node, slide->surface))
        guard(slide, node);
}

void brinks_guard(Arena *arena, Arena *scratch, Tree tree, const Planes *planes, SeenFaces faces) {
    for (int pass = 0; pass < 2; pass++) {
        note_subtrees(tree.root);
        for (int i = 0; i < faces.count; i++) {
            const CsgFace *face = faces.at[i].face;
            Slide slide = {arena, scratch, planes->at[face->plane]};
            const ArenaMark mark = arena_mark(scratch);
            const Vec3 lift = vec3_scale(slide.surface.normal, pass ? TRACE_EPSILON : HOVER);
            const Winding layer = winding_moved(scratch, face->winding, lift);
            if (pass)
                guard_landings(&slide, tree.root, layer, false, false);
            else
                slide_over(&slide, tree.root, layer);
            arena_release(scratch, mark);
        }
    }
}
