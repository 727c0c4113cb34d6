// The solid tree: a quick tree of a hull's brushes that says what fills any point. Each brush is
// grown by a skin and carved out of the cells that it touches, so the tree is watertight whatever
// the brushes' shapes. It decides what is sealed, which faces can be seen, and what fills each leaf
// of the tree that the BSP gets.
#include "bsp/bsp.h"

#include "common/sys/compiler.h"

#include <limits.h>

#define WALL_MARGIN 16.0 // between the brushes and the walls, and again beyond the walls

// A sharp edge grows far more than the skin. The brush's bounds cut that off, at this distance.
#define TIP_MARGIN 0.25

enum {
    CARVE_LIMIT = 80, // with more brushes in a cell, halving it first is faster
    FORK_LIMIT = 100, // with fewer, a subtree is not worth a task
};

// A grown brush: its box, less what lies before its oblique sides.
typedef struct {
    Box box;
    const Plane *obliques;
    int oblique_count;
    unsigned box_sides; // bit 2 * axis + high: that side of the box is a side of the brush
    int rank;
    int8_t contents;
    bool structural, is_clear, blocks_vis;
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

static GrownBrush grow_brush(Arena *arena, const CsgBrush *brush, const SolidRules *rules) {
    Plane *obliques = NEW_RAW(arena, Plane, brush->sides.count);
    GrownBrush grown = {.box = box_padded(brush->bounds, TIP_MARGIN),
                        .obliques = obliques,
                        .rank = brush->rank,
                        .contents = (int8_t)brush->contents,
                        .structural = !rules->has_detail || !brush->detail,
                        .is_clear = brush->sight == SIGHT_CLEAR,
                        .blocks_vis = brush->sight == SIGHT_BLOCKED};
    for (int i = 0; i < brush->sides.count; i++) {
        const Plane *side = &rules->planes->at[brush->sides.at[i]];
        const double dist = side->dist + rules->skin;
        const int axis = normal_axis(side->normal);
        if (axis == OBLIQUE) {
            obliques[grown.oblique_count++] = (Plane){side->normal, dist};
        } else if (side->normal.v[axis] > 0) {
            grown.box.maxs.v[axis] = min_double(grown.box.maxs.v[axis], dist);
            grown.box_sides |= 2u << 2 * axis;
        } else {
            grown.box.mins.v[axis] = max_double(grown.box.mins.v[axis], -dist);
            grown.box_sides |= 1u << 2 * axis;
        }
    }
    return grown;
}

static bool outranks(const GrownBrush *brush, const CellCover *cover) {
    if (brush->blocks_vis)
        return !cover->contents.blocks_vis && !contents_seal(cover->contents);
    return brush->rank > (brush->structural ? cover->structure_rank : cover->rank);
}

static inline void cover_with(CellCover *cover, const GrownBrush *brush) {
    LeafContents *contents = &cover->contents;
    if (brush->rank > cover->rank) {
        cover->rank = brush->rank;
        contents->value = brush->contents;
        contents->clear = brush->is_clear;
    }
    if (brush->structural && brush->rank > cover->structure_rank) {
        cover->structure_rank = brush->rank;
        contents->structure = brush->contents;
    }
    contents->blocks_vis |= brush->blocks_vis;
    if (contents_seal(*contents)) { // detail within a wall counts for nothing
        contents->value = contents->structure;
        contents->clear = contents->blocks_vis = false;
    }
}

static bool would_change(const CellCover *cover, const GrownBrush *brush) {
    CellCover covered = *cover;
    cover_with(&covered, brush);
    return !contents_equal(covered.contents, cover->contents);
}

// How far one box sticks out of another.
static double overhang(const Box *inner, const Box *outer) {
    return vec3_greatest(
        vec3_max(vec3_sub(outer->mins, inner->mins), vec3_sub(inner->maxs, outer->maxs)));
}

// SIDE_FRONT if a brush whose box reaches the cell misses it, and SIDE_BACK if it covers it.
static Side brush_side(const GrownBrush *brush, const Cell *cell) {
    bool covers = overhang(&cell->bounds, &brush->box) <= SOLID_SLACK;
    for (int i = 0; i < brush->oblique_count; i++) {
        const Plane *side = &brush->obliques[i];
        Side found = heights_side(box_heights(&cell->bounds, side), SOLID_SLACK);
        if (found == SIDE_BOTH && !cell->is_box)
            found = winding_side((Winding){cell->corners, cell->corner_count}, *side, SOLID_SLACK);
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
    const Box core = box_padded(cell->bounds, -SOLID_SLACK); // inside out if it is very thin
    const Box reach = {vec3_min(core.mins, core.maxs), vec3_max(core.mins, core.maxs)};
    int near_count = 0;
    for (int i = 0; i < brushes.count; i++) {
        partial.at[near_count] = brushes.at[i];
        near_count += box_gap(brushes.at[i]->box, reach) < 0;
    }
    for (int i = 0; i < near_count; i++) {
        const GrownBrush *brush = partial.at[i];
        const Side side = outranks(brush, cover) ? brush_side(brush, cell) : SIDE_FRONT;
        if (side == SIDE_BACK)
            cover_with(cover, brush);
        else if (side == SIDE_BOTH)
            partial.at[partial.count++] = brush;
    }
    for (int i = 0; i < partial.count; i++)
        if (would_change(cover, partial.at[i]))
            return partial;
    return (GrownBrushes){0};
}

typedef struct {
    Worker *worker;
    NodeArenas arenas;
    Node *solid_leaf; // one leaf serves for all walls
    bool finds_regions;
} SolidBuilder;

static Node *build_subtree(const SolidBuilder *self, const Cell *cell, GrownBrushes brushes,
                           const CellCover *inherited);

// A node over the subtrees of a split cell, or one leaf if they are leaves that hold the same.
static Node *join(const SolidBuilder *self, const Plane *plane, const Cell parts[2], Node *front,
                  Node *back) {
    if (node_is_leaf(front) && node_is_leaf(back) &&
        contents_equal(front->contents, back->contents))
        return front;
    Node *node = node_new(node_arena(self->arenas, self->worker), plane, front, back);
    if (self->finds_regions)
        regions_join(&self->worker->scratch, node, &parts[0], plane);
    return node;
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
    const CellCover *cover;
    Node *children[2];
} CellHalving;

static void build_half(void *context, int index, Worker *worker) {
    CellHalving *halving = context;
    SolidBuilder self = *halving->parent;
    self.worker = worker;
    halving->children[index] =
        build_subtree(&self, &halving->parts[index], halving->brushes, halving->cover);
}

static Node *halve(const SolidBuilder *self, const Cell *cell, Plane middle, GrownBrushes brushes,
                   const CellCover *cover) {
    CellHalving halving = {.parent = self, .brushes = brushes, .cover = cover};
    cell_split(&self->worker->scratch, cell, &middle, halving.parts);
    if (brushes.count > FORK_LIMIT)
        parallel_for(self->worker, 2, build_half, &halving);
    else
        for (int k = 0; k < 2; k++)
            build_half(&halving, k, self->worker);
    return join(self, &middle, halving.parts, halving.children[0], halving.children[1]);
}

// Of some sides of a brush's box, the one that cuts off the largest share of the cell's box, or -1.
static int deepest_box_side(const GrownBrush *brush, const Cell *cell, unsigned sides) {
    const Vec3 low = vec3_sub(brush->box.mins, cell->bounds.mins);
    const Vec3 high = vec3_sub(cell->bounds.maxs, brush->box.maxs);
    sides &= (unsigned)((low.x > SOLID_SLACK) | (high.x > SOLID_SLACK) << 1 |
                        (low.y > SOLID_SLACK) << 2 | (high.y > SOLID_SLACK) << 3 |
                        (low.z > SOLID_SLACK) << 4 | (high.z > SOLID_SLACK) << 5);
    if (!(sides & (sides - 1)))
        return sides ? lowest_bit(sides) : -1;
    const Vec3 size = box_size(cell->bounds);
    const double shares[6] = {low.x / size.x,  high.x / size.x, low.y / size.y,
                              high.y / size.y, low.z / size.z,  high.z / size.z};
    int deepest = 0;
    for (double most = 0; sides; sides &= sides - 1) {
        const int which = lowest_bit(sides);
        deepest += (shares[which] > most) * (which - deepest);
        most = max_double(shares[which], most);
    }
    return deepest;
}

// Finds a side of the brush that the cell reaches past, and returns which way the cell lies from
// it, or SIDE_BACK if there is none. A brush's own axial sides come first, then its oblique ones,
// and then the rest of its box.
static Side next_side(const GrownBrush *brush, const Cell *cell, int *obliques_done, Plane *side) {
    int which = *obliques_done ? -1 : deepest_box_side(brush, cell, brush->box_sides);
    while (which < 0 && *obliques_done < brush->oblique_count) {
        *side = brush->obliques[(*obliques_done)++];
        const Side found = cell_side(cell, *side, SOLID_SLACK);
        if (found & SIDE_FRONT)
            return found;
    }
    if (which < 0)
        which = deepest_box_side(brush, cell, ~brush->box_sides);
    if (which < 0)
        return SIDE_BACK;
    *side = box_side(brush->box, which);
    return cell_side(cell, *side, SOLID_SLACK) == SIDE_BOTH ? SIDE_BOTH : SIDE_FRONT;
}

// Cuts away what lies before each side of the brush, until it covers what is left.
static Node *carve(const SolidBuilder *self, const Cell *cell, const GrownBrush *brush,
                   int obliques_done, GrownBrushes others, const CellCover *cover) {
    Plane side;
    const Side found = next_side(brush, cell, &obliques_done, &side);
    if (found == SIDE_BACK) {
        CellCover covered = *cover;
        cover_with(&covered, brush);
        return build_subtree(self, cell, others, &covered);
    }
    if (found == SIDE_FRONT)
        return build_subtree(self, cell, others, cover);
    Cell parts[2];
    cell_split(&self->worker->scratch, cell, &side, parts);
    Node *front = build_subtree(self, &parts[0], others, cover);
    Node *node = join(self, &side, parts, front,
                      carve(self, &parts[1], brush, obliques_done, others, cover));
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
        const double volume = size.x * size.y * size.z * (1 + 3 * brushes->at[i]->structural);
        best += (volume > most) * (i - best);
        most = max_double(volume, most);
    }
    const GrownBrush *largest = brushes->at[best];
    brushes->at[best] = brushes->at[--brushes->count];
    return largest;
}

static Node *build_subtree(const SolidBuilder *self, const Cell *cell, GrownBrushes brushes,
                           const CellCover *inherited) {
    Worker *worker = self->worker;
    const ArenaMark mark = arena_mark(&worker->scratch);
    CellCover cover = *inherited;
    brushes = brushes_within(&worker->scratch, brushes, cell, &cover);
    Node *node;
    Plane middle;
    if (!brushes.count) {
        node = contents_equal(cover.contents, SOLID_LEAF)
                   ? self->solid_leaf
                   : region_leaf_new(node_arena(self->arenas, worker), cover.contents);
    } else if (brushes.count > CARVE_LIMIT && find_middle(cell, brushes, &middle)) {
        node = halve(self, cell, middle, brushes, &cover);
    } else {
        const GrownBrush *largest = take_largest(&brushes, cell);
        node = carve(self, cell, largest, 0, brushes, &cover);
    }
    arena_release(&worker->scratch, mark);
    return node;
}

SolidTree solid_tree_build(Worker *worker, NodeArenas arenas, const CsgHull *hull,
                           SolidRules rules) {
    Arena *scratch = &worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    GrownBrush *grown = NEW_RAW(scratch, GrownBrush, hull->brushes.count);
    const GrownBrushes brushes = {NEW_RAW(scratch, const GrownBrush *, hull->brushes.count),
                                  hull->brushes.count};
    Box inner = box_empty();
    for (int i = 0; i < brushes.count; i++) {
        grown[i] = grow_brush(scratch, &hull->brushes.at[i], &rules);
        brushes.at[i] = &grown[i];
        inner = box_union(inner, hull->brushes.at[i].bounds);
    }
    for (int i = 0; i < hull->faces.count; i++) // a face may have no brush
        inner = box_union(inner, winding_bounds(hull->faces.at[i].winding));
    inner = box_padded(box_is_empty(inner) ? (Box){0} : inner, WALL_MARGIN);

    const Cell cell = cell_of_box(scratch, inner);
    Arena *arena = node_arena(arenas, worker);
    const SolidBuilder self = {worker, arenas, region_leaf_new(arena, SOLID_LEAF),
                               rules.finds_regions};
    Node *root = build_subtree(&self, &cell, brushes, &(CellCover){EMPTY_LEAF, INT_MIN, INT_MIN});
    Node *margin = root; // the leaf in a corner, which the void joins
    while (!node_is_leaf(margin))
        margin = margin->children[plane_distance(margin->plane, box_padded(inner, -1).mins) < 0];
    for (int wall = OUTER_WALLS - 1; wall >= 0; wall--) {
        const int axis = wall / 2;
        const Plane plane = wall % 2 ? plane_flipped(plane_across(axis, inner.mins.v[axis]))
                                     : plane_across(axis, inner.maxs.v[axis]);
        Node *beyond = region_leaf_new(arena, EMPTY_LEAF);
        regions_unite(beyond, margin);
        root = node_new(arena, &plane, beyond, root);
    }
    arena_release(scratch, mark);
    return (SolidTree){root, box_padded(inner, WALL_MARGIN), rules.skin};
}

Node *outer_leaf(SolidTree solid, int wall) {
    const Node *node = solid.root;
    for (int i = 0; i < wall; i++)
        node = node->children[!(i % 2)];
    return node->children[wall % 2];
}
