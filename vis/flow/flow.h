// What one source sees.
#pragma once

#include "common/simd/dispatch.h"
#include "vis/flow/graph.h"

// The part of a link's portal that lines from the source may reach.
typedef struct {
    const Outline *outline;
    int stamp; // of the source that it is for
    int next;  // the link of the next window into the same cluster, or -1
    uint8_t growths;
    bool proved; // one chain of portals leads to all of it
} Window;

typedef struct {
    int stamp;
    int first; // a link, or -1
} Entrances;

// A thread's tables, which serve one source after another without being cleared.
typedef struct {
    int stamp;
    Window *windows;      // by link
    Entrances *entrances; // by cluster
    bool *waiting;        // by cluster and node: a window there or below has not been followed
    struct Arrival *arrivals;
    struct Contact *contacts;
    int *exits, *stack;
} FlowTables;

typedef struct {
    const uint64_t *hidden; // clusters known to be so, which no line need be followed into
    uint64_t *seen;         // clusters
    uint64_t *proved;       // those seen through one chain of portals, with no beams merged
    uint64_t *boxes;        // of detail leaves that a beam meets
} Sight;

// Adds the clusters that lines from the source may reach. Zeroed tables are set up in `arena`.
SIMD_DECLARE(void, flow_beams,
             (const Graph *graph, const Source *source, Sight sight, FlowTables *tables,
              Arena *arena, Arena *scratch));

// The same, but more of them: it follows every portal that faces away from the source.
SIMD_DECLARE(void, flow_flood,
             (const Graph *graph, const Source *source, Sight sight, FlowTables *tables,
              Arena *arena, Arena *scratch));
