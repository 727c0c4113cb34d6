// Cuts lit faces until their lightmaps are small enough for the engine, wasting few luxels.
//
// A lightmap is the rectangle of luxel lines that encloses its face. The two parts of a face that
// is cut on a line both store that line; cut anywhere else, they both store two.
#include "bsp/bsp.h"

#include "common/game/atlas.h"

// A face is worth this many luxels: one more is made only where it saves more.
enum { FACE_COST = 8 };

int subdivide_steps(int subdivide, const BspTexinfo *texinfo) {
    return subdivide && !(texinfo->flags & TEX_SPECIAL) ? subdivide / LUXEL_SIZE + 1 : 0;
}

static Vec3 direction_of(const float axis[4]) {
    return vec3(axis[0], axis[1], axis[2]);
}

// The luxel lines that enclose a polygon on one axis.
typedef struct {
    double first, last;
} LuxelSpan;

typedef struct {
    LuxelSpan on[2];
} LuxelSpans;

// Of the corners as they would be stored.
static LuxelSpans spans_of(Winding winding, const BspTexinfo *texinfo) {
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int i = 0; i < winding.count; i++) {
        const Vec3f corner = vec3_narrow(winding.points[i]);
        for (int k = 0; k < 2; k++) {
            const float texel = texel_coordinate(texinfo->axes[k], corner);
            low[k] = min_float(low[k], texel);
            high[k] = max_float(high[k], texel);
        }
    }
    return (LuxelSpans){{{floorf(low[0] / LUXEL_SIZE), ceilf(high[0] / LUXEL_SIZE)},
                         {floorf(low[1] / LUXEL_SIZE), ceilf(high[1] / LUXEL_SIZE)}}};
}

static double width_of(LuxelSpan span) {
    return span.last - span.first;
}

bool lightmap_fits(Winding winding, const BspTexinfo *texinfo, int steps) {
    if (!steps)
        return true;
    const LuxelSpans spans = spans_of(winding, texinfo);
    return !(width_of(spans.on[0]) > steps || width_of(spans.on[1]) > steps);
}

typedef struct {
    double count, luxels;
} LightmapEstimate;

// About what subdividing would make of a polygon, without doing it.
static LightmapEstimate estimate_lightmaps(Winding winding, const BspTexinfo *texinfo, int steps) {
    LightmapEstimate estimate = {1, 1};
    const LuxelSpans spans = spans_of(winding, texinfo);
    for (int k = 0; k < 2; k++) {
        const double width = width_of(spans.on[k]);
        const double strips = steps && width > steps ? ceil(width / steps) : 1;
        estimate.count *= strips;
        estimate.luxels *= width + strips;
    }
    return estimate;
}

double lightmap_cost(Winding winding, const BspTexinfo *texinfo, int steps) {
    const LightmapEstimate estimate = estimate_lightmaps(winding, texinfo, steps);
    return estimate.luxels + FACE_COST * estimate.count;
}

// Whether the corners of a cut along this luxel line would be on it however an engine rounds. The
// texture must run along an axis of the map, and reach the line at a coordinate that a float holds
// and that welding will not move to the grid.
static bool line_is_exact(const float axis[4], double line) {
    const int along = normal_axis(direction_of(axis));
    if (along == OBLIQUE)
        return false;
    const double texel = line * LUXEL_SIZE - axis[3], place = (float)(texel / axis[along]);
    const double off_grid = fabs(place - floor(place + 0.5));
    return place * axis[along] == texel && (float)texel == texel &&
           (off_grid == 0 || off_grid > WELD);
}

// Cuts on the highest exact line of some, or else midway between the two highest, where rounding
// cannot matter. The part with the lower texel coordinates comes first.
static bool cut_among(Arena *arena, Winding winding, const float axis[4], LuxelSpan lines,
                      Winding parts[2]) {
    const int count = (int)(lines.last - lines.first) + 1;
    int skipped = 0;
    while (skipped < count && !line_is_exact(axis, lines.last - skipped))
        skipped++;
    const double texel = (lines.last - (skipped < count ? skipped : 0.5)) * LUXEL_SIZE;
    const double length = vec3_length(direction_of(axis));
    const Plane plane = {vec3(axis[0] / length, axis[1] / length, axis[2] / length),
                         (texel - axis[3]) / length};
    return winding_split(arena, winding, plane, ROUNDING, &parts[1], &parts[0]) == SIDE_BOTH;
}

typedef struct {
    Arena *arena;
    const BspTexinfo *texinfo;
    int steps;
    Windings *parts;
} Subdivider;

// A triangle or a slanting strip leaves much of its rectangle unused, and its parts may leave less.
// Tries a cut at each quarter of its length.
static void add_trimmed(const Subdivider *self, Winding winding, LuxelSpans spans) {
    const BspTexinfo *texinfo = self->texinfo;
    const float(*axes)[4] = texinfo->axes;
    const double widths[2] = {width_of(spans.on[0]), width_of(spans.on[1])};
    const Vec3 across = vec3_cross(direction_of(axes[0]), direction_of(axes[1]));
    const double used =
        fabs(vec3_dot(winding_area_vector(winding), across)) / (LUXEL_SIZE * LUXEL_SIZE);
    const int k = widths[1] > widths[0];
    double least = (widths[0] + 1) * (widths[1] + 1) + FACE_COST;
    Winding best[2] = {0};
    for (int quarter = 1; quarter < 4 && widths[0] * widths[1] - used > 3 * FACE_COST; quarter++) {
        const double line = spans.on[k].first + ceil(widths[k] * quarter / 4);
        Winding parts[2];
        if (!cut_among(self->arena, winding, axes[k], (LuxelSpan){line - 1, line}, parts))
            continue;
        const double cost =
            lightmap_cost(parts[0], texinfo, 0) + lightmap_cost(parts[1], texinfo, 0);
        if (cost < least) {
            least = cost;
            best[0] = parts[0];
            best[1] = parts[1];
        }
    }
    if (best[0].count) {
        for (int i = 0; i < 2; i++)
            add_trimmed(self, best[i], spans_of(best[i], texinfo));
    } else {
        ARRAY_PUSH(self->arena, self->parts, winding);
    }
}

// Lightmaps 16 luxels high fill a page to the top, and those 17 high leave a fourteenth of it. The
// lower are made where that takes no more strips, or where there are so many that nothing else
// would fill the gaps.
static int strip_steps(int steps, int k, double width) {
    const bool is_free = ceil(width / (steps - 1)) == ceil(width / steps);
    return steps - (k == 1 && steps == ATLAS_SIDE / 8 && (is_free || width > 3 * steps));
}

// Takes full strips off one end, across texture axis `k` and then across the next. Full lightmaps
// and narrow remainders pack better than even parts do.
static void add_strips(const Subdivider *self, Winding winding, LuxelSpans spans, int k) {
    if (k == 2) {
        add_trimmed(self, winding, spans);
        return;
    }
    const float *axis = self->texinfo->axes[k];
    while (width_of(spans.on[k]) > self->steps) {
        const LuxelSpan span = spans.on[k];
        // The remainder is no sliver, and the last cut may fall wherever both its parts fit.
        const int steps = strip_steps(self->steps, k, width_of(span));
        const double highest = min_double(span.first + steps, span.last - 2);
        const LuxelSpan lines = {min_double(highest - 1, span.last - self->steps), highest};
        Winding parts[2];
        if (!cut_among(self->arena, winding, axis, lines, parts))
            break;
        add_strips(self, parts[0], spans_of(parts[0], self->texinfo), k + 1);
        winding = parts[1];
        spans = spans_of(winding, self->texinfo);
        if (spans.on[k].first <= span.first) // the texture is finer than a stored corner can tell
            break;
    }
    add_strips(self, winding, spans, k + 1);
}

void subdivide_winding(Arena *arena, Winding winding, const BspTexinfo *texinfo, int steps,
                       Windings *parts) {
    if (steps)
        add_strips(&(Subdivider){arena, texinfo, steps, parts}, winding, spans_of(winding, texinfo),
                   0);
    else
        ARRAY_PUSH(arena, parts, winding);
}

PartsEstimate estimate_parts(NodeFaces faces, const CsgFile *csg, int size) {
    PartsEstimate all = {0};
    for (int i = 0; i < faces.count; i++) {
        const BspTexinfo *texinfo = &csg->texinfos.at[faces.at[i].source->texinfo];
        const double parts =
            estimate_lightmaps(faces.at[i].winding, texinfo, subdivide_steps(size, texinfo)).count;
        all = estimates_joined(all, (PartsEstimate){parts, parts, faces.at[i].source});
    }
    return all;
}

NodeFaces subdivide_faces(Arena *arena, Arena *scratch, NodeFaces faces, const CsgFile *csg,
                          int size) {
    NodeFaces result = {0};
    ARRAY_RESERVE(arena, &result, faces.count + faces.count / 2);
    for (int i = 0; i < faces.count; i++) {
        NodeFace face = faces.at[i];
        const BspTexinfo *texinfo = &csg->texinfos.at[face.source->texinfo];
        const ArenaMark mark = arena_mark(scratch);
        Windings parts = {0};
        subdivide_winding(scratch, face.winding, texinfo, subdivide_steps(size, texinfo), &parts);
        for (int k = 0; k < parts.count; k++) {
            if (parts.count > 1)
                face.winding = winding_copy(arena, parts.at[k]);
            ARRAY_PUSH(arena, &result, face);
        }
        arena_release(scratch, mark);
    }
    return result;
}
