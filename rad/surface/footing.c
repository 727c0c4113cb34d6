// Finds the open part of each surface, by pushing it through the trees of all that could bury it.
#include "rad/surface/footing.h"

#include "rad/surface/surfaces.h"

// A face may reach this far into a wall and still count as clear: it is rounding.
#define TOUCH_EPSILON 0.04

// A smaller open piece is a sliver from the splitting, with no room for a sample.
#define LEAST_PIECE_AREA 0.05

typedef struct {
    const Bsp *bsp;
    Arena *arena;
    Vec3 offset; // of the model
    Vec3 normal; // of the surface
    Windings open;
    Ints *leaves; // or null
} Push;

// Adds the open parts of a winding, uncut if that is all of it, and returns whether it is.
static bool push_winding(Push *push, int node, Winding winding) {
    while (node >= 0) {
        const BspNode *split = &push->bsp->nodes.at[node];
        const Plane plane = plane_moved(bsp_plane(push->bsp, split->plane), push->offset);
        const Side side = winding_side(winding, plane, TOUCH_EPSILON);
        if (side == SIDE_BOTH) {
            Winding front, back;
            winding_split(push->arena, winding, plane, TOUCH_EPSILON, &front, &back);
            const int before = push->open.count;
            const bool front_open = push_winding(push, split->children[0], front);
            if (!push_winding(push, split->children[1], back) || !front_open)
                return false;
            push->open.count = before;
            ARRAY_PUSH(push->arena, &push->open, winding);
            return true;
        }
        const bool behind =
            side == SIDE_ON ? vec3_dot(plane.normal, push->normal) < 0 : side == SIDE_BACK;
        node = split->children[behind];
    }
    if (contents_are_opaque(push->bsp->leaves.at[-1 - node].contents))
        return false;
    if (push->leaves)
        ARRAY_PUSH(push->arena, push->leaves, -1 - node);
    ARRAY_PUSH(push->arena, &push->open, winding);
    return true;
}

// Cuts the blockers out of the open pieces, and lists those that took anything.
static Ints cut_blockers(const Sampler *sampler, const Surface *surface, Push *push) {
    const Scene *scene = sampler->scene;
    const Box reach = box_padded(surface->bounds, sampler->rules.lift + 1);
    Ints blockers = {0};
    push->leaves = NULL;
    for (int i = 0; i < sampler->rules.blocker_count; i++) {
        const int model = sampler->rules.blockers[i];
        if (!box_overlaps(reach, scene_model_bounds(scene, model)))
            continue;
        const Windings pieces = push->open;
        push->open = (Windings){0};
        push->offset = scene->models[model].offset;
        bool untouched = true;
        for (int piece = 0; piece < pieces.count; piece++)
            untouched &= push_winding(push, scene->bsp.models.at[model].heads[0], pieces.at[piece]);
        if (!untouched)
            ARRAY_PUSH(push->arena, &blockers, model);
    }
    return blockers;
}

static const Rim *make_rims(Arena *arena, const Surface *surface, double inset) {
    const Winding winding = surface->winding;
    Rim *rims = NEW_RAW(arena, Rim, winding.count);
    for (int i = 0; i < winding.count; i++) {
        const Vec3 along = vec3_sub(winding.points[surface_next(surface, i)], winding.points[i]);
        Plane plane = {vec3_unit(vec3_cross(along, surface->plane.normal)), 1e30};
        // Rounding tilts a short edge. Backed off to the outermost corner, it cuts nothing off.
        for (int corner = 0; corner < winding.count; corner++)
            plane.dist = min_double(plane.dist, vec3_dot(plane.normal, winding.points[corner]));
        if (vec3_dot(plane.normal, plane.normal) == 0)
            plane.dist = -1e30;
        rims[i] = (Rim){plane, min_double(inset, plane_distance(plane, surface->centre))};
    }
    return rims;
}

static Ints keep_ints(Arena *arena, Ints ints) {
    return (Ints){COPY(arena, int, ints.at, ints.count), ints.count, ints.count};
}

static void make_footing(void *context, int index, Worker *worker) {
    const Sampler *sampler = context;
    const Scene *scene = sampler->scene;
    const Surface *surface = &scene->surfaces.at[index];
    Footing *footing = &sampler->footings[index];
    if (!surface->has_lightmap)
        return;
    const double luxel = min_double(vec3_length(surface->steps[0]), vec3_length(surface->steps[1]));
    footing->inset = max_double(sampler->rules.inset * luxel, 2 * WALL_CLEARANCE);
    footing->rims = make_rims(&worker->arena, surface, footing->inset);

    const Winding lifted = winding_moved(&worker->scratch, surface->winding,
                                         vec3_scale(surface->plane.normal, sampler->rules.lift));
    Ints leaves = {0};
    Push push = {&scene->bsp, &worker->scratch, .normal = surface->plane.normal, .leaves = &leaves};
    footing->clear = push_winding(&push, scene->bsp.models.at[0].heads[0], lifted);
    footing->leaves = keep_ints(&worker->arena, leaves);
    footing->blockers = keep_ints(&worker->arena, cut_blockers(sampler, surface, &push));
    footing->clear &= !footing->blockers.count;

    footing->pieces.at = NEW_RAW(&worker->arena, Winding, push.open.count);
    for (int i = 0; i < push.open.count; i++)
        if (footing->clear || winding_area(push.open.at[i]) > LEAST_PIECE_AREA)
            footing->pieces.at[footing->pieces.count++] =
                winding_copy(&worker->arena, push.open.at[i]);
}

const Sampler *sampler_new(const Scene *scene, SampleRules rules) {
    Run *run = scene->run;
    Sampler *sampler = NEW(run->arena, Sampler, 1);
    *sampler = (Sampler){scene, rules, NEW(run->arena, Footing, scene->surfaces.count)};
    parallel_for(run->worker, scene->surfaces.count, make_footing, sampler);
    return sampler;
}

static bool ball_is_open(const Bsp *bsp, int node, Vec3 centre, double radius) {
    while (node >= 0) {
        const BspNode *split = &bsp->nodes.at[node];
        const double distance = plane_distance(bsp_plane(bsp, split->plane), centre);
        if (fabs(distance) < radius &&
            !ball_is_open(bsp, split->children[distance >= 0], centre, radius))
            return false;
        node = split->children[distance < 0];
    }
    return !contents_are_opaque(bsp->leaves.at[-1 - node].contents);
}

bool world_has_room(const Bsp *bsp, Vec3 centre, double radius) {
    return ball_is_open(bsp, bsp->models.at[0].heads[0], centre, radius);
}

bool footing_holds(const Sampler *sampler, const Footing *footing, Vec3 lifted) {
    const Scene *scene = sampler->scene;
    for (int i = 0; i < footing->blockers.count; i++) {
        const int model = footing->blockers.at[i];
        if (!ball_is_open(&scene->bsp, scene->bsp.models.at[model].heads[0],
                          vec3_sub(lifted, scene->models[model].offset), WALL_CLEARANCE))
            return false;
    }
    return world_has_room(&scene->bsp, lifted, WALL_CLEARANCE);
}

Vec3 footing_nearest(const Footing *footing, Vec3 lifted) {
    Winding best = footing->pieces.at[0];
    Vec3 nearest = best.points[0];
    double least = 1e30;
    for (int i = 0; i < footing->pieces.count; i++) {
        const Winding piece = footing->pieces.at[i];
        for (int from = piece.count - 1, to = 0; to < piece.count; from = to++) {
            const Vec3 point = segment_nearest(piece.points[from], piece.points[to], lifted);
            const Vec3 gap = vec3_sub(point, lifted);
            if (vec3_dot(gap, gap) < least) {
                least = vec3_dot(gap, gap);
                nearest = point;
                best = piece;
            }
        }
    }
    const Vec3 centre = winding_centroid(best);
    const double share = footing->inset / vec3_distance(nearest, centre);
    return vec3_lerp(nearest, centre, clamp_double(share, 0, 1));
}

bool sampler_is_clear(const Sampler *sampler, int surface) {
    return sampler->footings[surface].clear;
}

Windings sampler_pieces(const Sampler *sampler, int surface) {
    return sampler->footings[surface].pieces;
}

Ints sampler_leaves(const Sampler *sampler, int surface) {
    return sampler->footings[surface].leaves;
}

static Vec3 lift(const Sampler *sampler, int surface, Vec3 point) {
    return vec3_step(point, sampler->scene->surfaces.at[surface].plane.normal, sampler->rules.lift);
}

bool sampler_is_open(const Sampler *sampler, int surface, Vec3 point) {
    const Footing *footing = &sampler->footings[surface];
    return footing->clear || footing_holds(sampler, footing, lift(sampler, surface, point));
}

bool sampler_lift(const Sampler *sampler, int surface, Vec3 *point) {
    const Footing *footing = &sampler->footings[surface];
    const bool open = sampler_is_open(sampler, surface, *point);
    *point = lift(sampler, surface, *point);
    if (!open && footing->pieces.count)
        *point = footing_nearest(footing, *point);
    return open || footing->pieces.count;
}
