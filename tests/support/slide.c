#include "tests/support/slide.h"

static const float TRACE_EPSILON = 1 / 32.0f;
static const double RUN_UP = 3, LENGTH = 6; // a frame's move at running speed
static const double LIP_HEIGHT = 0.25, NUDGE_SINE = 0.25;

static float side_of(const BspPlane *plane, Vec3f point) {
    const float along = plane->type < 3 ? point.v[plane->type] : vec3f_dot(plane->normal, point);
    return along - plane->dist;
}

static bool is_solid(const Bsp *bsp, int node, Vec3f point) {
    while (node >= 0) {
        const BspClipnode *clip = &bsp->clipnodes.at[node];
        node = clip->children[side_of(&bsp->planes.at[clip->plane], point) < 0];
    }
    return node == CONTENTS_SOLID;
}

typedef struct {
    float fraction;
    Vec3f point;
} Mark;

static Mark mark_between(Mark a, Mark b, float part) {
    return (Mark){a.fraction + (b.fraction - a.fraction) * part,
                  vec3f_lerp(a.point, b.point, part)};
}

// False once something is hit. The engines' flaw is here: they ask what lies beyond a plane at a
// point that is still short of it, where the far side's planes need not mean anything.
static bool trace_node(const Bsp *bsp, int head, int node, Mark from, Mark to, HullTrace *trace) {
    if (node < 0)
        return true;
    const BspClipnode *clip = &bsp->clipnodes.at[node];
    const BspPlane *plane = &bsp->planes.at[clip->plane];
    const float before = side_of(plane, from.point), after = side_of(plane, to.point);
    const int near = before < 0;
    if (near == (after < 0))
        return trace_node(bsp, head, clip->children[near], from, to, trace);

    float part =
        clamp_float((before + (near ? TRACE_EPSILON : -TRACE_EPSILON)) / (before - after), 0, 1);
    Mark middle = mark_between(from, to, part);
    if (!trace_node(bsp, head, clip->children[near], from, middle, trace))
        return false;
    if (!is_solid(bsp, clip->children[!near], middle.point))
        return trace_node(bsp, head, clip->children[!near], middle, to, trace);

    while (is_solid(bsp, head, middle.point) && part >= 0.05f) {
        part -= 0.05f;
        middle = mark_between(from, to, part);
    }
    const Plane hit = bsp_plane(bsp, clip->plane);
    *trace = (HullTrace){middle.fraction, middle.point, near ? plane_flipped(hit) : hit};
    return false;
}

HullTrace hull_trace(const Bsp *bsp, int hull, Vec3f start, Vec3f end) {
    const int head = bsp->models.at[0].heads[hull];
    if (is_solid(bsp, head, start))
        return (HullTrace){0, start, .starts_solid = true};
    HullTrace trace = {1, end};
    trace_node(bsp, head, head, (Mark){0, start}, (Mark){1, end}, &trace);
    return trace;
}

// The truth, without an epsilon.
static bool is_clear(const Bsp *bsp, int node, Vec3 from, Vec3 to) {
    if (node < 0)
        return node != CONTENTS_SOLID;
    const BspClipnode *clip = &bsp->clipnodes.at[node];
    const Plane plane = bsp_plane(bsp, clip->plane);
    const double before = plane_distance(plane, from), after = plane_distance(plane, to);
    if ((before < 0) == (after < 0))
        return is_clear(bsp, clip->children[before < 0], from, to);
    const Vec3 middle = vec3_lerp(from, to, before / (before - after));
    return is_clear(bsp, clip->children[before < 0], from, middle) &&
           is_clear(bsp, clip->children[after < 0], middle, to);
}

static SlideOutcome judge_stop(const Bsp *bsp, Slide slide, Vec3 from, Vec3 move, HullTrace stop) {
    const Plane plane = stop.plane;
    const int head = bsp->models.at[0].heads[slide.hull];
    const Vec3 way = vec3_unit(move);
    const double head_on = -vec3_dot(way, plane.normal);
    if (head_on < 0.1) // too slight a turn to feel
        return SLIDE_CLEAN;
    const Vec3 past = vec3_step(from, way, plane_distance(plane, from) / head_on + 0.125);
    if (is_clear(bsp, head, from, past)) {
        // Passing within the epsilon of something real, under the plane or to one side, is a touch.
        const Vec3 end = vec3_widen(stop.end);
        const Vec3 under = vec3_step(end, plane.normal, -plane_distance(plane, end) - 0.002);
        const Vec3 aside = vec3_scale(vec3_unit(vec3_cross(way, slide.normal)), 3 * TRACE_EPSILON);
        const bool is_alone = is_clear(bsp, head, under, under) &&
                              is_clear(bsp, head, vec3_add(from, aside), vec3_add(past, aside)) &&
                              is_clear(bsp, head, vec3_sub(from, aside), vec3_sub(past, aside));
        return !is_alone ? SLIDE_GRAZE : head_on < NUDGE_SINE ? SLIDE_NUDGE : SLIDE_PHANTOM;
    }
    const Vec3 lifted = vec3_step(from, slide.normal, LIP_HEIGHT);
    return head_on > 0.5 && is_clear(bsp, head, lifted, vec3_step(lifted, way, LENGTH))
               ? SLIDE_LIP
               : SLIDE_CLEAN;
}

SlideOutcome slide_try(const Bsp *bsp, Slide slide, HullTrace *stop) {
    // The player comes to rest against the surface as in a game: by a trace into it.
    const Vec3 start = vec3_step(slide.seam, slide.direction, -RUN_UP);
    *stop = hull_trace(bsp, slide.hull, vec3_narrow(vec3_step(start, slide.normal, 0.5)),
                       vec3_narrow(vec3_step(start, slide.normal, -0.5)));
    if (stop->starts_solid || vec3_dot(stop->plane.normal, slide.normal) < 0.999)
        return SLIDE_NO_FOOTING;

    Vec3 move = vec3_scale(slide.direction, LENGTH);
    for (int bump = 0; bump < 4 && vec3_length(move) > 0.25; bump++) {
        const Vec3 from = vec3_widen(stop->end);
        move = vec3_step(move, stop->plane.normal, -vec3_dot(move, stop->plane.normal));
        *stop = hull_trace(bsp, slide.hull, stop->end, vec3_narrow(vec3_add(from, move)));
        if (stop->fraction == 1 || stop->starts_solid)
            break;
        const SlideOutcome outcome = judge_stop(bsp, slide, from, move, *stop);
        if (outcome != SLIDE_CLEAN)
            return outcome;
        move = vec3_scale(move, 1 - stop->fraction);
    }
    return SLIDE_CLEAN;
}

typedef struct {
    Arena *arena, scratch;
    const Bsp *bsp;
    int hull;
    Planes cell; // the current node's region lies behind all of these
    Slides *slides;
} Search;

typedef struct {
    Winding winding;
    bool is_solid;
} SidePart;

typedef ARRAY(SidePart) SideParts;

static void find_side_parts(Search *search, int node, Winding winding, Vec3 side,
                            SideParts *found) {
    if (!winding.count)
        return;
    if (node < 0) {
        ARRAY_PUSH(&search->scratch, found, (SidePart){winding, node == CONTENTS_SOLID});
        return;
    }
    const BspClipnode *clip = &search->bsp->clipnodes.at[node];
    const Plane plane = bsp_plane(search->bsp, clip->plane);
    Winding parts[2];
    if (winding_split(&search->scratch, winding, plane, 0.002, &parts[0], &parts[1]) == SIDE_ON)
        parts[vec3_dot(side, plane.normal) < 0] = winding;
    for (int i = 0; i < 2; i++)
        find_side_parts(search, clip->children[i], parts[i], side, found);
}

// Out over the middle of each edge: straight, and at a slant to either side.
static void add_slides(Search *search, Winding surface, Vec3 normal) {
    const Vec3 middle = winding_centroid(surface);
    for (int i = 0; i < surface.count && normal.z > -0.5; i++) {
        const Vec3 a = surface.points[i], b = surface.points[(i + 1) % surface.count];
        const Vec3 seam = vec3_lerp(a, b, 0.47), along = vec3_unit(vec3_sub(b, a));
        Vec3 out = vec3_cross(along, normal);
        if (vec3_dot(out, vec3_sub(seam, middle)) < 0)
            out = vec3_neg(out);
        for (int slant = -1; slant <= 1 && vec3_distance(a, b) > 1; slant++) {
            const Vec3 direction = vec3_unit(vec3_step(out, along, 1.3 * slant));
            ARRAY_PUSH(search->arena, search->slides,
                       (Slide){search->hull, seam, normal, direction});
        }
    }
}

// The hull's surface on a node's plane is where its two subtrees disagree.
static void search_plane(Search *search, const BspClipnode *clip, Plane plane) {
    const ArenaMark mark = arena_mark(&search->scratch);
    Winding winding = winding_of_plane(&search->scratch, plane, 65536);
    for (int i = search->cell.count - 1; i >= 0 && winding.count; i--)
        winding = winding_behind(&search->scratch, winding, search->cell.at[i], 0.002);
    SideParts fronts = {0}, backs = {0};
    find_side_parts(search, clip->children[0], winding, plane.normal, &fronts);
    for (int i = 0; i < fronts.count; i++) {
        const SidePart front = fronts.at[i];
        backs.count = 0;
        find_side_parts(search, clip->children[1], front.winding, vec3_neg(plane.normal), &backs);
        for (int k = 0; k < backs.count; k++)
            if (backs.at[k].is_solid != front.is_solid && winding_area(backs.at[k].winding) > 0.01)
                add_slides(search, backs.at[k].winding,
                           front.is_solid ? vec3_neg(plane.normal) : plane.normal);
    }
    arena_release(&search->scratch, mark);
}

static void search_node(Search *search, int node) {
    if (node < 0)
        return;
    const BspClipnode *clip = &search->bsp->clipnodes.at[node];
    const Plane plane = bsp_plane(search->bsp, clip->plane);
    search_plane(search, clip, plane);
    for (int side = 0; side < 2; side++) {
        ARRAY_PUSH(search->arena, &search->cell, side ? plane : plane_flipped(plane));
        search_node(search, clip->children[side]);
        search->cell.count--;
    }
}

void slides_find(Arena *arena, const Bsp *bsp, Slides *slides) {
    const BspModel *world = &bsp->models.at[0];
    const Box bounds = box_padded((Box){vec3_widen(world->mins), vec3_widen(world->maxs)}, 128);
    Search search = {arena, .bsp = bsp, .slides = slides};
    for (int side = 0; side < 6; side++)
        ARRAY_PUSH(arena, &search.cell, box_side(bounds, side));
    for (search.hull = 1; search.hull < bsp->format->hull_count; search.hull++)
        if (bsp->clipnodes.count)
            search_node(&search, world->heads[search.hull]);
    arena_free(&search.scratch);
}

void slides_scatter(Arena *arena, Slides *slides, int copies) {
    Random random = {1};
    const int count = slides->count;
    for (int i = 0; i < count * copies; i++) {
        Slide slide = slides->at[i % count];
        const Vec3 ahead = slide.direction, aside = vec3_cross(ahead, slide.normal);
        Vec3 offsets[2];
        for (int k = 0; k < 2; k++) {
            const double forward = random_between(&random, -2, 2);
            offsets[k] =
                vec3_step(vec3_scale(ahead, forward), aside, random_between(&random, -2, 2));
        }
        slide.seam = vec3_add(slide.seam, offsets[0]);
        slide.direction = vec3_unit(offsets[1]);
        ARRAY_PUSH(arena, slides, slide);
    }
}
