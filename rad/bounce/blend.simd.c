// The light of the patches at a face's luxels. Those on one patch share its list of near patches,
// so they are collected, and blended eight at a time.
#include "rad/bounce/patches.h"
#include "rad/lanes.h"

// More than the patches along a row of most lightmaps.
enum { OPEN_GROUPS = 32 };

typedef struct {
    int patch, count;
    int luxels[8];
    float points[3][8];
} LuxelGroup;

typedef struct {
    const Radiosity *radiosity;
    LuxelPlaces places;
    Layers *layers;
    Layer steady;
} Blend;

// A StyleSum for each lane, without style 0.
typedef struct {
    uint64_t used;
    V8 rgb[ENGINE_STYLES];
} StyleSums;

static ALWAYS_INLINE V8 group_normals(const Blend *blend, const LuxelGroup *group,
                                      const Patch *own) {
    if (!blend->radiosity->scene->faces.at[own->face].normals)
        return v8_of(own->normal);
    float normals[3][8] = {{0}};
    for (int i = 0; i < group->count; i++)
        for (int axis = 0; axis < 3; axis++)
            normals[axis][i] = blend->places.normals[group->luxels[i]].v[axis];
    return v8_load(normals[0], normals[1], normals[2]);
}

// As kernel_weight.
static ALWAYS_INLINE F8 kernel_weights(const Patch *own, const Patch *other, V8 points,
                                       V8 normals) {
    const V8 gap = v8_sub(v8_of(other->origin), points);
    const float reach = kernel_reach(own, other->reach);
    const F8 inverse = f8(1 / (reach * reach));
    const F8 bend = f8_mul(f8_sub(f8(1), v8_dot(normals, v8_of(other->normal))),
                           f8(1 / (1 - KERNEL_LEAST_COSINE)));
    const F8 left = f8_max(f8_sub(f8_sub(f8(1), f8_mul(v8_dot(gap, gap), inverse)), bend), f8(0));
    return f8_mul(f8_mul(left, left), f8_mul(f8(other->area), inverse));
}

static ALWAYS_INLINE void add_styles(StyleSums *sums, const PatchLight *light, F8 weights) {
    for (int slot = 1; light_has(light, slot); slot++) {
        const int style = light_style(light, slot);
        const V8 more = v8_scale(v8_of(light->rgb[slot]), weights);
        sums->rgb[style] = sums->used >> style & 1 ? v8_add(sums->rgb[style], more) : more;
        sums->used |= UINT64_C(1) << style;
    }
}

// A luxel takes nothing if that would leave it with less than `least`.
static ALWAYS_INLINE void add_to_layer(Layer layer, const LuxelGroup *group, V8 light,
                                       float least) {
    float rgb[3][8];
    v8_store(rgb[0], rgb[1], rgb[2], light);
    for (int i = 0; i < group->count; i++) {
        const int luxel = group->luxels[i];
        const Vec3f sum = vec3f_add(layer_at(layer, luxel), vec3f(rgb[0][i], rgb[1][i], rgb[2][i]));
        if (least == -INFINITY || vec3f_greatest(sum) >= least)
            layer_set(layer, luxel, sum);
    }
}

static void blend_group(const Blend *blend, LuxelGroup *group) {
    const Radiosity *radiosity = blend->radiosity;
    const Patch *patches = radiosity->patches->at, *own = &patches[group->patch];
    const NearPatches near = radiosity->near_patches[group->patch];
    const V8 points = v8_load(group->points[0], group->points[1], group->points[2]);
    const V8 normals = group_normals(blend, group, own);
    V8 steady = v8(0, 0, 0);
    StyleSums styled;
    styled.used = 0;
    // Where no patch reaches, the point's own, which is the first, has it all.
    F8 total = f8(0), least = f8(1e-9f);
    for (int i = 0; i < near.count; i++, least = f8(0)) {
        const PatchLight *light = &radiosity->received[near.at[i]];
        const F8 weights =
            f8_add(kernel_weights(own, &patches[near.at[i]], points, normals), least);
        total = f8_add(total, weights);
        steady = v8_add(steady, v8_scale(v8_of(light->rgb[0]), weights));
        add_styles(&styled, light, weights);
    }
    const F8 factors = f8_div(f8(1), total);
    add_to_layer(blend->steady, group, v8_scale(steady, factors), -INFINITY);
    for (uint64_t left = styled.used; left; left &= left - 1) {
        const int style = lowest_bit(left);
        add_to_layer(layers_get(blend->layers, style), group, v8_scale(styled.rgb[style], factors),
                     radiosity->scene->corings[style]);
    }
    group->count = 0;
}

void SIMD_NAME(add_patch_light)(const Radiosity *radiosity, LuxelPlaces places, Layers *layers) {
    const Blend blend = {radiosity, places, layers, layers_get(layers, 0)};
    LuxelGroup groups[OPEN_GROUPS];
    uint32_t opened = 0;
    for (int i = 0; i < layers->size; i++) {
        const LuxelPlace place = places.at[i];
        if (place.patch < 0)
            continue;
        const int slot = place.patch % OPEN_GROUPS;
        LuxelGroup *group = &groups[slot];
        if (!(opened >> slot & 1))
            *group = (LuxelGroup){place.patch};
        else if (group->count == 8 || group->patch != place.patch)
            blend_group(&blend, group);
        opened |= UINT32_C(1) << slot;
        group->patch = place.patch;
        for (int axis = 0; axis < 3; axis++)
            group->points[axis][group->count] = place.point.v[axis];
        group->luxels[group->count++] = i;
    }
    for (; opened; opened &= opened - 1)
        blend_group(&blend, &groups[lowest_bit(opened)]);
}
