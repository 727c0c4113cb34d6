// Counts the faces on either side of eight planes at a time.
#include "bsp/splitter.h"

#include "common/simd/simd.h"

typedef struct {
    F8 front, back, cut;
} LaneCounts;

static ALWAYS_INLINE LaneCounts counted(LaneCounts counts, M8 before, M8 behind) {
    const F8 one_before = f8_keep(before, f8(1));
    return (LaneCounts){f8_add(counts.front, one_before),
                        f8_add(counts.back, f8_keep(behind, f8(1))),
                        f8_add(counts.cut, f8_keep(behind, one_before))};
}

// The lanes that are not in use have too many from the start.
static ALWAYS_INLINE F8 most_cuts_of(SplitCandidate *const *candidates, int count) {
    float most[LANES] = {-1, -1, -1, -1, -1, -1, -1, -1};
    for (int i = 0; i < count; i++)
        most[i] = (float)candidates[i]->most_cuts;
    return f8_load(most);
}

// Whether it is time to look, and all have cut too many.
static ALWAYS_INLINE bool is_hopeless(LaneCounts counts, F8 most_cuts, int face) {
    return face % 16 == 15 && m8_all(f8_gt(counts.cut, most_cuts));
}

static ALWAYS_INLINE void store_counts(LaneCounts counts, SplitCandidate *const *candidates,
                                       int count) {
    float front[LANES], back[LANES], cut[LANES];
    f8_store(front, counts.front);
    f8_store(back, counts.back);
    f8_store(cut, counts.cut);
    for (int i = 0; i < count; i++)
        candidates[i]->sides = (SideCounts){(int)front[i], (int)back[i], (int)cut[i]};
}

void SIMD_NAME(count_axial)(SplitFaces faces, SplitCandidate *const *candidates, int count) {
    int32_t lows[LANES] = {0}, highs[LANES] = {0};
    float aboves[LANES] = {0}, belows[LANES] = {0};
    for (int i = 0; i < count; i++) {
        lows[i] = candidates[i]->axis;
        highs[i] = candidates[i]->axis + 3;
        aboves[i] = (float)(candidates[i]->plane->dist + ON_PLANE);
        belows[i] = (float)(candidates[i]->plane->dist - ON_PLANE);
    }
    const F8 above = f8_load(aboves), below = f8_load(belows);
    const F8 most_cuts = most_cuts_of(candidates, count);
    LaneCounts counts = {f8(0), f8(0), f8(0)};
    for (int i = 0; i < faces.count && !is_hopeless(counts, most_cuts, i); i++) {
        const F8 box = f8_load(faces.at[i]->lanes);
        counts = counted(counts, f8_gt(f8_shuffle(box, highs), above),
                         f8_lt(f8_shuffle(box, lows), below));
    }
    store_counts(counts, candidates, count);
}

// Points are taken from an origin among them, where floats are fine enough.
void SIMD_NAME(count_oblique)(SplitFaces faces, SplitCandidate *const *candidates, int count) {
    const Vec3 origin = faces.at[0]->winding.points[0];
    float normals[3][LANES] = {{0}}, dists[LANES] = {0}, numbers[LANES] = {0};
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            normals[axis][i] = (float)candidates[i]->plane->normal.v[axis];
        dists[i] = (float)-plane_distance(*candidates[i]->plane, origin);
        numbers[i] = (float)candidates[i]->number;
    }
    const V8 normal = v8_load(normals[0], normals[1], normals[2]);
    const F8 above = f8_add(f8_load(dists), f8((float)ON_PLANE));
    const F8 below = f8_sub(f8_load(dists), f8((float)ON_PLANE));
    const F8 most_cuts = most_cuts_of(candidates, count);
    LaneCounts counts = {f8(0), f8(0), f8(0)};
    for (int i = 0; i < faces.count && !is_hopeless(counts, most_cuts, i); i++) {
        const Winding winding = faces.at[i]->winding;
        F8 low = f8(INFINITY), high = f8(-INFINITY);
        for (int k = 0; k < winding.count; k++) {
            const Vec3f point = vec3_narrow(vec3_sub(winding.points[k], origin));
            const F8 height = v8_dot(normal, v8(point.x, point.y, point.z));
            low = f8_min(low, height);
            high = f8_max(high, height);
        }
        const M8 is_own = f8_eq(f8_load(numbers), f8((float)faces.at[i]->plane));
        counts = counted(counts, m8_and_not(f8_gt(high, above), is_own),
                         m8_and_not(f8_lt(low, below), is_own));
    }
    store_counts(counts, candidates, count);
}
