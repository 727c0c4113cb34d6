// What the BSP stores of the flow's result: a compressed row of the PVS for each leaf, and for
// Quake the ambient sounds that the leaf hears.
#include "vis/vis.h"

#include "common/base/hash.h"
#include "common/format/bspquery.h"

enum { LONGEST_RUN = 255 };

// A row for each leaf makes a tighter PVS than one for each cluster, but a larger lump, which the
// engine holds in memory. Near this size, the most that id's tools load, the leaves of a cluster
// share a row.
enum { MOST_BYTES_BY_LEAF = 1 << 20 };

typedef struct {
    const DetailLeaves *detail;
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
    const DetailLeaves *detail = packer->detail;
    const BitMatrix sees = packer->visibility->sees;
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
    const DetailLeaves *detail = packer->detail;
    const BitMatrix sees = packer->visibility->sees;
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
    const DetailLeaves *detail = packer->detail;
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

static size_t total_size(const Packer *packer) {
    size_t size = 0;
    for (int leaf = 0; leaf < packer->leaf_count; leaf++)
        size += packer->rows[leaf].size;
    return size;
}

// Makes the lump, and gives the leaves their offsets into it.
static Bytes join_rows(Arena *arena, const Bytes *rows, int count, BspLeaf *leaves) {
    HashTable stored = {0};
    Buffer lump = {.arena = arena};
    for (int leaf = 0; leaf < count; leaf++) {
        const uint64_t hash = hash_bytes(0, rows[leaf].data, rows[leaf].size);
        int twin = -1;
        for (HashProbe probe = hash_probe(&stored, hash); twin < 0 && hash_next(&probe);)
            if (bytes_equal(rows[probe.index], rows[leaf]))
                twin = probe.index;
        leaves[leaf].vis_offset = twin < 0 ? (int32_t)lump.size : leaves[twin].vis_offset;
        if (twin < 0) {
            hash_insert(arena, &stored, hash, leaf);
            buffer_append(&lump, rows[leaf].data, rows[leaf].size);
        }
    }
    return buffer_bytes(&lump);
}

static Bsp with_rows(Arena *arena, const Bsp *bsp, const Bytes *rows) {
    Bsp revised = *bsp;
    revised.leaves.at = COPY(arena, BspLeaf, bsp->leaves.at, bsp->leaves.count);
    revised.visibility = join_rows(arena, rows, bsp->models.at[0].visleafs, revised.leaves.at + 1);
    // The other leaves have no row, but some compilers give them an offset.
    for (int leaf = 0; leaf < bsp->leaves.count; leaf++)
        if (revised.leaves.at[leaf].vis_offset >= (int64_t)revised.visibility.size)
            revised.leaves.at[leaf].vis_offset = -1;
    return revised;
}

Bsp store_rows(Worker *worker, Log *log, const Bsp *bsp, const PortalGraph *graph,
               const Visibility *visibility) {
    Arena *arena = &worker->arena;
    const int count = bsp->models.at[0].visleafs;
    Packer packer = {&graph->detail, visibility, count, .rows = NEW(arena, Bytes, count)};
    // If rows by leaf might not fit, the clusters' rows are packed first to tell their size.
    packer.by_leaf = (int64_t)count * count / 8 <= MOST_BYTES_BY_LEAF;
    parallel_for(worker, graph->cluster_count, pack_cluster, &packer);
    if (!packer.by_leaf && graph->detail.box_count && total_size(&packer) <= MOST_BYTES_BY_LEAF) {
        packer.by_leaf = true;
        parallel_for(worker, graph->cluster_count, pack_cluster, &packer);
    }
    if (!packer.by_leaf && graph->detail.box_count)
        log_notice(log, NOWHERE,
                   "the leaves of each cluster share one row, which is looser, since the PVS is "
                   "over %d MB",
                   MOST_BYTES_BY_LEAF >> 20);

    return with_rows(arena, bsp, packer.rows);
}

typedef struct {
    RowMaker make;
    const void *context;
    int leaf_count;
    Bytes *rows;
} LeafPacker;

static void pack_leaf(void *context, int leaf, Worker *worker) {
    const LeafPacker *packer = context;
    uint64_t *row = NEW(&worker->scratch, uint64_t, bitset_words(packer->leaf_count));
    packer->make(packer->context, leaf, row, &worker->scratch);
    packer->rows[leaf] = compress_row(worker, row, packer->leaf_count);
}

Bsp store_leaf_rows(Worker *worker, const Bsp *bsp, RowMaker make, const void *context) {
    const int count = bsp->models.at[0].visleafs;
    LeafPacker packer = {make, context, count, NEW(&worker->arena, Bytes, count)};
    parallel_for(worker, count, pack_leaf, &packer);
    return with_rows(&worker->arena, bsp, packer.rows);
}

enum { FULL_VOLUME = 255 };

// Quake has no sound for slime, so slime is heard as water.
static const struct {
    const char *prefix;
    Ambient source, heard_as;
} sounds[] = {
    {"sky", AMBIENT_SKY, AMBIENT_SKY},        {"*water", AMBIENT_WATER, AMBIENT_WATER},
    {"*04wat", AMBIENT_WATER, AMBIENT_WATER}, {"*slime", AMBIENT_SLIME, AMBIENT_WATER},
    {"*lava", AMBIENT_LAVA, AMBIENT_LAVA},
};

// The Ambient that a texture is heard as, or -1.
static int texture_sound(const char *name, const VisOptions *options) {
    for (int i = 0; i < COUNT_OF(sounds) && !options->silent; i++)
        if (text_starts_alike(name, sounds[i].prefix) && !options->silenced[sounds[i].source])
            return (int)sounds[i].heard_as;
    return -1;
}

// The same for each face. A group of brushes is silenced by its `_noambient`.
static int *face_sounds(Arena *arena, Log *log, const Bsp *bsp, const SideFile *side,
                        const VisOptions *options) {
    bool *silent = NEW(arena, bool, side->groups.count);
    for (int i = 0; i < side->groups.count; i++)
        silent[i] = entity_int(log, &side->groups.at[i], "_noambient", 0);
    int *of_face = NEW_RAW(arena, int, bsp->faces.count);
    for (int face = 0; face < bsp->faces.count; face++) {
        const int group = face < side->face_groups.count ? side->face_groups.at[face] : -1;
        const char *name = bsp_face_texture(bsp, &bsp->faces.at[face])->name;
        of_face[face] = group >= 0 && silent[group] ? -1 : texture_sound(name, options);
    }
    return of_face;
}

static bool silences_any(const VisOptions *options) {
    bool any = options->silent;
    for (int sound = 0; sound < AMBIENT_COUNT; sound++)
        any |= options->silenced[sound];
    return any;
}

void store_ambient_levels(Arena *arena, Log *log, const CompiledMap *map, const Portals *portals,
                          BitMatrix sees, const VisOptions *options, Bsp *revised) {
    // A lone BSP keeps its sounds, which its author may have chosen, unless a flag silences them.
    if (!map->target.game->has_ambient_sounds || (portals->lone && !silences_any(options)))
        return;
    const Ints leaf_clusters = portals->file.leaf_clusters;
    const int *of_face = face_sounds(arena, log, revised, &map->side, options);
    uint64_t *sounding[AMBIENT_COUNT]; // sets of clusters
    for (int sound = 0; sound < AMBIENT_COUNT; sound++)
        sounding[sound] = NEW(arena, uint64_t, sees.words);
    for (int i = 0; i < leaf_clusters.count; i++) {
        const BspLeaf *leaf = &revised->leaves.at[i + 1];
        for (int mark = leaf->first_mark; mark < leaf->first_mark + leaf->mark_count; mark++)
            if (of_face[revised->marks.at[mark]] >= 0)
                bitset_add(sounding[of_face[revised->marks.at[mark]]], leaf_clusters.at[i]);
    }
    for (int i = 0; i < leaf_clusters.count; i++) {
        const uint64_t *row = matrix_row(sees, leaf_clusters.at[i]);
        for (int sound = 0; sound < AMBIENT_COUNT; sound++) {
            uint64_t heard = 0;
            for (int word = 0; word < sees.words; word++)
                heard |= row[word] & sounding[sound][word];
            uint8_t *level = &revised->leaves.at[i + 1].ambient[sound];
            if (!heard)
                *level = 0;
            else if (!portals->lone)
                *level = FULL_VOLUME;
        }
    }
}
