// Loads a portal file, and checks that it belongs to the BSP.
//
// A stale portal file often has the right counts, as after a wall has been moved, and would hide
// what can be seen. So each portal is held against the tree: its clusters must lie on its two
// sides, and must not go on touching beyond its edges.
#include "vis/vis.h"

#include "common/base/scanner.h"
#include "common/sys/file.h"

// Well clear of any compiler's rounding, and well under the least edit of a map.
#define PROBE_DEPTH 0.125
#define PROBE_REACH 0.5

// Each try goes a third as deep, the last to 0.0005. The halvings pass a float's precision.
enum { PROBE_TRIES = 6, PROBE_HALVINGS = 32 };

typedef struct {
    const Bsp *bsp;
    const PrtFile *file;
    HashTable by_clusters;
    bool *misfits; // by portal
    Box world;     // beyond it lies the void of an unfilled map, where portals end anywhere
} PrtMatcher;

static uint64_t hash_clusters(const PrtPortal *portal) {
    return hash_u64((uint64_t)portal->clusters[0]) + hash_u64((uint64_t)portal->clusters[1]);
}

// It is -1 in solid, where detail may stand in a portal.
static int cluster_at(const PrtMatcher *matcher, Vec3 point) {
    const int leaf = bsp_leaf_at(matcher->bsp, 0, point);
    return leaf ? matcher->file->leaf_clusters.at[leaf - 1] : -1;
}

// Older compilers write the opening between two clusters in several pieces.
static bool is_in_pieces(const PrtMatcher *matcher, int index) {
    const uint64_t hash = hash_clusters(&matcher->file->portals.at[index]);
    for (HashProbe probe = hash_probe(&matcher->by_clusters, hash); hash_next(&probe);)
        if (probe.index != index)
            return true;
    return false;
}

// Whether the portal has its clusters on its two sides. One may be thinner than the probes are
// deep.
static bool parts_clusters(const PrtMatcher *matcher, const PrtPortal *portal, Vec3 normal) {
    const Vec3 centre = winding_centroid(portal->winding);
    double depth = PROBE_DEPTH;
    for (int tries = 0; tries < PROBE_TRIES; tries++, depth /= 3) {
        const int front = cluster_at(matcher, vec3_step(centre, normal, depth));
        const int back = cluster_at(matcher, vec3_step(centre, normal, -depth));
        if (front < 0 || back < 0)
            return true;
        if (front != back && (front == portal->clusters[0] || back == portal->clusters[1]))
            return true;
    }
    return false;
}

// Whether the portal's clusters meet near a point, with not even a sliver of another between them.
static bool clusters_touch(const PrtMatcher *matcher, const PrtPortal *portal, Vec3 at,
                           Vec3 normal) {
    Vec3 ends[2] = {vec3_step(at, normal, PROBE_DEPTH), vec3_step(at, normal, -PROBE_DEPTH)};
    if (cluster_at(matcher, ends[0]) != portal->clusters[0] ||
        cluster_at(matcher, ends[1]) != portal->clusters[1])
        return false;
    for (int halvings = 0; halvings < PROBE_HALVINGS; halvings++) {
        const Vec3 middle = vec3_lerp(ends[0], ends[1], 0.5);
        const int cluster = cluster_at(matcher, middle);
        if (cluster != portal->clusters[0] && cluster != portal->clusters[1])
            return false;
        ends[cluster == portal->clusters[1]] = middle;
    }
    return true;
}

static bool fits(const PrtMatcher *matcher, int index) {
    const PrtPortal *portal = &matcher->file->portals.at[index];
    const Winding winding = portal->winding;
    const Vec3 area = winding_area_vector(winding), normal = vec3_unit(area);
    if (vec3_length(area) <= PROBE_REACH * winding_perimeter(winding))
        return true; // too narrow to probe
    if (!parts_clusters(matcher, portal, normal))
        return false;

    for (int i = 0; i < winding.count; i++) {
        const Vec3 from = winding.points[i], to = winding.points[(i + 1) % winding.count];
        if (vec3_distance(from, to) < PROBE_REACH)
            continue;
        const Vec3 out = vec3_unit(vec3_cross(normal, vec3_sub(to, from)));
        const Vec3 beyond = vec3_step(vec3_lerp(from, to, 0.5), out, PROBE_REACH);
        if (box_holds(matcher->world, beyond) && clusters_touch(matcher, portal, beyond, normal))
            return is_in_pieces(matcher, index);
    }
    return true;
}

static void check_portal(void *context, int index, Worker *worker) {
    const PrtMatcher *matcher = context;
    (void)worker;
    matcher->misfits[index] = !fits(matcher, index);
}

// Null, or the first thing found that the tree contradicts. The counts must agree already.
static const char *find_mismatch(Worker *worker, const Bsp *bsp, const PrtFile *file) {
    const int count = file->portals.count;
    const BspModel *world = &bsp->models.at[0];
    PrtMatcher matcher = {
        bsp, file, .misfits = NEW(&worker->arena, bool, count),
        .world = box_padded((Box){vec3_widen(world->mins), vec3_widen(world->maxs)}, 2)};
    for (int i = 0; i < count; i++)
        hash_insert(&worker->arena, &matcher.by_clusters, hash_clusters(&file->portals.at[i]), i);
    parallel_for(worker, count, check_portal, &matcher);
    for (int i = 0; i < count; i++)
        if (matcher.misfits[i])
            return text_print(&worker->arena, "the BSP has no portal like the one at " VEC3_FORMAT,
                              VEC3_PARTS(winding_centroid(file->portals.at[i].winding)));
    return NULL;
}

const PrtFile *prt_file_load(Worker *worker, Log *log, const char *name, const Bsp *bsp) {
    Arena *arena = &worker->arena;
    const char *path = file_find(arena, name);
    if (!path)
        return NULL;
    PrtFile *file = NEW(arena, PrtFile, 1);
    Bytes text;
    PrtFault fault = {text_read(arena, path, &text)};
    if (!fault.cause)
        fault = prt_file_read(arena, text, bsp->models.at[0].visleafs, file);
    if (!fault.cause)
        fault.cause = find_mismatch(worker, bsp, file);
    if (fault.cause)
        log_warning(log, place_in(path, fault.line),
                    "this portal file does not match the BSP and is not used: %s; delete it, or "
                    "run bsp again",
                    fault.cause);
    return fault.cause ? NULL : file;
}
