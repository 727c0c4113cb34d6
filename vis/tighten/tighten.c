// Rounds of cuts within a budget, and then the PVS of the tree that they leave.
#include "vis/tighten/tighten.h"

#include <string.h>

// By default a cut must save this share of what is drawn and sent. With -addleaves, next to any.
#define PAYING_GAIN 3e-5
#define LEAST_GAIN 1e-7

// A round follows about this many pairs of clusters, from at least this many.
#define PAIRS_IN_A_ROUND 90000
enum { FEWEST_SOURCES = 200 };

// Detail leaves that would see each other in more pairs than this stay in their clusters.
#define MOST_DETAIL_PAIRS 6e6

// Of the time, for the progress bar. The last flow takes the rest.
#define CUTTING_SHARE 0.5

#define PVS_LIMIT "visibility data"

// Ends the visibility lump of a tightened map, except for the four bytes of -keepcrc.
#define TIGHTENED_MARK "tightened"

typedef struct {
    Worker *worker;
    Log *log;
    const CompiledMap *map;
    const VisOptions *options;
    const Portals *portals; // of the plain vis
    const Bsp *plain;
    Haunts haunts;
    EngineRoom room;
    bool *whole; // by cluster of the plain vis: its leaves stay one cluster
    Tree tree;
} Tightener;

// Solid detail blocks sight once its leaves are clusters of their own, which it must not if it has
// a masked texture.
static bool *find_whole_clusters(Arena *arena, const Bsp *bsp, const PrtFile *portals) {
    bool *whole = NEW(arena, bool, portals->cluster_count);
    for (int i = 0; i < portals->leaf_clusters.count; i++) {
        const BspLeaf *leaf = &bsp->leaves.at[i + 1];
        for (int mark = leaf->first_mark; mark < leaf->first_mark + leaf->mark_count; mark++)
            whole[portals->leaf_clusters.at[i]] |=
                bsp_face_texture(bsp, &bsp->faces.at[bsp->marks.at[mark]])->name[0] == '{';
    }
    return whole;
}

typedef struct {
    const Bsp *uncut;
    Ints origins;
    int *first_parts; // by visleaf of the uncut map, and one more
    BitMatrix rows;
} Inheritance;

static void inherit_row(void *context, int origin, Worker *worker) {
    const Inheritance *job = context;
    const int words = bitset_words(job->uncut->models.at[0].visleafs);
    uint64_t *old = NEW_RAW(&worker->scratch, uint64_t, words);
    uint64_t *row = matrix_row(job->rows, job->first_parts[origin]);
    bsp_leaf_pvs(job->uncut, origin + 1, old);
    BITSET_EACH(seen, old, words)
        for (int part = job->first_parts[seen]; part < job->first_parts[seen + 1]; part++)
            bitset_add(row, part);
    for (int part = job->first_parts[origin] + 1; part < job->first_parts[origin + 1]; part++)
        memcpy(matrix_row(job->rows, part), row, sizeof *row * (size_t)job->rows.words);
}

// The PVS of an uncut map, with each part of a leaf seeing and being seen as the whole leaf was.
static BitMatrix inherited_rows(Arena *arena, Worker *worker, const Bsp *uncut, Ints origins) {
    const int old_count = uncut->models.at[0].visleafs;
    const int count = old_count + origins.count - uncut->leaves.count;
    Inheritance job = {uncut, origins, NEW(arena, int, old_count + 1),
                       matrix_new(arena, count, count)};
    for (int part = 0; part < count; part++)
        job.first_parts[origins.at[part + 1]] = part + 1;
    parallel_for(worker, old_count, inherit_row, &job);
    return job.rows;
}

static void copy_row(const void *context, int leaf, uint64_t *row, Arena *scratch) {
    const BitMatrix *rows = context;
    (void)scratch;
    memcpy(row, matrix_row(*rows, leaf), sizeof *row * (size_t)rows->words);
}

static Bsp store_matrix(Worker *worker, const Bsp *bsp, BitMatrix rows) {
    return store_leaf_rows(worker, bsp, copy_row, &rows);
}

// `child` is the same place in the stored tree as `node`.
static void list_lone_leaves(CutTree *cut, Node *node, int child) {
    if (child >= 0) {
        for (int side = 0; side < 2; side++)
            list_lone_leaves(cut, node->children[side],
                             cut->map.bsp.nodes.at[child].children[side]);
    } else if (!contents_are_opaque(node->contents.value) && node->stored->cell.corner_count) {
        const int cluster = cut->portals.file.leaf_clusters.at[-2 - child];
        if (cut->graph.detail.first[cluster + 1] == cut->graph.detail.first[cluster] + 1)
            cut->lone_leaves[cluster] = node;
    }
}

static int plain_cluster(const Tightener *tightener, const CutTree *cut, int visleaf) {
    return tightener->portals->file.leaf_clusters.at[cut->origins.at[visleaf + 1] - 1];
}

// Stores the tree and portalises it. The loose rows tell which liquids can be seen through.
static CutTree store_cuts(Arena *arena, const Tightener *tightener) {
    Worker *worker = tightener->worker;
    CutTree cut = {*tightener->map};
    Bsp stored = tree_store(arena, tightener->plain, tightener->tree, &cut.origins);
    if (stored.leaves.count == tightener->plain->leaves.count) // marksurfaces stay as they lie
        stored = *tightener->plain;
    cut.loose = inherited_rows(arena, worker, tightener->plain, cut.origins);
    cut.map.bsp = store_matrix(worker, &stored, cut.loose);

    int *labels = NEW_RAW(arena, int, cut.loose.size);
    for (int leaf = 0; leaf < cut.loose.size; leaf++) {
        const int cluster = plain_cluster(tightener, &cut, leaf);
        labels[leaf] = tightener->whole[cluster] ? cut.loose.size + cluster : leaf;
    }
    cut.portals = portals_from_tree(worker, NULL, &cut.map, labels, LIQUIDS_AS_BEFORE);
    cut.graph = graph_build(arena, worker, tightener->log, &cut.map, &cut.portals, QUALITY_FULL);
    cut.lone_leaves = NEW(arena, Node *, cut.graph.cluster_count);
    list_lone_leaves(&cut, tightener->tree.root, stored.models.at[0].heads[0]);
    for (int i = 0; i < cut.portals.outside.count; i++)
        cut.lone_leaves[cut.portals.outside.at[i]] = NULL;
    return cut;
}

static double count_pairs(BitMatrix rows) {
    double pairs = 0;
    for (int leaf = 0; leaf < rows.size; leaf++)
        pairs += bitset_count(matrix_row(rows, leaf), rows.words);
    return pairs;
}

static Prospects prospect(Arena *arena, const Tightener *tightener, double last_view, int round) {
    const CutTree cut = store_cuts(arena, tightener);
    const double view = last_view > 0 ? last_view : count_pairs(cut.loose) / cut.loose.size;
    const int sources = max_int((int)(PAIRS_IN_A_ROUND / max_double(view, 1)), FEWEST_SOURCES);
    return find_prospects(arena, tightener->worker, tightener->options->simd, &cut,
                          &tightener->haunts, sources, round);
}

// Keeps the plain vis's clusters, in a map that is too large to tell all its detail leaves apart.
static bool spare_detail(const Tightener *tightener, const Prospects *first) {
    const PrtFile *file = &tightener->portals->file;
    if (file->cluster_count == file->leaf_clusters.count ||
        (first->pairs < MOST_DETAIL_PAIRS &&
         first->row_bytes < 0.8 * (double)tightener->room.pvs_bytes))
        return false;
    bool *seen = NEW(&tightener->worker->arena, bool, file->cluster_count);
    for (int i = 0; i < file->leaf_clusters.count; i++) {
        tightener->whole[file->leaf_clusters.at[i]] |= seen[file->leaf_clusters.at[i]];
        seen[file->leaf_clusters.at[i]] = true;
    }
    log_notice(tightener->log, NOWHERE,
               "the map is so large that leaves cut up by detail stay in their clusters, unsplit");
    return true;
}

// Each round looks afresh at what the last has left. The first cuts change the most, so the first
// rounds make few. Returns the engine's limit that ended them, or null.
static const char *make_cuts(const Tightener *tightener, LeafCutter *cutter) {
    static const double shares[] = {0.125, 0.35, 0.65, 1, 1, 1, 1, 1};
    const int asked = tightener->options->add_leaves, rounds = asked < 0 ? 4 : COUNT_OF(shares);
    const Bsp *uncut = &tightener->map->bsp;
    Arena arena = {0};
    const size_t file_bytes = bsp_write(&arena, uncut).size;
    const int budget = asked < 0 ? tightener->room.leaves : min_int(asked, tightener->room.leaves);
    const int leaves = uncut->models.at[0].visleafs;
    int fitting = budget; // in the room for the PVS
    double first_pairs = 0, view = 0;
    for (int round = 0; round < rounds && cutter->cuts.count < budget; round++) {
        const int before = cutter->cuts.count;
        Prospects found = prospect(&arena, tightener, view, round);
        if (!round && spare_detail(tightener, &found))
            found = prospect(&arena, tightener, view, round);
        first_pairs = round ? first_pairs : found.pairs;
        view = found.pairs / (leaves + before);
        fitting = leaves_that_fit(tightener->room, leaves + before, &found) - leaves;
        int most = min_int(budget, fitting);
        if (asked < 0)
            most = min_int(most, affordable_leaves(uncut, file_bytes, &found, before, first_pairs));
        const int goal = (int)ceil(most * shares[round]);
        cut_leaves(cutter, &arena, tightener->worker, &found, goal,
                   asked < 0 ? PAYING_GAIN : LEAST_GAIN);
        arena_free(&arena);
        log_progress(tightener->log, CUTTING_SHARE * shares[round]);
        if (cutter->cuts.count == before && (goal > before || most <= before))
            break;
    }
    arena_free(&arena);
    if (cutter->cuts.count == asked)
        return NULL;
    if (cutter->cuts.count == tightener->room.leaves)
        return tightener->room.limit;
    if (cutter->cuts.count >= fitting)
        return PVS_LIMIT;
    return cutter->lacked_marks ? "marksurfaces" : NULL;
}

// info_overview_point and info_portal act on whole clusters of the uncut map. Their parts go on
// seeing, or being seen from, all that they did.
static void keep_forced_sight(const Tightener *tightener, const CutTree *cut, BitMatrix rows) {
    const Entities *entities = &tightener->map->entities;
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        const bool is_overview = entity_is(entity, "info_overview_point");
        const int holder = bsp_leaf_at(tightener->plain, 0, entity_origin(entity));
        if (!holder || holder > tightener->portals->file.leaf_clusters.count ||
            (!is_overview && !entity_is(entity, "info_leaf")))
            continue;
        const bool is_viewer = is_overview && !entity_int(NULL, entity, "reverse", 0);
        for (int part = 0; part < rows.size; part++) {
            if (plain_cluster(tightener, cut, part) !=
                tightener->portals->file.leaf_clusters.at[holder - 1])
                continue;
            for (int other = 0; other < rows.size; other++) {
                const int from = is_viewer ? part : other, to = is_viewer ? other : part;
                if (bitset_has(matrix_row(cut->loose, from), to))
                    bitset_add(matrix_row(rows, from), to);
            }
        }
    }
}

static BitMatrix stored_rows(Arena *arena, const Bsp *bsp) {
    const int count = bsp->models.at[0].visleafs;
    const BitMatrix rows = matrix_new(arena, count, count);
    for (int leaf = 0; leaf < count; leaf++)
        bsp_leaf_pvs(bsp, leaf + 1, matrix_row(rows, leaf));
    return rows;
}

// What the flow finds in the cut tree, within what the plain vis found.
static BitMatrix flow_rows(const Tightener *tightener, const CutTree *cut) {
    Worker *worker = tightener->worker;
    FlowSettings settings = options_for_flow(tightener->options);
    settings.done = CUTTING_SHARE;
    const Visibility found = flow_all(worker, tightener->log, &cut->graph, settings);
    join_outside(&worker->arena, found.sees, cut->portals.outside);
    const Bsp flowed = store_rows(worker, tightener->log, &cut->map.bsp, &cut->graph, &found);
    const BitMatrix rows = stored_rows(&worker->arena, &flowed);
    for (int leaf = 0; leaf < rows.size; leaf++)
        for (int word = 0; word < rows.words; word++)
            matrix_row(rows, leaf)[word] &= matrix_row(cut->loose, leaf)[word];
    keep_forced_sight(tightener, cut, rows);
    return rows;
}

static Tightened finish_rows(Worker *worker, const Bsp *bsp, const Haunts *haunts, BitMatrix old,
                             BitMatrix rows, const VisOptions *options) {
    restore_corners(worker, bsp, haunts, old, rows);
    const double lost =
        restore_hearing(worker, bsp, haunts, old, rows, options->hearing_loss / 100);
    Tightened result = {store_matrix(worker, bsp, rows), .hearing_lost = lost};
    Buffer lump = {.arena = &worker->arena};
    buffer_append(&lump, result.bsp.visibility.data, result.bsp.visibility.size);
    buffer_print(&lump, TIGHTENED_MARK);
    result.bsp.visibility = buffer_bytes(&lump);
    return result;
}

// Whether the PVS that players know is one to keep faith with, or the flags ask for another.
static bool follows_old_pvs(const CompiledMap *map, const VisOptions *options) {
    return map->bsp.visibility.size && options->liquids == LIQUIDS_AS_BEFORE &&
           options->max_distance == 0;
}

// The PVS that play is held to: the one that players know, or for a map in the making the plain
// one.
static const Bsp *known_pvs(const Tightener *tightener) {
    const bool is_known =
        tightener->portals->lone && follows_old_pvs(tightener->map, tightener->options);
    return is_known ? &tightener->map->bsp : tightener->plain;
}

static Tightened finish_tree(const Tightener *tightener) {
    Worker *worker = tightener->worker;
    const CutTree cut = store_cuts(&worker->arena, tightener);
    const BitMatrix old = inherited_rows(&worker->arena, worker, known_pvs(tightener), cut.origins);
    return finish_rows(worker, &cut.map.bsp, &tightener->haunts, old, flow_rows(tightener, &cut),
                       tightener->options);
}

static double plain_hearing_lost(const Tightener *tightener) {
    Arena *arena = &tightener->worker->arena;
    return restore_hearing(tightener->worker, tightener->plain, &tightener->haunts,
                           stored_rows(arena, known_pvs(tightener)),
                           stored_rows(arena, tightener->plain), 1);
}

Tightened tighten_map(Worker *worker, Log *log, const CompiledMap *map, const Portals *portals,
                      const Bsp *plain, const VisOptions *options) {
    Arena *arena = &worker->arena;
    Tightener tightener = {worker,
                           log,
                           map,
                           options,
                           portals,
                           plain,
                           find_haunts(arena, log, map, options->add_leaves),
                           engine_room(map),
                           find_whole_clusters(arena, plain, &portals->file),
                           tree_from_bsp(arena, plain, 0)};
    if (!tightener.haunts.count) // then nothing tells a good cut from a bad one
        return (Tightened){*plain};
    tightener.tree.bounds = world_reach(plain);
    tree_find_cells(arena, plain, tightener.tree);
    LeafCutter cutter = {arena, plain, link_guard_new(arena, map, tightener.tree.root),
                         .spare_marks = tightener.room.marks};
    const char *limit = make_cuts(&tightener, &cutter);

    // Only the flow tells the size of the PVS. If that is too large, the last cuts are taken back.
    Tightened result = finish_tree(&tightener);
    while (result.bsp.visibility.size > tightener.room.pvs_bytes) {
        limit = PVS_LIMIT;
        if (!cutter.cuts.count)
            return (Tightened){*plain, 0, limit, plain_hearing_lost(&tightener)};
        const int uncut = plain->models.at[0].visleafs;
        const double scale =
            sqrt((double)tightener.room.pvs_bytes / (double)result.bsp.visibility.size);
        undo_cuts(&cutter, max_int((int)(0.97 * scale * (uncut + cutter.cuts.count)) - uncut, 0));
        result = finish_tree(&tightener);
    }
    result.leaves_added = cutter.cuts.count;
    result.limit = limit;
    return result;
}

static bool was_tightened(Bytes lump) {
    const size_t length = sizeof TIGHTENED_MARK - 1;
    for (size_t after = 0; after <= 4 && after + length <= lump.size; after += 4)
        if (!memcmp(lump.data + lump.size - after - length, TIGHTENED_MARK, length))
            return true;
    return false;
}

Bsp keep_tightened(Worker *worker, Log *log, const CompiledMap *map, const Bsp *plain,
                   const VisOptions *options) {
    if (!was_tightened(map->bsp.visibility) || !follows_old_pvs(map, options))
        return *plain;
    Arena *arena = &worker->arena;
    const Haunts haunts = find_haunts(arena, log, map, -1);
    VisOptions lossless = *options;
    lossless.hearing_loss = 0;
    return finish_rows(worker, plain, &haunts, stored_rows(arena, &map->bsp),
                       stored_rows(arena, plain), &lossless)
        .bsp;
}
