// A light near a wall puts half of what it gives on a few patches. Rays find those too seldom, and
// leave blotches. So what such a patch has above a ceiling is taken from `lit`, and shines as an
// area light, without noise.
#include "rad/bounce/patches.h"

// The ceiling of a hot spot, in multiples of the map's mean. A patch is worth a light only if it
// would add as much variance as LEAST_PATCHES at the mean. Both were tuned for the fewest rays at
// equal noise.
#define CEILING 6.0
#define LEAST_PATCHES 2.0

// A style with less of a patch's light stays with the patch.
#define LEAST_STYLE_SHARE 0.125f

static float leaving_brightness(const Scene *scene, const Patch *patch, const PatchLight *lit) {
    return light_brightness(lit) * mean_of(material_of(scene, patch->face)->reflectivity);
}

static double mean_leaving(const Scene *scene, const Patches *patches, const PatchLight *lit) {
    double flux = 0, area = 1;
    for (int i = 0; i < patches->count; i++) {
        flux += patches->at[i].area * leaving_brightness(scene, &patches->at[i], &lit[i]);
        area += patches->at[i].area;
    }
    return flux / area;
}

// Moves all but the share `kept` of a patch's light into area lights.
static void promote(const Scene *scene, const Patches *patches, int index, float kept,
                    PatchLight *lit, LightArray *pieces) {
    Arena *arena = scene->run->arena;
    const int face = patches->at[index].face;
    const Windings outline = patch_outline(arena, scene, patches, index);
    const float least = LEAST_STYLE_SHARE * light_brightness(lit);
    for (int slot = 0; light_has(lit, slot); slot++) {
        const int style =
            style_through(light_style(lit, slot), material_of(scene, face)->bounce_style);
        if (mean_of(lit->rgb[slot]) < least || style < 0)
            continue;
        const Vec3f radiance = vec3f_scale(
            vec3f_mul(lit->rgb[slot], material_of(scene, face)->reflectivity), 1 - kept);
        lit->rgb[slot] = vec3f_scale(lit->rgb[slot], kept);
        Light piece;
        for (int i = 0; i < outline.count; i++)
            if (area_light_of(scene, face, outline.at[i], radiance, &piece)) {
                piece.style = style;
                ARRAY_PUSH(arena, pieces, piece);
            }
    }
}

LightSet hot_spots_promote(const Scene *scene, const Patches *patches, PatchLight *lit,
                           int *count) {
    const double mean = mean_leaving(scene, patches, lit), ceiling = CEILING * mean;
    const double least = ceiling * mean * LEAST_PATCHES * scene->options.chop * scene->options.chop;
    LightArray pieces = {0};
    for (int i = 0; i < patches->count && mean > 0; i++) {
        const double brightness = leaving_brightness(scene, &patches->at[i], &lit[i]);
        const double variance = (brightness - ceiling) * brightness * patches->at[i].area;
        if (brightness > 2 * ceiling && variance > least)
            promote(scene, patches, i, (float)(ceiling / brightness), &lit[i], &pieces);
    }
    LightSet set = {.is_radiosity = true};
    light_set_add_areas(scene, &set, pieces);
    light_set_close(scene->run->arena, scene, &set);
    *count = pieces.count;
    return set;
}
