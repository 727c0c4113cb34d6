// zhlt_copylight: the game lights a model by the luxel under it, and this borrows another.
#include "rad/halflife/output/output.h"

#include <string.h>

// How far down the game looks for a model's light.
#define PROBE_DEPTH 2048

typedef struct {
    int surface; // -1 for none
    int luxel;
} Luxel;

static Luxel luxel_on_node(const Scene *scene, const BspNode *node, Vec3 point) {
    for (int face = node->first_face; face < node->first_face + node->face_count; face++) {
        const Surface *surface = &scene->surfaces.at[face];
        if (!surface->has_lightmap)
            continue;
        const int *size = surface->extent.size;
        // The game cuts texel coordinates to whole numbers, towards zero.
        double at[2];
        for (int axis = 0; axis < 2; axis++) {
            const double first = surface->extent.first[axis];
            const float texel =
                (float)((surface_coordinate(surface, axis, point) + first) * LUXEL_SIZE);
            at[axis] = trunc((double)texel) / LUXEL_SIZE - first;
        }
        if (at[0] >= 0 && at[1] >= 0 && at[0] <= size[0] - 1 && at[1] <= size[1] - 1)
            return (Luxel){face, (int)at[1] * size[0] + (int)at[0]};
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
            if (luxel.surface < 0)
                luxel = luxel_on_node(scene, node, middle);
            if (luxel.surface >= 0)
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
    if (luxel.surface < 0)
        log_warning(scene->run->log, entity->place,
                    "zhlt_copylight finds no lit floor under " VEC3_FORMAT
                    "; move the entity over one",
                    VEC3_PARTS(origin));
    return luxel;
}

// A black floor has no style 0 to write into.
static void give_steady_block(Arena *arena, Lightmap *lightmap, int luxels) {
    if ((lightmap->count && lightmap->blocks[0].style == 0) || lightmap->count == MAX_FACE_STYLES)
        return;
    memmove(lightmap->blocks + 1, lightmap->blocks, (size_t)lightmap->count++ * sizeof(Block));
    lightmap->blocks[0] = (Block){.rgb = NEW(arena, uint8_t, 3 * luxels)};
}

static void copy_luxel(const Scene *scene, Lightmap *lightmaps, Luxel from, Luxel to) {
    Arena *arena = scene->run->arena;
    const int luxels = surface_luxel_count(&scene->surfaces.at[to.surface]);
    give_steady_block(arena, &lightmaps[from.surface],
                      surface_luxel_count(&scene->surfaces.at[from.surface]));
    give_steady_block(arena, &lightmaps[to.surface], luxels);
    const Lightmap source = lightmaps[from.surface];
    Lightmap *target = &lightmaps[to.surface];
    for (Block *block = target->blocks; block < target->blocks + target->count; block++)
        for (int i = 0; i < source.count; i++)
            if (source.blocks[i].style == block->style) {
                uint8_t *rgb = COPY(arena, uint8_t, block->rgb, 3 * luxels);
                memcpy(rgb + 3 * to.luxel, source.blocks[i].rgb + 3 * from.luxel, 3);
                block->rgb = rgb;
            }
}

void copy_model_lights(const Level *level, Lightmap *lightmaps) {
    const Scene *scene = level->scene;
    for (int i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        const Entity *source = key_target(level->run->log, scene, entity, "zhlt_copylight");
        if (!source)
            continue;
        const Luxel from = luxel_under(scene, source), to = luxel_under(scene, entity);
        if (from.surface >= 0 && to.surface >= 0)
            copy_luxel(scene, lightmaps, from, to);
    }
}
