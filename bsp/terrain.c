// Chooses the plane that cuts a cell of a collision hull where most faces are slopes.
//
// A slope's plane runs on through the ground around it, where it cuts other slopes into slivers and
// hangs just over them. Each costs a clipnode, and is a place for a trace to name the wrong plane.
// Terrain is mostly built on a grid, and its creases keep to axial planes when it is grown by a
// box. A cut along such a plane uses up no face, but it cuts few, and soon leaves each slope in a
// cell with its neighbours alone.
#include "bsp/splitter.h"

// With fewer planes than this in a cell, one of their own always does as well.
enum { FEWEST_TO_DIVIDE = 12 };

// A lopsided cut leaves more to be cut later: at worst this share of the planes.
#define IMBALANCE 0.02

// The faces of one plane. They cost one node on each side of a splitter that has any of them.
typedef struct {
    const SplitFace *const *faces;
    int count;
    float mins[3], maxs[3];
} Slope;

typedef struct {
    Slope *at;
    int count;
} Slopes;

static Slopes list_slopes(Arena *scratch, SplitFaces faces) {
    Slopes slopes = {NEW_RAW(scratch, Slope, faces.count), 0};
    for (int i = 0; i < faces.count; i++) {
        const SplitFace *face = faces.at[i];
        if (!i || face->plane != faces.at[i - 1]->plane)
            slopes.at[slopes.count++] =
                (Slope){faces.at + i, 0, {1e30f, 1e30f, 1e30f}, {-1e30f, -1e30f, -1e30f}};
        Slope *slope = &slopes.at[slopes.count - 1];
        slope->count++;
        for (int axis = 0; axis < 3; axis++) {
            slope->mins[axis] = min_float(slope->mins[axis], face->mins[axis]);
            slope->maxs[axis] = max_float(slope->maxs[axis], face->maxs[axis]);
        }
    }
    return slopes;
}

static Side side_of_slope(const Slope *slope, const Splitter *splitter, bool is_axial) {
    if (slope->faces[0]->plane == splitter->number)
        return SIDE_ON;
    HeightRange heights = {-splitter->plane.dist, -splitter->plane.dist};
    for (int axis = 0; axis < 3; axis++) {
        const double a = splitter->plane.normal.v[axis] * slope->mins[axis];
        const double b = splitter->plane.normal.v[axis] * slope->maxs[axis];
        heights.low += min_double(a, b);
        heights.high += max_double(a, b);
    }
    const Side of_box = heights_side(heights, ON_PLANE);
    if (of_box != SIDE_BOTH || is_axial)
        return of_box;
    unsigned side = SIDE_ON;
    for (int i = 0; i < slope->count && side != SIDE_BOTH; i++)
        side |= winding_side(slope->faces[i]->winding, splitter->plane, ON_PLANE);
    return (Side)side;
}

typedef struct {
    Splitter splitter;
    double cost;
} CostedSplitter;

// In nodes: the planes that are left on each side, and something for what lies ahead.
static void consider(CostedSplitter *best, Splitter splitter, SideCounts sides, int count) {
    const int lead = sides.front - sides.back;
    const bool is_chain = count > LONGEST_CHAIN && !divides(sides, count);
    const double cost =
        sides.front + sides.back + IMBALANCE * lead * lead / count + is_chain * count;
    if (cost < best->cost)
        *best = (CostedSplitter){splitter, cost};
}

// Sweeps along an axis, and tries a plane wherever a slope ends.
static void consider_axis(CostedSplitter *best, Arena *scratch, Slopes slopes, int axis) {
    const int count = slopes.count;
    uint64_t *starts = NEW_RAW(scratch, uint64_t, count), *ends = NEW_RAW(scratch, uint64_t, count);
    for (int i = 0; i < count; i++) {
        starts[i] = (uint64_t)sort_key_of_float(slopes.at[i].mins[axis]) << 32 | (uint32_t)i;
        ends[i] = (uint64_t)sort_key_of_float(slopes.at[i].maxs[axis]) << 32 | (uint32_t)i;
    }
    sort_u64(scratch, starts, count);
    sort_u64(scratch, ends, count);
    for (int started = 0, ended = 0; ended < count;) {
        const double end = slopes.at[(uint32_t)ends[ended]].maxs[axis], near = floor(end + 0.5);
        const double dist = fabs(end - near) < ON_PLANE / 2 ? near + 0.0 : end;
        while (ended < count && slopes.at[(uint32_t)ends[ended]].maxs[axis] < dist + ON_PLANE)
            ended++;
        while (started < count && slopes.at[(uint32_t)starts[started]].mins[axis] < dist - ON_PLANE)
            started++;
        if (ended < count && started > 0 && started < count)
            consider(best, (Splitter){plane_across(axis, dist), -1},
                     (SideCounts){count - ended, started}, count);
    }
}

// Gives up once the planes that are left would cost too much even if none of them were cut.
static void consider_candidate(CostedSplitter *best, Slopes slopes, Splitter splitter) {
    const bool is_axial = normal_axis(splitter.plane.normal) != OBLIQUE;
    SideCounts sides = {0};
    for (int i = 0; i < slopes.count; i++) {
        if (slopes.count - 1 + sides.cut >= best->cost)
            return;
        const Side side = side_of_slope(&slopes.at[i], &splitter, is_axial);
        sides.front += (side & SIDE_FRONT) != 0;
        sides.back += (side & SIDE_BACK) != 0;
        sides.cut += side == SIDE_BOTH;
    }
    consider(best, splitter, sides, slopes.count);
}

Splitter terrain_splitter(Arena *scratch, SplitCandidates candidates, SplitFaces faces) {
    const Slopes slopes = list_slopes(scratch, faces);
    CostedSplitter best = {.cost = INFINITY};
    for (int axis = 0; axis < 2 && slopes.count >= FEWEST_TO_DIVIDE; axis++)
        consider_axis(&best, scratch, slopes, axis);
    for (int i = 0; i < candidates.count; i++)
        consider_candidate(&best, slopes,
                           (Splitter){*candidates.at[i].plane, candidates.at[i].number});
    return best.splitter;
}
