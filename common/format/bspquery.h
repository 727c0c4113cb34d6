// Questions about a BSP, answered as the engines answer them.
#pragma once

#include "common/format/bspfile.h"
#include "common/math/winding.h"

static inline Plane bsp_plane(const Bsp *bsp, int index) {
    const BspPlane *plane = &bsp->planes.at[index];
    return (Plane){vec3_widen(plane->normal), plane->dist};
}

// Facing the way the face does.
static inline Plane bsp_face_plane(const Bsp *bsp, const BspFace *face) {
    const Plane plane = bsp_plane(bsp, face->plane);
    return face->side ? plane_flipped(plane) : plane;
}

// The index of a face's corner among the vertices.
static inline int bsp_face_vertex(const Bsp *bsp, const BspFace *face, int corner) {
    const int edge = bsp->surfedges.at[face->first_edge + corner];
    return bsp->edges.at[max_int(edge, -edge)].vertices[edge < 0];
}

Winding bsp_face_winding(Arena *arena, const Bsp *bsp, const BspFace *face);

// Never null: without one, a nameless texture of no size.
const Miptex *bsp_face_texture(const Bsp *bsp, const BspFace *face);

// A texel coordinate of a stored vertex: summed in double and rounded once, as x87 engines did.
static inline float texel_coordinate(const float axis[4], Vec3f vertex) {
    return (float)((double)vertex.x * axis[0] + (double)vertex.y * axis[1] +
                   (double)vertex.z * axis[2] + axis[3]);
}

// A face's lightmap: `size` samples each way, the first at texel LUXEL_SIZE * `first`.
typedef struct {
    int first[2];
    int size[2];
} LightmapExtent;

LightmapExtent bsp_face_extent(const Bsp *bsp, const BspFace *face);

int bsp_leaf_at(const Bsp *bsp, int model, Vec3 point);
int bsp_contents_at(const Bsp *bsp, int model, int hull, Vec3 point);

// The world's leaves that a box touches, apart from solid and sky: those that show an entity.
Ints bsp_leaves_in_box(Arena *arena, const Bsp *bsp, Box box);

// Fills a bitset of bitset_words(visleafs) words with a leaf's PVS. Bit i is leaf i + 1.
void bsp_leaf_pvs(const Bsp *bsp, int leaf, uint64_t *row);

// Of the vertices and the faces' shapes: vis, even with -tighten, rad and new entities leave it.
uint64_t bsp_geometry_checksum(const Bsp *bsp);
