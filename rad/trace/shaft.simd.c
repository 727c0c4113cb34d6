// Rays from tiles of points to one light, or in one direction (after Dmitriev, Havran and Seidel,
// "Faster Ray Tracing with SIMD Shaft Culling").
//
// The box of the points, swept to the light, walks the tree as one thick ray. Each polygon that it
// meets casts a shadow bounded by planes: its own, and one through the light and each edge. A tile
// whose box is outside one plane, or inside all, is settled at once. Otherwise its points are
// tested, eight at a time, against just the planes that cut the box.
//
// A lone shaft would wait on each step for the last, and make the processor guess at every one. So
// a few dozen are in flight, queued by the step that they need, and the loops
// over those queues have turns that overlap.
#include "rad/trace/walk.h"

enum {
    FLIGHT_SHAFTS = 32,
    FLIGHT_TILES = 64, // of all the shafts to the sky, for the room that their distances take
    SHAFT_TILES = 16,  // a larger packet makes several shafts
    FEW_TILES = 4, // up to here, looking for the lit points' box saves more polygons than it costs
};

// What a walk is after.
typedef enum {
    SHADOWS_OF_POINT, // the points that cannot see a light
    SHADOWS_OF_SKY,   // those whose parallel rays do not get as far as their distances
    NEAREST_HITS,     // how far parallel rays get
} ShaftGoal;

// The points p with normal . p + offset > 0.
typedef struct {
    Vec3f normal;
    float offset;
} HalfSpace;

typedef struct {
    float sides[4][POLYGON_EDGES]; // a half-space in each lane
    HalfSpace beyond; // the side away from the light, less the points that touch the polygon
    float descent;    // how much nearer to the polygon's plane a ray is after a distance of 1
    const Primitive *polygon;
} ShadowVolume;

// Which planes of a shadow cut a box.
typedef struct {
    bool misses; // the box is wholly outside one
    bool beyond;
    unsigned sides;
} BoxCuts;

typedef struct {
    // The walls of the swept box: the low ones in lanes 0 to 2, and the high ones in lanes 4 to 6.
    // Each passes the opposite wall of a node's child after (that - start) * inverse. Its gate is
    // infinity if the box has then entered the child, and minus infinity if it has left.
    float starts[8], inverses[8], gates[8];
    float centre[8], half[8]; // of the box, in the first three lanes

    ShadowVolume shadow; // at hand
    BoxCuts cuts;        // that it makes in the box

    RayPacket packet;
    float (*distances)[TILE_POINTS]; // of parallel rays
    float reach;
    int next;  // the node or polygon to visit
    int count; // on the stack, whose lowest entry is 0, the root, and means that nothing is left
    float stack[BVH_STACK_SIZE];
    uint64_t sky[SHAFT_TILES]; // the points whose nearest hit so far is sky
} Shaft;

// A light's fourth coordinate.
static ALWAYS_INLINE float weight_of(ShaftGoal goal) {
    return goal == SHADOWS_OF_POINT ? 1 : 0;
}

// ---- Aiming

// The lanes of `from_a` get the least of two lanes of `a`, and the others of `b`.
#define LEAST_OF_EACH(swap, from_a, a, b) \
    f8_min(f8_select(m8_of_bits(from_a), a, b), swap(f8_select(m8_of_bits(from_a), b, a)))

// The least lane of each of the six, in lanes 0 to 2 and 4 to 6.
static ALWAYS_INLINE F8 least_lanes(V8 low, V8 high) {
    const F8 x = LEAST_OF_EACH(f8_swap_halves, 0x0f, low.x, high.x);
    const F8 y = LEAST_OF_EACH(f8_swap_halves, 0x0f, low.y, high.y);
    const F8 z = LEAST_OF_EACH(f8_swap_halves, 0x0f, low.z, high.z);
    const F8 xz = LEAST_OF_EACH(f8_swap_pairs, 0x33, x, z), yy = f8_min(y, f8_swap_pairs(y));
    return LEAST_OF_EACH(f8_swap_lanes, 0x55, xz, yy);
}

// A lane that is not a number is passed over.
static ALWAYS_INLINE void widen(V8 *mins, V8 *maxs, V8 low, V8 high) {
    *mins = (V8){f8_min(low.x, mins->x), f8_min(low.y, mins->y), f8_min(low.z, mins->z)};
    *maxs = (V8){f8_max(high.x, maxs->x), f8_max(high.y, maxs->y), f8_max(high.z, maxs->z)};
}

// The box of the points that are still lit, or among many tiles, of their tiles. Its high walls
// are negated, so that each wall looks inwards.
static ALWAYS_INLINE F8 box_of_lit(const RayPacket *packet) {
    V8 mins = v8(INFINITY, INFINITY, INFINITY), maxs = v8(-INFINITY, -INFINITY, -INFINITY);
    for (int t = 0; t < packet->count; t++) {
        const Tile *tile = &packet->tiles[t];
        uint64_t lit = packet->lit[t];
        if (lit == tile_mask(tile) || (lit && packet->count > FEW_TILES)) {
            widen(&mins, &maxs, v8_of(tile->bounds.mins), v8_of(tile->bounds.maxs));
            continue;
        }
        for (int i = 0; i < tile->count; i += 8, lit >>= 8) {
            const F8 hidden = f8_select(m8_of_bits((unsigned)lit), f8(0), f8(NAN));
            const V8 points = v8_add(tile_points(tile, i), (V8){hidden, hidden, hidden});
            widen(&mins, &maxs, points, points);
        }
    }
    return least_lanes(mins, v8_sub(v8(0, 0, 0), maxs));
}

static ALWAYS_INLINE void aim(Shaft *shaft, ShaftGoal goal) {
    const Vec3f light = shaft->packet.light;
    const F8 signs = f8_select(m8_of_bits(0x0f), f8(1), f8(-1));
    const F8 lights = f8_select(m8_of_bits(0x11), f8(light.x),
                                f8_select(m8_of_bits(0x22), f8(light.y), f8(light.z)));
    const F8 box = box_of_lit(&shaft->packet), starts = f8_mul(box, signs);
    const F8 rates = f8_mul(goal == SHADOWS_OF_POINT ? f8_sub(lights, starts) : lights, signs);
    const M8 enters = f8_lt(rates, f8(-LEAST_RATE));
    f8_store(shaft->starts, starts);
    f8_store(shaft->inverses,
             f8_div(signs, f8_select(enters, rates, f8_max(rates, f8(LEAST_RATE)))));
    f8_store(shaft->gates, f8_select(enters, f8(INFINITY), f8(-INFINITY)));
    const F8 maxs = f8_swap_halves(starts), centre = f8_mul(f8_add(starts, maxs), f8(0.5f));
    f8_store(shaft->centre, centre);
    f8_store(shaft->half, f8_sub(maxs, centre));
}

// ---- The step at a node

static ALWAYS_INLINE void pass_wall(const Shaft *shaft, const BvhNode *node, int lane, int row,
                                    F8 *enter, F8 *leave) {
    const F8 distances =
        slab_distance(node, row * BVH_WIDTH, shaft->starts[lane], shaft->inverses[lane]);
    *enter = f8_max(*enter, f8_min(distances, f8(shaft->gates[lane])));
    *leave = f8_min(*leave, f8_max(distances, f8(shaft->gates[lane])));
}

// Parallel rays take the nearest child first. Rays to a point start at the light, where one polygon
// can block them all.
static ALWAYS_INLINE int visit_node(const Tracer *tracer, const BvhNode *node, Shaft *shaft,
                                    ShaftGoal goal) {
    F8 enter = f8(0), leave = f8(shaft->reach);
    pass_wall(shaft, node, 0, 3, &enter, &leave);
    pass_wall(shaft, node, 1, 4, &enter, &leave);
    pass_wall(shaft, node, 2, 5, &enter, &leave);
    pass_wall(shaft, node, 4, 0, &enter, &leave);
    pass_wall(shaft, node, 5, 1, &enter, &leave);
    pass_wall(shaft, node, 6, 2, &enter, &leave);
    const M8 met = f8_le(enter, leave);
    const F8 keys = f8_select(met, goal == SHADOWS_OF_POINT ? f8_neg(leave) : enter, f8(INFINITY));
    const unsigned mask = m8_bits(met);
    const int first = lowest_bit(m8_bits(f8_eq(keys, f8(f8_least(keys)))) | 1u << (BVH_WIDTH - 1));
    const unsigned rest = mask & ~(1u << first);
    float *top = shaft->stack + shaft->count;
    f8_store(top, f8_shuffle(f8_load(node->children), tracer->packings[rest].lanes));
    top[count_bits(rest)] = node->children[first];
    return shaft->count + count_bits(mask);
}

// ---- The step at a polygon

static ALWAYS_INLINE BoxCuts cuts_of(V8 sides, F8 offsets, HalfSpace beyond, Vec3f centre,
                                     Vec3f half) {
    const F8 depths = f8_add(v8_dot(sides, v8_of(centre)), offsets);
    const F8 spreads = v8_dot(v8_abs(sides), v8_of(half));
    const float depth = vec3f_dot(beyond.normal, centre) + beyond.offset;
    const float spread = vec3f_dot(vec3f_abs(beyond.normal), half);
    return (BoxCuts){m8_any(f8_lt(f8_add(depths, spreads), f8(0))) | (depth + spread <= 0),
                     depth <= spread, m8_bits(f8_le(depths, spreads))};
}

// Finds a polygon's shadow, and returns whether it touches the shaft's box.
static ALWAYS_INLINE bool visit_polygon(const Tracer *tracer, const Primitive *polygon,
                                        Shaft *shaft, ShaftGoal goal) {
    const Vec3f light = shaft->packet.light;
    const float weight = weight_of(goal), least = tracer->epsilon * weight + 1e-6f;
    const float height = vec3f_dot(polygon->normal, light) - polygon->dist * weight;
    const bool faces =
        (height < -least) | ((height > least) & !(polygon->flags & POLYGON_ONE_SIDED));
    const float away = -copysignf(1, height);
    const HalfSpace beyond = {vec3f_scale(polygon->normal, away),
                              -away * polygon->dist - tracer->epsilon};

    // The plane through an edge and the light is the edge's plane, less as much of the polygon's
    // as makes it 0 at the light.
    const V8 normals = polygon_edge_normals(polygon);
    const F8 edges = f8_load(polygon->edges[3]), along = v8_dot(normals, v8_of(light));
    const F8 share = f8_mul(weight > 0 ? f8_add(edges, along) : along, f8(1 / height));
    const V8 sides = v8_sub(normals, v8_scale(v8_of(polygon->normal), share));
    const F8 offsets = f8_madd(share, f8(polygon->dist), edges);

    ShadowVolume *shadow = &shaft->shadow;
    f8_store(shadow->sides[0], sides.x);
    f8_store(shadow->sides[1], sides.y);
    f8_store(shadow->sides[2], sides.z);
    f8_store(shadow->sides[3], offsets);
    shadow->beyond = beyond;
    shadow->descent = fabsf(height);
    shadow->polygon = polygon;
    const BoxCuts cuts = shaft->cuts =
        cuts_of(sides, offsets, beyond, vec3f(shaft->centre[0], shaft->centre[1], shaft->centre[2]),
                vec3f(shaft->half[0], shaft->half[1], shaft->half[2]));
    return faces & !cuts.misses & !(goal == SHADOWS_OF_SKY && polygon->flags & POLYGON_SKY);
}

// ---- The step in a shadow

static ALWAYS_INLINE F8 heights_in(const Tile *tile, int first, HalfSpace space) {
    const V8 points = tile_points(tile, first);
    return f8_add(v8_dot(points, v8_of(space.normal)), f8(space.offset));
}

static ALWAYS_INLINE uint64_t points_in(const Tile *tile, HalfSpace space) {
    uint64_t inside = 0;
    for (int i = 0; i < tile->count; i += 8)
        inside |= (uint64_t)m8_bits(f8_gt(heights_in(tile, i, space), f8(0))) << i;
    return inside;
}

static ALWAYS_INLINE BoxCuts cuts_of_tile(const ShadowVolume *shadow, const Tile *tile) {
    const Vec3f centre = vec3f_scale(vec3f_add(tile->bounds.mins, tile->bounds.maxs), 0.5f);
    return cuts_of(v8_load(shadow->sides[0], shadow->sides[1], shadow->sides[2]),
                   f8_load(shadow->sides[3]), shadow->beyond, centre,
                   vec3f_sub(tile->bounds.maxs, centre));
}

static uint64_t without_holes(const Tracer *tracer, const Shaft *shaft, float weight,
                              const Tile *tile, uint64_t points) {
    const Primitive *polygon = shaft->shadow.polygon;
    for (uint64_t left = points; left; left &= left - 1) {
        const int i = lowest_bit(left);
        const Vec3f from = tile_point(tile, i);
        const Vec3f direction = vec3f_step(shaft->packet.light, from, -weight);
        const float distance = (polygon->dist - vec3f_dot(polygon->normal, from)) /
                               vec3f_dot(polygon->normal, direction);
        if (polygon_has_hole_at(tracer, polygon, vec3f_step(from, direction, distance)))
            points &= ~(UINT64_C(1) << i);
    }
    return points;
}

// The lit points of tile `t` that are in the shadow.
static ALWAYS_INLINE uint64_t shadowed(const Tracer *tracer, const Shaft *shaft, int t,
                                       ShaftGoal goal) {
    const ShadowVolume *shadow = &shaft->shadow;
    const Tile *tile = &shaft->packet.tiles[t];
    uint64_t points = shaft->packet.lit[t];
    const BoxCuts cuts = shaft->packet.count == 1 ? shaft->cuts : cuts_of_tile(shadow, tile);
    if (cuts.misses | !points)
        return 0;
    if (cuts.beyond)
        points &= points_in(tile, shadow->beyond);
    const float(*sides)[POLYGON_EDGES] = shadow->sides;
    for (unsigned cut = cuts.sides; cut; cut &= cut - 1) {
        const int i = lowest_bit(cut);
        points &=
            points_in(tile, (HalfSpace){vec3f(sides[0][i], sides[1][i], sides[2][i]), sides[3][i]});
    }
    return shadow->polygon->flags & POLYGON_HOLES
               ? without_holes(tracer, shaft, weight_of(goal), tile, points)
               : points;
}

// The points whose parallel rays end clear past the polygon's plane.
static ALWAYS_INLINE uint64_t reaching(const Tracer *tracer, const Shaft *shaft, int t) {
    const Tile *tile = &shaft->packet.tiles[t];
    HalfSpace space = shaft->shadow.beyond;
    space.offset += 2 * tracer->epsilon;
    uint64_t points = 0;
    for (int i = 0; i < tile->count; i += 8) {
        const F8 fallen = f8_mul(f8_load(shaft->distances[t] + i), f8(shaft->shadow.descent));
        points |= (uint64_t)m8_bits(f8_lt(heights_in(tile, i, space), fallen)) << i;
    }
    return points;
}

// Returns whether any point is still lit.
static ALWAYS_INLINE bool darken(const Tracer *tracer, Shaft *shaft, ShaftGoal goal) {
    const RayPacket *packet = &shaft->packet;
    const bool passes = packet->transmissions && (shaft->shadow.polygon->flags & POLYGON_PARTIAL);
    uint64_t darkened = 0, left = 0;
    for (int t = 0; t < packet->count; t++) {
        uint64_t points = shadowed(tracer, shaft, t, goal);
        if (goal == SHADOWS_OF_SKY && points)
            points &= reaching(tracer, shaft, t);
        if (passes) {
            packet->transmissions[t].partial |= points;
            points = 0;
        }
        left |= packet->lit[t] &= ~points;
        darkened |= points;
    }
    if (darkened && left)
        aim(shaft, goal);
    return left != 0;
}

// Ends parallel rays at the polygon, where that is sooner.
static ALWAYS_INLINE void shorten(const Tracer *tracer, Shaft *shaft) {
    HalfSpace space = shaft->shadow.beyond;
    space.offset += tracer->epsilon;
    const F8 inverse = f8(1 / shaft->shadow.descent);
    const uint64_t sky = shaft->shadow.polygon->flags & POLYGON_SKY ? UINT64_MAX : 0;
    F8 furthest = f8(0);
    for (int t = 0; t < shaft->packet.count; t++) {
        const Tile *tile = &shaft->packet.tiles[t];
        const uint64_t points = shadowed(tracer, shaft, t, NEAREST_HITS);
        uint64_t shortened = 0;
        for (int i = 0; i < tile->count; i += 8) {
            const F8 old = f8_load(shaft->distances[t] + i);
            const F8 new = f8_mul(heights_in(tile, i, space), inverse);
            const M8 sooner = m8_and(m8_of_bits((unsigned)(points >> i)), f8_lt(new, old));
            const F8 least = f8_select(sooner, new, old);
            f8_store(shaft->distances[t] + i, least);
            furthest = f8_max(furthest, least);
            shortened |= (uint64_t)m8_bits(sooner) << i;
        }
        shaft->sky[t] = (shaft->sky[t] & ~shortened) | (sky & shortened);
    }
    shaft->reach = f8_greatest(furthest);
}

// ---- The flight

// A shaft is written to the end of every list, and counted in one.
typedef struct {
    Shaft *at_node[FLIGHT_SHAFTS + 1], *at_polygon[FLIGHT_SHAFTS + 1],
        *in_shadow[FLIGHT_SHAFTS + 1];
} ShaftQueues;

typedef struct {
    int at_node, at_polygon, in_shadow;
} QueueLengths;

// If it `goes`, a shaft takes the top of its stack, which has `count` entries.
static ALWAYS_INLINE void route(Shaft *shaft, int count, bool goes, ShaftQueues *queues,
                                QueueLengths *lengths) {
    const int next = shaft->next = (int)shaft->stack[count - 1];
    shaft->count = count - goes;
    queues->at_node[lengths->at_node] = shaft;
    queues->at_polygon[lengths->at_polygon] = shaft;
    lengths->at_node += goes & (next > 0);
    lengths->at_polygon += goes & (next < 0);
}

static ALWAYS_INLINE uint64_t any_lit(const RayPacket *packet) {
    uint64_t any = 0;
    for (int t = 0; t < packet->count; t++)
        any |= packet->lit[t];
    return any;
}

static ALWAYS_INLINE void walk(const Tracer *tracer, const BvhNode *nodes, Shaft *shafts, int count,
                               ShaftGoal goal) {
    ShaftQueues queues;
    QueueLengths lengths = {0};
    for (Shaft *shaft = shafts; shaft < shafts + count; shaft++) {
        if (!any_lit(&shaft->packet))
            continue;
        aim(shaft, goal);
        shaft->next = 0;
        shaft->stack[0] = 0;
        shaft->count = 1;
        queues.at_node[lengths.at_node++] = shaft;
    }
    // A list is refilled while it is read, but never faster.
    while (lengths.at_node + lengths.at_polygon + lengths.in_shadow) {
        const int at_node = lengths.at_node;
        lengths.at_node = 0;
        for (int i = 0; i < at_node; i++) {
            Shaft *shaft = queues.at_node[i];
            route(shaft, visit_node(tracer, &nodes[shaft->next], shaft, goal), true, &queues,
                  &lengths);
        }
        // The rarer steps wait until they make a loop worth starting.
        if (lengths.at_node > lengths.at_polygon)
            continue;
        const int at_polygon = lengths.at_polygon;
        lengths.at_polygon = 0;
        for (int i = 0; i < at_polygon; i++) {
            Shaft *shaft = queues.at_polygon[i];
            const Primitive *polygon = &tracer->polygons[-1 - shaft->next];
            const bool touches = visit_polygon(tracer, polygon, shaft, goal) &
                                 polygon_meets(tracer, polygon, shaft->packet.filter);
            queues.in_shadow[lengths.in_shadow] = shaft;
            lengths.in_shadow += touches;
            route(shaft, shaft->count, !touches, &queues, &lengths);
        }
        for (int i = 0; i < lengths.in_shadow; i++) {
            Shaft *shaft = queues.in_shadow[i];
            if (goal == NEAREST_HITS)
                shorten(tracer, shaft);
            const bool goes = goal == NEAREST_HITS || darken(tracer, shaft, goal);
            route(shaft, shaft->count, goes, &queues, &lengths);
        }
        lengths.in_shadow = 0;
    }
}

// Leaves lit the points whose rays end in the sky.
static void find_nearest(const Tracer *tracer, const BvhNode *nodes, Shaft *shafts, int count,
                         float reach) {
    for (Shaft *shaft = shafts; shaft < shafts + count; shaft++) {
        shaft->reach = reach;
        for (int t = 0; t < shaft->packet.count; t++) {
            shaft->sky[t] = 0;
            for (int i = 0; i < shaft->packet.tiles[t].count; i += 8)
                f8_store(shaft->distances[t] + i,
                         f8_keep(m8_of_bits((unsigned)(shaft->packet.lit[t] >> i)), f8(reach)));
        }
    }
    walk(tracer, nodes, shafts, count, NEAREST_HITS);
    for (Shaft *shaft = shafts; shaft < shafts + count; shaft++)
        for (int t = 0; t < shaft->packet.count; t++)
            shaft->packet.lit[t] = shaft->sky[t];
}

// The packets that are yet to be traced.
typedef struct {
    const RayPacket *packet, *end;
    int tile; // the first that is left of the first packet
} PacketQueue;

// Makes shafts of the next packets, with up to so many `tiles` in all, and returns their count.
static int take_off(PacketQueue *queue, Shaft *shafts, int tiles, float (*distances)[TILE_POINTS]) {
    int count = 0;
    for (int taken = 0; queue->packet < queue->end && count < FLIGHT_SHAFTS; count++) {
        RayPacket part = *queue->packet;
        part.count = min_int(part.count - queue->tile, SHAFT_TILES);
        if (taken + part.count > tiles)
            break;
        part.tiles += queue->tile;
        part.lit += queue->tile;
        part.transmissions = part.transmissions ? part.transmissions + queue->tile : NULL;
        shafts[count].packet = part;
        shafts[count].distances = distances ? distances + taken : NULL;
        shafts[count].reach = 1;
        taken += part.count;
        queue->tile += part.count;
        if (queue->tile == queue->packet->count)
            *queue = (PacketQueue){queue->packet + 1, queue->end};
    }
    return count;
}

void SIMD_NAME(shafts_to_points)(const Tracer *tracer, const RayPacket *packets, int count) {
    Shaft shafts[FLIGHT_SHAFTS];
    for (PacketQueue queue = {packets, packets + count}; queue.packet < queue.end;)
        walk(tracer, tracer->nodes, shafts,
             take_off(&queue, shafts, FLIGHT_SHAFTS * SHAFT_TILES, NULL), SHADOWS_OF_POINT);
}

static ALWAYS_INLINE float furthest_lit(const Shaft *shaft) {
    F8 most = f8(0);
    for (int t = 0; t < shaft->packet.count; t++) {
        const float *distances = shaft->distances[t];
        for (uint64_t lit = shaft->packet.lit[t]; lit; lit >>= 8, distances += 8)
            most = f8_max(most, f8_keep(m8_of_bits((unsigned)lit), f8_load(distances)));
    }
    return f8_greatest(most);
}

// What lies beyond the sky must cast no shadow, so each ray first finds how far off that is.
void SIMD_NAME(shafts_to_sky)(const Tracer *tracer, const RayPacket *packets, int count) {
    Shaft shafts[FLIGHT_SHAFTS];
    float distances[FLIGHT_TILES][TILE_POINTS];
    for (PacketQueue queue = {packets, packets + count}; queue.packet < queue.end;) {
        const int flying = take_off(&queue, shafts, FLIGHT_TILES, distances);
        find_nearest(tracer, tracer->sky_nodes, shafts, flying, tracer->longest_ray);
        for (int i = 0; i < flying; i++)
            shafts[i].reach = furthest_lit(&shafts[i]);
        walk(tracer, tracer->nodes, shafts, flying, SHADOWS_OF_SKY);
    }
}
