// The light of radiosity at points in the air. A probe is a patch that gathers light, and that no
// ray can meet. Each point has one that looks up and one that looks down, and takes the brighter,
// as it takes each direct light from the best side.
#include "rad/bounce/patches.h"

enum { PROBE_RAYS = 64 };

static void add_gathered(const Radiosity *radiosity, const PatchGatherer *gatherer, Arena *scratch,
                         Layers *layers, int slot) {
    Arena *lists = layers->arena;
    const ArenaMark mark = arena_mark(lists);
    PatchLight sides[2];
    for (int side = 0; side < 2; side++) {
        const Transfers seen =
            transfers_trace(gatherer, lists, scratch, (RayBatch){side, 0, PROBE_RAYS});
        StyleSum sum;
        sum_clear(&sum);
        transfers_sum(gatherer, side, &seen, radiosity->leaving, &sum);
        sides[side] = light_of_sum(&sum, 1.0f / PROBE_RAYS);
    }
    arena_release(lists, mark);
    const PatchLight *light = &sides[light_brightness(&sides[1]) > light_brightness(&sides[0])];
    for (int i = 0; light_has(light, i); i++) {
        const Layer layer = layers_get(layers, light_style(light, i));
        layer_set(layer, slot, vec3f_add(layer_at(layer, slot), light->rgb[i]));
    }
}

void radiosity_probe(const Radiosity *radiosity, Samples *samples, Layers *layers) {
    const Scene *scene = radiosity->scene;
    const LightSet *const sets[] = {&radiosity->lights->by_patch, &radiosity->hot_spots};
    for (int i = 0; i < COUNT_OF(sets); i++)
        direct_light(scene, cull_lights(scene, sets[i], samples), LIGHT_ADDS, samples, layers);
    if (!radiosity->gatherer)
        return;

    // Rays start from a gatherer's list of patches, and find what they meet by its grids.
    Patch probes[2];
    Patches patches = *radiosity->patches;
    patches.at = probes;
    PatchGatherer gatherer = *radiosity->gatherer;
    gatherer.patches = &patches;
    gatherer.sky_rays = (int[COUNT_OF(probes)]){0};
    Arena scratch = {0};
    for (int t = 0; t < samples->tile_count; t++)
        for (int slot = t * TILE_POINTS; slot < t * TILE_POINTS + samples->tiles[t].count; slot++) {
            const Vec3f point = sample_point(samples, slot);
            const int leaf = bsp_leaf_at(&scene->bsp, 0, vec3_widen(point));
            for (int side = 0; side < 2; side++)
                probes[side] = (Patch){point, vec3f(0, 0, side ? -1 : 1), .face = -1, .leaf = leaf};
            add_gathered(radiosity, &gatherer, &scratch, layers, slot);
        }
    arena_free(&scratch);
}
