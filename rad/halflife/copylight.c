// zhlt_copylight: the game lights a model by the luxel under it, and this borrows another.
#include "rad/halflife/halflife.h"
#include "rad/studio/spots.h"

#include <string.h>

static Luxel luxel_of(const Scene *scene, const Entity *entity) {
    const Vec3 origin = entity_vec3(scene->run->log, entity, "origin", vec3(0, 0, 0));
    const Luxel luxel = luxel_under(scene, origin);
    if (luxel.face < 0)
        log_warning(scene->run->log, entity->place,
                    "zhlt_copylight finds no lit floor under " VEC3_FORMAT
                    "; move the entity over one",
                    VEC3_PARTS(origin));
    return luxel;
}

// A black floor has no style 0 to write into.
static void give_steady_style(Arena *arena, Lightmap *lightmap, int luxels) {
    if ((lightmap->count && lightmap->maps[0].style == 0) || lightmap->count == MAX_FACE_STYLES)
        return;
    StyleMap *maps = NEW_RAW(arena, StyleMap, lightmap->count + 1);
    maps[0] = (StyleMap){.rgb = NEW(arena, uint8_t, 3 * luxels)};
    for (int i = 0; i < lightmap->count; i++)
        maps[i + 1] = lightmap->maps[i];
    *lightmap = (Lightmap){maps, lightmap->count + 1};
}

static void copy_luxel(const Scene *scene, Lightmap *lightmaps, Luxel from, Luxel to) {
    Arena *arena = scene->run->arena;
    const int luxels = luxel_count(&scene->faces.at[to.face]);
    give_steady_style(arena, &lightmaps[from.face], luxel_count(&scene->faces.at[from.face]));
    give_steady_style(arena, &lightmaps[to.face], luxels);
    const Lightmap source = lightmaps[from.face];
    Lightmap *target = &lightmaps[to.face];
    for (int k = 0; k < target->count; k++)
        for (int i = 0; i < source.count; i++)
            if (source.maps[i].style == target->maps[k].style) {
                StyleMap *map = &target->maps[k];
                uint8_t *rgb = COPY(arena, uint8_t, map->rgb, 3 * luxels);
                memcpy(rgb + 3 * to.luxel, source.maps[i].rgb + 3 * from.luxel, 3);
                map->rgb = rgb;
            }
}

void copy_model_lights(const Scene *scene, Lightmap *lightmaps) {
    for (int i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        const Entity *source = key_target(scene->run->log, scene, entity, "zhlt_copylight");
        if (!source)
            continue;
        const Luxel from = luxel_of(scene, source), to = luxel_of(scene, entity);
        if (from.face >= 0 && to.face >= 0)
            copy_luxel(scene, lightmaps, from, to);
    }
}
