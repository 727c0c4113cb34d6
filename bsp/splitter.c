// Chooses the plane that cuts a cell next. Each plane that has faces on it is a candidate, and is
// costed by the faces that it cuts and uses up, and by the shape of the two cells that it leaves.
#include "bsp/splitter.h"

// Trying more planes than these at a node made trees no better.
enum { MAX_AXIAL_CANDIDATES = 64, MAX_OBLIQUE_CANDIDATES = 12 };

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

static SplitCandidates list_candidates(Arena *scratch, const Planes *planes, SplitFaces faces) {
    SplitCandidates candidates = {NEW_RAW(scratch, SplitCandidate, faces.count), 0};
    for (int i = 0; i < faces.count && faces.at[i].order == faces.at[0].order; i++) {
        const SplitFace *face = &faces.at[i];
        if (!i || face->plane != faces.at[i - 1].plane)
            candidates.at[candidates.count++] = (SplitCandidate){
                .plane = face->plane, .axis = normal_axis(planes->at[face->plane].normal)};
        SplitCandidate *candidate = &candidates.at[candidates.count - 1];
        candidate->count++;
        candidate->area += face->area;
    }
    return candidates;
}

// In a cell that is too large, keeps only the planes that leave half the allowed size on each side.
static void keep_central(SplitCandidates *candidates, const SplitterRules *rules, Box cell) {
    const double margin = rules->max_node_size / 2.0 - ON_PLANE;
    int kept = 0;
    for (int i = 0; i < candidates->count; i++) {
        const SplitCandidate candidate = candidates->at[i];
        const double dist = rules->planes->at[candidate.plane].dist;
        if (candidate.axis != OBLIQUE && dist - cell.mins.v[candidate.axis] >= margin &&
            cell.maxs.v[candidate.axis] - dist >= margin)
            candidates->at[kept++] = candidate;
    }
    if (kept)
        candidates->count = kept;
}

// Keeps the planes with the most area on them, so that the work per face is bounded.
static void keep_largest(Arena *scratch, SplitCandidates *candidates) {
    int room[2] = {MAX_AXIAL_CANDIDATES, MAX_OBLIQUE_CANDIDATES}, wanted[2] = {0, 0};
    for (int i = 0; i < candidates->count; i++)
        wanted[candidates->at[i].axis == OBLIQUE]++;
    if (wanted[0] <= room[0] && wanted[1] <= room[1])
        return;
    uint64_t *keys = NEW_RAW(scratch, uint64_t, candidates->count);
    for (int i = 0; i < candidates->count; i++)
        keys[i] = (uint64_t)sort_key_of_float(-candidates->at[i].area) << 32 | (uint32_t)i;
    sort_u64(scratch, keys, candidates->count);
    SplitCandidates kept = {NEW_RAW(scratch, SplitCandidate, candidates->count), 0};
    for (int i = 0; i < candidates->count; i++) {
        const SplitCandidate candidate = candidates->at[(uint32_t)keys[i]];
        if (room[candidate.axis == OBLIQUE]-- > 0)
            kept.at[kept.count++] = candidate;
    }
    *candidates = kept;
}

// Of the faces that count: those of the lowest order.
static FaceColumns columns_of(Arena *scratch, SplitFaces faces) {
    FaceColumns columns = {.faces = NEW_RAW(scratch, const SplitFace *, faces.count)};
    for (int i = 0; i < faces.count && faces.at[i].order == faces.at[0].order; i++)
        if (!faces.at[i].is_optional)
            columns.faces[columns.count++] = &faces.at[i];
    const int room = (columns.count + COLUMN_LANES - 1) / COLUMN_LANES * COLUMN_LANES;
    float *block = NEW_RAW(scratch, float, 6 * room);
    const SplitFace padding = {.mins = {1e30f, 1e30f, 1e30f}, .maxs = {-1e30f, -1e30f, -1e30f}};
    for (int axis = 0; axis < 3; axis++) {
        columns.mins[axis] = block + 2 * axis * room;
        columns.maxs[axis] = columns.mins[axis] + room;
    }
    for (int i = 0; i < room; i++) {
        const SplitFace *face = i < columns.count ? columns.faces[i] : &padding;
        for (int axis = 0; axis < 3; axis++) {
            columns.mins[axis][i] = face->mins[axis];
            columns.maxs[axis][i] = face->maxs[axis];
        }
    }
    return columns;
}

typedef struct {
    const SplitWeights *weights;
    Vec3 centre, size; // of the cell
    double area;       // of all candidates
} CostScale;

static double cost_of(const CostScale *scale, const SplitCandidate *candidate, Plane plane,
                      SideCounts sides) {
    const SplitWeights *weights = scale->weights;
    const double total = sides.front + sides.back + 1, root = sqrt(total);
    const double length = vec3_dot(scale->size, vec3_abs(plane.normal)) + 1;
    const double off_centre = 2 * plane_distance(plane, scale->centre) / length;
    const double shape = weights->area_used * candidate->area / scale->area +
                         weights->off_centre * off_centre * off_centre +
                         weights->across * length / (vec3_greatest(scale->size) + 1) +
                         weights->oblique * (candidate->axis == OBLIQUE);
    // Balance counts for little in a small cell, and in a large one keeps the tree shallow.
    const double lopsided = (sides.front - sides.back) / total;
    const double balance = (0.1 * root + 0.01 * total) * lopsided * lopsided;
    return sides.cut - sqrt(candidate->count) + weights->each_used * candidate->count +
           weights->one_sided * (!sides.front || !sides.back) + shape * root + balance;
}

// Across the middle of the longest axis of the faces' bounds, on the grid.
static Splitter halving(const FaceColumns *columns) {
    Box box = box_empty();
    for (int i = 0; i < columns->count; i++)
        box = box_union(box, winding_bounds(columns->faces[i]->winding));
    const int axis = vec3_major_axis(box_size(box));
    return (Splitter){plane_across(axis, floor(box_centre(box).v[axis] + 0.5) + 0.0), -1};
}

static SideCounts sides_of(const SplitterRules *rules, const FaceColumns *columns,
                           const Splitter *splitter) {
    return SIMD_PICK(rules->simd, count_sides)(columns, &splitter->plane, splitter->number);
}

static Splitter splitter_of(const SplitterRules *rules, int number) {
    return (Splitter){rules->planes->at[number], number};
}

static Splitter cheapest(const SplitterRules *rules, const CostScale *scale,
                         SplitCandidates candidates, const FaceColumns *columns) {
    int best = candidates.at[0].plane;
    double least = 1e30;
    bool is_chain = columns->count > LONGEST_CHAIN;
    for (int i = 0; i < candidates.count; i++) {
        const Splitter splitter = splitter_of(rules, candidates.at[i].plane);
        const SideCounts sides = sides_of(rules, columns, &splitter);
        const double cost = cost_of(scale, &candidates.at[i], splitter.plane, sides);
        is_chain &= !divides(sides, columns->count);
        if (cost < least) {
            least = cost;
            best = splitter.number;
        }
    }
    if (is_chain) {
        const Splitter middle = halving(columns);
        if (divides(sides_of(rules, columns, &middle), columns->count))
            return middle;
    }
    return splitter_of(rules, best);
}

// A slope is neither level nor upright.
static bool is_mostly_slopes(const Planes *planes, SplitCandidates candidates) {
    int slopes = 0;
    for (int i = 0; i < candidates.count; i++)
        slopes +=
            candidates.at[i].axis == OBLIQUE && planes->at[candidates.at[i].plane].normal.z != 0;
    return 2 * slopes > candidates.count;
}

Splitter splitter_choose(Arena *scratch, const SplitterRules *rules, SplitFaces faces, Box cell) {
    if (faces.count == 1)
        return splitter_of(rules, faces.at[0].plane);
    const ArenaMark mark = arena_mark(scratch);
    const bool is_for_vis = rules->for_vis && faces.at[0].order == 0;
    CostScale scale = {is_for_vis ? &for_vis : &for_size, box_centre(cell), box_size(cell), 1};
    SplitCandidates candidates = list_candidates(scratch, rules->planes, faces);
    for (int i = 0; i < candidates.count; i++)
        scale.area += candidates.at[i].area;
    const bool is_terrain = rules->for_collision && is_mostly_slopes(rules->planes, candidates);
    if (rules->max_node_size)
        keep_central(&candidates, rules, cell);
    if (!rules->exhaustive)
        keep_largest(scratch, &candidates);
    const FaceColumns columns = columns_of(scratch, faces);
    const Splitter best = is_terrain
                              ? terrain_splitter(scratch, rules->planes, candidates, &columns)
                              : cheapest(rules, &scale, candidates, &columns);
    arena_release(scratch, mark);
    return best;
}
