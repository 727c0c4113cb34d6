// Places samples: on the face, over its smooth edges, or out of the walls that bury them.
#include "rad/surface/footing.h"
#include "rad/surface/surfaces.h"

// Luxels often lie exactly on an edge. This far past it, they still count as on the face.
#define EDGE_EPSILON 0.05

// Off a corner, two edges are equally near. This breaks the tie against one with no neighbour.
#define CREASE_PENALTY 1.001

// A walk of two luxels crosses fewer faces than this on all but the finest meshes.
enum { MAX_CROSSINGS = 24 };

// A point on the plane of a surface.
typedef struct {
    int surface;
    Vec3 point;
    SampleState state;
} Spot;

static Vec3 edge_nearest(const Surface *surface, int edge, Vec3 point) {
    const Vec3 *corners = surface->winding.points;
    return segment_nearest(corners[edge], corners[surface_next(surface, edge)], point);
}

// How far a point is inside the face; negative if it is outside.
static double depth_in(const Surface *surface, const Footing *footing, Vec3 point) {
    double depth = 1e30;
    for (int edge = 0; edge < surface->winding.count; edge++)
        depth = min_double(depth, plane_distance(footing->rims[edge].plane, point));
    return depth;
}

// The nearest of the edges that a point is beyond, or -1.
static int edge_passed(const Surface *surface, const Footing *footing, Vec3 point) {
    int best = -1;
    double least = 1e30;
    for (int edge = 0; edge < surface->winding.count; edge++) {
        if (plane_distance(footing->rims[edge].plane, point) >= -EDGE_EPSILON)
            continue;
        const Vec3 gap = vec3_sub(edge_nearest(surface, edge, point), point);
        const double cost =
            vec3_dot(gap, gap) * (surface->neighbours[edge].surface < 0 ? CREASE_PENALTY : 1);
        if (cost < least) {
            least = cost;
            best = edge;
        }
    }
    return best;
}

// Folds a point over one edge after another until it lies on a face. At an edge that has no
// neighbour it stops.
static Spot walk(const Sampler *sampler, Spot spot) {
    for (int crossings = 0;; crossings++) {
        const Surface *surface = &sampler->scene->surfaces.at[spot.surface];
        const Footing *footing = &sampler->footings[spot.surface];
        const int edge = edge_passed(surface, footing, spot.point);
        if (edge < 0)
            return spot;
        const Neighbour across = surface->neighbours[edge];
        if (across.surface < 0 || crossings == MAX_CROSSINGS)
            return (Spot){spot.surface, edge_nearest(surface, edge, spot.point), SAMPLE_MOVED};
        const Plane leaving = footing->rims[edge].plane;
        const Plane entering = sampler->footings[across.surface].rims[across.edge].plane;
        const double beyond = -plane_distance(leaving, spot.point);
        spot.point = vec3_step(spot.point, vec3_add(leaving.normal, entering.normal), beyond);
        spot.surface = across.surface;
    }
}

// A point on an edge belongs to the lower-numbered face, so that both treat it alike.
static Spot yield_edge(const Sampler *sampler, Spot spot) {
    for (int edge = 0; edge < sampler->scene->surfaces.at[spot.surface].winding.count; edge++) {
        const Surface *surface = &sampler->scene->surfaces.at[spot.surface];
        const int across = surface->neighbours[edge].surface;
        if (across >= 0 && across < spot.surface &&
            plane_distance(sampler->footings[spot.surface].rims[edge].plane, spot.point) <
                EDGE_EPSILON &&
            vec3_distance(edge_nearest(surface, edge, spot.point), spot.point) < EDGE_EPSILON) {
            spot.surface = across;
            edge = -1; // start again, on that face
        }
    }
    return spot;
}

// Steps back from the edges that have no neighbour, square to each: so two faces that meet at a
// wall put the sample that they share at the same place.
static Vec3 keep_off_edges(const Surface *surface, const Footing *footing, Vec3 start) {
    Vec3 point = start;
    bool stepped = false;
    for (int edge = 0; edge < surface->winding.count; edge++) {
        const Rim *rim = &footing->rims[edge];
        const double shortfall = rim->inset - plane_distance(rim->plane, point);
        if (shortfall <= 0 || surface->neighbours[edge].surface >= 0)
            continue;
        const Vec3 gap = vec3_sub(edge_nearest(surface, edge, point), point);
        if (vec3_dot(gap, gap) < rim->inset * rim->inset) {
            point = vec3_step(point, rim->plane.normal, shortfall);
            stepped = true;
        }
    }
    if (!stepped || depth_in(surface, footing, point) >= -EDGE_EPSILON)
        return point;
    // In a sharp corner that leads off the face.
    const double share = 2 * footing->inset / vec3_distance(start, surface->centre);
    return vec3_lerp(start, surface->centre, clamp_double(share, 0, 1));
}

// Whether a point of a clear face needs no test: only its corners, and its edges with faces that
// are not clear, can touch a wall.
static bool is_surely_open(const Sampler *sampler, int index, Vec3 point) {
    const Surface *surface = &sampler->scene->surfaces.at[index];
    const Footing *footing = &sampler->footings[index];
    int touched = 0;
    for (int edge = 0; edge < surface->winding.count; edge++) {
        if (plane_distance(footing->rims[edge].plane, point) > WALL_CLEARANCE)
            continue;
        const int across = surface->neighbours[edge].surface;
        if (touched++ || across < 0 || !sampler->footings[across].clear)
            return false;
    }
    return true;
}

// The nearest point in the open on a surface, or on one beside it. Every face that has this sample
// asks the same question, so they agree.
static Spot dig_out(const Sampler *sampler, Spot spot) {
    const Surface *surface = &sampler->scene->surfaces.at[spot.surface];
    Spot best = {spot.surface, spot.point, SAMPLE_BURIED};
    double least = 1e30;
    // Edge -1 stands for the surface itself.
    for (int edge = -1; edge < surface->winding.count; edge++) {
        const int index = edge < 0 ? spot.surface : surface->neighbours[edge].surface;
        if (index < 0 || !sampler->footings[index].pieces.count ||
            (edge >= 0 &&
             vec3_distance(edge_nearest(surface, edge, spot.point), spot.point) > least))
            continue;
        const Footing *footing = &sampler->footings[index];
        const Vec3 point = footing_nearest(footing, spot.point);
        const double distance = vec3_distance(point, spot.point);
        if (distance < least - EDGE_EPSILON ||
            (distance < least + EDGE_EPSILON && index < best.surface)) {
            const bool is_near = distance < footing->inset + 2 * WALL_CLEARANCE;
            best = (Spot){index, point, is_near ? spot.state : SAMPLE_MOVED};
            least = distance;
        }
    }
    return best;
}

// Returns the spot lifted.
static Spot settle(const Sampler *sampler, Spot spot) {
    const Surface *surface = &sampler->scene->surfaces.at[spot.surface];
    const Footing *footing = &sampler->footings[spot.surface];
    const Vec3 point = keep_off_edges(surface, footing, spot.point);
    spot.point = vec3_step(point, surface->plane.normal, sampler->rules.lift);
    const bool is_open = (footing->clear && is_surely_open(sampler, spot.surface, point)) ||
                         (footing->pieces.count && footing_holds(sampler, footing, spot.point));
    return is_open ? spot : dig_out(sampler, spot);
}

static Spot place(const Sampler *sampler, int index, Vec3 point) {
    const Surface *surface = &sampler->scene->surfaces.at[index];
    const Footing *footing = &sampler->footings[index];
    if (footing->clear && depth_in(surface, footing, point) >= footing->inset)
        return (Spot){index, vec3_step(point, surface->plane.normal, sampler->rules.lift)};
    const Spot spot =
        settle(sampler, yield_edge(sampler, walk(sampler, (Spot){index, point, SAMPLE_IN_PLACE})));
    if (spot.state != SAMPLE_BURIED || !footing->pieces.count)
        return spot;
    return (Spot){index, footing_nearest(footing, spot.point), SAMPLE_MOVED};
}

static void set_sample(Samples *samples, int i, Spot spot, Vec3f normal) {
    samples->x[i] = (float)spot.point.x;
    samples->y[i] = (float)spot.point.y;
    samples->z[i] = (float)spot.point.z;
    samples->nx[i] = normal.x;
    samples->ny[i] = normal.y;
    samples->nz[i] = normal.z;
    samples->surface[i] = spot.surface;
    samples->state[i] = (uint8_t)spot.state;
}

SampleGrid sample_grid(const Surface *surface, int density, int margin) {
    const double step = 1.0 / density;
    const int *size = surface->extent.size;
    return (SampleGrid){step * (0.5 - margin) - 0.5,
                        step,
                        {size[0] * density + 2 * margin, size[1] * density + 2 * margin}};
}

Samples samples_place(Arena *arena, const Sampler *sampler, int surface, SampleGrid grid) {
    const Surface *surfaces = sampler->scene->surfaces.at;
    const int count = grid.size[0] * grid.size[1], padded = (count + 7) & ~7;
    float *floats = NEW_RAW(arena, float, 6 * padded);
    Samples samples = {count,
                       floats,
                       floats + padded,
                       floats + 2 * padded,
                       floats + 3 * padded,
                       floats + 4 * padded,
                       floats + 5 * padded,
                       NEW_RAW(arena, int, padded),
                       NEW_RAW(arena, uint8_t, padded)};
    Spot spot = {0};
    Vec3f normal = {0};
    for (int t = 0, i = 0; t < grid.size[1]; t++)
        for (int s = 0; s < grid.size[0]; s++, i++) {
            const Vec3 point = surface_point(&surfaces[surface], grid.first + grid.step * s,
                                             grid.first + grid.step * t);
            spot = place(sampler, surface, point);
            normal = surface_normal_at(&surfaces[spot.surface], spot.point);
            set_sample(&samples, i, spot, normal);
        }
    for (int i = count; i < padded; i++)
        set_sample(&samples, i, spot, normal);
    return samples;
}
