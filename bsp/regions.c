// Joins the solid tree's open leaves into regions, as the tree is built from the bottom up. Leaves
// on the two sides of a node touch within its section, so that is sent down both. Most subtrees are
// all one region by then, and the search ends wherever it has two that are known to be the same.
#include "bsp/bsp.h"

Node *region_leader(Node *leaf, RegionKind kind) {
    while (leaf->leaders[kind] != leaf)
        leaf = leaf->leaders[kind] = leaf->leaders[kind]->leaders[kind];
    return leaf;
}

Node *region_leaf_new(Arena *arena, LeafContents contents) {
    Node *leaf = leaf_new(arena, contents);
    leaf->sample = leaf->leaders[ROOM] = leaf->leaders[SPACE] = leaf;
    return leaf;
}

// The finest kind of region that two open leaves would share if they touched.
static RegionKind shared_kind(const Node *a, const Node *b) {
    return contents_show_faces(a->contents) && contents_show_faces(b->contents) ? SPACE : ROOM;
}

void regions_unite(Node *a, Node *b) {
    for (RegionKind kind = ROOM; kind <= shared_kind(a, b); kind++)
        region_leader(a, kind)->leaders[kind] = region_leader(b, kind);
}

static bool is_one_region(const Node *front, const Node *back) {
    if (!front->sample || !back->sample)
        return false;
    const RegionKind kind = shared_kind(front, back);
    return region_leader(front->sample, kind) == region_leader(back->sample, kind);
}

// Whether a portal between two subtrees would join nothing new.
static bool is_settled(const Node *front, const Node *back) {
    return contents_seal(front->contents) || contents_seal(back->contents) ||
           is_one_region(front, back);
}

// Gives a node a sample if its subtree is one room and at most one space: a leaf of that space, if
// there is one. The node takes its sample's contents, and without one counts as empty.
static void take_sample(Node *node) {
    const Node *front = node->children[0], *back = node->children[1];
    const Node *finer =
        contents_show_faces(front->contents) || contents_seal(back->contents) ? front : back;
    const bool has_sample = front->sample && back->sample && is_settled(front, back);
    node->sample = has_sample ? finer->sample : NULL;
    node->contents = has_sample ? finer->contents : EMPTY_LEAF;
}

// A part of a section. Most are rectangles across an axis, which take no arithmetic to cut.
typedef struct {
    Winding winding; // has no points if the box says it all
    Box box;
} Opening;

typedef struct {
    Arena *scratch;
    const Node *node; // whose section it is
} RegionSearch;

static HeightRange heights_above(const Node *node, const Opening *opening) {
    if (opening->winding.count)
        return node_heights(node, opening->winding);
    return node_box_heights(node, &opening->box);
}

static Winding winding_of_rectangle(Arena *arena, const Box *box, int axis) {
    const int u = (axis + 1) % 3;
    Vec3 *points = NEW_RAW(arena, Vec3, 4);
    points[0] = points[1] = box->mins;
    points[2] = points[3] = box->maxs;
    points[1].v[u] = box->maxs.v[u];
    points[3].v[u] = box->mins.v[u];
    return (Winding){points, 4};
}

// Leaves the back part in `opening`.
static void cut_opening(const RegionSearch *search, const Node *node, Opening *opening,
                        Opening *front) {
    if (!opening->winding.count && node->axis != OBLIQUE) {
        *front = *opening;
        front->box.mins.v[node->axis] = opening->box.maxs.v[node->axis] = node->plane.dist;
        return;
    }
    if (!opening->winding.count)
        opening->winding = winding_of_rectangle(search->scratch, &opening->box, search->node->axis);
    winding_cut(search->scratch, opening->winding, &node->plane, PORTAL_EPSILON, &front->winding,
                &opening->winding);
}

// Joins the leaves of two subtrees that touch within an opening, which is used up. `way` is 1 if
// `near` is the one before the section, and -1 if `far` is. Neither is sealed.
static void join_within(const RegionSearch *search, Node *near, Node *far, double way,
                        Opening *opening) {
    while (!is_one_region(near, far)) {
        if (node_is_leaf(near)) {
            if (node_is_leaf(far)) {
                regions_unite(near, far);
                return;
            }
            Node *other = far;
            far = near;
            near = other;
            way = -way;
        }
        const HeightRange heights = heights_above(near, opening);
        Node *front = near->children[0], *back = near->children[1];
        if (heights.high <= PORTAL_EPSILON) {
            const bool leans_forward =
                heights.low >= -PORTAL_EPSILON &&
                way * vec3_dot(near->plane.normal, search->node->plane.normal) >= 0;
            near = leans_forward ? front : back;
        } else if (heights.low >= -PORTAL_EPSILON) {
            near = front;
        } else {
            Opening before;
            cut_opening(search, near, opening, &before);
            if (!contents_seal(front->contents))
                join_within(search, front, far, way, &before);
            near = back;
        }
        if (contents_seal(near->contents))
            return;
    }
}

void regions_join(Arena *scratch, Node *node, const Cell *front, const Plane *plane) {
    if (!is_settled(node->children[0], node->children[1])) {
        const ArenaMark mark = arena_mark(scratch);
        // Behind the plane lies a brush as a rule, so most of the section ends there at once.
        const int k = vec3_dot(plane->normal, node->plane.normal) > 0;
        Opening section = {.box = front->bounds};
        if (front->is_box)
            section.box.mins.v[node->axis] = section.box.maxs.v[node->axis] = node->plane.dist;
        else
            section.winding = cell_section(scratch, front, plane);
        if (front->is_box || section.winding.count)
            join_within(&(RegionSearch){scratch, node}, node->children[k], node->children[!k],
                        k ? -1 : 1, &section);
        arena_release(scratch, mark);
    }
    take_sample(node);
}
