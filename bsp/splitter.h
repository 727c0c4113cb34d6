// What splitter.c shares with its kernel and with terrain.c.
#pragma once

#include "bsp/bsp.h"

enum { COLUMN_LANES = 8 };

// The planes of a dome's faces all miss its other faces, and would make a tree as deep as they are
// many. Past this many, a plane that has no face on it divides them first.
enum { LONGEST_CHAIN = 200 };

// The faces of one plane.
typedef struct {
    int plane;
    int axis; // or OBLIQUE
    int count;
    float area;
} SplitCandidate;

typedef struct {
    SplitCandidate *at;
    int count;
} SplitCandidates;

// Faces with their bounds in an array a side. The arrays are padded to whole lanes with boxes
// that are inside out.
typedef struct {
    float *mins[3], *maxs[3];
    const SplitFace **faces;
    int count;
} FaceColumns;

typedef struct {
    int front, back; // faces with a part on that side
    int cut;
} SideCounts;

static inline bool divides(SideCounts sides, int count) {
    return max_int(sides.front, sides.back) < count - count / 8;
}

SIMD_DECLARE(SideCounts, count_sides,
             (const FaceColumns *columns, const Plane *plane, int plane_number));

// One of the candidates, or an axial plane that has no face on it.
Splitter terrain_splitter(Arena *scratch, const Planes *planes, SplitCandidates candidates,
                          const FaceColumns *columns);
