// A stale portal file often has the right counts, as after a wall has been moved, and would hide
// what can be seen. So each portal is held against the tree: its clusters must lie on its two
// sides, and must not go on touching beyond its edges.
#include "vis/portals/match.h"

#include "common/format/bspquery.h"

// Well clear of any compiler's rounding, and well under the least edit of a map.
#define PROBE_DEPTH 0.125
#define PROBE_REACH 0.5

enum { BATCH = 128 };

typedef struct {
    const Bsp *bsp;
    const PrtFile *file;
    HashTable by_clusters;
    bool *misfits; // by portal
} Matcher;

static uint64_t hash_clusters(const PrtPortal *portal) {
    return hash_u64((uint64_t)portal->clusters[0]) + hash_u64((uint64_t)portal->clusters[1]);
}

// Or -1 in solid, where detail may stand in a portal.
static int cluster_at(const Matcher *matcher, Vec3 point) {
    const int leaf = bsp_leaf_at(matcher->bsp, 0, point);
    return leaf ? matcher->file->leaf_clusters.at[leaf - 1] : -1;
}

// Older compilers write the opening between two clusters in several pieces.
static bool is_in_pieces(const Matcher *matcher, int index) {
    const uint64_t hash = hash_clusters(&matcher->file->portals.at[index]);
    for (HashProbe probe = hash_probe(&matcher->by_clusters, hash); hash_next(&probe);)
        if (probe.index != index)
            return true;
    return false;
}

// A cluster may be thinner than any one probe is deep.
static bool lies_beside(const Matcher *matcher, int cluster, Vec3 centre, Vec3 direction) {
    double depth = PROBE_DEPTH;
    for (int tries = 0; tries < 8; tries++, depth /= 3) {
        const int found = cluster_at(matcher, vec3_step(centre, direction, depth));
        if (found == cluster || found < 0)
            return true;
    }
    return false;
}

static bool fits(const Matcher *matcher, int index) {
    const PrtPortal *portal = &matcher->file->portals.at[index];
    const Winding winding = portal->winding;
    const Vec3 area = winding_area_vector(winding), normal = vec3_unit(area);
    if (vec3_length(area) <= PROBE_REACH * winding_perimeter(winding))
        return true; // too narrow to probe
    const Vec3 centre = winding_centroid(winding);
    if (!lies_beside(matcher, portal->clusters[0], centre, normal) ||
        !lies_beside(matcher, portal->clusters[1], centre, vec3_neg(normal)))
        return false;

    for (int i = 0; i < winding.count; i++) {
        const Vec3 from = winding.points[i], to = winding.points[(i + 1) % winding.count];
        if (vec3_distance(from, to) < PROBE_REACH)
            continue;
        const Vec3 out = vec3_unit(vec3_cross(normal, vec3_sub(to, from)));
        const Vec3 beyond = vec3_step(vec3_lerp(from, to, 0.5), out, PROBE_REACH);
        if (cluster_at(matcher, vec3_step(beyond, normal, 0.01)) == portal->clusters[0] &&
            cluster_at(matcher, vec3_step(beyond, normal, -0.01)) == portal->clusters[1])
            return is_in_pieces(matcher, index);
    }
    return true;
}

static void check_batch(void *context, int batch, Worker *worker) {
    const Matcher *matcher = context;
    (void)worker;
    for (int i = batch * BATCH; i < min_int((batch + 1) * BATCH, matcher->file->portals.count); i++)
        matcher->misfits[i] = !fits(matcher, i);
}

const char *portals_mismatch(Run *run, const Bsp *bsp, const PrtFile *file) {
    const int count = file->portals.count;
    Matcher matcher = {bsp, file, .misfits = NEW(run->arena, bool, count)};
    for (int i = 0; i < count; i++)
        hash_insert(run->arena, &matcher.by_clusters, hash_clusters(&file->portals.at[i]), i);
    parallel_for(run->worker, (count + BATCH - 1) / BATCH, check_batch, &matcher);
    for (int i = 0; i < count; i++)
        if (matcher.misfits[i])
            return text_print(run->arena, "the BSP has no portal like the one at " VEC3_FORMAT,
                              VEC3_PARTS(winding_centroid(file->portals.at[i].winding)));
    return NULL;
}
