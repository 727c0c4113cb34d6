#include "tests/support/randommap.h"

enum { MOST_SIDES = 16 };

typedef struct {
    Vec3 axes[3], origin;
} Frame;

typedef struct {
    Plane sides[MOST_SIDES];
    int count;
} Shape;

// Shapes are made about the origin, and `frame` takes them to their place in the map.
typedef struct {
    Arena *arena;
    Random random;
    RandomMap result;
    Frame frame;
    Box inside;
    bool on_grid;
} Builder;

Vec3 random_direction(Random *random) {
    const double yaw = random_between(random, 0, 360);
    return vec3_of_angles(yaw, 90 - acos_degrees(random_between(random, -1, 1)));
}

static bool one_in(Builder *builder, int count) {
    return !random_below(&builder->random, count);
}

static double pick(Builder *builder, double low, double high) {
    const double value = random_between(&builder->random, low, high);
    return builder->on_grid ? 8 * round(value / 8) : value;
}

static Vec3 pick_in(Builder *builder, Box box) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.v[axis] = pick(builder, box.mins.v[axis], box.maxs.v[axis]);
    return point;
}

// As likely to be any one power of ten as another.
static double pick_tiny(Builder *builder, double low, double high) {
    return exp2_portable(random_between(&builder->random, log2_portable(low), log2_portable(high)));
}

// Square to the axes, turned about z, a hair off square, or any way at all.
static Frame pick_frame(Builder *builder, Vec3 origin) {
    const int kind = random_below(&builder->random, 5);
    Vec3 up = vec3(0, 0, 1), ahead = vec3(1, 0, 0);
    if (kind == 2)
        ahead = vec3_of_angles(random_between(&builder->random, 0, 360), 0);
    if (kind >= 3) {
        const double stray = kind == 3 ? pick_tiny(builder, 1e-7, 1e-2) : 1e3;
        up = vec3_unit(vec3_step(up, random_direction(&builder->random), stray));
        ahead = vec3_step(ahead, random_direction(&builder->random), stray);
    }
    const Vec3 left = vec3_unit(vec3_cross(up, ahead));
    return (Frame){{vec3_cross(left, up), left, up}, origin};
}

static Vec3 turned(Frame frame, Vec3 a) {
    return vec3_step(vec3_step(vec3_scale(frame.axes[0], a.x), frame.axes[1], a.y), frame.axes[2],
                     a.z);
}

static Shape placed(Frame frame, Shape shape) {
    for (int i = 0; i < shape.count; i++) {
        shape.sides[i].normal = turned(frame, shape.sides[i].normal);
        shape.sides[i].dist += vec3_dot(shape.sides[i].normal, frame.origin);
    }
    return shape;
}

static Shape shape_of_box(Box box) {
    Shape shape = {.count = 6};
    for (int i = 0; i < 6; i++) {
        shape.sides[i].normal.v[i / 2] = i % 2 ? 1 : -1;
        shape.sides[i].dist = i % 2 ? box.maxs.v[i / 2] : -box.mins.v[i / 2];
    }
    return shape;
}

static void add_shape(Builder *builder, Shape shape) {
    shape = placed(builder->frame, shape);
    const Solid solid = solid_of_planes(builder->arena, shape.sides, shape.count);
    if (solid.sides.count < 4)
        return;
    ARRAY_PUSH(builder->arena, &builder->result.brushes, solid);
    map_brush(builder->result.map, solid.sides.at, solid.sides.count,
              one_in(builder, 3) ? "grey" : "white");
}

// Slabs that overlap, or only touch along their edges, or are two brushes with a slanted joint.
static void add_shell(Builder *builder) {
    const double thickness = one_in(builder, 4) ? 1 : 16;
    const bool overlap = one_in(builder, 2);
    for (int side = 0; side < 6; side++) {
        const int axis = side / 2;
        Box slab = box_padded(builder->inside, overlap ? thickness : 0);
        slab.mins.v[axis] =
            side % 2 ? builder->inside.maxs.v[axis] : builder->inside.mins.v[axis] - thickness;
        slab.maxs.v[axis] = slab.mins.v[axis] + thickness;
        Shape shape = shape_of_box(slab);
        if (one_in(builder, 3)) {
            const Vec3 normal = random_direction(&builder->random);
            const Plane joint = {normal, vec3_dot(normal, box_centre(slab))};
            shape.sides[shape.count++] = joint;
            add_shape(builder, shape);
            shape.sides[shape.count - 1] = plane_flipped(joint);
        }
        add_shape(builder, shape);
    }
}

// A wall across the room with a doorway, for vis to work on.
static void add_partition(Builder *builder, double x) {
    const Box room = builder->inside;
    const double door = pick(builder, room.mins.y + 16, room.maxs.y - 128);
    const double lintel = room.mins.z + pick(builder, 104, 160);
    const Box parts[] = {box_of(x, room.mins.y, room.mins.z, x + 8, door, room.maxs.z),
                         box_of(x, door + 96, room.mins.z, x + 8, room.maxs.y, room.maxs.z),
                         box_of(x, door, lintel, x + 8, door + 96, room.maxs.z)};
    for (int i = 0; i < COUNT_OF(parts); i++)
        add_shape(builder, shape_of_box(parts[i]));
}

// A block, plate or needle, with corners or a long wedge cut away.
static Shape pick_shape(Builder *builder) {
    Vec3 half = pick_in(builder, box_of(8, 8, 8, 96, 96, 96));
    for (int axis = 0; axis < 2 && one_in(builder, 3); axis++)
        half.v[axis] = pick_tiny(builder, 0.1, 2);
    Shape shape = shape_of_box((Box){vec3_neg(half), half});
    while (shape.count < MOST_SIDES && one_in(builder, 2)) {
        Vec3 normal = random_direction(&builder->random);
        if (one_in(builder, 3)) // a facet that nearly continues a side
            normal = vec3_unit(vec3_step(shape.sides[random_below(&builder->random, 6)].normal,
                                         normal, pick_tiny(builder, 1e-4, 0.1)));
        const double extent = vec3_dot(vec3_abs(normal), half);
        shape.sides[shape.count++] =
            (Plane){normal, extent * random_between(&builder->random, 0.2, 1)};
    }
    return shape;
}

// The same but for a hair, and slid along, so that its faces nearly lie on the first one's.
static Shape near_copy(Builder *builder, Shape shape) {
    const Vec3 slide = vec3(0, pick(builder, 0, 64), 0);
    for (int i = 0; i < shape.count; i++) {
        Plane *side = &shape.sides[i];
        side->dist += vec3_dot(side->normal, slide);
        if (one_in(builder, 2)) {
            const double shift = pick_tiny(builder, 1e-5, 0.05);
            side->dist += one_in(builder, 2) ? shift : -shift;
        }
        if (one_in(builder, 2)) {
            const Vec3 stray = random_direction(&builder->random);
            side->normal =
                vec3_unit(vec3_step(side->normal, stray, pick_tiny(builder, 1e-7, 1e-3)));
        }
    }
    return shape;
}

// For the largest hull at the start, however the map is turned.
static bool leaves_room(Shape shape) {
    Solid solid = {{shape.sides, shape.count}};
    return solids_clearance((Solids){&solid, 1}, vec3(0, 0, 0)) > 84;
}

static void add_clutter(Builder *builder) {
    for (int count = 2 + random_below(&builder->random, 14); count > 0; count--) {
        const Frame frame = pick_frame(builder, pick_in(builder, builder->inside));
        if (one_in(builder, 4))
            map_entity(builder->result.map, "func_detail", "zhlt_detaillevel=1");
        Shape shape = pick_shape(builder);
        do {
            if (leaves_room(placed(frame, shape)))
                add_shape(builder, placed(frame, shape));
            shape = near_copy(builder, shape);
        } while (one_in(builder, 3));
        map_world(builder->result.map);
    }
}

RandomMap random_map(Arena *arena, uint64_t seed) {
    Builder builder = {arena, {seed}, {map_new(arena, seed % 2 ? GAME_QUAKE : GAME_HALFLIFE)}};
    builder.on_grid = one_in(&builder, 4);
    const double far = one_in(&builder, 4) ? 3000 : 100;
    builder.frame =
        pick_frame(&builder, pick_in(&builder, box_of(-far, -far, -far, far, far, far)));
    const Vec3 half = pick_in(&builder, box_of(320, 128, 96, 512, 320, 160));
    builder.inside = (Box){vec3_neg(half), half};

    add_shell(&builder);
    for (int side = -1; side <= 1; side += 2)
        if (!one_in(&builder, 4))
            add_partition(&builder, side * pick(&builder, 104, 200));
    add_clutter(&builder);
    builder.result.start = builder.frame.origin;
    map_point(builder.result.map, "info_player_start", builder.result.start, "");
    return builder.result;
}

static void add_ground(MapMaker *map, Vec3 a, Vec3 b, Vec3 c) {
    const Vec3 corners[] = {a, b, c};
    Plane sides[5] = {{vec3(0, 0, -1), 0}};
    plane_through(a, b, c, &sides[1]);
    for (int i = 0; i < 3; i++)
        plane_through(corners[(i + 1) % 3], corners[i], vec3_sub(corners[i], vec3(0, 0, 64)),
                      &sides[2 + i]);
    map_brush(map, sides, COUNT_OF(sides), "grey");
}

MapMaker *random_terrain(Arena *arena, GameId game, uint64_t seed, int squares) {
    const int side = 96, row = squares + 1;
    Random random = {seed};
    const int roughness = 16 << seed % 3;
    Vec3 *points = NEW(arena, Vec3, row * row);
    for (int y = 0; y < row; y++)
        for (int x = 0; x < row; x++)
            points[y * row + x] = vec3(x * side, y * side, 16 + random_below(&random, roughness));

    MapMaker *map = map_new(arena, game);
    map_room(map, box_of(0, 0, 0, squares * side, squares * side, 320), "white");
    for (int i = 0; i < squares * squares; i++) {
        const Vec3 *corner = &points[i / squares * row + i % squares];
        add_ground(map, corner[0], corner[row], corner[row + 1]);
        add_ground(map, corner[0], corner[row + 1], corner[1]);
    }
    map_point(map, "info_player_start", vec3(48, 48, 200), "");
    return map;
}
