// Lists each face in the leaves that it is seen from. An engine draws a face only if a leaf that is
// in the PVS, and that its walk from front to back has come to already, lists it.
//
// As a rule those are the leaves just before the face. But a fence's leaves are solid, and engines
// pass over a solid leaf's list. A line of sight to a face within a fence enters the fence from an
// open leaf, which is in view and nearer than the face. So every leaf where such a line could enter
// lists the face.
#include "bsp/bsp.h"

// A portal out of one of a fence's leaves.
typedef struct {
    const Node *to;
    Plane plane; // faces out
    Winding winding;
    int next; // of the same leaf, plus one; or 0
} FenceExit;

struct Fences {
    Arena *arena;
    ARRAY(FenceExit) exits;
    int leaf_count;
    int *first_exits; // by leaf, plus one
};

static bool has_fence(const Node *node) {
    return node_is_leaf(node) ? node->contents.clear
                              : has_fence(node->children[0]) || has_fence(node->children[1]);
}

static void add_fence_exits(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    Fences *fences = context;
    for (int k = 0; k < 2; k++) {
        const Node *from = portal->leaves[k], *to = portal->leaves[!k];
        if (!from->contents.clear || !contents_show_faces(to->contents))
            continue;
        const FenceExit exit = {to, node_side(portal->node, !k),
                                winding_copy(fences->arena, portal->winding),
                                fences->first_exits[from->number]};
        fences->first_exits[from->number] = 1 + ARRAY_PUSH(fences->arena, &fences->exits, exit);
    }
}

const Fences *find_fences(Arena *arena, Worker *worker, Tree tree, TreeSize size) {
    Fences *fences = NEW_RAW(arena, Fences, 1);
    *fences = (Fences){arena, .leaf_count = size.leaves + 1};
    if (has_fence(tree.root)) {
        fences->first_exits = NEW(arena, int, fences->leaf_count);
        tree_portalise(worker, tree,
                       &(PortalSearch){BETWEEN_OPEN_LEAVES, PORTAL_EPSILON,
                                       .visit = add_fence_exits, .context = fences});
    }
    return fences;
}

typedef struct {
    Arena *arena;
    const Fences *fences;
    int *last_faces; // by leaf: the last face to reach it, plus one

    // The face at hand.
    const NodeFace *face;
    int face_number;
    Ints leaves;
    ARRAY(const Node *) fence_leaves; // still to be left
} LeafMarker;

static void mark(LeafMarker *marker, const Node *leaf) {
    if (!contents_show_faces(leaf->contents) ||
        marker->last_faces[leaf->number] > marker->face_number)
        return;
    marker->last_faces[leaf->number] = marker->face_number + 1;
    if (leaf->contents.clear)
        ARRAY_PUSH(marker->arena, &marker->fence_leaves, leaf);
    else
        ARRAY_PUSH(marker->arena, &marker->leaves, leaf->number);
}

static int reach_leaf(void *context, const Node *leaf, Winding part) {
    (void)part;
    mark(context, leaf);
    return 0;
}

// A line from the face can take only an exit that lies before the face and has the face behind it.
static void leave_fences(LeafMarker *marker) {
    const NodeFace *face = marker->face;
    const Fences *fences = marker->fences;
    const Plane plane = node_side(face->node, face->side);
    while (marker->fence_leaves.count) {
        const Node *leaf = marker->fence_leaves.at[--marker->fence_leaves.count];
        for (int i = fences->first_exits[leaf->number]; i; i = fences->exits.at[i - 1].next) {
            const FenceExit *exit = &fences->exits.at[i - 1];
            if (winding_side(exit->winding, plane, ON_PLANE) & SIDE_FRONT &&
                winding_side(face->winding, exit->plane, ON_PLANE) & SIDE_BACK)
                mark(marker, exit->to);
        }
    }
}

static void mark_before(LeafMarker *marker, Arena *scratch, Winding winding, double epsilon) {
    const NodeFace *face = marker->face;
    const TreeFilter filter = {scratch, epsilon, face_normal(face), reach_leaf, marker};
    tree_filter_winding(&filter, face->node->children[face->side], winding);
    leave_fences(marker);
}

void find_marksurfaces(Arena *arena, Arena *scratch, const Fences *fences, NodeFaces *faces,
                       bool keep_unseen) {
    LeafMarker marker = {arena, fences, NEW(scratch, int, fences->leaf_count)};
    int kept = 0;
    for (int i = 0; i < faces->count; i++) {
        NodeFace face = faces->at[i];
        marker.face = &face;
        marker.face_number = i;
        marker.leaves.count = 0;
        const ArenaMark before = arena_mark(scratch);
        mark_before(&marker, scratch, face.winding, MARK_EPSILON);
        if (!marker.leaves.count) { // perhaps it is narrower than the epsilon
            const Vec3 lift = vec3_scale(face_normal(&face), SKIN + CLEARANCE);
            mark_before(&marker, scratch, winding_moved(scratch, face.winding, lift), SOLID_SLACK);
        }
        arena_release(scratch, before);

        if (!marker.leaves.count && !keep_unseen)
            continue;
        face.leaf_count = face.source->kind == FACE_UNLISTED ? 0 : marker.leaves.count;
        face.leaves = COPY(arena, int, marker.leaves.at, face.leaf_count);
        faces->at[kept++] = face;
    }
    faces->count = kept;
}
