// Rays from tiles of points to one light, or in one direction (after Dmitriev, Havran and Seidel,
// "Faster Ray Tracing with SIMD Shaft Culling").
//
// The box of the points that are still lit, swept to the light, walks the tree as one thick ray.
// Each polygon that it meets casts a shadow bounded by planes: its own, and one through the light
// and each edge. A tile whose box is outside one plane, or inside all, is settled at once. Only the
// others test their points.
//
// A lone shaft would wait on each step for the last, and make the processor guess at every one. So
// a few dozen are in flight, and each step is a loop over all that need it.
#include "rad/trace/walk.h"

enum {
    FLIGHT_BEAMS = 64, // a bit each in a queue
    SHAFT_BEAMS = 16,  // a larger packet makes several shafts
    // The lane that no edge has holds the shadow's own plane.
    BEYOND = POLYGON_CORNERS,
};

// What a walk is after.
typedef enum {
    SHADOWS_OF_POINT, // the points that cannot see a light
    SKY_DISTANCES,    // how far parallel rays go to the sky, through anything else
    SHADOWS_OF_SKY,   // the points whose rays do not get so far
} ShaftGoal;

// A box in eight lanes has its three low walls from lane 0, and its three high ones from lane 4.
enum { LOW_WALLS = 0x0f };

// The rays from one tile. A shaft carries those of a packet.
typedef struct {
    _Alignas(32) float box[8]; // of the lit points, with the high walls negated
    float middle[8];           // its centre, and from lane 4 half its size
    const Tile *tile;
    uint64_t lit;
    uint64_t marked; // the points that have met a partial caster, or for SKY_DISTANCES the sky
    int shaft;
    bool is_inside; // its box lies wholly in the shadow at hand
    float nearest;  // of the lit points' distances to the sky
} Beam;

typedef struct {
    // Each wall of the swept box passes the opposite wall of a node's child after (that - start) *
    // inverse. See wall_inverses for the gates.
    _Alignas(32) float starts[8];
    float inverses[8], gates[8];

    // The shadow at hand: the points that are inside every lane, as they are of a polygon's edges.
    float shadow[4][POLYGON_EDGES];
    const Primitive *polygon;
    float descent; // how much nearer to its plane a ray is after a distance of 1

    float reach;
    const RayPacket *packet;
    int first, end; // of its beams
    int first_tile; // in the packet
    int next;       // the node or polygon to visit
    int count; // on the stack, whose lowest entry is 0, the root, and means that nothing is left
    float stack[BVH_STACK_SIZE];
} Shaft;

typedef struct {
    Shaft shafts[FLIGHT_BEAMS];
    Beam beams[FLIGHT_BEAMS];
    float distances[FLIGHT_BEAMS][TILE_POINTS]; // to the sky
    const Tracer *tracer;
    int shaft_count, beam_count;
} Flight;

static ALWAYS_INLINE uint64_t bit_if(bool condition, int place) {
    return (uint64_t)condition << place;
}

// ---- Aiming

static ALWAYS_INLINE F8 lanes_of(Vec3f a) {
    return f8_select(m8_of_bits(0x11), f8(a.x), f8_select(m8_of_bits(0x22), f8(a.y), f8(a.z)));
}

// Negates the high walls.
static ALWAYS_INLINE F8 wall_signs(void) {
    return f8_select(m8_of_bits(LOW_WALLS), f8(1), f8(-1));
}

// The lanes of `from_a` get the least of two lanes of `a`, and the others of `b`.
#define LEAST_OF_EACH(swap, from_a, a, b) \
    f8_min(f8_select(m8_of_bits(from_a), a, b), swap(f8_select(m8_of_bits(from_a), b, a)))

// The least lane of each of six, as walls.
static ALWAYS_INLINE F8 least_lanes(V8 low, V8 high) {
    const F8 x = LEAST_OF_EACH(f8_swap_halves, LOW_WALLS, low.x, high.x);
    const F8 y = LEAST_OF_EACH(f8_swap_halves, LOW_WALLS, low.y, high.y);
    const F8 z = LEAST_OF_EACH(f8_swap_halves, LOW_WALLS, low.z, high.z);
    const F8 xz = LEAST_OF_EACH(f8_swap_pairs, 0x33, x, z), yy = f8_min(y, f8_swap_pairs(y));
    return LEAST_OF_EACH(f8_swap_lanes, 0x55, xz, yy);
}

static ALWAYS_INLINE void set_box(Beam *beam, F8 box) {
    const F8 other = f8_swap_halves(box);
    const F8 twice =
        f8_select(m8_of_bits(LOW_WALLS), f8_sub(box, other), f8_neg(f8_add(box, other)));
    f8_store(beam->box, box);
    f8_store(beam->middle, f8_mul(twice, f8(0.5f)));
}

static ALWAYS_INLINE void fit_box(Beam *beam) {
    V8 mins = v8(INFINITY, INFINITY, INFINITY), maxs = v8(-INFINITY, -INFINITY, -INFINITY);
    for (int i = 0; i < beam->tile->count; i += 8) {
        const F8 hidden = f8_select(m8_of_bits((unsigned)(beam->lit >> i)), f8(0), f8(NAN));
        const V8 points = v8_add(tile_points(beam->tile, i), (V8){hidden, hidden, hidden});
        mins = v8_min(points, mins);
        maxs = v8_max(points, maxs);
    }
    set_box(beam, least_lanes(mins, v8_sub(v8(0, 0, 0), maxs)));
}

// Returns whether any point is lit.
static ALWAYS_INLINE bool aim(const Flight *flight, Shaft *shaft, ShaftGoal goal) {
    F8 box = f8(INFINITY);
    uint64_t any = 0;
    for (const Beam *beam = &flight->beams[shaft->first]; beam < &flight->beams[shaft->end];
         beam++) {
        box = f8_min(box, f8_select(m8_of_bits(beam->lit ? 0xff : 0), f8_load(beam->box), box));
        any |= beam->lit;
    }
    const F8 starts = f8_mul(box, wall_signs()), light = lanes_of(shaft->packet->light);
    f8_store(shaft->starts, starts);
    wall_inverses(goal == SHADOWS_OF_POINT ? f8_sub(light, starts) : light, wall_signs(),
                  shaft->inverses, shaft->gates);
    return any != 0;
}

// ---- The step at a node

static ALWAYS_INLINE void pass_row(const Shaft *shaft, int wall, const float *row, F8 *enter,
                                   F8 *leave) {
    pass_wall(f8_mul(f8_sub(f8_load(row), f8(shaft->starts[wall])), f8(shaft->inverses[wall])),
              f8(shaft->gates[wall]), enter, leave);
}

// Parallel rays take the nearest child first. Rays to a point start at the light, where one polygon
// can block them all.
static ALWAYS_INLINE void visit_node(const Tracer *tracer, const BvhNode *node, Shaft *shaft,
                                     ShaftGoal goal) {
    F8 enter = f8(0), leave = f8(shaft->reach);
    pass_row(shaft, 0, node->bounds[3], &enter, &leave);
    pass_row(shaft, 1, node->bounds[4], &enter, &leave);
    pass_row(shaft, 2, node->bounds[5], &enter, &leave);
    pass_row(shaft, 4, node->bounds[0], &enter, &leave);
    pass_row(shaft, 5, node->bounds[1], &enter, &leave);
    pass_row(shaft, 6, node->bounds[2], &enter, &leave);
    const M8 met = f8_le(enter, leave);
    const F8 keys = f8_select(met, goal == SHADOWS_OF_POINT ? f8_neg(leave) : enter, f8(INFINITY));
    const unsigned mask = m8_bits(met);
    const int first = lowest_bit(m8_bits(f8_eq(keys, f8(f8_least(keys)))) | 1u << (BVH_WIDTH - 1));
    const unsigned rest = mask & ~(1u << first);
    float *top = shaft->stack + shaft->count;
    f8_store(top, f8_shuffle(f8_load(node->children), tracer->packings[rest].lanes));
    shaft->next = (int)*(mask ? &node->children[first] : top - 1);
    shaft->count += count_bits(mask) - 1;
}

// ---- The step at a polygon

// Returns whether the polygon can shadow anything from this light.
static ALWAYS_INLINE bool find_shadow(const Tracer *tracer, Shaft *shaft, ShaftGoal goal) {
    const Primitive *polygon = shaft->polygon = &tracer->polygons[-1 - shaft->next];
    const Vec3f light = shaft->packet->light;
    const bool is_point = goal == SHADOWS_OF_POINT;
    const float height = vec3f_dot(polygon->normal, light) - (is_point ? polygon->dist : 0);
    shaft->descent = fabsf(height);

    // The plane through an edge and the light is the edge's plane, less as much of the polygon's
    // as makes it 0 at the light. The points that touch the polygon are not beyond it.
    const M8 beyond = m8_of_bits(1 << BEYOND);
    const V8 normals = polygon_edge_normals(polygon);
    const F8 edges = f8_select(beyond, f8(-tracer->epsilon), f8_load(polygon->edges[3]));
    const F8 along = v8_dot(normals, v8_of(light));
    const F8 shares = f8_select(beyond, f8(copysignf(1, height)),
                                f8_mul(is_point ? f8_add(edges, along) : along, f8(1 / height)));
    const V8 sides = v8_sub(normals, v8_scale(v8_of(polygon->normal), shares));
    f8_store(shaft->shadow[0], sides.x);
    f8_store(shaft->shadow[1], sides.y);
    f8_store(shaft->shadow[2], sides.z);
    f8_store(shaft->shadow[3], f8_madd(shares, f8(polygon->dist), edges));

    const float least = (is_point ? tracer->epsilon : 0) + 1e-6f;
    const bool faces =
        (height < -least) | ((height > least) & !(polygon->flags & POLYGON_ONE_SIDED));
    return faces & !(goal == SHADOWS_OF_SKY && polygon->flags & POLYGON_SKY) &
           polygon_meets(tracer, polygon, shaft->packet->filter);
}

// Darkens the beams that lie wholly in the shadow, and returns those that must test their points.
static ALWAYS_INLINE uint64_t sort_beams(Flight *flight, const Shaft *shaft, ShaftGoal goal) {
    const V8 sides = v8_load(shaft->shadow[0], shaft->shadow[1], shaft->shadow[2]);
    const V8 sizes = v8_abs(sides);
    const F8 offsets = f8_load(shaft->shadow[3]);
    const bool is_solid = !(shaft->polygon->flags & (POLYGON_HOLES | POLYGON_PARTIAL));
    uint64_t cut = 0;
    for (int i = shaft->first; i < shaft->end; i++) {
        Beam *beam = &flight->beams[i];
        const float *middle = beam->middle;
        const F8 depths = f8_add(v8_dot(sides, v8(middle[0], middle[1], middle[2])), offsets);
        const F8 spreads = v8_dot(sizes, v8(middle[4], middle[5], middle[6]));
        const F8 deepest = f8_add(depths, spreads);
        bool is_inside = is_solid & m8_all(f8_gt(depths, spreads));
        if (goal == SHADOWS_OF_SKY) {
            const float clear = beam->nearest * shaft->descent - 2 * flight->tracer->epsilon;
            is_inside &= m8_bits(f8_lt(deepest, f8(clear))) >> BEYOND;
        }
        if (goal == SKY_DISTANCES)
            beam->is_inside = is_inside;
        else
            beam->lit &= (uint64_t)is_inside - 1;
        cut |= bit_if((beam->lit != 0) & m8_all(f8_ge(deepest, f8(0))), i);
    }
    return cut;
}

// ---- The step in a shadow

static uint64_t without_holes(const Tracer *tracer, const Shaft *shaft, bool is_point,
                              const Tile *tile, uint64_t points) {
    const Primitive *polygon = shaft->polygon;
    for (uint64_t left = points; left; left &= left - 1) {
        const int i = lowest_bit(left);
        const Vec3f from = tile_point(tile, i), light = shaft->packet->light;
        const Vec3f direction = is_point ? vec3f_sub(light, from) : light;
        const float distance = (polygon->dist - vec3f_dot(polygon->normal, from)) /
                               vec3f_dot(polygon->normal, direction);
        if (polygon_has_hole_at(tracer, polygon, vec3f_step(from, direction, distance)))
            points &= ~(UINT64_C(1) << i);
    }
    return points;
}

// The lit points of a beam that are in its shaft's shadow.
static ALWAYS_INLINE uint64_t shadowed(const Flight *flight, int index, ShaftGoal goal) {
    const Beam *beam = &flight->beams[index];
    const Shaft *shaft = &flight->shafts[beam->shaft];
    const uint32_t flags = shaft->polygon->flags;
    const F8 margin = f8(2 * flight->tracer->epsilon);
    uint64_t inside = 0;
    for (int i = 0; i < beam->tile->count; i += 8) {
        const V8 points = tile_points(beam->tile, i);
        const F8 heights = depths_in_lane(shaft->shadow, BEYOND, points);
        F8 depths = f8_min(heights, depths_in_four_lanes(shaft->shadow, 0, points));
        if (flags & POLYGON_MANY_EDGES)
            depths = f8_min(depths, depths_in_four_lanes(shaft->shadow, 4, points));
        if (goal == SHADOWS_OF_SKY) { // the ray must end clear past the plane
            const F8 fallen = f8_mul(f8_load(flight->distances[index] + i), f8(shaft->descent));
            depths = f8_min(depths, f8_sub(fallen, f8_add(heights, margin)));
        }
        inside |= (uint64_t)m8_bits(f8_gt(depths, f8(0))) << i;
    }
    inside &= beam->lit;
    return flags & POLYGON_HOLES
               ? without_holes(flight->tracer, shaft, goal == SHADOWS_OF_POINT, beam->tile, inside)
               : inside;
}

// Returns whether it has left fewer points lit, but some.
static ALWAYS_INLINE bool darken(Flight *flight, int index, ShaftGoal goal) {
    Beam *beam = &flight->beams[index];
    const Shaft *shaft = &flight->shafts[beam->shaft];
    const uint64_t points = shadowed(flight, index, goal);
    if (shaft->polygon->flags & POLYGON_PARTIAL && shaft->packet->transmissions) {
        beam->marked |= points;
        return false;
    }
    beam->lit &= ~points;
    return (points != 0) & (beam->lit != 0);
}

// Ends parallel rays at a polygon of the sky, where that is sooner.
static ALWAYS_INLINE void shorten(Flight *flight, int index) {
    Beam *beam = &flight->beams[index];
    const Shaft *shaft = &flight->shafts[beam->shaft];
    const uint64_t points = beam->is_inside ? beam->lit : shadowed(flight, index, SKY_DISTANCES);
    const F8 inverse = f8(1 / shaft->descent), epsilon = f8(flight->tracer->epsilon);
    float *distances = flight->distances[index];
    for (int i = 0; i < beam->tile->count; i += 8) {
        const F8 heights = depths_in_lane(shaft->shadow, BEYOND, tile_points(beam->tile, i));
        const F8 old = f8_load(distances + i), new = f8_mul(f8_add(heights, epsilon), inverse);
        f8_store(distances + i,
                 f8_select(m8_of_bits((unsigned)(points >> i)), f8_min(new, old), old));
    }
    beam->marked |= points;
}

// ---- The flight

// The shafts that need each step next, a bit each.
typedef struct {
    uint64_t at_node, at_polygon;
} ShaftQueues;

static ALWAYS_INLINE void enqueue(ShaftQueues *queues, int index, int next) {
    queues->at_node |= bit_if(next > 0, index);
    queues->at_polygon |= bit_if(next < 0, index);
}

static ALWAYS_INLINE void visit_polygons(Flight *flight, ShaftQueues *queues, ShaftGoal goal) {
    uint64_t casting = 0, cut = 0, narrowed = 0, left = queues->at_polygon;
    for (queues->at_polygon = 0; left; left &= left - 1) {
        const int i = lowest_bit(left);
        Shaft *shaft = &flight->shafts[i];
        casting |= bit_if(find_shadow(flight->tracer, shaft, goal), i);
        shaft->next = (int)shaft->stack[--shaft->count];
        enqueue(queues, i, shaft->next);
    }
    for (left = casting; left; left &= left - 1)
        cut |= sort_beams(flight, &flight->shafts[lowest_bit(left)], goal);
    for (; cut; cut &= cut - 1) {
        if (goal == SKY_DISTANCES)
            shorten(flight, lowest_bit(cut));
        else
            narrowed |= bit_if(darken(flight, lowest_bit(cut), goal), lowest_bit(cut));
    }
    for (; narrowed; narrowed &= narrowed - 1)
        fit_box(&flight->beams[lowest_bit(narrowed)]);
    for (left = goal == SKY_DISTANCES ? 0 : casting; left; left &= left - 1) {
        const int i = lowest_bit(left);
        const uint64_t landed = bit_if(!aim(flight, &flight->shafts[i], goal), i);
        queues->at_node &= ~landed;
        queues->at_polygon &= ~landed;
    }
}

static ALWAYS_INLINE void walk(Flight *flight, const BvhNode *nodes, ShaftGoal goal) {
    ShaftQueues queues = {0};
    for (int i = 0; i < flight->shaft_count; i++) {
        Shaft *shaft = &flight->shafts[i];
        shaft->next = 0;
        shaft->stack[0] = 0;
        shaft->count = 1;
        queues.at_node |= bit_if(aim(flight, shaft, goal), i);
    }
    while (queues.at_node | queues.at_polygon) {
        uint64_t left = queues.at_node;
        for (queues.at_node = 0; left; left &= left - 1) {
            Shaft *shaft = &flight->shafts[lowest_bit(left)];
            visit_node(flight->tracer, &nodes[shaft->next], shaft, goal);
            enqueue(&queues, lowest_bit(left), shaft->next);
        }
        // The rarer steps wait until they make loops worth starting.
        if (count_bits(queues.at_node) <= count_bits(queues.at_polygon))
            visit_polygons(flight, &queues, goal);
    }
}

// The packets that are yet to be traced.
typedef struct {
    const RayPacket *packet, *end;
    int tile; // the first that is left of the first packet
} PacketQueue;

static ALWAYS_INLINE void start_beam(Beam *beam, const Tile *tile, uint64_t lit, int shaft) {
    beam->tile = tile;
    beam->lit = lit;
    beam->marked = 0;
    beam->shaft = shaft;
    if (lit && lit != tile_mask(tile))
        fit_box(beam);
    else
        set_box(beam, f8_select(m8_of_bits(LOW_WALLS), lanes_of(tile->bounds.mins),
                                f8_neg(lanes_of(tile->bounds.maxs))));
}

// Makes shafts of as many packets as there is room for.
static void take_off(Flight *flight, PacketQueue *queue, float reach) {
    const RayPacket *packet = queue->packet;
    int count = 0, beams = 0, tile = queue->tile;
    for (; packet < queue->end; count++) {
        const int end = beams + min_int(packet->count - tile, SHAFT_BEAMS);
        if (end > FLIGHT_BEAMS)
            break;
        Shaft *shaft = &flight->shafts[count];
        shaft->packet = packet;
        shaft->reach = reach;
        shaft->first_tile = tile;
        shaft->first = beams;
        shaft->end = end;
        for (; beams < end; beams++, tile++)
            start_beam(&flight->beams[beams], &packet->tiles[tile], packet->lit[tile], count);
        if (tile == packet->count) {
            packet++;
            tile = 0;
        }
    }
    flight->shaft_count = count;
    flight->beam_count = beams;
    *queue = (PacketQueue){packet, queue->end, tile};
}

static void land(const Flight *flight) {
    for (const Shaft *shaft = flight->shafts; shaft < flight->shafts + flight->shaft_count; shaft++)
        for (int i = shaft->first, tile = shaft->first_tile; i < shaft->end; i++, tile++) {
            shaft->packet->lit[tile] = flight->beams[i].lit;
            if (shaft->packet->transmissions)
                shaft->packet->transmissions[tile].partial = flight->beams[i].marked;
        }
}

void SIMD_NAME(shafts_to_points)(const Tracer *tracer, const RayPacket *packets, int count) {
    Flight flight;
    flight.tracer = tracer;
    for (PacketQueue queue = {packets, packets + count}; queue.packet < queue.end; land(&flight)) {
        take_off(&flight, &queue, 1);
        walk(&flight, tracer->nodes, SHADOWS_OF_POINT);
    }
}

// Darkens the points whose rays miss the sky, and returns how far the furthest other one goes.
static ALWAYS_INLINE float keep_skyward(Beam *beam, const float *distances) {
    const bool narrows = beam->marked && beam->marked != beam->lit;
    beam->lit = beam->marked;
    beam->marked = 0;
    if (narrows)
        fit_box(beam);
    F8 least = f8(INFINITY), most = f8(0);
    for (uint64_t lit = beam->lit; lit; lit >>= 8, distances += 8) {
        least = f8_min(least, f8_load(distances));
        most = f8_max(most, f8_keep(m8_of_bits((unsigned)lit), f8_load(distances)));
    }
    beam->nearest = f8_least(least);
    return f8_greatest(most);
}

// What lies beyond the sky must cast no shadow, so each ray first finds how far off that is.
void SIMD_NAME(shafts_to_sky)(const Tracer *tracer, const RayPacket *packets, int count) {
    Flight flight;
    flight.tracer = tracer;
    for (PacketQueue queue = {packets, packets + count}; queue.packet < queue.end; land(&flight)) {
        take_off(&flight, &queue, tracer->longest_ray);
        for (int i = 0; i < flight.beam_count; i++)
            for (int k = 0; k < TILE_POINTS; k += 8)
                f8_store(flight.distances[i] + k, f8(tracer->longest_ray));
        walk(&flight, tracer->sky_nodes, SKY_DISTANCES);
        for (Shaft *shaft = flight.shafts; shaft < flight.shafts + flight.shaft_count; shaft++) {
            shaft->reach = 0;
            for (int i = shaft->first; i < shaft->end; i++)
                shaft->reach =
                    max_float(shaft->reach, keep_skyward(&flight.beams[i], flight.distances[i]));
        }
        walk(&flight, tracer->nodes, SHADOWS_OF_SKY);
    }
}
