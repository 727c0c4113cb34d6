// Finds the places that players can reach from where they start, so that roofs and the scenery
// behind clip brushes do not count in a report.
//
// The player's collision hull is sampled in columns, and each column's open stretches are spans. A
// flood carries from span to span how high a player's feet can be there. That height rises on a
// floor, by a jump, and in water and at ladders and lifts; in the air it falls as a running jump
// does. Doors and other brush entities bar nothing, so the flood errs towards reaching too much.
#include "common/base/heap.h"
#include "vis/report/report.h"

// Under the games' gravity of 800, a player who runs at 320 goes this far while a jump rises, and
// then drops by the square of the distance over FALL_SCALE.
enum { JUMP_RISE_LENGTH = 107, FALL_SCALE = 256, GRAVITY = 800 };

// A span is entered again only from this much higher.
#define LEAST_RISE 2.0

// Floors are sampled at no more than a million places, and a column takes half a square.
enum { MOST_COLUMNS = 1 << 22 };

// Twice as far from the origin as any map is built.
enum { FLOOD_REACH = 1 << 18 };

enum { SWIM_STEP = 16, HIGHEST_PUSH = 4096 };

// Where a player may gain height, or be sent elsewhere.
typedef struct {
    Box box;
    const Entity *destination; // of a teleporter
} Lift;

// Heights are those of the player's feet.
typedef struct {
    int column;
    float low, high;
    bool has_floor; // at `low`, that is not too steep to stand on
    float top;      // the highest that he gets here; -INFINITY until he comes
    float flown;    // since his last foothold
} Span;

// Columns lie as the black squares of a chessboard whose squares are half the viewpoints' spacing.
// So each viewpoint has one, and they find a doorway that leaves a player just 8 units to spare.
typedef struct {
    int x, y; // in those squares
    int first_span, end_span;
    Ints viewpoints, lifts;
} Column;

typedef struct {
    Arena *arena;
    const CompiledMap *map;
    const PlayArea *area;
    Box body; // of the player at his smallest, about his origin
    Box world;
    double step;
    ARRAY(Lift) lifts;
    ARRAY(Column) columns;
    HashTable by_square;
    ARRAY(Span) spans;
    Heap heap; // of spans to go on from, with the highest first
} PlayerFlood;

// What the entities offer.

static const char *const starts[] = {
    "info_player_", "info_team_", "i_p_t", "info_vip_start",
    // What is put out for players is within their reach, if only by a rocket jump.
    "item_", "weapon_", "ammo_", "armoury_", "hostage_", NULL};
static const char *const trains[] = {"func_train", "func_tracktrain", "func_vehicle", NULL};
static const char *const sliders[] = {"func_door", "func_water", "momentary_door", NULL};

static const Entity *target_of(const Entities *entities, const Entity *entity) {
    const char *name = entity_value(entity, "target");
    return *name ? entities_find(entities, "targetname", name) : NULL;
}

static void add_lift(PlayerFlood *flood, Box box, const Entity *destination) {
    // The box of the feet of a player who touches it, with a little to spare.
    const Vec3 size = box_size(flood->body);
    box.mins = vec3_sub(box.mins, vec3(size.x, size.y, size.z));
    box.maxs = vec3_add(box.maxs, vec3(size.x, size.y, 1));
    ARRAY_PUSH(flood->arena, &flood->lifts, (Lift){box, destination});
}

// Each leg of a path carries a player anywhere near it. `ridden` is by entity.
static void add_train_legs(PlayerFlood *flood, const Entity *train, Vec3 size, bool *ridden) {
    const Entities *entities = &flood->map->entities;
    for (const Entity *from = target_of(entities, train), *to;
         from && !ridden[from - entities->at] && (to = target_of(entities, from)) != NULL;
         from = to) {
        ridden[from - entities->at] = true;
        const Box leg =
            box_with_point((Box){entity_origin(from), entity_origin(from)}, entity_origin(to));
        add_lift(flood, (Box){vec3_step(leg.mins, size, -0.5), vec3_add(leg.maxs, size)}, NULL);
    }
}

// How far a push throws a player upwards.
static double push_height(const Game *game, const Entity *push) {
    const double speed = entity_number(NULL, push, "speed", 1000) * game->push_scale;
    return min_double(speed * speed / (2 * GRAVITY), HIGHEST_PUSH);
}

static void add_entity_lifts(PlayerFlood *flood, const Entity *entity, Box box, bool *ridden) {
    const Vec3 size = box_size(box);
    // Editors write up and down as an angle of -1 and -2, or as a pitch.
    const Vec3 angles = entity_vec3(NULL, entity, "angles", vec3(0, 0, 0));
    const double angle = entity_number(NULL, entity, "angle", angles.y);
    const double rise = angle == -1 ? 1 : angle == -2 ? -1 : -sin_degrees(angles.x);
    if (entity_is(entity, "trigger_teleport")) {
        const Entity *destination = target_of(&flood->map->entities, entity);
        if (destination)
            add_lift(flood, box, destination);
        return;
    }
    if (entity_class_starts(entity, trains)) {
        add_train_legs(flood, entity, size, ridden);
    } else if (entity_class_starts(entity, (const char *[]){"func_plat", NULL})) {
        const double height = entity_number(NULL, entity, "height", 0);
        box = box_union(box, box_moved(box, vec3(0, 0, height != 0 ? -height : -size.z)));
    } else if (entity_class_starts(entity, sliders)) {
        const double travel = size.z - entity_number(NULL, entity, "lip", 0);
        if (fabs(rise) < 0.5 && !entity_is(entity, "func_water"))
            return;
        box = box_union(box, box_moved(box, vec3(0, 0, rise * travel)));
    } else if (entity_is(entity, "trigger_push")) {
        box.maxs.z += push_height(flood->area->game, entity) * max_double(rise, 0) * rise;
    } else if (!entity_is(entity, "func_ladder") &&
               entity_int(NULL, entity, "skin", 0) > CONTENTS_WATER) {
        return; // Half-Life takes a negative skin as contents: a liquid, or a ladder
    }
    add_lift(flood, box, NULL);
}

static void find_lifts(PlayerFlood *flood) {
    const CompiledMap *map = flood->map;
    bool *ridden = NEW(flood->arena, bool, map->entities.count);
    for (int i = 0; i < map->entities.count; i++) {
        const Entity *entity = &map->entities.at[i];
        const int number = entity_model(entity);
        if (number < 1 || number >= map->bsp.models.count)
            continue;
        const BspModel *model = &map->bsp.models.at[number];
        const Box box = {vec3_widen(model->mins), vec3_widen(model->maxs)};
        add_entity_lifts(flood, entity, box_moved(box, entity_origin(entity)), ridden);
    }
}

// The columns.

// Adds the open parts of an upright line through the hull, from the bottom up. `slope` is how far
// the plane under `low` faces upwards.
static void add_spans(PlayerFlood *flood, int child, Vec3 at, double low, double high,
                      double slope) {
    const Bsp *bsp = &flood->map->bsp;
    while (child >= 0) {
        const BspClipnode *node = &bsp->clipnodes.at[child];
        const Plane plane = bsp_plane(bsp, node->plane);
        const double level = plane_distance(plane, at);
        const bool low_behind = level + plane.normal.z * low < 0;
        const bool high_behind = level + plane.normal.z * high < 0;
        if (low_behind != high_behind) {
            const double crossing = clamp_double(-level / plane.normal.z, low, high);
            if (crossing > low)
                add_spans(flood, node->children[low_behind], at, low, crossing, slope);
            low = crossing;
            slope = fabs(plane.normal.z);
        }
        child = node->children[high_behind];
    }
    if (child == CONTENTS_SOLID || !(low < high))
        return;
    const int column = flood->columns.count - 1;
    Span *last = flood->spans.count ? &flood->spans.at[flood->spans.count - 1] : NULL;
    if (last && last->column == column && last->high >= (float)low)
        last->high = (float)high;
    else
        ARRAY_PUSH(flood->arena, &flood->spans,
                   (Span){column, (float)low, (float)high,
                          plane_is_floor((Plane){vec3(0, 0, slope)}), -INFINITY});
}

static Vec3 square_point(const PlayerFlood *flood, int x, int y) {
    return vec3(x * flood->step + FLOOR_SAMPLE_OFFSET, y * flood->step + FLOOR_SAMPLE_OFFSET, 0);
}

static bool box_is_over(Box box, Vec3 at) {
    return box.mins.x <= at.x && at.x <= box.maxs.x && box.mins.y <= at.y && at.y <= box.maxs.y;
}

// Makes the column if it is new. The pointer lasts until the next call.
static Column *column_at(PlayerFlood *flood, int x, int y) {
    const uint64_t hash = hash_u64((uint64_t)(uint32_t)x << 32 | (uint32_t)y);
    for (HashProbe probe = hash_probe(&flood->by_square, hash); hash_next(&probe);)
        if (flood->columns.at[probe.index].x == x && flood->columns.at[probe.index].y == y)
            return &flood->columns.at[probe.index];

    const int index = ARRAY_PUSH(flood->arena, &flood->columns, (Column){x, y, flood->spans.count});
    hash_insert(flood->arena, &flood->by_square, hash, index);
    Column *column = &flood->columns.at[index];
    const Vec3 at = square_point(flood, x, y);
    if (box_is_over(flood->world, at))
        add_spans(flood, flood->map->bsp.models.at[0].heads[flood->area->game->crouch_hull],
                  vec3(at.x, at.y, -flood->body.mins.z), flood->world.mins.z, flood->world.maxs.z,
                  0);
    column->end_span = flood->spans.count;
    for (int i = 0; i < flood->lifts.count && column->first_span < column->end_span; i++)
        if (box_is_over(flood->lifts.at[i].box, at))
            ARRAY_PUSH(flood->arena, &column->lifts, i);
    return column;
}

static int square_of(const PlayerFlood *flood, double coordinate) {
    return (int)round(clamp_double((coordinate - FLOOR_SAMPLE_OFFSET) / flood->step, -1e6, 1e6));
}

// The flood.

static void queue_span(PlayerFlood *flood, int span) {
    const uint64_t height = sort_key_of_float(flood->spans.at[span].top);
    heap_push(flood->arena, &flood->heap, ~(height << 32 | (uint32_t)span), span);
}

static double viewpoint_feet(const PlayArea *area, int index) {
    return area->viewpoints.at[index].eye.z - eye_above_floor(area->game);
}

static void jump_from(const PlayerFlood *flood, Span *span, double height) {
    const float top = (float)min_double(height + flood->area->game->jump_height, span->high);
    if (top >= span->top) {
        span->top = top;
        span->flown = 0;
    }
}

static bool is_under_water(const PlayerFlood *flood, Vec3 at, double height) {
    const int contents = bsp_contents_at(&flood->map->bsp, 0, 0, vec3(at.x, at.y, height));
    return contents != CONTENTS_EMPTY && !contents_are_opaque(contents);
}

// Takes a player as high within a span as what it holds can.
static void climb(const PlayerFlood *flood, Span *span) {
    const Column *column = &flood->columns.at[span->column];
    const Vec3 at = square_point(flood, column->x, column->y);
    if (span->has_floor)
        jump_from(flood, span, span->low);
    for (float before = -INFINITY; span->top > before;) {
        before = span->top;
        for (int i = 0; i < column->viewpoints.count; i++) { // which may be on an entity
            const double feet = viewpoint_feet(flood->area, column->viewpoints.at[i]);
            if (span->low <= feet && feet <= span->top)
                jump_from(flood, span, feet - 1);
        }
        for (int i = 0; i < column->lifts.count; i++) {
            const Lift *lift = &flood->lifts.at[column->lifts.at[i]];
            if (!lift->destination && lift->box.mins.z <= span->top &&
                lift->box.maxs.z >= span->low)
                jump_from(flood, span, lift->box.maxs.z);
        }
        const double depth =
            max_double(span->top - flood->area->game->jump_height, span->low) + SWIM_STEP;
        if (is_under_water(flood, at, depth))
            jump_from(flood, span, depth);
    }
}

// Brings a player into a column, at any height from `low` to `top`.
static void enter(PlayerFlood *flood, int x, int y, double low, double top, double flown) {
    const Column *column = column_at(flood, x, y);
    for (int i = column->first_span; i < column->end_span; i++) {
        Span *span = &flood->spans.at[i];
        const float height = (float)min_double(top, span->high);
        if (height < span->low || height < low || height < span->top + LEAST_RISE)
            continue;
        span->top = height;
        span->flown = (float)flown;
        climb(flood, span);
        queue_span(flood, i);
    }
}

// An entity may stand a little within the floor, or close to a wall.
static void enter_at(PlayerFlood *flood, const Entity *entity) {
    const Vec3 origin = entity_origin(entity);
    const int x = square_of(flood, origin.x), y = square_of(flood, origin.y);
    for (int i = 0; i < 9; i++)
        if ((x + i % 3 + y + i / 3) % 2 == 0)
            enter(flood, x + i % 3 - 1, y + i / 3 - 1,
                  origin.z - eye_above_floor(flood->area->game) / 2, origin.z + 8, 0);
}

static double fallen_after(double flown) {
    const double past_the_peak = max_double(flown - JUMP_RISE_LENGTH, 0);
    return past_the_peak * past_the_peak / FALL_SCALE;
}

static void go_on_from(PlayerFlood *flood, Span span) {
    static const int ways[8][2] = {{2, 0}, {0, 2},  {-2, 0},  {0, -2},
                                   {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    const Column column = flood->columns.at[span.column];
    for (int i = 0; i < COUNT_OF(ways); i++) {
        const double flown = span.flown + flood->step * (i < 4 ? 2 : sqrt(2));
        const double top = span.top - (fallen_after(flown) - fallen_after(span.flown));
        enter(flood, column.x + ways[i][0], column.y + ways[i][1], span.low,
              max_double(top, span.low), flown);
    }
    for (int i = 0; i < column.lifts.count; i++) {
        const Lift *lift = &flood->lifts.at[column.lifts.at[i]];
        if (lift->destination && lift->box.mins.z <= span.top && lift->box.maxs.z >= span.low)
            enter_at(flood, lift->destination);
    }
}

static int mark_viewpoints(const PlayerFlood *flood, Viewpoint *viewpoints) {
    int count = 0;
    for (int i = 0; i < flood->spans.count; i++) {
        const Span *span = &flood->spans.at[i];
        const Ints here = flood->columns.at[span->column].viewpoints;
        for (int k = 0; k < here.count; k++) {
            const double feet = viewpoint_feet(flood->area, here.at[k]);
            const bool is_reached = span->low <= feet && feet <= span->top;
            viewpoints[here.at[k]].reachable |= is_reached;
            count += is_reached;
        }
    }
    return count;
}

bool mark_reachable(const CompiledMap *map, PlayArea *area) {
    const BspModel *world = &map->bsp.models.at[0];
    if (world->heads[area->game->crouch_hull] >= map->bsp.clipnodes.count)
        return false;
    Arena arena = {0};
    PlayerFlood flood = {&arena,      map,
                         area,        area->game->hulls[area->game->crouch_hull],
                         box_empty(), area->spacing / 2};
    for (int i = 0; i < area->scenery.polygons.count; i++)
        flood.world = box_union(flood.world, winding_bounds(area->scenery.polygons.at[i].winding));
    flood.world = box_union(flood.world, (Box){vec3_widen(world->mins), vec3_widen(world->maxs)});
    flood.world = box_intersection(box_padded(flood.world, eye_above_floor(area->game)),
                                   box_padded((Box){0}, FLOOD_REACH));
    find_lifts(&flood);
    for (int i = 0; i < area->viewpoints.count; i++) {
        const Vec3 eye = area->viewpoints.at[i].eye;
        Column *column = column_at(&flood, square_of(&flood, eye.x), square_of(&flood, eye.y));
        ARRAY_PUSH(&arena, &column->viewpoints, i);
    }

    for (int i = 0; i < map->entities.count; i++)
        if (entity_class_starts(&map->entities.at[i], starts) &&
            entity_has(&map->entities.at[i], "origin"))
            enter_at(&flood, &map->entities.at[i]);
    while (flood.heap.count && flood.columns.count < MOST_COLUMNS)
        go_on_from(&flood, flood.spans.at[heap_pop(&flood.heap)]);
    const bool is_known = !flood.heap.count && mark_viewpoints(&flood, area->viewpoints.at);
    arena_free(&arena);
    return is_known;
}
