// Every portal lies on the plane of one node, within that node's volume. Filtering this
// cross-section down the node's front, and each part down its back, leaves pieces with one leaf on
// either side.
#include "common/tree/tree.h"

enum { FORK_LEVELS = 7 }; // forks on the way to any one leaf

typedef struct {
    Tree tree;
    double epsilon;
    const PortalSearch *search; // if set, the sections that can hold no portal are passed over
    SectionVisitor visit;
    void *context;
} SectionWalk;

// A node on the way down, whose children are being walked.
typedef struct Ancestor {
    const SectionWalk *walk;
    const Node *node;
    const struct Ancestor *parent; // null at the root
    Cell parts[2];                 // unless the tree is rounded
    int forks_left;
} Ancestor;

static bool ends_walk(const PortalSearch *search, const Node *node) {
    return node_is_leaf(node) ||
           (node->is_cluster && search && search->between == BETWEEN_OPEN_CLUSTERS);
}

static bool has_portals(const PortalSearch *search, const Node *leaf) {
    return search->between == BETWEEN_STORED_LEAVES ? !contents_are_plain_solid(leaf->contents)
                                                    : !contents_seal(leaf->contents);
}

// Cutting a cell gives a section sooner, but rounding can leave a thin leaf with no cell at all.
// Clipping by each plane above, to within the epsilon, still finds that leaf its portals.
static Winding clipped_section(Arena *scratch, const Ancestor *self) {
    const Box bounds = self->walk->tree.bounds;
    const double epsilon = self->walk->epsilon;
    const double reach = vec3_length(vec3_max(vec3_abs(bounds.mins), vec3_abs(bounds.maxs)));
    Winding section = winding_of_plane(scratch, self->node->plane, reach);
    for (; self->parent && section.count; self = self->parent) {
        const Node *above = self->parent->node;
        const Plane outward = node_side(above, above->children[0] == self->node);
        section = winding_behind(scratch, section, outward, epsilon);
    }
    for (int side = 0; side < 6 && section.count; side++)
        section = winding_behind(scratch, section, box_side(bounds, side ^ 1), epsilon);
    return section;
}

static void walk_node(const SectionWalk *walk, Worker *worker, const Ancestor *parent,
                      const Node *node, const Cell *cell, int forks_left);

static void walk_child(void *context, int side, Worker *worker) {
    const Ancestor *self = context;
    walk_node(self->walk, worker, self, self->node->children[side], &self->parts[side],
              self->forks_left);
}

static void walk_node(const SectionWalk *walk, Worker *worker, const Ancestor *parent,
                      const Node *node, const Cell *cell, int forks_left) {
    bool is_wanted = true, ends[2];
    for (int k = 0; k < 2; k++) {
        ends[k] = ends_walk(walk->search, node->children[k]);
        is_wanted &= !ends[k] || !walk->search || has_portals(walk->search, node->children[k]);
    }
    if (ends[0] && ends[1] && !is_wanted)
        return;

    const ArenaMark mark = arena_mark(&worker->scratch);
    const bool forks = forks_left && !ends[0] && !ends[1];
    Ancestor self; // not zeroed, as its cells are large
    self.walk = walk;
    self.node = node;
    self.parent = parent;
    self.forks_left = forks_left - forks;
    if (!walk->tree.is_rounded)
        cell_split(&worker->scratch, cell, &node->plane, self.parts);
    if (forks)
        parallel_for(worker, 2, walk_child, &self);
    else
        for (int k = 0; k < 2; k++)
            if (!ends[k])
                walk_child(&self, k, worker);
    const Winding section = !is_wanted ? (Winding){0}
                            : walk->tree.is_rounded
                                ? clipped_section(&worker->scratch, &self)
                                : cell_section(&worker->scratch, &self.parts[0], &node->plane);
    if (section.count)
        walk->visit(walk->context, worker, node, section);
    arena_release(&worker->scratch, mark);
}

static void walk_tree(const SectionWalk *walk, Worker *worker, bool in_parallel) {
    if (ends_walk(walk->search, walk->tree.root))
        return;
    const Cell whole = cell_of_box(&worker->scratch, walk->tree.bounds);
    walk_node(walk, worker, NULL, walk->tree.root, &whole, in_parallel ? FORK_LEVELS : 0);
}

void tree_visit_sections(Worker *worker, Tree tree, double epsilon, SectionVisitor visit,
                         void *context) {
    walk_tree(&(SectionWalk){tree, epsilon, NULL, visit, context}, worker, true);
}

// One section on its way down both sides of its node.
typedef struct {
    const PortalSearch *search;
    Worker *worker;
    TreeFilter back_filter;
    TreePortal portal;
} PortalCutter;

static int reach_back(void *context, const Node *leaf, Winding part) {
    PortalCutter *cutter = context;
    if (has_portals(cutter->search, leaf)) {
        cutter->portal.leaves[1] = leaf;
        cutter->portal.winding = part;
        cutter->search->visit(cutter->search->context, cutter->worker, &cutter->portal);
    }
    return 0;
}

static int reach_front(void *context, const Node *leaf, Winding part) {
    PortalCutter *cutter = context;
    cutter->portal.leaves[0] = leaf;
    return has_portals(cutter->search, leaf) &&
           tree_filter_winding(&cutter->back_filter, cutter->portal.node->children[1], part);
}

static void cut_into_portals(void *context, Worker *worker, const Node *node, Winding section) {
    const PortalSearch *search = ((const SectionWalk *)context)->search;
    PortalCutter cutter = {search, worker, .portal.node = node};
    const TreeFilter front_filter = {
        &worker->scratch, search->epsilon, node->plane.normal,
        reach_front,      &cutter,         .by_clusters = search->between == BETWEEN_OPEN_CLUSTERS};
    cutter.back_filter = front_filter;
    cutter.back_filter.lean = vec3_neg(node->plane.normal);
    cutter.back_filter.visit = reach_back;
    tree_filter_winding(&front_filter, node->children[0], section);
}

void tree_portalise(Worker *worker, Tree tree, const PortalSearch *search) {
    SectionWalk walk = {tree, search->epsilon, search, cut_into_portals};
    walk.context = &walk;
    walk_tree(&walk, worker, search->in_parallel);
}
