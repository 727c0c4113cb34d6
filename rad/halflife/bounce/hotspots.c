// A lamp near a wall puts half its light on a few patches. Rays find those too seldom, and leave
// blotches. So what such a patch has above a ceiling shines as a texlight does, without noise.
#include "rad/halflife/bounce/radiosity.h"

// The ceiling, in multiples of the map's mean. A patch is worth a light only if it would add as
// much variance as LEAST_PATCHES at the mean. Both were tuned for the fewest rays at equal noise.
#define CEILING 6.0
#define LEAST_PATCHES 2.0

// A style with less of a patch's light stays with the patch.
#define LEAST_STYLE_SHARE 0.125f

static float leaving_brightness(const Level *level, const Patch *patch, const Glow *lit) {
    return glow_brightness(lit) * mean_of(reflectivity_of(level, patch->surface));
}

static double mean_leaving(const Level *level, const Patches *patches, const Glow *lit) {
    double flux = 0, area = 1;
    for (int i = 0; i < patches->count; i++) {
        flux += patches->at[i].area * leaving_brightness(level, &patches->at[i], &lit[i]);
        area += patches->at[i].area;
    }
    return flux / area;
}

// Moves all but the share `kept` of a patch's light into panels.
static void promote(const Level *level, const Patches *patches, int index, float kept, Glow *lit,
                    Lights *panels) {
    Arena *arena = level->run->arena;
    const int surface = patches->at[index].surface;
    const Windings outline = patch_outline(arena, level, patches, index);
    const float least = LEAST_STYLE_SHARE * glow_brightness(lit);
    for (int slot = 0; glow_has(lit, slot); slot++) {
        const int style =
            style_through(glow_style(lit, slot), body_of(level, surface)->bounce_style);
        if (mean_of(lit->rgb[slot]) < least || style < 0)
            continue;
        const Vec3f radiance =
            vec3f_scale(vec3f_mul(lit->rgb[slot], reflectivity_of(level, surface)), 1 - kept);
        lit->rgb[slot] = vec3f_scale(lit->rgb[slot], kept);
        Light panel;
        for (int i = 0; i < outline.count; i++)
            if (panel_of(level, surface, outline.at[i], radiance, &panel)) {
                panel.style = style;
                ARRAY_PUSH(arena, panels, panel);
            }
    }
}

LightSet promote_hot_spots(const Level *level, const Patches *patches, Glow *lit) {
    const double mean = mean_leaving(level, patches, lit), ceiling = CEILING * mean;
    const double least =
        ceiling * mean * LEAST_PATCHES * level->settings.chop * level->settings.chop;
    Lights panels = {0};
    for (int i = 0; i < patches->count && mean > 0; i++) {
        const double brightness = leaving_brightness(level, &patches->at[i], &lit[i]);
        const double variance = (brightness - ceiling) * brightness * patches->at[i].area;
        if (brightness > 2 * ceiling && variance > least)
            promote(level, patches, i, (float)(ceiling / brightness), &lit[i], &panels);
    }
    LightSet set = {.is_bounced = true};
    light_set_add_panels(level, &set, panels);
    light_set_close(level, &set);
    log_verbose(level->run->log, "%d hot spots in %d clusters", panels.count, set.roots.count);
    return set;
}
