// Runs the flow from every cluster, in waves.
//
// Sight is symmetric, so a cluster that has been found not to see the source need not be entered,
// which stops a loose beam before it spreads. A wave reads only the rows of earlier waves, and so
// the result does not depend on timing.
#include "vis/flow/sight.h"

#include "vis/flow/flow.h"

// More waves shrink the PVS by under 0.1%, and leave threads idle at the end of each.
enum { MAX_WAVES = 8, LEAST_WAVE = 32 };

// A cluster counts as a long task for having this many more links, and is split into several for
// having this many sources. Each is about twice what a usual cluster has.
enum { LINKS_IN_A_CLASS = 12, MANY_SOURCES = 10 };

typedef struct {
    const Graph *graph;
    Simd simd;
    Quality quality;
    Matrix seen, proved, boxes;
    FlowTables *tables; // by worker
    Ints wave;
    uint64_t *finished; // the clusters of earlier waves
} Job;

static void flow_from_source(const Job *job, const Source *source, Sight sight, Worker *worker) {
    const ArenaMark mark = arena_mark(&worker->scratch);
    FlowTables *tables = &job->tables[worker->index];
    if (job->quality == QUALITY_FAST)
        SIMD_PICK(job->simd, flow_wedges)(job->graph, source, sight, tables, worker);
    else
        SIMD_PICK(job->simd, flow_beams)(job->graph, source, sight, tables, worker);
    arena_release(&worker->scratch, mark);
}

typedef struct {
    const Job *job;
    const Source *sources;
    const Sight *sights;
} Shares;

static void flow_share(void *context, int index, Worker *worker) {
    const Shares *shares = context;
    flow_from_source(shares->job, &shares->sources[index], shares->sights[index], worker);
}

// For a cluster that would otherwise outlast its wave. Each source gets rows of its own.
static void flow_in_parallel(const Job *job, Sources sources, Sight sight, Worker *worker) {
    const int words = job->seen.words;
    Arena *scratch = &worker->scratch;
    Sight *sights = NEW_RAW(scratch, Sight, sources.count);
    for (int i = 0; i < sources.count; i++)
        sights[i] =
            (Sight){sight.hidden, NEW(scratch, uint64_t, words), NEW(scratch, uint64_t, words),
                    NEW(scratch, uint64_t, job->boxes.words)};
    parallel_for(worker, sources.count, flow_share, &(Shares){job, sources.at, sights});
    for (int i = 0; i < sources.count; i++) {
        bitset_unite(sight.seen, sights[i].seen, words);
        bitset_unite(sight.proved, sights[i].proved, words);
        bitset_unite(sight.boxes, sights[i].boxes, job->boxes.words);
    }
}

static void flow_from_cluster(void *context, int index, Worker *worker) {
    const Job *job = context;
    const int cluster = job->wave.at[index];
    // The row comes in as finish_wave left it, and is cleared for the flow.
    uint64_t *hidden = NEW_RAW(&worker->scratch, uint64_t, job->seen.words);
    uint64_t *seen_by = matrix_row(job->seen, cluster);
    for (int word = 0; word < job->seen.words; word++) {
        hidden[word] = job->finished[word] & ~seen_by[word];
        seen_by[word] = 0;
    }
    const Sight sight = {hidden, matrix_row(job->seen, cluster), matrix_row(job->proved, cluster),
                         matrix_row(job->boxes, cluster)};
    bitset_add(sight.seen, cluster);
    bitset_add(sight.proved, cluster);
    detail_add_boxes(&job->graph->detail, cluster, sight.boxes);

    const Sources sources =
        cluster_sources(&worker->scratch, job->graph, cluster, job->quality != QUALITY_FULL);
    if (sources.count > MANY_SOURCES)
        flow_in_parallel(job, sources, sight, worker);
    else
        for (int i = 0; i < sources.count; i++)
            flow_from_source(job, &sources.at[i], sight, worker);
}

// Until a cluster's own turn, its row lists the finished clusters that see it.
static void finish_wave(const Job *job) {
    for (int i = 0; i < job->wave.count; i++)
        bitset_add(job->finished, job->wave.at[i]);
    for (int i = 0; i < job->wave.count; i++) {
        const uint64_t *row = matrix_row(job->seen, job->wave.at[i]);
        for (int word = 0; word < job->seen.words; word++)
            for (uint64_t later = row[word] & ~job->finished[word]; later; later &= later - 1)
                bitset_add(matrix_row(job->seen, word * 64 + lowest_bit(later)), job->wave.at[i]);
    }
}

static int work_class(const Graph *graph, int cluster) {
    return (graph->first_link[cluster + 1] - graph->first_link[cluster]) / LINKS_IN_A_CLASS;
}

// The longest tasks go first, so that none is left running alone. The rest keep the tree's order,
// in which each finds in the cache the portals that the last one used.
static int compare_work(const void *a, const void *b, const void *graph) {
    return COMPARE(work_class(graph, *(const int *)b), work_class(graph, *(const int *)a));
}

typedef struct {
    Run *run;
    int before, total;
} Progress;

static void show_progress(void *context, int done, int count) {
    const Progress *progress = context;
    (void)count;
    run_progress(progress->run, (double)(progress->before + done) / progress->total);
}

static void count_pairs(Visibility *visibility, Matrix proved) {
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

Visibility find_visibility(Run *run, const Graph *graph, Quality quality) {
    const int count = graph->cluster_count;
    const int waves = clamp_int(count / LEAST_WAVE, 1, MAX_WAVES);
    Job job = {.graph = graph, .simd = run->simd, .quality = quality};
    job.seen = matrix_new(run->arena, count, count);
    job.proved = matrix_new(run->arena, count, count);
    job.boxes = matrix_new(run->arena, count, graph->detail.box_count);
    job.tables = NEW(run->arena, FlowTables, pool_size(run->worker));
    job.finished = NEW(run->arena, uint64_t, job.seen.words);
    job.wave.at = NEW(run->arena, int, count);
    Progress progress = {run, 0, count};

    // Each wave is spread over the whole map, so that later ones meet finished clusters everywhere.
    for (int wave = 0; wave < waves; wave++) {
        job.wave.count = 0;
        for (int cluster = wave; cluster < count; cluster += waves)
            job.wave.at[job.wave.count++] = cluster;
        sort_stable(run->arena, job.wave.at, job.wave.count, sizeof(int), compare_work, graph);

        parallel_for_watched(run->worker, job.wave.count, flow_from_cluster, &job, show_progress,
                             &progress);
        finish_wave(&job);
        progress.before += job.wave.count;
    }

    matrix_make_symmetric(job.seen, KEEP_IF_BOTH);
    matrix_make_symmetric(job.proved, KEEP_IF_EITHER);
    Visibility visibility = {job.seen, job.boxes};
    count_pairs(&visibility, job.proved);
    return visibility;
}
