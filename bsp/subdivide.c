// Cuts lit faces until their lightmaps are small enough for the engine, with room to spare for
// their corners to be welded afterwards.
#include "bsp/bsp.h"

int subdivide_steps(int subdivide, const BspTexinfo *texinfo) {
    return subdivide && !(texinfo->flags & TEX_SPECIAL) ? subdivide / LUXEL_SIZE + 1 : 0;
}

static Vec3 direction_of(const float axis[4]) {
    return vec3(axis[0], axis[1], axis[2]);
}

// Whether every engine gets the corners' texel coordinates exactly, even in single precision.
// Welding never moves a corner that is on the grid.
static bool is_exact(Winding winding, const float axis[4]) {
    for (int i = 0; i < 4; i++)
        if (axis[i] * 16.0 != floor(axis[i] * 16.0) || fabs((double)axis[i]) > (i < 3 ? 8 : 65536))
            return false;
    for (int i = 0; i < winding.count; i++)
        if (!points_within(winding.points[i], nearest_on_grid(winding.points[i]), ROUNDING))
            return false;
    return true;
}

// The luxel lines that enclose a polygon on one axis.
typedef struct {
    double first, last;
} LuxelSpan;

static LuxelSpan span_of(Winding winding, const float axis[4], int steps) {
    const Vec3 direction = direction_of(axis);
    double low = 1e300, high = -1e300;
    for (int i = 0; i < winding.count; i++) {
        const double texel = vec3_dot(direction, winding.points[i]) + axis[3];
        low = min_double(low, texel);
        high = max_double(high, texel);
    }
    // A corner may be welded, and then rounded to a float.
    const Vec3 size = vec3_abs(direction);
    double margin = min_double(1.5 * WELD * (size.x + size.y + size.z) + 0.05, LUXEL_SIZE);
    if (high - low > (steps - 2) * LUXEL_SIZE && is_exact(winding, axis))
        margin = -100 * ROUNDING;
    return (LuxelSpan){floor((low - margin) / LUXEL_SIZE), ceil((high + margin) / LUXEL_SIZE)};
}

// About how many parts `subdivide` would make, without making them.
static double estimate_parts(Winding winding, const BspTexinfo *texinfo, int steps) {
    if (!steps)
        return 1;
    double parts = 1;
    for (int k = 0; k < 2; k++) {
        const LuxelSpan span = span_of(winding, texinfo->axes[k], steps);
        parts *= 1 + (span.last - span.first) / steps;
    }
    return parts;
}

// Cuts fall midway between luxel lines, where rounding cannot matter, so neighbours share a step.
static void subdivide(Arena *arena, Winding winding, const BspTexinfo *texinfo, int steps,
                      Windings *parts) {
    for (int k = 0; steps && k < 2; k++) {
        const float *axis = texinfo->axes[k];
        const LuxelSpan span = span_of(winding, axis, steps);
        const double shared = span.last - span.first - 1;
        if (shared < steps)
            continue;
        const double count = ceil(shared / (steps - 1));
        const double cut = span.first + ceil(shared * floor(count / 2) / count) + 0.5;
        const double scale = 1 / vec3_length(direction_of(axis));
        const Plane plane = {vec3_scale(direction_of(axis), scale),
                             (cut * LUXEL_SIZE - axis[3]) * scale};
        Winding front, back;
        if (winding_split(arena, winding, plane, min_double(WELD, scale), &front, &back) ==
            SIDE_BOTH) {
            subdivide(arena, back, texinfo, steps, parts);
            subdivide(arena, front, texinfo, steps, parts);
            return;
        }
    }
    ARRAY_PUSH(arena, parts, winding);
}

const CsgFace *find_oversized_face(NodeFaces faces, const CsgFile *csg, int size) {
    double total = 0, most = 0;
    const CsgFace *worst = NULL;
    for (int i = 0; i < faces.count; i++) {
        const BspTexinfo *texinfo = &csg->texinfos.at[faces.at[i].source->texinfo];
        const double parts =
            estimate_parts(faces.at[i].winding, texinfo, subdivide_steps(size, texinfo));
        total += parts;
        if (parts > most) {
            most = parts;
            worst = faces.at[i].source;
        }
    }
    return total > MAX_MODEL_FACES ? worst : NULL;
}

NodeFaces subdivide_faces(Arena *arena, NodeFaces faces, const CsgFile *csg, int size) {
    NodeFaces result = {0};
    Windings parts = {0};
    ARRAY_RESERVE(arena, &result, faces.count + faces.count / 2);
    for (int i = 0; i < faces.count; i++) {
        NodeFace face = faces.at[i];
        const BspTexinfo *texinfo = &csg->texinfos.at[face.source->texinfo];
        parts.count = 0;
        subdivide(arena, face.winding, texinfo, subdivide_steps(size, texinfo), &parts);
        for (int k = 0; k < parts.count; k++) {
            face.winding = parts.at[k];
            ARRAY_PUSH(arena, &result, face);
        }
    }
    return result;
}
