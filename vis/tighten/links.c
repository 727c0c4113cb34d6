// Keeps cuts from linking an entity to more leaves than an engine has room for.
//
// A server lists the leaves that each entity's box touches, up to a limit. Past it Quake forgets
// the rest, so that the entity flickers, and GoldSrc sends it to all who see the subtree around it.
// The limit also bounds the pieces that the software renderer cuts a brush entity's faces into,
// which have buffers of a fixed size. Clients keep static entities' links in one small pool.
#include "vis/tighten/tighten.h"

// QuakeWorld's MAX_EFRAGS; Quake's is 640. Past it, torches vanish.
enum { MAX_STATIC_FRAGMENTS = 512 };

// Where a traveller may be is narrowed down to this, and then taken to be all of it at once.
#define FINEST_TRAVEL 4

// The engines recurse to the leaves, and DarkPlaces has a stack of 1,024 nodes to do it with.
enum { MAX_CUT_DEPTH = 256 };

// A cut in question.
typedef struct {
    const LinkGuard *guard;
    Plane plane;
    const Plane *path; // the planes above the leaf, facing it
    int depth;
} CutTrial;

// Counts as the engines do, by the planes alone, but stops at `enough`.
static int count_links(const Node *node, Box box, int enough) {
    int count = 0;
    while (!node_is_leaf(node)) {
        const bool before = box_is_before(box, node->plane);
        if (before && box_is_before(box, plane_flipped(node->plane))) {
            count += count_links(node->children[0], box, enough - count);
            if (count >= enough)
                return count;
            node = node->children[1];
        } else {
            node = node->children[!before];
        }
    }
    return count + (node->contents.value != CONTENTS_SOLID);
}

static bool gains_link(const CutTrial *trial, Box box) {
    if (!box_straddles(box, trial->plane))
        return false;
    for (int i = trial->depth - 1; i >= 0; i--)
        if (!box_is_before(box, trial->path[i]))
            return false;
    return true;
}

static bool hull_has_room(const Bsp *bsp, int child, Box origins) {
    if (child < 0 || child == bsp->clipnodes.count) // the latter for a hull that was not built
        return child != CONTENTS_SOLID;
    const BspClipnode *node = &bsp->clipnodes.at[child];
    const Plane plane = bsp_plane(bsp, node->plane);
    return (box_is_before(origins, plane) && hull_has_room(bsp, node->children[0], origins)) ||
           (box_is_before(origins, plane_flipped(plane)) &&
            hull_has_room(bsp, node->children[1], origins));
}

// A box that holds another touches all the leaves that the other does. So if the box around a whole
// stretch of travel has a link to spare, the traveller has everywhere on it; if not, try each half.
static bool would_overflow(const CutTrial *trial, Traveller traveller, Box *obstacle) {
    const LinkGuard *guard = trial->guard;
    const Box offsets = box_with_point((Box){traveller.from, traveller.from}, traveller.to);
    const Box swept = {vec3_add(traveller.box.mins, offsets.mins),
                       vec3_add(traveller.box.maxs, offsets.maxs)};
    if (!gains_link(trial, swept) ||
        (traveller.hull &&
         !hull_has_room(guard->bsp, guard->bsp->models.at[0].heads[traveller.hull], offsets)) ||
        count_links(guard->root, swept, guard->most_leaves) < guard->most_leaves)
        return false;
    const Vec3 size = box_size(offsets), middle = box_centre(offsets);
    if (vec3_greatest(size) <= FINEST_TRAVEL) {
        *obstacle = swept;
        return true;
    }
    Traveller halves[2] = {traveller, traveller};
    for (int axis = 0; axis < 3; axis++)
        if (!traveller.hull || axis == vec3_major_axis(size))
            halves[0].to.v[axis] = halves[1].from.v[axis] = middle.v[axis];
    return would_overflow(trial, halves[0], obstacle) || would_overflow(trial, halves[1], obstacle);
}

// False if the leaf is too deep, or so thin that its middle is not in it.
static bool find_path(CutTrial *trial, Plane *path, const Node *leaf) {
    const Cell *cell = &leaf->stored->cell;
    const Vec3 inside = winding_middle((Winding){cell->corners, cell->corner_count});
    const Node *node = trial->guard->root;
    while (!node_is_leaf(node) && trial->depth < MAX_CUT_DEPTH - 1) {
        const int side = plane_distance(node->plane, inside) < 0;
        path[trial->depth++] = node_side(node, side);
        node = node->children[side];
    }
    return node == leaf;
}

bool link_guard_admits(LinkGuard *guard, const Node *leaf, Plane plane, Box *obstacle) {
    Plane path[MAX_CUT_DEPTH];
    CutTrial trial = {guard, plane, path};
    *obstacle = leaf->stored->cell.bounds;
    if (!find_path(&trial, path, leaf))
        return false;
    int fragments = guard->fragments;
    for (int i = 0; i < guard->entities.statics.count; i++)
        if (gains_link(&trial, guard->entities.statics.at[i]) &&
            ++fragments > MAX_STATIC_FRAGMENTS) {
            *obstacle = guard->entities.statics.at[i];
            return false;
        }
    for (int i = 0; i < guard->entities.travellers.count; i++)
        if (would_overflow(&trial, guard->entities.travellers.at[i], obstacle))
            return false;
    guard->fragments = fragments;
    return true;
}

LinkGuard link_guard_new(Arena *arena, const CompiledMap *map, const Node *root) {
    LinkGuard guard = {&map->bsp, root, find_linked_entities(arena, map),
                       map->target.game->entity_leaves};
    for (int i = 0; i < guard.entities.statics.count; i++)
        guard.fragments += count_links(root, guard.entities.statics.at[i], MAX_STATIC_FRAGMENTS);
    return guard;
}
