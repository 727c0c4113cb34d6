// Surfaces: the polygons from which faces shine, as surface lights or by bounce.
//
// In ericw-tools each face shines from its own centre, so a map is tuned to that compiler's cuts.
// Ours differ, and -subdivide changes them. So the cuts are undone, and made again by its rule: the
// faces that continue one another are joined into a region, the region is split into convex cells
// along its own outline, and each cell is cut into strips in texture space.
#include "rad/lights.h"

// ericw-tools cuts a polygon of more than the first many texels at the second, from its low end.
enum { LONGEST_SURFACE = 240, STRIP = 224 };

// Corners are stored as floats, and those that mend T-junctions lie a little off their edges.
#define OUTLINE_EPSILON 0.1

// bsp may shift or shrink one face's texture by a trace, to settle its extent.
#define AXIS_EPSILON 1e-4
#define SHIFT_EPSILON 0.5

// The cells may miss the region's area by this share. Past it, the outline was not closed.
#define AREA_TOLERANCE 0.02

enum { REGIONS_A_TASK = 32 };

// A part of a region's outline.
typedef struct {
    Vec3 ends[2];
    int line; // among the region's
} OutlineEdge;

typedef ARRAY(OutlineEdge) Outline;

typedef struct {
    Arena *scratch;
    Planes lines;    // square to the region, facing out of it
    double *lengths; // for each line, while one is being chosen
    Windings cells;
} RegionSplitter;

static const BspTexinfo *texinfo_of(const Scene *scene, int face) {
    return &scene->bsp.texinfos.at[scene->bsp.faces.at[face].texinfo];
}

// Whether two neighbours could have been one face.
static bool continues(const Scene *scene, const LitFace *a, const LitFace *b) {
    if (a->texture_index != b->texture_index || a->group != b->group ||
        vec3_dot(a->plane.normal, b->plane.normal) <= FLAT_COSINE)
        return false;
    const BspTexinfo *one = texinfo_of(scene, a->index), *other = texinfo_of(scene, b->index);
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < 4; i++)
            if (fabsf(one->axes[axis][i] - other->axes[axis][i]) >
                (i < 3 ? AXIS_EPSILON : SHIFT_EPSILON))
                return false;
    return true;
}

// Numbers the faces of `start`'s region in `regions`, and lists them.
static Ints flood_region(Arena *arena, const Scene *scene, int start, int *regions) {
    Ints faces = {0};
    ARRAY_PUSH(arena, &faces, start);
    regions[start] = start + 1;
    for (int i = 0; i < faces.count; i++) {
        const LitFace *face = &scene->faces.at[faces.at[i]];
        for (int edge = 0; edge < face->winding.count; edge++) {
            const int across = face->neighbours[edge].face;
            if (across >= 0 && !regions[across] &&
                continues(scene, face, &scene->faces.at[across])) {
                regions[across] = start + 1;
                ARRAY_PUSH(arena, &faces, across);
            }
        }
    }
    return faces;
}

static Outline outline_of(Arena *arena, const Scene *scene, Ints faces, const int *regions) {
    Outline outline = {0};
    for (int i = 0; i < faces.count; i++) {
        const LitFace *face = &scene->faces.at[faces.at[i]];
        const Vec3 *corners = face->winding.points;
        for (int edge = 0; edge < face->winding.count; edge++) {
            const int across = face->neighbours[edge].face;
            if (across < 0 || regions[across] != regions[face->index] ||
                !continues(scene, face, &scene->faces.at[across]))
                ARRAY_PUSH(arena, &outline,
                           (OutlineEdge){{corners[edge], corners[face_next(face, edge)]}});
        }
    }
    return outline;
}

static double edge_length(const OutlineEdge *edge) {
    return vec3_distance(edge->ends[0], edge->ends[1]);
}

static int longest_first(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(edge_length(b), edge_length(a));
}

// Puts each edge on a line. A line comes from its longest edge, which rounding tilts least.
static void find_lines(RegionSplitter *splitter, Outline outline, Vec3 normal) {
    sort_stable(splitter->scratch, outline.at, outline.count, sizeof *outline.at, longest_first,
                NULL);
    for (int i = 0; i < outline.count; i++) {
        OutlineEdge *edge = &outline.at[i];
        const Vec3 out = vec3_unit(vec3_cross(normal, vec3_sub(edge->ends[1], edge->ends[0])));
        for (edge->line = 0; edge->line < splitter->lines.count; edge->line++) {
            const Plane line = splitter->lines.at[edge->line];
            if (vec3_dot(line.normal, out) > 0 &&
                winding_side((Winding){edge->ends, 2}, line, OUTLINE_EPSILON) == SIDE_ON)
                break;
        }
        if (edge->line == splitter->lines.count)
            ARRAY_PUSH(splitter->scratch, &splitter->lines,
                       (Plane){out, vec3_dot(out, edge->ends[0])});
    }
    splitter->lengths = NEW(splitter->scratch, double, splitter->lines.count);
}

// Breaks ties by place, since the lines' order follows how the faces were cut.
static bool line_comes_first(Plane a, Plane b) {
    for (int axis = 0; axis < 3; axis++)
        if (fabs(a.normal.v[axis] - b.normal.v[axis]) > 0.01)
            return a.normal.v[axis] < b.normal.v[axis];
    return a.dist < b.dist;
}

// The line with the most of the outline on it.
static Plane choose_line(const RegionSplitter *splitter, Outline outline) {
    double *lengths = splitter->lengths;
    for (int i = 0; i < outline.count; i++)
        lengths[outline.at[i].line] += edge_length(&outline.at[i]);
    int best = outline.at[0].line;
    for (int i = 1; i < outline.count; i++) {
        const int line = outline.at[i].line;
        const double lead = lengths[line] - lengths[best];
        if (fabs(lead) > OUTLINE_EPSILON
                ? lead > 0
                : line_comes_first(splitter->lines.at[line], splitter->lines.at[best]))
            best = line;
    }
    for (int i = 0; i < outline.count; i++)
        lengths[outline.at[i].line] = 0;
    return splitter->lines.at[best];
}

// Moves the edges before a line to a new outline, and drops those on it.
static Outline take_front(Arena *arena, Outline *outline, Plane line) {
    Outline front = {0};
    const int count = outline->count;
    outline->count = 0;
    for (int i = 0; i < count; i++) {
        OutlineEdge edge = outline->at[i], ahead = edge;
        const Side side = winding_side((Winding){edge.ends, 2}, line, OUTLINE_EPSILON);
        if (side == SIDE_BOTH) {
            const double from = plane_distance(line, edge.ends[0]);
            const double to = plane_distance(line, edge.ends[1]);
            ahead.ends[from > 0] = edge.ends[from < 0] =
                vec3_lerp(edge.ends[0], edge.ends[1], from / (from - to));
        }
        if (side & SIDE_FRONT)
            ARRAY_PUSH(arena, &front, ahead);
        if (side & SIDE_BACK)
            outline->at[outline->count++] = edge;
    }
    return front;
}

// A BSP in the plane. A cell that lies behind the last edge in it is inside the region.
static void split_cell(RegionSplitter *splitter, Winding cell, Outline outline) {
    while (cell.count && outline.count) {
        const Plane line = choose_line(splitter, outline);
        const Outline ahead = take_front(splitter->scratch, &outline, line);
        Winding front;
        winding_split(splitter->scratch, cell, line, OUTLINE_EPSILON / 2, &front, &cell);
        if (front.count && ahead.count)
            split_cell(splitter, front, ahead);
    }
    if (cell.count)
        ARRAY_PUSH(splitter->scratch, &splitter->cells, cell);
}

static Windings convex_cells(Arena *scratch, const Scene *scene, Ints faces, const int *regions) {
    Windings as_cut = {0};
    Box bounds = scene->faces.at[faces.at[0]].bounds;
    double area = 0;
    for (int i = 0; i < faces.count; i++) {
        const LitFace *face = &scene->faces.at[faces.at[i]];
        ARRAY_PUSH(scratch, &as_cut, face->winding);
        bounds = box_union(bounds, face->bounds);
        area += face->area;
    }
    if (faces.count == 1)
        return as_cut;

    const Plane plane = scene->faces.at[faces.at[0]].plane;
    const double reach = vec3_length(bounds.mins) + vec3_length(bounds.maxs);
    const Outline outline = outline_of(scratch, scene, faces, regions);
    RegionSplitter splitter = {scratch};
    find_lines(&splitter, outline, plane.normal);
    split_cell(&splitter, winding_of_plane(scratch, plane, reach), outline);
    double found = 0;
    for (int i = 0; i < splitter.cells.count; i++)
        found += winding_area(splitter.cells.at[i]);
    return fabs(found - area) <= AREA_TOLERANCE * area ? splitter.cells : as_cut;
}

static Windings cut_into_strips(Arena *scratch, Windings cells, const float axis[4]) {
    const Vec3 along = vec3(axis[0], axis[1], axis[2]);
    Windings strips = {0};
    for (int i = 0; i < cells.count; i++) {
        for (Winding rest = cells.at[i], beyond, strip; rest.count;) {
            double low = 1e30, high = -1e30;
            for (int k = 0; k < rest.count; k++) {
                low = min_double(low, vec3_dot(along, rest.points[k]));
                high = max_double(high, vec3_dot(along, rest.points[k]));
            }
            // Whole texels, but for the rounding of the cuts above.
            const bool fits = ceil(high - 1e-3) - floor(low + 1e-3) <= LONGEST_SURFACE;
            const Plane cut = {vec3_unit(along), fits ? 0 : (low + STRIP) / vec3_length(along)};
            if (fits || winding_split(scratch, rest, cut, 0, &beyond, &strip) != SIDE_BOTH) {
                ARRAY_PUSH(scratch, &strips, rest);
                break;
            }
            ARRAY_PUSH(scratch, &strips, strip);
            rest = beyond;
        }
    }
    return strips;
}

typedef struct {
    Ints faces;
    const Surface *surfaces;
    int count;
} Region;

typedef struct {
    const Scene *scene;
    int *numbers; // of each face's region, from 1; or 0
    ARRAY(Region) regions;
} RegionCutter;

static void cut_region(void *context, int index, Worker *worker) {
    const RegionCutter *cutter = context;
    Region *region = &cutter->regions.at[index];
    const Scene *scene = cutter->scene;
    const int face = region->faces.at[0];
    Windings pieces = convex_cells(&worker->scratch, scene, region->faces, cutter->numbers);
    for (int axis = 0; axis < 2 && scene->faces.at[face].has_lightmap; axis++)
        pieces = cut_into_strips(&worker->scratch, pieces, texinfo_of(scene, face)->axes[axis]);
    Surface *surfaces = NEW_RAW(&worker->arena, Surface, pieces.count);
    for (int i = 0; i < pieces.count; i++) {
        const Winding winding = winding_copy(&worker->arena, pieces.at[i]);
        const double area = winding_area(winding);
        if (area <= LEAST_SURFACE_AREA)
            continue;
        const Vec3 centre = winding_centroid(winding);
        surfaces[region->count++] =
            (Surface){face, emitter_leaf(scene, face, centre), winding, centre, area};
    }
    region->surfaces = surfaces;
}

Surfaces surfaces_find(Arena *arena, const Scene *scene, const bool *wanted) {
    Arena scratch = {0};
    RegionCutter cutter = {scene, NEW(&scratch, int, scene->faces.count)};
    for (int start = 0; start < scene->faces.count; start++)
        if (wanted[start] && !cutter.numbers[start]) {
            const Region region = {flood_region(&scratch, scene, start, cutter.numbers)};
            ARRAY_PUSH(&scratch, &cutter.regions, region);
        }
    parallel_for_batched(scene->run->worker, cutter.regions.count, REGIONS_A_TASK, cut_region,
                         &cutter);

    Surfaces surfaces = {.of_face = NEW(arena, SurfaceRange, scene->faces.count)};
    for (int i = 0; i < cutter.regions.count; i++) {
        const Region *region = &cutter.regions.at[i];
        for (int k = 0; k < region->faces.count; k++)
            surfaces.of_face[region->faces.at[k]] =
                (SurfaceRange){surfaces.list.count, region->count};
        for (int k = 0; k < region->count; k++)
            ARRAY_PUSH(arena, &surfaces.list, region->surfaces[k]);
    }
    arena_free(&scratch);
    return surfaces;
}
