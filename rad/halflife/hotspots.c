#include "rad/halflife/indirect.h"
#include <stdlib.h>
#define TUNE(n, d) (getenv(n) ? (float)atof(getenv(n)) : (d))

static Vec3f reflectivity_of(const Level *level, const Patch *patch) {
    return vec3f_scale(level->emitters[patch->surface].reflectivity,
                       body_of(level, patch->surface)->opacity);
}

Glow reflection_of(const Level *level, const Patch *patch, const Mix *lit) {
    const Glow glow = glow_of_mix(lit, 1);
    Mix mix;
    mix_clear(&mix);
    mix_add_filtered(&mix, &glow, reflectivity_of(level, patch),
                     body_of(level, patch->surface)->bounce_style);
    return glow_of_mix(&mix, 1);
}

static float leaving_brightness(const Level *level, const Patch *patch, const Glow *lit) {
    return glow_brightness(lit) * mean_of(reflectivity_of(level, patch));
}

LightSet promote_hot_spots(const Level *level, const Patches *patches, Glow *lit) {
    Arena *arena = level->run->arena;
    LightSet set = {.is_bounced = true};
    double flux = 0, area = 0;
    for (int i = 0; i < patches->count; i++) {
        flux += patches->at[i].area * leaving_brightness(level, &patches->at[i], &lit[i]);
        area += patches->at[i].area;
    }
    const float ceiling = (float)(flux / area) * TUNE("HOT", 16);
    const float least = (float)(flux / area) * TUNE("HOTA", 8) * 4096;
    Lights panels = {0};
    for (int i = 0; i < patches->count; i++) {
        const Patch *patch = &patches->at[i];
        const float brightness = leaving_brightness(level, patch, &lit[i]);
        if (!(brightness > 2 * ceiling) ||
            (brightness - ceiling) * patch->area * brightness / ceiling < least)
            continue;
        Light panel;
        if (!panel_of(level, patch->surface, patch_winding(arena, level, patches, i), grey(1),
                      &panel))
            continue;
        const float kept = ceiling / brightness;
        const Vec3f factor =
            vec3f_scale(vec3f_mul(panel.colour, reflectivity_of(level, patch)), 1 - kept);
        for (int slot = 0; glow_has(&lit[i], slot); slot++) {
            if (mean_of(lit[i].rgb[slot]) < glow_brightness(&lit[i]) / 8)
                continue;
            panel.style = style_through(glow_style(&lit[i], slot),
                                        body_of(level, patch->surface)->bounce_style);
            panel.colour = vec3f_mul(lit[i].rgb[slot], factor);
            if (panel.style >= 0)
                ARRAY_PUSH(arena, &panels, panel);
            lit[i].rgb[slot] = vec3f_scale(lit[i].rgb[slot], kept);
        }
    }
    light_set_add_panels(level, &set, panels);
    light_set_close(level, &set);
    log_verbose(level->run->log, "%d hot spots in %d clusters", panels.count, set.roots.count);
    return set;
}
