// Where the games' code can put the box of each entity that is linked to leaves.
#include "vis/tighten/tighten.h"

// A server pads every box by 1, and a brush model's was padded by 1 as it was loaded.
#define LINK_PADDING 1
#define MODEL_PADDING 1

// An item is linked by a box this much wider, to be easy to pick up, after a fall of at most 256.
#define ITEM_REACH 15
enum { LONGEST_DROP = 256 };

enum { LARGE_HULL = 2 };

typedef struct {
    Arena *arena;
    const CompiledMap *map;
    LinkedEntities found;
} EntityScout;

// No map is as large as this, and the guard's search for a place must end.
static Vec3 within_reason(Vec3 point) {
    for (int axis = 0; axis < 3; axis++)
        point.v[axis] = fabs(point.v[axis]) < 1e6 ? point.v[axis] : 0;
    return point;
}

static void add_travel(EntityScout *scout, Box box, Vec3 from, Vec3 to) {
    ARRAY_PUSH(scout->arena, &scout->found.travellers,
               (Traveller){box_padded(box, LINK_PADDING), within_reason(from), within_reason(to)});
}

// Something that goes wherever a hull lets it.
static void add_roamer(EntityScout *scout, Box box, int hull) {
    const BspModel *world = &scout->map->bsp.models.at[0];
    ARRAY_PUSH(scout->arena, &scout->found.travellers,
               (Traveller){box_padded(box, LINK_PADDING), within_reason(vec3_widen(world->mins)),
                           within_reason(vec3_widen(world->maxs)), hull});
}

// Pitch, yaw and roll. The key `angle` is a yaw, or -1 for up and -2 for down.
static Vec3 entity_angles(const Entity *entity) {
    const Vec3 angles =
        entity_vec3(NULL, entity, "angles", vec3(0, entity_number(NULL, entity, "angle", 0), 0));
    if (angles.x == 0 && (angles.y == -1 || angles.y == -2))
        return vec3(angles.y == -1 ? -90 : 90, 0, 0);
    return within_reason(angles);
}

static double size_along(Box box, Vec3 direction) {
    return vec3_dot(vec3_abs(direction), box_size(box));
}

// A door or button moves by its own size, less its lip. Games differ on the usual lip and on the
// padding, so both are taken to make it go further.
static void add_slider(EntityScout *scout, const Entity *entity, Box box) {
    const Vec3 angles = entity_angles(entity), origin = entity_origin(entity);
    const Vec3 way = vec3_of_angles(angles.y, -angles.x);
    const double travel = size_along(box, way) - entity_number(NULL, entity, "lip", 0);
    const double usual_lip = 8;
    add_travel(scout, box, vec3_step(origin, way, min_double(travel - usual_lip, 0)),
               vec3_step(origin, way, max_double(travel, 0)));
}

// Quake's secret door steps aside or down, and then slides along.
static void add_secret_door(EntityScout *scout, const Entity *entity, Box box) {
    enum { FIRST_LEFT = 2, FIRST_DOWN = 4 };
    const int flags = entity_int(NULL, entity, "spawnflags", 0);
    const Vec3 angles = entity_angles(entity), origin = entity_origin(entity);
    const Vec3 along = vec3_of_angles(angles.y, -angles.x);
    const Vec3 aside = flags & FIRST_DOWN
                           ? vec3_of_angles(angles.y, -angles.x - 90)
                           : vec3_of_angles(angles.y + (flags & FIRST_LEFT ? 90 : -90), 0);
    const double width = entity_number(NULL, entity, "t_width", 0);
    const double length = entity_number(NULL, entity, "t_length", 0);
    const Vec3 turn =
        vec3_step(origin, aside, width != 0 ? width : fabs(vec3_dot(aside, box_size(box))));
    add_travel(scout, box, origin, turn);
    add_travel(scout, box, turn,
               vec3_step(turn, along, length != 0 ? length : size_along(box, along)));
}

static void add_lift(EntityScout *scout, const Entity *entity, Box box) {
    const double height = entity_number(NULL, entity, "height", 0);
    const Vec3 top = entity_origin(entity);
    add_travel(scout, box, top, vec3_sub(top, vec3(0, 0, height != 0 ? height : box_size(box).z)));
}

// Follows a train's stops and their branches. `box` is about the point that it puts on each.
static void add_train(EntityScout *scout, const Entity *train, Box box) {
    const Entities *entities = &scout->map->entities;
    bool *listed = NEW(scout->arena, bool, entities->count);
    Ints stops = {0};
    ARRAY_PUSH(scout->arena, &stops, (int)(train - entities->at));
    for (int i = 0; i < stops.count; i++) {
        const Entity *stop = &entities->at[stops.at[i]];
        for (int branch = 0; branch < 2; branch++) {
            const char *name = entity_value(stop, branch ? "altpath" : "target");
            const Entity *next = *name ? entities_find(entities, "targetname", name) : NULL;
            if (!next)
                continue;
            add_travel(scout, box, entity_origin(i ? stop : next), entity_origin(next));
            if (!listed[next - entities->at])
                ARRAY_PUSH(scout->arena, &stops, (int)(next - entities->at));
            listed[next - entities->at] = true;
        }
    }
}

static void add_brush_entity(EntityScout *scout, const Entity *entity, const BspModel *model) {
    static const char *const unsent[] = {"trigger_", "func_ladder", NULL};
    static const char *const turning[] = {
        "func_rot",  "func_door_rot", "momentary_rot", "func_pendulum", "func_platrot",
        "func_tank", "func_track",    "func_vehicle",  "rotate_",       NULL};
    static const char *const sliding[] = {"func_door", "func_water", "func_button",
                                          "momentary_door", NULL};
    static const char *const lifts[] = {"func_plat", "func_trackchange", "func_trackautochange",
                                        NULL};
    static const char *const trains[] = {"func_train", "func_guntarget", NULL};
    static const char *const on_tracks[] = {"func_tracktrain", "func_vehicle", NULL};
    if (entity_class_starts(entity, unsent))
        return;
    const Game *game = scout->map->target.game;
    const Vec3 origin = entity_origin(entity);
    Box box = box_padded((Box){vec3_widen(model->mins), vec3_widen(model->maxs)}, MODEL_PADDING);
    add_travel(scout, box, origin, origin);
    if (game->has_static_entities && entity_is(entity, "func_illusionary"))
        ARRAY_PUSH(scout->arena, &scout->found.statics, box_moved(box, origin));

    // Whatever its angles, a brush entity that has turned is linked by one cube about its pivot.
    const bool turns = entity_class_starts(entity, turning);
    const bool slides = !turns && entity_class_starts(entity, sliding);
    const bool has_pivot = !vec3_equal(origin, vec3(0, 0, 0));
    if (turns || (has_pivot && !slides && !vec3_equal(entity_angles(entity), vec3(0, 0, 0)))) {
        box = box_padded((Box){0}, box_reach(box));
        add_travel(scout, box, origin, origin);
    }

    if (entity_is(entity, "func_door_secret"))
        add_secret_door(scout, entity, box);
    else if (slides)
        add_slider(scout, entity, box);
    else if (entity_class_starts(entity, lifts))
        add_lift(scout, entity, box);
    else if (entity_class_starts(entity, trains)) // by its corner in Quake, and else by its middle
        add_train(scout, entity,
                  box_moved(box, vec3_neg(game->trains_go_by_corner ? box.mins : box_centre(box))));
    else if (entity_class_starts(entity, on_tracks))
        add_train(scout, entity,
                  box_moved(box, vec3(0, 0, entity_number(NULL, entity, "height", 0))));
    else if (entity_is(entity, "func_pushable"))
        add_roamer(scout, box_moved(box, vec3_neg(box_centre(box))),
                   box_size(box).x > 36 ? LARGE_HULL : PLAYER_HULL);
}

// An item stands on its origin, which is its middle or its corner. A power-up floats about it.
static void add_item(EntityScout *scout, const Entity *entity) {
    static const char *const floating[] = {"item_artifact", "item_key", "item_sigil", NULL};
    static const char *const cornered[] = {"item_health",   "item_shells", "item_spikes",
                                           "item_rockets",  "item_cells",  "item_weapon",
                                           "misc_explobox", NULL};
    const double corner = entity_class_starts(entity, cornered) ? 0 : -16;
    const double bottom = entity_class_starts(entity, floating) ? -24 : 0;
    const Box box = {vec3(corner - ITEM_REACH, corner - ITEM_REACH, bottom),
                     vec3(corner + 32 + ITEM_REACH, corner + 32 + ITEM_REACH, bottom + 64)};
    const Vec3 origin = entity_origin(entity);
    int drop = 0;
    while (drop < LONGEST_DROP &&
           bsp_leaf_at(&scout->map->bsp, 0, vec3_add(origin, vec3(0, 0, bottom - drop))))
        drop += 2;
    add_travel(scout, box, origin, vec3_sub(origin, vec3(0, 0, drop)));
}

static void add_point_entity(EntityScout *scout, const Entity *entity) {
    static const char *const items[] = {"item_",    "weapon_",       "ammo_",
                                        "armoury_", "misc_explobox", NULL};
    static const char *const flames[] = {"light_torch", "light_flame", "light_globe", NULL};
    const Vec3 origin = entity_origin(entity);
    const Box model = box_padded((Box){0}, 16); // what Quake takes every model's to be
    if (entity_class_starts(entity, items))
        add_item(scout, entity);
    else if (entity_class_starts(entity, flames))
        ARRAY_PUSH(scout->arena, &scout->found.statics, box_moved(model, origin));
    else if (entity_has(entity, "model"))
        add_travel(scout, model, origin, origin);
}

// Players go wherever their hulls fit, standing or crouched. So do monsters, in a map that has any,
// but one may also start where it does not fit.
static void add_creatures(EntityScout *scout) {
    static const char *const monsters[] = {"monster", "hostage_", NULL};
    static const char *const man_sized[] = {"monster_army",   "monster_enforcer",
                                            "monster_knight", "monster_hell_knight",
                                            "monster_zombie", "monster_wizard",
                                            "monster_fish",   "monster_tarbaby",
                                            "hostage_",       NULL};
    static const char *const giants[] = {"monster_boss", "monster_oldone", NULL};
    const Box giant = {vec3(-160, -160, -24), vec3(160, 160, 256)};
    const Game *game = scout->map->target.game;
    Box man = game->hulls[PLAYER_HULL];
    bool has_large = false;
    for (int i = 0; i < scout->map->entities.count; i++) {
        const Entity *entity = &scout->map->entities.at[i];
        if (!entity_class_starts(entity, monsters))
            continue;
        const Vec3 origin = entity_origin(entity);
        if (entity_class_starts(entity, giants)) {
            add_travel(scout, giant, origin, origin);
        } else if (entity_class_starts(entity, man_sized)) {
            man.maxs.z = max_double(man.maxs.z, 40); // Quake's are taller than their hull
            add_travel(scout, man, origin, origin);
        } else {
            has_large = true;
            add_travel(scout, game->hulls[LARGE_HULL], origin, origin);
        }
    }
    for (int hull = PLAYER_HULL; hull < game->hull_count; hull++)
        if (hull != LARGE_HULL || has_large)
            add_roamer(scout, hull == PLAYER_HULL ? man : game->hulls[hull], hull);
}

LinkedEntities find_linked_entities(Arena *arena, const CompiledMap *map) {
    EntityScout scout = {arena, map};
    for (int i = 0; i < map->entities.count; i++) {
        const Entity *entity = &map->entities.at[i];
        const int model = entity_model(entity);
        if (model > 0 && model < map->bsp.models.count)
            add_brush_entity(&scout, entity, &map->bsp.models.at[model]);
        else if (model < 0)
            add_point_entity(&scout, entity);
    }
    add_creatures(&scout);
    return scout.found;
}
