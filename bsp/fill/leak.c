#include "bsp/fill/leak.h"

#define FAR 1e6          // beyond any map
#define PROBE_STEP 1.0   // along the trail, looking for the hole
#define TAIL_LENGTH 96.0 // of the trail past the hole

typedef struct {
    double reach;
    Vec3 normal; // of what was hit
} Hit;

// How far a ray gets from the start of a stretch: to `end` if nothing seals its way.
static Hit cast(const Node *node, Vec3 origin, Vec3 direction, Hit start, double end) {
    if (node_is_leaf(node))
        return contents_seal(node->contents) ? start : (Hit){end};
    const double height = plane_distance(node->plane, origin);
    const double rate = vec3_dot(node->plane.normal, direction);
    const int near = height + rate * start.reach < 0, far = height + rate * end < 0;
    if (near == far)
        return cast(node->children[near], origin, direction, start, end);
    const Hit middle = {-height / rate, vec3_scale(node->plane.normal, near ? -1 : 1)};
    const Hit hit = cast(node->children[near], origin, direction, start, middle.reach);
    return hit.reach < middle.reach ? hit
                                    : cast(node->children[far], origin, direction, middle, end);
}

static bool in_sight(Tree survey, Vec3 a, Vec3 b) {
    return cast(survey.root, a, vec3_sub(b, a), (Hit){0}, 1).reach == 1;
}

// Turns the trail round, and leaves out each corner that can be cut.
static Trail straighten(Arena *arena, Tree survey, Trail backwards) {
    Trail trail = {NEW_RAW(arena, Vec3, backwards.count), 0, backwards.count};
    for (int at = backwards.count - 1; at >= 0;) {
        trail.at[trail.count++] = backwards.at[at];
        int next = 0;
        while (next < at - 1 && !in_sight(survey, backwards.at[at], backwards.at[next]))
            next++;
        at = at ? next : -1;
    }
    return trail;
}

// The shortest line through a point, along an axis or a diagonal, between walls that face each
// other. Walls that merely meet in a corner do not count.
static double width_at(Tree survey, Vec3 point) {
    double width = FAR;
    for (int i = 0; i < 13; i++) { // half of the 26 neighbours in a grid
        const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        const Vec3 direction = vec3_unit(vec3(x, y, z));
        const Hit ahead = cast(survey.root, point, direction, (Hit){0}, FAR);
        const Hit behind = cast(survey.root, point, vec3_neg(direction), (Hit){0}, FAR);
        if (vec3_dot(ahead.normal, behind.normal) < -0.5)
            width = min_double(width, ahead.reach + behind.reach);
    }
    return width;
}

// Whether half of the six ways from a point lead out.
static bool is_in_void(Tree survey, Vec3 point) {
    int escapes = 0;
    for (int i = 0; i < 6; i++) {
        const Vec3 direction = vec3_scale(plane_across(i / 2, 0).normal, i % 2 ? 1 : -1);
        escapes += cast(survey.root, point, direction, (Hit){0}, FAR).reach == FAR;
    }
    return escapes >= 3;
}

// Sets the hole to the last of the trail's narrowest places, and returns how far along that is.
static double find_hole(Tree survey, Leak *leak) {
    double narrowest = FAR, along = 0, walked = 0;
    leak->hole = leak->trail.at[0];
    for (int i = 0; i + 1 < leak->trail.count; i++) {
        const Vec3 from = leak->trail.at[i], to = leak->trail.at[i + 1];
        const double length = vec3_distance(from, to);
        for (int step = 0; step * PROBE_STEP < length; step++) {
            const Vec3 point = vec3_lerp(from, to, step * PROBE_STEP / length);
            const double width = width_at(survey, point);
            if (width < FAR && width < narrowest + 0.01) {
                narrowest = min_double(narrowest, width);
                along = walked + step * PROBE_STEP;
                leak->hole = point;
            }
        }
        walked += length;
    }
    return along;
}

static void shorten(Trail *trail, double length) {
    for (int i = 1; i < trail->count; i++) {
        const double leg = vec3_distance(trail->at[i - 1], trail->at[i]);
        if (leg > length) {
            trail->at[i] = vec3_lerp(trail->at[i - 1], trail->at[i], length / leg);
            trail->count = i + 1;
        }
        length -= leg;
    }
}

Leak leak_trace(Worker *worker, Tree survey, const FillRules *rules) {
    Arena *arena = &worker->arena, scratch = {0};
    Trail backwards = {0};
    Leak leak = {.entity = way_out_find(worker, &scratch, survey, rules, &backwards)};
    leak.trail = straighten(arena, survey, backwards);
    arena_free(&scratch);
    const Vec3 start = leak.trail.at[0];
    if (leak.trail.count == 1) // beyond every brush: point away from them
        ARRAY_PUSH(arena, &leak.trail,
                   vec3_step(start, vec3_unit(vec3_sub(start, box_centre(survey.bounds))), FAR));
    leak.is_in_void = is_in_void(survey, start);
    leak.hole = start;
    shorten(&leak.trail, (leak.is_in_void ? 0 : find_hole(survey, &leak)) + TAIL_LENGTH);
    return leak;
}
