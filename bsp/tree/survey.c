#include "bsp/tree/survey.h"

#include "bsp/tolerances.h"
#include "common/tree/cell.h"

#include <limits.h>

#define WALL_MARGIN 16.0 // between the brushes and the walls, and again beyond the walls

// A sharp edge grows far more than SKIN. The brush's bounds cut that off, at this distance.
#define TIP_MARGIN 0.25

enum {
    CARVE_LIMIT = 80, // with more brushes in a cell, halving it first is faster
    FORK_LIMIT = 200, // with fewer, a subtree is not worth a task
};

// A grown brush: its box, less what lies before its oblique sides.
typedef struct {
    Box box;
    const Plane *obliques;
    int oblique_count;
    unsigned box_sides; // bit 2 * axis + high: that side of the box is a side of the brush
    const CsgBrush *brush;
    bool structural;
} Solid;

typedef struct {
    const Solid **at;
    int count;
} Solids;

// What the brushes that cover a whole cell make of it.
typedef struct {
    LeafContents contents;
    int rank, structure_rank;
} Cover;

static Solid solid_of(Arena *arena, const CsgBrush *brush, const Planes *planes, bool has_detail) {
    Plane *obliques = NEW_RAW(arena, Plane, brush->sides.count);
    Solid solid = {.box = box_padded(brush->bounds, TIP_MARGIN),
                   .obliques = obliques,
                   .brush = brush,
                   .structural = !has_detail || !brush->detail};
    for (int i = 0; i < brush->sides.count; i++) {
        Plane side = planes->at[brush->sides.at[i]];
        side.dist += SKIN;
        const int axis = vec3_major_axis(side.normal);
        if (normal_axis(side.normal) == OBLIQUE) {
            obliques[solid.oblique_count++] = side;
        } else if (side.normal.v[axis] > 0) {
            solid.box.maxs.v[axis] = min_double(solid.box.maxs.v[axis], side.dist);
            solid.box_sides |= 2u << 2 * axis;
        } else {
            solid.box.mins.v[axis] = max_double(solid.box.mins.v[axis], -side.dist);
            solid.box_sides |= 1u << 2 * axis;
        }
    }
    return solid;
}

static bool outranks(const Solid *solid, Cover cover) {
    if (solid->brush->sight == SIGHT_BLOCKED)
        return !cover.contents.blocks_vis && !contents_seal(cover.contents);
    return solid->brush->rank > (solid->structural ? cover.structure_rank : cover.rank);
}

static Cover covered_by(Cover cover, const Solid *solid) {
    const CsgBrush *brush = solid->brush;
    if (brush->rank > cover.rank) {
        cover.rank = brush->rank;
        cover.contents.value = (int8_t)brush->contents;
        cover.contents.clear = brush->sight == SIGHT_CLEAR;
    }
    if (solid->structural && brush->rank > cover.structure_rank) {
        cover.structure_rank = brush->rank;
        cover.contents.structure = (int8_t)brush->contents;
    }
    cover.contents.blocks_vis |= brush->sight == SIGHT_BLOCKED;
    if (contents_seal(cover.contents)) { // detail within a wall counts for nothing
        cover.contents.value = cover.contents.structure;
        cover.contents.clear = cover.contents.blocks_vis = false;
    }
    return cover;
}

// SIDE_FRONT if the solid misses the cell, and SIDE_BACK if it covers it.
static Side solid_side(const Solid *solid, const Cell *cell) {
    bool covers = true;
    for (int axis = 0; axis < 3; axis++) {
        const double low = cell->bounds.mins.v[axis] + SURVEY_SLACK;
        const double high = cell->bounds.maxs.v[axis] - SURVEY_SLACK;
        const bool spans = solid->box.mins.v[axis] <= low && solid->box.maxs.v[axis] >= high;
        if (!spans && (solid->box.mins.v[axis] >= high || solid->box.maxs.v[axis] <= low))
            return SIDE_FRONT;
        covers &= spans;
    }
    for (int i = 0; i < solid->oblique_count; i++) {
        const Plane side = solid->obliques[i];
        if (plane_distance(side, box_support(cell->bounds, side.normal)) <= SURVEY_SLACK)
            continue;
        const Side found = cell_side(cell, side, SURVEY_SLACK);
        if (found == SIDE_FRONT)
            return SIDE_FRONT;
        covers &= found != SIDE_BOTH;
    }
    return covers ? SIDE_BACK : SIDE_BOTH;
}

// Adds the solids that cover the cell to `cover`, and returns those that could still change a part.
static Solids solids_within(Arena *arena, Solids solids, const Cell *cell, Cover *cover) {
    Solids partial = {NEW_RAW(arena, const Solid *, solids.count), 0};
    for (int i = 0; i < solids.count; i++) {
        const Side side =
            outranks(solids.at[i], *cover) ? solid_side(solids.at[i], cell) : SIDE_FRONT;
        if (side == SIDE_BACK)
            *cover = covered_by(*cover, solids.at[i]);
        else if (side == SIDE_BOTH)
            partial.at[partial.count++] = solids.at[i];
    }
    for (int i = 0; i < partial.count; i++)
        if (!contents_equal(covered_by(*cover, partial.at[i]).contents, cover->contents))
            return partial;
    return (Solids){0};
}

typedef struct {
    Worker *worker;
    Nursery nursery;
    Node *solid; // one leaf serves for all walls
} Surveyor;

static Node *survey_cell(const Surveyor *self, const Cell *cell, Solids solids, Cover cover);

static Node *join(const Surveyor *self, Plane plane, Node *front, Node *back) {
    if (node_is_leaf(front) && node_is_leaf(back) &&
        contents_equal(front->contents, back->contents))
        return front;
    return node_new(nursery_arena(self->nursery, self->worker), plane, front, back);
}

// The side of a solid's box that lies nearest the middle of the solids' longest axis.
static bool find_middle(const Cell *cell, Solids solids, Plane *middle) {
    Box extent = box_empty();
    for (int i = 0; i < solids.count; i++)
        extent = box_union(extent, solids.at[i]->box);
    extent = box_intersection(extent, cell->bounds);
    const int axis = vec3_major_axis(box_size(extent));
    const double centre = box_centre(extent).v[axis];
    double nearest = box_size(extent).v[axis] * 0.4 - SKIN;
    bool found = false;
    for (int i = 0; i < 2 * solids.count; i++) {
        const Box *box = &solids.at[i / 2]->box;
        const double dist = i % 2 ? box->maxs.v[axis] : box->mins.v[axis];
        if (fabs(dist - centre) < nearest) {
            nearest = fabs(dist - centre);
            *middle = plane_across(axis, dist);
            found = true;
        }
    }
    return found;
}

typedef struct {
    const Surveyor *parent;
    Cell parts[2];
    Solids solids;
    Cover cover;
    Node *children[2];
} Halving;

static void survey_half(void *context, int index, Worker *worker) {
    Halving *halving = context;
    const Surveyor self = {worker, halving->parent->nursery, halving->parent->solid};
    halving->children[index] =
        survey_cell(&self, &halving->parts[index], halving->solids, halving->cover);
}

static Node *halve(const Surveyor *self, const Cell *cell, Plane middle, Solids solids,
                   Cover cover) {
    Halving halving = {.parent = self, .solids = solids, .cover = cover};
    cell_split(&self->worker->scratch, cell, middle, halving.parts, NULL);
    if (solids.count > FORK_LIMIT)
        parallel_for(self->worker, 2, survey_half, &halving);
    else
        for (int k = 0; k < 2; k++)
            survey_half(&halving, k, self->worker);
    return join(self, middle, halving.children[0], halving.children[1]);
}

// Of some sides of a solid's box, the one that cuts off the largest share of the cell's box.
static bool deepest_box_side(const Solid *solid, const Cell *cell, unsigned sides, Plane *deepest) {
    double most = 0;
    for (int which = 0; which < 6; which++) {
        const int axis = which / 2;
        const double low = cell->bounds.mins.v[axis], high = cell->bounds.maxs.v[axis];
        const double depth =
            which % 2 ? high - solid->box.maxs.v[axis] : solid->box.mins.v[axis] - low;
        if (!(sides >> which & 1) || depth <= SURVEY_SLACK || depth <= most * (high - low))
            continue;
        most = depth / (high - low);
        *deepest = which % 2 ? plane_across(axis, solid->box.maxs.v[axis])
                             : plane_flipped(plane_across(axis, solid->box.mins.v[axis]));
    }
    return most > 0;
}

// A solid's own axial sides come first, then its oblique ones, and then the rest of its box.
static bool next_side(const Solid *solid, const Cell *cell, int *obliques_done, Plane *side) {
    if (!*obliques_done && deepest_box_side(solid, cell, solid->box_sides, side))
        return true;
    while (*obliques_done < solid->oblique_count) {
        *side = solid->obliques[(*obliques_done)++];
        if (cell_side(cell, *side, SURVEY_SLACK) & SIDE_FRONT)
            return true;
    }
    return deepest_box_side(solid, cell, ~solid->box_sides, side);
}

// Cuts away what lies before each side of the solid, until it covers what is left.
static Node *carve(const Surveyor *self, const Cell *cell, const Solid *solid, int obliques_done,
                   Solids others, Cover cover) {
    Plane side;
    if (!next_side(solid, cell, &obliques_done, &side))
        return survey_cell(self, cell, others, covered_by(cover, solid));
    if (cell_side(cell, side, SURVEY_SLACK) != SIDE_BOTH)
        return survey_cell(self, cell, others, cover);
    Cell parts[2];
    cell_split(&self->worker->scratch, cell, side, parts, NULL);
    Node *front = survey_cell(self, &parts[0], others, cover);
    Node *node =
        join(self, side, front, carve(self, &parts[1], solid, obliques_done, others, cover));
    if (!node_is_leaf(node))
        node->outward = node->children[0] == front ? 1 : -1;
    return node;
}

// Removes and returns the solid whose box takes the most of the cell's, structure first.
static const Solid *take_largest(Solids *solids, const Cell *cell) {
    int best = 0;
    double most = -1;
    for (int i = 0; i < solids->count; i++) {
        const Vec3 size = box_size(box_intersection(solids->at[i]->box, cell->bounds));
        const double volume = size.x * size.y * size.z * (solids->at[i]->structural ? 4 : 1);
        if (volume > most) {
            most = volume;
            best = i;
        }
    }
    const Solid *largest = solids->at[best];
    solids->at[best] = solids->at[--solids->count];
    return largest;
}

static Node *survey_cell(const Surveyor *self, const Cell *cell, Solids solids, Cover cover) {
    Worker *worker = self->worker;
    const ArenaMark mark = arena_mark(&worker->scratch);
    solids = solids_within(&worker->scratch, solids, cell, &cover);
    Node *node;
    Plane middle;
    if (!solids.count) {
        node = contents_equal(cover.contents, SOLID_LEAF)
                   ? self->solid
                   : leaf_new(nursery_arena(self->nursery, worker), cover.contents);
    } else if (solids.count > CARVE_LIMIT && find_middle(cell, solids, &middle)) {
        node = halve(self, cell, middle, solids, cover);
    } else {
        const Solid *largest = take_largest(&solids, cell);
        node = carve(self, cell, largest, 0, solids, cover);
    }
    arena_release(&worker->scratch, mark);
    return node;
}

Tree survey_build(Worker *worker, Nursery nursery, const Planes *planes, const CsgHull *hull,
                  bool has_detail) {
    Arena *scratch = &worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    Solid *grown = NEW_RAW(scratch, Solid, hull->brushes.count);
    const Solids solids = {NEW_RAW(scratch, const Solid *, hull->brushes.count),
                           hull->brushes.count};
    Box inner = box_empty();
    for (int i = 0; i < solids.count; i++) {
        grown[i] = solid_of(scratch, &hull->brushes.at[i], planes, has_detail);
        solids.at[i] = &grown[i];
        inner = box_union(inner, hull->brushes.at[i].bounds);
    }
    for (int i = 0; i < hull->faces.count; i++)
        inner = box_union(inner, winding_bounds(hull->faces.at[i].winding));
    inner = box_padded(box_is_empty(inner) ? (Box){0} : inner, WALL_MARGIN);

    const Cell cell = cell_of_box(scratch, inner);
    Arena *arena = nursery_arena(nursery, worker);
    const Surveyor self = {worker, nursery, leaf_new(arena, SOLID_LEAF)};
    Node *root = survey_cell(&self, &cell, solids, (Cover){EMPTY_LEAF, INT_MIN, INT_MIN});
    for (int wall = SURVEY_WALLS - 1; wall >= 0; wall--) {
        const int axis = wall / 2;
        const Plane plane = wall % 2 ? plane_flipped(plane_across(axis, inner.mins.v[axis]))
                                     : plane_across(axis, inner.maxs.v[axis]);
        root = node_new(arena, plane, leaf_new(arena, EMPTY_LEAF), root);
    }
    arena_release(scratch, mark);
    return (Tree){root, box_padded(inner, WALL_MARGIN)};
}

const Node *survey_outer_leaf(Tree survey, int wall) {
    const Node *node = survey.root;
    for (int i = 0; i < wall; i++)
        node = node->children[!(i % 2)];
    return node->children[wall % 2];
}
