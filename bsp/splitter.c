// Chooses the plane that cuts a cell next. Each plane that has faces on it is a candidate, and is
// costed by the faces that it cuts and uses up, and by the shape of the two cells that it leaves.
#include "bsp/splitter.h"

// Trying more planes than these at a node made trees no better.
enum { MAX_AXIAL_CANDIDATES = 64, MAX_OBLIQUE_CANDIDATES = 12 };

// With fewer faces, counting them all is quicker than working out when to stop.
enum { FEWEST_TO_BOUND = 32 };

// What a splitter costs, in cut faces. Those marked * are multiplied by the square root of the
// number of faces in the cell, as the cuts of a typical plane are.
typedef struct {
    double each_used;  // a face that lies on the plane
    double one_sided;  // all the other faces are on one side
    double area_used;  // * the share of all area that lies on the plane
    double off_centre; // * squared; 1 at the cell's edge
    double across;     // * the cell's length across the plane, over its greatest
    double oblique;    // *
} SplitWeights;

// Both were tuned on 19 real maps. Structure is cut into compact cells, for the least area in the
// PVS at a given number of portals. All else is cut for the fewest nodes.
static const SplitWeights for_vis = {
    .one_sided = -2, .off_centre = 0.3, .across = -0.7, .oblique = 0.2};
static const SplitWeights for_size = {.each_used = -0.2, .one_sided = -4, .area_used = -0.7};

// Lists the planes of the faces of the lowest order, and leaves `faces` with those that must be
// used.
static SplitCandidates list_candidates(Arena *scratch, const Planes *planes, SplitFaces *faces) {
    SplitCandidates candidates = {NEW_RAW(scratch, SplitCandidate, faces->count), 0};
    const SplitFace **needed = NEW_RAW(scratch, const SplitFace *, faces->count);
    int needed_count = 0, plane = -1, count = 0;
    float area = 0;
    for (int i = 0; i < faces->count && faces->at[i]->order == faces->at[0]->order; i++) {
        const SplitFace *face = needed[needed_count] = faces->at[i];
        needed_count += !face->is_optional;
        const int is_same = face->plane == plane; // too random to branch on
        candidates.count += 1 - is_same;
        SplitCandidate *candidate = &candidates.at[candidates.count - 1];
        candidate->number = plane = face->plane;
        candidate->count = count = is_same * count + 1;
        candidate->area = area = (float)is_same * area + face->area;
    }
    for (int i = 0; i < candidates.count; i++) {
        SplitCandidate *candidate = &candidates.at[i];
        candidate->plane = &planes->at[candidate->number];
        candidate->axis = normal_axis(candidate->plane->normal);
    }
    *faces = (SplitFaces){needed, needed_count};
    return candidates;
}

// In a cell that is too large, keeps only the planes that leave half the allowed size on each side.
static void keep_central(SplitCandidates *candidates, const SplitterRules *rules, Box cell) {
    const double margin = rules->max_node_size / 2.0 - ON_PLANE;
    int kept = 0;
    for (int i = 0; i < candidates->count; i++) {
        const SplitCandidate candidate = candidates->at[i];
        const double dist = candidate.plane->dist;
        if (candidate.axis != OBLIQUE && dist - cell.mins.v[candidate.axis] >= margin &&
            cell.maxs.v[candidate.axis] - dist >= margin)
            candidates->at[kept++] = candidate;
    }
    if (kept)
        candidates->count = kept;
}

// Keeps the planes with the most area on them, so that the work per face is bounded.
static void keep_largest(Arena *scratch, SplitCandidates *candidates) {
    if (candidates->count <= MAX_OBLIQUE_CANDIDATES)
        return;
    int room[2] = {MAX_AXIAL_CANDIDATES, MAX_OBLIQUE_CANDIDATES}, wanted[2] = {0, 0};
    for (int i = 0; i < candidates->count; i++)
        wanted[candidates->at[i].axis == OBLIQUE]++;
    if (wanted[0] <= room[0] && wanted[1] <= room[1])
        return;
    uint64_t *keys = NEW_RAW(scratch, uint64_t, candidates->count);
    for (int i = 0; i < candidates->count; i++)
        keys[i] = (uint64_t)sort_key_of_float(-candidates->at[i].area) << 32 | (uint32_t)i;
    sort_u64(scratch, keys, candidates->count);
    SplitCandidates kept = {NEW_RAW(scratch, SplitCandidate, room[0] + room[1]), 0};
    for (int i = 0; i < candidates->count; i++) {
        const SplitCandidate candidate = candidates->at[(uint32_t)keys[i]];
        if (room[candidate.axis == OBLIQUE]-- > 0)
            kept.at[kept.count++] = candidate;
    }
    *candidates = kept;
}

typedef struct {
    const SplitWeights *weights;
    Vec3 centre, size; // of the cell
    double area;       // of all candidates
} CostScale;

// The part of a candidate's cost that goes with the root of the number of faces.
static double shape_of(const CostScale *scale, const SplitCandidate *candidate) {
    const SplitWeights *weights = scale->weights;
    const Plane plane = *candidate->plane;
    const double from_area = weights->area_used * candidate->area / scale->area;
    if (weights == &for_size)
        return from_area;
    const double length = vec3_dot(scale->size, vec3_abs(plane.normal)) + 1;
    const double off_centre = 2 * plane_distance(plane, scale->centre) / length;
    return from_area + weights->off_centre * off_centre * off_centre +
           weights->across * length / (vec3_greatest(scale->size) + 1) +
           weights->oblique * (candidate->axis == OBLIQUE);
}

static double cost_of(const CostScale *scale, const SplitCandidate *candidate) {
    const SplitWeights *weights = scale->weights;
    const SideCounts sides = candidate->sides;
    const double total = sides.front + sides.back + 1, root = sqrt(total);
    // Balance counts for little in a small cell, and in a large one keeps the tree shallow.
    const double lopsided = (sides.front - sides.back) / total;
    const double balance = (0.1 * root + 0.01 * total) * lopsided * lopsided;
    return sides.cut - sqrt(candidate->count) + weights->each_used * candidate->count +
           weights->one_sided * !min_int(sides.front, sides.back) +
           shape_of(scale, candidate) * root + balance;
}

// With more cuts than this, a candidate must cost more than `least`.
static int most_cuts(const CostScale *scale, const SplitCandidate *candidate, int faces,
                     double least) {
    const double rest = scale->weights->each_used * candidate->count - sqrt(candidate->count) +
                        min_double(0, shape_of(scale, candidate)) * sqrt(2 * faces + 1);
    return (int)clamp_double(least - rest + 0.01, 0, faces); // with room for rounding
}

typedef struct {
    const SplitCandidate *best;
    double least;
    bool is_chain; // there are many faces, and no candidate so far divides them
} SplitterSearch;

// All the candidates are axial, or all oblique.
static void weigh(SplitterSearch *search, Simd simd, const CostScale *scale, SplitFaces faces,
                  SplitCandidate *const *candidates, int count) {
    const bool is_bounded = !search->is_chain && faces.count > FEWEST_TO_BOUND;
    for (int i = 0; i < count; i++)
        candidates[i]->most_cuts =
            is_bounded ? most_cuts(scale, candidates[i], faces.count, search->least) : faces.count;
    (candidates[0]->axis == OBLIQUE ? SIMD_PICK(simd, count_oblique)
                                    : SIMD_PICK(simd, count_axial))(faces, candidates, count);
    for (int i = 0; i < count; i++) {
        const SplitCandidate *candidate = candidates[i];
        if (candidate->sides.cut > candidate->most_cuts)
            continue;
        const double cost = cost_of(scale, candidate);
        search->is_chain &= !divides(candidate->sides, faces.count);
        if (cost < search->least || (cost == search->least && candidate < search->best)) {
            search->best = candidate;
            search->least = cost;
        }
    }
}

// Across the middle of the longest axis of the faces' bounds, on the grid.
static Plane halving(SplitFaces faces) {
    Box box = box_empty();
    for (int i = 0; i < faces.count; i++)
        box = box_union(box, winding_bounds(faces.at[i]->winding));
    const int axis = vec3_major_axis(box_size(box));
    return plane_across(axis, floor(box_centre(box).v[axis] + 0.5) + 0.0);
}

static Splitter splitter_of(const SplitterRules *rules, int number) {
    return (Splitter){rules->planes->at[number], number};
}

static Splitter cheapest(Arena *scratch, const SplitterRules *rules, const CostScale *scale,
                         SplitCandidates candidates, SplitFaces faces) {
    SplitCandidate **axial = NEW_RAW(scratch, SplitCandidate *, 2 * candidates.count);
    SplitCandidate **oblique = axial + candidates.count;
    int obliques = 0;
    for (int i = 0; i < candidates.count; i++) {
        axial[i - obliques] = oblique[obliques] = &candidates.at[i];
        obliques += candidates.at[i].axis == OBLIQUE;
    }
    SplitterSearch search = {candidates.at, INFINITY, faces.count > LONGEST_CHAIN};
    for (int i = 0, count = candidates.count - obliques; i < count; i += LANES)
        weigh(&search, rules->simd, scale, faces, axial + i, min_int(count - i, LANES));
    for (int i = 0; i < obliques; i += LANES)
        weigh(&search, rules->simd, scale, faces, oblique + i, min_int(obliques - i, LANES));
    if (search.is_chain) {
        const Plane plane = halving(faces);
        SplitCandidate middle = {&plane, -1, normal_axis(plane.normal), .most_cuts = faces.count};
        SIMD_PICK(rules->simd, count_axial)(faces, &(SplitCandidate *){&middle}, 1);
        if (divides(middle.sides, faces.count))
            return (Splitter){plane, -1};
    }
    return splitter_of(rules, search.best->number);
}

// A slope is neither level nor upright.
static bool is_mostly_slopes(SplitCandidates candidates) {
    int slopes = 0;
    for (int i = 0; i < candidates.count; i++)
        slopes += (candidates.at[i].axis == OBLIQUE) & (candidates.at[i].plane->normal.z != 0);
    return 2 * slopes > candidates.count;
}

Splitter splitter_choose(Arena *scratch, const SplitterRules *rules, SplitFaces faces, Box cell) {
    const SplitFace *first = faces.at[0], *last = faces.at[faces.count - 1];
    if (first->plane == last->plane && first->order == last->order)
        return splitter_of(rules, first->plane);
    const ArenaMark mark = arena_mark(scratch);
    const bool is_for_vis = rules->for_vis && first->order == 0;
    CostScale scale = {is_for_vis ? &for_vis : &for_size, box_centre(cell), box_size(cell), 1};
    SplitCandidates candidates = list_candidates(scratch, rules->planes, &faces);
    for (int i = 0; i < candidates.count; i++)
        scale.area += candidates.at[i].area;
    const bool is_terrain = rules->for_collision && is_mostly_slopes(candidates);
    if (rules->max_node_size)
        keep_central(&candidates, rules, cell);
    if (!rules->exhaustive)
        keep_largest(scratch, &candidates);
    const Splitter best = is_terrain ? terrain_splitter(scratch, candidates, faces)
                                     : cheapest(scratch, rules, &scale, candidates, faces);
    arena_release(scratch, mark);
    return best;
}
