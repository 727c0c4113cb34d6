// Builds the tree that the BSP gets. Each cell is cut by the plane of one of the faces in it, until
// no face is left; structure is used up before detail. The solid tree says what fills each leaf.
#include "bsp/bsp.h"

#include "common/tree/cell.h"

enum { FORK_LIMIT = 48 }; // with fewer faces on a side, it is not worth a task

typedef struct {
    NodeArenas arenas;
    SolidTree solid;
    const SplitterRules *rules;
    bool for_collision;
} Partitioner;

static Node *leaf_of_cell(const Partitioner *builder, Arena *arena, const Cell *cell,
                          LeafContents contents) {
    Node *leaf = leaf_new(arena, contents);
    if (builder->for_collision == contents_are_plain_solid(contents)) {
        leaf->corners = COPY(arena, Vec3, cell->corners, cell->corner_count);
        leaf->corner_count = cell->corner_count;
    }
    return leaf;
}

// A node over two subtrees, or one leaf if they are leaves that nothing tells apart.
static Node *join(const Partitioner *builder, Arena *arena, const Cell *cell, Plane plane,
                  Node *const children[2], bool is_pinned) {
    const LeafContents contents = children[0]->contents;
    if (node_is_leaf(children[0]) && node_is_leaf(children[1]) &&
        contents_equal(contents, children[1]->contents) &&
        !(is_pinned && contents_show_faces(contents))) {
        Node *leaf = leaf_of_cell(builder, arena, cell, contents);
        leaf->is_cluster = children[0]->is_cluster;
        return leaf;
    }
    return node_new(arena, &plane, children[0], children[1]);
}

// Copies the part of the solid tree that lies in the cell, with `skin` left on its brushes, and
// notes if any of it is open.
static Node *graft(const Partitioner *builder, Worker *worker, const Node *node, const Cell *cell,
                   double skin, bool *has_open) {
    Arena *arena = node_arena(builder->arenas, worker);
    while (!node_is_leaf(node)) {
        Plane plane = node->plane;
        plane.dist -= node->outward * (builder->solid.skin - skin);
        const Side side = cell_side(cell, plane, SOLID_SLACK);
        if (side == SIDE_BOTH) {
            Cell parts[2];
            cell_split(&worker->scratch, cell, &plane, parts);
            Node *children[2];
            for (int k = 0; k < 2; k++)
                children[k] = graft(builder, worker, node->children[k], &parts[k], skin, has_open);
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

// A cell that no face cuts holds one thing, unless it is thin. A crack that is wrongly open does
// no harm, but a sliver of solid in the air would stop players and sight.
static Node *fill_cell(const Partitioner *builder, Worker *worker, const Cell *cell) {
    Arena *arena = node_arena(builder->arenas, worker);
    const Node *solid = builder->solid.root;
    const Vec3 size = box_size(cell->bounds);
    if (cell->is_box &&
        !is_thin((CellCore){.length = vec3_length(size), .thickness = vec3_least(size) / 2}))
        return leaf_of_cell(builder, arena, cell,
                            tree_leaf_at(solid, box_centre(cell->bounds))->contents);
    const CellCore core = cell_core(cell);
    const Winding corners = {cell->corners, cell->corner_count};
    const LeafContents contents = tree_leaf_at(solid, core.centre)->contents;
    if (!contents_show_faces(contents) &&
        (is_thin(core) ||
         contents_show_faces(tree_leaf_at(solid, winding_middle(corners))->contents))) {
        const ArenaMark mark = arena_mark(arena);
        bool has_open = false;
        // The drawn hull keeps the usual skin, which the placing of faces allows for. In a
        // collision hull it would be a step, however low; but a blade within it is too thin to cut
        // away.
        Node *grafted = graft(builder, worker, solid, cell, SKIN, &has_open);
        if (has_open)
            return builder->for_collision ? graft(builder, worker, solid, cell, 0, &has_open)
                                          : grafted;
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
    const Partitioner *builder;
    bool in_cluster;
    Cell parts[2];
    SplitFaces faces[2];
    Node *children[2];
} CellSplit;

static Side side_of_face(const SplitFace *face, const Splitter *splitter) {
    return face->plane == splitter->number ? SIDE_ON
                                           : winding_side(face->winding, splitter->plane, ON_PLANE);
}

// Shares the faces out between the sides of a plane, in their order, and drops those that lie on
// it. The front keeps the array. Returns whether a dropped one pins the node.
static bool share_faces(Arena *scratch, SplitFaces faces, const Splitter *splitter,
                        SplitFaces sides[2]) {
    const int axis = normal_axis(splitter->plane.normal);
    const float above = (float)(splitter->plane.dist + ON_PLANE),
                below = (float)(splitter->plane.dist - ON_PLANE);
    const SplitFace **front = faces.at, **back = NEW_RAW(scratch, const SplitFace *, faces.count);
    int front_count = 0, back_count = 0;
    bool pins = false;
    for (int i = 0; i < faces.count; i++) {
        const SplitFace *face = front[front_count] = back[back_count] = faces.at[i];
        // Rounding keeps numbers in their order, so the floats mislead only where they are equal.
        Side side;
        if (axis == OBLIQUE || face->maxs[axis] == above || face->mins[axis] == below)
            side = side_of_face(face, splitter);
        else
            side = (Side)((face->plane != splitter->number) *
                          ((face->maxs[axis] > above) | (face->mins[axis] < below) << 1));
        if (side == SIDE_BOTH) {
            SplitFace *parts = NEW_RAW(scratch, SplitFace, 2);
            Winding windings[2];
            winding_cut(scratch, face->winding, &splitter->plane, ON_PLANE, &windings[0],
                        &windings[1]);
            for (int k = 0; k < 2; k++) {
                parts[k] = *face;
                split_face_reshape(&parts[k], windings[k]);
            }
            front[front_count] = &parts[0];
            back[back_count] = &parts[1];
        }
        front_count += side & SIDE_FRONT;
        back_count += side >> 1;
        pins |= face->pins & (side == SIDE_ON);
    }
    sides[0] = (SplitFaces){front, front_count};
    sides[1] = (SplitFaces){back, back_count};
    return pins;
}

static Node *build(const Partitioner *builder, Worker *worker, const Cell *cell, SplitFaces faces,
                   bool in_cluster);

static void build_side(void *context, int index, Worker *worker) {
    CellSplit *split = context;
    split->children[index] =
        build(split->builder, worker, &split->parts[index], split->faces[index], split->in_cluster);
}

static Node *split_cell(const Partitioner *builder, Worker *worker, const Cell *cell,
                        SplitFaces faces, bool in_cluster) {
    const Splitter splitter =
        splitter_choose(&worker->scratch, builder->rules, faces, cell->bounds);
    const Plane plane = splitter.plane;
    CellSplit split; // not zeroed, as its cells are large
    split.builder = builder;
    split.in_cluster = in_cluster;
    const bool pins = share_faces(&worker->scratch, faces, &splitter, split.faces);

    const Side side = cell_side(cell, plane, ON_PLANE / 2);
    if (side != SIDE_BOTH) // the plane only grazes the cell
        return build(builder, worker, cell, split.faces[side == SIDE_BACK], in_cluster);

    cell_split(&worker->scratch, cell, &plane, split.parts);
    if (min_int(split.faces[0].count, split.faces[1].count) > FORK_LIMIT)
        parallel_for(worker, 2, build_side, &split);
    else
        for (int k = 0; k < 2; k++)
            build_side(&split, k, worker);
    return join(builder, node_arena(builder->arenas, worker), cell, plane, split.children, pins);
}

// Drops the optional faces of the lowest orders once they are all that is left of them.
static SplitFaces without_leftovers(SplitFaces faces) {
    int needed = 0;
    while (needed < faces.count && faces.at[needed]->is_optional)
        needed++;
    int first = needed;
    while (needed < faces.count && first && faces.at[first - 1]->order == faces.at[needed]->order)
        first--;
    return (SplitFaces){faces.at + first, faces.count - first};
}

static Node *build(const Partitioner *builder, Worker *worker, const Cell *cell, SplitFaces faces,
                   bool in_cluster) {
    faces = without_leftovers(faces);
    const bool is_cluster = !in_cluster && (!faces.count || faces.at[0]->order != 0);
    const ArenaMark mark = arena_mark(&worker->scratch);
    Node *node = faces.count ? split_cell(builder, worker, cell, faces, in_cluster || is_cluster)
                             : fill_cell(builder, worker, cell);
    arena_release(&worker->scratch, mark);
    if (is_cluster) {
        node->is_cluster = true;
        node->contents = contents_of_cluster(node);
    }
    return node;
}

Tree partition(Worker *worker, NodeArenas arenas, SolidTree solid, SplitFaces faces,
               const SplitterRules *rules, bool for_collision) {
    const Partitioner builder = {arenas, solid, rules, for_collision};
    const Cell cell = cell_of_box(&worker->scratch, solid.bounds);
    return (Tree){build(&builder, worker, &cell, faces, false), solid.bounds};
}

static bool has_stored_leaf(const Node *node) {
    return node_is_leaf(node)
               ? !contents_are_plain_solid(node->contents)
               : has_stored_leaf(node->children[0]) || has_stored_leaf(node->children[1]);
}

void ensure_root_node(Arena *arena, Tree *tree) {
    if (!node_is_leaf(tree->root) && has_stored_leaf(tree->root))
        return;
    const Plane lid = plane_across(2, floor(tree->bounds.maxs.z) - 1);
    const Cell whole = cell_of_box(arena, tree->bounds);
    Cell parts[2];
    cell_split(arena, &whole, &lid, parts);
    Node *below = node_is_leaf(tree->root) ? tree->root : leaf_new(arena, SOLID_LEAF);
    Node *above = leaf_new(arena, EMPTY_LEAF);
    above->corners = parts[0].corners;
    above->corner_count = parts[0].corner_count;
    above->is_cluster = below->is_cluster = true;
    tree->root = node_new(arena, &lid, above, below);
}
