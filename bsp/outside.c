// Fills the outside. An entity in the same region of the solid tree as the void is a leak;
// otherwise what no entity reaches becomes solid.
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

typedef struct {
    const FillRules *rules;
    const Node *outside;  // the leader of the void's room
    bool any_occupied[2]; // by kind of region
} OutsideFill;

static void occupy(OutsideFill *fill, Node *leaf, RegionKind kind) {
    fill->any_occupied[kind] = region_leader(leaf, kind)->is_occupied[kind] = true;
}

// False if an occupant that can leak is in the void.
static bool place_occupants(Arena *scratch, SolidTree solid, OutsideFill *fill) {
    const FillRules *rules = fill->rules;
    LeafList near = {0};
    for (int i = 0; i < rules->occupants.count; i++) {
        const Occupant *occupant = &rules->occupants.at[i];
        near.count = 0;
        find_occupied_leaves(scratch, solid, rules, occupant, &near);
        for (int k = 0; k < near.count; k++) {
            if (region_leader(near.at[k], ROOM) == fill->outside) {
                if (occupant->can_leak)
                    return false;
                continue;
            }
            occupy(fill, near.at[k], ROOM);
            if (contents_show_faces(near.at[k]->contents))
                occupy(fill, near.at[k], SPACE);
        }
    }
    return true;
}

static LeafContents filled(const OutsideFill *fill, Node *leaf) {
    const FillRules *rules = fill->rules;
    LeafContents contents = leaf->contents;
    if (contents_seal(contents))
        return contents;
    const Node *room = region_leader(leaf, ROOM);
    if (rules->pockets ? !room->is_occupied[ROOM] : room == fill->outside)
        return SOLID_LEAF;
    if (rules->pockets && rules->detail_pockets && fill->any_occupied[SPACE] &&
        !region_leader(leaf, SPACE)->is_occupied[SPACE]) {
        contents.value = CONTENTS_SOLID;
        contents.clear = false;
    }
    return contents;
}

// Also joins sibling leaves that come to hold the same.
static void fill_subtree(const OutsideFill *fill, Node *node) {
    if (node_is_leaf(node)) {
        node->contents = filled(fill, node);
        return;
    }
    Node *front = node->children[0], *back = node->children[1];
    fill_subtree(fill, front);
    fill_subtree(fill, back);
    if (node_is_leaf(front) && node_is_leaf(back) &&
        contents_equal(front->contents, back->contents))
        *node = (Node){.contents = front->contents};
}

FillOutcome fill_outside(Arena *scratch, SolidTree solid, const FillRules *rules) {
    OutsideFill fill = {rules, region_leader(outer_leaf(solid, 0), ROOM)};
    if (!place_occupants(scratch, solid, &fill))
        return FILL_LEAKED;
    if (!fill.any_occupied[ROOM])
        return FILL_NO_OCCUPANTS;
    fill_subtree(&fill, solid.root);
    return FILL_DONE;
}
