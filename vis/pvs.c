#include "vis/pvs.h"

#include "vis/ambient.h"
#include "vis/distance.h"
#include "vis/overrides.h"
#include "vis/rows.h"

#include <inttypes.h>

// Each of the flow's two matrices takes 2 GB for this many. No engine loads more leaves.
enum { MAX_CLUSTERS = 131072 };

// The void has no end, so a line may pass between any two of its clusters by way of others.
static void join_outside(Arena *arena, Matrix sees, Ints outside) {
    if (!outside.count)
        return;
    uint64_t *shared = NEW(arena, uint64_t, sees.words);
    for (int i = 0; i < outside.count; i++)
        bitset_unite(shared, matrix_row(sees, outside.at[i]), sees.words);
    for (int i = 0; i < outside.count; i++)
        bitset_unite(matrix_row(sees, outside.at[i]), shared, sees.words);
    matrix_make_symmetric(sees, KEEP_IF_EITHER);
}

static void summarise(Run *run, const Portals *portals, const Visibility *found, const Bsp *bsp) {
    const PrtFile *file = &portals->file;
    log_info(run->log, "%d leaves in %d clusters, %d portals%s", file->leaf_clusters.count,
             file->cluster_count, file->portals.count,
             portals->lone ? " rebuilt from the tree" : "");
    log_info(run->log,
             "%" PRId64 " pairs of clusters in sight, %" PRId64
             " of them undecided and kept; %zu bytes of PVS",
             found->pairs, found->undecided, bsp->visibility.size);
    run_tally(run, "clusters", file->cluster_count, 0);
    run_tally(run, "portals", file->portals.count, 0);
    run_tally(run, "visible_pairs", (double)found->pairs, 0);
    run_tally(run, "undecided_pairs", (double)found->undecided, 0);
    run_tally(run, "visibility_bytes", (double)bsp->visibility.size, 0);
}

Bsp pvs_compute(Run *run, const VisMap *map, const Portals *portals, const VisSettings *settings) {
    if (portals->file.cluster_count > MAX_CLUSTERS)
        log_fatal(run->log, place_in(run_input(run, ".bsp"), 0),
                  "the map has %d clusters, and vis takes at most %d; make small brushes detail",
                  portals->file.cluster_count, MAX_CLUSTERS);
    const Ints leaf_clusters = portals->file.leaf_clusters;
    // No box holds a leaf of the void.
    const bool boxed = settings->quality != QUALITY_FAST && !portals->outside.count;
    const Graph graph = graph_build(run->arena, &map->bsp, &portals->file, boxed);

    run_pass(run, "flow");
    const Visibility found = find_visibility(run, &graph, (Quality)settings->quality);
    join_outside(run->arena, found.sees, portals->outside);
    if (settings->max_distance > 0) {
        run_pass(run, "distance");
        hide_distant(run, found.sees, &graph, settings->max_distance);
    }
    apply_vis_entities(run, &found, &graph, &map->bsp, leaf_clusters, &map->entities);

    run_pass(run, "rows");
    Bsp bsp = map->bsp;
    store_rows(run, &bsp, &graph, &found);
    // A lone BSP keeps its sounds, which its author may have chosen, unless a flag silences them.
    if (run->game->has_ambient_sounds && (!portals->lone || settings_silence_any(settings)))
        store_ambient_levels(run, &bsp, found.sees, leaf_clusters, &map->side, settings,
                             portals->lone);
    summarise(run, portals, &found, &bsp);
    return bsp;
}
