// Finds a map's portals from its tree: where the leaves touch, whether sight passes there, and one
// portal for each pair of clusters.
#include "vis/vis.h"

// As fine as the stored floats allow, so that even a very thin leaf is given its portals.
#define SPLIT_EPSILON 1e-4

// Planes stored as floats part by less than this where the map had them meet.
#define CRACK_WIDTH 0.01

// Portals into the void pass the world by the world's own size and this much more, but stop at
// eight times the largest coordinate of a sound map.
#define VOID_MARGIN 64
#define MAX_REACH 262144

typedef struct {
    const Bsp *bsp;
    Liquids liquids;
    Clusters clusters;
    int opaque_surfaces, clear_surfaces; // counts of the portals between unlike contents
    bool clears_liquids;
    PrtFile file;
} PortalMerger;

// The model's bounds are not trusted to hold the faces, nor the faces to cover the walls.
Box world_reach(const Bsp *bsp) {
    const BspModel *world = &bsp->models.at[0];
    Box box = {vec3_widen(world->mins), vec3_widen(world->maxs)};
    for (int i = 0; i < bsp->vertices.count; i++)
        box = box_with_point(box, vec3_widen(bsp->vertices.at[i]));
    box = box_padded(box, VOID_MARGIN + vec3_greatest(box_size(box)));
    return box_intersection(box, box_padded((Box){0}, MAX_REACH));
}

static void keep_portal(void *context, Worker *worker, const TreePortal *found) {
    TreePortals *by_node = context;
    TreePortal portal = *found;
    portal.winding = winding_copy(&worker->arena, found->winding);
    ARRAY_PUSH(&worker->arena, &by_node[found->node->number], portal);
}

// Whether the old PVS of one leaf holds another. The reader has checked the compressed row.
static bool saw_before(const Bsp *bsp, int from, int to) {
    if (!bsp->visibility.size || bsp->leaves.at[from].vis_offset < 0)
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
static bool passes_sight(PortalMerger *merger, const TreePortal *portal) {
    const Bsp *bsp = merger->bsp;
    const int a = portal->leaves[0]->number, b = portal->leaves[1]->number;
    const int front = bsp->leaves.at[a].contents, back = bsp->leaves.at[b].contents;
    if (front == CONTENTS_SKY || back == CONTENTS_SKY)
        return false;
    if (front == back || front == CONTENTS_SOLID || back == CONTENTS_SOLID)
        return true;
    const bool was_clear = saw_before(bsp, a, b) && saw_before(bsp, b, a);
    const bool clear =
        merger->liquids == LIQUIDS_AS_BEFORE ? was_clear : merger->liquids == LIQUIDS_CLEAR;
    merger->clears_liquids |= clear && !was_clear;
    merger->clear_surfaces += clear;
    merger->opaque_surfaces += !clear;
    return clear;
}

static int compare_clusters(const void *a, const void *b, const void *context) {
    const int *first = ((const PrtPortal *)a)->clusters, *second = ((const PrtPortal *)b)->clusters;
    (void)context;
    return first[0] != second[0] ? COMPARE(first[0], second[0]) : COMPARE(first[1], second[1]);
}

// Two clusters meet on one node's plane, and their portal is the hull of their leaves' there.
static void merge_portals(PortalMerger *merger, Worker *worker, TreePortals on_node) {
    Arena *scratch = &worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    const int *of_leaf = merger->clusters.of_leaf.at;
    PrtPortal *parts = NEW_RAW(scratch, PrtPortal, on_node.count);
    int count = 0;
    for (int i = 0; i < on_node.count; i++) {
        const TreePortal *portal = &on_node.at[i];
        if (passes_sight(merger, portal))
            parts[count++] = (PrtPortal){
                portal->winding,
                {of_leaf[portal->leaves[0]->number - 1], of_leaf[portal->leaves[1]->number - 1]}};
    }
    sort_stable(scratch, parts, count, sizeof *parts, compare_clusters, NULL);
    for (int first = 0, end = 0; first < count; first = end) {
        ARRAY(Vec3) points = {0};
        for (; end < count && !compare_clusters(&parts[first], &parts[end], NULL); end++)
            for (int i = 0; i < parts[end].winding.count; i++)
                ARRAY_PUSH(scratch, &points, parts[end].winding.points[i]);
        const Winding hull =
            convex_hull(scratch, points.at, points.count, on_node.at[0].node->plane.normal);
        if (hull.count)
            parts[first].winding = winding_copy(&worker->arena, hull);
        ARRAY_PUSH(&worker->arena, &merger->file.portals, parts[first]);
    }
    arena_release(scratch, mark);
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

// The clusters with a portal that runs out to the edge of the world's reach.
static Ints find_outside(Arena *arena, const PortalMerger *merger, Box reach) {
    const PrtFile *file = &merger->file;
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
        if (touches[cluster] && !contents_are_opaque(merger->bsp->leaves.at[i + 1].contents)) {
            ARRAY_PUSH(arena, &outside, cluster);
            touches[cluster] = false;
        }
    }
    return outside;
}

static void tell_of_liquids(Log *log, const PortalMerger *merger) {
    if (merger->clear_surfaces && merger->opaque_surfaces)
        log_info(log, "some liquids can be seen through, as before; -notranswater changes that");
    else if (merger->clear_surfaces)
        log_info(log, "liquids can be seen through; -notranswater changes that");
    else if (merger->opaque_surfaces)
        log_info(log, "liquids cannot be seen through; -transwater changes that");
}

Portals portals_from_tree(Worker *worker, Log *log, const CompiledMap *map, const int *known,
                          Liquids liquids) {
    Arena *arena = &worker->arena;
    const Bsp *bsp = &map->bsp;
    if (liquids == LIQUIDS_AS_BEFORE && !bsp->visibility.size)
        liquids = map->target.game->sees_through_liquids ? LIQUIDS_CLEAR : LIQUIDS_OPAQUE;
    Tree tree = tree_from_bsp(arena, bsp, 0);
    tree.bounds = world_reach(bsp);
    TreePortals *by_node = NEW(arena, TreePortals, bsp->nodes.count);
    tree_portalise(
        worker, tree,
        &(PortalSearch){BETWEEN_STORED_LEAVES, SPLIT_EPSILON, true, keep_portal, by_node});

    PortalMerger merger = {
        bsp, liquids,
        find_clusters(arena, log, bsp, tree, by_node, known, liquids == LIQUIDS_OPAQUE)};
    merger.file = (PrtFile){merger.clusters.count, merger.clusters.of_leaf};
    for (int node = 0; node < bsp->nodes.count; node++)
        if (!merger.clusters.within[node])
            merge_portals(&merger, worker, by_node[node]);
    drop_cracks(arena, &merger.file);

    if (log)
        tell_of_liquids(log, &merger);
    const Ints outside = find_outside(arena, &merger, tree.bounds);
    if (log && outside.count)
        log_warning(log, place_in(map->path, 0),
                    "the map leaks, so its PVS is safe but takes in the void; only sealing the "
                    "map's source can tighten it");
    return (Portals){merger.file, outside, !known, merger.clears_liquids};
}
