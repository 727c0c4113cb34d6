// Rays from tiles of points to one light, or in one direction (after Dmitriev, Havran and Seidel,
// "Faster Ray Tracing with SIMD Shaft Culling").
//
// The box of the points, swept to the light, walks the tree as one thick ray. Each polygon that it
// meets casts a shadow bounded by planes: its own, and one through the light and each edge. A tile
// whose box is outside one plane, or inside all, is settled at once. Otherwise its points are
// tested, eight at a time, against just the planes that cut the box.
#include "rad/trace/walk.h"

enum {
    SKY_TILES = 16, // traced together, for the room that their distances take
    FEW_TILES = 4,  // up to here, looking for the lit points' box saves more polygons than it costs
};

// Along one axis, the two limits that a child's box puts on how far the swept box has gone. The
// first says when it has left. The second says when it has entered, unless it narrows from both
// sides towards a light in between: then that is another way to have left.
typedef struct {
    int rows[2];
    float starts[2], inverses[2];
    float gate; // infinity if the second is an entry, and otherwise minus infinity
} SweptSlab;

typedef struct {
    const Tracer *tracer;
    const BvhNode *nodes;
    RayFilter filter;
    Vec3f light;  // a point, or a direction
    float weight; // its fourth coordinate: 1 for a point, 0 for a direction
    float reach;  // may shrink during the walk
    Bounds from;  // the box that is swept
    SweptSlab slabs[3];
    int count;
    BvhStack stack;
} Shaft;

// The points p with normal . p + offset > 0.
typedef struct {
    Vec3f normal;
    float offset;
} HalfSpace;

typedef struct {
    const Primitive *polygon;
    HalfSpace beyond; // the side away from the light, less the points that touch the polygon
    float descent;    // how much nearer to the polygon's plane a ray is after a distance of 1
    V8 sides;
    F8 offsets;
} ShadowVolume;

static ALWAYS_INLINE SweptSlab swept_slab(int axis, float low, float high, float light,
                                          float weight) {
    const float low_rate = light - low * weight, high_rate = light - high * weight;
    const int mins = axis * BVH_WIDTH, maxs = (axis + 3) * BVH_WIDTH;
    const float gate = low_rate < -LEAST_RATE || high_rate > LEAST_RATE ? INFINITY : -INFINITY;
    if (low_rate < -LEAST_RATE)
        return (SweptSlab){{mins, maxs}, {high, low}, {1 / high_rate, 1 / low_rate}, gate};
    return (SweptSlab){
        {maxs, mins},
        {low, high},
        {1 / max_float(low_rate, LEAST_RATE),
         1 / (high_rate > LEAST_RATE ? high_rate : min_float(high_rate, -LEAST_RATE))},
        gate};
}

static ALWAYS_INLINE void shaft_aim(Shaft *shaft, Bounds from) {
    shaft->from = from;
    for (int axis = 0; axis < 3; axis++)
        shaft->slabs[axis] = swept_slab(axis, from.mins.v[axis], from.maxs.v[axis],
                                        shaft->light.v[axis], shaft->weight);
}

static ALWAYS_INLINE void shaft_start(Shaft *shaft, const BvhNode *nodes, float reach) {
    shaft->nodes = nodes;
    shaft->reach = reach;
    shaft->stack.children[0] = shaft->stack.distances[0] = 0;
    shaft->count = 1;
}

static ALWAYS_INLINE void shaft_set_light(Shaft *shaft, const Tracer *tracer, RayFilter filter,
                                          Vec3f light, float weight) {
    shaft->tracer = tracer;
    shaft->filter = filter;
    shaft->light = light;
    shaft->weight = weight;
}

static ALWAYS_INLINE void slab_narrow(const SweptSlab *slab, const BvhNode *node, F8 *enter,
                                      F8 *leave) {
    const F8 first = slab_distance(node, slab->rows[0], slab->starts[0], slab->inverses[0]);
    const F8 second = slab_distance(node, slab->rows[1], slab->starts[1], slab->inverses[1]);
    *enter = f8_max(*enter, f8_min(second, f8(slab->gate)));
    *leave = f8_min(*leave, f8_min(first, f8_max(second, f8(slab->gate))));
}

// False if the polygon can shadow nothing from this light.
static ALWAYS_INLINE bool shadow_of(const Shaft *shaft, const Primitive *polygon,
                                    ShadowVolume *shadow) {
    const float epsilon = shaft->tracer->epsilon;
    const float height = vec3f_dot(polygon->normal, shaft->light) - polygon->dist * shaft->weight;
    const float facing = polygon->flags & POLYGON_ONE_SIDED ? -height : fabsf(height);
    if (facing <= epsilon * shaft->weight + 1e-6f ||
        !polygon_meets(shaft->tracer, polygon, shaft->filter))
        return false;
    const float away = height < 0 ? 1 : -1;
    shadow->polygon = polygon;
    shadow->beyond =
        (HalfSpace){vec3f_scale(polygon->normal, away), -away * polygon->dist - epsilon};
    shadow->descent = facing;

    // The plane through an edge and the light is the edge's plane, less as much of the polygon's
    // as makes it 0 at the light.
    const V8 normals = polygon_edge_normals(polygon);
    const F8 offsets = f8_load(polygon->edges[3]);
    const F8 at_light = f8_madd(offsets, f8(shaft->weight), v8_dot(normals, v8_of(shaft->light)));
    const F8 share = f8_mul(at_light, f8(1 / height));
    shadow->sides = v8_sub(normals, v8_scale(v8_of(polygon->normal), share));
    shadow->offsets = f8_madd(share, f8(polygon->dist), offsets);
    return true;
}

// The shadow of another polygon in the shaft. False when none is left. Parallel rays take roughly
// the nearest first. Rays to a point start at the light, where one polygon can block them all.
static ALWAYS_INLINE bool shaft_next(Shaft *shaft, ShadowVolume *shadow) {
    int count = shaft->count;
    while (count--) {
        const int child = (int)shaft->stack.children[count];
        if (shaft->stack.distances[count] > shaft->reach)
            continue;
        if (child >= 0) {
            const BvhNode *node = &shaft->nodes[child];
            F8 enter = f8(0), leave = f8(shaft->reach);
            slab_narrow(&shaft->slabs[0], node, &enter, &leave);
            slab_narrow(&shaft->slabs[1], node, &enter, &leave);
            slab_narrow(&shaft->slabs[2], node, &enter, &leave);
            count =
                stack_push_children(shaft->tracer, &shaft->stack, count, node, f8_le(enter, leave),
                                    shaft->weight > 0 ? f8_neg(leave) : enter);
        } else if (shadow_of(shaft, &shaft->tracer->polygons[-1 - child], shadow)) {
            shaft->count = count;
            return true;
        }
    }
    return false;
}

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

// Which planes of a shadow cut a box.
typedef struct {
    bool misses; // the box is wholly outside one
    bool beyond;
    unsigned sides;
} BoxCuts;

static ALWAYS_INLINE BoxCuts cuts_of(const ShadowVolume *shadow, Bounds box) {
    const Vec3f centre = vec3f_scale(vec3f_add(box.mins, box.maxs), 0.5f);
    const Vec3f half = vec3f_sub(box.maxs, centre);
    const F8 depths = f8_add(v8_dot(shadow->sides, v8_of(centre)), shadow->offsets);
    const F8 spreads = v8_dot(v8_abs(shadow->sides), v8_of(half));
    const float depth = vec3f_dot(shadow->beyond.normal, centre) + shadow->beyond.offset;
    const float spread = vec3f_dot(vec3f_abs(shadow->beyond.normal), half);
    return (BoxCuts){m8_any(f8_lt(f8_add(depths, spreads), f8(0))) | (depth + spread <= 0),
                     depth <= spread, m8_bits(f8_le(depths, spreads))};
}

// Those of `points` that are in the shadow, holes aside.
static ALWAYS_INLINE uint64_t shadowed(const ShadowVolume *shadow, const Tile *tile,
                                       uint64_t points) {
    const BoxCuts cuts = cuts_of(shadow, tile->bounds);
    if (cuts.misses)
        return 0;
    if (cuts.beyond)
        points &= points_in(tile, shadow->beyond);

    const V8 sides = shadow->sides;
    float planes[4][POLYGON_EDGES];
    f8_store(planes[0], sides.x);
    f8_store(planes[1], sides.y);
    f8_store(planes[2], sides.z);
    f8_store(planes[3], shadow->offsets);
    for (unsigned cut = cuts.sides; cut && points; cut &= cut - 1) {
        const int i = lowest_bit(cut);
        points &= points_in(
            tile, (HalfSpace){vec3f(planes[0][i], planes[1][i], planes[2][i]), planes[3][i]});
    }
    return points;
}

static uint64_t without_holes(const Shaft *shaft, const Primitive *polygon, const Tile *tile,
                              uint64_t points) {
    for (uint64_t left = points; left; left &= left - 1) {
        const int i = lowest_bit(left);
        const Vec3f from = tile_point(tile, i);
        const Vec3f direction = vec3f_step(shaft->light, from, -shaft->weight);
        const float distance = (polygon->dist - vec3f_dot(polygon->normal, from)) /
                               vec3f_dot(polygon->normal, direction);
        if (polygon_has_hole_at(shaft->tracer, polygon, vec3f_step(from, direction, distance)))
            points &= ~(UINT64_C(1) << i);
    }
    return points;
}

static ALWAYS_INLINE uint64_t stopped(const Shaft *shaft, const ShadowVolume *shadow,
                                      const Tile *tile, uint64_t points) {
    points = shadowed(shadow, tile, points);
    return shadow->polygon->flags & POLYGON_HOLES
               ? without_holes(shaft, shadow->polygon, tile, points)
               : points;
}

// The points whose parallel rays end clear past the polygon's plane.
static ALWAYS_INLINE uint64_t reaching(const Shaft *shaft, const ShadowVolume *shadow,
                                       const Tile *tile, const float *distances) {
    HalfSpace space = shadow->beyond;
    space.offset += 2 * shaft->tracer->epsilon;
    uint64_t points = 0;
    for (int i = 0; i < tile->count; i += 8) {
        const F8 fallen = f8_mul(f8_load(distances + i), f8(shadow->descent));
        points |= (uint64_t)m8_bits(f8_lt(heights_in(tile, i, space), fallen)) << i;
    }
    return points;
}

// Ends the parallel rays of `points` at the polygon, where that is sooner, and returns those.
static ALWAYS_INLINE uint64_t shorten(const Shaft *shaft, const ShadowVolume *shadow,
                                      const Tile *tile, uint64_t points, float *distances) {
    HalfSpace space = shadow->beyond;
    space.offset += shaft->tracer->epsilon;
    const F8 inverse = f8(1 / shadow->descent);
    uint64_t shortened = 0;
    for (int i = 0; i < tile->count; i += 8) {
        const F8 old = f8_load(distances + i), new = f8_mul(heights_in(tile, i, space), inverse);
        const M8 sooner = m8_and(m8_of_bits((unsigned)(points >> i)), f8_lt(new, old));
        f8_store(distances + i, f8_select(sooner, new, old));
        shortened |= (uint64_t)m8_bits(sooner) << i;
    }
    return shortened;
}

static ALWAYS_INLINE float furthest(const Tile *tile, uint64_t points, const float *distances) {
    F8 most = f8(0);
    for (int i = 0; i < tile->count; i += 8)
        most = f8_max(most, f8_keep(m8_of_bits((unsigned)(points >> i)), f8_load(distances + i)));
    return f8_greatest(most);
}

static ALWAYS_INLINE void widen(V8 *mins, V8 *maxs, M8 mask, V8 low, V8 high) {
    const F8 far = f8(INFINITY), near = f8(-INFINITY);
    *mins = (V8){f8_min(mins->x, f8_select(mask, low.x, far)),
                 f8_min(mins->y, f8_select(mask, low.y, far)),
                 f8_min(mins->z, f8_select(mask, low.z, far))};
    *maxs = (V8){f8_max(maxs->x, f8_select(mask, high.x, near)),
                 f8_max(maxs->y, f8_select(mask, high.y, near)),
                 f8_max(maxs->z, f8_select(mask, high.z, near))};
}

// Narrows the shaft to the points that are still lit, or among many tiles, to their tiles. False
// if there is none.
static ALWAYS_INLINE bool shaft_aim_at_lit(Shaft *shaft, const RayPacket *packet) {
    uint64_t any = 0;
    for (int t = 0; t < packet->count; t++)
        any |= packet->lit[t];
    if (!any)
        return false;
    V8 mins = v8(INFINITY, INFINITY, INFINITY), maxs = v8(-INFINITY, -INFINITY, -INFINITY);
    for (int t = 0; t < packet->count; t++) {
        const Tile *tile = &packet->tiles[t];
        uint64_t lit = packet->lit[t];
        if (lit == tile_mask(tile) || (lit && packet->count > FEW_TILES)) {
            widen(&mins, &maxs, m8_of_bits(1), v8_of(tile->bounds.mins), v8_of(tile->bounds.maxs));
            continue;
        }
        for (int i = 0; lit; lit >>= 8, i += 8) {
            const V8 points = tile_points(tile, i);
            widen(&mins, &maxs, m8_of_bits((unsigned)lit), points, points);
        }
    }
    shaft_aim(shaft,
              (Bounds){vec3f(f8_least(mins.x), f8_least(mins.y), f8_least(mins.z)),
                       vec3f(f8_greatest(maxs.x), f8_greatest(maxs.y), f8_greatest(maxs.z))});
    return true;
}

// `distances` says where each ray ends, or is null if all end at the light.
static ALWAYS_INLINE void cast_shadows(Shaft *shaft, const RayPacket *packet,
                                       float (*distances)[TILE_POINTS]) {
    for (int i = 0; i < packet->count && packet->transmissions; i++)
        packet->transmissions[i].partial = 0;
    if (!shaft_aim_at_lit(shaft, packet))
        return;
    for (ShadowVolume shadow = {0}; shaft_next(shaft, &shadow);) {
        if (distances && (shadow.polygon->flags & POLYGON_SKY))
            continue;
        if (packet->count > FEW_TILES && cuts_of(&shadow, shaft->from).misses)
            continue;
        const bool transmissions =
            packet->transmissions && (shadow.polygon->flags & POLYGON_PARTIAL);
        bool narrower = false;
        for (int i = 0; i < packet->count; i++) {
            const Tile *tile = &packet->tiles[i];
            uint64_t points = packet->lit[i] ? stopped(shaft, &shadow, tile, packet->lit[i]) : 0;
            if (!points)
                continue;
            if (distances)
                points &= reaching(shaft, &shadow, tile, distances[i]);
            if (transmissions) {
                packet->transmissions[i].partial |= points;
            } else {
                packet->lit[i] &= ~points;
                narrower |= !packet->lit[i] || packet->count <= FEW_TILES;
            }
        }
        if (narrower && !shaft_aim_at_lit(shaft, packet))
            return;
    }
}

void SIMD_NAME(shaft_to_point)(const Tracer *tracer, const RayPacket *packet, Vec3f light) {
    Shaft shaft;
    shaft_set_light(&shaft, tracer, packet->filter, light, 1);
    shaft_start(&shaft, tracer->nodes, 1);
    cast_shadows(&shaft, packet, NULL);
}

// Finds how far each point's ray goes to the sky, darkening those that miss it, and returns the
// furthest. What lies beyond the sky must cast no shadow.
static ALWAYS_INLINE float find_sky(Shaft *shaft, const RayPacket *packet,
                                    float (*distances)[TILE_POINTS]) {
    if (!shaft_aim_at_lit(shaft, packet))
        return 0;
    uint64_t found[SKY_TILES] = {0};
    shaft_start(shaft, shaft->tracer->sky_nodes, shaft->tracer->longest_ray);
    for (ShadowVolume shadow = {0}; shaft_next(shaft, &shadow);)
        for (int i = 0; i < packet->count; i++) {
            const Tile *tile = &packet->tiles[i];
            const uint64_t points =
                packet->lit[i] ? stopped(shaft, &shadow, tile, packet->lit[i]) : 0;
            if (!points)
                continue;
            for (int j = 0; j < TILE_POINTS && !found[i]; j += 8)
                f8_store(distances[i] + j, f8(shaft->reach));
            found[i] |= shorten(shaft, &shadow, tile, points, distances[i]);
        }
    float reach = 0;
    for (int i = 0; i < packet->count; i++)
        if ((packet->lit[i] = found[i]))
            reach = max_float(reach, furthest(&packet->tiles[i], found[i], distances[i]));
    return reach;
}

void SIMD_NAME(shaft_to_sky)(const Tracer *tracer, const RayPacket *packet, Vec3f direction) {
    Shaft shaft;
    shaft_set_light(&shaft, tracer, packet->filter, direction, 0);
    for (int first = 0; first < packet->count; first += SKY_TILES) {
        const RayPacket part = {packet->tiles + first, min_int(SKY_TILES, packet->count - first),
                                packet->filter, packet->lit + first,
                                packet->transmissions ? packet->transmissions + first : NULL};
        float distances[SKY_TILES][TILE_POINTS];
        shaft_start(&shaft, tracer->nodes, find_sky(&shaft, &part, distances));
        cast_shadows(&shaft, &part, distances);
    }
}

void SIMD_NAME(shaft_sweep)(const Tracer *tracer, RayFilter filter, const Tile *tile,
                            Vec3f direction, float reach, float *distances) {
    for (int i = 0; i < TILE_POINTS; i += 8)
        f8_store(distances + i, f8(reach));
    Shaft shaft;
    shaft_set_light(&shaft, tracer, filter, direction, 0);
    shaft_aim(&shaft, tile->bounds);
    shaft_start(&shaft, tracer->nodes, reach);
    const uint64_t all = tile_mask(tile);
    uint64_t sky = 0;
    for (ShadowVolume shadow = {0}; shaft_next(&shaft, &shadow);) {
        uint64_t points = stopped(&shaft, &shadow, tile, all);
        if (!points)
            continue;
        points = shorten(&shaft, &shadow, tile, points, distances);
        sky = shadow.polygon->flags & POLYGON_SKY ? sky | points : sky & ~points;
        shaft.reach = furthest(tile, all, distances);
    }
    for (; sky; sky &= sky - 1)
        distances[lowest_bit(sky)] = reach;
}
