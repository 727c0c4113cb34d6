#include "vis/adjust.h"

#include "common/format/bspquery.h"

enum { MAX_NEIGHBOUR_STEPS = 16, MAX_DISTANCE_ROUNDS = 256 };

// As in SDHLT, a pair this much short of the distance is hidden too.
#define DISTANCE_EPSILON 0.04

void join_outside(Arena *arena, Matrix sees, Ints outside) {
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
    Matrix sees;
    const Graph *graph;
    Box *bounds; // by cluster, of its portals
    double distance;
} Range;

// The corner of a cluster's portals that is furthest along a direction.
static Vec3 support(const Graph *graph, int cluster, Vec3 direction) {
    Vec3 best = vec3(0, 0, 0);
    double furthest = -INFINITY;
    for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++) {
        const Winding winding = graph->windings[graph->links[link].portal];
        for (int i = 0; i < winding.count; i++)
            if (vec3_dot(winding.points[i], direction) > furthest)
                best = winding.points[i], furthest = vec3_dot(best, direction);
    }
    return best;
}

// Gilbert's walk towards the shortest vector between two hulls. Its length bounds the distance from
// above, and the gap along it bounds it from below. A pair still in doubt stays visible.
static bool is_distant(const Range *range, int a, int b) {
    const Box first = range->bounds[a], second = range->bounds[b];
    if (!box_overlaps(box_padded(first, range->distance), second))
        return true;
    Vec3 span = vec3_sub(box_centre(second), box_centre(first));
    span = vec3_sub(support(range->graph, b, vec3_neg(span)), support(range->graph, a, span));
    for (int round = 0; round < MAX_DISTANCE_ROUNDS; round++) {
        const double length = vec3_length(span);
        if (length < range->distance)
            return false;
        const Vec3 nearest =
            vec3_sub(support(range->graph, b, vec3_neg(span)), support(range->graph, a, span));
        if (vec3_dot(nearest, span) >= range->distance * length)
            return true;
        const Vec3 step = vec3_sub(nearest, span);
        span =
            vec3_step(span, step, clamp_double(-vec3_dot(span, step) / vec3_dot(step, step), 0, 1));
    }
    return false;
}

static void hide_from_cluster(void *context, int cluster, Worker *worker) {
    const Range *range = context;
    uint64_t *row = matrix_row(range->sees, cluster);
    (void)worker;
    BITSET_EACH(other, row, range->sees.words)
        if (other < cluster && is_distant(range, cluster, other))
            bitset_remove(row, other);
}

void hide_distant(Run *run, Matrix sees, const Graph *graph, double distance) {
    Range range = {sees, graph, NEW(run->arena, Box, sees.size),
                   max_double(distance - DISTANCE_EPSILON, DISTANCE_EPSILON)};
    for (int cluster = 0; cluster < sees.size; cluster++) {
        Box *box = &range.bounds[cluster];
        *box = box_empty();
        for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++)
            *box = box_union(*box, winding_bounds(graph->windings[graph->links[link].portal]));
    }
    run_each(run, sees.size, hide_from_cluster, &range);
    matrix_make_symmetric(sees, KEEP_IF_BOTH);
}

typedef struct {
    Run *run;
    const Visibility *visibility;
    const Graph *graph;
    const Bsp *bsp;
    Ints leaf_clusters;
    const Entities *entities;
} Overrides;

// Or -1, with a warning.
static int entity_cluster(const Overrides *map, const Entity *entity) {
    const Vec3 origin = entity_vec3(map->run->log, entity, "origin", vec3(0, 0, 0));
    const int leaf = bsp_leaf_at(map->bsp, 0, origin);
    if (leaf)
        return map->leaf_clusters.at[leaf - 1];
    log_warning(map->run->log, entity->place,
                "%s at " VEC3_FORMAT " is in solid and does nothing; move it into the open",
                entity_class(entity), VEC3_PARTS(origin));
    return -1;
}

static void apply_overview(const Overrides *map, const Entity *entity) {
    const int cluster = entity_cluster(map, entity);
    const bool reverse = entity_int(map->run->log, entity, "reverse", 0);
    for (int other = 0; cluster >= 0 && other < map->graph->cluster_count; other++)
        visibility_force(map->visibility, map->graph, reverse ? other : cluster,
                         reverse ? cluster : other);
}

// The last info_leaf of that name, as in SDHLT. Null, with a warning, if there is none.
static const Entity *portal_target(const Overrides *map, const Entity *portal) {
    const char *name = entity_value(portal, "target");
    for (int i = map->entities->count - 1; *name && i >= 0; i--) {
        const Entity *entity = &map->entities->at[i];
        if (entity_is(entity, "info_leaf") && text_equal(entity_value(entity, "targetname"), name))
            return entity;
    }
    log_warning(map->run->log, entity_place(portal, "target"),
                "info_portal does nothing, as no info_leaf is named \"%s\"; set its target to one",
                name);
    return NULL;
}

static void apply_portal(const Overrides *map, const Entity *portal) {
    const Entity *target = portal_target(map, portal);
    const int from = entity_cluster(map, portal), to = target ? entity_cluster(map, target) : -1;
    const int asked = entity_int(map->run->log, portal, "neighbor", 0);
    const int steps = clamp_int(asked, 0, MAX_NEIGHBOUR_STEPS);
    if (steps != asked)
        log_warning(map->run->log, entity_place(portal, "neighbor"),
                    "neighbor %d is taken as %d; give it from 0 to %d", asked, steps,
                    MAX_NEIGHBOUR_STEPS);
    if (from < 0 || to < 0)
        return;

    const Graph *graph = map->graph;
    const ArenaMark mark = arena_mark(map->run->arena);
    int *queue = NEW(map->run->arena, int, graph->cluster_count), count = 0;
    int *ring = NEW(map->run->arena, int, graph->cluster_count); // steps from the start, plus one
    queue[count++] = from;
    ring[from] = 1;
    for (int i = 0; i < count; i++) {
        const int cluster = queue[i];
        visibility_force(map->visibility, graph, cluster, to);
        for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++) {
            const int next = graph->links[link].to;
            if (!ring[next] && ring[cluster] <= steps)
                ring[next] = ring[cluster] + 1, queue[count++] = next;
        }
    }
    arena_release(map->run->arena, mark);
}

void apply_vis_entities(Run *run, const Visibility *visibility, const Graph *graph, const Bsp *bsp,
                        Ints leaf_clusters, const Entities *entities) {
    const Overrides map = {run, visibility, graph, bsp, leaf_clusters, entities};
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        if (entity_is(entity, "info_overview_point"))
            apply_overview(&map, entity);
        else if (entity_is(entity, "info_portal"))
            apply_portal(&map, entity);
    }
}
