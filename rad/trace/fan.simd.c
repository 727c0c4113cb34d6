// Short rays in many directions from points that lie close together.
//
// All of them stay in one small box, so the tree is walked once, for the polygons within reach. The
// sweeps are then the lanes: a polygon is tested against the box that each one drags along, and
// only the few that it may stop test their rays.
#include "rad/trace/walk.h"

// The walls of each sweep's box: the three low ones, and then the three high ones.
typedef struct {
    float rates[6][FAN_SWEEPS];                          // at which it moves along its axis
    float inverses[6][FAN_SWEEPS], gates[6][FAN_SWEEPS]; // see wall_inverses
    float reaches[FAN_SWEEPS];                           // of its furthest ray so far
} SweepWalls;

typedef struct {
    const Tracer *tracer;
    const Fan *fan;
    float (*distances)[TILE_POINTS]; // negated for sky, until the end
    Bounds from, to;                 // of the rays' starts, and of all their lengths
    SweepWalls walls;
} FanWalk;

static ALWAYS_INLINE void start_sweeps(FanWalk *walk) {
    const Fan *fan = walk->fan;
    SweepWalls *walls = &walk->walls;
    walk->from = fan->sweeps[0].from->bounds;
    Bounds all_ways = {0};
    for (int k = 0; k < fan->count; k++) {
        const Sweep *sweep = &fan->sweeps[k];
        const Bounds ways = sweep->ways ? sweep->ways->bounds : (Bounds){sweep->way, sweep->way};
        all_ways = bounds_union(all_ways, ways);
        walk->from = bounds_union(walk->from, sweep->from->bounds);
        for (int axis = 0; axis < 3; axis++) {
            walls->rates[axis][k] = ways.mins.v[axis];
            walls->rates[axis + 3][k] = ways.maxs.v[axis];
        }
        walls->reaches[k] = fan->reach;
        for (int i = 0; i < sweep->from->count; i += 8)
            f8_store(walk->distances[k] + i, f8(fan->reach));
    }
    walk->to = (Bounds){vec3f_step(walk->from.mins, all_ways.mins, fan->reach),
                        vec3f_step(walk->from.maxs, all_ways.maxs, fan->reach)};
    for (int k = fan->count; k % 8; k++) {
        walls->reaches[k] = -1;
        for (int wall = 0; wall < 6; wall++)
            walls->rates[wall][k] = 0;
    }
    for (int wall = 0; wall < 6; wall++)
        for (int k = 0; k < fan->count; k += 8)
            wall_inverses(f8_load(walls->rates[wall] + k), f8(wall < 3 ? 1 : -1),
                          walls->inverses[wall] + k, walls->gates[wall] + k);
}

static ALWAYS_INLINE F8 heights_over(const Primitive *polygon, V8 points) {
    return f8_sub(v8_dot(points, v8_of(polygon->normal)), f8(polygon->dist));
}

typedef struct {
    float least, most;
} Heights;

// Of the rays' starts over a polygon's plane. Their box will do unless a slanting plane cuts it.
static ALWAYS_INLINE Heights find_heights(const FanWalk *walk, const Primitive *polygon) {
    const Vec3f normal = polygon->normal;
    const Vec3f centre = vec3f_scale(vec3f_add(walk->from.mins, walk->from.maxs), 0.5f);
    const float height = vec3f_dot(normal, centre) - polygon->dist;
    const float spread = vec3f_dot(vec3f_abs(normal), vec3f_sub(walk->from.maxs, centre));
    if (fabsf(height) > spread || vec3f_greatest(vec3f_abs(normal)) == 1)
        return (Heights){height - spread, height + spread};
    F8 least = f8(INFINITY), most = f8(-INFINITY);
    const Sweep *sweeps = walk->fan->sweeps;
    for (int k = 0; k < walk->fan->count; k++) {
        if (k && sweeps[k].from == sweeps[k - 1].from)
            continue;
        for (int i = 0; i < sweeps[k].from->count; i += 8) {
            const F8 heights = heights_over(polygon, tile_points(sweeps[k].from, i));
            least = f8_min(least, heights);
            most = f8_max(most, heights);
        }
    }
    return (Heights){f8_least(least), f8_greatest(most)};
}

// How far the rays of eight sweeps can go along a normal, for each unit of their length.
static ALWAYS_INLINE F8 most_rates(const SweepWalls *walls, int first, Vec3f normal) {
    return v8_dot(v8_of(normal), v8_load(walls->rates[normal.x > 0 ? 3 : 0] + first,
                                         walls->rates[normal.y > 0 ? 4 : 1] + first,
                                         walls->rates[normal.z > 0 ? 5 : 2] + first));
}

static ALWAYS_INLINE void pass_gap(const SweepWalls *walls, int wall, int first, float gap,
                                   F8 *enter, F8 *leave) {
    pass_wall(f8_mul(f8(gap), f8_load(walls->inverses[wall] + first)),
              f8_load(walls->gates[wall] + first), enter, leave);
}

// The sweeps that meet a polygon's box, and can have come to its plane before they leave it.
static ALWAYS_INLINE uint64_t sweeps_near(const FanWalk *walk, const Primitive *polygon,
                                          Bounds box) {
    const Heights heights = find_heights(walk, polygon);
    const float epsilon = walk->tracer->epsilon;
    const bool before = heights.most > epsilon;
    const bool behind = heights.least < -epsilon && !(polygon->flags & POLYGON_ONE_SIDED);
    if (!before && !behind)
        return 0;
    const Vec3f towards = before ? vec3f_neg(polygon->normal) : polygon->normal;
    const float nearest =
        before && behind ? -INFINITY : max_float(before ? heights.least : -heights.most, 0);
    const Vec3f lows = vec3f_sub(box.maxs, walk->from.mins);
    const Vec3f highs = vec3f_sub(box.mins, walk->from.maxs);
    const SweepWalls *walls = &walk->walls;
    uint64_t near = 0;
    for (int k = 0; k < walk->fan->count; k += 8) {
        F8 enter = f8(0), leave = f8_load(walls->reaches + k);
        pass_gap(walls, 0, k, lows.x, &enter, &leave);
        pass_gap(walls, 1, k, lows.y, &enter, &leave);
        pass_gap(walls, 2, k, lows.z, &enter, &leave);
        pass_gap(walls, 3, k, highs.x, &enter, &leave);
        pass_gap(walls, 4, k, highs.y, &enter, &leave);
        pass_gap(walls, 5, k, highs.z, &enter, &leave);
        const M8 arrives = f8_gt(f8_mul(most_rates(walls, k, towards), leave), f8(nearest));
        near |= (uint64_t)m8_bits(m8_and(f8_le(enter, leave), arrives)) << k;
    }
    return near;
}

static ALWAYS_INLINE M8 without_holes(const Tracer *tracer, const Primitive *polygon, V8 points,
                                      M8 hits) {
    float x[8], y[8], z[8];
    v8_store(x, y, z, points);
    unsigned solid = m8_bits(hits);
    for (unsigned left = solid; left; left &= left - 1) {
        const int i = lowest_bit(left);
        solid ^= (unsigned)polygon_has_hole_at(tracer, polygon, vec3f(x[i], y[i], z[i])) << i;
    }
    return m8_of_bits(solid);
}

// Ends the rays of sweep `k` at a polygon, where that is sooner.
static ALWAYS_INLINE void shorten(FanWalk *walk, int k, const Primitive *polygon,
                                  bool is_parallel) {
    const Sweep *sweep = &walk->fan->sweeps[k];
    const Tile *from = sweep->from;
    const uint32_t flags = polygon->flags;
    const F8 epsilon = f8(walk->tracer->epsilon);
    V8 ways = v8_of(sweep->way);
    F8 inverses = f8(-1 / vec3f_dot(sweep->way, polygon->normal)), furthest = f8(0);
    float *distances = walk->distances[k];
    for (int i = 0, count = from->count; i < count; i += 8) {
        if (!is_parallel) {
            ways = tile_points(sweep->ways, i);
            inverses = f8_div(f8(-1), v8_dot(ways, v8_of(polygon->normal)));
        }
        const V8 starts = tile_points(from, i);
        const F8 heights = heights_over(polygon, starts), old = f8_load(distances + i);
        F8 new = f8_mul(heights, inverses);
        const V8 ends = v8_add(starts, v8_scale(ways, new));
        F8 within = f8_min(depths_in_four_lanes(polygon->edges, 0, ends), new);
        if (flags & POLYGON_MANY_EDGES)
            within = f8_min(depths_in_four_lanes(polygon->edges, 4, ends), within);
        const M8 facing = f8_gt(flags & POLYGON_ONE_SIDED ? heights : f8_abs(heights), epsilon);
        M8 hits = m8_and(m8_and(facing, f8_lt(new, f8_abs(old))), f8_ge(within, f8(0)));
        if (flags & POLYGON_HOLES)
            hits = without_holes(walk->tracer, polygon, ends, hits);
        new = f8_select(hits, flags & POLYGON_SKY ? f8_neg(new) : new, old);
        f8_store(distances + i, new);
        furthest = f8_max(furthest, f8_abs(new));
    }
    walk->walls.reaches[k] = f8_greatest(furthest);
}

static ALWAYS_INLINE void visit_polygon(FanWalk *walk, const Primitive *polygon, Bounds box) {
    if (!polygon_meets(walk->tracer, polygon, walk->fan->filter))
        return;
    for (uint64_t left = sweeps_near(walk, polygon, box); left; left &= left - 1) {
        if (walk->fan->sweeps[lowest_bit(left)].ways)
            shorten(walk, lowest_bit(left), polygon, false);
        else
            shorten(walk, lowest_bit(left), polygon, true);
    }
}

// Along one axis: clears the children that no ray comes to, and returns their gaps from the starts.
static ALWAYS_INLINE F8 gaps_along(const FanWalk *walk, const BvhNode *node, int axis, M8 *near) {
    const F8 mins = f8_load(node->bounds[axis]), maxs = f8_load(node->bounds[axis + 3]);
    *near = m8_and(*near, m8_and(f8_le(mins, f8(walk->to.maxs.v[axis])),
                                 f8_ge(maxs, f8(walk->to.mins.v[axis]))));
    return f8_max(f8_max(f8_sub(mins, f8(walk->from.maxs.v[axis])),
                         f8_sub(f8(walk->from.mins.v[axis]), maxs)),
                  f8(0));
}

static void visit_node(FanWalk *walk, const BvhNode *node) {
    M8 near = m8_of_bits(0xff);
    V8 gaps;
    gaps.x = gaps_along(walk, node, 0, &near);
    gaps.y = gaps_along(walk, node, 1, &near);
    gaps.z = gaps_along(walk, node, 2, &near);
    const F8 squares = v8_dot(gaps, gaps);
    // The nearest first, since each hit leaves less reach for the rest.
    for (unsigned left =
             m8_bits(m8_and(near, f8_lt(squares, f8(walk->fan->reach * walk->fan->reach))));
         left;) {
        const F8 keys = f8_select(m8_of_bits(left), squares, f8(INFINITY));
        const int i = lowest_bit(m8_bits(f8_eq(keys, f8(f8_least(keys)))));
        left ^= 1u << i;
        const int child = (int)node->children[i];
        if (child >= 0)
            visit_node(walk, &walk->tracer->nodes[child]);
        else
            visit_polygon(walk, &walk->tracer->polygons[-1 - child], lane_bounds(node, i));
    }
}

void SIMD_NAME(fan_distances)(const Tracer *tracer, const Fan *fan,
                              float (*distances)[TILE_POINTS]) {
    FanWalk walk;
    walk.tracer = tracer;
    walk.fan = fan;
    walk.distances = distances;
    start_sweeps(&walk);
    visit_node(&walk, tracer->nodes);
    for (int k = 0; k < fan->count; k++)
        for (int i = 0; i < fan->sweeps[k].from->count; i += 8) {
            const F8 found = f8_load(distances[k] + i);
            f8_store(distances[k] + i, f8_select(f8_lt(found, f8(0)), f8(fan->reach), found));
        }
}
