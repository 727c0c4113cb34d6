// Guards keep players from snagging on the convex edges of a collision hull.
//
// An engine's trace that crosses a node's plane stops 1/32 short of it, and asks the far child
// what lies there. So a solid leaf of that child is judged from a place outside it, and can stop
// a mover that would have missed it, or stop it with the wrong plane. The cure is a guard: a node
// at that leaf with a plane that the leaf lies behind already, and nothing before it. The hull
// keeps its shape, but the trace asks that plane last.
#include "bsp/bsp.h"

#define TRACE_EPSILON 0.03125 // the engines' DIST_EPSILON

// To be stopped by a plane this nearly parallel to the surface is not to be stopped at all.
#define PARALLEL 0.9999

// The cosine between a surface and a slope that a mover may skim into.
#define GENTLE 0.98

// A leaf that meets a surface only at a corner is better left alone: hardly a path leads over that
// corner, and the guard would lie along all of the leaf.
#define LEAST_ROOM 0.25

// A face of the hull that a mover may rest on.
typedef struct {
    Arena *arena, *scratch;
    Node *root;
    Plane plane;
    Winding winding;
} GuardedFace;

// What a subtree held when the pass began, kept in its root's number.
enum { HAS_OBLIQUE = 1, HAS_GUARD = 2, HAS_SLOPE = 4 }; // the last is shifted by its axis

// Whether the leaf is solid and wholly behind the plane.
static bool guard_fits(const Node *leaf, Plane plane) {
    const Winding corners = {leaf->corners, leaf->corner_count};
    return contents_are_plain_solid(leaf->contents) &&
           winding_side(corners, plane, ON_PLANE) == SIDE_BACK;
}

static void guard_add(Arena *arena, Node *leaf, Plane plane) {
    *leaf = *node_new(arena, plane, leaf_new(arena, EMPTY_LEAF), COPY(arena, Node, leaf, 1));
    leaf->is_guard = true;
}

static int is_open(void *context, const Node *leaf, Winding part) {
    (void)context;
    return !contents_are_plain_solid(leaf->contents) &&
           vec3_greatest(box_size(winding_bounds(part))) > LEAST_ROOM;
}

// Whether a mover could be at some of these places, as far as one subtree knows.
static bool has_room(const GuardedFace *surface, const Node *node, Winding places) {
    const TreeFilter filter = {surface->scratch, GUARD_EPSILON, surface->plane.normal, is_open,
                               NULL};
    return tree_filter_winding(&filter, node, places);
}

// The part of a layer that is no more than the epsilon before a plane.
static Winding layer_short_of(Arena *scratch, Winding layer, Plane plane) {
    return winding_behind(scratch, layer, (Plane){plane.normal, plane.dist + TRACE_EPSILON},
                          GUARD_EPSILON);
}

// A brink: a mover slides over a convex edge, and a solid leaf beyond it, freed of the plane that
// is being crossed, reaches back over the very surface that the mover is on. It is stopped in open
// space, unless that leaf is guarded with the surface's plane.

// A mover rests anywhere up to TRACE_EPSILON above a surface, and snags the sooner the lower it is.
#define HOVER 0.002

// There are no brinks where all the planes are at right angles.
static bool may_snag(const GuardedFace *surface, const Node *node) {
    return !node_is_leaf(node) &&
           (node->number & HAS_OBLIQUE || normal_axis(surface->plane.normal) == OBLIQUE);
}

typedef struct {
    const GuardedFace *surface;
    const Node *node;
    int side; // that the mover comes from
} BrinkCrossing;

// Whether a mover could be at these places and truly get across. Where it meets a real wall a guard
// would only make the trace report the wrong plane.
static bool way_is_clear(const BrinkCrossing *crossing, Winding places) {
    const GuardedFace *surface = crossing->surface;
    const Vec3 up = surface->plane.normal, back = node_side(crossing->node, crossing->side).normal;
    const Vec3 along = vec3_step(back, up, -vec3_dot(back, up));
    const Vec3 across = vec3_scale(along, -(TRACE_EPSILON + HOVER) / vec3_dot(along, back));
    return has_room(surface, crossing->node->children[crossing->side], places) &&
           has_room(surface, crossing->node->children[!crossing->side],
                    winding_moved(surface->scratch, places, across));
}

// Sends the places where a trace stops short down the child that it is about to enter.
static void guard_phantoms(const BrinkCrossing *crossing, Node *node, Winding places) {
    const GuardedFace *surface = crossing->surface;
    while (!node_is_leaf(node)) {
        const Side side = heights_side(node_heights(node, places), GUARD_EPSILON);
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(surface->scratch, places, &node->plane, GUARD_EPSILON, &front, &places);
            guard_phantoms(crossing, node->children[0], front);
        }
        node = node->children[(side & SIDE_BACK) != 0];
    }
    if (guard_fits(node, surface->plane) && way_is_clear(crossing, places))
        guard_add(surface->arena, node, surface->plane);
}

static void approach(const GuardedFace *surface, const Node *node, int side, Winding layer) {
    Node *beyond = node->children[!side];
    if (node_is_leaf(beyond) || (node->axis != OBLIQUE && !may_snag(surface, beyond)) ||
        fabs(vec3_dot(node->plane.normal, surface->plane.normal)) > PARALLEL)
        return;
    const Winding places = layer_short_of(surface->scratch, layer, node_side(node, side));
    if (places.count)
        guard_phantoms(&(BrinkCrossing){surface, node, side}, beyond, places);
}

// Follows the layer just above a surface down the tree, to each plane that it comes near.
static void slide_over(const GuardedFace *surface, const Node *node, Winding layer) {
    while (may_snag(surface, node)) {
        const HeightRange heights = node_heights(node, layer);
        const Side side = heights_side(heights, GUARD_EPSILON);
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(surface->scratch, layer, &node->plane, GUARD_EPSILON, &front, &layer);
            approach(surface, node, 0, front);
            slide_over(surface, node->children[0], front);
        }
        const int behind = (side & SIDE_BACK) != 0;
        if (heights.low < TRACE_EPSILON && heights.high > -TRACE_EPSILON)
            approach(surface, node, behind, layer);
        node = node->children[behind];
    }
}

static void guard_brinks(const GuardedFace *surface) {
    const Vec3 lift = vec3_scale(surface->plane.normal, HOVER);
    slide_over(surface, surface->root, winding_moved(surface->scratch, surface->winding, lift));
}

// A landing: a trace that runs into a surface stops short of it too, where another surface's guard
// may let it by and then stop it with the wrong plane. Such a leaf needs this surface's guard too.

static void land(const GuardedFace *surface, Node *node, Winding layer, bool is_behind,
                 bool was_let_by) {
    while (!node_is_leaf(node)) {
        if (!was_let_by && !(node->number & HAS_GUARD))
            return;
        const HeightRange heights = node_heights(node, layer);
        const double facing = vec3_dot(node->plane.normal, surface->plane.normal);
        Side side = heights_side(heights, GUARD_EPSILON);
        if (heights_side(heights, TRACE_EPSILON + ON_PLANE) == SIDE_ON && fabs(facing) > PARALLEL) {
            if (node->is_guard)
                return;
            side = facing > 0 ? SIDE_BACK : SIDE_FRONT;
            is_behind = true;
        } else if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(surface->scratch, layer, &node->plane, GUARD_EPSILON, &front, &layer);
            was_let_by |= node->is_guard;
            land(surface, node->children[0], front, is_behind, was_let_by);
        }
        node = node->children[(side & SIDE_BACK) != 0];
    }
    if (is_behind && was_let_by && guard_fits(node, surface->plane))
        guard_add(surface->arena, node, surface->plane);
}

static void guard_landings(const GuardedFace *surface) {
    const Vec3 lift = vec3_scale(surface->plane.normal, TRACE_EPSILON);
    land(surface, surface->root, winding_moved(surface->scratch, surface->winding, lift), false,
         false);
}

// A skim: a mover slides into a slope so gentle, such as the next face of a curved wall, that it
// is within the epsilon of it for a unit or more. The trace is by then behind the slope's node,
// where a steep side of the slope's own leaf can stop it dead. A guard puts the slope last again.

// Cosines, from the surface. Against a side less steep, a guard would only trade one slight turn
// for another. A plane within SAME of the surface is not crossed from the height of rest.
#define STEEP 0.87
#define SAME 0.999999

// A mover keeps its course this far past the surface's edge: a frame's run.
#define OVERRUN 6.0

static double cosine_to(const GuardedFace *surface, const Node *node, int side) {
    const double cosine = vec3_dot(node->plane.normal, surface->plane.normal);
    return side ? -cosine : cosine;
}

// A node on the way down the tree, and the side of it that the mover is on.
typedef struct TreeTurn {
    const Node *node;
    int side;
    const struct TreeTurn *before;
} TreeTurn;

// Takes places to every leaf that a trace may ask about them: their own, and those just beyond.
// `last` is the last plane that the trace has crossed while still short of it.
static void follow(const GuardedFace *surface, Plane slope, Node *node, Winding places,
                   TreeTurn last) {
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
    winding_split(surface->scratch, places, node->plane, GUARD_EPSILON, &parts[0], &parts[1]);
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
            follow(surface, slope, beyond, near, (TreeTurn){node, side});
    }
}

// `turn` is at the slope's node.
static void skim(const GuardedFace *surface, TreeTurn turn) {
    Arena *scratch = surface->scratch;
    const Plane slope = node_side(turn.node, turn.side);
    const Plane height = {surface->plane.normal, surface->plane.dist + TRACE_EPSILON};
    Winding places = layer_short_of(scratch, winding_of_plane(scratch, height, 65536), slope);
    places = winding_behind(scratch, places, plane_flipped(slope), GUARD_EPSILON);
    places = winding_in_box(scratch, places, box_padded(winding_bounds(surface->winding), OVERRUN),
                            GUARD_EPSILON);
    for (const TreeTurn *above = turn.before; above && places.count; above = above->before)
        places = layer_short_of(scratch, places, node_side(above->node, !above->side));
    if (places.count)
        follow(surface, slope, turn.node->children[!turn.side], places, turn);
}

// A subtree can hold a slope only if it has one of `signs`, unless there are none.
static void find_slopes(const GuardedFace *surface, int signs, const Node *node,
                        const TreeTurn *before) {
    if (node_is_leaf(node) || node->is_guard || (signs && !(node->number & signs)))
        return;
    const double cosine = cosine_to(surface, node, 0);
    const double reach = 2 * TRACE_EPSILON + OVERRUN * sqrt(max_double(0, 1 - cosine * cosine));
    const HeightRange heights = node_heights(node, surface->winding);
    const bool is_near[2] = {heights.high > -reach, heights.low < reach};
    for (int side = 0; side < 2; side++)
        if (is_near[side])
            find_slopes(surface, signs, node->children[side], &(TreeTurn){node, side, before});
    const int side = cosine < 0;
    if (is_near[0] && is_near[1] && fabs(cosine) > GENTLE && fabs(cosine) < SAME &&
        !node_is_leaf(node->children[!side]))
        skim(surface, (TreeTurn){node, side, before});
}

static void guard_skims(const GuardedFace *surface) {
    const int axis = normal_axis(surface->plane.normal);
    const bool is_near_axis = vec3_greatest(vec3_abs(surface->plane.normal)) > GENTLE;
    const int signs = axis != OBLIQUE ? HAS_SLOPE << axis : is_near_axis ? 0 : HAS_OBLIQUE;
    find_slopes(surface, signs, surface->root, NULL);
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

// Later guards are asked later, so the order of the three kinds matters.
void guard_edges(Arena *arena, Arena *scratch, Tree tree, const Planes *planes, OpenFaces faces) {
    void (*const passes[])(const GuardedFace *) = {guard_brinks, guard_landings, guard_skims};
    for (int pass = 0; pass < COUNT_OF(passes); pass++) {
        note_subtrees(tree.root);
        for (int i = 0; i < faces.count; i++) {
            const CsgFace *face = faces.at[i].face;
            const ArenaMark mark = arena_mark(scratch);
            passes[pass](
                &(GuardedFace){arena, scratch, tree.root, planes->at[face->plane], face->winding});
            arena_release(scratch, mark);
        }
    }
}
