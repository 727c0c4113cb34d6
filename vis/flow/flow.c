// Runs the flow from every cluster, in waves.
//
// Sight is symmetric, so a cluster that has been found not to see the source need not be
// entered, which stops a loose beam before it spreads. A wave reads only the rows of earlier waves,
// and so the result does not depend on timing.
//
// Earlier waves also tell how much a cluster has in view, which is what budget.c goes by.
#include "vis/flow/flow.h"

// More waves shrink the PVS by under 0.1%, and leave threads idle at the end of each.
enum { MAX_WAVES = 8, LEAST_WAVE = 32 };

// A cluster counts as a long task for having this many more links, and is split into several for
// having this many sources. Each is about twice what a usual cluster has.
enum { LINKS_IN_A_CLASS = 12, MANY_SOURCES = 10 };

// A map that could exceed the budget starts with a small wave, of one cluster in this many.
enum { SAMPLE_STRIDE = 64 };

typedef struct {
    const PortalGraph *graph;
    Log *log;
    FlowSettings settings;
    BitMatrix seen, proved, boxes;
    FlowTables *tables; // by worker
    Ints wave;
    uint64_t *finished; // the clusters of earlier waves
    int finished_count;
    bool over_budget;
    uint64_t *borrowers; // clusters that wait for a last wave, when their neighbours are finished
    bool *hurried;       // by cluster
} Waves;

typedef struct {
    const Waves *waves;
    Sources sources;
    bool fast;
    const SeenRows *own; // by source, if they are run in parallel
} ClusterFlow;

static void flow_from_source(const ClusterFlow *job, int index, SeenRows rows, Worker *worker) {
    const ArenaMark mark = arena_mark(&worker->scratch);
    const Waves *waves = job->waves;
    const Simd simd = waves->settings.simd;
    (job->fast ? SIMD_PICK(simd, flow_fast) : SIMD_PICK(simd, flow_full))(
        waves->graph, &job->sources.at[index], rows, &waves->tables[worker->index], worker);
    arena_release(&worker->scratch, mark);
}

static void source_task(void *context, int index, Worker *worker) {
    const ClusterFlow *job = context;
    flow_from_source(job, index, job->own[index], worker);
}

// For a cluster that would otherwise outlast its wave. Each source gets rows of its own.
static void flow_in_parallel(ClusterFlow job, SeenRows rows, Worker *worker) {
    const int words = job.waves->seen.words, box_words = job.waves->boxes.words;
    Arena *scratch = &worker->scratch;
    SeenRows *own = NEW_RAW(scratch, SeenRows, job.sources.count);
    for (int i = 0; i < job.sources.count; i++)
        own[i] = (SeenRows){rows.hidden, NEW(scratch, uint64_t, words),
                            NEW(scratch, uint64_t, words), NEW(scratch, uint64_t, box_words)};
    job.own = own;
    parallel_for(worker, job.sources.count, source_task, &job);
    for (int i = 0; i < job.sources.count; i++) {
        bitset_unite(rows.seen, own[i].seen, words);
        bitset_unite(rows.proved, own[i].proved, words);
        bitset_unite(rows.boxes, own[i].boxes, box_words);
    }
}

static void flow_from_sources(const Waves *waves, int cluster, Quality quality, SeenRows rows,
                              Worker *worker) {
    const ClusterFlow job = {
        waves, cluster_sources(&worker->scratch, waves->graph, cluster, quality != QUALITY_FULL),
        quality == QUALITY_FAST};
    if (job.sources.count > MANY_SOURCES)
        flow_in_parallel(job, rows, worker);
    else
        for (int i = 0; i < job.sources.count; i++)
            flow_from_source(&job, i, rows, worker);
}

static Pace pace_of(const Waves *waves, int cluster) {
    if (!waves->over_budget)
        return PACE_USUAL;
    const int seers = bitset_count(matrix_row(waves->seen, cluster), waves->seen.words);
    return budget_pace(waves->settings.budget, waves->graph->cluster_count, waves->finished_count,
                       seers, bitset_has(waves->borrowers, cluster));
}

static void flow_from_cluster(void *context, int index, Worker *worker) {
    const Waves *waves = context;
    const int cluster = waves->wave.at[index];
    // The row comes in as tell_later_clusters left it, and is cleared for the flow.
    uint64_t *hidden = NEW_RAW(&worker->scratch, uint64_t, waves->seen.words);
    uint64_t *seen_by = matrix_row(waves->seen, cluster);
    const Pace pace = pace_of(waves, cluster);
    waves->hurried[cluster] = pace != PACE_USUAL;
    for (int word = 0; word < waves->seen.words; word++) {
        hidden[word] = waves->finished[word] & ~seen_by[word];
        seen_by[word] = 0;
    }
    const SeenRows rows = {hidden, matrix_row(waves->seen, cluster),
                           matrix_row(waves->proved, cluster), matrix_row(waves->boxes, cluster)};
    bitset_add(rows.seen, cluster);
    bitset_add(rows.proved, cluster);
    detail_add_boxes(&waves->graph->detail, cluster, rows.boxes);

    if (pace == PACE_BORROW)
        borrow_views(waves->graph, cluster, waves->seen, waves->boxes);
    else if (pace == PACE_SEE_ALL)
        see_all_but_hidden(waves->graph, rows);
    else
        flow_from_sources(waves, cluster,
                          pace == PACE_FAST ? QUALITY_FAST : waves->settings.quality, rows, worker);
}

// Until a cluster's own turn, its row lists the finished clusters that see it. This adds those of
// the wave, for the clusters of one word.
static void tell_later_clusters(void *context, int word, Worker *worker) {
    const Waves *waves = context;
    (void)worker;
    for (int i = 0; i < waves->wave.count; i++) {
        const uint64_t seen = matrix_row(waves->seen, waves->wave.at[i])[word];
        for (uint64_t later = seen & ~waves->finished[word]; later; later &= later - 1)
            bitset_add(matrix_row(waves->seen, word * 64 + lowest_bit(later)), waves->wave.at[i]);
    }
}

// The longest tasks go first, so that none is left running alone. The rest keep the tree's order,
// in which each finds in the cache the portals that the last one used.
static int compare_work(const void *a, const void *b, const void *graph) {
    return COMPARE(link_count(graph, *(const int *)b) / LINKS_IN_A_CLASS,
                   link_count(graph, *(const int *)a) / LINKS_IN_A_CLASS);
}

static void show_progress(void *context, int done, int count) {
    const Waves *waves = context;
    (void)count;
    const double share = (double)(waves->finished_count + done) / waves->graph->cluster_count;
    const double before = waves->settings.done;
    log_progress(waves->log, before + (1 - before) * share);
}

// Runs every `stride`th cluster from `first` on, apart from those that are finished, and the
// borrowers unless it is the `last`.
static void run_wave(Worker *worker, Waves *waves, int first, int stride, bool last) {
    Ints *wave = &waves->wave;
    wave->count = 0;
    for (int cluster = first; cluster < waves->graph->cluster_count; cluster += stride)
        if (!bitset_has(waves->finished, cluster) &&
            (last || !bitset_has(waves->borrowers, cluster)))
            wave->at[wave->count++] = cluster;
    if (!wave->count)
        return;
    sort_stable(&worker->arena, wave->at, wave->count, sizeof(int), compare_work, waves->graph);
    parallel_for_watched(worker, wave->count, flow_from_cluster, waves, show_progress, waves);

    for (int i = 0; i < wave->count; i++)
        bitset_add(waves->finished, wave->at[i]);
    waves->finished_count += wave->count;
    parallel_for(worker, waves->seen.words, tell_later_clusters, waves);
}

static void count_pairs(Visibility *visibility, BitMatrix proved) {
    for (int cluster = 0; cluster < proved.size; cluster++) {
        const uint64_t *row = matrix_row(visibility->sees, cluster);
        for (int word = 0; word < proved.words; word++)
            if (row[word]) {
                visibility->pairs += count_bits(row[word]);
                visibility->undecided += count_bits(row[word] & ~matrix_row(proved, cluster)[word]);
            }
    }
    // Each pair was counted both ways, and each cluster with itself.
    visibility->pairs = (visibility->pairs - proved.size) / 2;
    visibility->undecided /= 2;
}

static void settle_band(void *context, int band, Worker *worker) {
    const Waves *waves = context;
    (void)worker;
    matrix_mirror_band(waves->seen, band, KEEP_IF_BOTH);
    matrix_mirror_band(waves->proved, band, KEEP_IF_EITHER);
}

Visibility flow_all(Worker *worker, Log *log, const PortalGraph *graph, FlowSettings settings) {
    Arena *arena = &worker->arena;
    const int count = graph->cluster_count;
    Waves waves = {graph, log, settings};
    waves.seen = matrix_new(arena, count, count);
    waves.proved = matrix_new(arena, count, count);
    waves.boxes = matrix_new(arena, count, graph->detail.box_count);
    waves.tables = NEW(arena, FlowTables, pool_size(worker));
    waves.wave.at = NEW(arena, int, count);
    waves.finished = NEW(arena, uint64_t, waves.seen.words);
    waves.borrowers = NEW(arena, uint64_t, waves.seen.words);
    waves.hurried = NEW(arena, bool, count);

    if (settings.budget && count > settings.budget) {
        run_wave(worker, &waves, 0, SAMPLE_STRIDE, false);
        waves.over_budget = budget_is_exceeded(settings.budget, waves.seen, waves.wave);
    }
    if (waves.over_budget)
        choose_borrowers(arena, graph, waves.borrowers);
    // Each wave is spread over the whole map, so that later ones meet finished clusters everywhere.
    const int wave_count = clamp_int(count / LEAST_WAVE, 1, MAX_WAVES);
    for (int wave = 0; wave < wave_count; wave++)
        run_wave(worker, &waves, wave, wave_count, false);
    run_wave(worker, &waves, 0, 1, true);

    parallel_for(worker, waves.seen.words, settle_band, &waves);
    Visibility visibility = {waves.seen, waves.boxes};
    count_pairs(&visibility, waves.proved);
    for (int cluster = 0; cluster < count; cluster++)
        visibility.hurried += waves.hurried[cluster];
    return visibility;
}
