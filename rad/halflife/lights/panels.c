// Glowing surfaces as panels, and the trees that let distant panels count as one.
#include "rad/halflife/lights/lights.h"
#include "rad/halflife/patches/grid.h"

// A stated limit: a thousand times what a large map has at the default -texchop.
enum { MAX_PANELS = 1 << 20 };

// A panel is a point from this many radii away, and integrated exactly within half of it.
#define NEAR_RADII 4.0

// A larger cluster would be in the PVS of too much.
#define MAX_CLUSTER_RADIUS 256.0f

// The far side of a liquid entity's face shines from this far behind it.
#define LIQUID_BACK 1.5f

// The share of a piece that is in the open, judged at its centre and towards each edge.
static double exposure(const Level *level, int surface, Winding winding, Vec3 centre) {
    int open = sampler_is_open(level->sampler, surface, centre);
    for (int from = winding.count - 1, to = 0; to < winding.count; from = to++) {
        const Vec3 sum = vec3_add(vec3_add(winding.points[from], winding.points[to]), centre);
        open += sampler_is_open(level->sampler, surface, vec3_scale(sum, 1.0 / 3));
    }
    return (double)open / (winding.count + 1);
}

bool panel_of(const Level *level, int surface, Winding winding, Vec3f radiance, Light *panel) {
    const double area = winding.count ? winding_area(winding) : 0;
    if (area < 1e-3)
        return false;
    const Vec3 normal = level->scene->surfaces.at[surface].plane.normal;
    Vec3 target = winding_centroid(winding);
    const double open = exposure(level, surface, winding, target);
    if (open == 0 || !sampler_lift(level->sampler, surface, &target))
        return false;
    const Vec3 origin = vec3_step(target, normal, -SAMPLE_LIFT);
    double radius = 0;
    for (int i = 0; i < winding.count; i++)
        radius = max_double(radius, vec3_distance(winding.points[i], origin));
    *panel = (Light){
        .kind = LIGHT_PANEL,
        .colour = vec3f_scale(radiance, (float)(area * open / PI)),
        .origin = vec3_narrow(origin),
        .target = vec3_narrow(target),
        .axis = vec3_narrow(normal),
        .leaf = bsp_leaf_at(&level->scene->bsp, 0, target),
        .radius = (float)radius,
        .area = (float)area,
        .near = (float)(NEAR_RADII * radius),
        .surface = surface,
        .winding = winding,
    };
    return true;
}

static Light back_of(const Level *level, Light panel) {
    panel.axis = vec3f_neg(panel.axis);
    panel.target = vec3f_step(panel.origin, panel.axis, LIQUID_BACK);
    panel.leaf = bsp_leaf_at(&level->scene->bsp, 0, vec3_widen(panel.target));
    return panel;
}

static void cut_texlight(const Level *level, int index, Lights *panels) {
    Arena *arena = level->run->arena;
    const Surface *surface = &level->scene->surfaces.at[index];
    const Emitter *emitter = &level->emitters[index];
    // A cone is judged at a panel's centre, so it needs smaller ones.
    const Grid grid = grid_over(surface, emitter->chop / (emitter->cone_inner > 0 ? 4 : 1));
    for (int cell = 0; cell < grid_cell_count(&grid); cell++) {
        const Winding winding = grid_cell(arena, &grid, surface->winding, cell);
        Light panel;
        if (!panel_of(level, index, winding, emitter->radiance, &panel))
            continue;
        panel.style = emitter->style;
        panel.cone_inner = emitter->cone_inner;
        panel.cone_outer = emitter->cone_outer;
        panel.gap = emitter->gap;
        ARRAY_PUSH(arena, panels, panel);
        if (surface->model && surface->texture->name[0] == '!')
            ARRAY_PUSH(arena, panels, back_of(level, panel));
    }
}

void add_texlights(const Level *level, Sources *sources) {
    Lights by_luxel = {0}, by_patch = {0};
    for (int i = 0; i < level->scene->surfaces.count; i++) {
        const Emitter *emitter = &level->emitters[i];
        if (!is_black(emitter->radiance))
            cut_texlight(level, i, emitter->by_patch ? &by_patch : &by_luxel);
        if (by_luxel.count + by_patch.count > MAX_PANELS)
            log_fatal(level->run->log, place_in(level->scene->path, 0),
                      "the texlights make more than %d pieces; raise -texchop", MAX_PANELS);
    }
    sources->panel_count = by_luxel.count + by_patch.count;
    light_set_add_panels(level, &sources->by_luxel, by_luxel);
    light_set_add_panels(level, &sources->by_patch, by_patch);
}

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
