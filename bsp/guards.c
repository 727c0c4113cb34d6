// Guards keep players from snagging on the convex edges of a collision hull.
//
// An engine's trace that crosses a node's plane stops 1/32 short of it, and asks the far child
// what lies there. So a solid leaf of that child is judged from a place outside it, and can stop
// a mover that would have missed it, or stop it with the wrong plane. The cure is a guard: a node
// over that leaf with a plane that the leaf lies behind already, and nothing before it. The hull
// keeps its shape, but the trace now asks that plane too, and later than the one it was crossing.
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
    Box bounds;
    int axis; // of the plane
} GuardedFace;

// What a subtree held when the pass began, kept in its root's number.
enum { HAS_OBLIQUE = 1, HAS_GUARD = 2, HAS_SLOPE = 4 }; // the last is shifted by its axis

// Whether all that is not empty in a subtree is solid, and wholly behind the plane.
static bool guard_fits(const Node *node, Plane plane) {
    if (!node_is_leaf(node))
        return guard_fits(node->children[0], plane) && guard_fits(node->children[1], plane);
    const Winding corners = {node->corners, node->corner_count};
    return node->contents.value == CONTENTS_EMPTY ||
           (contents_are_plain_solid(node->contents) &&
            winding_side(corners, plane, ON_PLANE) == SIDE_BACK);
}

static bool is_solid_leaf(const Node *node) {
    return node_is_leaf(node) && contents_are_plain_solid(node->contents);
}

static void guard_add(Arena *arena, Node *node, Plane plane) {
    const int held = node->number;
    *node = *node_new(arena, &plane, leaf_new(arena, EMPTY_LEAF), COPY(arena, Node, node, 1));
    node->is_guard = true;
    node->number = held;
}

// Most planes are axial, and for those the bounds will do.
static HeightRange face_heights(const GuardedFace *surface, const Node *node) {
    return node->axis == OBLIQUE ? node_heights(node, surface->winding)
                                 : node_box_heights(node, &surface->bounds);
}

// The first node down the tree whose plane a mover on the face comes near, or else a leaf. Unless
// there are no `signs`, it also ends at a subtree that has none of them.
static Node *first_near(const GuardedFace *surface, int signs) {
    Node *node = surface->root;
    while (!node_is_leaf(node) && (!signs || node->number & signs)) {
        const HeightRange heights = face_heights(surface, node);
        if (heights.low >= 2 * TRACE_EPSILON)
            node = node->children[0];
        else if (heights.high <= -2 * TRACE_EPSILON)
            node = node->children[1];
        else
            break;
    }
    return node;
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

// Engines lift a player whom an upright plane stops on a floor, and try again, as for a stair. So
// the few who pass lower than this lose nothing there, and most of terrain's creases need no guard.
#define WALKING_HOVER (TRACE_EPSILON / 2)

// There are no brinks where all the planes are at right angles.
static bool may_snag(const GuardedFace *surface, const Node *node) {
    return !node_is_leaf(node) && (node->number & HAS_OBLIQUE || surface->axis == OBLIQUE);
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

// Sends the places where a trace stops short down the child that it is about to enter. Returns
// whether the subtree needs a guard that also fits all of it, which is left to the caller. Set as
// high as it can go, one guard serves many leaves, and their own surfaces are still asked last.
static bool find_phantoms(const BrinkCrossing *crossing, Node *node, Winding places) {
    const GuardedFace *surface = crossing->surface;
    if (node_is_leaf(node))
        return is_solid_leaf(node) && guard_fits(node, surface->plane) &&
               way_is_clear(crossing, places);
    const Side side = heights_side(node_heights(node, places), GUARD_EPSILON);
    Winding parts[2] = {places, places};
    if (side == SIDE_BOTH)
        winding_cut(surface->scratch, places, &node->plane, GUARD_EPSILON, &parts[0], &parts[1]);
    const bool needs[2] = {
        side != SIDE_BACK && find_phantoms(crossing, node->children[0], parts[0]),
        (side & SIDE_BACK) && find_phantoms(crossing, node->children[1], parts[1])};
    if (needs[0] == needs[1])
        return needs[0];
    if (guard_fits(node->children[needs[0]], surface->plane))
        return true;
    guard_add(surface->arena, node->children[needs[1]], surface->plane);
    return false;
}

// Sends all of a layer to every side that a part of it is on. That is far quicker than cutting it,
// and seldom finds anything.
static bool may_reach_phantom(const GuardedFace *surface, const Node *node, Winding layer) {
    while (!node_is_leaf(node)) {
        const Side side = heights_side(node_heights(node, layer), GUARD_EPSILON);
        if (side == SIDE_BOTH && may_reach_phantom(surface, node->children[0], layer))
            return true;
        node = node->children[(side & SIDE_BACK) != 0];
    }
    return is_solid_leaf(node) && guard_fits(node, surface->plane);
}

static void approach(const GuardedFace *surface, const Node *node, int side, Winding layer) {
    Node *beyond = node->children[!side];
    if (node_is_leaf(beyond) || (node->axis != OBLIQUE && !may_snag(surface, beyond)) ||
        fabs(vec3_dot(node->plane.normal, surface->plane.normal)) > PARALLEL)
        return;
    const Vec3 up = surface->plane.normal;
    if (plane_is_floor(surface->plane) && node->plane.normal.z == 0)
        layer = winding_moved(surface->scratch, layer, vec3_scale(up, WALKING_HOVER - HOVER));
    if (!may_reach_phantom(surface, beyond, layer))
        return;
    const Winding places = layer_short_of(surface->scratch, layer, node_side(node, side));
    if (places.count && find_phantoms(&(BrinkCrossing){surface, node, side}, beyond, places))
        guard_add(surface->arena, beyond, surface->plane);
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
    const Node *node = first_near(surface, surface->axis == OBLIQUE ? 0 : HAS_OBLIQUE);
    if (may_snag(surface, node))
        slide_over(surface, node, winding_moved(surface->scratch, surface->winding, lift));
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
            if (node->is_guard && is_behind)
                return;
            side = facing > 0 ? SIDE_BACK : SIDE_FRONT;
            is_behind = true;
        } else if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(surface->scratch, layer, &node->plane, GUARD_EPSILON, &front, &layer);
            was_let_by |= node->is_guard && is_behind;
            land(surface, node->children[0], front, is_behind, was_let_by);
        }
        node = node->children[(side & SIDE_BACK) != 0];
    }
    if (is_behind && was_let_by && is_solid_leaf(node) && guard_fits(node, surface->plane))
        guard_add(surface->arena, node, surface->plane);
}

static void guard_landings(const GuardedFace *surface) {
    const Vec3 lift = vec3_scale(surface->plane.normal, TRACE_EPSILON);
    Node *node = first_near(surface, HAS_GUARD);
    if (node->number & HAS_GUARD)
        land(surface, node, winding_moved(surface->scratch, surface->winding, lift), false, false);
}

// A skim: a mover slides into a slope so gentle, such as the next face of a curved wall, that it
// is within the epsilon of it for a unit or more. The trace is by then behind the slope's node,
// where a steep side of the slope's own leaf can stop it dead. A guard puts the slope last again.

// Cosines, from the surface. A side less steep makes a crest with the slope. A plane within SAME of
// the surface is not crossed from the height of rest.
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

// A crest: the other plane is a slope much like the first, and a mover may run into either. A plain
// guard would only change which of them is named wrongly. But a trace that is running into a plane
// halts at the full epsilon from it, and is nearer to any other that it has yet to cross. So a
// guard for the slope is given a front that is solid up to just under that height. No point of the
// hull gets there, but a trace that halts for the other plane does, and rightly names that.
#define CREST_HEIGHT (TRACE_EPSILON - 0.002)

// That takes two nodes, so it is done only where a turn can be felt, and where the places from
// which a mover would be turned have some area, on the surface or just past its edge.
#define FELT 0.995
#define LEAST_CREST_AREA 0.13
#define CREST_OVERRUN 0.3

static bool is_wide_crest(const GuardedFace *surface, Plane slope, Plane other, Winding places) {
    const Vec3 apart = vec3_sub(other.normal, slope.normal);
    const double angle = vec3_length(apart);
    if (angle < GUARD_EPSILON)
        return false;
    const Plane midway = {vec3_scale(apart, 1 / angle), (other.dist - slope.dist) / angle};
    places = winding_behind(surface->scratch, places, midway, GUARD_EPSILON);
    const Winding face = surface->winding;
    for (int i = 0; i < face.count && places.count; i++) {
        const Vec3 edge = vec3_sub(face.points[(i + 1) % face.count], face.points[i]);
        const Vec3 out = vec3_unit(vec3_cross(surface->plane.normal, edge));
        const Plane border = {out, vec3_dot(out, face.points[i]) + CREST_OVERRUN};
        places = winding_behind(surface->scratch, places, border, GUARD_EPSILON);
    }
    return places.count && winding_area(places) > LEAST_CREST_AREA;
}

// At these places a trace would stop for the solid leaf, and name the plane of `last`.
static void guard_skimmed(const GuardedFace *surface, Plane slope, Node *leaf, Winding places,
                          TreeTurn last) {
    const double cosine = cosine_to(surface, last.node, last.side);
    const bool is_crest = cosine >= STEEP;
    if (cosine >= FELT ||
        (is_crest && !is_wide_crest(surface, slope, node_side(last.node, last.side), places)) ||
        !has_room(surface, last.node->children[last.side], places))
        return;
    guard_add(surface->arena, leaf, slope);
    if (is_crest) {
        Node *front = leaf->children[vec3_dot(leaf->plane.normal, slope.normal) < 0];
        front->contents = SOLID_LEAF;
        guard_add(surface->arena, front, (Plane){slope.normal, slope.dist + CREST_HEIGHT});
    }
}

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
        if (contents_are_plain_solid(node->contents))
            guard_skimmed(surface, slope, node, places, last);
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
    places = winding_in_box(scratch, places, box_padded(surface->bounds, OVERRUN), GUARD_EPSILON);
    for (const TreeTurn *above = turn.before; above && places.count; above = above->before)
        places = layer_short_of(scratch, places, node_side(above->node, !above->side));
    if (places.count)
        follow(surface, slope, turn.node->children[!turn.side], places, turn);
}

// A subtree can hold a slope only if it has one of `signs`, unless there are none.
static bool may_hold_slope(const Node *node, int signs) {
    return !node_is_leaf(node) && (!signs || node->number & signs);
}

static void find_slopes(const GuardedFace *surface, int signs, const Node *node,
                        const TreeTurn *before) {
    // A plane that is clear of all the places cannot bound them.
    while (node->axis != OBLIQUE) {
        const HeightRange heights = face_heights(surface, node);
        if (heights.low > OVERRUN + 2 * TRACE_EPSILON)
            node = node->children[0];
        else if (heights.high < -OVERRUN - 2 * TRACE_EPSILON)
            node = node->children[1];
        else
            break;
        if (!may_hold_slope(node, signs))
            return;
    }
    const double cosine = cosine_to(surface, node, 0);
    const double reach = 2 * TRACE_EPSILON + OVERRUN * sqrt(max_double(0, 1 - cosine * cosine));
    const HeightRange heights = face_heights(surface, node);
    const bool is_near[2] = {heights.high > -reach, heights.low < reach};
    for (int side = 0; side < 2; side++)
        if (is_near[side] && may_hold_slope(node->children[side], signs))
            find_slopes(surface, signs, node->children[side], &(TreeTurn){node, side, before});
    const int side = cosine < 0;
    if (is_near[0] && is_near[1] && fabs(cosine) > GENTLE && fabs(cosine) < SAME &&
        !node->is_guard && !node_is_leaf(node->children[!side]))
        skim(surface, (TreeTurn){node, side, before});
}

static void guard_skims(const GuardedFace *surface) {
    const int axis = surface->axis;
    const bool is_near_axis = vec3_greatest(vec3_abs(surface->plane.normal)) > GENTLE;
    const int signs = axis != OBLIQUE ? HAS_SLOPE << axis : is_near_axis ? 0 : HAS_OBLIQUE;
    if (may_hold_slope(surface->root, signs))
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
    if (!(note_subtrees(tree.root) & HAS_OBLIQUE))
        return;
    const ArenaMark start = arena_mark(scratch);
    GuardedFace *surfaces = NEW_RAW(scratch, GuardedFace, faces.count);
    for (int i = 0; i < faces.count; i++) {
        const CsgFace *face = faces.at[i].face;
        surfaces[i] = (GuardedFace){arena,
                                    scratch,
                                    tree.root,
                                    planes->at[face->plane],
                                    face->winding,
                                    winding_bounds(face->winding),
                                    normal_axis(planes->at[face->plane].normal)};
    }
    void (*const passes[])(const GuardedFace *) = {guard_brinks, guard_landings, guard_skims};
    for (int pass = 0; pass < COUNT_OF(passes); pass++) {
        if (pass)
            note_subtrees(tree.root);
        for (int i = 0; i < faces.count; i++) {
            const ArenaMark mark = arena_mark(scratch);
            passes[pass](&surfaces[i]);
            arena_release(scratch, mark);
        }
    }
    arena_release(scratch, start);
}
