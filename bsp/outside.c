// Fills the outside. The solid tree's open leaves are joined through their portals into regions.
// An entity in the region of the void is a leak; otherwise what no entity reaches becomes solid.
#include "bsp/bsp.h"

static bool is_listed(Strings classes, const char *name) {
    for (int i = 0; i < classes.count; i++)
        if (text_alike(classes.at[i], name))
            return true;
    return false;
}

Occupants occupants_find(Arena *arena, Log *log, const Entities *entities, const GameFill *rules,
                         Strings void_classes) {
    const Vec3 zero = vec3(0, 0, 0), lift = vec3(0, 0, rules->occupant_lift);
    Occupants occupants = {0};
    for (int i = 1; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        if (!entity_has(entity, "origin") || entity_int(log, entity, "_nofill", 0) ||
            entity_int(log, entity, "_lightgrid_hint", 0))
            continue;
        const Vec3 origin = entity_origin(entity);
        const bool is_point = entity_model(entity) < 0;
        const bool is_placed = rules->origin_zero_leaks || !vec3_equal(origin, zero);
        if (!is_point && !is_placed)
            continue;
        const bool can_leak =
            is_point && is_placed && !is_listed(void_classes, entity_class(entity));
        ARRAY_PUSH(arena, &occupants, (Occupant){vec3_add(origin, lift), i, can_leak});
        if (rules->occupant_lift > 0) // for one that hangs from a ceiling
            ARRAY_PUSH(arena, &occupants, (Occupant){vec3_sub(origin, lift), i, false});
    }
    return occupants;
}

static void list_open_leaves(Arena *arena, Node *node, LeafList *leaves) {
    for (; !node_is_leaf(node); node = node->children[1])
        list_open_leaves(arena, node->children[0], leaves);
    if (!contents_seal(node->contents))
        node->number = ARRAY_PUSH(arena, leaves, node);
}

LeafList number_open_leaves(Arena *arena, Node *root) {
    LeafList leaves = {0};
    list_open_leaves(arena, root, &leaves);
    return leaves;
}

static void open_leaves_near(Arena *arena, Node *node, Vec3 point, double reach, LeafList *found) {
    while (!node_is_leaf(node)) {
        const double height = plane_distance(node->plane, point);
        if (fabs(height) < reach)
            open_leaves_near(arena, node->children[height >= 0], point, reach, found);
        node = node->children[height < 0];
    }
    if (!contents_seal(node->contents))
        ARRAY_PUSH(arena, found, node);
}

// A thicker skin must not swallow one that stands close to a wall.
void find_occupied_leaves(Arena *arena, SolidTree solid, const FillRules *rules,
                          const Occupant *occupant, LeafList *found) {
    open_leaves_near(arena, solid.root, occupant->point, rules->reach + (solid.skin - SKIN), found);
}

// Sets of connected leaves, as a forest in which each leaf points towards its set's leader.
typedef struct {
    int *parents;
    bool *occupied; // by leader
    bool any_occupied;
} LeafRegions;

static LeafRegions regions_new(Arena *arena, int count) {
    const LeafRegions regions = {NEW_RAW(arena, int, count), NEW(arena, bool, count), false};
    for (int i = 0; i < count; i++)
        regions.parents[i] = i;
    return regions;
}

static int leader_of(const LeafRegions *regions, int leaf) {
    while (regions->parents[leaf] != leaf)
        leaf = regions->parents[leaf] = regions->parents[regions->parents[leaf]];
    return leaf;
}

static void unite(LeafRegions *regions, int a, int b) {
    regions->parents[leader_of(regions, a)] = leader_of(regions, b);
}

static void occupy(LeafRegions *regions, int leaf) {
    regions->any_occupied = regions->occupied[leader_of(regions, leaf)] = true;
}

static bool is_occupied(const LeafRegions *regions, int leaf) {
    return regions->occupied[leader_of(regions, leaf)];
}

typedef struct {
    LeafRegions rooms;  // bounded by structure
    LeafRegions spaces; // bounded by detail as well
} OutsideFlood;

static void flow_through(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    const Node *front = portal->leaves[0], *back = portal->leaves[1];
    OutsideFlood *flood = context;
    unite(&flood->rooms, front->number, back->number);
    if (contents_show_faces(front->contents) && contents_show_faces(back->contents))
        unite(&flood->spaces, front->number, back->number);
}

// False if an occupant that can leak is in the void.
static bool place_occupants(Arena *scratch, SolidTree solid, const FillRules *rules,
                            OutsideFlood *flood, int outside) {
    LeafList near = {0};
    for (int i = 0; i < rules->occupants.count; i++) {
        const Occupant *occupant = &rules->occupants.at[i];
        near.count = 0;
        find_occupied_leaves(scratch, solid, rules, occupant, &near);
        for (int k = 0; k < near.count; k++) {
            if (leader_of(&flood->rooms, near.at[k]->number) == outside) {
                if (occupant->can_leak)
                    return false;
                continue;
            }
            occupy(&flood->rooms, near.at[k]->number);
            if (contents_show_faces(near.at[k]->contents))
                occupy(&flood->spaces, near.at[k]->number);
        }
    }
    return true;
}

// Joins sibling leaves that hold the same, from the bottom up.
static void prune(Node *node) {
    if (node_is_leaf(node))
        return;
    Node *front = node->children[0], *back = node->children[1];
    prune(front);
    prune(back);
    if (node_is_leaf(front) && node_is_leaf(back) &&
        contents_equal(front->contents, back->contents))
        *node = (Node){.contents = front->contents, .cluster = -1};
}

static FillOutcome flood_and_fill(Worker *worker, SolidTree solid, const FillRules *rules) {
    Arena *scratch = &worker->scratch;
    const LeafList leaves = number_open_leaves(scratch, solid.root);
    OutsideFlood flood = {regions_new(scratch, leaves.count), regions_new(scratch, leaves.count)};
    tree_portalise(worker, (Tree){solid.root, solid.bounds},
                   &(PortalSearch){BETWEEN_OPEN_LEAVES, PORTAL_EPSILON, .in_parallel = true,
                                   .visit = flow_through, .context = &flood});

    const int outside = leader_of(&flood.rooms, outer_leaf(solid, 0)->number);
    if (!place_occupants(scratch, solid, rules, &flood, outside))
        return FILL_LEAKED;
    if (!flood.rooms.any_occupied)
        return FILL_NO_OCCUPANTS;

    const bool detail_pockets =
        rules->pockets && rules->detail_pockets && flood.spaces.any_occupied;
    for (int i = 0; i < leaves.count; i++) {
        LeafContents *contents = &leaves.at[i]->contents;
        if (rules->pockets ? !is_occupied(&flood.rooms, i)
                           : leader_of(&flood.rooms, i) == outside) {
            *contents = SOLID_LEAF;
        } else if (detail_pockets && !is_occupied(&flood.spaces, i)) {
            contents->value = CONTENTS_SOLID;
            contents->clear = false;
        }
    }
    prune(solid.root);
    return FILL_DONE;
}

FillOutcome fill_outside(Worker *worker, SolidTree solid, const FillRules *rules) {
    const ArenaMark mark = arena_mark(&worker->scratch);
    const FillOutcome outcome = flood_and_fill(worker, solid, rules);
    arena_release(&worker->scratch, mark);
    return outcome;
}
