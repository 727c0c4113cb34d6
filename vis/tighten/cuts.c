// Takes greedily the leaf and the plane that save most. A plane saves, for each source that sees
// only one side of it, all the eyes, faces and bodies that lie wholly on the other.
#include "vis/tighten/tighten.h"

// Planes are tried at this many whole-numbered distances along each normal.
enum { CUT_POSITIONS = 64 };

// A leaf whose best planes would all harm an entity is left for the next round.
enum { MAX_OBSTACLES = 12 };

// No part is thinner, so that no engine's rounding can lose it.
#define THINNEST_PART 2.0f

// The flow ignores what only grazes a beam, so a cut may run exactly along a footprint's edge.
#define SIGHT_SLACK 0.01f

// A face this near a cut is listed on both sides.
#define MARK_EPSILON 0.1

// A leaf that may be cut, and the best way to do it.
typedef struct {
    Prospect prospect;
    Box obstacles[MAX_OBSTACLES];
    int obstacle_count;
    int direction;
    float dist;
} CutChoice;

typedef struct {
    CutNormals normals;
    ARRAY(CutChoice) choices;
    ARRAY(float) gains; // of each choice
} CutQueue;

// The distances `first + step * i`.
typedef struct {
    float first, step;
    int count;
} CutRuler;

// For each distance, the load of the footprints that are wholly below it, and wholly above it.
typedef struct {
    Load below[CUT_POSITIONS + 2], above[CUT_POSITIONS + 2]; // from index 1
} LoadProfile;

static void load_add(Load *sum, const Load *more) {
    for (int kind = 0; kind < LOAD_KINDS; kind++)
        sum->of[kind] += more->of[kind];
}

static float load_dot(const Load *a, const Load *b) {
    float sum = 0;
    for (int kind = 0; kind < LOAD_KINDS; kind++)
        sum += a->of[kind] * b->of[kind];
    return sum;
}

static void profile_footprints(Footprints footprints, int direction, CutRuler ruler, float slack,
                               LoadProfile *profile) {
    *profile = (LoadProfile){0};
    const float scale = 1 / ruler.step, count = (float)ruler.count;
    for (int i = 0; i < footprints.count; i++) {
        const Footprint *footprint = &footprints.at[i];
        const float top = (footprint->slabs.high[direction] - slack - ruler.first) * scale;
        const float bottom = (footprint->slabs.low[direction] + slack - ruler.first) * scale;
        load_add(&profile->below[(int)clamp_float(top + 2, 1, count + 1)], &footprint->load);
        load_add(&profile->above[(int)clamp_float(bottom + 1, 0, count)], &footprint->load);
    }
    for (int i = 1; i < ruler.count; i++) {
        load_add(&profile->below[i + 1], &profile->below[i]);
        load_add(&profile->above[ruler.count - i], &profile->above[ruler.count - i + 1]);
    }
}

static bool meets_obstacle(const CutChoice *choice, Plane plane) {
    for (int i = 0; i < choice->obstacle_count; i++)
        if (box_straddles(choice->obstacles[i], plane))
            return true;
    return false;
}

// Sets the choice's plane, and returns what it saves.
static float choose_plane(const CutQueue *queue, CutChoice *choice) {
    const CutNormals *normals = &queue->normals;
    const Prospect *prospect = &choice->prospect;
    const Cell *cell = &prospect->leaf->stored->cell;
    const CutSlabs whole = slabs_of_points(normals, cell->corners, cell->corner_count);
    float best = 0;
    for (int direction = 0; direction < CUT_DIRECTIONS; direction++) {
        const float first = ceilf(whole.low[direction] + THINNEST_PART);
        const float length = whole.high[direction] - THINNEST_PART - first;
        if (length < 0)
            continue;
        const float step = floorf(length / CUT_POSITIONS) + 1;
        const CutRuler ruler = {first, step, min_int((int)(length / step) + 1, CUT_POSITIONS)};
        LoadProfile loads, sights;
        profile_footprints(prospect->loads, direction, ruler, 0, &loads);
        profile_footprints(prospect->sights, direction, ruler, SIGHT_SLACK, &sights);
        for (int i = 1; i <= ruler.count; i++) {
            const float gain = load_dot(&sights.below[i], &loads.above[i]) +
                               load_dot(&sights.above[i], &loads.below[i]);
            const float dist = first + step * (float)(i - 1);
            if (gain > best &&
                !meets_obstacle(choice, (Plane){cut_normal(normals, direction), dist})) {
                best = gain;
                choice->direction = direction;
                choice->dist = dist;
            }
        }
    }
    return best;
}

static void choose_first_plane(void *context, int index, Worker *worker) {
    const CutQueue *queue = context;
    (void)worker;
    queue->gains.at[index] = choose_plane(queue, &queue->choices.at[index]);
}

// The footprints that reach one side of a cut. Those that cross it have their load scaled.
static Footprints footprints_beside(Arena *arena, Footprints all, const CutChoice *cut, int side,
                                    float crossing_share) {
    Footprints kept = {NEW_RAW(arena, Footprint, all.count)};
    for (int i = 0; i < all.count; i++) {
        const bool before = all.at[i].slabs.high[cut->direction] > cut->dist + SIGHT_SLACK;
        const bool behind = all.at[i].slabs.low[cut->direction] < cut->dist - SIGHT_SLACK;
        if (side ? !behind : !before)
            continue;
        Footprint *footprint = &kept.at[kept.count++];
        *footprint = all.at[i];
        for (int kind = 0; kind < LOAD_KINDS && before && behind; kind++)
            footprint->load.of[kind] *= crossing_share;
    }
    return kept;
}

// Queues the halves of a leaf that has been cut. Their footprints are the whole leaf's, which are
// too large if anything, so a further cut saves no less than it seems to.
static void queue_halves(Arena *arena, CutQueue *queue, CutChoice cut) {
    const Prospect whole = cut.prospect;
    const bool turned =
        vec3_dot(whole.leaf->plane.normal, cut_normal(&queue->normals, cut.direction)) < 0;
    for (int side = 0; side < 2; side++) {
        CutChoice half = {{whole.leaf->children[side ^ turned],
                           footprints_beside(arena, whole.loads, &cut, side, 0.5f),
                           footprints_beside(arena, whole.sights, &cut, side, 1)}};
        ARRAY_PUSH(arena, &queue->gains, choose_plane(queue, &half));
        ARRAY_PUSH(arena, &queue->choices, half);
    }
}

static int marks_added(const Cut *cut) {
    return cut->node->children[0]->stored->marks.count +
           cut->node->children[1]->stored->marks.count - cut->leaf.stored->marks.count;
}

void undo_cuts(LeafCutter *cutter, int count) {
    while (cutter->cuts.count > count) {
        const Cut *cut = &cutter->cuts.at[--cutter->cuts.count];
        cutter->spare_marks += marks_added(cut);
        *cut->node = cut->leaf;
    }
}

static bool split_leaf(LeafCutter *cutter, Node *leaf, Plane plane) {
    const Cut cut = {leaf, *leaf};
    if (!tree_split_leaf(cutter->arena, cutter->bsp, leaf, plane, MARK_EPSILON))
        return false;
    ARRAY_PUSH(cutter->arena, &cutter->cuts, cut);
    cutter->spare_marks -= marks_added(&cut);
    if (cutter->spare_marks >= 0)
        return true;
    cutter->lacked_marks = true;
    undo_cuts(cutter, cutter->cuts.count - 1);
    return false;
}

void cut_leaves(LeafCutter *cutter, Arena *arena, Worker *worker, const Prospects *found, int goal,
                double least_gain) {
    CutQueue queue = {cut_normals()};
    ARRAY_NEW(arena, &queue.choices, found->prospects.count);
    ARRAY_NEW(arena, &queue.gains, found->prospects.count);
    for (int i = 0; i < found->prospects.count; i++)
        queue.choices.at[i].prospect = found->prospects.at[i];
    parallel_for(worker, queue.choices.count, choose_first_plane, &queue);

    while (cutter->cuts.count < goal && queue.gains.count) {
        int best = 0;
        for (int i = 1; i < queue.gains.count; i++)
            best = queue.gains.at[i] > queue.gains.at[best] ? i : best;
        if (queue.gains.at[best] <= least_gain)
            break;
        queue.gains.at[best] = 0;
        CutChoice *choice = &queue.choices.at[best];
        Node *leaf = choice->prospect.leaf;
        const Plane plane = {cut_normal(&queue.normals, choice->direction), choice->dist};
        Box obstacle;
        if (link_guard_admits(&cutter->guard, leaf, plane, &obstacle)) {
            if (split_leaf(cutter, leaf, plane))
                queue_halves(arena, &queue, *choice);
        } else if (choice->obstacle_count < MAX_OBSTACLES) {
            choice->obstacles[choice->obstacle_count++] = obstacle;
            queue.gains.at[best] = choose_plane(&queue, choice);
        }
    }
}
