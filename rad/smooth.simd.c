// The smoothed normals at points of a face, eight at a time.
#include "rad/lanes.h"
#include "rad/placement.h"

// The face is a fan of triangles from its centre, two to an edge.
static ALWAYS_INLINE V8 normals_at(const LitFace *face, V8 points) {
    const Contour *contour = &face->contour;
    const int count = face->winding.count;
    const V8 ways = v8_sub(points, v8_of(contour->origin)),
             centre = v8_of(face->normals[2 * count]);
    const F8 x = f8_sub(v8_dot(ways, v8_of(contour->axes[0])), f8(contour->centre.x));
    const F8 y = f8_sub(v8_dot(ways, v8_of(contour->axes[1])), f8(contour->centre.y));
    V8 normals = centre;
    for (int i = count - 1; i >= 0; i--) {
        const int next = face_next(face, i);
        const Vec2f from = vec2f_sub(contour->edges[i].start, contour->centre);
        const Vec2f to = vec2f_sub(contour->edges[next].start, contour->centre);
        const float area = to.x * from.y - to.y * from.x;
        // Each is twice the area between the point and the other corner's spoke.
        const F8 share_to = f8_sub(f8_mul(x, f8(from.y)), f8_mul(y, f8(from.x)));
        const F8 share_from = f8_sub(f8_mul(y, f8(to.x)), f8_mul(x, f8(to.y)));
        const F8 lesser = f8_min(share_from, share_to);
        const F8 of_corner = f8_div(f8_abs(f8_sub(share_from, share_to)), f8(area));
        const F8 of_middle = f8_div(lesser, f8(area / 2));
        const V8 corner = v8_select(f8_gt(share_from, share_to), v8_of(face->normals[2 * i]),
                                    v8_of(face->normals[2 * next]));
        const V8 blend =
            v8_add(v8_add(v8_scale(centre, f8_sub(f8_sub(f8(1), of_corner), of_middle)),
                          v8_scale(corner, of_corner)),
                   v8_scale(v8_of(face->normals[2 * i + 1]), of_middle));
        if (area >= 1e-9f)
            normals = v8_select(f8_ge(lesser, f8(0)), blend, normals);
    }
    const F8 lengths = f8_max(v8_length(normals), f8(1e-30f));
    return (V8){f8_div(normals.x, lengths), f8_div(normals.y, lengths), f8_div(normals.z, lengths)};
}

void SIMD_NAME(bend_normals)(const LitFace *face, GridPoint *at, uint64_t samples) {
    GridTile tile;
    grid_tile_fill(&tile, at, samples);
    float x[TILE_POINTS], y[TILE_POINTS], z[TILE_POINTS];
    for (int i = 0; i < tile.points.count; i += 8)
        v8_store(x + i, y + i, z + i, normals_at(face, tile_points(&tile.points, i)));
    for (int i = 0; i < tile.points.count; i++)
        at[tile.places[i]].normal = vec3f(x[i], y[i], z[i]);
}
