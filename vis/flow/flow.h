// What one source sees.
#pragma once

#include "common/simd/dispatch.h"
#include "common/sys/parallel.h"
#include "vis/flow/sources.h"

// The part of a link's portal that lines from the source may reach.
typedef struct {
    const Outline *outline;
    int stamp;       // of the source that it is for
    int next;        // the link of the next window into the same cluster, or -1
    uint8_t growths; // since it was first followed
    bool proved;     // one chain of portals leads to all of it
} Window;

// A thread's tables, which serve one source after another without being cleared. They start zeroed.
typedef struct {
    int stamp;     // counts the sources
    int *stamps;   // by cluster, the last source to enter it
    bool *waiting; // by cluster and node: there or below, something has entered and not gone on
    int *exits;    // the links by which lines may leave the cluster in hand

    // For the beams.
    Window *windows;    // by link
    int *first_windows; // by cluster, a link
    struct Arrival *arrivals;
    struct Contact *contacts;

    // For the wedges.
    float (*leans)[MAX_CORNERS]; // by cluster
} FlowTables;

typedef struct {
    const uint64_t *hidden; // clusters known to be so, which no line need be followed into
    uint64_t *seen;         // clusters
    uint64_t *proved;       // those seen through one chain of portals, with no beams merged
    uint64_t *boxes;        // of detail leaves that a beam meets
} Sight;

// Adds to `sight` what lines from the source may reach. The wedges are quicker, and add more.
SIMD_DECLARE(void, flow_beams,
             (const Graph *graph, const Source *source, Sight sight, FlowTables *tables,
              Worker *worker));
SIMD_DECLARE(void, flow_wedges,
             (const Graph *graph, const Source *source, Sight sight, FlowTables *tables,
              Worker *worker));
