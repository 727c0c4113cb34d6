// Places a face's samples, eight at a time. A lightmap overhangs its face, and leaks and seams both
// come from the overhang: so a sample past an edge walks on over smooth neighbours, and where those
// end or enter a wall it moves to the nearest point in the open.
#include "rad/lanes.h"
#include "rad/samples.h"

// Off a corner, two edges are equally near. The tie goes against one with no neighbour, and else to
// the first, whatever the rounding.
#define CREASE_PENALTY 1.001f
#define FIRST_BONUS 0.9999f

// A walk may come back to a face and still end. One that does so after this many edges is circling
// the tip of a cone.
enum { CIRCLING = 24 };

// Eight points of a face's plane, as its Contour measures them.
typedef struct {
    F8 x, y;
} P8;

// The same from the start of an edge: along it, and into the face.
typedef struct {
    F8 along, depth;
} EdgeOffsets;

// Eight samples of a grid, as far as they have been placed. A set of lanes has a bit for each.
typedef struct {
    const Scene *scene;
    V8 points; // lifted
    V8 normals;
    F8 faces;
    unsigned moved, buried, curved; // the last are on faces whose normal varies
} Batch;

// The faces that a walk has been on, from the last.
typedef struct Trail {
    const struct Trail *before;
    int face, length;
} Trail;

static ALWAYS_INLINE P8 p8_select(M8 mask, P8 a, P8 b) {
    return (P8){f8_select(mask, a.x, b.x), f8_select(mask, a.y, b.y)};
}

static ALWAYS_INLINE EdgeOffsets offsets_from(const ContourEdge *edge, P8 at) {
    const F8 x = f8_sub(at.x, f8(edge->start.x)), y = f8_sub(at.y, f8(edge->start.y));
    const F8 way_x = f8(edge->way.x), way_y = f8(edge->way.y);
    return (EdgeOffsets){f8_madd(x, way_x, f8_mul(y, way_y)),
                         f8_sub(f8_mul(x, way_y), f8_mul(y, way_x))};
}

static ALWAYS_INLINE P8 point_of(const ContourEdge *edge, F8 along, F8 depth) {
    const F8 way_x = f8(edge->way.x), way_y = f8(edge->way.y);
    return (P8){f8_add(f8(edge->start.x), f8_madd(along, way_x, f8_mul(depth, way_y))),
                f8_add(f8(edge->start.y), f8_sub(f8_mul(along, way_y), f8_mul(depth, way_x)))};
}

static ALWAYS_INLINE F8 room_before(const ContourEdge *edge, EdgeOffsets offsets) {
    return f8_add(offsets.depth, f8(edge->slack));
}

static ALWAYS_INLINE F8 nearest_along(const ContourEdge *edge, EdgeOffsets offsets) {
    return f8_clamp(offsets.along, f8(0), f8(edge->length));
}

static ALWAYS_INLINE F8 squared_gap(const ContourEdge *edge, EdgeOffsets offsets) {
    const F8 past = f8_sub(offsets.along, nearest_along(edge, offsets));
    return f8_madd(past, past, f8_mul(offsets.depth, offsets.depth));
}

// How far inside a polygon the points are, or outside it if negative.
static ALWAYS_INLINE F8 least_room(const ContourEdge *edges, int count, P8 at) {
    F8 least = f8(count ? 1e30f : -1e30f);
    for (const ContourEdge *edge = edges; edge < edges + count; edge++)
        least = f8_min(least, room_before(edge, offsets_from(edge, at)));
    return least;
}

static ALWAYS_INLINE unsigned in_core(const OpenArea *area, P8 at) {
    return m8_bits(f8_ge(least_room(area->core, area->core_count, at), f8(area->inset)));
}

static ALWAYS_INLINE V8 lifted(const Contour *contour, P8 at) {
    return v8_add(v8_of(contour->origin), v8_add(v8_scale(v8_of(contour->axes[0]), at.x),
                                                 v8_scale(v8_of(contour->axes[1]), at.y)));
}

static ALWAYS_INLINE void put(Batch *batch, const LitFace *face, V8 points, unsigned lanes) {
    const M8 mask = m8_of_bits(lanes);
    batch->points = v8_select(mask, points, batch->points);
    batch->normals = v8_select(mask, v8_of(vec3_narrow(face->plane.normal)), batch->normals);
    batch->faces = f8_select(mask, f8((float)face->index), batch->faces);
    batch->curved |= face->normals ? lanes : 0;
}

// Which of the balls round the points touch a leaf that buries.
static unsigned touch_walls(const Scene *scene, int node, const V8 *points, float radius,
                            unsigned lanes) {
    const Bsp *bsp = &scene->bsp;
    unsigned touching = 0;
    while (node >= 0) {
        const BspNode *split = &bsp->nodes.at[node];
        const BspPlane *plane = &bsp->planes.at[split->plane];
        const F8 heights = f8_sub(v8_dot(v8_of(plane->normal), *points), f8(plane->dist));
        const unsigned front = lanes & m8_bits(f8_gt(heights, f8(-radius)));
        const unsigned back = lanes & (~front | m8_bits(f8_lt(heights, f8(radius))));
        if (front && back) {
            touching |= touch_walls(scene, split->children[1], points, radius, back);
            lanes = front;
        }
        node = split->children[!front];
    }
    return touching | (leaf_buries(scene, -1 - node) ? lanes : 0);
}

bool SIMD_NAME(ball_is_open)(const Scene *scene, int model, Vec3f centre, float radius) {
    const V8 points = v8_of(centre);
    return !touch_walls(scene, scene->bsp.models.at[model].heads[0], &points, radius, 1);
}

static unsigned find_buried(const Scene *scene, const OpenArea *area, V8 points, unsigned lanes) {
    const BspModel *models = scene->bsp.models.at;
    unsigned buried = touch_walls(scene, models[0].heads[0], &points, WALL_CLEARANCE, lanes);
    for (int i = 0; i < area->blockers.count && buried != lanes; i++) {
        const int model = area->blockers.at[i];
        const V8 within = v8_sub(points, v8_of(vec3_narrow(scene->models[model].offset)));
        buried |=
            touch_walls(scene, models[model].heads[0], &within, WALL_CLEARANCE, lanes & ~buried);
    }
    return buried;
}

// Of a clear face, only the corners, and the edges with faces that are not clear, can touch a wall.
static ALWAYS_INLINE unsigned may_touch_walls(const Scene *scene, const LitFace *face, P8 at) {
    unsigned on_edges = 0, doubtful = 0;
    for (int i = 0; i < face->winding.count; i++) {
        const ContourEdge *edge = &face->contour.edges[i];
        const unsigned on_edge =
            m8_bits(f8_le(room_before(edge, offsets_from(edge, at)), f8(WALL_CLEARANCE)));
        const int across = face->neighbours[i].face;
        doubtful |= across < 0 || !face_is_clear(scene, across) ? on_edge : on_edge & on_edges;
        on_edges |= on_edge;
    }
    return doubtful;
}

// Steps back from the edges that have no neighbour, square to each: so two faces that meet at a
// wall put the sample that they share at the same place.
static ALWAYS_INLINE P8 keep_off_edges(const LitFace *face, P8 start) {
    const Contour *contour = &face->contour;
    P8 at = start;
    M8 stepped = m8_of_bits(0);
    for (int i = 0; i < face->winding.count; i++) {
        if (face->neighbours[i].face >= 0)
            continue;
        const ContourEdge *edge = &contour->edges[i];
        const EdgeOffsets offsets = offsets_from(edge, at);
        const F8 shortfall = f8_sub(f8(edge->inset), room_before(edge, offsets));
        const M8 steps = m8_and(f8_gt(shortfall, f8(0)),
                                f8_lt(squared_gap(edge, offsets), f8(edge->inset * edge->inset)));
        const F8 step = f8_keep(steps, shortfall);
        at = (P8){f8_madd(step, f8(edge->way.y), at.x), f8_madd(step, f8(-edge->way.x), at.y)};
        stepped = m8_or(stepped, steps);
    }
    // In a sharp corner that leads off the face, and they head for its centre instead.
    const M8 is_off = m8_and(
        stepped, f8_lt(least_room(contour->edges, face->winding.count, at), f8(-EDGE_EPSILON)));
    if (!m8_any(is_off))
        return at;
    const F8 x = f8_sub(f8(contour->centre.x), start.x), y = f8_sub(f8(contour->centre.y), start.y);
    const F8 share =
        f8_min(f8_div(f8(2 * face->open.inset), f8_sqrt(f8_madd(x, x, f8_mul(y, y)))), f8(1));
    return p8_select(is_off, (P8){f8_madd(x, share, start.x), f8_madd(y, share, start.y)}, at);
}

// The points on the plane of the face across an edge, as if that were folded flat.
static ALWAYS_INLINE P8 folded_over(const Scene *scene, const LitFace *face, int edge, P8 at) {
    const Neighbour across = face->neighbours[edge];
    const ContourEdge *entered = &scene->faces.at[across.face].contour.edges[across.edge];
    const EdgeOffsets offsets = offsets_from(&face->contour.edges[edge], at);
    return point_of(entered, f8_sub(f8(entered->length), offsets.along), f8_neg(offsets.depth));
}

// Places points that lie on a face. One on an edge belongs to the lower-numbered face, so that both
// treat it alike.
static void settle(Batch *batch, const LitFace *face, const P8 *points, unsigned lanes) {
    const Scene *scene = batch->scene;
    for (int i = 0; i < face->winding.count; i++) {
        const int across = face->neighbours[i].face;
        if (across < 0 || across >= face->index)
            continue;
        const ContourEdge *edge = &face->contour.edges[i];
        const unsigned yielded =
            lanes & m8_bits(f8_lt(squared_gap(edge, offsets_from(edge, *points)),
                                  f8(EDGE_EPSILON * EDGE_EPSILON)));
        if (!yielded)
            continue;
        const P8 there = folded_over(scene, face, i, *points);
        settle(batch, &scene->faces.at[across], &there, yielded);
        lanes &= ~yielded;
    }
    if (!lanes)
        return;
    const OpenArea *area = &face->open;
    const P8 at = keep_off_edges(face, *points);
    const V8 places = lifted(&face->contour, at);
    put(batch, face, places, lanes);
    lanes &= area->is_clear ? may_touch_walls(scene, face, at) : ~in_core(area, at);
    if (lanes)
        batch->buried |= area->pieces.count ? find_buried(scene, area, places, lanes) : lanes;
}

static bool is_circling(const Trail *trail, int face) {
    if (trail->length < CIRCLING)
        return false;
    while (trail && trail->face != face)
        trail = trail->before;
    return trail != NULL;
}

// Folds points over one edge after another until they lie on a face. At an edge that has no
// neighbour they stop. Of the edges that a point is beyond, it takes the nearest.
static void walk(Batch *batch, const Trail *trail, const P8 *points, unsigned lanes) {
    const Scene *scene = batch->scene;
    const LitFace *face = &scene->faces.at[trail->face];
    const ContourEdge *edges = face->contour.edges;
    P8 at = *points;
    if (!(lanes & ~in_core(&face->open, at))) {
        put(batch, face, lifted(&face->contour, at), lanes);
        return;
    }
    F8 exits = f8(-1), least = f8(INFINITY);
    for (int i = 0; i < face->winding.count; i++) {
        const EdgeOffsets offsets = offsets_from(&edges[i], at);
        const F8 cost = f8_mul(squared_gap(&edges[i], offsets),
                               f8(face->neighbours[i].face < 0 ? CREASE_PENALTY : 1));
        const M8 is_best =
            m8_and(f8_lt(room_before(&edges[i], offsets), f8(-EDGE_EPSILON)), f8_lt(cost, least));
        exits = f8_select(is_best, f8((float)i), exits);
        least = f8_select(is_best, f8_mul(cost, f8(FIRST_BONUS)), least);
    }
    float exit_of[8];
    f8_store(exit_of, exits);
    for (unsigned left = lanes & m8_bits(f8_ge(exits, f8(0))); left;) {
        const int i = (int)exit_of[lowest_bit(left)], across = face->neighbours[i].face;
        const M8 mask = f8_eq(exits, f8((float)i));
        const unsigned leaving = left & m8_bits(mask);
        left &= ~leaving;
        if (across < 0 || is_circling(trail, across)) {
            const F8 along = nearest_along(&edges[i], offsets_from(&edges[i], at));
            at = p8_select(mask, point_of(&edges[i], along, f8(0)), at);
            batch->moved |= leaving;
        } else {
            const P8 there = folded_over(scene, face, i, at);
            walk(batch, &(Trail){trail, across, trail->length + 1}, &there, leaving);
            lanes &= ~leaving;
        }
    }
    if (lanes)
        settle(batch, face, &at, lanes);
}

static ALWAYS_INLINE void unpack(const Batch *batch, const LitFace *home, GridPoint *at) {
    float points[3][8], normals[3][8], faces[8];
    v8_store(points[0], points[1], points[2], batch->points);
    v8_store(normals[0], normals[1], normals[2], batch->normals);
    f8_store(faces, batch->faces);
    for (int i = 0; i < 8; i++)
        at[i] = (GridPoint){vec3f(points[0][i], points[1][i], points[2][i]),
                            vec3f(normals[0][i], normals[1][i], normals[2][i]), (int)faces[i],
                            batch->moved >> i & 1 ? SAMPLE_MOVED : SAMPLE_IN_PLACE};
    for (unsigned left = batch->buried | batch->curved; left; left &= left - 1) {
        GridPoint *point = &at[lowest_bit(left)];
        if (batch->buried >> lowest_bit(left) & 1)
            dig_out(batch->scene, home, point);
        point->normal =
            face_normal_at(&batch->scene->faces.at[point->face], vec3_widen(point->point));
    }
}

void SIMD_NAME(place_samples)(const Scene *scene, const SampleGrid *grid, float across, float down,
                              GridPoint *at) {
    static const float lane_numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    const LitFace *face = grid->face;
    const Vec2f origin = contour_point(&face->contour, face->origin);
    const Vec2f steps[2] = {contour_way(&face->contour, face->steps[0]),
                            contour_way(&face->contour, face->steps[1])};
    const F8 width = f8((float)grid->size[0]), density = f8((float)grid->density);
    const F8 first = f8(0.5f * (float)(1 - grid->density) - (float)grid->margin);
    F8 columns = f8_load(lane_numbers), rows = f8(0);
    for (int i = 0; i < grid->count; i += 8, columns = f8_add(columns, f8(8))) {
        for (int wraps = pieces_of(8, grid->size[0]); wraps; wraps--) {
            const M8 is_past = f8_ge(columns, width);
            columns = f8_sub(columns, f8_keep(is_past, width));
            rows = f8_add(rows, f8_keep(is_past, f8(1)));
        }
        const F8 s = f8_add(f8_div(f8_add(first, columns), density), f8(across));
        const F8 t = f8_add(f8_div(f8_add(first, rows), density), f8(down));
        const P8 points = {f8_madd(t, f8(steps[1].x), f8_madd(s, f8(steps[0].x), f8(origin.x))),
                           f8_madd(t, f8(steps[1].y), f8_madd(s, f8(steps[0].y), f8(origin.y)))};
        Batch batch = {scene};
        walk(&batch, &(Trail){NULL, face->index}, &points, first_lanes(grid->count - i));
        unpack(&batch, face, at + i);
    }
}
