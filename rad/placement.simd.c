// Places a face's samples, eight at a time. A lightmap overhangs its face, and leaks and seams both
// come from the overhang: so a sample past an edge walks on over smooth neighbours, and where those
// end or enter a wall it moves to the nearest point in the open.
#include "rad/placement.h"
#include "rad/lanes.h"

// Off a corner, two edges are equally near. This breaks the tie against one with no neighbour.
#define CREASE_PENALTY 1.001f

// A walk may come back to a face and still end. One that does so after this many edges is circling
// the tip of a cone.
enum { CIRCLING = 24 };

// With more faces round a corner, it is quicker to ask the tree.
enum { MOST_IN_FAN = 8 };

// Eight points of a face's plane, as its Contour measures them.
typedef struct {
    F8 x, y;
} P8;

// The same from the start of an edge: along it, and into the face.
typedef struct {
    F8 along, depth;
} EdgeOffsets;

// Up to TILE_POINTS consecutive samples of a grid, on their way to their places.
typedef struct {
    const Scene *scene;
    const LitFace *home;
    GridPoint *at;
    uint64_t unsure; // those whose normal may not be that of their face's plane
} Batch;

// Some of those on the plane of one face. A set of them has a bit for each.
typedef struct {
    float x[TILE_POINTS], y[TILE_POINTS]; // these run on to a multiple of 8
    uint8_t places[TILE_POINTS];          // in the batch
    int count;
} Walkers;

// Where a walk has come to, over so many edges.
typedef struct {
    int face, length;
    int landmark; // a face that it was on when its length was last a power of two, or -1
} Trail;

static ALWAYS_INLINE P8 p8_select(M8 mask, P8 a, P8 b) {
    return (P8){f8_select(mask, a.x, b.x), f8_select(mask, a.y, b.y)};
}

static ALWAYS_INLINE P8 walkers_at(const Walkers *walkers, int first) {
    return (P8){f8_load(walkers->x + first), f8_load(walkers->y + first)};
}

static ALWAYS_INLINE void move_to(Walkers *walkers, int first, P8 at) {
    f8_store(walkers->x + first, at.x), f8_store(walkers->y + first, at.y);
}

static ALWAYS_INLINE uint64_t bits_from(int first, M8 mask) {
    return (uint64_t)m8_bits(mask) << first;
}

static ALWAYS_INLINE uint64_t all_of(const Walkers *walkers) {
    return first_bits(walkers->count);
}

// Packs a set that is not empty. `to` may be `from`.
static void pick(const Walkers *from, uint64_t set, Walkers *to) {
    int count = 0;
    for (; set; set &= set - 1, count++) {
        const int i = lowest_bit(set);
        to->x[count] = from->x[i], to->y[count] = from->y[i], to->places[count] = from->places[i];
    }
    to->count = count;
    for (; count % 8; count++)
        to->x[count] = to->y[count] = 0;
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

// Most samples lie well within the largest open piece, and need no other test.
static ALWAYS_INLINE M8 in_core(const OpenArea *area, P8 at) {
    return f8_ge(least_room(area->core, area->core_count, at), f8(area->inset));
}

static ALWAYS_INLINE V8 lifted(const Contour *contour, P8 at) {
    return v8_add(v8_of(contour->origin), v8_add(v8_scale(v8_of(contour->axes[0]), at.x),
                                                 v8_scale(v8_of(contour->axes[1]), at.y)));
}

// Makes samples of a set of walkers, where they stand.
static void put(Batch *batch, const LitFace *face, const Walkers *walkers, uint64_t set) {
    float x[TILE_POINTS], y[TILE_POINTS], z[TILE_POINTS];
    for (int i = 0; i < walkers->count; i += 8)
        v8_store(x + i, y + i, z + i, lifted(&face->contour, walkers_at(walkers, i)));
    const Vec3f normal = vec3_narrow(face->plane.normal);
    const int index = face->index;
    GridPoint *at = batch->at;
    uint64_t samples = 0;
    for (; set; set &= set - 1) {
        const int i = lowest_bit(set), place = walkers->places[i];
        at[place].point = vec3f(x[i], y[i], z[i]);
        at[place].normal = normal;
        at[place].face = index;
        samples |= UINT64_C(1) << place;
    }
    batch->unsure |= face->normals ? samples : 0;
}

// Whether clear faces lie all round a corner. It may fail to see that they do.
static bool is_inland(const Scene *scene, const LitFace *start, int corner) {
    const LitFace *face = start;
    for (int i = 0; i < MOST_IN_FAN; i++) {
        const Neighbour across = face->neighbours[corner];
        if (across.face < 0 || !face_is_clear(scene, across.face))
            return false;
        face = &scene->faces.at[across.face];
        if (face == start)
            return true;
        corner = face_next(face, across.edge);
    }
    return false;
}

static ALWAYS_INLINE uint64_t find_near_line(const ContourEdge *edge, const Walkers *walkers) {
    uint64_t near = 0;
    for (int i = 0; i < walkers->count; i += 8)
        near |= bits_from(i, f8_le(room_before(edge, offsets_from(edge, walkers_at(walkers, i))),
                                   f8(WALL_CLEARANCE)));
    return near & all_of(walkers);
}

// A clear face can touch a wall only at the edges and corners where the clear faces end.
static ALWAYS_INLINE uint64_t may_touch_walls(const Scene *scene, const LitFace *face,
                                              const Walkers *walkers) {
    const int count = face->winding.count;
    uint64_t doubtful = 0, on_last = find_near_line(&face->contour.edges[count - 1], walkers);
    for (int e = 0; e < count; e++) {
        const uint64_t on_edge = find_near_line(&face->contour.edges[e], walkers);
        const int across = face->neighbours[e].face;
        if (on_edge && (across < 0 || !face_is_clear(scene, across)))
            doubtful |= on_edge;
        else if (on_edge & on_last && !is_inland(scene, face, e))
            doubtful |= on_edge & on_last;
        on_last = on_edge;
    }
    return doubtful;
}

static ALWAYS_INLINE uint64_t find_core(const OpenArea *area, const Walkers *walkers) {
    uint64_t core = 0;
    for (int i = 0; i < walkers->count; i += 8)
        core |= bits_from(i, in_core(area, walkers_at(walkers, i)));
    return core & all_of(walkers);
}

// Steps back from the edges that have no neighbour, square to each: so two faces that meet at a
// wall put the sample that they share at the same place.
static ALWAYS_INLINE void keep_off_edges(const LitFace *face, Walkers *walkers) {
    const Contour *contour = &face->contour;
    Walkers starts;
    for (int i = 0; i < walkers->count; i += 8)
        move_to(&starts, i, walkers_at(walkers, i));
    uint64_t stepped = 0;
    for (int e = 0; e < face->winding.count; e++) {
        const ContourEdge *edge = &contour->edges[e];
        for (int i = 0; i < walkers->count && face->neighbours[e].face < 0; i += 8) {
            const P8 at = walkers_at(walkers, i);
            const EdgeOffsets offsets = offsets_from(edge, at);
            const F8 shortfall = f8_sub(f8(edge->inset), room_before(edge, offsets));
            const M8 steps = m8_and(f8_gt(shortfall, f8(0)), f8_lt(squared_gap(edge, offsets),
                                                                   f8(edge->inset * edge->inset)));
            const F8 step = f8_keep(steps, shortfall);
            move_to(
                walkers, i,
                (P8){f8_madd(step, f8(edge->way.y), at.x), f8_madd(step, f8(-edge->way.x), at.y)});
            stepped |= bits_from(i, steps);
        }
    }
    // In a sharp corner those steps lead off the face, so they head for its centre instead.
    for (int i = 0; i < walkers->count && stepped; i += 8, stepped >>= 8) {
        const P8 start = walkers_at(&starts, i), at = walkers_at(walkers, i);
        const M8 is_off =
            m8_and(m8_of_bits((unsigned)stepped & 0xff),
                   f8_lt(least_room(contour->edges, face->winding.count, at), f8(-EDGE_EPSILON)));
        if (!m8_any(is_off))
            continue;
        const F8 x = f8_sub(f8(contour->centre.x), start.x),
                 y = f8_sub(f8(contour->centre.y), start.y);
        const F8 share =
            f8_min(f8_div(f8(2 * face->open.inset), f8_sqrt(f8_madd(x, x, f8_mul(y, y)))), f8(1));
        move_to(
            walkers, i,
            p8_select(is_off, (P8){f8_madd(x, share, start.x), f8_madd(y, share, start.y)}, at));
    }
}

// Takes a set of walkers to the plane of the face across an edge, as if that were folded flat.
static void fold_over(const Scene *scene, const LitFace *face, int edge, const Walkers *from,
                      uint64_t set, Walkers *to) {
    const Neighbour across = face->neighbours[edge];
    const ContourEdge *entered = &scene->faces.at[across.face].contour.edges[across.edge];
    pick(from, set, to);
    for (int i = 0; i < to->count; i += 8) {
        const EdgeOffsets offsets = offsets_from(&face->contour.edges[edge], walkers_at(to, i));
        move_to(
            to, i,
            point_of(entered, f8_sub(f8(entered->length), offsets.along), f8_neg(offsets.depth)));
    }
}

static ALWAYS_INLINE uint64_t find_on_edge(const ContourEdge *edge, const Walkers *walkers) {
    uint64_t on_edge = 0;
    for (int i = 0; i < walkers->count; i += 8)
        on_edge |= bits_from(i, f8_lt(squared_gap(edge, offsets_from(edge, walkers_at(walkers, i))),
                                      f8(EDGE_EPSILON * EDGE_EPSILON)));
    return on_edge;
}

// Makes samples of walkers that have found their face, and digs out those that are in a wall.
static ALWAYS_INLINE void put_in_open(Batch *batch, const LitFace *face, Walkers *walkers) {
    keep_off_edges(face, walkers);
    put(batch, face, walkers, all_of(walkers));
    uint64_t set = face->open.is_clear ? may_touch_walls(batch->scene, face, walkers)
                                       : all_of(walkers) & ~find_core(&face->open, walkers);
    uint64_t doubtful = 0;
    for (; set; set &= set - 1)
        doubtful |= UINT64_C(1) << walkers->places[lowest_bit(set)];
    if (doubtful)
        SIMD_NAME(keep_in_open)(batch->scene, face, batch->home, batch->at, doubtful);
    batch->unsure |= doubtful;
}

// Places a set of walkers that lie on a face. One on an edge belongs to the lower-numbered face, so
// that both treat it alike.
static void settle(Batch *batch, const LitFace *face, Walkers *walkers, uint64_t set) {
    const Scene *scene = batch->scene;
    Walkers others;
    for (int e = 0; e < face->winding.count; e++) {
        const int across = face->neighbours[e].face;
        if (across < 0 || across >= face->index)
            continue;
        const uint64_t yielded = set & find_on_edge(&face->contour.edges[e], walkers);
        if (!yielded)
            continue;
        if (yielded == set) { // all of them, so start again on that face
            fold_over(scene, face, e, walkers, set, walkers);
            set = all_of(walkers);
            face = &scene->faces.at[across];
            e = -1;
            continue;
        }
        fold_over(scene, face, e, walkers, yielded, &others);
        settle(batch, &scene->faces.at[across], &others, all_of(&others));
        set &= ~yielded;
    }
    if (set != all_of(walkers))
        pick(walkers, set, walkers);
    put_in_open(batch, face, walkers);
}

// Brent's way to find a cycle: a walk that comes back to its landmark is going round.
static Trail trail_to(Trail trail, int face) {
    const int length = trail.length + 1;
    const bool is_landmark = length >= CIRCLING && !(length & (length - 1));
    return (Trail){face, length, is_landmark ? face : trail.landmark};
}

// If its own face is on its round, a walk ends there: the far side of a cone has other light.
static bool is_circling(const Batch *batch, Trail trail, int next) {
    return trail.length >= CIRCLING && (trail.face == batch->home->index || next == trail.landmark);
}

// For each walker, the nearest of the edges that it is beyond. Returns those that have one.
static ALWAYS_INLINE uint64_t find_exits(const LitFace *face, const Walkers *walkers,
                                         float *exits) {
    uint64_t beyond = 0;
    for (int i = 0; i < walkers->count; i += 8) {
        const P8 at = walkers_at(walkers, i);
        F8 best = f8(-1), least = f8(INFINITY);
        for (int e = 0; e < face->winding.count; e++) {
            const ContourEdge *edge = &face->contour.edges[e];
            const EdgeOffsets offsets = offsets_from(edge, at);
            const F8 cost = f8_mul(squared_gap(edge, offsets),
                                   f8(face->neighbours[e].face < 0 ? CREASE_PENALTY : 1));
            const M8 is_best =
                m8_and(f8_lt(room_before(edge, offsets), f8(-EDGE_EPSILON)), f8_lt(cost, least));
            best = f8_select(is_best, f8((float)e), best);
            least = f8_select(is_best, f8_mul(cost, f8(FIRST_BONUS)), least);
        }
        f8_store(exits + i, best);
        beyond |= bits_from(i, f8_ge(best, f8(0)));
    }
    return beyond & all_of(walkers);
}

static ALWAYS_INLINE void stop_at(const ContourEdge *edge, Walkers *walkers, uint64_t set) {
    for (int i = 0; i < walkers->count; i += 8, set >>= 8) {
        const P8 at = walkers_at(walkers, i);
        const P8 nearest = point_of(edge, nearest_along(edge, offsets_from(edge, at)), f8(0));
        move_to(walkers, i, p8_select(m8_of_bits((unsigned)set & 0xff), nearest, at));
    }
}

static void walk(Batch *batch, Trail trail, Walkers *walkers);

// Places walkers from the face that they have come to. But if all leave it by one edge, it takes
// them over that and returns true: so calls nest only as deep as there are walkers.
static ALWAYS_INLINE bool cross_face(Batch *batch, Trail *trail, Walkers *walkers) {
    const LitFace *face = &batch->scene->faces.at[trail->face];
    const uint64_t core = find_core(&face->open, walkers);
    if (core)
        put(batch, face, walkers, core);
    if (core == all_of(walkers))
        return false;
    if (core)
        pick(walkers, all_of(walkers) & ~core, walkers);
    float exits[TILE_POINTS];
    uint64_t staying = all_of(walkers), stopped = 0;
    for (uint64_t left = find_exits(face, walkers, exits); left;) {
        const int edge = (int)exits[lowest_bit(left)], across = face->neighbours[edge].face;
        uint64_t leaving = 0;
        for (int i = 0; i < walkers->count; i += 8)
            leaving |= left & bits_from(i, f8_eq(f8_load(exits + i), f8((float)edge)));
        left &= ~leaving;
        if (across < 0 || is_circling(batch, *trail, across)) {
            stop_at(&face->contour.edges[edge], walkers, leaving);
            stopped |= leaving;
        } else if (leaving == all_of(walkers)) {
            fold_over(batch->scene, face, edge, walkers, leaving, walkers);
            *trail = trail_to(*trail, across);
            return true;
        } else {
            Walkers others;
            fold_over(batch->scene, face, edge, walkers, leaving, &others);
            walk(batch, trail_to(*trail, across), &others);
            staying &= ~leaving;
        }
    }
    for (; stopped; stopped &= stopped - 1)
        batch->at[walkers->places[lowest_bit(stopped)]].state = SAMPLE_MOVED;
    if (staying)
        settle(batch, face, walkers, staying);
    return false;
}

// Folds walkers over one edge after another until they lie on a face. At an edge that has no
// neighbour they stop.
static void walk(Batch *batch, Trail trail, Walkers *walkers) {
    while (cross_face(batch, &trail, walkers))
        continue;
}

static void find_normals(const Batch *batch) {
    for (uint64_t left = batch->unsure; left;) {
        const int index = batch->at[lowest_bit(left)].face;
        uint64_t same = 0;
        for (uint64_t rest = left; rest; rest &= rest - 1)
            same |= (uint64_t)(batch->at[lowest_bit(rest)].face == index) << lowest_bit(rest);
        if (batch->scene->faces.at[index].normals)
            SIMD_NAME(bend_normals)(&batch->scene->faces.at[index], batch->at, same);
        left &= ~same;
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
    const F8 start = f8(0.5f * (float)(1 - grid->density) - (float)grid->margin);
    const int most_wraps = pieces_of(8, grid->size[0]);
    F8 columns = f8_load(lane_numbers), rows = f8(0);
    for (int first = 0; first < grid->count; first += TILE_POINTS) {
        Batch batch = {scene, face, at + first};
        Walkers walkers;
        walkers.count = min_int(grid->count - first, TILE_POINTS);
        for (int i = 0; i < walkers.count; i += 8, columns = f8_add(columns, f8(8))) {
            for (int wrap = 0; wrap < most_wraps; wrap++) {
                const M8 is_past = f8_ge(columns, width);
                columns = f8_sub(columns, f8_keep(is_past, width));
                rows = f8_add(rows, f8_keep(is_past, f8(1)));
            }
            const F8 s = f8_add(f8_div(f8_add(start, columns), density), f8(across));
            const F8 t = f8_add(f8_div(f8_add(start, rows), density), f8(down));
            move_to(&walkers, i,
                    (P8){f8_madd(t, f8(steps[1].x), f8_madd(s, f8(steps[0].x), f8(origin.x))),
                         f8_madd(t, f8(steps[1].y), f8_madd(s, f8(steps[0].y), f8(origin.y)))});
            for (int k = 0; k < 8; k++)
                batch.at[i + k].state = SAMPLE_IN_PLACE;
        }
        for (int i = 0; i < TILE_POINTS; i++)
            walkers.places[i] = (uint8_t)i;
        walk(&batch, (Trail){face->index, .landmark = -1}, &walkers);
        find_normals(&batch);
    }
}
