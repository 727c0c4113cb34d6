// Glowing surfaces as panels.
#include "rad/halflife/lights/lights.h"
#include "rad/halflife/patches/grid.h"

// A stated limit: a thousand times what a large map has at the default -texchop.
enum { MAX_PANELS = 1 << 20 };

// A panel is a point from this many radii away, and integrated exactly within half of it.
#define NEAR_RADII 4.0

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
