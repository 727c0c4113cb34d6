// Lists occluders, and turns them into the primitives and BVHs that the kernels read.
#include "rad/trace/tracer.h"

#include <string.h>

// For a map within USUAL_REACH of the origin, where floats round by a few ten-thousandths; both
// grow with a larger one. The overlap also covers the hundredth by which compilers weld vertices.
#define USUAL_REACH 8192.0
#define TRACE_EPSILON 0.004
#define OVERLAP 0.02
#define FURTHEST 1e7 // a polygon beyond it is damage

enum { OCCLUDERS_A_TASK = 256, MAX_PRIMITIVES = MAX_BVH_ITEMS / 2 };

typedef struct {
    const Occluder *occluder;
    Winding winding; // of at most POLYGON_CORNERS corners
    int alpha_mask;
} OccluderPart;

typedef ARRAY(OccluderPart) OccluderParts;

typedef enum { PART_KEPT, PART_WITHOUT_AREA, PART_TOO_FAR } PartFate;

typedef struct {
    const Caster *casters;
    OccluderParts parts;
    double overlap;
    Primitive *polygons;
    Bounds *bounds;
    PartFate *fates;
} Conversion;

int occluders_add_caster(Arena *arena, Occluders *occluders, Caster caster) {
    return ARRAY_PUSH(arena, &occluders->casters, caster);
}

static const AlphaMask *face_alpha_mask(Arena *arena, const BspTexinfo *texinfo, Vec3 offset,
                                        const Miptex *texture, bool is_tinted) {
    if (!texture || !texture->mips[0] || texture->width <= 0 || texture->height <= 0)
        return NULL;
    const bool has_holes = texture_has_holes(texture);
    if (!has_holes && !is_tinted)
        return NULL;
    AlphaMask *alpha_mask = NEW(arena, AlphaMask, 1);
    *alpha_mask = (AlphaMask){.width = texture->width,
                              .height = texture->height,
                              .pixels = texture->mips[0],
                              .palette = texture->palette,
                              .has_holes = has_holes};
    memcpy(alpha_mask->axes, texinfo->axes, sizeof alpha_mask->axes);
    for (int i = 0; i < 2; i++) {
        float *axis = alpha_mask->axes[i];
        axis[3] -= (float)vec3_dot(vec3(axis[0], axis[1], axis[2]), offset);
    }
    return alpha_mask;
}

Occluder *occluders_add_face(Arena *arena, Occluders *occluders, const Bsp *bsp, int face,
                             Vec3 offset, const Miptex *texture, int caster) {
    const BspFace *record = &bsp->faces.at[face];
    Vec3 *points = NEW_RAW(arena, Vec3, record->edge_count);
    for (int i = 0; i < record->edge_count; i++)
        points[i] = vec3_add(vec3_widen(bsp->vertices.at[bsp_face_vertex(bsp, record, i)]), offset);
    Occluder occluder = {.winding = {points, record->edge_count},
                         .plane = plane_moved(bsp_face_plane(bsp, record), offset),
                         .face = face,
                         .caster = caster};
    occluder.alpha_mask = face_alpha_mask(arena, &bsp->texinfos.at[record->texinfo], offset,
                                          texture, occluders->casters.at[caster].texture_tint > 0);
    const int index = ARRAY_PUSH(arena, &occluders->polygons, occluder);
    return &occluders->polygons.at[index];
}

static bool caster_is_partial(const Caster *caster) {
    return caster->style || vec3f_greatest(caster->tint) > 0;
}

Winding true_corners(Winding winding, Vec3 *points) {
    int count = 0;
    for (int i = 0; i < winding.count; i++) {
        const Vec3 before = count ? points[count - 1] : winding.points[winding.count - 1];
        const Vec3 after =
            i + 1 < winding.count || !count ? winding.points[(i + 1) % winding.count] : points[0];
        const Vec3 chord = vec3_sub(after, before);
        const Vec3 bulge = vec3_cross(chord, vec3_sub(winding.points[i], before));
        if (vec3_dot(bulge, bulge) > TRACE_EPSILON * TRACE_EPSILON * vec3_dot(chord, chord))
            points[count++] = winding.points[i];
    }
    return (Winding){points, count};
}

static void add_parts(Arena *arena, OccluderParts *parts, const Occluder *occluder,
                      int alpha_mask) {
    Winding whole = occluder->winding;
    if (whole.count > POLYGON_CORNERS)
        whole = true_corners(whole, NEW_RAW(arena, Vec3, whole.count));
    for (int first = 1; first + 1 < whole.count; first += POLYGON_CORNERS - 2) {
        Winding part = {whole.points, min_int(POLYGON_CORNERS, whole.count - first + 1)};
        if (first > 1) {
            Vec3 *fan = COPY(arena, Vec3, whole.points + first - 1, part.count);
            fan[0] = whole.points[0];
            part.points = fan;
        }
        ARRAY_PUSH(arena, parts, (OccluderPart){occluder, part, alpha_mask});
    }
}

static double furthest_coordinate(Vec3 point) {
    return vec3_greatest(vec3_abs(point));
}

// Each edge is moved out past every corner, so a short one with a poor direction cuts nothing off.
static void set_edges(Primitive *polygon, Winding winding, Vec3 normal, double overlap) {
    const double turn = vec3_dot(winding_area_vector(winding), normal) < 0 ? -1 : 1;
    for (int i = 0; i < POLYGON_EDGES; i++) {
        Vec3 inward = vec3(0, 0, 0);
        double least = -FURTHEST;
        if (i < winding.count) {
            const Vec3 edge = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
            inward = vec3_scale(vec3_unit(vec3_cross(edge, normal)), turn);
            least = vec3_dot(inward, winding.points[0]);
            for (int j = 1; j < winding.count; j++)
                least = min_double(least, vec3_dot(inward, winding.points[j]));
        }
        for (int axis = 0; axis < 3; axis++)
            polygon->edges[axis][i] = (float)inward.v[axis];
        polygon->edges[3][i] = (float)(overlap - least);
    }
}

static void convert(const Conversion *conversion, int index) {
    const OccluderPart *part = &conversion->parts.at[index];
    const Occluder *from = part->occluder;
    Vec3 corners[POLYGON_CORNERS];
    const Winding winding = true_corners(part->winding, corners);
    const Box tight = winding_bounds(winding);
    const bool is_near =
        furthest_coordinate(tight.mins) < FURTHEST && furthest_coordinate(tight.maxs) < FURTHEST;
    conversion->fates[index] = winding.count < 3 ? PART_WITHOUT_AREA
                               : is_near         ? PART_KEPT
                                                 : PART_TOO_FAR;
    if (conversion->fates[index] != PART_KEPT)
        return;
    // Corners that stray from the plane open a gap as wide to the polygons that share them. More
    // than half a unit is damage, and is not closed.
    double stray = 0;
    for (int i = 0; i < winding.count; i++)
        stray = max_double(stray, fabs(plane_distance(from->plane, winding.points[i])));
    const double overlap = conversion->overlap + min_double(stray, 0.5);

    Primitive *polygon = &conversion->polygons[index];
    set_edges(polygon, winding, from->plane.normal, overlap);
    polygon->normal = vec3_narrow(from->plane.normal);
    polygon->dist = (float)from->plane.dist;
    polygon->face = from->face;
    polygon->caster = from->caster;
    polygon->alpha_mask = part->alpha_mask;
    polygon->flags = (winding.count > 4 ? POLYGON_MANY_EDGES : 0) | (from->sky ? POLYGON_SKY : 0) |
                     (from->one_sided ? POLYGON_ONE_SIDED : 0) |
                     (from->alpha_mask && from->alpha_mask->has_holes ? POLYGON_HOLES : 0) |
                     (caster_is_partial(&conversion->casters[from->caster]) ? POLYGON_PARTIAL : 0);
    // A square corner grows by the root of two times as much as its edges.
    const Box box = box_padded(tight, 1.5 * overlap);
    conversion->bounds[index] = (Bounds){vec3_narrow(box.mins), vec3_narrow(box.maxs)};
}

static void convert_some(void *context, int index, Worker *worker) {
    (void)worker;
    const Conversion *conversion = context;
    const int end = min_int((index + 1) * OCCLUDERS_A_TASK, conversion->parts.count);
    for (int i = index * OCCLUDERS_A_TASK; i < end; i++)
        convert(conversion, i);
}

static void build_bvhs(Arena *arena, Arena *scratch, Worker *worker, Log *log, Tracer *tracer,
                       const Conversion *conversion) {
    Ints all = {0}, sky = {0};
    int too_far = 0;
    for (int i = 0; i < conversion->parts.count; i++) {
        too_far += conversion->fates[i] == PART_TOO_FAR;
        if (conversion->fates[i] != PART_KEPT)
            continue;
        ARRAY_PUSH(scratch, &all, i);
        if (conversion->polygons[i].flags & POLYGON_SKY)
            ARRAY_PUSH(scratch, &sky, i);
        tracer->has_partial_casters |= (conversion->polygons[i].flags & POLYGON_PARTIAL) != 0;
    }
    if (too_far)
        log_warning(log, NOWHERE,
                    "%d polygons lie over %.0f units away, and cast no shadow; look for an entity "
                    "with a wrong origin",
                    too_far, FURTHEST);
    tracer->has_sky = sky.count > 0;
    tracer->nodes =
        SIMD_PICK(tracer->simd, bvh_build)(arena, worker, conversion->bounds, all.at, all.count);
    tracer->sky_nodes =
        SIMD_PICK(tracer->simd, bvh_build)(arena, worker, conversion->bounds, sky.at, sky.count);
}

static const Shuffle *make_packings(Arena *arena) {
    Shuffle *packings = aligned_items(arena, 1 << BVH_WIDTH, sizeof *packings);
    for (int mask = 0; mask < 1 << BVH_WIDTH; mask++) {
        int count = 0;
        for (int lane = 0; lane < BVH_WIDTH; lane++)
            if (mask >> lane & 1)
                packings[mask].lanes[count++] = lane;
        while (count < BVH_WIDTH)
            packings[mask].lanes[count++] = 0;
    }
    return packings;
}

const Tracer *tracer_build(Arena *arena, Worker *worker, Log *log, Simd simd,
                           const Occluders *occluders) {
    Arena scratch = {0};
    Conversion conversion = {.casters = occluders->casters.at};
    ARRAY(const AlphaMask *) alpha_masks = {0};
    double reach = USUAL_REACH;
    ARRAY_RESERVE(&scratch, &conversion.parts, occluders->polygons.count);
    for (int i = 0; i < occluders->polygons.count; i++) {
        const Occluder *occluder = &occluders->polygons.at[i];
        if (!occluder->winding.count)
            continue;
        const double far = furthest_coordinate(occluder->winding.points[0]);
        reach = far < FURTHEST ? max_double(reach, far) : reach;
        add_parts(&scratch, &conversion.parts, occluder,
                  occluder->alpha_mask ? ARRAY_PUSH(arena, &alpha_masks, occluder->alpha_mask)
                                       : -1);
        if (conversion.parts.count > MAX_PRIMITIVES)
            log_fatal(log, NOWHERE,
                      "more than %d polygons cast shadows; turn off the shadows of some models",
                      MAX_PRIMITIVES);
    }
    const int count = conversion.parts.count;
    conversion.overlap = OVERLAP * reach / USUAL_REACH;
    conversion.polygons = aligned_items(arena, count, sizeof(Primitive));
    conversion.bounds = NEW_RAW(&scratch, Bounds, count);
    conversion.fates = NEW_RAW(&scratch, PartFate, count);
    parallel_for(worker, (count + OCCLUDERS_A_TASK - 1) / OCCLUDERS_A_TASK, convert_some,
                 &conversion);

    Tracer *tracer = NEW(arena, Tracer, 1);
    *tracer = (Tracer){.polygons = conversion.polygons,
                       .casters = occluders->casters.at,
                       .alpha_masks = alpha_masks.at,
                       .packings = make_packings(arena),
                       .epsilon = (float)(TRACE_EPSILON * reach / USUAL_REACH),
                       .longest_ray = (float)(16 * reach),
                       .simd = simd};
    build_bvhs(arena, &scratch, worker, log, tracer, &conversion);
    arena_free(&scratch);
    return tracer;
}
