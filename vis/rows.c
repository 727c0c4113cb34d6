#include "vis/rows.h"

#include "common/base/hash.h"

#include <string.h>

enum { LONGEST_RUN = 255 };

// A row for each leaf makes a tighter PVS than one for each cluster, but a larger lump, which the
// engine holds in memory. Near this size, the most that id's tools load, the leaves of a cluster
// share a row.
enum { MOST_BYTES_BY_LEAF = 1 << 20 };

typedef struct {
    const Detail *detail;
    const Visibility *visibility;
    int leaf_count;
    bool by_leaf;
    Bytes *rows; // by leaf
} Packer;

// A zero byte is followed by how many there are.
static Bytes compress_row(Worker *worker, const uint64_t *row, int leaf_count) {
    const int size = (leaf_count + 7) / 8;
    const ArenaMark mark = arena_mark(&worker->scratch);
    uint8_t *out = NEW_RAW(&worker->scratch, uint8_t, 2 * size);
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
    const Bytes packed = {COPY(&worker->arena, uint8_t, out, length), length};
    arena_release(&worker->scratch, mark);
    return packed;
}

// The leaves that any part of a cluster sees.
static void fill_cluster_row(const Packer *packer, int cluster, uint64_t *row) {
    const Detail *detail = packer->detail;
    const Matrix sees = packer->visibility->sees;
    const uint64_t *met = matrix_row(packer->visibility->boxes, cluster);
    BITSET_EACH(seen, matrix_row(sees, cluster), sees.words) {
        int box = detail->first_box[seen];
        const bool boxed = box < detail->first_box[seen + 1];
        for (int i = detail->first[seen]; i < detail->first[seen + 1]; i++, box++) {
            const uint64_t is_seen = !boxed || bitset_has(met, box);
            row[detail->leaves[i] / 64] |= is_seen << detail->leaves[i] % 64;
        }
    }
}

// Sight is symmetric, so a leaf does not see the clusters whose beams all missed its box. Gives a
// row for each of the cluster's leaves.
static uint64_t *narrow_rows(Arena *arena, const Packer *packer, int cluster,
                             const uint64_t *shared) {
    const Detail *detail = packer->detail;
    const Matrix sees = packer->visibility->sees;
    const int first_box = detail->first_box[cluster];
    const int count = detail->first_box[cluster + 1] - first_box;
    const size_t words = (size_t)bitset_words(packer->leaf_count);
    uint64_t *rows = NEW(arena, uint64_t, count * words);
    BITSET_EACH(seen, matrix_row(sees, cluster), sees.words) {
        const uint64_t *met = matrix_row(packer->visibility->boxes, seen);
        // A cluster's leaves are mostly consecutive, so they go a word at a time.
        for (int i = detail->first[seen], end = detail->first[seen + 1]; i < end;) {
            const int word = detail->leaves[i] / 64;
            uint64_t bits = 0;
            for (; i < end && detail->leaves[i] / 64 == word; i++)
                bits |= UINT64_C(1) << detail->leaves[i] % 64;
            bits &= shared[word];
            for (int box = 0; box < count; box++)
                rows[box * words + word] |= bits * bitset_has(met, first_box + box);
        }
    }
    return rows;
}

static void pack_cluster(void *context, int cluster, Worker *worker) {
    const Packer *packer = context;
    const Detail *detail = packer->detail;
    const int words = bitset_words(packer->leaf_count);
    uint64_t *shared = NEW(&worker->scratch, uint64_t, words);
    fill_cluster_row(packer, cluster, shared);
    const int *leaves = &detail->leaves[detail->first[cluster]];
    const int count = detail->first[cluster + 1] - detail->first[cluster];
    if (packer->by_leaf && detail->first_box[cluster] < detail->first_box[cluster + 1]) {
        const uint64_t *rows = narrow_rows(&worker->scratch, packer, cluster, shared);
        for (int i = 0; i < count; i++, rows += words)
            packer->rows[leaves[i]] = compress_row(worker, rows, packer->leaf_count);
    } else {
        const Bytes packed = compress_row(worker, shared, packer->leaf_count);
        for (int i = 0; i < count; i++)
            packer->rows[leaves[i]] = packed;
    }
}

static void pack_rows(Run *run, Packer *packer) {
    parallel_for(run->worker, packer->visibility->sees.size, pack_cluster, packer);
}

static size_t total_size(const Packer *packer) {
    size_t size = 0;
    for (int leaf = 0; leaf < packer->leaf_count; leaf++)
        size += packer->rows[leaf].size;
    return size;
}

// Makes the lump, and gives the leaves their offsets into it.
static Bytes join_rows(Arena *arena, const Bytes *rows, int count, BspLeaf *leaves) {
    HashTable stored = {0};
    Ints unique = {0};
    size_t size = 0;
    for (int leaf = 0; leaf < count; leaf++) {
        const uint64_t hash = hash_bytes(0, rows[leaf].data, rows[leaf].size);
        int twin = -1;
        for (HashProbe probe = hash_probe(&stored, hash); twin < 0 && hash_next(&probe);)
            if (bytes_equal(rows[probe.index], rows[leaf]))
                twin = probe.index;
        leaves[leaf].vis_offset = twin < 0 ? (int32_t)size : leaves[twin].vis_offset;
        if (twin < 0) {
            hash_insert(arena, &stored, hash, leaf);
            ARRAY_PUSH(arena, &unique, leaf);
            size += rows[leaf].size;
        }
    }
    uint8_t *lump = NEW_RAW(arena, uint8_t, size);
    for (int i = 0; i < unique.count; i++)
        memcpy(lump + leaves[unique.at[i]].vis_offset, rows[unique.at[i]].data,
               rows[unique.at[i]].size);
    return (Bytes){lump, size};
}

void store_rows(Run *run, Bsp *bsp, const Graph *graph, const Visibility *visibility) {
    const int count = bsp->models.at[0].visleafs;
    Packer packer = {&graph->detail, visibility, count, .rows = NEW(run->arena, Bytes, count)};
    // If rows by leaf might not fit, the clusters' rows are packed first to tell their size.
    packer.by_leaf = (int64_t)count * count / 8 <= MOST_BYTES_BY_LEAF;
    pack_rows(run, &packer);
    if (!packer.by_leaf && graph->detail.box_count && total_size(&packer) <= MOST_BYTES_BY_LEAF) {
        packer.by_leaf = true;
        pack_rows(run, &packer);
    }

    bsp->leaves.at = COPY(run->arena, BspLeaf, bsp->leaves.at, bsp->leaves.count);
    bsp->visibility = join_rows(run->arena, packer.rows, count, bsp->leaves.at + 1);
    // The other leaves have no row, but some compilers give them an offset.
    for (int leaf = 0; leaf < bsp->leaves.count; leaf++)
        if (bsp->leaves.at[leaf].vis_offset >= (int64_t)bsp->visibility.size)
            bsp->leaves.at[leaf].vis_offset = -1;
}
