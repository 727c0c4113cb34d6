// bsp: turns csg's brushes and faces into the trees, faces and portals of a BSP.
#include "bsp/assemble.h"
#include "bsp/results.h"

static const Program program = {
    STAGE_BSP,
    "Builds the BSP and its portal file from what csg wrote, and looks for leaks.",
    bsp_sections,
    true,
};

int main(int argc, char **argv) {
    Run *run = run_start(&program, argc, argv);
    run_open(run, RUN_IN_PLACE);

    run_pass(run, "read");
    const char *path = run_input(run, ".csg");
    const CsgFile csg =
        csg_file_read(run->arena, run->log, path, log_read_file(run->log, run->arena, path));
    run_set_target(run, csg.target);
    const Settings settings = settings_read(run, &csg);
    const Seeds seeds = seeds_find(run, &csg.entities, settings.rules);

    run_pass(run, "hulls");
    const Hulls hulls = hulls_build(run, &csg, &settings, seeds);
    const bool has_portals = results_check_fill(run, &csg, &settings, &hulls);

    run_pass(run, "assemble");
    Ints face_groups = {0};
    Bsp bsp = assemble_bsp(run->arena, run->game, &csg, &hulls, &face_groups);
    results_check_limits(run, &csg, &settings, &hulls, &bsp);

    run_pass(run, "write");
    results_write(run, &csg, &settings, &bsp, face_groups, has_portals ? &hulls.portals : NULL);
    return run_finish(run);
}
