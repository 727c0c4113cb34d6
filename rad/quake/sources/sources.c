// Sorts the light entities into lamps, suns and surface lights.
#include "rad/quake/sources/reading.h"
#include "rad/quake/styles.h"

Sources sources_read(Scene *scene, const QuakeSettings *settings, const Look *looks) {
    Reading reading = {scene, settings, looks};
    for (int i = 0; i < scene->entities.count && !settings->no_lights; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (!entity_is_light(entity))
            continue;
        const LightEntity light = light_read(&reading, entity);
        const Keys keys = light.keys;
        if (keys_int(keys, "nostaticlight", 0) > 0 || keys_find(keys, "switchableshadow_target"))
            continue;
        if (keys_find(keys, "surface"))
            surface_light_add(&reading, &light);
        else if (keys_int(keys, "sun", 0) > 0 || keys_int(keys, "sunlight2", 0) > 0 ||
                 keys_int(keys, "sunlight3", 0) > 0)
            suns_add_entity(&reading, &light);
        else
            lamps_add(&reading, &light, keys_vec3(keys, "origin", vec3(0, 0, 0)));
    }
    surface_lights_add_files(&reading);
    suns_add_world(&reading);
    return reading.sources;
}
