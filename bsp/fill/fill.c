#include "bsp/fill/fill.h"

#include "bsp/tree/survey.h"

static void list_open_leaves(Arena *arena, Node *node, Nodes *leaves) {
    for (; !node_is_leaf(node); node = node->children[1])
        list_open_leaves(arena, node->children[0], leaves);
    if (!contents_seal(node->contents))
        node->number = ARRAY_PUSH(arena, leaves, node);
}

Nodes number_open_leaves(Arena *arena, Node *root) {
    Nodes leaves = {0};
    list_open_leaves(arena, root, &leaves);
    return leaves;
}

void open_leaves_near(Arena *arena, Node *node, Vec3 point, double reach, Nodes *found) {
    while (!node_is_leaf(node)) {
        const double height = plane_distance(node->plane, point);
        if (fabs(height) < reach)
            open_leaves_near(arena, node->children[height >= 0], point, reach, found);
        node = node->children[height < 0];
    }
    if (!contents_seal(node->contents))
        ARRAY_PUSH(arena, found, node);
}

// Sets of connected leaves, as a forest in which each leaf points towards its set's leader.
typedef struct {
    int *parents;
    bool *seeded; // by leader
    bool any_seeded;
} Regions;

static Regions regions_new(Arena *arena, int count) {
    const Regions regions = {NEW_RAW(arena, int, count), NEW(arena, bool, count), false};
    for (int i = 0; i < count; i++)
        regions.parents[i] = i;
    return regions;
}

static int leader_of(const Regions *regions, int leaf) {
    while (regions->parents[leaf] != leaf)
        leaf = regions->parents[leaf] = regions->parents[regions->parents[leaf]];
    return leaf;
}

static void unite(Regions *regions, int a, int b) {
    regions->parents[leader_of(regions, a)] = leader_of(regions, b);
}

static void sow(Regions *regions, int leaf) {
    regions->any_seeded = regions->seeded[leader_of(regions, leaf)] = true;
}

static bool is_seeded(const Regions *regions, int leaf) {
    return regions->seeded[leader_of(regions, leaf)];
}

typedef struct {
    Regions rooms;  // bounded by structure
    Regions spaces; // bounded by detail as well
} Flood;

static void flow_through(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    const Node *front = portal->leaves[0], *back = portal->leaves[1];
    Flood *flood = context;
    unite(&flood->rooms, front->number, back->number);
    if (contents_show_faces(front->contents) && contents_show_faces(back->contents))
        unite(&flood->spaces, front->number, back->number);
}

// False if a seed that can leak is in the void.
static bool sow_seeds(Arena *scratch, Tree survey, const FillRules *rules, Flood *flood,
                      int outside) {
    Nodes near = {0};
    for (int i = 0; i < rules->seeds.count; i++) {
        const Seed *seed = &rules->seeds.at[i];
        near.count = 0;
        open_leaves_near(scratch, survey.root, seed->point, rules->reach, &near);
        for (int k = 0; k < near.count; k++) {
            if (leader_of(&flood->rooms, near.at[k]->number) == outside) {
                if (seed->can_leak)
                    return false;
                continue;
            }
            sow(&flood->rooms, near.at[k]->number);
            if (contents_show_faces(near.at[k]->contents))
                sow(&flood->spaces, near.at[k]->number);
        }
    }
    return true;
}

FillOutcome fill_survey(Worker *worker, Tree survey, const FillRules *rules) {
    Arena *scratch = &worker->scratch;
    const Nodes leaves = number_open_leaves(scratch, survey.root);
    Flood flood = {regions_new(scratch, leaves.count), regions_new(scratch, leaves.count)};
    tree_portalise(worker, survey,
                   &(PortalSearch){BETWEEN_OPEN_LEAVES, PORTAL_EPSILON, .in_parallel = true,
                                   .visit = flow_through, .context = &flood});

    const int outside = leader_of(&flood.rooms, survey_outer_leaf(survey, 0)->number);
    if (!sow_seeds(scratch, survey, rules, &flood, outside))
        return FILL_LEAKED;
    if (!flood.rooms.any_seeded)
        return FILL_NO_SEEDS;

    const bool detail_pockets = rules->pockets && rules->detail_pockets && flood.spaces.any_seeded;
    for (int i = 0; i < leaves.count; i++) {
        LeafContents *contents = &leaves.at[i]->contents;
        if (rules->pockets ? !is_seeded(&flood.rooms, i) : leader_of(&flood.rooms, i) == outside) {
            *contents = SOLID_LEAF;
        } else if (detail_pockets && !is_seeded(&flood.spaces, i)) {
            contents->value = CONTENTS_SOLID;
            contents->clear = false;
        }
    }
    tree_prune(survey.root);
    return FILL_DONE;
}
