// The game lights a whole model by the one luxel under it, its light spot. A model that shadowed
// that luxel would be drawn dark, so the luxel can be lit as if the model were not there.
#include "rad/studio/spots.h"

// The game looks for a model's light this far down, from a little above its origin.
#define PROBE_DEPTH 2048
#define PROBE_RISE 8

// Each spot has a channel of shadow rays that its models let pass. Past this many, spots share
// them.
enum { FIRST_CHANNEL = 2, SPOT_CHANNELS = 30 };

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

Luxel luxel_under(const Scene *scene, Vec3 point) {
    return first_luxel(scene, scene->bsp.models.at[0].heads[0], point,
                       vec3_sub(point, vec3(0, 0, PROBE_DEPTH)));
}

static uint32_t channel_of(int spot) {
    return UINT32_C(1) << (FIRST_CHANNEL + spot % SPOT_CHANNELS);
}

uint32_t light_spot_add(Scene *scene, const Entity *entity) {
    const Vec3 origin = entity_origin(entity);
    const Luxel luxel = luxel_under(scene, vec3_add(origin, vec3(0, 0, PROBE_RISE)));
    if (luxel.face < 0)
        return ALL_CHANNELS;
    for (int i = 0; i < scene->light_spots.count; i++)
        if (scene->light_spots.at[i].face == luxel.face &&
            scene->light_spots.at[i].luxel == luxel.luxel)
            return ~channel_of(i);
    return ~channel_of(ARRAY_PUSH(scene->run->arena, &scene->light_spots, luxel));
}

void light_spots_restore(const Scene *scene, const LightSet *set, const Filter *filter,
                         Layers *luxels) {
    const LitFace *face = filter->grid->face;
    for (int i = 0; i < scene->light_spots.count; i++) {
        const int luxel = scene->light_spots.at[i].luxel, width = face->extent.size[0];
        if (&scene->faces.at[scene->light_spots.at[i].face] != face)
            continue;
        const GridPoint *at =
            &filter->grid->at[filter_centre(filter, luxel % width, luxel / width)];
        Samples *sample = samples_begin(luxels->arena, material_of(scene, face->index), 1);
        sample->shadow_channels = channel_of(i);
        samples_add(sample, at->point, at->normal, at->face);
        samples_close(scene, sample);
        const Layers lit = direct_light_of_set(scene, set, sample);
        for (int l = 0; l < lit.list.count; l++) {
            const Layer layer = layers_get(luxels, lit.list.at[l].style);
            layer_set(layer, luxel, vec3f_max(layer_at(layer, luxel), layer_at(lit.list.at[l], 0)));
        }
    }
}
