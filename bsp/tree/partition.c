#include "bsp/tree/partition.h"

#include "bsp/tolerances.h"
#include "common/tree/cell.h"

// Facets are cut and dropped to within ON_PLANE, so they can miss a cell where it is thinner than
// that, and leave it part wall and part air. Only a flat cell, or a very sharp one, is that thin
// over more than a unit or two.
#define FLAT_THICKNESS 0.5
#define SHARP_SLOPE 0.01

enum { FORK_LIMIT = 200 }; // with fewer facets on a side, it is not worth a task

typedef struct {
    Nursery nursery;
    Tree survey;
    const SplitterRules *rules;
    bool for_collision;
} Builder;

static Node *leaf_of_cell(const Builder *builder, Arena *arena, const Cell *cell,
                          LeafContents contents) {
    Node *leaf = leaf_new(arena, contents);
    if (builder->for_collision == contents_are_plain_solid(contents)) {
        leaf->corners = COPY(arena, Vec3, cell->corners, cell->corner_count);
        leaf->corner_count = cell->corner_count;
    }
    return leaf;
}

// A node over two subtrees, or one leaf if they are leaves that nothing tells apart.
static Node *join(const Builder *builder, Arena *arena, const Cell *cell, Plane plane,
                  Node *const children[2], bool is_pinned) {
    const LeafContents contents = children[0]->contents;
    if (node_is_leaf(children[0]) && node_is_leaf(children[1]) &&
        contents_equal(contents, children[1]->contents) &&
        !(is_pinned && contents_show_faces(contents))) {
        Node *leaf = leaf_of_cell(builder, arena, cell, contents);
        leaf->is_cluster = children[0]->is_cluster;
        return leaf;
    }
    return node_new(arena, plane, children[0], children[1]);
}

// Copies the part of the survey that lies in the cell, and notes if any of it is open. A collision
// hull gets the brushes without their skin, which would be a step to snag on, however low.
static Node *graft(const Builder *builder, Worker *worker, const Node *node, const Cell *cell,
                   bool *has_open) {
    Arena *arena = nursery_arena(builder->nursery, worker);
    while (!node_is_leaf(node)) {
        Plane plane = node->plane;
        plane.dist -= builder->for_collision * node->outward * SKIN;
        const Side side = cell_side(cell, plane, SURVEY_SLACK);
        if (side == SIDE_BOTH) {
            Cell parts[2];
            cell_split(&worker->scratch, cell, plane, parts, NULL);
            Node *children[2];
            for (int k = 0; k < 2; k++)
                children[k] = graft(builder, worker, node->children[k], &parts[k], has_open);
            return join(builder, arena, cell, plane, children, false);
        }
        node = node->children[side == SIDE_BACK];
    }
    *has_open |= contents_show_faces(node->contents);
    return leaf_of_cell(builder, arena, cell, node->contents);
}

static bool is_thin(CellCore core) {
    return core.thickness < max_double(FLAT_THICKNESS, SHARP_SLOPE * core.length);
}

// A cell that no facet cuts holds one thing, unless it is thin. A crack that is wrongly open does
// no harm, but a blade of solid in the air would stop players and sight.
static Node *fill_cell(const Builder *builder, Worker *worker, const Cell *cell) {
    Arena *arena = nursery_arena(builder->nursery, worker);
    const Node *survey = builder->survey.root;
    const CellCore core = cell_core(cell);
    const Winding corners = {cell->corners, cell->corner_count};
    const LeafContents contents = tree_leaf_at(survey, core.centre)->contents;
    if (!contents_show_faces(contents) &&
        (is_thin(core) ||
         contents_show_faces(tree_leaf_at(survey, winding_middle(corners))->contents))) {
        const ArenaMark mark = arena_mark(arena);
        bool has_open = false;
        Node *grafted = graft(builder, worker, survey, cell, &has_open);
        if (has_open)
            return grafted;
        arena_release(arena, mark);
    }
    return leaf_of_cell(builder, arena, cell, contents);
}

// A cluster is open if any leaf of it is.
static LeafContents contents_of_cluster(const Node *node) {
    if (node_is_leaf(node))
        return node->contents;
    const LeafContents front = contents_of_cluster(node->children[0]);
    return contents_seal(front) ? contents_of_cluster(node->children[1]) : front;
}

typedef struct {
    const Builder *builder;
    bool in_cluster;
    Cell parts[2];
    Facets facets[2];
    Node *children[2];
} Split;

// Shares the facets out between the sides of a plane, in their order, and drops those that lie on
// it. The fuller side keeps the array. Returns whether a dropped one pins the node.
static bool share_facets(Arena *scratch, Facets facets, Splitter splitter, Facets sides[2]) {
    const Plane plane = splitter.plane;
    uint8_t *found = NEW_RAW(scratch, uint8_t, facets.count);
    const int axis = normal_axis(plane.normal);
    const float above = (float)plane.dist + 1, below = (float)plane.dist - 1;
    int counts[2] = {0, 0};
    for (int i = 0; i < facets.count; i++) {
        const Facet *facet = &facets.at[i];
        Side side;
        if (facet->plane == splitter.number)
            side = SIDE_ON;
        else if (axis != OBLIQUE && facet->mins[axis] > above)
            side = SIDE_FRONT;
        else if (axis != OBLIQUE && facet->maxs[axis] < below)
            side = SIDE_BACK;
        else
            side = winding_side(facet->winding, plane, ON_PLANE);
        found[i] = (uint8_t)side;
        counts[0] += (side & SIDE_FRONT) != 0;
        counts[1] += (side & SIDE_BACK) != 0;
    }

    const int fuller = counts[1] > counts[0];
    sides[fuller] = (Facets){facets.at, 0};
    sides[!fuller] = (Facets){NEW_RAW(scratch, Facet, counts[!fuller]), 0};
    bool pins = false;
    for (int i = 0; i < facets.count; i++) {
        Facet facet = facets.at[i];
        if (found[i] == SIDE_ON) {
            pins |= facet.pins;
        } else if (found[i] == SIDE_BOTH) {
            Winding parts[2];
            winding_split(scratch, facet.winding, plane, ON_PLANE, &parts[0], &parts[1]);
            for (int k = 0; k < 2; k++) {
                facet_reshape(&facet, parts[k]);
                sides[k].at[sides[k].count++] = facet;
            }
        } else {
            Facets *side = &sides[found[i] == SIDE_BACK];
            side->at[side->count++] = facet;
        }
    }
    return pins;
}

static Node *build(const Builder *builder, Worker *worker, const Cell *cell, Facets facets,
                   bool in_cluster);

static void build_side(void *context, int index, Worker *worker) {
    Split *split = context;
    split->children[index] = build(split->builder, worker, &split->parts[index],
                                   split->facets[index], split->in_cluster);
}

static Node *split_cell(const Builder *builder, Worker *worker, const Cell *cell, Facets facets,
                        bool in_cluster) {
    const Splitter splitter =
        splitter_choose(&worker->scratch, builder->rules, facets, cell->bounds);
    const Plane plane = splitter.plane;
    Split split = {.builder = builder, .in_cluster = in_cluster};
    const bool pins = share_facets(&worker->scratch, facets, splitter, split.facets);

    const Side side = cell_side(cell, plane, ON_PLANE / 2);
    if (side != SIDE_BOTH) // the plane only grazes the cell
        return build(builder, worker, cell, split.facets[side == SIDE_BACK], in_cluster);

    cell_split(&worker->scratch, cell, plane, split.parts, NULL);
    if (min_int(split.facets[0].count, split.facets[1].count) > FORK_LIMIT)
        parallel_for(worker, 2, build_side, &split);
    else
        for (int k = 0; k < 2; k++)
            build_side(&split, k, worker);
    return join(builder, nursery_arena(builder->nursery, worker), cell, plane, split.children,
                pins);
}

// Drops the optional facets of the lowest orders once they are all that is left of them.
static Facets without_leftovers(Facets facets) {
    int needed = 0;
    while (needed < facets.count && facets.at[needed].is_optional)
        needed++;
    int first = needed;
    while (needed < facets.count && first && facets.at[first - 1].order == facets.at[needed].order)
        first--;
    return (Facets){facets.at + first, facets.count - first};
}

static Node *build(const Builder *builder, Worker *worker, const Cell *cell, Facets facets,
                   bool in_cluster) {
    facets = without_leftovers(facets);
    const bool is_cluster = !in_cluster && (!facets.count || facets.at[0].order != 0);
    const ArenaMark mark = arena_mark(&worker->scratch);
    Node *node = facets.count ? split_cell(builder, worker, cell, facets, in_cluster || is_cluster)
                              : fill_cell(builder, worker, cell);
    arena_release(&worker->scratch, mark);
    if (is_cluster) {
        node->is_cluster = true;
        node->contents = contents_of_cluster(node);
    }
    return node;
}

Tree partition_build(Worker *worker, Nursery nursery, Tree survey, Facets facets,
                     const SplitterRules *rules, bool for_collision) {
    const Builder builder = {nursery, survey, rules, for_collision};
    const Cell cell = cell_of_box(&worker->scratch, survey.bounds);
    return (Tree){build(&builder, worker, &cell, facets, false), survey.bounds};
}
