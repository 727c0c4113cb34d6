// bsp: turns csg's brushes and faces into the trees, faces and portals of a BSP.
#include "bsp/bsp.h"

// What every hull is built from.
typedef struct {
    const CsgFile *csg;
    const BspOptions *options;
    Target target;
    Occupants occupants;
    Simd simd;
    const uint64_t *clip_hulls; // see list_clip_hulls

    // The results.
    ModelHulls *models;
    BspAssembly assembly;
    Bytes prt;
} BspBuild;

static FillRules fill_rules(const BspBuild *build, int number) {
    const GameFill *game = &build->target.game->fill;
    const int type = build->options->fill_type;
    return (FillRules){
        .occupants = build->occupants,
        .reach = number == DRAW_HULL ? 0 : game->hull_occupant_reach,
        .pockets = type == FILL_AUTO ? number == DRAW_HULL || game->fills_hull_pockets
                                     : type == FILL_INSIDE,
        .detail_pockets = build->options->fill_detail,
    };
}

static SplitterRules splitter_rules(const BspBuild *build, bool for_vis, int number) {
    const BspOptions *options = build->options;
    return (SplitterRules){
        .planes = &build->csg->planes,
        .simd = build->simd,
        .max_node_size = for_vis && !options->good_tree ? options->max_node_size : 0,
        .exhaustive = options->good_tree,
        .for_vis = for_vis,
        .for_collision = number != DRAW_HULL,
    };
}

// Fills the outside of one of the world's hulls, or finds its leaks. Returns the tree to go on
// with.
static SolidTree fill_world(const BspBuild *build, Worker *worker, NodeArenas nodes,
                            SolidTree solid, int number, Hull *hull) {
    const FillRules rules = fill_rules(build, number);
    hull->fill = fill_outside(&worker->scratch, solid, &rules);
    if (hull->fill != FILL_LEAKED)
        return solid;

    // A thicker skin closes wider cracks, but also buries what lies in them, so it comes second.
    const CsgHull *input = &build->csg->models.at[WORLD].hulls[number];
    const SolidTree thick =
        solid_tree_build(worker, nodes, input,
                         (SolidRules){&build->csg->planes, THICK_SKIN, number == DRAW_HULL, true});
    const FillOutcome second = fill_outside(&worker->scratch, thick, &rules);
    hull->leaks = trace_leaks(worker, second == FILL_LEAKED ? thick : solid, &rules);
    if (second != FILL_DONE)
        return solid;
    hull->fill = FILL_DONE;
    return thick;
}

static bool stops_at_leak(const BspBuild *build, const Hull *hull) {
    return hull->fill == FILL_LEAKED && build->options->leak_policy == LEAKS_STOP;
}

// One hull of one model. What serves only to build the final tree goes in `solid_nodes`, and all
// else in `nodes`.
static Hull build_hull(const BspBuild *build, Worker *worker, NodeArenas solid_nodes,
                       NodeArenas nodes, int model, int number) {
    const BspOptions *options = build->options;
    const Planes *planes = &build->csg->planes;
    const CsgHull *input = &build->csg->models.at[model].hulls[number];
    const bool for_vis = model == WORLD && number == DRAW_HULL;
    Hull hull = {0};

    const bool is_filled = model == WORLD && !options->no_fill;
    SolidTree solid = solid_tree_build(worker, solid_nodes, input,
                                       (SolidRules){planes, SKIN, for_vis, is_filled});
    if (is_filled)
        solid = fill_world(build, worker, solid_nodes, solid, number, &hull);
    if (stops_at_leak(build, &hull))
        return hull;

    const HullFaces faces = faces_in_open_space(worker, node_arena(nodes, worker), solid_nodes,
                                                solid, planes, input, model != WORLD);
    const SplitterRules rules = splitter_rules(build, for_vis, number);
    const Tree tree = partition(worker, nodes, solid, faces.splitting, &rules, number != DRAW_HULL);
    node_arenas_free(solid_nodes);

    if (number == DRAW_HULL) {
        finish_draw_hull(worker, nodes, build->csg, options, model == WORLD, tree, faces.open,
                         &hull);
        return hull;
    }
    if (!options->no_brink)
        guard_edges(node_arena(nodes, worker), &worker->scratch, tree, planes, faces.open);
    hull.clip =
        emit_clip_hull(&worker->arena, &worker->scratch, tree.root, !options->no_clipnode_merge);
    return hull;
}

static bool is_left_out(const BspBuild *build, int model, int number) {
    const BspOptions *options = build->options;
    return number != DRAW_HULL && (options->no_clip || (number == 2 && options->no_hull2) ||
                                   (number == 3 && options->no_hull3) ||
                                   !build->csg->models.at[model].hulls[number].brushes.count);
}

static void run_hull(const BspBuild *build, Worker *worker, int model, int number) {
    Hull *hull = &build->models[model].hulls[number];
    if (is_left_out(build, model, number)) {
        hull->clip.root = CONTENTS_EMPTY;
        return;
    }
    const NodeArenas solid_nodes = node_arenas_new(worker), nodes = node_arenas_new(worker);
    *hull = build_hull(build, worker, solid_nodes, nodes, model, number);
    node_arenas_free(solid_nodes);
    node_arenas_free(nodes);
}

static void draw_hull_task(void *context, int model, Worker *worker) {
    run_hull(context, worker, model, DRAW_HULL);
}

static void assemble_or_print(void *context, int index, Worker *worker) {
    BspBuild *build = context;
    if (index == 0) {
        build->assembly =
            assemble_draw_hulls(worker, build->target.game, build->csg, build->models);
        order_faces(&worker->scratch, build->target, &build->assembly.bsp,
                    build->assembly.face_groups);
    } else {
        build->prt = prt_file_write(&worker->arena, &build->models[WORLD].hulls[DRAW_HULL].portals,
                                    build->options->force_prt1 ? PRT_FOR_EDITOR : PRT_FOR_VIS);
    }
}

// The first task makes all that is drawn. Much of that is serial, and the collision hulls, a task
// each, are built meanwhile. Records are numbered in order, so the bytes do not depend on threads.
static void hull_task(void *context, int index, Worker *worker) {
    BspBuild *build = context;
    if (index > 0) {
        const int hull = (int)(uint32_t)build->clip_hulls[index - 1];
        run_hull(build, worker, hull / MAX_HULLS, hull % MAX_HULLS);
        return;
    }
    parallel_for(worker, build->csg->models.count, draw_hull_task, build);
    if (!stops_at_leak(build, &build->models[WORLD].hulls[DRAW_HULL]))
        parallel_for(worker, 2, assemble_or_print, build);
}

// The largest come first, so that none is left to run alone at the end. The low half of each item
// is the model's number times MAX_HULLS, plus the hull's.
static const uint64_t *list_clip_hulls(Arena *arena, const CsgFile *csg, int *count) {
    uint64_t *hulls = NEW_RAW(arena, uint64_t, csg->models.count * MAX_HULLS);
    for (int model = 0; model < csg->models.count; model++)
        for (int hull = 1; hull < csg->target.game->hull_count; hull++)
            hulls[(*count)++] =
                (uint64_t)(INT32_MAX - csg->models.at[model].hulls[hull].faces.count) << 32 |
                (uint32_t)(model * MAX_HULLS + hull);
    sort_u64(arena, hulls, *count);
    return hulls;
}

static const Program program = {
    STAGE_BSP,
    "Builds the BSP and its portal file from what csg wrote, and looks for leaks. Given a .map, it "
    "takes csg's flags too, and runs csg first.",
    bsp_sections,
    .takes_output_name = true,
    .parse = standin_parse,
};

int main(int argc, char **argv) {
    Run *run = run_start(&program, argc, argv);
    const CsgSource source = standin_start_csg(run);
    if (source == CSG_FAILED)
        return run_abandon(run);
    run_open(run, source == CSG_BY_BSP ? RUN_AFTER_CSG : RUN_IN_PLACE);

    run_pass(run, "read");
    const CsgFile csg = standin_load(run, source);
    if (csg.only_entities)
        return run_finish(run);
    run_set_target(run, csg.target);
    const BspOptions options = options_read(run, &csg);
    const Occupants occupants =
        occupants_find(run->arena, run->log, &csg.entities, &run->game->fill, options.void_classes);

    run_pass(run, "hulls");
    ModelHulls *models = NEW(run->arena, ModelHulls, csg.models.count);
    int clip_count = 0;
    const uint64_t *clip_hulls = list_clip_hulls(run->arena, &csg, &clip_count);
    BspBuild build = {&csg, &options, run_target(run), occupants, run->simd, clip_hulls, models};
    run_each(run, 1 + clip_count, hull_task, &build);
    const bool has_portals = report_fill(run, &csg, &options, models[WORLD].hulls);

    run_pass(run, "check");
    add_clip_hulls(&build.assembly, models, run->game->hull_count);
    check_player_starts(run->arena, run->log, run->game, &build.assembly.bsp, &csg.entities);
    check_limits(run, &csg, &options, models, &build.assembly.bsp);

    run_pass(run, "write");
    write_files(run, &csg, &options, &build.assembly, has_portals ? build.prt : (Bytes){0});
    return run_finish(run);
}
