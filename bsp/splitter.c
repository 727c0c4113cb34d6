#include "bsp/splitter.h"

#include "bsp/tolerances.h"
#include "bsp/tune.h"

enum {
    LANES = 8, // the counting loops are written in blocks that compilers turn into vectors
    MAX_AXIAL_CANDIDATES = 64,
    MAX_OBLIQUE_CANDIDATES = 16,
};

// The facets of one plane.
typedef struct {
    int plane;
    int axis; // or OBLIQUE
    int count;
    float area;
} Candidate;

typedef struct {
    Candidate *at;
    int count;
} Candidates;

// The bounds of the facets that count, an array a side, padded to whole blocks.
typedef struct {
    float *mins[3], *maxs[3];
    const Facet **facets;
    int count, padded;
} Columns;

typedef struct {
    int front, back; // facets with a part on that side
    int cut;
} Tallies;

static Candidates list_candidates(Arena *scratch, const Planes *planes, Facets facets) {
    Candidates candidates = {NEW_RAW(scratch, Candidate, facets.count), 0};
    for (int i = 0; i < facets.count && facets.at[i].order == facets.at[0].order; i++) {
        const Facet *facet = &facets.at[i];
        if (!i || facet->plane != facets.at[i - 1].plane)
            candidates.at[candidates.count++] =
                (Candidate){.plane = facet->plane, .axis = normal_axis(planes->at[facet->plane].normal)};
        Candidate *candidate = &candidates.at[candidates.count - 1];
        candidate->count++;
        candidate->area += facet->area;
    }
    return candidates;
}

// In a cell that is too large, keeps only the planes that leave half the allowed size on each side.
static void keep_central(Candidates *candidates, const SplitterRules *rules, Box cell) {
    const double margin = rules->max_node_size / 2.0 - ON_PLANE;
    int kept = 0;
    for (int i = 0; i < candidates->count; i++) {
        const Candidate candidate = candidates->at[i];
        const double dist = rules->planes->at[candidate.plane].dist;
        if (candidate.axis < 3 && dist - cell.mins.v[candidate.axis] >= margin &&
            cell.maxs.v[candidate.axis] - dist >= margin)
            candidates->at[kept++] = candidate;
    }
    if (kept)
        candidates->count = kept;
}

// Keeps the planes with the most area on them, so that the work per facet is bounded.
static void keep_largest(Arena *scratch, Candidates *candidates) {
    uint64_t *keys = NEW_RAW(scratch, uint64_t, candidates->count);
    for (int i = 0; i < candidates->count; i++)
        keys[i] = (uint64_t)sort_key_of_float(-candidates->at[i].area) << 32 | (uint32_t)i;
    sort_u64(scratch, keys, candidates->count);
    Candidates kept = {NEW_RAW(scratch, Candidate, candidates->count), 0};
    int room[2] = {(int)TUNE(0, MAX_AXIAL_CANDIDATES), (int)TUNE(1, MAX_OBLIQUE_CANDIDATES)};
    for (int i = 0; i < candidates->count; i++) {
        const Candidate candidate = candidates->at[(uint32_t)keys[i]];
        if (room[candidate.axis > 2]-- > 0)
            kept.at[kept.count++] = candidate;
    }
    *candidates = kept;
}

static Columns columns_of(Arena *scratch, Facets facets, bool all_orders) {
    const int room = (facets.count + LANES - 1) / LANES * LANES;
    float *block = NEW_RAW(scratch, float, 6 * room);
    Columns columns = {.facets = NEW_RAW(scratch, const Facet *, facets.count)};
    for (int i = 0; i < facets.count; i++)
        if (facets.at[i].is_counted && (all_orders || facets.at[i].order == facets.at[0].order))
            columns.facets[columns.count++] = &facets.at[i];
    columns.padded = (columns.count + LANES - 1) / LANES * LANES;
    for (int axis = 0; axis < 3; axis++) {
        float *mins = columns.mins[axis] = block + 2 * axis * room;
        float *maxs = columns.maxs[axis] = mins + room;
        for (int i = 0; i < columns.count; i++) {
            mins[i] = columns.facets[i]->mins[axis];
            maxs[i] = columns.facets[i]->maxs[axis];
        }
        for (int i = columns.count; i < columns.padded; i++) {
            mins[i] = 1e30f;
            maxs[i] = -1e30f;
        }
    }
    return columns;
}

static Tallies tally_axial(const Columns *columns, int axis, double dist) {
    const float above = (float)(dist + ON_PLANE), below = (float)(dist - ON_PLANE);
    const float *mins = columns->mins[axis], *maxs = columns->maxs[axis];
    Tallies tallies = {0};
    for (int i = 0; i < (columns->padded & -LANES); i++) {
        const int front = maxs[i] > above, back = mins[i] < below;
        tallies.front += front;
        tallies.back += back;
        tallies.cut += front & back;
    }
    return tallies;
}

static Tallies tally_oblique(const Columns *columns, Plane plane, int plane_number) {
    const float *near[3], *far[3];
    float normal[3];
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = (float)plane.normal.v[axis];
        near[axis] = normal[axis] > 0 ? columns->mins[axis] : columns->maxs[axis];
        far[axis] = normal[axis] > 0 ? columns->maxs[axis] : columns->mins[axis];
    }
    const float dist = (float)plane.dist;
    Tallies tallies = {0};
    for (int i = 0; i < columns->count; i++) {
        if (normal[0] * near[0][i] + normal[1] * near[1][i] + normal[2] * near[2][i] > dist) {
            tallies.front++;
        } else if (normal[0] * far[0][i] + normal[1] * far[1][i] + normal[2] * far[2][i] < dist) {
            tallies.back++;
        } else if (columns->facets[i]->plane != plane_number) {
            const Side side = winding_side(columns->facets[i]->winding, plane, ON_PLANE);
            tallies.front += (side & SIDE_FRONT) != 0;
            tallies.back += (side & SIDE_BACK) != 0;
            tallies.cut += side == SIDE_BOTH;
        }
    }
    return tallies;
}

static double cost_of(const Candidate *candidate, Tallies tallies, double total_area, int base, Plane plane, Box cell) {
    const double total = tallies.front + tallies.back + 1;
    const double lopsided = (tallies.front - tallies.back) / total;
    const bool clip = base == 30;
    const Vec3 size = box_size(cell), n = vec3_abs(plane.normal);
    const double span = vec3_dot(size, n) + 1, section = size.x * size.y * size.z / span + 1;
    const double off = 2 * plane_distance(plane, box_centre(cell)) / span;
    return tallies.cut - TUNE(base, 1) * sqrt(candidate->count) +
           TUNE(base + 1, clip ? .1 : 0.3) * sqrt(total) * lopsided * lopsided -
           TUNE(base + 2, clip ? .7 : 2) * sqrt(total) * candidate->area / total_area +
           TUNE(base + 3, clip ? 0 : 0.5) * (candidate->axis > 2) -
           TUNE(base + 4, clip ? 4 : 0) * (!tallies.front || !tallies.back) -
           TUNE(base + 5, clip ? .2 : 0) * candidate->count +
           TUNE(base + 30, 0) * total * lopsided * lopsided -
           TUNE(base + 31, 0) * sqrt(total) * min_double(1, candidate->area / section) +
           TUNE(base + 32, 0) * sqrt(total) * off * off -
           TUNE(base + 33, 0) * sqrt(total) * span / (vec3_greatest(size) + 1) +
           TUNE(base + 34, 0) * sqrt(total) * (candidate->axis == 2) +
           TUNE(base + 35, 0) * sqrt(total) * (candidate->axis > 2);
}

int splitter_choose(Arena *scratch, const SplitterRules *rules, Facets facets, Box cell) {
    const ArenaMark mark = arena_mark(scratch);
    Candidates candidates = list_candidates(scratch, rules->planes, facets);
    double total_area = 1;
    for (int i = 0; i < candidates.count; i++)
        total_area += candidates.at[i].area;
    if (rules->max_node_size)
        keep_central(&candidates, rules, cell);
    if (!rules->exhaustive && candidates.count > TUNE(1, MAX_OBLIQUE_CANDIDATES))
        keep_largest(scratch, &candidates);

    int best = candidates.at[0].plane;
    if (candidates.count > 1) {
        const int base = !rules->for_vis ? 30 : !facets.at[0].order ? 10 : 20;
        const Columns columns = columns_of(scratch, facets, TUNE(base + 6, 1));
        double least = 1e30;
        for (int i = 0; i < candidates.count; i++) {
            const Candidate *candidate = &candidates.at[i];
            const Plane plane = rules->planes->at[candidate->plane];
            const Tallies tallies = candidate->axis < 3
                                        ? tally_axial(&columns, candidate->axis, plane.dist)
                                        : tally_oblique(&columns, plane, candidate->plane);
            const double cost = cost_of(candidate, tallies, total_area, base, plane, cell);
            if (cost < least) {
                least = cost;
                best = candidate->plane;
            }
        }
    }
    arena_release(scratch, mark);
    return best;
}
