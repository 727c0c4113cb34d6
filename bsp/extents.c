// A BSP does not say how large a lightmap is. The engine works that out from the texel coordinates
// of the face's corners, and one that rounds differently can put a corner on the other side of a
// luxel line. It then reads the lightmap at the wrong width, and the face is striped. Where that
// would happen, the face's texture is moved by a few rounding errors, far too little to see.
#include "bsp/bsp.h"

#include <float.h>
#include <string.h>

// Each try moves twice as far, from one rounding error to past OVERHANG.
enum { NUDGE_TRIES = 14 };

// A fitted texture often passes a luxel line by no more texels than this, which is only its
// rounding. It is moved back, which saves the face a row of luxels.
#define OVERHANG 0.004

// The ways that engines do the sum.
typedef enum {
    SUM_IN_DOUBLE, // and rounded once: x87 builds, and the engines that imitate them
    SUM_UNROUNDED, // x87 builds that keep it in a register
    SUM_IN_SINGLE, // plain SSE builds
    SUM_FUSED,     // in single with multiply-adds, as compilers for ARM have it
    SUM_KINDS
} TexelSum;

static float multiply_add(float a, float b, float c) {
    return (float)((double)a * b + c);
}

static void sum_texels(const float axis[4], Vec3f point, double texels[SUM_KINDS]) {
    const float x = point.x * axis[0], y = point.y * axis[1], z = point.z * axis[2];
    texels[SUM_IN_DOUBLE] = texel_coordinate(axis, point);
    texels[SUM_UNROUNDED] = vec3_dot(vec3_widen(point), vec3(axis[0], axis[1], axis[2])) + axis[3];
    texels[SUM_IN_SINGLE] = x + y + z + axis[3];
    texels[SUM_FUSED] = multiply_add(point.z, axis[2], multiply_add(point.x, axis[0], y)) + axis[3];
}

// A face along one of its texture's axes.
typedef struct {
    bool is_agreed;   // every sum gives it the luxel lines that it needs, and no more
    double steps;     // between the first of those and the last
    double low, high; // texels
} AxisExtent;

static AxisExtent extent_of(const Bsp *bsp, const BspFace *face, const float axis[4]) {
    double low[SUM_KINDS], high[SUM_KINDS];
    for (int k = 0; k < SUM_KINDS; k++) {
        low[k] = INFINITY;
        high[k] = -INFINITY;
    }
    for (int i = 0; i < face->edge_count; i++) {
        double texels[SUM_KINDS];
        sum_texels(axis, bsp->vertices.at[bsp_face_vertex(bsp, face, i)], texels);
        for (int k = 0; k < SUM_KINDS; k++) {
            low[k] = min_double(low[k], texels[k]);
            high[k] = max_double(high[k], texels[k]);
        }
    }
    const double first = floor((low[0] + OVERHANG) / LUXEL_SIZE) * LUXEL_SIZE;
    const double last = ceil((high[0] - OVERHANG) / LUXEL_SIZE) * LUXEL_SIZE;
    AxisExtent extent = {true, (last - first) / LUXEL_SIZE, low[0], high[0]};
    for (int k = 0; k < SUM_KINDS; k++)
        extent.is_agreed &= low[k] >= first && low[k] < first + LUXEL_SIZE && high[k] <= last &&
                            high[k] > last - LUXEL_SIZE;
    return extent;
}

// The gap between floats, at the largest term of any corner's sum.
static double rounding_step(const Bsp *bsp, const BspFace *face, const float axis[4]) {
    const Vec3 weights = vec3_abs(vec3(axis[0], axis[1], axis[2]));
    double largest = max_double(LUXEL_SIZE, fabsf(axis[3]));
    for (int i = 0; i < face->edge_count; i++) {
        const Vec3 corner = vec3_widen(bsp->vertices.at[bsp_face_vertex(bsp, face, i)]);
        largest = max_double(largest, vec3_dot(weights, vec3_abs(corner)));
    }
    int exponent;
    frexp(largest, &exponent);
    return ldexp(1, exponent - FLT_MANT_DIG);
}

// A shift takes one end of the face off its line, and other faces can share the result. If both
// ends are on lines, only shrinking the face's span of texels keeps its lightmap from growing.
static bool settle_axis(const Bsp *bsp, const BspFace *face, float axis[4]) {
    const AxisExtent old = extent_of(bsp, face, axis);
    if (old.is_agreed)
        return false;
    const double middle = (old.low + old.high) / 2;
    const double half = max_double(old.high - middle, LUXEL_SIZE / 2.0);
    double nudge = rounding_step(bsp, face, axis);
    for (int tries = 0; tries < NUDGE_TRIES; tries++, nudge *= 2)
        for (int way = 0; way < 3; way++) {
            const double scale = way == 2 ? 1 - nudge / half : 1;
            const double shift = way == 2 ? middle * (1 - scale) : way ? -nudge : nudge;
            float tried[4];
            for (int i = 0; i < 4; i++)
                tried[i] = (float)(axis[i] * scale + (i == 3 ? shift : 0));
            const AxisExtent extent = extent_of(bsp, face, tried);
            if (extent.is_agreed && extent.steps <= max_double(old.steps, 1)) {
                memcpy(axis, tried, sizeof tried);
                return true;
            }
        }
    return false;
}

bool settle_extents(const Bsp *bsp, const BspFace *face, BspTexinfo *texinfo) {
    bool has_moved = false;
    for (int k = 0; k < 2 && !(texinfo->flags & TEX_SPECIAL); k++)
        has_moved |= settle_axis(bsp, face, texinfo->axes[k]);
    return has_moved;
}
