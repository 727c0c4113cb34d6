#include "vis/overrides.h"

#include "common/format/bspquery.h"

enum { MAX_NEIGHBOUR_STEPS = 16 }; // as in SDHLT

typedef struct {
    Run *run;
    const Visibility *visibility;
    const Graph *graph;
    const Bsp *bsp;
    Ints leaf_clusters;
    const Entities *entities;
} Overrides;

// Makes every leaf of one cluster see every leaf of another.
static void force_sight(const Overrides *map, int from, int to) {
    const Detail *detail = &map->graph->detail;
    bitset_add(matrix_row(map->visibility->sees, from), to);
    detail_add_boxes(detail, to, matrix_row(map->visibility->boxes, from));
    detail_add_boxes(detail, from, matrix_row(map->visibility->boxes, to));
}

// The cluster that holds an entity. In solid it is -1, with a warning.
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
        force_sight(map, reverse ? other : cluster, reverse ? cluster : other);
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
static Ints neighbourhood(Arena *arena, const Graph *graph, int start, int steps) {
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

static void apply_portal(const Overrides *map, const Entity *portal) {
    const Entity *target = portal_target(map, portal);
    const int from = entity_cluster(map, portal);
    const int to = target ? entity_cluster(map, target) : -1;
    const int steps = neighbour_steps(map->run->log, portal);
    if (from < 0 || to < 0)
        return;

    const ArenaMark mark = arena_mark(map->run->arena);
    const Ints viewers = neighbourhood(map->run->arena, map->graph, from, steps);
    for (int i = 0; i < viewers.count; i++)
        force_sight(map, viewers.at[i], to);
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
