#include "common/format/bspquery.h"

#include "common/base/bitset.h"
#include "common/base/hash.h"

#include <string.h>

Winding bsp_face_winding(Arena *arena, const Bsp *bsp, const BspFace *face) {
    Vec3 *points = NEW_RAW(arena, Vec3, face->edge_count);
    for (int i = 0; i < face->edge_count; i++)
        points[i] = vec3_widen(bsp->vertices.at[bsp_face_vertex(bsp, face, i)]);
    return (Winding){points, face->edge_count};
}

const Miptex *bsp_face_texture(const Bsp *bsp, const BspFace *face) {
    static const Miptex none = {.width = 0};
    const int index = bsp->texinfos.at[face->texinfo].texture;
    return index >= 0 && index < bsp->textures.count ? &bsp->textures.at[index] : &none;
}

LightmapExtent bsp_face_extent(const Bsp *bsp, const BspFace *face) {
    const BspTexinfo *texinfo = &bsp->texinfos.at[face->texinfo];
    const float start = face->edge_count > 0 ? INFINITY : 0;
    float low[2] = {start, start}, high[2] = {-start, -start};
    for (int i = 0; i < face->edge_count; i++) {
        const Vec3f vertex = bsp->vertices.at[bsp_face_vertex(bsp, face, i)];
        for (int axis = 0; axis < 2; axis++) {
            const float texel = texel_coordinate(texinfo->axes[axis], vertex);
            low[axis] = min_float(low[axis], texel);
            high[axis] = max_float(high[axis], texel);
        }
    }
    LightmapExtent extent;
    for (int axis = 0; axis < 2; axis++) {
        // Clamped so that a stranger's absurd face is merely too large.
        extent.first[axis] = (int)clamp_float(floorf(low[axis] / LUXEL_SIZE), -1e7f, 1e7f);
        extent.size[axis] =
            (int)clamp_float(ceilf(high[axis] / LUXEL_SIZE), -1e7f, 1e7f) - extent.first[axis] + 1;
    }
    return extent;
}

int bsp_leaf_at(const Bsp *bsp, int model, Vec3 point) {
    int child = bsp->models.at[model].heads[0];
    while (child >= 0) {
        const BspNode *node = &bsp->nodes.at[child];
        child = node->children[plane_distance(bsp_plane(bsp, node->plane), point) < 0];
    }
    return -1 - child;
}

int bsp_contents_at(const Bsp *bsp, int model, int hull, Vec3 point) {
    if (hull == 0)
        return bsp->leaves.at[bsp_leaf_at(bsp, model, point)].contents;
    int child = bsp->models.at[model].heads[hull];
    if (child >= bsp->clipnodes.count) // a hull that was not built
        return CONTENTS_EMPTY;
    while (child >= 0) {
        const BspClipnode *node = &bsp->clipnodes.at[child];
        child = node->children[plane_distance(bsp_plane(bsp, node->plane), point) < 0];
    }
    return child;
}

static void add_leaves_in_box(Arena *arena, const Bsp *bsp, int child, Box box, Ints *leaves) {
    if (child < 0) {
        const int leaf = -1 - child;
        if (leaf && leaf <= bsp->models.at[0].visleafs &&
            !contents_are_opaque(bsp->leaves.at[leaf].contents))
            ARRAY_PUSH(arena, leaves, leaf);
        return;
    }
    const BspNode *node = &bsp->nodes.at[child];
    const Plane plane = bsp_plane(bsp, node->plane);
    if (plane_distance(plane, box_support(box, plane.normal)) >= 0)
        add_leaves_in_box(arena, bsp, node->children[0], box, leaves);
    if (plane_distance(plane, box_support(box, vec3_neg(plane.normal))) < 0)
        add_leaves_in_box(arena, bsp, node->children[1], box, leaves);
}

Ints bsp_leaves_in_box(Arena *arena, const Bsp *bsp, Box box) {
    Ints leaves = {0};
    add_leaves_in_box(arena, bsp, bsp->models.at[0].heads[0], box, &leaves);
    return leaves;
}

void bsp_leaf_pvs(const Bsp *bsp, int leaf, uint64_t *row) {
    const int visleafs = bsp->models.at[0].visleafs, words = bitset_words(visleafs);
    const int offset = bsp->leaves.at[leaf].vis_offset;
    const bool sees_all = !leaf || leaf > visleafs || offset < 0 || !bsp->visibility.size;
    memset(row, sees_all ? 0xff : 0, (size_t)words * sizeof *row);
    for (int byte = 0, at = offset; !sees_all && byte < (visleafs + 7) / 8; at++) {
        const uint64_t bits = bsp->visibility.data[at];
        row[byte / 8] |= bits << byte % 8 * 8;
        byte += bits ? 1 : bsp->visibility.data[++at];
    }
    if (visleafs % 64)
        row[words - 1] &= ~(~UINT64_C(0) << visleafs % 64);
}

static uint64_t hash_point(uint64_t hash, Vec3f point) {
    uint32_t bits[3];
    memcpy(bits, point.v, sizeof bits);
    return hash_join(hash ^ bits[0], (uint64_t)bits[1] << 32 | bits[2]);
}

uint64_t bsp_geometry_checksum(const Bsp *bsp) {
    uint64_t hash = 0;
    for (int i = 0; i < bsp->vertices.count; i++)
        hash = hash_point(hash, bsp->vertices.at[i]);
    for (int i = 0; i < bsp->faces.count; i++) {
        const BspFace *face = &bsp->faces.at[i];
        const BspPlane *plane = &bsp->planes.at[face->plane];
        hash = hash_point(hash, vec3f_scale(plane->normal, plane->dist));
        hash = hash_join(hash, (uint64_t)face->plane << 32 | (uint32_t)face->first_edge);
    }
    return hash;
}
