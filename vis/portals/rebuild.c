#include "vis/portals/rebuild.h"

#include "vis/convex.h"
#include "vis/portals/clusters.h"

// Planes stored as floats part by less than this where the map had them meet.
#define CRACK_WIDTH 0.01

typedef struct {
    Run *run;
    const Bsp *bsp;
    Liquids liquids;
    Clusters clusters;
    int opaque_surfaces, clear_surfaces; // counts of the openings between unlike contents
    PrtFile file;
} Builder;

// Whether the old PVS of one leaf holds another. The reader has checked the compressed row.
static bool saw_before(const Bsp *bsp, int from, int to) {
    if (bsp->leaves.at[from].vis_offset < 0)
        return true;
    const uint8_t *at = bsp->visibility.data + bsp->leaves.at[from].vis_offset;
    int bytes_to_pass = (to - 1) / 8;
    while (bytes_to_pass > 0) {
        const bool is_run = !at[0]; // of zeros, whose length follows
        bytes_to_pass -= is_run ? at[1] : 1;
        at += is_run ? 2 : 1;
    }
    return bytes_to_pass == 0 && (*at >> (to - 1) % 8) & 1;
}

// Solid that has a leaf of its own is a fence, which can be seen through.
static bool passes_sight(Builder *builder, const Opening *opening) {
    const Bsp *bsp = builder->bsp;
    const int a = opening->leaves[0], b = opening->leaves[1];
    const int front = bsp->leaves.at[a].contents, back = bsp->leaves.at[b].contents;
    if (front == CONTENTS_SKY || back == CONTENTS_SKY)
        return false;
    if (front == back || front == CONTENTS_SOLID || back == CONTENTS_SOLID)
        return true;
    const bool clear = builder->liquids == LIQUIDS_AS_BEFORE
                           ? saw_before(bsp, a, b) && saw_before(bsp, b, a)
                           : builder->liquids == LIQUIDS_CLEAR;
    builder->clear_surfaces += clear;
    builder->opaque_surfaces += !clear;
    return clear;
}

// An opening that sight passes, and so a part of a portal.
typedef struct {
    int clusters[2];
    Winding winding;
} Shard;

static int compare_shards(const void *a, const void *b, const void *context) {
    const int *first = ((const Shard *)a)->clusters, *second = ((const Shard *)b)->clusters;
    (void)context;
    return first[0] != second[0] ? COMPARE(first[0], second[0]) : COMPARE(first[1], second[1]);
}

// Two clusters meet on one node's plane, and their portal is the hull of the openings there.
static void add_portals(Builder *builder, Arena *scratch, const Openings *openings, Vec3 normal) {
    Arena *arena = builder->run->arena;
    const int *of_leaf = builder->clusters.of_leaf.at;
    Shard *shards = NEW_RAW(scratch, Shard, openings->count);
    int count = 0;
    for (int i = 0; i < openings->count; i++) {
        const Opening *opening = &openings->at[i];
        if (passes_sight(builder, opening))
            shards[count++] =
                (Shard){{of_leaf[opening->leaves[0] - 1], of_leaf[opening->leaves[1] - 1]},
                        opening->winding};
    }
    sort_stable(scratch, shards, count, sizeof *shards, compare_shards, NULL);
    for (int first = 0, end = 0; first < count; first = end) {
        ARRAY(Vec3) points = {0};
        for (; end < count && !compare_shards(&shards[first], &shards[end], NULL); end++)
            for (int i = 0; i < shards[end].winding.count; i++)
                ARRAY_PUSH(scratch, &points, shards[end].winding.points[i]);
        Winding hull = convex_hull(scratch, points.at, points.count, normal);
        hull = hull.count ? winding_copy(arena, hull) : shards[first].winding;
        ARRAY_PUSH(arena, &builder->file.portals,
                   (PrtPortal){hull, {shards[first].clusters[0], shards[first].clusters[1]}});
    }
}

static bool is_crack(Winding winding) {
    return 2 * winding_area(winding) < CRACK_WIDTH * winding_perimeter(winding);
}

// A cluster that has nothing but cracks keeps them, so as to see at all.
static void drop_cracks(Arena *arena, PrtFile *file) {
    bool *has_portal = NEW(arena, bool, file->cluster_count);
    for (int i = 0; i < file->portals.count; i++) {
        const PrtPortal *portal = &file->portals.at[i];
        if (!is_crack(portal->winding))
            has_portal[portal->clusters[0]] = has_portal[portal->clusters[1]] = true;
    }
    int kept = 0;
    for (int i = 0; i < file->portals.count; i++) {
        const PrtPortal portal = file->portals.at[i];
        if (!has_portal[portal.clusters[0]] || !has_portal[portal.clusters[1]] ||
            !is_crack(portal.winding))
            file->portals.at[kept++] = portal;
    }
    file->portals.count = kept;
}

// The clusters with a portal that runs out to where the tiling ends.
static Ints find_outside(Arena *arena, const Builder *builder, Box reach) {
    const PrtFile *file = &builder->file;
    const Box inner = box_padded(reach, -1);
    bool *touches = NEW(arena, bool, file->cluster_count);
    for (int i = 0; i < file->portals.count; i++) {
        const PrtPortal *portal = &file->portals.at[i];
        const Box bounds = winding_bounds(portal->winding);
        if (!box_holds(inner, bounds.mins) || !box_holds(inner, bounds.maxs))
            touches[portal->clusters[0]] = touches[portal->clusters[1]] = true;
    }
    Ints outside = {0};
    for (int i = 0; i < file->leaf_clusters.count; i++) {
        const int cluster = file->leaf_clusters.at[i];
        if (touches[cluster] && !contents_are_opaque(builder->bsp->leaves.at[i + 1].contents)) {
            ARRAY_PUSH(arena, &outside, cluster);
            touches[cluster] = false;
        }
    }
    return outside;
}

static void tell_of_liquids(const Builder *builder) {
    Log *log = builder->run->log;
    if (builder->clear_surfaces && builder->opaque_surfaces)
        log_info(log, "some liquids can be seen through, as before; -notranswater changes that");
    else if (builder->clear_surfaces)
        log_info(log, "liquids can be seen through; -notranswater changes that");
    else if (builder->opaque_surfaces)
        log_info(log, "liquids cannot be seen through; -transwater changes that");
}

Portals rebuild_portals(Run *run, const Bsp *bsp, const int *known, Liquids liquids) {
    if (liquids == LIQUIDS_AS_BEFORE && !bsp->visibility.size)
        liquids = run->game->sees_through_liquids ? LIQUIDS_CLEAR : LIQUIDS_OPAQUE;
    const Tiling tiling = find_openings(run, bsp);
    Builder builder = {run, bsp, liquids,
                       find_clusters(run->arena, bsp, &tiling, known, liquids == LIQUIDS_OPAQUE)};
    builder.file = (PrtFile){builder.clusters.count, builder.clusters.of_leaf};

    Arena scratch = {0};
    for (int node = 0; node < bsp->nodes.count; node++) {
        if (builder.clusters.within[node])
            continue;
        const ArenaMark mark = arena_mark(&scratch);
        add_portals(&builder, &scratch, &tiling.by_node[node],
                    bsp_plane(bsp, bsp->nodes.at[node].plane).normal);
        arena_release(&scratch, mark);
    }
    arena_free(&scratch);
    drop_cracks(run->arena, &builder.file);
    tell_of_liquids(&builder);
    return (Portals){builder.file, find_outside(run->arena, &builder, tiling.reach), !known};
}
