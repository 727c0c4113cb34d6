// vis: finds what each leaf of a BSP can see.
#include "common/game/limits.h"
#include "vis/tighten/tighten.h"

#include <inttypes.h>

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

static Portals find_portals(Run *run, const CompiledMap *map, Liquids liquids) {
    run_pass(run, "portals");
    const PrtFile *file = prt_file_load(run->worker, run->log, run_input(run, ".prt"), &map->bsp);
    // A portal file has the choice about liquids built in, so another choice needs other portals.
    if (file && liquids == LIQUIDS_AS_BEFORE)
        return (Portals){*file};
    return portals_from_tree(run->worker, run->log, map, file ? file->leaf_clusters.at : NULL,
                             liquids);
}

// The algorithm: from the portals to a copy of the BSP with a new PVS.
static Bsp make_pvs(Run *run, const CompiledMap *map, const Portals *portals,
                    const VisOptions *options) {
    Worker *worker = run->worker;
    Log *log = run->log;
    const PortalGraph graph =
        graph_build(run->arena, worker, log, map, portals, (Quality)options->quality);

    run_pass(run, "flow");
    const Visibility found = flow_all(worker, log, &graph, options_for_flow(options));
    if (found.hurried)
        log_notice(log, NOWHERE,
                   "the map is very open, so %d of its %d clusters were hurried, and see a little "
                   "more than they need to; -full or -budget 0 takes the time",
                   found.hurried, graph.cluster_count);
    if (options->max_distance > 0)
        run_pass(run, "distance");
    apply_overrides(worker, log, map, portals, &graph, &found, options);

    run_pass(run, "rows");
    Bsp revised = store_rows(worker, log, &map->bsp, &graph, &found);
    if (portals->lone && map->bsp.visibility.size && !portals->clears_liquids)
        revised = keep_old_pvs(worker, log, map, &revised);
    store_ambient_levels(run->arena, log, map, portals, found.sees, options, &revised);
    summarise(run, portals, &found, &revised);
    return revised;
}

static Tightened tighten(Run *run, const CompiledMap *map, const Portals *portals, const Bsp *plain,
                         const VisOptions *options) {
    run_pass(run, "tighten");
    const Tightened result = tighten_map(run->worker, run->log, map, portals, plain, options);
    log_info(run->log, "%d leaves %s; %zu bytes of PVS", result.leaves_added,
             options->inspects ? "would be added by -tighten" : "added",
             result.bsp.visibility.size);
    log_info(run->log, "hearing lost: %.2f%% of the pairs of places within earshot",
             100 * result.hearing_lost);
    if (result.limit)
        log_notice(run->log, NOWHERE,
                   "the engine has no room for more %s, so no more leaves are added", result.limit);
    run_tally(run, "leaves_added", result.leaves_added, 0);
    run_tally(run, "hearing_lost_percent", 100 * result.hearing_lost, 0);
    return result;
}

static Saving revise(Run *run, const CompiledMap *map, VisOptions options) {
    const Portals portals = find_portals(run, map, (Liquids)options.liquids);
    // The author's settings were for the author's compile, not for whoever has only the BSP.
    if (!portals.lone)
        run_compile_parameters(run, &map->entities, &vis_section, &options);
    else if (options.budget < 0) // a released map is revised only to make it tighter
        options.budget = 0;
    const Bsp plain = make_pvs(run, map, &portals, &options);
    const Tightened result =
        options.tighten ? tighten(run, map, &portals, &plain, &options)
                        : (Tightened){keep_tightened(run->worker, run->log, map, &plain, &options)};
    Bsp revised = result.bsp;
    run_tally(run, "visibility_bytes", (double)revised.visibility.size, 0);
    Saving saving = {0};
    if (portals.lone || options.tighten)
        saving = report_change(run, &options, map, &revised);
    saving.hearing_lost = 100 * result.hearing_lost;

    run_pass(run, "write");
    const bool released = portals.lone || map->bsp.visibility.size || map->bsp.lighting.size;
    settle_crc(run->arena, run->log, map, &revised, options.keep_crc, released);
    limits_chart(run, &revised);
    run_checkpoint(run);
    const bool outdates_portals = revised.leaves.count != map->bsp.leaves.count;
    bsp_save(run->log, run_output(run, ".bsp"), &revised, &(Companion){run_output(run, ".prt")},
             outdates_portals);
    return saving;
}

static Saving inspect(Run *run, const CompiledMap *map, VisOptions options) {
    Trials trials;
    Tightened tightened = {0};
    if (options.report) {
        const Portals portals = find_portals(run, map, (Liquids)options.liquids);
        VisOptions full = options;
        full.quality = QUALITY_FULL;
        const Bsp plain = make_pvs(run, map, &portals, &full);
        tightened = tighten(run, map, &portals, &plain, &options);
        trials = (Trials){keep_tightened(run->worker, run->log, map, &plain, &full), tightened.bsp};
    }
    Saving saving = report_inspect(run, &options, map, options.report ? &trials : NULL);
    saving.hearing_lost = 100 * tightened.hearing_lost;
    limits_chart(run, &map->bsp);
    return saving;
}

int main(int argc, char **argv) {
    Run *run = run_start(&vis_program, argc, argv);
    const VisOptions options = options_read(run);
    const MapWork work = options.inspects ? inspect : revise;
    const bool in_place = !run->common.output && !run->maps.count;
    run_open(run, options.inspects ? RUN_INSPECT : in_place ? RUN_IN_PLACE : RUN_ELSEWHERE);
    if (run->maps.count) {
        report_each_map(run, &options, work);
    } else {
        run_pass(run, "read");
        const CompiledMap map = run_load_map(run, run_input(run, ".bsp"));
        work(run, &map, options);
    }
    return run_finish(run);
}
