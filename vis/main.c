// vis: finds what each leaf of a BSP can see.
#include "common/game/limits.h"
#include "vis/crc.h"
#include "vis/pvs.h"
#include "vis/report/report.h"

static const OptionSection *const sections[] = {&vis_options, &report_options, &ambient_options,
                                                NULL};
static const Program program = {
    STAGE_VIS, "Finds what each leaf of a BSP can see, from its portal file or from the BSP alone.",
    sections, false};

static VisMap load_map(Run *run) {
    const CompiledMap map = run_load_map(run, run_input(run, ".bsp"));
    return (VisMap){.bsp = map.bsp, .side = map.side, .entities = map.entities};
}

static void inspect(Run *run, const VisMap *map, VisSettings settings,
                    const ReportSettings *report) {
    Bsp revised;
    if (report->report) {
        run_pass(run, "portals");
        const Portals portals = portals_load(run, &map->bsp, (Liquids)settings.liquids);
        settings.quality = QUALITY_FULL;
        revised = pvs_compute(run, map, &portals, &settings);
    }
    report_inspect(run, report, &map->bsp, report->report ? &revised : NULL);
    limits_chart(run, &map->bsp);
}

static void revise(Run *run, const VisMap *map, VisSettings settings) {
    run_pass(run, "portals");
    const Portals portals = portals_load(run, &map->bsp, (Liquids)settings.liquids);
    // The author's settings were for the author's compile, not for whoever has only the BSP.
    if (!portals.lone)
        run_compile_parameters(run, &map->entities, &vis_options, &settings);
    Bsp revised = pvs_compute(run, map, &portals, &settings);
    if (portals.lone)
        report_change(run, &map->bsp, &revised);

    run_pass(run, "write");
    const bool released = portals.lone || map->bsp.visibility.size || map->bsp.lighting.size;
    settle_crc(run, &map->bsp, &revised, settings.keep_crc, released);
    limits_chart(run, &revised);
    run_checkpoint(run);
    bsp_save(run->log, run_output(run, ".bsp"), &revised);
}

int main(int argc, char **argv) {
    Run *run = run_start(&program, argc, argv);
    VisSettings settings = {0};
    ReportSettings report = report_defaults();
    run_options(run, &vis_options, &settings);
    run_options(run, &ambient_options, &settings);
    run_options(run, &report_options, &report);
    const bool inspects = report_inspects(run, &report);
    run_open(run, inspects ? RUN_INSPECT : run->common.output ? RUN_ELSEWHERE : RUN_IN_PLACE);

    run_pass(run, "read");
    const VisMap map = load_map(run);
    if (inspects)
        inspect(run, &map, settings, &report);
    else
        revise(run, &map, settings);
    return run_finish(run);
}
