// Counts the faces on either side of a plane, eight at a time.
#include "bsp/splitter.h"

#include "common/simd/simd.h"

static SideCounts count_axial(const FaceColumns *columns, int axis, double dist) {
    const F8 above = f8((float)(dist + ON_PLANE)), below = f8((float)(dist - ON_PLANE));
    F8 front = f8(0), back = f8(0), cut = f8(0);
    for (int i = 0; i < columns->count; i += COLUMN_LANES) {
        const F8 before = f8_keep(f8_gt(f8_load(columns->maxs[axis] + i), above), f8(1));
        const M8 behind = f8_lt(f8_load(columns->mins[axis] + i), below);
        front = f8_add(front, before);
        back = f8_add(back, f8_keep(behind, f8(1)));
        cut = f8_add(cut, f8_keep(behind, before));
    }
    return (SideCounts){(int)f8_sum(front), (int)f8_sum(back), (int)f8_sum(cut)};
}

static ALWAYS_INLINE F8 height_of(const F8 normal[3], const float *const corner[3], int i) {
    return f8_madd(
        normal[0], f8_load(corner[0] + i),
        f8_madd(normal[1], f8_load(corner[1] + i), f8_mul(normal[2], f8_load(corner[2] + i))));
}

// Only a face whose box the plane cuts needs a look at its corners.
static SideCounts count_oblique(const FaceColumns *columns, const Plane *plane, int plane_number) {
    const float *lowest[3], *highest[3];
    F8 normal[3];
    for (int axis = 0; axis < 3; axis++) {
        const bool rises = plane->normal.v[axis] > 0;
        normal[axis] = f8((float)plane->normal.v[axis]);
        lowest[axis] = rises ? columns->mins[axis] : columns->maxs[axis];
        highest[axis] = rises ? columns->maxs[axis] : columns->mins[axis];
    }
    const F8 above = f8((float)(plane->dist + ON_PLANE)),
             below = f8((float)(plane->dist - ON_PLANE));
    SideCounts sides = {0};
    for (int i = 0; i < columns->count; i += COLUMN_LANES) {
        const unsigned front = m8_bits(f8_gt(height_of(normal, highest, i), above));
        const unsigned back = m8_bits(f8_lt(height_of(normal, lowest, i), below));
        sides.front += count_bits(front & ~back);
        sides.back += count_bits(back & ~front);
        for (unsigned both = front & back; both; both &= both - 1) {
            const SplitFace *face = columns->faces[i + lowest_bit(both)];
            const Side side = face->plane == plane_number
                                  ? SIDE_ON
                                  : winding_side(face->winding, *plane, ON_PLANE);
            sides.front += (side & SIDE_FRONT) != 0;
            sides.back += (side & SIDE_BACK) != 0;
            sides.cut += side == SIDE_BOTH;
        }
    }
    return sides;
}

SideCounts SIMD_NAME(count_sides)(const FaceColumns *columns, const Plane *plane,
                                  int plane_number) {
    const int axis = normal_axis(plane->normal);
    return axis == OBLIQUE ? count_oblique(columns, plane, plane_number)
                           : count_axial(columns, axis, plane->dist);
}
