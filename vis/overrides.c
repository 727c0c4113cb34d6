// What overrides the flow: the void of a leaky map, -maxdistance, and the entities that force
// leaves into the PVS, which are info_overview_point and info_portal with its info_leaf.
#include "vis/vis.h"

#include "common/format/bspquery.h"

// As in SDHLT, a pair this much short of the distance is hidden too.
#define DISTANCE_EPSILON 0.04

// The walk is slow only for a pair that is all but exactly the distance apart.
enum { MAX_ROUNDS = 256 };

// The void has no end, so a line may pass between any two of its clusters by way of others.
void join_outside(Arena *arena, BitMatrix sees, Ints outside) {
    if (!outside.count)
        return;
    uint64_t *shared = NEW(arena, uint64_t, sees.words);
    for (int i = 0; i < outside.count; i++)
        bitset_unite(shared, matrix_row(sees, outside.at[i]), sees.words);
    for (int i = 0; i < outside.count; i++)
        bitset_unite(matrix_row(sees, outside.at[i]), shared, sees.words);
    matrix_make_symmetric(sees, KEEP_IF_EITHER);
}

typedef struct {
    BitMatrix sees;
    const PortalGraph *graph;
    Box *bounds; // by cluster, of its portals
    double distance;
} DistanceLimit;

// The corner of a cluster's portals that is furthest along a direction.
static Vec3 support(const PortalGraph *graph, int cluster, Vec3 direction) {
    Vec3 best = vec3(0, 0, 0);
    double furthest = -INFINITY;
    for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++) {
        const Winding winding = link_winding(graph, link);
        for (int i = 0; i < winding.count; i++) {
            const double reach = vec3_dot(winding.points[i], direction);
            if (reach > furthest) {
                best = winding.points[i];
                furthest = reach;
            }
        }
    }
    return best;
}

// Of the vectors from one cluster's portals to another's, that which goes least far along `way`.
static Vec3 least_span(const PortalGraph *graph, int from, int to, Vec3 way) {
    return vec3_sub(support(graph, to, vec3_neg(way)), support(graph, from, way));
}

// Gilbert's algorithm, the forerunner of GJK, walks towards the shortest vector between the convex
// hulls of two clusters' portals. Its length bounds the distance from above, and the gap along it
// from below. A pair in doubt stays visible.
static bool is_distant(const DistanceLimit *limit, int a, int b) {
    const Box first = limit->bounds[a], second = limit->bounds[b];
    if (!box_overlaps(box_padded(first, limit->distance), second))
        return true;
    Vec3 span = least_span(limit->graph, a, b, vec3_sub(box_centre(second), box_centre(first)));
    for (int round = 0; round < MAX_ROUNDS; round++) {
        const double length = vec3_length(span);
        if (length < limit->distance)
            return false;
        const Vec3 nearest = least_span(limit->graph, a, b, span);
        if (vec3_dot(nearest, span) >= limit->distance * length)
            return true;
        const Vec3 step = vec3_sub(nearest, span);
        const double best_share = -vec3_dot(span, step) / vec3_dot(step, step);
        span = vec3_step(span, step, clamp_double(best_share, 0, 1));
    }
    return false;
}

static void hide_from_cluster(void *context, int cluster, Worker *worker) {
    const DistanceLimit *limit = context;
    uint64_t *row = matrix_row(limit->sees, cluster);
    (void)worker;
    BITSET_EACH(other, row, limit->sees.words)
        if (other < cluster && is_distant(limit, cluster, other))
            bitset_remove(row, other);
}

// Hides from each other the clusters whose portals are at least `distance` apart. A line between
// two clusters passes through a portal of each, so no shorter line is lost.
static void hide_distant(Worker *worker, Log *log, BitMatrix sees, const PortalGraph *graph,
                         double distance) {
    DistanceLimit limit = {sees, graph, NEW(&worker->arena, Box, sees.size),
                           max_double(distance - DISTANCE_EPSILON, DISTANCE_EPSILON)};
    for (int cluster = 0; cluster < sees.size; cluster++) {
        Box *box = &limit.bounds[cluster];
        *box = box_empty();
        for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++)
            *box = box_union(*box, winding_bounds(link_winding(graph, link)));
    }
    log_each(log, worker, sees.size, hide_from_cluster, &limit);
    matrix_make_symmetric(sees, KEEP_IF_BOTH);
}

enum { MAX_NEIGHBOUR_STEPS = 16 }; // as in SDHLT

typedef struct {
    Arena *scratch;
    Log *log;
    const Visibility *visibility;
    const PortalGraph *graph;
    const CompiledMap *map;
    Ints leaf_clusters;
} Overrides;

// Makes every leaf of one cluster see every leaf of another.
static void force_sight(const Overrides *overrides, int from, int to) {
    const DetailLeaves *detail = &overrides->graph->detail;
    bitset_add(matrix_row(overrides->visibility->sees, from), to);
    detail_add_boxes(detail, to, matrix_row(overrides->visibility->boxes, from));
    detail_add_boxes(detail, from, matrix_row(overrides->visibility->boxes, to));
}

// The cluster that holds an entity. In solid it is -1, with a warning.
static int entity_cluster(const Overrides *overrides, const Entity *entity) {
    const Vec3 origin = entity_vec3(overrides->log, entity, "origin", vec3(0, 0, 0));
    const int leaf = bsp_leaf_at(&overrides->map->bsp, 0, origin);
    if (leaf)
        return overrides->leaf_clusters.at[leaf - 1];
    log_warning(overrides->log, entity->place,
                "%s at " VEC3_FORMAT " is in solid and does nothing; move it into the open",
                entity_class(entity), VEC3_PARTS(origin));
    return -1;
}

static void apply_overview(const Overrides *overrides, const Entity *entity) {
    const int cluster = entity_cluster(overrides, entity);
    const bool reverse = entity_int(overrides->log, entity, "reverse", 0);
    for (int other = 0; cluster >= 0 && other < overrides->graph->cluster_count; other++)
        force_sight(overrides, reverse ? other : cluster, reverse ? cluster : other);
}

// The last info_leaf of that name, as in SDHLT. Null, with a warning, if there is none.
static const Entity *portal_target(const Overrides *overrides, const Entity *portal) {
    const char *name = entity_value(portal, "target");
    for (int i = overrides->map->entities.count - 1; *name && i >= 0; i--) {
        const Entity *entity = &overrides->map->entities.at[i];
        if (entity_is(entity, "info_leaf") && text_equal(entity_value(entity, "targetname"), name))
            return entity;
    }
    log_warning(overrides->log, entity_place(portal, "target"),
                "info_portal does nothing, as no info_leaf is named \"%s\"; set its target to one",
                name);
    return NULL;
}

static int neighbour_steps(Log *log, const Entity *portal) {
    const int asked = entity_int(log, portal, "neighbor", 0);
    const int steps = clamp_int(asked, 0, MAX_NEIGHBOUR_STEPS);
    if (steps != asked)
        log_warning(log, entity_place(portal, "neighbor"),
                    "neighbor %d is taken as %d; give it from 0 to %d", asked, steps,
                    MAX_NEIGHBOUR_STEPS);
    return steps;
}

// The clusters that are at most `steps` portals from `start`, found breadth first.
static Ints neighbourhood(Arena *arena, const PortalGraph *graph, int start, int steps) {
    uint64_t *listed = NEW(arena, uint64_t, bitset_words(graph->cluster_count));
    Ints clusters = {0};
    bitset_add(listed, start);
    ARRAY_PUSH(arena, &clusters, start);
    for (int step = 0, i = 0; step < steps; step++)
        for (const int ring_end = clusters.count; i < ring_end; i++) {
            const int *first = &graph->first_link[clusters.at[i]];
            for (int link = first[0]; link < first[1]; link++) {
                const int next = graph->links[link].to;
                if (!bitset_has(listed, next))
                    ARRAY_PUSH(arena, &clusters, next);
                bitset_add(listed, next);
            }
        }
    return clusters;
}

static void apply_portal(const Overrides *overrides, const Entity *portal) {
    const Entity *target = portal_target(overrides, portal);
    const int from = entity_cluster(overrides, portal);
    const int to = target ? entity_cluster(overrides, target) : -1;
    const int steps = neighbour_steps(overrides->log, portal);
    if (from < 0 || to < 0)
        return;

    const ArenaMark mark = arena_mark(overrides->scratch);
    const Ints viewers = neighbourhood(overrides->scratch, overrides->graph, from, steps);
    for (int i = 0; i < viewers.count; i++)
        force_sight(overrides, viewers.at[i], to);
    arena_release(overrides->scratch, mark);
}

void apply_overrides(Worker *worker, Log *log, const CompiledMap *map, const Portals *portals,
                     const PortalGraph *graph, const Visibility *visibility,
                     const VisOptions *options) {
    join_outside(&worker->arena, visibility->sees, portals->outside);
    if (options->max_distance > 0)
        hide_distant(worker, log, visibility->sees, graph, options->max_distance);
    const Overrides overrides = {&worker->scratch,           log, visibility, graph, map,
                                 portals->file.leaf_clusters};
    for (int i = 0; i < map->entities.count; i++) {
        const Entity *entity = &map->entities.at[i];
        if (entity_is(entity, "info_overview_point"))
            apply_overview(&overrides, entity);
        else if (entity_is(entity, "info_portal"))
            apply_portal(&overrides, entity);
    }
}
