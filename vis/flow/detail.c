#include "vis/flow/detail.h"

#include "common/base/bitset.h"
#include "vis/flow/buckets.h"

// Bounds that a compiler left unset, or that no float can work with, are taken to be everywhere.
static DetailBox leaf_box(const BspLeaf *leaf) {
    const float vast = 1e7f;
    const Vec3f half_size = vec3f_scale(vec3f_sub(leaf->maxs, leaf->mins), 0.5f);
    for (int axis = 0; axis < 3; axis++)
        if (!(half_size.v[axis] > 0 && half_size.v[axis] < vast))
            return (DetailBox){.half_size = vec3f(vast, vast, vast)};
    // Some compilers round bounds towards zero, not outwards.
    return (DetailBox){vec3f_add(leaf->mins, half_size), vec3f_add(half_size, vec3f(1, 1, 1))};
}

Detail detail_build(Arena *arena, const Bsp *bsp, Ints leaf_clusters, int cluster_count,
                    bool boxed) {
    const Buckets leaves =
        buckets_of_keys(arena, leaf_clusters.at, leaf_clusters.count, cluster_count);
    Detail detail = {leaves.first, leaves.members, NEW(arena, int, cluster_count + 1),
                     NEW_RAW(arena, DetailBox, leaf_clusters.count)};
    for (int cluster = 0; cluster < cluster_count; cluster++) {
        const int first = detail.first[cluster], end = detail.first[cluster + 1];
        for (int i = first; boxed && end - first > 1 && i < end; i++)
            detail.boxes[detail.box_count++] = leaf_box(&bsp->leaves.at[detail.leaves[i] + 1]);
        detail.first_box[cluster + 1] = detail.box_count;
    }
    return detail;
}

void detail_add_boxes(const Detail *detail, int cluster, uint64_t *boxes) {
    for (int box = detail->first_box[cluster]; box < detail->first_box[cluster + 1]; box++)
        bitset_add(boxes, box);
}
