// A lone BSP may have been stripped of its lights. Its old lightmaps show whether it was.
#include "rad/quake/output.h"

// With less than one part in this many of its old light, a map has lost something.
enum { DARKENED = 4 };

static uint64_t total_light(Bytes lump) {
    uint64_t sum = 0;
    for (size_t i = 0; i < lump.size; i++)
        sum += lump.data[i];
    return sum;
}

// Tools that shrink a BSP drop the plain lights, which the game has no use for, and keep the rest.
static bool has_plain_lights(const Scene *scene) {
    for (int i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (entity_is(entity, "light") && !entity_has(entity, "targetname"))
            return true;
    }
    return false;
}

void check_for_darkness(const Scene *scene, const QuakeSettings *settings, Bytes old_lump) {
    if (settings->show != SHOW_LIGHT || settings->no_lights || has_plain_lights(scene))
        return;
    const uint64_t now = total_light(scene->bsp.lighting);
    if (!scene->has_side_file && (now == 0 || now < total_light(old_lump) / DARKENED))
        scene_lacks(scene, "the BSP has no plain light entities, as if they had been stripped, and "
                           "would come out dark; light it from its source");
    else if (now == 0)
        log_warning(scene->run->log, place_in(scene->path, 0),
                    "nothing lights the map, so it is black; add a light, a sun or a minlight");
}
