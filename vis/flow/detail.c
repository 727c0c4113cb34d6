#include "vis/flow/detail.h"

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
    Detail detail = {NEW(arena, int, cluster_count + 2), NEW(arena, int, leaf_clusters.count),
                     NEW(arena, int, cluster_count + 1),
                     NEW_RAW(arena, DetailBox, leaf_clusters.count)};
    for (int leaf = 0; leaf < leaf_clusters.count; leaf++)
        detail.first[leaf_clusters.at[leaf] + 2]++;
    for (int cluster = 0; cluster < cluster_count; cluster++)
        detail.first[cluster + 2] += detail.first[cluster + 1];
    for (int leaf = 0; leaf < leaf_clusters.count; leaf++)
        detail.leaves[detail.first[leaf_clusters.at[leaf] + 1]++] = leaf;

    for (int cluster = 0; cluster < cluster_count; cluster++) {
        const int first = detail.first[cluster], end = detail.first[cluster + 1];
        for (int i = first; boxed && end - first > 1 && i < end; i++)
            detail.boxes[detail.box_count++] = leaf_box(&bsp->leaves.at[detail.leaves[i] + 1]);
        detail.first_box[cluster + 1] = detail.box_count;
    }
    return detail;
}
