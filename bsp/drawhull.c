// Takes the hull that is drawn from its tree to its records. No face pass looks beyond one node's
// faces until they are welded, so the nodes are shared out among the workers in batches.
#include "bsp/bsp.h"

typedef struct {
    NodeArenas arenas;
    const CsgFile *csg;
    const BspOptions *options;
    bool is_world;
    FaceBatches batches;
    PartsEstimate *estimates; // by batch
    const Fences *fences;
} FacePasses;

static void merge_batch(void *context, int index, Worker *worker) {
    const FacePasses *passes = context;
    const int size = passes->options->subdivide;
    NodeFaces *faces = &passes->batches.at[index];
    sort_stable(&worker->scratch, faces->at, faces->count, sizeof(NodeFace), compare_faces, NULL);
    if (!passes->options->no_merge)
        merge_faces(node_arena(passes->arenas, worker), &worker->scratch, faces, passes->csg, size);
    passes->estimates[index] = estimate_parts(*faces, passes->csg, size);
}

static const CsgFace *find_oversized_face(const FacePasses *passes) {
    PartsEstimate all = {0};
    for (int i = 0; i < passes->batches.count; i++)
        all = estimates_joined(all, passes->estimates[i]);
    return all.total > MAX_MODEL_FACES ? all.worst : NULL;
}

static void subdivide_batch(void *context, int index, Worker *worker) {
    const FacePasses *passes = context;
    Arena *arena = node_arena(passes->arenas, worker);
    NodeFaces *faces = &passes->batches.at[index];
    *faces =
        subdivide_faces(arena, &worker->scratch, *faces, passes->csg, passes->options->subdivide);
    find_marksurfaces(arena, &worker->scratch, passes->fences, faces, !passes->is_world);
}

void finish_draw_hull(Worker *worker, NodeArenas arenas, const CsgFile *csg,
                      const BspOptions *options, bool is_world, Tree tree, OpenFaces open,
                      Hull *hull) {
    Arena *work = node_arena(arenas, worker);
    ensure_root_node(work, &tree);
    if (is_world)
        hull->portals = portalise_clusters(worker, tree, options->transwater);
    const TreeSize size = number_tree(tree);

    FacePasses passes = {arenas, csg, options, is_world,
                         place_faces(worker, arenas, tree, size, open, &csg->planes)};
    passes.estimates = NEW_RAW(work, PartsEstimate, passes.batches.count);
    parallel_for(worker, passes.batches.count, merge_batch, &passes);
    hull->oversized = find_oversized_face(&passes);
    if (hull->oversized)
        passes.batches.count = 0;
    passes.fences = find_fences(work, worker, tree, size);
    parallel_for(worker, passes.batches.count, subdivide_batch, &passes);

    const FaceMesh mesh = fix_tjunctions(worker, arenas, passes.batches, csg, options);
    hull->draw = emit_draw_hull(&worker->arena, &worker->scratch, tree, size, &mesh,
                                !options->no_edge_reuse);
}
