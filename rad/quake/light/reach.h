// Which of many lamps or emitters can reach a face, by their range and the PVS.
#pragma once

#include "rad/quake/light/canvas.h"

typedef struct {
    Vec3f origin;
    float range;
    bool ignores_pvs;
} Reach;

// The sources, grouped by the leaf that they lie in.
typedef struct {
    const Reach *reaches;
    int *order;
    int *firsts;      // leaf i + 1 has order[firsts[i]] up to order[firsts[i + 1]]; the rest follow
    uint64_t *leaves; // that have any, as in a PVS
    Box *boxes;       // for each word of those, all that its sources reach
    int leaf_count, count;
} ReachIndex;

ReachIndex reach_index(Arena *arena, const Bsp *bsp, const Reach *reaches, int count);

// The union of the PVS of the leaves that a canvas's samples can lie in, or null for all leaves.
const uint64_t *canvas_pvs(const Canvas *canvas, const Bsp *bsp, const Sampler *sampler);

// The sources in range of a canvas and in its PVS. In rising order, so that sums do not depend on
// the PVS.
Ints reach_query(const ReachIndex *index, const Canvas *canvas);

// The leaves, as in a PVS, that a sky face borders.
const uint64_t *leaves_under_sky(Arena *arena, const Scene *scene);
