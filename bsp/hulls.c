#include "bsp/hulls.h"

#include "bsp/collision/guards.h"
#include "bsp/tree/clusters.h"
#include "bsp/tree/partition.h"
#include "bsp/tree/survey.h"

typedef struct {
    const CsgFile *csg;
    const Settings *settings;
    Seeds seeds;
    int hull_count;
    Simd simd;
    Hulls hulls;
} Job;

static bool is_wanted(const Settings *settings, int hull) {
    return hull == 0 || !(settings->no_clip || (hull == 2 && settings->no_hull2));
}

// False if there is no point in going on.
static bool fill_world(Job *job, Worker *worker, Tree survey, int hull) {
    const Settings *settings = job->settings;
    const bool by_default = hull == 0 || settings->rules->fills_hull_pockets;
    const FillRules rules = {
        .seeds = job->seeds,
        .reach = hull ? settings->rules->hull_occupant_reach : 0,
        .pockets =
            settings->fill_type == FILL_AUTO ? by_default : settings->fill_type == FILL_INSIDE,
        .detail_pockets = settings->fill_detail,
    };
    const ArenaMark mark = arena_mark(&worker->scratch);
    const FillOutcome outcome = job->hulls.fills[hull] = fill_survey(worker, survey, &rules);
    if (outcome == FILL_LEAKED)
        job->hulls.leaks[hull] = leak_trace(worker, survey, &rules);
    arena_release(&worker->scratch, mark);
    return outcome != FILL_LEAKED || settings->allow_leaks;
}

static void finish_shape(Job *job, Worker *worker, Arena *work, Tree tree, SeenFaces seen,
                         int model) {
    shape_ready_root(work, &tree);
    if (model == 0)
        job->hulls.portals = clusters_connect(worker, tree, job->settings->transwater);
    job->hulls.models[model].shape = shape_build(&worker->arena, work, &worker->scratch, tree, seen,
                                                 job->csg, job->settings, model > 0);
}

static ClipHull finish_clip_hull(const Job *job, Worker *worker, Arena *work, Tree tree,
                                 SeenFaces seen) {
    if (!job->settings->no_brink)
        guards_place(work, &worker->scratch, tree, &job->csg->planes, seen);
    return clip_hull_build(&worker->arena, &worker->scratch, tree.root,
                           !job->settings->no_clipnode_merge);
}

static SplitterRules splitter_rules(const Job *job, bool for_vis) {
    const Settings *settings = job->settings;
    return (SplitterRules){
        .planes = &job->csg->planes,
        .simd = job->simd,
        .max_node_size = for_vis && !settings->good_tree ? settings->max_node_size : 0,
        .exhaustive = settings->good_tree,
        .for_vis = for_vis,
    };
}

static void build_hull(void *context, int index, Worker *worker) {
    Job *job = context;
    const Planes *planes = &job->csg->planes;
    const int model = index / job->hull_count, hull = index % job->hull_count;
    const CsgHull *input = &job->csg->models.at[model].hulls[hull];
    ClipHull *clip = &job->hulls.models[model].clips[hull];
    clip->root = CONTENTS_EMPTY;
    if (!is_wanted(job->settings, hull) || (hull && !input->brushes.count))
        return;

    const bool for_vis = model == 0 && hull == 0;
    const Nursery surveyed = nursery_new(worker), built = nursery_new(worker);
    Arena *work = nursery_arena(built, worker);
    const Tree survey = survey_build(worker, surveyed, planes, input, for_vis);
    if (model > 0 || job->settings->no_fill || fill_world(job, worker, survey, hull)) {
        const Boundary boundary = boundary_find(worker, work, survey, planes, input, model > 0);
        const SplitterRules rules = splitter_rules(job, for_vis);
        const Tree tree = partition_build(worker, built, survey, boundary.facets, &rules, hull > 0);
        nursery_free(surveyed);
        if (hull == 0)
            finish_shape(job, worker, work, tree, boundary.seen, model);
        else
            *clip = finish_clip_hull(job, worker, work, tree, boundary.seen);
    }
    nursery_free(surveyed);
    nursery_free(built);
}

Hulls hulls_build(Run *run, const CsgFile *csg, const Settings *settings, Seeds seeds) {
    Job job = {csg, settings, seeds, run->game->hull_count, run->simd};
    job.hulls.model_count = csg->models.count;
    job.hulls.models = NEW(run->arena, Model, job.hulls.model_count);
    run_each(run, job.hulls.model_count * job.hull_count, build_hull, &job);
    return job.hulls;
}
