// Whether points are in the open, and the way there for those that are buried, eight at a time.
#include "rad/lanes.h"
#include "rad/placement.h"

// Which of the balls round the points touch a leaf that buries. A set of lanes has a bit for each.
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

// Which lifted points of a face touch the world's walls or the blockers.
static ALWAYS_INLINE unsigned find_buried(const Scene *scene, const OpenArea *area, V8 points,
                                          unsigned lanes) {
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

// From each point to the nearest of a segment.
static ALWAYS_INLINE V8 way_to_segment(V8 points, Vec3 from, Vec3 to) {
    const Vec3f along = vec3_narrow(vec3_sub(to, from));
    const V8 start = v8_sub(v8_of(vec3_narrow(from)), points);
    const F8 shares = f8_div(v8_dot(start, v8_of(along)), f8(-vec3f_dot(along, along)));
    return v8_add(start, v8_scale(v8_of(along), f8_clamp(shares, f8(0), f8(1))));
}

// Moves lifted points into the open area of a face, which has room: to the nearest edge of a piece,
// and a little towards its centre.
static void move_into(const Scene *scene, const LitFace *face, V8 *points) {
    const OpenArea *area = &face->open;
    // A clear face is its own piece, but is not lifted.
    const Vec3 lift =
        vec3_scale(face->plane.normal, area->is_clear ? scene->rules->samples.lift : 0);
    const Vec3f centre = vec3_narrow(vec3_add(face->centre, lift));
    V8 best = v8(0, 0, 0), centres = *points;
    F8 least = f8(INFINITY);
    for (int i = 0; i < (area->is_clear ? 1 : area->pieces.count); i++) {
        const Winding piece = area->is_clear ? face->winding : area->pieces.at[i];
        const F8 before = least;
        for (int from = piece.count - 1, to = 0; to < piece.count; from = to++) {
            const V8 way = way_to_segment(*points, vec3_add(piece.points[from], lift),
                                          vec3_add(piece.points[to], lift));
            const F8 squares = v8_dot(way, way);
            const M8 is_best = f8_lt(squares, least);
            best = v8_select(is_best, way, best);
            least = f8_select(is_best, f8_mul(squares, f8(FIRST_BONUS)), least);
        }
        centres = v8_select(f8_lt(least, before), v8_of(area->is_clear ? centre : area->centres[i]),
                            centres);
    }
    const V8 nearest = v8_add(*points, best), inwards = v8_sub(centres, nearest);
    const F8 shares = f8_min(f8_div(f8(area->inset), v8_length(inwards)), f8(1));
    *points = v8_add(nearest, v8_scale(inwards, shares));
}

// Where eight buried points have come to.
typedef struct {
    V8 points;
    F8 faces;
    unsigned freed, moved; // the second went further than their inset
} Escape;

// The nearest points in the open on a face, or on those beside it. Every face that has a sample
// asks the same question, so they agree.
static ALWAYS_INLINE Escape dig_out(const Scene *scene, const LitFace *face, V8 starts,
                                    unsigned lanes) {
    const Vec3 *corners = face->winding.points;
    Escape escape = {starts, f8((float)face->index)};
    F8 least = f8(INFINITY);
    // Edge -1 stands for the face itself.
    for (int edge = -1; edge < face->winding.count; edge++) {
        const int index = edge < 0 ? face->index : face->neighbours[edge].face;
        if (index < 0 || !area_has_room(&scene->faces.at[index].open))
            continue;
        M8 tried = m8_of_bits(lanes);
        if (edge >= 0)
            tried = m8_and(tried, f8_le(v8_length(way_to_segment(starts, corners[edge],
                                                                 corners[face_next(face, edge)])),
                                        least));
        if (!m8_any(tried))
            continue;
        const OpenArea *area = &scene->faces.at[index].open;
        V8 points = starts;
        move_into(scene, &scene->faces.at[index], &points);
        const F8 distances = v8_length(v8_sub(points, starts));
        const F8 margins =
            f8_select(f8_lt(f8((float)index), escape.faces), f8(EDGE_EPSILON), f8(-EDGE_EPSILON));
        const M8 is_best = m8_and(tried, f8_lt(distances, f8_add(least, margins)));
        const unsigned far = m8_bits(f8_ge(distances, f8(area->inset + 2 * WALL_CLEARANCE)));
        escape.points = v8_select(is_best, points, escape.points);
        escape.faces = f8_select(is_best, f8((float)index), escape.faces);
        escape.freed |= m8_bits(is_best);
        escape.moved ^= (escape.moved ^ far) & m8_bits(is_best);
        least = f8_select(is_best, distances, least);
    }
    return escape;
}

void SIMD_NAME(keep_in_open)(const Scene *scene, const LitFace *face, const LitFace *home,
                             GridPoint *at, uint64_t samples) {
    GridTile tile;
    grid_tile_fill(&tile, at, samples);
    for (int first = 0; first < tile.points.count; first += 8) {
        V8 points = tile_points(&tile.points, first);
        unsigned buried = first_lanes(tile.points.count - first);
        if (area_has_room(&face->open))
            buried = find_buried(scene, &face->open, points, buried);
        if (!buried)
            continue;
        Escape escape = dig_out(scene, face, points, buried);
        if (buried & ~escape.freed && area_has_room(&home->open)) {
            move_into(scene, home, &points);
            escape =
                (Escape){v8_select(m8_of_bits(escape.freed), escape.points, points),
                         f8_select(m8_of_bits(escape.freed), escape.faces, f8((float)home->index)),
                         buried, escape.moved | ~escape.freed};
        }
        float x[8], y[8], z[8], faces[8];
        v8_store(x, y, z, escape.points);
        f8_store(faces, escape.faces);
        for (; buried; buried &= buried - 1) {
            const int i = lowest_bit(buried);
            GridPoint *sample = &at[tile.places[first + i]];
            const SampleState state = escape.moved >> i & 1 ? SAMPLE_MOVED : sample->state;
            *sample = (GridPoint){vec3f(x[i], y[i], z[i]),
                                  vec3_narrow(scene->faces.at[(int)faces[i]].plane.normal),
                                  (int)faces[i], escape.freed >> i & 1 ? state : SAMPLE_BURIED};
        }
    }
}

bool SIMD_NAME(area_holds)(const Scene *scene, const OpenArea *area, Vec3f lifted) {
    return !find_buried(scene, area, v8_of(lifted), 1);
}

Vec3f SIMD_NAME(area_nearest)(const Scene *scene, const LitFace *face, Vec3f lifted) {
    V8 points = v8_of(lifted);
    move_into(scene, face, &points);
    return v8_first(points);
}

bool SIMD_NAME(ball_is_open)(const Scene *scene, Vec3f centre, float radius) {
    const V8 points = v8_of(centre);
    return !touch_walls(scene, scene->bsp.models.at[0].heads[0], &points, radius, 1);
}
