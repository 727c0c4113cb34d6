// The passes of vis, which main.c calls in order. They allocate their results in the worker's
// arena.
#pragma once

#include "common/cli/run.h"
#include "common/tree/tree.h"
#include "vis/flow/flow.h"

// The flags (options.c).

typedef enum { LIQUIDS_AS_BEFORE, LIQUIDS_CLEAR, LIQUIDS_OPAQUE } Liquids;

typedef enum { AMBIENT_WATER, AMBIENT_SKY, AMBIENT_SLIME, AMBIENT_LAVA, AMBIENT_COUNT } Ambient;

typedef struct {
    int quality;         // a Quality
    int budget;          // 0 for none, and -1 if not given
    int liquids;         // a Liquids
    double max_distance; // 0 for none
    bool keep_crc;
    bool silent, silenced[AMBIENT_COUNT];
    Simd simd;

    bool tighten;
    int add_leaves;      // or -1 for as many as pay
    double hearing_loss; // the most allowed, in percent

    // These ask about a BSP, which is then left as it is.
    bool inspects; // any of them is given
    bool report;
    int max_faces;       // or -1
    Vec3 at;             // NaN unless given
    const char *heatmap; // or null
    double yaw, pitch;   // of the heat map's view; NaN to choose the best
    double below;        // the heat map shows nothing higher
} VisOptions;

extern const OptionSection vis_section;
extern const Program vis_program;

// Reports the flags that do not go together.
VisOptions options_read(Run *run);
FlowSettings options_for_flow(const VisOptions *options);

// The portals (prtcheck.c, portals.c, clusters.c).

// Null if there is no such file, or with a warning if it does not belong to the BSP.
const PrtFile *prt_file_load(Worker *worker, Log *log, const char *name, const Bsp *bsp);

// `known` is a portal file's cluster for each visleaf, or null if there is none. LIQUIDS_AS_BEFORE
// asks the BSP's old PVS, or without one the game. With a null `log`, nothing is said.
Portals portals_from_tree(Worker *worker, Log *log, const CompiledMap *map, const int *known,
                          Liquids liquids);

// Well beyond the world: portals into the void end here.
Box world_reach(const Bsp *bsp);

typedef ARRAY(TreePortal) TreePortals;

typedef struct {
    int count;
    Ints of_leaf; // for each of the world's visleafs
    bool *within; // by node: it only parts the leaves of one cluster
} Clusters;

// Follows `known`, a cluster for each visleaf, or if that is null what the old PVS tells of the
// map's clusters. Where it tells nothing, a large map has its smallest leaves grouped. With
// `part_liquids`, no cluster mixes contents. `portals` are by node.
Clusters find_clusters(Arena *arena, Log *log, const Bsp *bsp, Tree tree,
                       const TreePortals *portals, const int *known, bool part_liquids);

// From the portals to the PVS (overrides.c, pvs.c, oldpvs.c, crc.c).

// Lets each cluster that is open to the void see what any of them sees.
void join_outside(Arena *arena, BitMatrix sees, Ints outside);

// Changes what the flow found, as a leak, -maxdistance and the map's entities ask.
void apply_overrides(Worker *worker, Log *log, const CompiledMap *map, const Portals *portals,
                     const PortalGraph *graph, const Visibility *visibility,
                     const VisOptions *options);

// A copy of the map's BSP with a new visibility lump and leaves. Equal rows are stored once.
Bsp store_rows(Worker *worker, Log *log, const Bsp *bsp, const PortalGraph *graph,
               const Visibility *visibility);

// The same from a function that fills the zeroed row of each visleaf, counted from 0.
typedef void (*RowMaker)(const void *context, int leaf, uint64_t *row, Arena *scratch);
Bsp store_leaf_rows(Worker *worker, const Bsp *bsp, RowMaker make, const void *context);

// `revised` without what the map's old PVS hid, unless that hid clear lines of sight.
Bsp keep_old_pvs(Worker *worker, Log *log, const CompiledMap *map, const Bsp *revised);

// Gives each of `revised`'s leaves the sounds of the sky and the liquids that it sees.
void store_ambient_levels(Arena *arena, Log *log, const CompiledMap *map, const Portals *portals,
                          BitMatrix sees, const VisOptions *options, Bsp *revised);

// With `keep`, pads the revised BSP's visibility lump until it has the map's CRC. Otherwise, if the
// map may have been `released` to players, says what a new CRC means for them.
void settle_crc(Arena *arena, Log *log, const CompiledMap *map, Bsp *revised, bool keep,
                bool released);
