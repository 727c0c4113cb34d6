#include "rad/quake/light/reach.h"

#include "common/base/bitset.h"

// Light crosses a liquid's surface where sight may not, so the PVS speaks only for empty leaves.
static bool pvs_covers(const Bsp *bsp, int leaf) {
    return leaf >= 1 && leaf <= bsp->models.at[0].visleafs &&
           bsp->leaves.at[leaf].contents == CONTENTS_EMPTY;
}

ReachIndex reach_index(Arena *arena, const Bsp *bsp, const Reach *reaches, int count) {
    const int leaf_count = bsp->models.at[0].visleafs;
    const ReachIndex index = {reaches,
                              NEW_RAW(arena, int, count),
                              NEW(arena, int, leaf_count + 3),
                              NEW(arena, uint64_t, bitset_words(leaf_count)),
                              NEW_RAW(arena, Box, bitset_words(leaf_count)),
                              leaf_count,
                              count};
    for (int word = 0; word < bitset_words(leaf_count); word++)
        index.boxes[word] = box_empty();
    int *homes = NEW_RAW(arena, int, count);
    for (int i = 0; i < count; i++) {
        const Vec3 origin = vec3_widen(reaches[i].origin);
        const int leaf = bsp_leaf_at(bsp, 0, origin);
        homes[i] = pvs_covers(bsp, leaf) && !reaches[i].ignores_pvs ? leaf - 1 : leaf_count;
        index.firsts[homes[i] + 2]++;
        if (homes[i] == leaf_count)
            continue;
        bitset_add(index.leaves, homes[i]);
        Box *box = &index.boxes[homes[i] / 64];
        *box = box_union(*box, box_padded((Box){origin, origin}, reaches[i].range));
    }
    for (int i = 0; i < leaf_count; i++)
        index.firsts[i + 2] += index.firsts[i + 1];
    for (int i = 0; i < count; i++)
        index.order[index.firsts[homes[i] + 1]++] = i;
    return index;
}

const uint64_t *canvas_pvs(const Canvas *canvas, const Bsp *bsp, const Sampler *sampler) {
    if (!bsp->visibility.size || !canvas->surfaces.count)
        return NULL;
    const int words = bitset_words(bsp->models.at[0].visleafs);
    uint64_t *pvs = NEW(canvas->arena, uint64_t, words),
             *row = NEW_RAW(canvas->arena, uint64_t, words);
    Ints seen = {0}; // offsets of rows, which neighbours and the leaves of a cluster share
    for (int i = 0; i < canvas->surfaces.count; i++) {
        const Ints leaves = sampler_leaves(sampler, canvas->surfaces.at[i]);
        if (!leaves.count)
            return NULL;
        for (int j = 0; j < leaves.count; j++) {
            if (!pvs_covers(bsp, leaves.at[j]))
                return NULL;
            const int offset = bsp->leaves.at[leaves.at[j]].vis_offset;
            if (!ints_add_once(canvas->arena, &seen, offset))
                continue;
            bsp_leaf_pvs(bsp, leaves.at[j], row);
            bitset_unite(pvs, row, words);
        }
    }
    return pvs;
}

static void mark_in_range(const ReachIndex *index, const Canvas *canvas, int first, int end,
                          uint64_t *marks) {
    for (int i = first; i < end; i++) {
        const int source = index->order[i];
        const Reach *reach = &index->reaches[source];
        const Vec3f gap = vec3f_sub(bounds_nearest(canvas->bounds, reach->origin), reach->origin);
        marks[source >> 6] |= (uint64_t)(vec3f_dot(gap, gap) < reach->range * reach->range)
                              << (source & 63);
    }
}

Ints reach_query(const ReachIndex *index, const Canvas *canvas) {
    const int words = bitset_words(index->count);
    uint64_t *marks = NEW(canvas->arena, uint64_t, words);
    const Box box = {vec3_widen(canvas->bounds.mins), vec3_widen(canvas->bounds.maxs)};
    for (int word = 0; word < bitset_words(index->leaf_count); word++) {
        uint64_t seen = index->leaves[word] & (canvas->pvs ? canvas->pvs[word] : UINT64_MAX);
        if (!seen || !box_overlaps(box, index->boxes[word]))
            continue;
        for (; seen; seen &= seen - 1) {
            const int *first = &index->firsts[word * 64 + lowest_bit(seen)];
            mark_in_range(index, canvas, first[0], first[1], marks);
        }
    }
    mark_in_range(index, canvas, index->firsts[index->leaf_count], index->count, marks);

    Ints found = {NEW_RAW(canvas->arena, int, bitset_count(marks, words))};
    BITSET_EACH(source, marks, words)
        found.at[found.count++] = source;
    return found;
}

const uint64_t *leaves_under_sky(Arena *arena, const Scene *scene) {
    const Bsp *bsp = &scene->bsp;
    const int leaf_count = bsp->models.at[0].visleafs;
    bool *is_sky = NEW_RAW(arena, bool, scene->surfaces.count), roams = false;
    for (int i = 0; i < scene->surfaces.count; i++) {
        is_sky[i] = game_texture_is_sky(scene->surfaces.at[i].texture->name);
        roams |= is_sky[i] && scene->surfaces.at[i].model; // no leaf lists an entity's face
    }
    uint64_t *leaves = NEW(arena, uint64_t, bitset_words(leaf_count));
    for (int i = 0; i < leaf_count; i++) {
        const BspLeaf *leaf = &bsp->leaves.at[i + 1];
        bool borders = roams;
        for (int mark = 0; mark < leaf->mark_count && !borders; mark++)
            borders = is_sky[bsp->marks.at[leaf->first_mark + mark]];
        if (borders)
            bitset_add(leaves, i);
    }
    return leaves;
}
