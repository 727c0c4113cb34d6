// A BSP does not say how large a lightmap is. The engine works that out from the texel coordinates
// of the face's corners, and one that rounds differently can put a corner on the other side of a
// luxel line. It then reads the lightmap at the wrong width, and the face is striped. Where that
// would happen, the face's texture is moved by a few rounding errors, far too little to see.
#include "bsp/bsp.h"

#include <float.h>
#include <string.h>

// Each try moves twice as far. One of the first three does, unless a face is a sliver.
enum { NUDGE_TRIES = 10 };

// The ways that engines do the sum.
typedef enum {
    SUM_IN_DOUBLE, // and rounded once: x87 builds, and the engines that imitate them
    SUM_IN_SINGLE, // plain SSE builds
    SUM_FUSED,     // in single with multiply-adds, as compilers for ARM have it
    SUM_KINDS
} TexelSum;

static float multiply_add(float a, float b, float c) {
    return (float)((double)a * b + c);
}

static void sum_texels(const float axis[4], Vec3f point, float texels[SUM_KINDS]) {
    const float x = point.x * axis[0], y = point.y * axis[1], z = point.z * axis[2];
    texels[SUM_IN_DOUBLE] = texel_coordinate(axis, point);
    texels[SUM_IN_SINGLE] = x + y + z + axis[3];
    texels[SUM_FUSED] = multiply_add(point.z, axis[2], multiply_add(point.x, axis[0], y)) + axis[3];
}

// A face along one of its texture's axes.
typedef struct {
    bool is_agreed;  // every sum gives it the same luxel lines
    float steps;     // between the first line and the last, in double
    float low, high; // texels
} AxisExtent;

static AxisExtent extent_of(const Bsp *bsp, const BspFace *face, const float axis[4]) {
    float low[SUM_KINDS] = {1e30f, 1e30f, 1e30f}, high[SUM_KINDS] = {-1e30f, -1e30f, -1e30f};
    for (int i = 0; i < face->edge_count; i++) {
        float texels[SUM_KINDS];
        sum_texels(axis, bsp->vertices.at[bsp_face_vertex(bsp, face, i)], texels);
        for (int k = 0; k < SUM_KINDS; k++) {
            low[k] = min_float(low[k], texels[k]);
            high[k] = max_float(high[k], texels[k]);
        }
    }
    const float first = floorf(low[0] / LUXEL_SIZE), last = ceilf(high[0] / LUXEL_SIZE);
    AxisExtent extent = {true, last - first, low[0], high[0]};
    for (int k = 1; k < SUM_KINDS; k++)
        extent.is_agreed &= (low[k] == low[0] || floorf(low[k] / LUXEL_SIZE) == first) &&
                            (high[k] == high[0] || ceilf(high[k] / LUXEL_SIZE) == last);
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
static void settle_axis(const Bsp *bsp, const BspFace *face, float axis[4]) {
    const AxisExtent old = extent_of(bsp, face, axis);
    if (old.is_agreed)
        return;
    const double middle = ((double)old.low + old.high) / 2;
    const double half = max_double((double)old.high - middle, LUXEL_SIZE / 2.0);
    double nudge = rounding_step(bsp, face, axis);
    for (int tries = 0; tries < NUDGE_TRIES; tries++, nudge *= 2)
        for (int way = 0; way < 3; way++) {
            const double scale = way == 2 ? 1 - nudge / half : 1;
            const double shift = way == 2 ? middle * (1 - scale) : way ? -nudge : nudge;
            float tried[4];
            for (int i = 0; i < 4; i++)
                tried[i] = (float)(axis[i] * scale + (i == 3 ? shift : 0));
            const AxisExtent extent = extent_of(bsp, face, tried);
            if (extent.is_agreed && extent.steps <= max_float(old.steps, 1)) {
                memcpy(axis, tried, sizeof tried);
                return;
            }
        }
}

BspTexinfo settle_extents(const Bsp *bsp, const BspFace *face, BspTexinfo texinfo) {
    for (int k = 0; k < 2 && !(texinfo.flags & TEX_SPECIAL); k++)
        settle_axis(bsp, face, texinfo.axes[k]);
    return texinfo;
}
