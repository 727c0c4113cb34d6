// The solid tree: a quick tree of a hull's brushes that says what fills any point. Each brush is
// grown by a skin and carved out of the cells that it touches, so the tree is watertight whatever
// the brushes' shapes. It decides what is sealed, which faces can be seen, and what fills each leaf
// of the tree that the BSP gets.
#include "bsp/bsp.h"

#include "common/tree/cell.h"

#include <limits.h>

#define WALL_MARGIN 16.0 // between the brushes and the walls, and again beyond the walls

// A sharp edge grows far more than the skin. The brush's bounds cut that off, at this distance.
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
    const CsgBrush *source;
    bool structural;
} GrownBrush;

typedef struct {
    const GrownBrush **at;
    int count;
} GrownBrushes;

// What the brushes that cover a whole cell make of it.
typedef struct {
    LeafContents contents;
    int rank, structure_rank;
} CellCover;

NodeArenas node_arenas_new(Worker *worker) {
    const int count = pool_size(worker) * ARENA_STRIDE;
    return (NodeArenas){NEW(&worker->scratch, Arena, count), count};
}

void node_arenas_free(NodeArenas arenas) {
    for (int i = 0; i < arenas.count; i += ARENA_STRIDE)
        arena_free(&arenas.arenas[i]);
}

static GrownBrush grow_brush(Arena *arena, const CsgBrush *brush, const Planes *planes,
                             bool has_detail, double skin) {
    Plane *obliques = NEW_RAW(arena, Plane, brush->sides.count);
    GrownBrush grown = {.box = box_padded(brush->bounds, TIP_MARGIN),
                        .obliques = obliques,
                        .source = brush,
                        .structural = !has_detail || !brush->detail};
    for (int i = 0; i < brush->sides.count; i++) {
        Plane side = planes->at[brush->sides.at[i]];
        side.dist += skin;
        const int axis = vec3_major_axis(side.normal);
        if (normal_axis(side.normal) == OBLIQUE) {
            obliques[grown.oblique_count++] = side;
        } else if (side.normal.v[axis] > 0) {
            grown.box.maxs.v[axis] = min_double(grown.box.maxs.v[axis], side.dist);
            grown.box_sides |= 2u << 2 * axis;
        } else {
            grown.box.mins.v[axis] = max_double(grown.box.mins.v[axis], -side.dist);
            grown.box_sides |= 1u << 2 * axis;
        }
    }
    return grown;
}

static bool outranks(const GrownBrush *brush, CellCover cover) {
    if (brush->source->sight == SIGHT_BLOCKED)
        return !cover.contents.blocks_vis && !contents_seal(cover.contents);
    return brush->source->rank > (brush->structural ? cover.structure_rank : cover.rank);
}

static CellCover covered_by(CellCover cover, const GrownBrush *brush) {
    const CsgBrush *source = brush->source;
    if (source->rank > cover.rank) {
        cover.rank = source->rank;
        cover.contents.value = (int8_t)source->contents;
        cover.contents.clear = source->sight == SIGHT_CLEAR;
    }
    if (brush->structural && source->rank > cover.structure_rank) {
        cover.structure_rank = source->rank;
        cover.contents.structure = (int8_t)source->contents;
    }
    cover.contents.blocks_vis |= source->sight == SIGHT_BLOCKED;
    if (contents_seal(cover.contents)) { // detail within a wall counts for nothing
        cover.contents.value = cover.contents.structure;
        cover.contents.clear = cover.contents.blocks_vis = false;
    }
    return cover;
}

// SIDE_FRONT if the brush misses the cell, and SIDE_BACK if it covers it.
static Side brush_side(const GrownBrush *brush, const Cell *cell) {
    bool covers = true;
    for (int axis = 0; axis < 3; axis++) {
        const double low = cell->bounds.mins.v[axis] + SOLID_SLACK;
        const double high = cell->bounds.maxs.v[axis] - SOLID_SLACK;
        const bool spans = brush->box.mins.v[axis] <= low && brush->box.maxs.v[axis] >= high;
        if (!spans && (brush->box.mins.v[axis] >= high || brush->box.maxs.v[axis] <= low))
            return SIDE_FRONT;
        covers &= spans;
    }
    for (int i = 0; i < brush->oblique_count; i++) {
        const Plane side = brush->obliques[i];
        if (plane_distance(side, box_support(cell->bounds, side.normal)) <= SOLID_SLACK)
            continue;
        const Side found = cell_side(cell, side, SOLID_SLACK);
        if (found == SIDE_FRONT)
            return SIDE_FRONT;
        covers &= found != SIDE_BOTH;
    }
    return covers ? SIDE_BACK : SIDE_BOTH;
}

// Adds the brushes that cover the cell to `cover`, and returns those that could still change a
// part.
static GrownBrushes brushes_within(Arena *arena, GrownBrushes brushes, const Cell *cell,
                                   CellCover *cover) {
    GrownBrushes partial = {NEW_RAW(arena, const GrownBrush *, brushes.count), 0};
    for (int i = 0; i < brushes.count; i++) {
        const Side side =
            outranks(brushes.at[i], *cover) ? brush_side(brushes.at[i], cell) : SIDE_FRONT;
        if (side == SIDE_BACK)
            *cover = covered_by(*cover, brushes.at[i]);
        else if (side == SIDE_BOTH)
            partial.at[partial.count++] = brushes.at[i];
    }
    for (int i = 0; i < partial.count; i++)
        if (!contents_equal(covered_by(*cover, partial.at[i]).contents, cover->contents))
            return partial;
    return (GrownBrushes){0};
}

typedef struct {
    Worker *worker;
    NodeArenas arenas;
    Node *solid_leaf; // one leaf serves for all walls
} SolidBuilder;

static Node *build_subtree(const SolidBuilder *self, const Cell *cell, GrownBrushes brushes,
                           CellCover cover);

static Node *join(const SolidBuilder *self, Plane plane, Node *front, Node *back) {
    if (node_is_leaf(front) && node_is_leaf(back) &&
        contents_equal(front->contents, back->contents))
        return front;
    return node_new(node_arena(self->arenas, self->worker), plane, front, back);
}

// The side of a brush's box that lies nearest the middle of the brushes' longest axis.
static bool find_middle(const Cell *cell, GrownBrushes brushes, Plane *middle) {
    Box extent = box_empty();
    for (int i = 0; i < brushes.count; i++)
        extent = box_union(extent, brushes.at[i]->box);
    extent = box_intersection(extent, cell->bounds);
    const int axis = vec3_major_axis(box_size(extent));
    const double centre = box_centre(extent).v[axis];
    double nearest = box_size(extent).v[axis] * 0.4 - SKIN;
    bool found = false;
    for (int i = 0; i < 2 * brushes.count; i++) {
        const Box *box = &brushes.at[i / 2]->box;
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
    const SolidBuilder *parent;
    Cell parts[2];
    GrownBrushes brushes;
    CellCover cover;
    Node *children[2];
} CellHalving;

static void build_half(void *context, int index, Worker *worker) {
    CellHalving *halving = context;
    const SolidBuilder self = {worker, halving->parent->arenas, halving->parent->solid_leaf};
    halving->children[index] =
        build_subtree(&self, &halving->parts[index], halving->brushes, halving->cover);
}

static Node *halve(const SolidBuilder *self, const Cell *cell, Plane middle, GrownBrushes brushes,
                   CellCover cover) {
    CellHalving halving = {.parent = self, .brushes = brushes, .cover = cover};
    cell_split(&self->worker->scratch, cell, middle, halving.parts, NULL);
    if (brushes.count > FORK_LIMIT)
        parallel_for(self->worker, 2, build_half, &halving);
    else
        for (int k = 0; k < 2; k++)
            build_half(&halving, k, self->worker);
    return join(self, middle, halving.children[0], halving.children[1]);
}

// Of some sides of a brush's box, the one that cuts off the largest share of the cell's box.
static bool deepest_box_side(const GrownBrush *brush, const Cell *cell, unsigned sides,
                             Plane *deepest) {
    double most = 0;
    for (int which = 0; which < 6; which++) {
        const int axis = which / 2;
        const double low = cell->bounds.mins.v[axis], high = cell->bounds.maxs.v[axis];
        const double depth =
            which % 2 ? high - brush->box.maxs.v[axis] : brush->box.mins.v[axis] - low;
        if (!(sides >> which & 1) || depth <= SOLID_SLACK || depth <= most * (high - low))
            continue;
        most = depth / (high - low);
        *deepest = which % 2 ? plane_across(axis, brush->box.maxs.v[axis])
                             : plane_flipped(plane_across(axis, brush->box.mins.v[axis]));
    }
    return most > 0;
}

// A brush's own axial sides come first, then its oblique ones, and then the rest of its box.
static bool next_side(const GrownBrush *brush, const Cell *cell, int *obliques_done, Plane *side) {
    if (!*obliques_done && deepest_box_side(brush, cell, brush->box_sides, side))
        return true;
    while (*obliques_done < brush->oblique_count) {
        *side = brush->obliques[(*obliques_done)++];
        if (cell_side(cell, *side, SOLID_SLACK) & SIDE_FRONT)
            return true;
    }
    return deepest_box_side(brush, cell, ~brush->box_sides, side);
}

// Cuts away what lies before each side of the brush, until it covers what is left.
static Node *carve(const SolidBuilder *self, const Cell *cell, const GrownBrush *brush,
                   int obliques_done, GrownBrushes others, CellCover cover) {
    Plane side;
    if (!next_side(brush, cell, &obliques_done, &side))
        return build_subtree(self, cell, others, covered_by(cover, brush));
    if (cell_side(cell, side, SOLID_SLACK) != SIDE_BOTH)
        return build_subtree(self, cell, others, cover);
    Cell parts[2];
    cell_split(&self->worker->scratch, cell, side, parts, NULL);
    Node *front = build_subtree(self, &parts[0], others, cover);
    Node *node =
        join(self, side, front, carve(self, &parts[1], brush, obliques_done, others, cover));
    if (!node_is_leaf(node))
        node->outward = node->children[0] == front ? 1 : -1;
    return node;
}

// Removes and returns the brush whose box takes the most of the cell's, structure first.
static const GrownBrush *take_largest(GrownBrushes *brushes, const Cell *cell) {
    int best = 0;
    double most = -1;
    for (int i = 0; i < brushes->count; i++) {
        const Vec3 size = box_size(box_intersection(brushes->at[i]->box, cell->bounds));
        const double volume = size.x * size.y * size.z * (brushes->at[i]->structural ? 4 : 1);
        if (volume > most) {
            most = volume;
            best = i;
        }
    }
    const GrownBrush *largest = brushes->at[best];
    brushes->at[best] = brushes->at[--brushes->count];
    return largest;
}

static Node *build_subtree(const SolidBuilder *self, const Cell *cell, GrownBrushes brushes,
                           CellCover cover) {
    Worker *worker = self->worker;
    const ArenaMark mark = arena_mark(&worker->scratch);
    brushes = brushes_within(&worker->scratch, brushes, cell, &cover);
    Node *node;
    Plane middle;
    if (!brushes.count) {
        node = contents_equal(cover.contents, SOLID_LEAF)
                   ? self->solid_leaf
                   : leaf_new(node_arena(self->arenas, worker), cover.contents);
    } else if (brushes.count > CARVE_LIMIT && find_middle(cell, brushes, &middle)) {
        node = halve(self, cell, middle, brushes, cover);
    } else {
        const GrownBrush *largest = take_largest(&brushes, cell);
        node = carve(self, cell, largest, 0, brushes, cover);
    }
    arena_release(&worker->scratch, mark);
    return node;
}

SolidTree solid_tree_build(Worker *worker, NodeArenas arenas, const Planes *planes,
                           const CsgHull *hull, bool has_detail, double skin) {
    Arena *scratch = &worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    GrownBrush *grown = NEW_RAW(scratch, GrownBrush, hull->brushes.count);
    const GrownBrushes brushes = {NEW_RAW(scratch, const GrownBrush *, hull->brushes.count),
                                  hull->brushes.count};
    Box inner = box_empty();
    for (int i = 0; i < brushes.count; i++) {
        grown[i] = grow_brush(scratch, &hull->brushes.at[i], planes, has_detail, skin);
        brushes.at[i] = &grown[i];
        inner = box_union(inner, hull->brushes.at[i].bounds);
    }
    for (int i = 0; i < hull->faces.count; i++)
        inner = box_union(inner, winding_bounds(hull->faces.at[i].winding));
    inner = box_padded(box_is_empty(inner) ? (Box){0} : inner, WALL_MARGIN);

    const Cell cell = cell_of_box(scratch, inner);
    Arena *arena = node_arena(arenas, worker);
    const SolidBuilder self = {worker, arenas, leaf_new(arena, SOLID_LEAF)};
    Node *root = build_subtree(&self, &cell, brushes, (CellCover){EMPTY_LEAF, INT_MIN, INT_MIN});
    for (int wall = OUTER_WALLS - 1; wall >= 0; wall--) {
        const int axis = wall / 2;
        const Plane plane = wall % 2 ? plane_flipped(plane_across(axis, inner.mins.v[axis]))
                                     : plane_across(axis, inner.maxs.v[axis]);
        root = node_new(arena, plane, leaf_new(arena, EMPTY_LEAF), root);
    }
    arena_release(scratch, mark);
    return (SolidTree){root, box_padded(inner, WALL_MARGIN), skin};
}

const Node *outer_leaf(SolidTree solid, int wall) {
    const Node *node = solid.root;
    for (int i = 0; i < wall; i++)
        node = node->children[!(i % 2)];
    return node->children[wall % 2];
}
