// What splitter.c shares with its kernel and with terrain.c.
#pragma once

#include "bsp/bsp.h"

enum { LANES = 8 };

// The planes of a dome's faces all miss its other faces, and would make a tree as deep as they are
// many. Past this many, a plane that has no face on it divides them first.
enum { LONGEST_CHAIN = 200 };

typedef struct {
    int front, back; // faces with a part on that side
    int cut;
} SideCounts;

// The faces of one plane.
typedef struct {
    const Plane *plane;
    int number; // of the plane
    int axis;   // or OBLIQUE
    int count;
    float area;
    int most_cuts; // that it could make and still be the cheapest
    SideCounts sides;
} SplitCandidate;

typedef struct {
    SplitCandidate *at;
    int count;
} SplitCandidates;

static inline bool divides(SideCounts sides, int count) {
    return max_int(sides.front, sides.back) < count - count / 8;
}

// These set the sides of up to LANES candidates. There is at least one face. They may stop short
// once all have passed their `most_cuts`.
SIMD_DECLARE(void, count_axial, (SplitFaces faces, SplitCandidate *const *candidates, int count));
SIMD_DECLARE(void, count_oblique, (SplitFaces faces, SplitCandidate *const *candidates, int count));

// One of the candidates, or an axial plane that has no face on it.
Splitter terrain_splitter(Arena *scratch, SplitCandidates candidates, SplitFaces faces);
