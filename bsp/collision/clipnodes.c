#include "bsp/collision/clipnodes.h"

typedef struct {
    Arena *scratch;
    ClipHull hull;
    HashTable lookup;
    bool share;
} Packer;

static int count_nodes(const Node *node) {
    return node_is_leaf(node) ? 0
                              : 1 + count_nodes(node->children[0]) + count_nodes(node->children[1]);
}

static int pack(Packer *packer, const Node *node) {
    if (node_is_leaf(node))
        return node->contents.value;
    const int back = pack(packer, node->children[1]), front = pack(packer, node->children[0]);
    if (front == back)
        return front;

    ClipHull *hull = &packer->hull;
    const BspPlane plane = stored_plane(node->plane);
    const uint64_t hash =
        hash_join(stored_plane_hash(plane), (uint64_t)(uint32_t)front << 32 | (uint32_t)back);
    for (HashProbe probe = hash_probe(&packer->lookup, hash); hash_next(&probe);) {
        const int32_t *children = hull->nodes[probe.index].children;
        if (children[0] == front && children[1] == back &&
            stored_planes_equal(hull->planes[probe.index], plane))
            return probe.index;
    }
    hull->nodes[hull->count] = (BspClipnode){hull->count, {front, back}};
    hull->planes[hull->count] = plane;
    if (packer->share)
        hash_insert(packer->scratch, &packer->lookup, hash, hull->count);
    return hull->count++;
}

ClipHull clip_hull_build(Arena *arena, Arena *scratch, const Node *root, bool share) {
    const int most = count_nodes(root);
    Packer packer = {scratch,
                     {NEW_RAW(arena, BspClipnode, most), NEW_RAW(arena, BspPlane, most)},
                     .share = share};
    packer.hull.root = pack(&packer, root);
    return packer.hull;
}
