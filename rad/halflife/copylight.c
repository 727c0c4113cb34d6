// zhlt_copylight: the game lights a model by the luxel under it, and this borrows another.
#include "rad/halflife/halflife.h"

#include <string.h>

// How far down the game looks for a model's light.
#define PROBE_DEPTH 2048

typedef struct {
    int face; // -1 for none
    int luxel;
} Luxel;

static Luxel luxel_on_node(const Scene *scene, const BspNode *node, Vec3 point) {
    for (int index = node->first_face; index < node->first_face + node->face_count; index++) {
        const LitFace *face = &scene->faces.at[index];
        if (!face->has_lightmap)
            continue;
        const int *size = face->extent.size;
        // The game cuts texel coordinates to whole numbers, towards zero.
        double at[2];
        for (int axis = 0; axis < 2; axis++) {
            const double first = face->extent.first[axis];
            const float texel = (float)((luxel_coordinate(face, axis, point) + first) * LUXEL_SIZE);
            at[axis] = trunc((double)texel) / LUXEL_SIZE - first;
        }
        if (at[0] >= 0 && at[1] >= 0 && at[0] <= size[0] - 1 && at[1] <= size[1] - 1)
            return (Luxel){index, (int)at[1] * size[0] + (int)at[0]};
    }
    return (Luxel){-1, 0};
}

// As the game finds it: on the first plane crossed, by the lightmaps' rectangles.
static Luxel first_luxel(const Scene *scene, int index, Vec3 from, Vec3 to) {
    while (index >= 0) {
        const BspNode *node = &scene->bsp.nodes.at[index];
        const Plane plane = bsp_plane(&scene->bsp, node->plane);
        const double start = plane_distance(plane, from), end = plane_distance(plane, to);
        if ((start < 0) != (end < 0)) {
            const Vec3 middle = vec3_lerp(from, to, start / (start - end));
            Luxel luxel = first_luxel(scene, node->children[start < 0], from, middle);
            if (luxel.face < 0)
                luxel = luxel_on_node(scene, node, middle);
            if (luxel.face >= 0)
                return luxel;
            from = middle;
        }
        index = node->children[end < 0];
    }
    return (Luxel){-1, 0};
}

static Luxel luxel_under(const Scene *scene, const Entity *entity) {
    const Vec3 origin = entity_vec3(scene->run->log, entity, "origin", vec3(0, 0, 0));
    const Luxel luxel = first_luxel(scene, scene->bsp.models.at[0].heads[0], origin,
                                    vec3_sub(origin, vec3(0, 0, PROBE_DEPTH)));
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
    memmove(lightmap->maps + 1, lightmap->maps, (size_t)lightmap->count++ * sizeof(StyleMap));
    lightmap->maps[0] = (StyleMap){.rgb = NEW(arena, uint8_t, 3 * luxels)};
}

static void copy_luxel(const Scene *scene, Lightmap *lightmaps, Luxel from, Luxel to) {
    Arena *arena = scene->run->arena;
    const int luxels = luxel_count(&scene->faces.at[to.face]);
    give_steady_style(arena, &lightmaps[from.face], luxel_count(&scene->faces.at[from.face]));
    give_steady_style(arena, &lightmaps[to.face], luxels);
    const Lightmap source = lightmaps[from.face];
    Lightmap *target = &lightmaps[to.face];
    for (StyleMap *map = target->maps; map < target->maps + target->count; map++)
        for (int i = 0; i < source.count; i++)
            if (source.maps[i].style == map->style) {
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
        const Luxel from = luxel_under(scene, source), to = luxel_under(scene, entity);
        if (from.face >= 0 && to.face >= 0)
            copy_luxel(scene, lightmaps, from, to);
    }
}
