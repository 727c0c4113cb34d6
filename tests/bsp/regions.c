#include "bsp/bsp.h"
#include "tests/support/check.h"
#include "tests/support/mapmaker.h"

enum { BRUSHES = 150, SPAN = 12 };

// Slabs and wedges, a third of them detail, so crowded that they close off many pockets.
static CsgHull crowded_hull(Random *random, Planes *planes) {
    Arena *arena = test_arena();
    CsgHull hull = {0};
    for (int i = 0; i < BRUSHES; i++) {
        CsgBrush brush = {.contents = CONTENTS_SOLID, .rank = i, .detail = i % 3 == 0};
        for (int axis = 0; axis < 3; axis++) {
            const int start = random_below(random, SPAN);
            const int length = axis == i / 3 % 3 ? 1 : 3 + random_below(random, SPAN / 2);
            brush.bounds.mins.v[axis] = 16 * start;
            brush.bounds.maxs.v[axis] = 16 * (start + length);
        }
        for (int side = 0; side < 6; side++)
            ARRAY_PUSH(arena, planes, box_side(brush.bounds, side));
        if (i % 4 == 0) {
            const Vec3 normal = vec3_unit(vec3(1, random_below(random, 3) - 1, 2));
            ARRAY_PUSH(arena, planes, (Plane){normal, vec3_dot(normal, box_centre(brush.bounds))});
        }
        for (int side = 6 + (i % 4 == 0); side > 0; side--)
            ARRAY_PUSH(arena, &brush.sides, planes->count - side);
        ARRAY_PUSH(arena, &hull.brushes, brush);
    }
    return hull;
}

// Regions found the plain way, through every portal.
typedef struct {
    RegionKind kind;
    LeafList leaves;
    Ints parents;
} PlainFlood;

static bool takes_part(const PlainFlood *flood, const Node *leaf) {
    return !contents_seal(leaf->contents) &&
           (flood->kind == ROOM || contents_show_faces(leaf->contents));
}

static void list_leaves(PlainFlood *flood, Node *node) {
    if (!node_is_leaf(node)) {
        list_leaves(flood, node->children[0]);
        list_leaves(flood, node->children[1]);
    } else if (takes_part(flood, node)) {
        node->number = ARRAY_PUSH(test_arena(), &flood->leaves, node);
        ARRAY_PUSH(test_arena(), &flood->parents, node->number);
    }
}

static int root_of(PlainFlood *flood, int leaf) {
    int *parents = flood->parents.at;
    while (parents[leaf] != leaf)
        leaf = parents[leaf] = parents[parents[leaf]];
    return leaf;
}

static void flow_through(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    PlainFlood *flood = context;
    if (!takes_part(flood, portal->leaves[0]) || !takes_part(flood, portal->leaves[1]))
        return;
    const int root = root_of(flood, portal->leaves[1]->number);
    flood->parents.at[root_of(flood, portal->leaves[0]->number)] = root;
}

TEST(regions_are_what_the_portals_connect) {
    Worker *worker = pool_start(test_arena(), 2);
    int pockets[2] = {0, 0};
    for (uint64_t seed = 1; seed <= 6; seed++) {
        Planes planes = {0};
        const CsgHull hull = crowded_hull(&(Random){seed}, &planes);
        const NodeArenas arenas = node_arenas_new(worker);
        const SolidTree solid =
            solid_tree_build(worker, arenas, &hull, (SolidRules){&planes, SKIN, true, true});
        for (RegionKind kind = ROOM; kind <= SPACE; kind++) {
            PlainFlood flood = {kind};
            list_leaves(&flood, solid.root);
            tree_portalise(worker, (Tree){solid.root, solid.bounds},
                           &(PortalSearch){BETWEEN_OPEN_LEAVES, PORTAL_EPSILON,
                                           .visit = flow_through, .context = &flood});
            for (int i = 0; i < flood.leaves.count; i++) {
                const Node *leader = region_leader(flood.leaves.at[i], kind);
                CHECK_EQUAL(root_of(&flood, leader->number), root_of(&flood, i));
                CHECK(region_leader(flood.leaves.at[root_of(&flood, i)], kind) == leader);
                pockets[kind] += root_of(&flood, i) == i;
            }
            pockets[kind]--;
        }
        node_arenas_free(arenas);
    }
    CHECK(pockets[ROOM] > 10 && pockets[SPACE] > pockets[ROOM]);
    pool_stop(worker);
}
