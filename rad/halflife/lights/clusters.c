// Binary trees over the panels of one plane, so that distant ones can count as one light.
#include "rad/halflife/lights/lights.h"

// A larger cluster would be in the PVS of too much.
#define MAX_CLUSTER_RADIUS 256.0f

// Panels that compare equal differ only in place and colour.
static int compare_kinds(const void *first, const void *second, const void *context) {
    const Light *a = first, *b = second;
    const Surface *surfaces = context;
    const double keys[][2] = {
        {a->axis.x, b->axis.x},
        {a->axis.y, b->axis.y},
        {a->axis.z, b->axis.z},
        {surfaces[a->surface].plane.dist, surfaces[b->surface].plane.dist},
        {a->style, b->style},
        {a->cone_inner, b->cone_inner},
        {a->cone_outer, b->cone_outer},
        {a->gap, b->gap},
    };
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

// Reorders panels about the middle of their longest spread, and returns how many come first.
static int partition(Light *panels, int count) {
    Box box = box_empty();
    for (int i = 0; i < count; i++)
        box = box_with_point(box, vec3_widen(panels[i].origin));
    const int axis = vec3_major_axis(box_size(box));
    const double middle = box_centre(box).v[axis];
    int low = 0;
    for (int i = 0; i < count; i++)
        if (panels[i].origin.v[axis] < middle) {
            const Light swapped = panels[low];
            panels[low++] = panels[i];
            panels[i] = swapped;
        }
    return low && low < count ? low : count / 2;
}

// Two parts are one light only if their common centre sees both: else a wall runs between them.
static bool join(const Level *level, const Light parts[2], Light *cluster) {
    const float first = mean_of(parts[0].colour), second = mean_of(parts[1].colour);
    const float share = clamp_float(second / (first + second), 0, 1);
    *cluster = parts[0];
    cluster->kind = LIGHT_CLUSTER;
    cluster->colour = vec3f_add(parts[0].colour, parts[1].colour);
    cluster->origin = vec3f_lerp(parts[0].origin, parts[1].origin, share);
    cluster->target = vec3f_lerp(parts[0].target, parts[1].target, share);
    cluster->area = parts[0].area + parts[1].area;
    cluster->near = cluster->radius = 0;
    for (int i = 0; i < 2; i++) {
        cluster->radius = max_float(
            cluster->radius, vec3f_distance(cluster->origin, parts[i].origin) + parts[i].radius);
        if (cluster->radius > MAX_CLUSTER_RADIUS ||
            !trace_clear(level->tracer, SHADOW_RAYS, parts[i].target, cluster->target, NULL))
            return false;
    }
    return true;
}

// Gives the panels as one light if they can be. Otherwise it has added them to the set.
static bool make_cluster(const Level *level, LightSet *set, Light *panels, int count,
                         Light *whole) {
    Arena *arena = level->run->arena;
    if (count == 1) {
        *whole = panels[0];
        return true;
    }
    const int low = partition(panels, count);
    Light parts[2];
    const bool first = make_cluster(level, set, panels, low, &parts[0]);
    const bool second = make_cluster(level, set, panels + low, count - low, &parts[1]);
    if (first && second && join(level, parts, whole)) {
        whole->first = ARRAY_PUSH(arena, &set->lights, parts[0]);
        whole->count = 2;
        ARRAY_PUSH(arena, &set->lights, parts[1]);
        return true;
    }
    if (first)
        light_set_add(arena, set, parts[0]);
    if (second)
        light_set_add(arena, set, parts[1]);
    return false;
}

void light_set_add_panels(const Level *level, LightSet *set, Lights panels) {
    const Surface *surfaces = level->scene->surfaces.at;
    Arena scratch = {0};
    sort_stable(&scratch, panels.at, panels.count, sizeof(Light), compare_kinds, surfaces);
    arena_free(&scratch);
    for (int start = 0, end = 0; start < panels.count; start = end) {
        while (end < panels.count && !compare_kinds(&panels.at[start], &panels.at[end], surfaces))
            end++;
        Light whole;
        if (make_cluster(level, set, panels.at + start, end - start, &whole))
            light_set_add(level->run->arena, set, whole);
    }
}
