#include "vis/rows.h"

#include "common/base/hash.h"

enum { BATCH = 64, LONGEST_RUN = 255 };

// Consecutive leaves of one cluster, within one word of a row.
typedef struct {
    int word;
    int next; // the cluster's next span, or -1
    uint64_t bits;
} Span;

typedef struct {
    Matrix sees;
    int leaf_count;
    ARRAY(Span) spans;
    int *first_span; // by cluster; -1 if it has no leaves
    Bytes *rows;     // by cluster
} Packer;

static void find_spans(Arena *arena, Packer *packer, Ints leaf_clusters) {
    packer->first_span = NEW_RAW(arena, int, packer->sees.size);
    for (int cluster = 0; cluster < packer->sees.size; cluster++)
        packer->first_span[cluster] = -1;
    for (int leaf = 0; leaf < leaf_clusters.count; leaf++) {
        int *first = &packer->first_span[leaf_clusters.at[leaf]];
        if (*first < 0 || packer->spans.at[*first].word != leaf / 64)
            *first = ARRAY_PUSH(arena, &packer->spans, (Span){leaf / 64, *first});
        packer->spans.at[*first].bits |= UINT64_C(1) << leaf % 64;
    }
}

// A zero byte is followed by how many there are.
static size_t compress_row(const uint64_t *row, int size, uint8_t *out) {
    size_t length = 0;
    for (int i = 0, zeros = 0; i < size; i++) {
        const uint8_t byte = (uint8_t)(row[i / 8] >> i % 8 * 8);
        if (byte) {
            out[length++] = byte;
            zeros = 0;
        } else if (zeros && zeros < LONGEST_RUN) {
            out[length - 1] = (uint8_t)++zeros;
        } else {
            out[length++] = 0;
            out[length++] = 1;
            zeros = 1;
        }
    }
    return length;
}

static void pack_batch(void *context, int batch, Worker *worker) {
    const Packer *packer = context;
    const int size = (packer->leaf_count + 7) / 8;
    uint8_t *packed = NEW_RAW(&worker->scratch, uint8_t, 2 * size);
    const int end = min_int((batch + 1) * BATCH, packer->sees.size);
    for (int cluster = batch * BATCH; cluster < end; cluster++) {
        uint64_t *row = NEW(&worker->scratch, uint64_t, bitset_words(packer->leaf_count));
        BITSET_EACH(seen, matrix_row(packer->sees, cluster), packer->sees.words)
            for (int span = packer->first_span[seen]; span >= 0; span = packer->spans.at[span].next)
                row[packer->spans.at[span].word] |= packer->spans.at[span].bits;
        const size_t length = compress_row(row, size, packed);
        packer->rows[cluster] = (Bytes){COPY(&worker->arena, uint8_t, packed, length), length};
    }
}

void store_rows(Run *run, Bsp *bsp, Matrix sees, Ints leaf_clusters) {
    Arena *arena = run->arena;
    Packer packer = {sees, leaf_clusters.count, .rows = NEW(arena, Bytes, sees.size)};
    find_spans(arena, &packer, leaf_clusters);
    parallel_for(run->worker, (sees.size + BATCH - 1) / BATCH, pack_batch, &packer);

    Buffer lump = {.arena = arena};
    HashTable stored = {0};
    int *offsets = NEW(arena, int, sees.size);
    for (int cluster = 0; cluster < sees.size; cluster++) {
        if (packer.first_span[cluster] < 0)
            continue;
        const Bytes row = packer.rows[cluster];
        const uint64_t hash = hash_bytes(0, row.data, row.size);
        int twin = -1;
        for (HashProbe probe = hash_probe(&stored, hash); twin < 0 && hash_next(&probe);)
            if (bytes_equal(packer.rows[probe.index], row))
                twin = probe.index;
        offsets[cluster] = twin < 0 ? (int)lump.size : offsets[twin];
        if (twin < 0) {
            hash_insert(arena, &stored, hash, cluster);
            buffer_append(&lump, row.data, row.size);
        }
    }

    bsp->visibility = buffer_bytes(&lump);
    bsp->leaves.at = COPY(arena, BspLeaf, bsp->leaves.at, bsp->leaves.count);
    for (int leaf = 0; leaf < bsp->leaves.count; leaf++) {
        const bool has_row = leaf >= 1 && leaf <= leaf_clusters.count;
        int32_t *offset = &bsp->leaves.at[leaf].vis_offset;
        if (has_row || (*offset >= 0 && (size_t)*offset >= lump.size))
            *offset = has_row ? offsets[leaf_clusters.at[leaf - 1]] : -1;
    }
}
