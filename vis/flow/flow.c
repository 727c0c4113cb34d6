// Runs the flow from every cluster, in waves.
//
// Sight is symmetric, so a cluster that has been found not to see the source need not be
// entered, which stops a loose beam before it spreads. A wave reads only the rows of earlier waves,
// and so the result does not depend on timing.
#include "vis/flow/flow.h"

// More waves shrink the PVS by under 0.1%, and leave threads idle at the end of each.
enum { MAX_WAVES = 8, LEAST_WAVE = 32 };

// A cluster counts as a long task for having this many more links, and is split into several for
// having this many sources. Each is about twice what a usual cluster has.
enum { LINKS_IN_A_CLASS = 12, MANY_SOURCES = 10 };

BitMatrix matrix_new(Arena *arena, int rows, int columns) {
    const int words = bitset_words(columns);
    return (BitMatrix){NEW(arena, uint64_t, (size_t)bitset_words(rows) * 64 * (size_t)words), rows,
                       words};
}

// Swaps the two quarters off the diagonal, then those within each quarter, and so on.
static void transpose_bits(uint64_t square[64]) {
    uint64_t low = 0xffffffff;
    for (int span = 32; span; span /= 2, low ^= low << span)
        for (int row = 0; row < 64; row = (row + span + 1) & ~span) {
            const uint64_t differing = ((square[row] >> span) ^ square[row + span]) & low;
            square[row] ^= differing << span;
            square[row + span] ^= differing;
        }
}

void matrix_make_symmetric(BitMatrix matrix, Symmetry rule) {
    for (int down = 0; down < matrix.words; down++)
        for (int across = 0; across <= down; across++) {
            uint64_t square[64], any = 0;
            for (int i = 0; i < 64; i++) {
                square[i] = matrix_row(matrix, across * 64 + i)[down];
                any |= square[i] | matrix_row(matrix, down * 64 + i)[across];
            }
            if (!any)
                continue;
            transpose_bits(square);
            for (int i = 0; i < 64; i++) {
                uint64_t *word = &matrix_row(matrix, down * 64 + i)[across];
                square[i] = *word = rule == KEEP_IF_BOTH ? *word & square[i] : *word | square[i];
            }
            transpose_bits(square);
            for (int i = 0; i < 64; i++)
                matrix_row(matrix, across * 64 + i)[down] = square[i];
        }
}

typedef struct {
    const PortalGraph *graph;
    Log *log;
    Simd simd;
    Quality quality;
    double done_before; // of the progress bar
    BitMatrix seen, proved, boxes;
    FlowTables *tables; // by worker
    Ints wave;
    uint64_t *finished; // the clusters of earlier waves
    int finished_count;
} Waves;

static void flow_from_source(const Waves *waves, const Source *source, SeenRows rows,
                             Worker *worker) {
    const ArenaMark mark = arena_mark(&worker->scratch);
    FlowTables *tables = &waves->tables[worker->index];
    if (waves->quality == QUALITY_FAST)
        SIMD_PICK(waves->simd, flow_fast)(waves->graph, source, rows, tables, worker);
    else
        SIMD_PICK(waves->simd, flow_full)(waves->graph, source, rows, tables, worker);
    arena_release(&worker->scratch, mark);
}

typedef struct {
    const Waves *waves;
    const Source *sources;
    const SeenRows *own;
} SourceTasks;

static void source_task(void *context, int index, Worker *worker) {
    const SourceTasks *tasks = context;
    flow_from_source(tasks->waves, &tasks->sources[index], tasks->own[index], worker);
}

// For a cluster that would otherwise outlast its wave. Each source gets rows of its own.
static void flow_in_parallel(const Waves *waves, Sources sources, SeenRows rows, Worker *worker) {
    const int words = waves->seen.words;
    Arena *scratch = &worker->scratch;
    SeenRows *own = NEW_RAW(scratch, SeenRows, sources.count);
    for (int i = 0; i < sources.count; i++)
        own[i] =
            (SeenRows){rows.hidden, NEW(scratch, uint64_t, words), NEW(scratch, uint64_t, words),
                       NEW(scratch, uint64_t, waves->boxes.words)};
    parallel_for(worker, sources.count, source_task, &(SourceTasks){waves, sources.at, own});
    for (int i = 0; i < sources.count; i++) {
        bitset_unite(rows.seen, own[i].seen, words);
        bitset_unite(rows.proved, own[i].proved, words);
        bitset_unite(rows.boxes, own[i].boxes, waves->boxes.words);
    }
}

static void flow_from_cluster(void *context, int index, Worker *worker) {
    const Waves *waves = context;
    const int cluster = waves->wave.at[index];
    // The row comes in as finish_wave left it, and is cleared for the flow.
    uint64_t *hidden = NEW_RAW(&worker->scratch, uint64_t, waves->seen.words);
    uint64_t *seen_by = matrix_row(waves->seen, cluster);
    for (int word = 0; word < waves->seen.words; word++) {
        hidden[word] = waves->finished[word] & ~seen_by[word];
        seen_by[word] = 0;
    }
    const SeenRows rows = {hidden, matrix_row(waves->seen, cluster),
                           matrix_row(waves->proved, cluster), matrix_row(waves->boxes, cluster)};
    bitset_add(rows.seen, cluster);
    bitset_add(rows.proved, cluster);
    detail_add_boxes(&waves->graph->detail, cluster, rows.boxes);

    const Sources sources =
        cluster_sources(&worker->scratch, waves->graph, cluster, waves->quality != QUALITY_FULL);
    if (sources.count > MANY_SOURCES)
        flow_in_parallel(waves, sources, rows, worker);
    else
        for (int i = 0; i < sources.count; i++)
            flow_from_source(waves, &sources.at[i], rows, worker);
}

// Until a cluster's own turn, its row lists the finished clusters that see it.
static void finish_wave(const Waves *waves) {
    for (int i = 0; i < waves->wave.count; i++)
        bitset_add(waves->finished, waves->wave.at[i]);
    for (int i = 0; i < waves->wave.count; i++) {
        const uint64_t *row = matrix_row(waves->seen, waves->wave.at[i]);
        for (int word = 0; word < waves->seen.words; word++)
            for (uint64_t later = row[word] & ~waves->finished[word]; later; later &= later - 1)
                bitset_add(matrix_row(waves->seen, word * 64 + lowest_bit(later)),
                           waves->wave.at[i]);
    }
}

static int work_class(const PortalGraph *graph, int cluster) {
    return (graph->first_link[cluster + 1] - graph->first_link[cluster]) / LINKS_IN_A_CLASS;
}

// The longest tasks go first, so that none is left running alone. The rest keep the tree's order,
// in which each finds in the cache the portals that the last one used.
static int compare_work(const void *a, const void *b, const void *graph) {
    return COMPARE(work_class(graph, *(const int *)b), work_class(graph, *(const int *)a));
}

static void show_progress(void *context, int done, int count) {
    const Waves *waves = context;
    (void)count;
    const double share = (double)(waves->finished_count + done) / waves->graph->cluster_count;
    log_progress(waves->log, waves->done_before + (1 - waves->done_before) * share);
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

Visibility flow_all(Worker *worker, Log *log, Simd simd, const PortalGraph *graph, Quality quality,
                    double done) {
    Arena *arena = &worker->arena;
    const int count = graph->cluster_count;
    const int wave_count = clamp_int(count / LEAST_WAVE, 1, MAX_WAVES);
    Waves waves = {graph, log, simd, quality, done};
    waves.seen = matrix_new(arena, count, count);
    waves.proved = matrix_new(arena, count, count);
    waves.boxes = matrix_new(arena, count, graph->detail.box_count);
    waves.tables = NEW(arena, FlowTables, pool_size(worker));
    waves.finished = NEW(arena, uint64_t, waves.seen.words);
    waves.wave.at = NEW(arena, int, count);

    // Each wave is spread over the whole map, so that later ones meet finished clusters everywhere.
    for (int wave = 0; wave < wave_count; wave++) {
        waves.wave.count = 0;
        for (int cluster = wave; cluster < count; cluster += wave_count)
            waves.wave.at[waves.wave.count++] = cluster;
        sort_stable(arena, waves.wave.at, waves.wave.count, sizeof(int), compare_work, graph);

        parallel_for_watched(worker, waves.wave.count, flow_from_cluster, &waves, show_progress,
                             &waves);
        finish_wave(&waves);
        waves.finished_count += waves.wave.count;
    }

    matrix_make_symmetric(waves.seen, KEEP_IF_BOTH);
    matrix_make_symmetric(waves.proved, KEEP_IF_EITHER);
    Visibility visibility = {waves.seen, waves.boxes};
    count_pairs(&visibility, waves.proved);
    return visibility;
}
